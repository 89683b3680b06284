"""Exact and sampled answers against ones found another way."""

from math import comb

import pytest
from pytest import approx

import simkit as sk
from tests.games.territory import oracles
from tests.support import assert_known, assert_within_error, known_answers


def means(model, *names):
    result = sk.solve(model)
    return tuple(result.mean(name).value for name in names)


@pytest.mark.parametrize("case", known_answers("Claim", "Takeover", "Ambush"), ids=lambda case: str(case["parameters"]))
def test_known_answers(case):
    assert_known(case)


@pytest.mark.parametrize(("dice", "again", "rote"), [(1, 10, False), (6, 10, False), (4, 9, True), (7, 8, False)])
def test_pool_agrees_with_icepool(dice, again, rote):
    result, expected = sk.solve(sk.Pool(dice, again, rote)), dict(oracles.successes(dice, again, rote))
    assert [result.distribution("successes")[n] for n in range(8)] == approx([expected[n] for n in range(8)], abs=1e-9)
    assert result.mean("exceptional") == approx(sum(p for n, p in expected.items() if n >= 5), abs=1e-9)
    assert result.mean("dramatic") == 0


@pytest.mark.parametrize("dice", [0, -3])
def test_chance_die(dice):
    assert means(sk.Pool(dice, again=8), "successes", "dramatic", "exceptional") == approx((0.1, 0.1, 0))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"spread": 3},
        {"spread": 7},
        {"again": 8, "rote": True},
        {"clout_refresh": "each_roll"},
        {"coin_use": "every_roll"},
        {"failed_roll": "abandon", "spread": 2},
        {"exceptional_halves": "rest"},
        {"exceptional_halves": "never"},
        {"attempts": 3, "failed_roll": "abandon", "exceptional_halves": "rest", "spread": 2},
    ],
    ids=str,
)
def test_claim_agrees_with_plain_recursion(settings):
    settings = {"lv": 12, "pool": 4, "clout": 5, "coins": 2} | settings
    assert means(sk.Claim(**settings), "claimed", "days") == approx(oracles.claim(**settings), abs=1e-8)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"attacker_spread": 1, "defender_spread": 5},
        {"again": 9, "rote": True},
        {"clout_refresh": "each_roll"},
        {"coin_use": "every_roll"},
        {"ties": "attacker"},
        {"ties": "defender"},
        {"roll_limit": "attacker_pool"},
        {"bank": "capped", "months_held": 5},
        {"bank": "buffer", "months_held": 2},
        {"defender_pool": 0},
    ],
    ids=str,
)
def test_takeover_agrees_with_plain_recursion(settings):
    sides = {"attacker_pool": 4, "defender_pool": 3, "attacker_clout": 4, "defender_clout": 2}
    settings = {"lv": 11, "months_held": 1, "attacker_coins": 1, "defender_coins": 2} | sides | settings
    assert means(sk.Takeover(**settings), "taken", "days") == approx(oracles.takeover(**settings), abs=1e-8)


@pytest.mark.parametrize("bank", ["literal", "capped", "buffer"])
def test_tenure_is_a_product_of_takeovers(bank):
    held, months = 1.0, 1.0
    for month in range(1, 7):
        held *= 1 - 0.4 * oracles.takeover(15, 5, 4, month, bank=bank, attacker_clout=2)[0]
        months += held
    model = sk.Tenure(15, 5, 4, 1, bank=bank, attacker_clout=2, challenge_chance=0.4, months=6)
    assert means(model, "held", "months_held") == approx((held, months), abs=1e-8)
    assert_within_error(sk.simulate(model, 20_000, workers=1).mean("held"), held)


@pytest.mark.parametrize(
    "rulings",
    [
        {},
        {"clout_refresh": "each_roll", "rote": True},
        {"coin_use": "every_roll", "again": 8},
        {"clout_refresh": "each_roll", "coin_use": "every_roll"},
        {"attacker_spread": "rolls 3-4", "defender_spread": "last stand"},
        {"roll_limit": "attacker_pool"},
        {"ties": "defender"},
    ],
)
def test_a_challenge_has_the_odds_of_its_takeover(rulings):
    sides = {"lv": 15, "attacker_pool": 4, "months_held": 1, "attacker_clout": 3, "defender_coins": 1, **rulings}
    (taken,) = means(sk.Takeover(**sides), "taken")
    assert means(sk.Tenure(**sides, challenge_chance=1, months=1), "held") == approx((1 - taken,), abs=1e-9)


def test_an_undefended_tenure_falls_to_claims():
    model = sk.Tenure(lv=10, defended=False, challenge_chance=0.5, months=3)
    assert means(model, "held") == approx(((1 - 0.5 * oracles.claim(10, 6)[0]) ** 3,))


@pytest.mark.parametrize(("superiority", "specialty", "dice"), [(0, 0, 0), (1, 0, 2), (0, 1, 1), (1, 1, 3)])
def test_ambush_agrees_with_brute_force(superiority, specialty, dice):
    expected = sum(p * q for ours, p in oracles.successes(5) for theirs, q in oracles.successes(dice) if ours > theirs)
    assert means(sk.Ambush(5, 0, bool(superiority), bool(specialty)), "surprised") == approx((expected,))


def test_a_mid_contest_start_is_the_problem_of_points():
    model = sk.Takeover(lv=30, months_held=1, attacker_victories=4, defender_victories=1)
    assert means(model, "taken") == approx((sum(comb(5, wins) for wins in range(2, 6)) / 32,))


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (
            sk.Takeover(attacker_coins=1, bank="capped"),
            {"lv": [5, 21], "months_held": [0, 2], "defender_clout": [0, 7]},
        ),
        (sk.Takeover(defended=False, attacker_clout=5), {"lv": [5, 12], "attacker_pool": [3, 6]}),
        (sk.Takeover(attacker_clout=9, attacker_spread="50% 2 + 50% longest"), {"lv": [10, 20], "roll_days": [1, 365]}),
        (sk.Claim(clout=7, attempts=2), {"lv": [8, 20], "pool": [2, 6], "spread": [1, 3], "roll_days": [1, 3]}),
    ],
    ids=["takeover", "undefended", "mix", "claim"],
)
def test_points_swept_together_equal_each_alone(model, grid):
    for row in sk.sweep(model, grid, "exact").to_dict("records"):
        assert row["mean"] == approx(means(model.replace({name: row[name] for name in grid}), row["measure"])[0])
