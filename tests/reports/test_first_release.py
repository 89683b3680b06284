"""`first_release` holds an experiment and its report as simkit 0.1.0 wrote them."""

import re
import shutil
from pathlib import Path

import pytest

from simkit.present import page as pages


@pytest.fixture
def old(project, monkeypatch):
    monkeypatch.setattr(pages, "small_svg", lambda *_: b"<svg/>")
    shutil.copytree(Path(__file__).with_name("first_release"), project.root, dirs_exist_ok=True)
    return project


def check(project, exits=0):
    return " ".join(project.simkit("check", exits=exits).split())


def test_other_trials_of_the_same_rules_pass_and_the_check_says_that_simkit_changed(old):
    old.edit("throw.py", 'roll("die", sk.dice.d(self.sides))', 'self.sides + 1 - roll("die", sk.dice.d(self.sides))')
    printed = check(old)
    assert "simkit has changed" in printed and "resampled sweep.csv" in printed and "exactly.csv" not in printed
    assert "no figure moved beyond its sampling error" in printed


def test_a_real_move_fails_and_is_told_from_the_rest(old):
    old.edit("throw.py", "s.face >= self.need", "s.face - (self.need == 5) >= self.need")
    printed = check(old, exits=1)
    assert "simkit has changed" in printed and "really moved" in printed
    assert re.findall(r"moved sweep.csv (need=\d, \w+)", printed) == ["need=5, hit"]


def test_a_changed_default_still_fails(old):
    old.edit("throw.py", "param(4,", "param(3,")
    assert "stale recipe.json parameters.need 4 3" in check(old, exits=1)


def test_an_unedited_report_is_replaced_and_then_checked_exactly(old):
    assert "kept" not in old.simkit("report")
    assert "simkit has changed" not in check(old)
    old.edit("throw.py", 'roll("die", sk.dice.d(self.sides))', 'self.sides + 1 - roll("die", sk.dice.d(self.sides))')
    assert "moved sweep.csv" in check(old, exits=1)


def test_no_edit_is_lost(old):
    for name in ("README.md", "duel/README.md"):
        old.write(old.read(f"reports/{name}") + "My note", f"reports/{name}")
    old.edit("reports/duel/recipe.json", '"seed"', '"note": "My note", "seed"')
    old.simkit("report")
    for name in ("README.kept-1.md", "duel/README.kept-1.md", "duel/recipe.kept-1.json"):
        assert "My note" in old.read(f"reports/{name}")
