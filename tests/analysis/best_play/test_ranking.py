"""Best play for any model, and the refusals."""

from typing import Literal

import pytest
from pytest import approx

import simkit as sk


class Duel(sk.Model):
    weapon: Literal["knife", "sword", "axe"] = "knife"
    shout: bool = False
    aim: int = sk.param(0, "Added to the roll", 0, 3)

    def check(self):
        if self.weapon == "axe" and self.aim == 3:
            raise sk.InputError("An axe cannot be aimed so well.")

    def start(self):
        return {"damage": 0}

    def turn(self, s, roll):
        s.damage = roll("hit", {"knife": "1d4", "sword": "2d4", "axe": "1d8"}[self.weapon]) + self.aim

    def measures(self):
        return {"damage": sk.Measure("Damage dealt")}


def test_named_choices_are_ranked_by_the_measure_asked():
    assert sk.best_play(Duel(), choices="weapon").settings == {"weapon": "sword"}
    assert sk.best_play(Duel(), choices=["weapon"], goal="min").model == Duel()
    best = sk.best_play(Duel(), "damage >= 8", choices=["weapon"])
    assert (best.model.weapon, best.table["mean"].tolist()) == ("axe", approx([1 / 8, 1 / 16, 0]))
    assert len(best.plot().patches) == 3


def test_forbidden_combinations_are_named_and_left_out():
    best = sk.best_play(Duel(), choices={"weapon": ["knife", "axe"], "aim": None})
    assert best.settings == {"weapon": "axe", "aim": 2}
    assert "The rules forbid weapon=axe aim=3." in best.notes


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_equal_choices_are_not_ranked(method):
    options = {"method": method, "trials": 2000, "workers": 1}
    assert "No way to play stands out" in sk.best_play(Duel(), choices="shout", **options).verdict
    best = sk.best_play(Duel(), choices=["weapon", "shout"], **options)
    assert "cannot be told apart from weapon=sword shout=true" in best.verdict
    assert best.table["best"].sum() == 2


@pytest.mark.parametrize(
    ("model", "arguments", "words"),
    [
        (Duel(), {}, "Likely ones: weapon, shout"),
        (Duel(), {"choices": "wepon"}, "Did you mean 'weapon'"),
        (Duel(), {"choices": "weapon", "goal": "most"}, "for goal"),
        (Duel(), {"choices": "weapon", "measure": "damge"}, "Did you mean 'damage'"),
        (Duel(), {"plans": [1]}, "Claim or a Takeover"),
        (Duel(), {"choices": {"weapon": ["axe"], "aim": [3]}}, "cannot be aimed"),
        (sk.Claim(), {"choices": "roster"}, "no list of values"),
        (sk.Claim(), {"choices": {"lv": range(1, 100), "pool": range(1, 100)}}, "limit is 2,000"),
        (sk.Takeover(), {"measure": "days"}, "name the spread as a choice"),
        (sk.Takeover(attacker_clout=3), {"plans": "sometimes"}, "Unknown plan"),
        (sk.Takeover(attacker_clout=3), {"plans": range(1, 100)}, "limit is 40"),
        (sk.Claim(clout=3), {"plans": range(1, 10**12)}, "limit is 40"),
        (sk.Claim(clout=3), {"plans": 1.5}, "needs a whole number"),
        (sk.Tenure(), {}, "Find best play for a Takeover"),
    ],
)
def test_refusals_name_the_way_out(model, arguments, words):
    with pytest.raises(sk.InputError, match=words):
        sk.best_play(model, **arguments)
