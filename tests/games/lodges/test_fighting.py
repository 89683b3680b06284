"""A month's odds against a separate calculation over every hand of cards."""

from itertools import product

import numpy as np
import pytest

import simkit as sk
from tests.support import assert_known, known_answers

TOTALS = np.arange(1, 150)


def at_most(sides):
    return np.cumsum((TOTALS % sides > 0) / float(sides) ** (TOTALS // sides + 1))


def earned(sides, modifier, fail=False):
    chances = np.diff(at_most(sides) * at_most(6), prepend=0)
    return np.bincount(np.maximum((TOTALS + modifier) // 4, 0) * ((TOTALS > 1) | (not fail)), chances, 60)[:60]


def hands():
    for hand in product("CHJ-", repeat=5):
        left, chance = {"C": 13, "H": 13, "J": 2, "-": 26}, 1.0
        for card in hand:
            chance *= max(left[card], 0) / sum(left.values())
            left[card] -= 1
        if chance:
            yield hand, chance


def shares(hand, armory, clubs_first):
    offsets = []
    for card in hand:
        offsets.append(min(2, armory) if clubs_first and card == "C" else 0)
        armory -= offsets[-1]
    return [offset + len(range(place, armory, 5)) for place, offset in enumerate(offsets)]


def by_hand(sides, modifier, armory, joker, clubs_first, fail):
    """The chance of each total, and the mean treasures."""
    dice = {extra: earned(sides, modifier + extra, fail) for extra in range(-2, 12)}
    totals, treasures = np.zeros(60), 0
    for hand, chance in hands():
        total = np.ones(1)
        for card, share in zip(hand, shares(hand, armory, clubs_first), strict=True):
            die = dice[share + {"C": -2, "J": joker}.get(card, 0)]
            total = np.convolve(total, die)[:60]
            treasures += chance * (card == "H") * (1 - die[0])
        totals += chance * total
    return totals, treasures


@pytest.mark.parametrize(
    ("dod", "armories", "rulings"),
    [
        (2, 0, {}),
        (-11, 2, {}),
        (-5, 1, {"double_ones": "fail"}),
        (3, 1, {"armory_use": "after_cards"}),
        (-8, 3, {"armory_use": "after_cards", "joker_bonus": 2}),
    ],
)
def test_fights_match_every_hand_of_cards(dod, armories, rulings):
    lodge = sk.Lodge(1, fighting=8, dod=dod, rank=2, threat=100, treasury=1, edges=["armory"] * armories, **rulings)
    result = sk.solve(lodge.replace(income_to="treasury", research_to="tech"))
    totals, treasures = by_hand(
        8, -dod, 3 * armories, lodge.joker_bonus, lodge.armory_use == "after_cards", lodge.double_ones == "fail"
    )
    changes = [2, 2, 1, 1, 1, 0, *(-1 - (total - 6) // 4 for total in range(6, 60))]
    ours = result.distribution("threat")
    for change in range(-8, 3):
        assert ours.get(100 + change, 0) == pytest.approx(totals[np.equal(changes, change)].sum(), abs=1e-9)
    assert result.mean("treasures") == pytest.approx(treasures, abs=1e-9)


def test_help_is_a_point_for_each_success_and_raise_up_to_four():
    help_given = np.convolve(earned(8, 0), earned(12, 0))
    chances = [*help_given[:4], help_given[4:].sum()]
    alone = [sk.solve(sk.Lodge(1, dod=-bonus)).mean("xp") for bonus in range(5)]
    helped = sk.Lodge(1, fighting_helpers=[8, 12])
    assert sk.solve(helped).mean("xp") == pytest.approx(np.dot(chances, alone))
    seldom = sk.solve(helped.replace(home_chance=0.25)).mean("xp")
    assert seldom == pytest.approx(0.25 * np.dot(chances, alone) + 0.75 * alone[0])


@pytest.mark.parametrize("case", known_answers("Lodge"), ids=lambda case: str(case["parameters"]))
def test_known_answers(case):
    assert_known(case, trials=20_000)


def test_a_subclass_can_house_rule_a_phase_or_a_fight():
    class Inspired(sk.Lodge):
        def do_research(self, s, roll):
            super().do_research(s, roll)
            s.fighting_bonus += 2

    class Keen(sk.Lodge):
        def fight(self, roll, die, modifier):
            return super().fight(roll, die, modifier + 2)

    for kind in (Inspired, Keen):
        assert sk.solve(kind(1)).mean("xp") == pytest.approx(sk.solve(sk.Lodge(1, dod=-2)).mean("xp"))


@pytest.mark.parametrize("months", [1, 60])
def test_the_costliest_rulings_are_simulated_and_narrated(months):
    lodge = sk.Lodge(months, fights=8, raise_step=3, double_ones="fail", armory_use="after_cards", joker_bonus=2)
    assert sk.narrate(lodge).measures["xp"] == sk.simulate(lodge, trials=1).mean("xp").value


def test_the_number_of_fights_can_be_swept():
    options = {"measures": ["treasures"], "method": "simulate", "trials": 500}
    together = sk.sweep(sk.Lodge(2), {"fights": [4, 6]}, **options)
    alone = [sk.sweep(sk.Lodge(2), {"fights": [fights]}, **options)["mean"].item() for fights in (4, 6)]
    assert together["mean"].tolist() == alone
