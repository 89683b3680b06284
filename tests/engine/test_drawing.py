import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from simkit.engine.grouping import added_up
from simkit.engine.streams import Trials, stream_key, uniform
from simkit.engine.table import Table

KEY = stream_key(0, 0, "die")


def trials(start, stop):
    return Trials.numbered(np.arange(start, stop))


@pytest.mark.parametrize("use", [0, 7, np.arange(9) * 5000])
def test_a_batch_draws_each_trials_own_number(use):
    batch, uses = trials(9_999_999_991, 10**10), np.broadcast_to(use, 9).tolist()
    expected = [uniform(9_999_999_991 + row, KEY, uses[row]) for row in range(9)]
    assert batch.uniforms(KEY, use, batch.bits(KEY, use), np.arange(9)).tolist() == expected


def test_bits_are_uniform_and_unrelated_between_trials_streams_and_uses():
    def top(key, use=0):
        return trials(0, 1 << 19).bits(key, use).astype(int) >> 16

    bits = top(KEY)
    others = [top(stream_key(*address)) for address in [(1, 0, "die"), (0, 1, "die"), (0, 0, "dice")]]
    for partner in [np.roll(bits, 1), np.roll(bits, 4), *others, *(top(KEY, use) for use in (1, 2, 16, 4096))]:
        for shift in (0, 11):
            assert chisquare(np.bincount((bits >> shift & 31) * 32 + (partner >> shift & 31))).pvalue > 1e-5
    five_in_a_row = sum((top(KEY, use) >> 14) << 2 * use for use in range(5))
    assert chisquare(np.bincount(five_in_a_row)).pvalue > 1e-5


@pytest.mark.parametrize("expected_draws", [0, 10**9])
@pytest.mark.parametrize("count", [3, 100_000])
def test_a_table_draws_the_inverse_of_each_distribution_however_fine_its_guide(expected_draws, count):
    bounds = [np.array([1e-7, 1 / 3, 0.5, 1 - 1e-7, 1]), np.array([1.0]), np.arange(1, 3001) / 3000]
    owner = np.repeat([0, 1, 2], [len(bound) for bound in bounds])
    table = Table(owner, np.concatenate(bounds), np.concatenate([np.arange(len(b)) for b in bounds]), expected_draws)
    batch, die = trials(0, count), np.arange(count) % 3
    drawn = batch.uniforms(KEY, 0, batch.bits(KEY, 0), np.arange(count))
    expected = np.choose(die, [bound.searchsorted(drawn, "right") for bound in bounds])
    assert (table.draw(die, batch, KEY, 0) == expected).all()


def test_a_chance_far_below_one_cell_is_not_rounded():
    chance, count = 3e-6, 20_000_000
    table = Table(np.zeros(2, int), np.array([1 - chance, 1]), np.array([0, 1], np.int8))
    hits = sum(int(table.draw(0, trials(low, low + 10**6), KEY, 0).sum()) for low in range(0, count, 10**6))
    assert abs(hits - chance * count) < 4.5 * (chance * count) ** 0.5


@given(
    st.lists(
        st.tuples(
            st.integers(-128, 127), st.integers(-(2**63), 2**63 - 1), st.booleans(), *[st.integers(-(2**29), 2**29)] * 3
        ),
        min_size=1,
    ),
    st.lists(st.integers(0, 5), min_size=1, unique=True),
)
def test_equal_rows_merge_in_sorted_order_without_wrapping(rows, picked):
    kinds = [np.int8, np.int64, bool, np.int32, np.int32, float]
    rows = [tuple(row[i] for i in picked) for row in rows * 2]
    columns = [np.array(column, kinds[i]) for i, column in zip(picked, zip(*rows, strict=True), strict=True)]
    distinct, totals = added_up(columns, None)
    assert list(zip(*(column.tolist() for column in distinct), strict=True)) == sorted(set(rows))
    assert totals.tolist() == [rows.count(row) for row in sorted(set(rows))]
