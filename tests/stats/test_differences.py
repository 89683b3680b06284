import math

import numpy as np
import pytest

from simkit.stats.differences import (
    beyond_noise,
    difference,
    pairs_among,
    places,
    rival_difference,
    sure_part,
    told_apart,
    widened,
)
from simkit.stats.estimate import Estimate
from simkit.stats.histograms import Z


def around(value, half=0.0):
    return Estimate(value, value - half, value + half)


def test_one_comparison_uses_the_interval_as_it_is_and_many_widen_it():
    assert beyond_noise(around(1.1, 1), among=1)
    assert not beyond_noise(around(1.1, 1), among=2)
    assert sure_part(around(-3, 1), among=1) == pytest.approx(-2)
    assert widened(0.0, -Z, Z, among=50) == pytest.approx((-3.2905, 3.2905), abs=1e-4)


def test_errors_add_in_squares():
    change = difference(around(1, 3), around(11, 4))
    assert (change.low, change.value, change.high) == (5, 10, 15)


def test_exact_figures_differ_unless_only_by_rounding():
    assert told_apart(around(0.5), around(0.500001), among=1000)
    assert not told_apart(around(0.5), around(0.5 + 1e-12), among=1)


def test_never_differs_from_a_number_only_if_its_interval_does():
    never, perhaps = around(math.inf), Estimate(math.inf, 40, math.inf)
    assert told_apart(around(50, 1), never, among=5)
    assert not told_apart(around(50, 1), perhaps, among=1)
    assert not told_apart(never, never, among=1)
    assert not told_apart(around(math.nan), around(1), among=1)


def test_equal_figures_are_seldom_told_apart_however_many():
    tables, figures = 1000, 12
    draws = np.random.default_rng(0).normal(size=(tables, figures))
    false = sum(told_apart(around(row.min(), Z), around(row.max(), Z), among=pairs_among(figures)) for row in draws)
    assert false / tables < 0.05 + 3 * math.sqrt(0.05 * 0.95 / tables)


def test_rival_chances_have_the_error_of_one_sample():
    change = rival_difference(around(0.5), around(0.5), 100)
    assert change.high == pytest.approx(Z / 10)


def test_places_are_shared_with_the_leader_of_the_group():
    assert places([around(10, 1), around(9, 1), around(5, 1), around(math.nan), around(math.nan)]) == [1, 1, 3, 4, 4]
