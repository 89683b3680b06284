"""A game with a view is two folders and one line; an analysis is one module and one line."""

import shutil
import subprocess
import sys

import pytest

import simkit as sk
from simkit import registry
from tests.scratch import succeeds
from tests.support import ROOT

ADDED = {
    "games/coins/__init__.py": '''
from simkit.dice import chance
from simkit.model import Measure, Model, param

class Toss(Model):
    """One toss of a coin."""

    bias: float = param(0.5, "The chance of heads", 0, 1)

    def start(self):
        return {"heads": False}

    def turn(self, s, roll):
        s.heads = roll("toss", chance(self.bias))

    def measures(self):
        return {"heads": Measure("The coin shows heads")}
''',
    "studies/coins/__init__.py": '''
from simkit.views.one_setting import summary

def coin_odds(model, **options):
    """The odds of a toss."""
    return summary(model, "heads", **options)

__all__ = ["coin_odds"]
''',
    "analysis/second_look.py": '''
from simkit.views.one_setting import summary

def second_look(model, measure=None, remark="Again", **options):
    """Look at a model again."""
    finding = summary(model, measure, **options)
    finding.verdict = f"{remark}: {finding.verdict}"
    return finding
''',
}
LINES = """lazy from simkit.games.coins import Toss as Toss
lazy from simkit.analysis.second_look import second_look as second_look
"""
EXPERIMENT = """
question = "Is the coin fair?"
model = "toss"
[[sections]]
view = "coin_odds"
[[sections]]
view = "second_look"
remark = "Once more"
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Runs Python on a copy of simkit with the additions."""
    folder = tmp_path_factory.mktemp("extended")
    package = shutil.copytree(ROOT / "simkit", folder / "simkit")
    for name, code in ADDED.items():
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text(code)
    names = package / "__init__.py"
    names.write_text(names.read_text().replace("lazy from", LINES + "lazy from", 1))
    (folder / "experiments").mkdir()
    (folder / "experiments" / "coin.toml").write_text(EXPERIMENT)
    return lambda *words: succeeds(sys.executable, *words, folder=folder, PYTHONPATH=str(folder))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("models", "One toss of a coin."),
        ("run toss bias=0.25", "The coin shows heads 25.0% of the time"),
        ("views", "The odds of a toss."),
        ("view coin-odds toss bias=0.25", "The coin shows heads 25.0% of the time"),
        ("--help", "Look at a model again."),
        ("second-look toss --measure heads --with remark=Twice", "Twice: The coin shows heads 50.0%"),
    ],
)
def test_the_command_line_knows_the_additions(extended, command, words):
    assert words in extended("-m", "simkit", *command.split())


def test_python_and_experiments_know_the_additions(extended):
    code = """
import pathlib, simkit as sk, simkit.cli
print(sk.views.coin_odds(sk.Toss(bias=0.125)).verdict, sk.second_look(sk.Toss()).verdict)
assert simkit.cli.main(["report"]) == 0
print(pathlib.Path("reports/coin/README.md").read_text())
"""
    printed = extended("-c", code)
    assert "12.5%" in printed and "Again: The coin" in printed and "Once more: The coin" in printed


def test_a_subclass_has_its_parents_game_and_study():
    class House(sk.Lodge):
        pass

    assert registry.game(House) == "lodges" and registry.study(House).lodge_wall is sk.views.lodge_wall
    assert registry.study(sk.Model) is None


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(sk.InputError, match="Did you mean 'takeover'"):
        registry.model("takover")
    with pytest.raises(sk.InputError, match="Did you mean 'audit'"):
        registry.view("audi")
    with pytest.raises(AttributeError, match="Did you mean 'Lodge'"):
        sk.Lodje  # noqa: B018


def test_a_plain_run_loads_no_other_game_and_no_heavy_library():
    code = "import sys, simkit.cli; simkit.cli.main(['run', 'takeover']); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT).stderr.split()
    assert "simkit.games.territory" in loaded
    assert not {"pandas", "matplotlib", "scipy", "simkit.games.lodges", "simkit.analysis"} & set(loaded)
