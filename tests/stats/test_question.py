import numpy as np
import pytest

import simkit as sk
from simkit.stats.question import Question

COLUMNS = {"taken": np.array([True, False, True]), "days": np.array([4, 6, 0]), "rolls": np.array([2, 3, 0])}


@pytest.mark.parametrize(
    ("text", "offer"),
    [
        ("days == 4 or 6", "'days == 4 or days == 6'"),
        ("taken and (days == 4 or 6)", "'days == 4 or days == 6'"),
        ("days == (4 or 6)", "in full"),
        ("days or rolls > 2", "'days > 2 or rolls > 2'"),
        ("days == 4-6", "'4 <= days <= 6'"),
    ],
)
def test_a_comparison_does_not_carry_over(text, offer):
    with pytest.raises(sk.InputError, match=offer):
        Question(text, COLUMNS)(COLUMNS)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("days == 4 or days == 6", [True, True, False]),
        ("taken and days > 0", [True, False, False]),
        ("not days", [False, False, True]),
        ("taken + taken - 1", [1, -1, 1]),
    ],
)
def test_whole_comparisons_are_read(text, values):
    assert Question(text, COLUMNS)(COLUMNS).tolist() == values
