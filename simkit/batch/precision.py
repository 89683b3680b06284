"""How many trials each point needs to reach a precision. Only the point's own counts decide."""

import math
import warnings
from collections.abc import Sequence

import numpy as np

from simkit.batch.options import DEFAULT_TRIALS, Options, own_frames
from simkit.engine.counts import POINT, TURN, Counts, Group
from simkit.model import Array, Model
from simkit.stats.answers import group_for, histograms
from simkit.stats.histograms import Histograms, Z
from simkit.stats.question import Question

_STOPS = np.outer(10 ** np.arange(1, 10), [100, 125, 150, 200, 250, 300, 400, 500, 600, 800]).ravel()
"""The numbers of trials after which a point may stop."""
_LONGEST_LEAP = 10  # a small sample can misjudge what is needed


class Imprecise(UserWarning):
    """Some points reached the most trials allowed before they reached the precision."""


Asked = Sequence[tuple[Question, Sequence[Question]]]
"""The figures that must be precise: the mean of each question, among the trials where its conditions hold."""


def every_measure(groups: Sequence[Group]) -> Asked:
    names = [name for group in groups if TURN not in group for name in group]
    return [(Question(name, names), ()) for name in dict.fromkeys(names)]


class Precision:
    def __init__(self, options: Options, asked: Asked) -> None:
        assert options.precision is not None
        self._width, self._asked = options.precision, asked
        self.even_chance = math.ceil((Z / self._width) ** 2)
        """The trials that a chance of 50% needs."""
        roomy = _STOPS[_STOPS.searchsorted(10 * self.even_chance)]
        self.cap = options.most_trials or max(DEFAULT_TRIALS, int(roomy))
        self.first = min(self.cap, int(_STOPS[0]))

    def excess(self, counts: dict[Group, Counts], points: Array) -> Array:
        """For these points (in rising order), how many times too wide the worst interval is."""
        worst = np.zeros(len(points))
        for question, conditions in self._asked:
            wanted = set(group_for(question, conditions))
            joint = min((c for g, c in counts.items() if wanted <= set(g) and TURN not in g), key=_rows)
            joint = joint.where(np.isin(joint.columns[POINT], points))
            joint = Counts(joint.columns | {POINT: points.searchsorted(joint.columns[POINT])}, joint.weight)
            found = histograms(joint, question, conditions, len(points), True, False)
            worst = np.maximum(worst, _relative_width(found) / self._width)
        return worst

    def next_stop(self, trials: Array, excess: Array) -> Array:
        """Where each point runs to next. Intervals narrow with the square root of the trials."""
        wanted = trials * np.minimum(excess**2, _LONGEST_LEAP)
        stop = _STOPS.take(_STOPS.searchsorted(np.maximum(wanted, trials + 1)), mode="clip")
        return np.where(excess > 1, np.minimum(stop, self.cap), trials)

    def warn(self, models: Sequence[Model], capped: Array) -> None:
        if count := int(capped.sum()):
            first = repr(models[int(capped.argmax())])
            which = first if count == 1 else f"{count:,} of {len(models):,} points, such as {first},"
            warnings.warn(
                f"{which} stopped at the cap of {self.cap:,} trials, short of precision {self._width:g}. "
                "The intervals shown are true but wider. Raise trials to go further.",
                Imprecise,
                stacklevel=len(own_frames()) + 1,
            )


def _rows(counts: Counts) -> int:
    return len(counts.weight)


def _relative_width(found: Histograms) -> Array:
    """The interval's width over the measure's scale: the largest of 1, its mean and its standard deviation."""
    mean, low, high = found.mean()
    with np.errstate(invalid="ignore"):
        squares = np.bincount(found.owner, found.weight * (found.value - mean[found.owner]) ** 2, found.size)
        width = (high - low) / np.maximum(np.maximum(1, np.abs(mean)), np.sqrt(squares / found.total))
    # No trial met the conditions yet; or an event that sometimes never comes, whose mean no more trials will change.
    return np.where(np.isnan(found.total), np.inf, np.where(np.isfinite(mean), width, 0))
