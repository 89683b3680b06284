from itertools import count

import numpy as np
import pandas as pd
import pytest

import simkit as sk
from tests.toys import Race

COLUMNS = ["measure", "mean", "low", "high", "p10", "p50", "p90", "method", "trials"]
GRID = {"goal": range(3, 15), "sides": [4, 6], "risk": [0.1, 0.5]}


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_each_row_is_what_its_model_gives_alone(method):
    table = sk.sweep(Race(), GRID, method, trials=3000, seed=2)
    assert list(table.columns) == [*GRID, *COLUMNS]
    assert len(table) == 48 * 5
    for row in table.iloc[::17].itertuples():
        alone = sk.run(Race(row.goal, row.sides, row.risk), method=method, trials=3000, seed=2)
        mean = alone.mean(row.measure)
        assert (row.mean, row.low, row.high) == pytest.approx((mean, mean.low, mean.high), rel=1e-12)
        assert (row.p90, row.method, row.trials) == (alone.quantile(row.measure, 0.9), method, alone.trials)


def test_order_and_other_points_move_no_figure():
    whole = sk.sweep(Race(), GRID, "simulate", trials=3000).set_index([*GRID, "measure"])
    part = sk.sweep(Race(), {"risk": [0.5], "sides": [6, 4], "goal": [14, 3]}, "simulate", trials=3000)
    part = part.set_index([*GRID, "measure"])
    pd.testing.assert_frame_equal(part, whole.loc[part.index], check_exact=True)


class MixesItsRows(Race):
    def done(self, s):
        return (s.square >= np.mean(self.goal)) | (s.stumbles >= 3)


class BranchesOnANumber(Race):
    def done(self, s):
        return super().done(s) if self.goal > 5 else s.square > 0


@pytest.mark.parametrize("kind", [MixesItsRows, BranchesOnANumber])
@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_rules_that_need_plain_numbers_still_sweep_right(kind, method):
    table = sk.sweep(kind(), {"goal": range(1, 16)}, method, measures="turns", trials=500)
    alone = [sk.run(kind(goal), method=method, trials=500).mean("turns") for goal in range(1, 16)]
    assert table["mean"].tolist() == pytest.approx(alone)


def test_conditions_expressions_and_rulings():
    grid = {"months_held": [0, 4], "bank": ["literal", "Capped"], "attacker_spread": [None]}
    table = sk.sweep(sk.Takeover(), grid, measures=["days", "days <= 14"], given="taken", percentile_intervals=True)
    rows = table.set_index(["months_held", "bank", "measure"])
    won = sk.solve(sk.Takeover(months_held=4, bank="capped")).given("taken")
    assert rows.loc[(4, "capped", "days <= 14"), "mean"] == pytest.approx(won.mean("days <= 14"))
    assert rows.loc[(4, "capped", "days"), "p50_high"] == won.quantile("days", 0.5)
    assert np.isnan(rows.loc[(4, "literal", "days"), "mean"])


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"gaol": [1]}, "Did you mean 'goal'"),
        ({"goal": []}, "no values"),
        ({"goal": [5, 0]}, "out of range"),
        ({"goal": range(10**30)}, "limit"),
        ({"goal": count(1)}, "limit"),
        ({"goal": range(1000), "sides": range(1000), "risk": range(1000)}, "1,000,000,000 points"),
    ],
)
def test_bad_grids_are_refused_before_any_work(grid, message):
    with pytest.raises(sk.InputError, match=message):
        sk.sweep(Race(), grid)
