import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import simkit as sk
from simkit.stats.histograms import Histograms, wilson
from simkit.stats.question import Question
from tests.toys import Race


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (3, 10), (10, 10), (1, 10**6)])
def test_wilson_matches_scipy(hits, trials):
    theirs = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    assert wilson(np.array(hits / trials), trials) == pytest.approx((theirs.low, theirs.high))


@given(
    st.lists(st.lists(st.integers(-50, 50), min_size=1), min_size=1, max_size=4), st.sampled_from([0, 0.1, 0.5, 0.9, 1])
)
def test_means_and_quantiles_match_numpy(samples, share):
    pieces = [np.unique(sample, return_counts=True) for sample in samples]
    owner = np.repeat(np.arange(len(samples)), [len(values) for values, _ in pieces])
    values, counts = (np.concatenate(part) for part in zip(*pieces, strict=True))
    for sampled in (True, False):
        found = Histograms(owner, values, counts / (1 if sampled else 7), len(samples), sampled)
        assert found.mean()[0] == pytest.approx([np.mean(sample) for sample in samples])
        assert found.quantile(share).tolist() == [
            np.quantile(sample, share, method="inverted_cdf") for sample in samples
        ]


def test_a_small_sample_gets_students_interval():
    values = np.array([-4, 1, 2, 9])
    _, low, high = Histograms(np.zeros(4, int), values, np.ones(4), 1, True).mean()
    assert (low[0], high[0]) == pytest.approx(stats.t.interval(0.95, 3, values.mean(), stats.sem(values)))


def test_intervals_cover_the_exact_value_95_times_in_100():
    model, seeds = sk.Takeover(months_held=1), 400
    exact, covered = sk.solve(model), np.zeros(3)
    questions = [lambda r: r.mean("taken"), lambda r: r.mean("days"), lambda r: r.quantile("days", 0.9)]
    for seed in range(seeds):
        result = sk.simulate(model, 1000, seed, workers=1)
        covered += [ask(result).low <= ask(exact) <= ask(result).high for ask in questions]
    margin = 4 * (0.95 * 0.05 / seeds) ** 0.5
    assert covered[:2] / seeds == pytest.approx(0.95, abs=margin)
    assert covered[2] / seeds > 0.95 - margin  # a quantile of whole numbers can only be covered more often


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        ((0.5, 0.5, 0.5, True), "50.0%"),
        ((0.0, 0.0, 0.0, True), "0%"),
        ((2e-6, 2e-6, 2e-6, True), "0.00020%"),
        ((0.99996, 0.99996, 0.99996, True), "99.9960%"),
        ((0.0, 0.0, 0.004, True), "under 0.40%"),
        ((0.0, 0.0, 1e-9, True), "0%, or too rare to compute"),
        ((14.8443, 14.82, 14.87), "14.84 (14.82 to 14.87)"),
        ((-5e-5, -5e-5, -5e-5), "-0.00005"),
        ((np.inf, np.inf, np.inf), "never"),
    ],
)
def test_estimates_never_round_to_impossible_or_certain(estimate, text):
    assert str(pickle.loads(pickle.dumps(sk.Estimate(*estimate)))) == text


COLUMNS = {
    "days": np.array([10, 120], np.int8),
    "wins.Dr. No": np.array([True, False]),
    "wins.Dr": np.array([True, True]),
}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("wins.Dr. No AND days ≤ 14", [True, False]),
        ("not wins.Dr. No or days = 10", [True, True]),
        ("5 < days * 2 < 100", [True, False]),
        ("wins.Dr + wins.Dr. No", [2, 1]),
        ("days * days / 1e2 - 1", [0, 143]),
    ],
)
def test_conditions_are_read_with_any_measure_names(text, values):
    assert Question(text, COLUMNS)(COLUMNS).tolist() == values


@pytest.mark.parametrize(
    "text",
    [
        "dyas > 1",
        "__import__('os')",
        "days.real",
        "days[0]",
        "days ** days",
        "days >",
        "1 < 2",
        "days > '1'",
        "(" * 400,
        "",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(sk.InputError):
        Question(text, COLUMNS)


def test_conditioning_on_a_number_or_on_nothing_says_so():
    result = sk.simulate(Race(), 100)
    with pytest.raises(sk.InputError, match="not a yes or no"):
        result.given("turns")
    with pytest.raises(sk.InputError, match="none of 100 trials"):
        result.given("turns > 99").mean("square")
