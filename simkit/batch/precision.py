"""How many trials each point needs to reach a precision. Only the point's own counts decide."""

import math
import warnings
from collections.abc import Sequence

import numpy as np

from simkit.batch.options import DEFAULT_TRIALS, Options, own_frames
from simkit.model import Array, Model
from simkit.stats.histograms import Histograms, Triple, Z

_STOPS = np.outer(10 ** np.arange(1, 10), [100, 125, 150, 200, 250, 300, 400, 500, 600, 800]).ravel()
"""The numbers of trials after which a point may stop."""
_LONGEST_LEAP = 10  # a small sample can misjudge what is needed


class Imprecise(UserWarning):
    """Some points reached the most trials allowed before they reached the precision."""


class Precision:
    def __init__(self, options: Options) -> None:
        assert options.precision is not None
        self.width = options.precision
        self.even_chance = math.ceil((Z / self.width) ** 2)
        """The trials that a chance of 50% needs."""
        roomy = _STOPS[_STOPS.searchsorted(10 * self.even_chance)]
        self.cap = options.most_trials or max(DEFAULT_TRIALS, int(roomy))
        self.first = min(self.cap, int(_STOPS[0]))

    def next_stop(self, trials: Array, excess: Array) -> Array:
        """Where each point runs to next. Its intervals are `excess` times too wide, and narrow with a square root."""
        wanted = trials * np.minimum(excess**2, _LONGEST_LEAP)
        stop = _STOPS.take(_STOPS.searchsorted(np.maximum(wanted, trials + 1)), mode="clip")
        return np.where(excess > 1, np.minimum(stop, self.cap), trials)

    def warn(self, models: Sequence[Model], capped: Array) -> None:
        if count := int(capped.sum()):
            first = repr(models[int(capped.argmax())])
            which = first if count == 1 else f"{count:,} of {len(models):,} points, such as {first},"
            warnings.warn(
                f"{which} stopped at the cap of {self.cap:,} trials, short of precision {self.width:g}. "
                "The intervals shown are true but wider. Raise trials to go further.",
                Imprecise,
                stacklevel=len(own_frames()) + 1,
            )


def relative_width(figure: Triple, found: Histograms) -> Array:
    """A figure's interval over the scale of its measure: the largest of 1, the mean and the standard deviation."""
    value, low, high = figure
    with np.errstate(invalid="ignore"):
        deviation = np.sqrt(found.sum_of(found.squared_deviations()) / found.total)
        width = (high - low) / np.maximum(np.maximum(1, np.abs(found.sum_of(found.value) / found.total)), deviation)
    # No trial met the conditions yet; or an event that sometimes never comes, whose mean no more trials will change.
    return np.where(np.isnan(found.total), np.inf, np.where(np.isfinite(value), width, 0))
