import re
from itertools import product

import pytest

import simkit as sk
from simkit.batch import progress
from tests.analysis.models import Gamble, Leap, Orchard, Pothole, Siege
from tests.support import assert_within_error

CLAIM = sk.Claim(pool=7, clout=4)


@pytest.mark.parametrize(("measure", "target"), [("claimed", 0.6), ("claimed and days <= 8", 0.3), ("days", 9.5)])
def test_it_agrees_with_exhaustive_search(measure, target):
    means = {lv: sk.solve(CLAIM.replace(lv=lv)).mean(measure) for lv in range(5, 25)}
    found = sk.tune(CLAIM, "lv", range(5, 25), measure=measure, target=target)
    assert found.value == min(means, key=lambda lv: abs(means[lv] - target))
    assert found.reachable and found.achieved == pytest.approx(means[found.value])
    assert found.model == CLAIM.replace(lv=found.value)
    assert [row[0] for row in found.readable().rows] == list(range(found.value - 2, found.value + 3))


def test_a_quantile_under_a_condition():
    found = sk.tune(CLAIM, "lv", range(5, 25), "days", 10, quantile=0.9, given="claimed")
    assert sk.solve(found.model).given("claimed").quantile("days", 0.9) == 10


def test_it_does_not_assume_monotony():
    assert sk.tune(Siege(), "troops", target="46%").value == 5  # the peak
    assert sk.tune(Siege(troops=8), "troops", target="41%").value == 6  # 4 does as well, but is further away


def test_an_unreachable_target_gives_the_range():
    found = sk.tune(Leap(), "bonus", range(5), target=0.9)
    assert not found.reachable and found.value == 4 and found.reach == pytest.approx((0.45, 0.65))
    assert "unreachable" in found.verdict and "45.0% to 65.0%" in found.verdict


def test_several_parameters_and_targets_agree_with_exhaustive_search():
    grid, targets = {"lv": range(8, 20), "pool": range(5, 9)}, {"claimed": ">=70%", "days": "<=9"}
    solved = {point: sk.solve(CLAIM.replace(lv=point[0], pool=point[1])) for point in product(*grid.values())}
    meeting = [point for point, result in solved.items() if result.mean("claimed") >= 0.7 and result.mean("days") <= 9]

    def edit(lv, pool):
        return (lv != 19) + (pool != 7), abs(lv - 19) + abs(pool - 7)

    found = sk.tune(CLAIM.replace(lv=19), grid, targets=targets)
    assert tuple(found.value.values()) in meeting
    assert edit(**found.value) == min(edit(*point) for point in meeting)


def test_a_tolerance_trades_closeness_for_a_smaller_edit():
    assert sk.tune(Leap(), "bonus", range(9), target=0.75).value == 6
    assert sk.tune(Leap(), "bonus", range(9), target=0.75, tolerance="10%").value == 4


def test_targets_that_conflict_are_unreachable_together():
    found = sk.tune(CLAIM, "lv", range(5, 25), targets={"claimed": ">=99%", "days": ">=12"})
    assert not found.reachable and "together" in found.verdict


def test_a_sampled_winner_is_confirmed_on_fresh_dice():
    found = sk.tune(CLAIM, "lv", range(5, 25), target=0.5, method="simulate", trials=4000, seed=7)
    assert found.achieved == sk.simulate(found.model, 4000, seed=8).mean("claimed")
    assert_within_error(found.achieved, sk.solve(found.model).mean("claimed"))


def test_noise_is_not_ranked():
    found = sk.tune(Siege(), "rams", range(4), target=0.31, method="simulate", trials=300)
    assert any("cannot be told apart" in note for note in found.notes)


def test_values_that_are_refused_or_break_the_rules_are_left_out():
    assert sk.tune(sk.Claim(rolls_made=3), "pool", range(2, 10), target=0.5).table["pool"].min() == 4
    assert sk.tune(Leap(), "sides", range(21), target=0.5).table["sides"].min() == 1


def test_a_censored_measure_is_aimed_by_its_median():
    found = sk.tune(Orchard(), "cap", [10, 20, 40], "first", 9)
    assert found.value == 40 and "median" in found.verdict


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"parameter": "lvl", "target": 0.5}, "Did you mean 'lv'"),
        ({"parameter": "lv"}, "needs a target"),
        ({"parameter": "lv", "target": 60}, "60%"),
        ({"parameter": "lv", "target": "lots"}, "Cannot read the target"),
        ({"parameter": "lv", "measure": "days", "target": "60%"}, "is a number"),
        ({"parameter": "lv", "measure": "days", "target": 9, "quantile": 90}, "out of range"),
        ({"parameter": "lv", "values": range(10**9), "target": 0.5}, "limit"),
        ({"parameter": "lv", "target": "45%..35%"}, "lower end first"),
        ({"parameter": "lv", "target": "35..45"}, "out of range"),
        ({"parameter": "lv", "target": 0.5, "tolerance": 5}, "Write 5% or 0.05"),
        ({"parameter": "lv", "target": 0.5, "at": {"pol": 5}}, "Did you mean 'pool'"),
        ({"parameter": "lv", "target": 0.5, "at": "pool=5"}, "maps parameters"),
        ({"parameter": "lv", "target": 0.5, "at": {"lv": 5}}, "sets lv itself"),
        ({"parameter": "lv", "target": 0.5, "at": {"rolls_made": 9}}, "leaves no roll"),
        ({"parameter": "lv", "target": 0.5, "at": {"clout": range(99), "coins": range(99)}}, "limit"),
        ({"parameter": "roster", "target": 0.5}, "no usual range"),
        ({"parameter": "rolls_made", "values": [8, 9], "target": 0.5}, "leaves no roll"),
    ],
)
def test_bad_input_names_the_cause(arguments, words):
    with pytest.raises(sk.InputError, match=words):
        sk.tune(CLAIM, **arguments)


def test_a_fraction_is_tuned_between_the_steps_of_its_usual_range():
    assert sk.tune(Gamble(), "odds", target=0.373).value == 0.37
    assert sk.tune(Gamble(), "odds", [0.3, 0.4], target=0.373).value == 0.4


def test_an_unreachable_target_says_when_only_the_usual_range_was_tried():
    assert "clout 0 to 30" in sk.tune(sk.Claim(), "clout", target="99.999%").notes[0]
    assert "usual" not in str(sk.tune(sk.Claim(), "clout", range(5), target="99.999%"))


def test_the_leaders_of_a_large_sampled_grid_are_played_again_with_more_trials():
    found = sk.tune(Gamble(), "odds", [n / 2000 for n in range(1, 2000)], target=0.5, method="simulate", workers=1)
    table = found.table.set_index("odds")
    widths = table["high"] - table["low"]
    assert widths[found.value] < widths[0.4] / 2
    assert_within_error(found.achieved, found.value)


def test_a_tolerance_in_percent_is_a_share_of_a_number():
    assert sk.tune(Orchard(cap=8), "cap", range(8, 21), "trees", 20, tolerance="10%").value == 19


def test_an_even_chance_is_never_on_target_for_more():
    for seed in range(10):
        found = sk.tune(Pothole(), "shuffle", target=">=51%", method="simulate", trials=1000, seed=seed)
        assert not found.reachable and "is on target" not in found.verdict
    assert sk.tune(Pothole(), "shuffle", target=">=51%").reachable is False


def test_a_long_tune_counts_its_settings_and_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    sk.tune(Leap(), {"bonus": range(10), "width": range(10, 20)}, target=0.5)
    assert re.search(r"/100 settings, .* left", capsys.readouterr().err)


@pytest.mark.parametrize(("target", "words"), [(2 / 3, "66.7%"), ("99.995%", "99.995%")])
def test_a_worked_out_target_is_rounded_and_a_typed_one_is_not(target, words):
    assert sk.tune(sk.Claim(), "lv", [5, 6], target=target).verdict.startswith(f"{words} is unreachable")


def test_a_near_miss_of_one_target_is_no_trade_off():
    assert "trade-off" not in str(sk.tune(sk.Claim(), "lv", [5, 6], target="99.995%"))
