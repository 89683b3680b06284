"""What must hold for any claim or takeover."""

from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import simkit as sk

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
plans = st.sampled_from([1, 2, 5, "rolls 2-3", "needed", "longest", "last stand", "50% 1 + 50% longest"])
sides = st.fixed_dictionaries(
    {"pool": st.integers(1, 8), "clout": st.integers(0, 9), "coins": st.integers(0, 2), "spread": plans}
)
lvs = st.integers(1, 20)


def rulings(model, *left_out):
    declared = {name: p for name, p in model().parameters().items() if p.is_ruling and name not in left_out}
    return st.fixed_dictionaries({name: st.sampled_from(p.choices) for name, p in declared.items()})


def takeover(attacker, defender, **more):
    both = {"attacker": attacker, "defender": defender}
    return sk.Takeover(**{f"{side}_{name}": value for side in both for name, value in both[side].items()}, **more)


def chance(model):
    return sk.solve(model).mean(next(iter(model.measures()))).value


@quick
@given(sides, sides, lvs, rulings(sk.Takeover, "ties", "roll_limit"))
def test_swapping_the_sides_swaps_the_odds(first, second, lv, ruled):
    there, back = takeover(first, second, lv=lv, **ruled), takeover(second, first, lv=lv, **ruled)
    assert chance(there) + chance(back) == approx(1)
    assert chance(there.replace(ties="attacker")) + chance(back.replace(ties="defender")) == approx(1)


@quick
@given(st.integers(0, 9), st.integers(0, 9), lvs, st.integers(0, 4), rulings(sk.Takeover))
def test_a_die_helps_the_attacker_and_a_month_never_does(attacker, defender, lv, months, ruled):
    model = sk.Takeover(lv, attacker, defender, months, **ruled)
    more_dice, more_months = model.replace(attacker_pool=attacker + 1), model.replace(months_held=months + 1)
    assert chance(more_dice) + 1e-9 >= chance(model) >= chance(more_months) - 1e-9


@quick
@given(sides, lvs, rulings(sk.Claim))
def test_attempts_are_independent(side, lv, ruled):
    model = sk.Claim(lv, **side | {"spread": 2}, **ruled)
    assert chance(model.replace(attempts=3)) == approx(1 - (1 - chance(model)) ** 3, abs=1e-9)


@quick
@given(sides, lvs, rulings(sk.Claim))
def test_a_claim_keeps_to_its_rolls_and_days(side, lv, ruled):
    result = sk.simulate(sk.Claim(lv, **side, **ruled), 300, workers=1)
    assert result.mean(f"rolls >= 1 and rolls <= {side['pool']} and days > rolls and days <= 2 * rolls") == 1


@quick
@given(st.integers(1, 8), st.integers(0, 12), lvs, st.integers(1, 8))
def test_without_coins_the_spread_cannot_change_the_chance_to_claim(pool, clout, lv, spread):
    assert chance(sk.Claim(lv, pool, clout, spread=min(spread, pool))) == approx(chance(sk.Claim(lv, pool, clout)))


@quick
@given(sides, sides, lvs, rulings(sk.Takeover), st.integers(0, 1000))
def test_every_round_gives_at_most_one_victory_and_no_purse_grows(first, second, lv, ruled, trial):
    story = sk.narrate(takeover(first, second, lv=lv, **ruled), trial=trial)
    states = [turn.state for turn in story.turns]
    for before, after in zip(states, states[1:], strict=False):
        gained = after["won"] - before["won"], after["lost"] - before["lost"]
        assert gained in [(1, 0), (0, 1), *[(0, 0)] * (ruled["ties"] == "none")]
        assert all(0 <= after[name] <= before[name] for name in before if name.endswith(("_clout", "_coins")))
    assert story.measures["days"] == 2 * (len(states) - 1)
