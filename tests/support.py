"""Checks that several test files share."""

import json
from pathlib import Path

import numpy as np

import simkit as sk

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parent.parent
STANDARD_ERRORS = 4.5  # a correct figure falls outside about once in 150,000 checks


def known_answers(*models):
    return [case for case in json.loads((DATA / "known-answers.json").read_text()) if case["model"] in models]


def assert_within_error(estimate, exact):
    """A sampled figure lies within `STANDARD_ERRORS` of the truth, as its own 95% interval measures them."""
    error = (estimate.high - estimate.low) / (2 * 1.96)
    assert abs(estimate.value - exact) <= STANDARD_ERRORS * error + 1e-7, f"{estimate!r} is far from {exact}"


def assert_known(case, trials=50_000):
    model = getattr(sk, case["model"])(**case["parameters"])
    solved, sampled = sk.solve(model), sk.simulate(model, trials=trials, workers=1)
    for measure, mean in case["means"].items():
        assert np.isclose(solved.mean(measure).value, mean, rtol=0, atol=1e-6), measure
        assert_within_error(sampled.mean(measure), mean)
