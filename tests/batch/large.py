"""What the tests of long and large jobs share."""

import subprocess
import sys
import time

import numpy as np

import simkit as sk
from tests.support import ROOT

HEIST = '''
import os
import pathlib
import time

import numpy as np

import simkit as sk

ALARM = 9


def noise(result):
    return (result == 1) * 3 + 1


@sk.compound("loot", "heat")
def room(roll, skill):
    result = roll("room", "1d6")
    return result + skill, noise(result)


def cautious(s):
    return s.heat < 4


class Heist(sk.Model):
    skill: int = 2
    goal: int = 30

    def start(self):
        return {"loot": 0, "heat": 0}

    def turn(self, s, roll):
        found = roll("room", room(self.skill))
        s.loot, s.heat = s.loot + found.loot, s.heat + found.heat

    def done(self, s):
        return (s.loot >= self.goal) | (s.heat >= ALARM)

    def measures(self):
        return {"rich": sk.Measure("Rich", lambda s: s.loot >= self.goal), "loot": sk.Measure("Loot")}


class Watched(Heist):
    """Leaves a file for each process that sets it up. The process `stalled` gets no further."""

    folder: str = ""
    stalled: int = 0

    def start(self):
        pathlib.Path(self.folder, str(os.getpid())).touch()
        time.sleep(100 * (os.getpid() == self.stalled))
        return super().start()
'''

BRANCHING = (
    HEIST
    + """
import sys


class Branching(Watched):
    def turn(self, s, roll):
        if sys._getframe().f_code.co_name == "turn":  # only when Python itself runs this, not the graph's reader
            raise sk.InputError("Took the slow way.")
        result = roll("room", "1d6")
        if result == 1:
            s.heat += 4
        elif result < 5 and cautious(s):
            s.loot += result + self.skill
        else:
            s.heat += 1
            for _ in range(2):
                if roll("safe", "1d6") > 3:
                    s.loot += 5
"""
)


def cell(source=HEIST, **names):
    """Run source as a notebook runs a cell: no file holds it, and no other process can import it."""
    scope = {"__name__": "__main__", **names}
    exec(compile(source, "<cell>", "exec", dont_inherit=True), scope)
    return scope


def script(folder, source, **how):
    path = folder / "job.py"
    path.write_text(f"import sys\nsys.path.insert(1, {str(ROOT)!r})\n{source}")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, str(path)], cwd=folder, text=True, **pipes | how)


def players(folder):
    return {int(path.name) for path in folder.iterdir() if path.name.isdigit()}


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class Spread(sk.Model):
    """One roll with a chance, a wide mean near zero, a large steady mean and a rare event."""

    percent: int = 50

    def start(self):
        return {"result": 0}

    def turn(self, s, roll):
        s.result = roll("roll", "1d100")

    def measures(self):
        return {
            "won": sk.Measure("Won", lambda s: s.result <= self.percent),
            "swing": sk.Measure("Swing", lambda s: 2 * s.result - 101),
            "wealth": sk.Measure("Wealth", lambda s: 1000 + s.result),
            "when": sk.Measure("When", lambda s: np.where(s.result > 50, s.result, sk.NEVER), censored=True),
        }
