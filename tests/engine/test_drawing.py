import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from simkit.engine.grouping import added_up
from simkit.engine.streams import Trials, stream_key
from simkit.engine.table import Table

KEY = stream_key(0, 0, "turn", "die", 0)


def trials(start, stop):
    return Trials(np.arange(start, stop), range(start, stop), in_order=True)


def test_the_stream_is_splitmix64():
    def word(state):
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
        return state ^ state >> 31

    assert word(0x9E3779B97F4A7C15) == 0xE220A8397B1DCDAF  # the generator's first output from seed 0
    start = 9_999_999_991
    expected = [
        word((int(KEY[0]) + t // 4 * 0x9E3779B97F4A7C15) % 2**64) >> 16 * (t % 4) & 0xFFFF
        for t in range(start, start + 9)
    ]
    assert trials(start, start + 9).bits(KEY).tolist() == expected


@pytest.mark.parametrize("step", [1, 2, 50])
def test_a_trial_has_the_same_bits_in_any_company(step):
    rows = np.arange(990, 0, -step)
    assert (trials(3, 1000).only(rows).bits(KEY) == trials(0, 2000).bits(KEY)[rows + 3]).all()


def test_bits_are_uniform_and_unrelated_between_trials_and_streams():
    bits = trials(0, 1 << 19).bits(KEY).astype(int)
    others = [
        stream_key(*address)
        for address in [(1, 0, "turn", "die", 0), (0, 1, "turn", "die", 0), (0, 0, "turn", "die", 1)]
    ]
    for partner in [np.roll(bits, 1), np.roll(bits, 4), *(trials(0, 1 << 19).bits(key).astype(int) for key in others)]:
        for shift in (0, 11):
            assert chisquare(np.bincount((bits >> shift & 31) * 32 + (partner >> shift & 31))).pvalue > 1e-5


@pytest.mark.parametrize("expected_draws", [0, 10**9])
@pytest.mark.parametrize("count", [3, 100_000])
def test_a_table_draws_the_inverse_of_each_distribution_however_fine_its_guide(expected_draws, count):
    bounds = [np.array([1e-7, 1 / 3, 0.5, 1 - 1e-7, 1]), np.array([1.0]), np.arange(1, 3001) / 3000]
    owner = np.repeat([0, 1, 2], [len(bound) for bound in bounds])
    table = Table(owner, np.concatenate(bounds), np.concatenate([np.arange(len(b)) for b in bounds]), expected_draws)
    batch, die = trials(0, count), np.arange(count) % 3
    uniform = batch.uniforms(KEY, batch.bits(KEY), np.arange(count))
    expected = np.choose(die, [bound.searchsorted(uniform, "right") for bound in bounds])
    assert (table.draw(die, batch, KEY) == expected).all()


def test_a_chance_far_below_one_cell_is_not_rounded():
    chance, count = 3e-6, 20_000_000
    table = Table(np.zeros(2, int), np.array([1 - chance, 1]), np.array([0, 1], np.int8))
    hits = sum(int(table.draw(0, trials(low, low + 10**6), KEY).sum()) for low in range(0, count, 10**6))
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
