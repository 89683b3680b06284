"""A designer's own file, and what an explorer shows."""

import html
import re

VAULT = '''import simkit as sk


class Vault(sk.Model):
    """One roll against a lock."""

    lock: int = sk.param(4, "The least roll that opens it", 1, 6)
    tools: dict = sk.param({"picks": 0}, "What each tool adds")

    def start(self):
        return {"opened": False}

    def turn(self, s, roll):
        s.opened = roll("try", sk.dice.d(6)) + self.tools["picks"] >= self.lock

    def measures(self):
        return {"opened": sk.Measure("The vault opens")}
'''
ON_A_D12 = VAULT.replace("d(6)", "d(12)")
MISSPELT = VAULT.replace("self.lock", "self.lokc")


def said(explorer):
    return html.unescape(re.sub("<[^>]+>", "", f"{explorer.words.value} {explorer.notes.value}"))


def has_chart(explorer):
    return len(explorer.picture.value) > 0 and explorer.picture.layout.display != "none"


def type_in(explorer, name, text):
    explorer.controls[name].box.value = text
