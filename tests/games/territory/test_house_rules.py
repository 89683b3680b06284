"""House rules on the Territory models, each against a loop written from its wording."""

from functools import cache
from itertools import product

import pytest
from pytest import approx

import simkit as sk
from simkit.engine.program import Program
from simkit.engine.slow_lines import slow_lines
from tests.games.territory import oracles
from tests.games.territory.scripts import pools, script


class Allies(sk.Takeover):
    lent: int = sk.param(2, "Dice that a third Cadre lends the defender", 0, 20)

    def extra_dice(self, s, roll, side):
        return self.lent if side == "defender" else 0


class Crushing(sk.Takeover):
    def victories(self, margin):
        return 2 if margin >= 3 else 1


class Momentum(sk.Takeover):
    def extra_dice(self, s, roll, side):
        return 1 if self.purse(s, side).last == 1 else 0


class Setback(sk.Claim):
    def gather(self, s, roll, successes):
        super().gather(s, roll, successes)
        if successes == 0:
            s.successes = max(0, s.successes - 2)


def contest(needed, dice, victories=lambda margin: 1):
    """The attacker's chance, where `dice(last)` gives both pools after the last round's winner."""

    @cache
    def chance(won, lost, last, rounds):
        if won >= needed or lost >= needed or rounds == 50:
            return float(won >= needed)
        total = 0
        for (ours, p), (theirs, q) in product(*map(oracles.successes, dice(last))):
            gain, winner = victories(abs(ours - theirs)), (ours > theirs) - (ours < theirs)
            total += p * q * chance(won + gain * (winner > 0), lost + gain * (winner < 0), winner, rounds + 1)
        return total

    return chance(0, 0, 0, 0)


def headline(model):
    return sk.solve(model).mean(next(iter(model.measures()))).value


def test_a_third_cadre_lends_dice_that_cost_no_clout():
    assert headline(Allies(10, 5, 3)) == approx(contest(2, lambda last: (5, 5)))
    story = sk.replay(Allies(lv=10, defender_clout=4), script("LL"))
    assert pools(story, "defender") == [10, 10]
    assert [turn.state["defender_clout"] for turn in story.turns] == [4, 2, 0]


def test_winning_by_three_earns_two_victories():
    assert headline(Crushing(15, 5, 3)) == approx(contest(3, lambda last: (5, 3), lambda margin: 1 + (margin >= 3)))
    assert sk.replay(Crushing(lv=10, attacker_coins=4), script([(2, 1)])).measures["taken"]


def test_the_winner_of_a_round_has_a_die_more_in_the_next():
    assert headline(Momentum(15, 4, 3)) == approx(contest(3, lambda last: (4 + (last > 0), 3 + (last < 0))))


def test_a_failed_roll_loses_two_successes():
    @cache
    def chance(total, rolls):
        if total >= 6 or not rolls:
            return float(total >= 6)
        return sum(p * chance(total + n if n else max(0, total - 2), rolls - 1) for n, p in oracles.successes(4))

    assert headline(Setback(6, 4)) == approx(chance(0, 4))


def test_an_undefended_takeover_obeys_a_subclass():
    class Helped(sk.Takeover):
        def extra_dice(self, s, roll, side):
            return 3

        def attempt_fails(self, s, successes):
            return s.made == 2

        def turn(self, s, roll):
            super().turn(s, roll)
            s.attacker_coins += s.won == s.lost

    story = sk.replay(Helped(lv=9, defended=False), {"successes": [1, 1]})
    assert (pools(story), story.turns[-1].state["successes"], story.measures["rolls"]) == ([9, 9], 3, 2)


def test_a_tenure_can_be_fought_under_a_house_rule():
    class Helped(sk.Tenure):
        takeover_rules = Allies

    settings = {"lv": 15, "months": 4, "bank": "capped"}
    assert headline(Helped(**settings)) == approx(headline(sk.Tenure(**settings, defender_pool=8)))


def under_each_ruling(model):
    rulings = [(name, p.choices[1:]) for name, p in model.parameters().items() if p.is_ruling]
    return [model, *(model.replace({name: reading}) for name, readings in rulings for reading in readings)]


@pytest.mark.parametrize(
    "model",
    [
        sk.Pool(),
        sk.Ambush(),
        *under_each_ruling(sk.Claim(clout=5, coins=2, spread=2, attempts=2)),
        *under_each_ruling(sk.Takeover(attacker_clout=5, defender_coins=2)),
        *under_each_ruling(sk.Tenure(lv=10, months=2)),
        sk.Takeover(defended=False),
        sk.Takeover(attacker_clout=5, attacker_spread="25% 2 + 25% rolls 2-3 + 50% last stand"),
        *(house_rule() for house_rule in (Allies, Crushing, Momentum, Setback)),
    ],
    ids=repr,
)
def test_nothing_takes_the_slow_way(model):
    assert slow_lines(model) == []


@pytest.mark.parametrize("kind", [sk.Claim, sk.Takeover, Crushing])
def test_the_points_of_a_sweep_are_read_together(kind):
    assert Program([kind(lv=lv) for lv in (5, 12)]).traced
