from itertools import product

import icepool
import numpy as np
import pytest

import simkit as sk
from tests.support import assert_known, known_answers


@pytest.mark.parametrize("case", known_answers("Clash"), ids=str)
def test_known_answers(case):
    assert_known(case)


def clash(lead, **settings):
    return sk.replay(sk.Clash(**settings), {"combat": [lead]}).measures


def test_the_bandits_take_the_node_when_they_win_by_three():
    assert (clash(1)["captured"], clash(1)["defender_strength"]) == (False, 5)
    assert (clash(2)["captured"], clash(2)["defender_strength"]) == (True, 4)


def test_a_tie_costs_nothing_and_takes_no_node():
    tie = clash(-1, resources=0)
    assert not (tie["won"] or tie["lost"] or tie["captured"])
    assert (tie["attacker_strength"], tie["defender_strength"]) == (8, 7)


def test_a_loser_is_alive_at_one_and_routed_at_zero():
    assert [clash(lead)["defender_routed"] for lead in (5, 6, 19)] == [False, True, True]
    assert [clash(lead)["attacker_strength"] for lead in (-8, -9, -19)] == [1, 0, 0]


def test_a_capped_loss_is_at_most_the_resources():
    assert clash(15, loss="capped")["defender_strength"] == 4
    assert clash(-15, loss="capped")["attacker_strength"] == 5


@pytest.mark.parametrize(("attacker", "cost", "left"), [(8, 2, 6), (8, 9, 5), (2, 3, 1)])
def test_a_capture_costs_at_most_the_resources_and_leaves_one(attacker, cost, left):
    assert clash(19, attacker=attacker, capture_cost=cost)["attacker_strength"] == left


def test_it_agrees_with_every_pair_of_d20s():
    table = sk.sweep(sk.Clash(defence=2), {"attacker": [2, 7, 12], "defender": [2, 12]}, "exact", measures="routed")
    for row in table.itertuples():
        margins = np.array([a + row.attacker - b - row.defender - 2 for a, b in product(range(20), repeat=2)])
        assert row.mean == pytest.approx(np.mean((margins >= row.defender) | (-margins >= row.attacker)))


def test_other_dice_agree_with_icepool():
    die = 2 @ icepool.d8 - icepool.d4 + 1
    won = sk.solve(sk.Clash(8, 5, combat_dice="2D8 - d4 + 1")).mean("won")
    assert won == pytest.approx(float((die + 8 > die + 5).probability(True)))


def test_the_largest_values_do_not_wrap():
    result = sk.simulate(sk.Clash(100, 2, 100, -100, strength_cap=100), trials=500)
    assert result.mean("captured") == 1 and result.mean("attacker_strength") == 100


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"attacker": 13}, "strength_cap=13"),
        ({"defender": 1}, "least_strength=1"),
        ({"combat_dice": "twenty"}, "combat_dice: Cannot read"),
        ({"combat_dice": "2d1000"}, "smaller dice"),
    ],
)
def test_bad_settings_name_the_way_out(settings, words):
    with pytest.raises(sk.InputError, match=words):
        sk.Clash(**settings)
