import pytest

import simkit as sk


def played(model, *names, gain=(), lost=()):
    measures = sk.replay(model, {"gain": gain, "lost for good": lost}).measures
    return tuple(measures[name] for name in names)


def test_the_scam_ends_at_the_cutoff():
    assert played(sk.Recapture(50), "influence", "captures", "maxed", gain=[9, 10]) == (69, 2, True)
    assert played(sk.Recapture(50), "influence", "captures", "maxed", gain=[10]) == (60, 1, True)
    assert played(sk.Recapture(60, "urban"), "influence", "captures", gain=[19, 20]) == (99, 2)
    assert played(sk.Recapture(50, cutoff="ceiling"), "influence", gain=[9, 10]) == (60,)


@pytest.mark.parametrize(
    ("values", "why"),
    [({"influence": 60}, "gives nothing"), ({"influence": 29}, "no room"), ({"other_towns": 1}, "no room")],
)
def test_no_capture_past_the_cutoff_or_without_room(values, why):
    model = sk.Recapture(**values)
    assert played(model, "captures", "profit") == (0, 0)
    assert why in model.remarks()[0]


def test_only_other_towns_count_against_the_roll():
    assert played(sk.Recapture(50, other_towns=2, cycles=3), "profit", "running", gain=[5, 5, 1]) == (7, True)


def test_a_town_can_be_lost_for_good():
    assert played(sk.Recapture(loss_chance=0.5), "captures", "lost", gain=[1, 1], lost=[0, 1]) == (2, True)
    assert sk.solve(sk.Recapture(loss_chance=0.5, cycles=3)).mean("captures") == pytest.approx(1.75)


def test_beating_the_occupiers_pays_on_top_of_each_recapture_only():
    assert played(sk.Recapture(cycles=1, occupier_reward=3), "influence", gain=[1]) == (31,)
    assert played(sk.Recapture(cycles=2, occupier_reward=3), "influence", gain=[1, 2]) == (36,)


def test_the_occupier_reward_goes_on_past_the_cutoff_up_to_100():
    scam = sk.Recapture(55, occupier_reward=15)
    assert played(scam, "influence", "captures", "maxed", "running", gain=[5]) == (100, 4, True, False)
    assert played(scam.replace(influence=70, cycles=2), "influence", "captures", "running") == (85, 2, True)


def test_a_loss_cost_can_leave_no_room_to_retake_the_town():
    model = sk.Recapture(cycles=2, loss_cost=4)
    assert played(model, "influence", "captures", gain=[4, 2]) == (32, 2)
    assert played(model, "influence", "captures", "running", gain=[3]) == (29, 1, False)


def test_a_recapture_that_does_not_pay():
    assert played(sk.Recapture(recapture_pays=False), "influence", "captures", gain=[6]) == (36, 20)


def test_levies_reopen_the_cutoff_unless_the_peak_counts():
    farm = sk.Recapture(58, cycles=2, levy_to=58)
    assert played(farm, "influence", "goods", "profit", "running", gain=[7, 3]) == (58, 5, 10, True)
    assert played(farm.replace(cutoff_on="peak"), "influence", "goods", "maxed", gain=[7]) == (59, 3, True)


def test_a_farm_turns_each_mean_roll_into_goods():
    goods = [sk.solve(sk.Recapture(cycles=cycles, levy_to=48, cutoff_on="peak")).mean("goods") for cycles in (30, 40)]
    assert goods[1] - goods[0] == pytest.approx(10 * 5.5 / 2)


@pytest.mark.parametrize("cycles", [300, 1000])
def test_the_largest_values_do_not_wrap(cycles):
    model = sk.Recapture(0, cycles=cycles, occupier_reward=100, levy_to=0, levy_cost=1, limit_offset=-1)
    result = sk.simulate(model, trials=8, workers=1)
    assert 100 * (cycles - 1) < result.mean("goods") == result.mean("profit") <= 100 * (cycles - 1) + 10


@pytest.mark.parametrize(
    ("values", "rule"), [({"other_towns": 2}, "supports 1 town.*other_towns"), ({"levy_to": 29}, "levy_to=30 or more")]
)
def test_an_impossible_request_names_the_rule(values, rule):
    with pytest.raises(sk.InputError, match=rule):
        sk.Recapture(**values)
