"""Best play for a Takeover against plain solves and exhaustive search."""

from itertools import product

import numpy as np
import pytest
from pytest import approx

import simkit as sk
from simkit.studies.territory.matrix import equilibrium, exploitability
from tests.games.territory import oracles

RIVALS = {"lv": 15, "attacker_clout": 7, "defender_clout": 5, "defender_coins": 1}
# Each side stakes everything on one of three rounds, and the defender does best to meet it.
GUESSING = sk.Takeover(
    10, 2, 2, attacker_clout=8, defender_clout=20, attacker_spread=1, defender_spread=1, ties="defender"
)
ONE_ROUND = ["roll 1", "roll 2", "roll 3"]


def taken(model, **changes):
    return sk.solve(model.replace(changes)).mean("taken").value


@pytest.mark.parametrize(
    ("payoffs", "rows", "columns"),
    [
        ([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], [1 / 3] * 3, [1 / 3] * 3),
        ([[3, -1], [-2, 1]], [3 / 7, 4 / 7], [2 / 7, 5 / 7]),
        ([[4, 2, 5], [1, 0, 9]], [1, 0], [0, 1, 0]),
    ],
)
@pytest.mark.parametrize("scale", [1, 1e-9])
def test_textbook_games(payoffs, rows, columns, scale):
    found = equilibrium(0.5 + scale * np.array(payoffs))
    assert (found[0], found[1]) == (approx(rows, abs=1e-4), approx(columns, abs=1e-4))


def test_exploitability_adds_both_sides_gains():
    payoffs = np.array([[3.0, -1], [-2, 1]])
    assert exploitability(payoffs, payoffs, np.array([0, 1]), np.array([0, 1])) == 3


def test_the_matrix_agrees_with_plain_recursion():
    best = sk.best_play(sk.Takeover(**RIVALS, attacker_spread=3, defender_spread=3), plans=[1, 3, 5])
    expected = [
        oracles.takeover(**RIVALS, attacker_spread=a, defender_spread=d)[0] for a, d in product([1, 3, 5], repeat=2)
    ]
    assert best.payoffs.to_numpy().ravel() == approx(expected, abs=1e-8)
    assert best.table["mean"].tolist() == approx(expected, abs=1e-8)


def test_no_side_gains_by_leaving_the_equilibrium_for_any_plan_listed():
    best = sk.best_play(sk.Takeover(**RIVALS, months_held=1))
    assert taken(best.model) == approx(best.value)
    assert max(taken(best.model, attacker_spread=plan) for plan in best.payoffs.index) == approx(best.value, abs=1e-5)
    assert min(taken(best.model, defender_spread=plan) for plan in best.payoffs) == approx(best.value, abs=1e-5)
    assert best.exploitability < 1e-5


def test_a_mixed_equilibrium_agrees_with_a_search_over_mixes_and_can_be_typed_back():
    best = sk.best_play(GUESSING, plans=ONE_ROUND)
    payoffs = np.array([[taken(GUESSING, attacker_spread=a, defender_spread=d) for d in ONE_ROUND] for a in ONE_ROUND])
    mixes = np.array([(a, b, 200 - a - b) for a in range(201) for b in range(201 - a)]) / 200
    assert best.value == approx((mixes @ payoffs).min(axis=1).max(), abs=1e-3)
    assert best.value > payoffs.min(axis=1).max() + 0.01
    typed = {name: str(plan) for name, plan in best.settings.items()}
    assert all("%" in text and text in best.notes[0] for text in typed.values())
    assert taken(GUESSING, **typed) == approx(best.value)


def test_best_responses():
    best = sk.best_play(GUESSING, plans=ONE_ROUND)
    attacker, defender = (rows for _, rows in best.responses.groupby("side"))
    assert attacker["best response"].tolist() == best.payoffs.idxmin(axis=1).tolist()
    assert defender["mean"].tolist() == best.payoffs.max().tolist()


def test_only_a_side_with_something_to_ration_gets_plans():
    best = sk.best_play(sk.Takeover(lv=15, defender_clout=6))
    assert (len(best.payoffs), list(best.settings)) == (1, ["defender_spread"])
    assert best.value == approx(best.payoffs.to_numpy().min())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "Neither side"),
        ({"attacker_clout": 5, "clout_refresh": "each_roll"}, "Neither side"),
        ({"attacker_clout": 5, "months_held": 4}, "No plan can be told apart"),
    ],
)
def test_nothing_is_ranked_when_plans_cannot_matter(settings, words):
    best = sk.best_play(sk.Takeover(**settings))
    assert words.casefold() in best.verdict.casefold()
    assert best.model == sk.Takeover(**settings)


def test_functions_and_a_mix_that_is_set_join_the_plans():
    model = sk.Takeover(**RIVALS, attacker_spread="50% 1 + 50% roll 2")
    best = sk.best_play(model, plans=[lambda purse: 0, lambda purse: np.minimum(2, purse.clout)])
    assert list(best.payoffs.index) == ["<lambda> 1", "<lambda> 2", "roll 1", "roll 2"]
    assert f"against {sk.solve(model).mean('taken')} as set" in best.verdict


def test_a_sampled_matrix_owns_up_to_its_noise():
    exact = sk.best_play(GUESSING, plans=ONE_ROUND)
    sampled = sk.best_play(GUESSING, plans=ONE_ROUND, method="simulate", trials=20_000, workers=1)
    assert sampled.value.low < sampled.value < sampled.value.high
    assert abs(sampled.value - exact.value) < sampled.exploitability < 0.05
    assert "cannot rule out" in sampled.verdict


def test_the_chart_boxes_the_equilibrium():
    best = sk.best_play(GUESSING, plans=ONE_ROUND)
    used = best.responses.query("share > 0").groupby("side").size()
    assert len(best.plot().patches) == used.prod()
