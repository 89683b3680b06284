"""The largest legal values give the same trials on arrays as in plain Python, and right answers."""

import pytest
from pytest import approx

import simkit as sk

STRONGEST = {"again": 8, "rote": True, "roll_days": 365}
RICH = {f"{side}_{what}": 1000 for side in ("attacker", "defender") for what in ("pool", "clout", "coins")}


@pytest.mark.parametrize(
    "model",
    [
        sk.Claim(1000, 1000, 1000, 1000, successes=999, **STRONGEST),
        sk.Claim(1000, 9, attempts=10, exceptional_days=365, roll_days=365),
        sk.Claim(1000, 9, attempts=9, roll_days=365),
        sk.Takeover(30, attacker_spread=1, defender_spread=1000, rolls_made=1000, **RICH, **STRONGEST),
        sk.Takeover(1000, 30, 1, roll_days=365),
        sk.Takeover(1000, 2, 2, 1200, lv_per_victory=1, victories_per_month=10, bank="buffer", defender_victories=995),
        sk.Takeover(1000, 1000, months_held=1200, victories_per_month=10, defender_victories=1000),
        sk.Tenure(months_held=1200, months=50, victories_per_month=10, bank="capped", challenge_chance=0.1),
    ],
    ids=lambda model: repr(model)[:60],
)
def test_narrow_integers_never_wrap(model):
    result = sk.simulate(model, 1, workers=1)
    assert {name: result.mean(name).value for name in model.measures()} == sk.narrate(model).measures


def test_a_hopeless_claim_takes_every_roll_of_every_attempt():
    result = sk.simulate(sk.Claim(1000, 3, attempts=100, roll_days=365, exceptional_halves="never"), 50, workers=1)
    assert (result.mean("claimed"), result.mean("rolls"), result.mean("days")) == (0, 300, 109_500)


def test_equal_giants_are_even():
    result = sk.solve(sk.Takeover(10, **RICH, **STRONGEST))
    assert result.mean("taken") == approx(0.5)
    assert result.mean("days") == approx(365 * result.mean("rolls"))


def test_the_mean_of_a_thousand_dice():
    assert sk.solve(sk.Pool(1000)).mean("successes") == approx(1000 / 3)


def test_a_long_tenure():
    result = sk.solve(sk.Tenure(months_held=3, months=400, bank="capped", challenge_chance=0.01))
    assert result.mean("held") == approx((1 - 0.01 / 16) ** 400)


@pytest.mark.parametrize("settings", [{"lv": 0}, {"lv": 1001}, {"attacker_pool": 10**9}, {"attacker_spread": 0}])
def test_values_past_the_limits_are_refused(settings):
    with pytest.raises(sk.InputError, match=f"{next(iter(settings))}=.* out of range"):
        sk.Takeover(**settings)
