import numpy as np
import pytest

import simkit as sk
from tests.analysis.models import Leap, Pothole
from tests.support import assert_within_error


def test_one_more_of_each_number():
    found = sk.sensitivity(Leap())
    assert found.worth == pytest.approx({"bonus": 0.05, "width": -0.05, "sides": 12 / 21 - 0.55, "hat_size": 0})
    assert "just as far" in found.verdict


def test_a_coin_in_clout_dice():
    model = sk.Claim(lv=15)
    base, coin, die = (sk.solve(model.replace(change)).mean("claimed") for change in ({}, {"coins": 1}, {"clout": 1}))
    found = sk.sensitivity(model, per="clout")
    assert found.exchange("coins", "clout") == pytest.approx((coin - base) / (die - base))
    assert found.table.set_index(["parameter", "step"])["rate"]["coins", "one more"] == found.exchange("coins", "clout")
    played = sk.sensitivity(model, parameters=["coins", "clout"], method="simulate", trials=20_000)
    assert_within_error(played.exchange("coins", "clout"), found.exchange("coins", "clout"))
    with pytest.raises(sk.InputError, match="no clear effect"):
        found.exchange("coins", "roll_days")


def test_a_weak_member_costs_the_cadre():
    cadre = sk.Cadre([sk.Member("Ada", 4, 4, disciplines=2), sk.Member("Bram", 4, 4), sk.Member("Cub", 1, 1)])
    members = sk.sensitivity(sk.Claim(lv=18, roster=cadre)).members
    full, without = (sk.solve(sk.Claim(lv=18, pool=pool, clout=2)).mean("claimed") for pool in (6, 8))
    assert members["Cub (roster)"] == pytest.approx(full - without)
    assert members["Cub (roster)"] < 0 < members["Bram (roster)"] < members["Ada (roster)"]


@pytest.mark.parametrize("options", [{}, {"method": "simulate", "trials": 500}])
def test_a_parameter_that_does_nothing_has_a_sobol_index_of_zero(options):
    found = sk.sensitivity(Leap(), ranges={"bonus": range(5), "width": range(8, 16), "hat_size": range(4)}, **options)
    assert (found.first["hat_size"], found.total["hat_size"], found.total["hat_size"].high) == (0, 0, 0)
    assert found.total["width"] > found.total["bonus"] > 0


def test_sobol_indices_match_the_variances_of_an_additive_rule():
    ranges = {"bonus": range(5), "width": range(8, 16)}
    found = sk.sensitivity(Leap(), ranges=ranges)
    for name, values in ranges.items():
        share = np.var(values) / sum(map(np.var, ranges.values()))
        assert found.first[name] == pytest.approx(share, abs=0.02)
        assert found.total[name].low <= share <= found.total[name].high


def test_sobol_leaves_out_refused_combinations():
    found = sk.sensitivity(sk.Claim(), ranges={"pool": range(3, 9), "rolls_made": range(4)}, samples=64)
    assert any("refuses" in note for note in found.notes)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"parameters": ["rote"]}, "not a number"),
        ({"measure": "days", "given": "days > 999"}, "has no value"),
        ({"measure": ["days"]}, "Name one measure"),
        ({"parameters": {"lv": range(5, 9)}}, "their values as ranges"),
        ({"sobol": "please"}, "true or false"),
        ({"per": 3}, "Unknown parameter 3"),
        ({"per": "clot"}, "Did you mean 'clout'"),
        ({"ranges": {"lv": [5]}}, "at least two"),
        ({"ranges": {"lv": [5, 9]}, "samples": 100}, "power of two"),
        ({"measure": "days", "given": "days"}, "not a yes or no"),
    ],
)
def test_bad_input_names_the_cause(arguments, words):
    with pytest.raises(sk.InputError, match=words):
        sk.sensitivity(sk.Claim(), **arguments)


def test_sobol_indices_give_noise_no_credit():
    sampled = {"method": "simulate", "trials": 2000, "samples": 64}
    noise = sk.sensitivity(Pothole(), ranges={"shuffle": range(10), "spot": [1, 2]}, **sampled)
    assert noise.total["shuffle"] == noise.first["shuffle"] == 0 and "more than noise" in noise.verdict
    real = sk.sensitivity(Pothole(), ranges={"shuffle": range(10), "spot": [1, 38]}, **sampled)
    assert real.total["shuffle"] == 0 and real.total["spot"].low > 0.4
