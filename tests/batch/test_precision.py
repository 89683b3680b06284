import numpy as np
import pandas as pd
import pytest

import simkit as sk
from simkit.batch.precision import Imprecise
from tests.batch.large import Spread
from tests.support import assert_within_error

pytestmark = pytest.mark.filterwarnings("error")


def test_each_point_runs_until_its_chance_is_that_narrow_and_little_further():
    table = sk.sweep(Spread(), {"percent": [0, 2, 10, 50]}, "simulate", measures="won", precision=0.01)
    width = table.high - table.low
    assert (width <= 0.01).all()
    assert (width[1:] > 0.008).all()
    assert (np.diff(table.trials) > 0).all()


def test_a_mean_is_measured_against_its_size_or_its_spread():
    def row(measure):
        return sk.sweep(Spread(), {}, "simulate", measures=measure, precision=0.02).iloc[0]

    wealth, swing = row("wealth"), row("swing")
    assert wealth.high - wealth.low <= 0.02 * wealth["mean"]
    assert wealth.trials == 1000
    spread = np.std(np.arange(-99, 100, 2))
    assert 0.016 * spread < swing.high - swing.low <= 0.0202 * spread


def test_an_event_that_may_never_come_does_not_hold_a_point_up():
    assert sk.sweep(Spread(), {}, "simulate", measures="when", precision=0.01).trials[0] == 1000


def test_the_answer_is_that_of_a_plain_run_of_as_many_trials():
    model = sk.Takeover(lv=20)
    precise = sk.simulate(model, precision=0.02, seed=3)
    plain = sk.simulate(model, trials=precise.trials, seed=3)
    assert precise.mean("taken").high - precise.mean("taken").low <= 0.02
    assert precise.distribution("days").equals(plain.distribution("days"))
    assert_within_error(precise.mean("taken"), sk.solve(model).mean("taken"))


def test_replays_use_the_same_trials():
    precise = sk.simulate(Spread(), precision=0.02)
    plain = sk.simulate(Spread(), trials=precise.trials)
    assert precise.mean("wealth > 1020 and swing < 0") == plain.mean("wealth > 1020 and swing < 0")
    pd.testing.assert_frame_equal(precise.curve("won"), plain.curve("won"), check_exact=True)


def test_other_points_and_the_size_of_tasks_change_nothing(request):
    def rows(percents):
        table = sk.sweep(Spread(), {"percent": percents}, "simulate", measures="won", precision=0.02, workers=1)
        return table[table.percent == 10].reset_index(drop=True)

    alone = rows([10])
    request.getfixturevalue("small_tasks")
    pd.testing.assert_frame_equal(rows([50, 10, 3, 90]), alone, check_exact=True)


def test_the_figure_asked_for_is_the_one_made_precise():
    table = sk.sweep(Spread(percent=20), {}, "simulate", measures="wealth > 1010", given="won", precision=0.02)
    assert 0.016 < table.high[0] - table.low[0] <= 0.02


def test_trials_are_a_cap_and_reaching_it_is_reported():
    with pytest.warns(Imprecise, match=r"Spread\(percent=50\) stopped at the cap of 3,500 trials"):
        table = sk.sweep(Spread(), {"percent": [0, 50]}, "simulate", measures="won", precision=0.01, trials=3500)
    assert table.trials.tolist() == [1000, 3500]


def test_a_condition_that_never_holds_ends_at_the_default_cap():
    with pytest.warns(Imprecise, match="cap of 100,000 trials"):
        sk.sweep(Spread(percent=0), {}, "simulate", measures="swing", given="won", precision=0.05)


def test_what_can_be_solved_still_is():
    assert sk.run(Spread(), precision=0.002).exact


@pytest.mark.parametrize("precision", [0, -1, 2, 1e-9, "fine", float("nan"), True])
def test_bad_precision_is_refused(precision):
    with pytest.raises(sk.InputError, match="precision"):
        sk.simulate(Spread(), precision=precision)


def test_a_precision_that_would_take_for_ever_is_refused():
    with pytest.raises(sk.InputError, match="looser precision"):
        sk.sweep(Spread(), {"percent": range(1000)}, "simulate", precision=0.0001)
