"""Means and quantiles with their intervals, for many histograms at once."""

import numpy as np

from simkit.model import Array
from simkit.stats.estimate import FINEST_CHANCE, Estimate

Z = 1.959963984540054
_CAUTION = 12  # the loaded games are few, and a third of them may be all that reach a result
_SMALL_SAMPLE = 1000
_ROUNDING = 1e-10
_WHOLE = 2.0**44
Triple = tuple[Array, Array, Array]


def wilson(share: Array, trials: Array | float) -> tuple[Array, Array]:
    """The 95% Wilson interval of a chance, which keeps a width when nothing or everything succeeded."""
    pull = Z * Z / trials
    middle = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * (share * (1 - share)).clip(min=0) + pull * pull / 4) / (1 + pull)
    return np.where(share <= 0, 0.0, middle - half), np.where(share >= 1, 1.0, middle + half)


def chance_interval(share: Array, trials: Array | float | None, truncated: Array | bool = False) -> tuple[Array, Array]:
    """Wilson's interval, or with no `trials` the exact chance, widened at 0 and 1 if a tail was left out."""
    if trials is not None:
        return wilson(share, trials)
    return share - FINEST_CHANCE * (truncated & (share == 1)), share + FINEST_CHANCE * (truncated & (share == 0))


class Histograms:
    """`size` histograms as rows sorted by `owner`, then `value`. One with no rows gives NaN.

    Weights are trials where `sampled`, else chances; `truncated` says which exact ones left out a negligible tail.
    """

    def __init__(
        self,
        owner: Array,
        value: Array,
        weight: Array,
        size: int,
        sampled: Array | bool,
        truncated: Array | bool = False,
    ) -> None:
        self.owner, self.value, self.weight = owner, value.astype(float), weight
        self.size, self.sampled, self.truncated = size, np.broadcast_to(sampled, size), truncated
        self.rare: Histograms | None = None
        """The same figure in games with loaded dice."""
        self.yes_no = value.dtype == bool
        self._bounds = owner.searchsorted(np.arange(size + 1))
        self._empty = self._bounds[1:] == self._bounds[:-1]
        self.total = np.where(self._empty, np.nan, self.sum_of(1))
        self._first = self._bounds[:-1].clip(max=len(owner) - 1)
        self._last = (self._bounds[1:] - 1).clip(min=0)

    def sum_of(self, terms: Array | int) -> Array:
        """For each histogram, the weighted sum of a term for each row."""
        return np.bincount(self.owner, self.weight * terms, self.size)

    def squared_deviations(self) -> Array:
        """By row, from its histogram's mean."""
        with np.errstate(invalid="ignore"):
            return (self.value - (self.sum_of(self.value) / self.total)[self.owner]) ** 2

    def mean(self) -> Triple:
        """The mean and its 95% interval: Wilson's for a yes or no, else Student's."""
        if not len(self.owner):
            return self.total, self.total, self.total
        lowest, highest = self.value[self._first], self.value[self._last]
        constant = (lowest == highest) & ~self._empty
        mean = np.where(constant, lowest, self.sum_of(self.value) / self.total)
        if self.yes_no:
            # An exact chance too near 1 for a float is not certain, and gets the width that says so.
            exact = chance_interval(mean, None, self.truncated | ~constant)
            low, high = np.where(self.sampled, wilson(mean, self.total), exact)
            return mean, low, high
        if not self.sampled.any():
            return mean, mean, mean
        with np.errstate(invalid="ignore", divide="ignore"):
            variance = self.sum_of(self.squared_deviations()) / (self.total - 1)
            half = _student(np.where(self.sampled, self.total, np.inf)) * np.sqrt(variance / self.total)
            # Trials that all agree, or nearly, do not prove that none could differ: allow for one unit, as Wilson does.
            whole = self.sum_of(self.value != self.value.round()) == 0
            half = np.where(whole, np.fmax(half, Z * Z / (self.total + Z * Z)), half)
            half = np.where(np.isinf(mean) | ~self.sampled, 0, np.where(self.total == 1, np.inf, half))
        below, above = self.unseen()
        low = mean - np.maximum(half, below)
        return mean, np.where((lowest >= 0) & (below <= half), low.clip(min=0), low), mean + np.maximum(half, above)

    def unseen(self) -> tuple[Array, Array]:
        """How far below and above the mean rare results may put the truth.

        The most extreme value seen may be a few trials more common, and `rare` estimates what lies beyond it.
        """
        if self.yes_no or not len(self.owner):
            return np.zeros(self.size), np.zeros(self.size)
        with np.errstate(invalid="ignore", divide="ignore"):
            mean, few, reaches = self.sum_of(self.value) / self.total, Z * Z / (self.total + Z * Z), []
            for sign, end in ((-1, self.value[self._first]), (1, self.value[self._last])):
                reach = sign * (end - mean) * few
                if self.rare and len(self.rare.owner):
                    beyond = np.nan_to_num(sign * (self.rare.value - end[self.rare.owner]), posinf=0).clip(min=0)
                    furthest = np.zeros(self.size)
                    np.maximum.at(furthest, self.rare.owner, beyond)
                    reach += np.fmin(_CAUTION * self.rare.sum_of(beyond) / self.rare.total, furthest * few)
                reaches.append(np.where(self.sampled & np.isfinite(reach), reach.clip(min=0), 0))
        return reaches[0], reaches[1]

    def quantile(self, share: Array | float) -> Array:
        """The smallest value that at least this share of each histogram does not exceed."""
        if not len(self.owner):
            return self.total
        # Chances become whole numbers too, so that a histogram's neighbours cannot round its sums.
        total = np.nan_to_num(self.total, nan=1)
        unit, scale = np.where(self.sampled, 1, total), np.where(self.sampled, 1, _WHOLE)
        reached = (self.weight / unit[self.owner] * scale[self.owner]).round().astype(np.int64).cumsum()
        share = np.nan_to_num(share)
        exact = (share - _ROUNDING * (share < 1) + (share >= 1)) * _WHOLE
        wanted = np.where(self.sampled, np.ceil(share * total * (1 - 1e-14)), exact).astype(np.int64)
        before = np.append(0, reached)[self._bounds[:-1]]
        row = reached.searchsorted(before + wanted).clip(self._first, self._last)
        return np.where(self._empty, np.nan, self.value[row])

    def quantile_interval(self, share: float) -> Triple:
        """The quantile and its 95% interval, from the ranks that the binomial distribution allows."""
        value = self.quantile(share)
        if not self.sampled.any():
            return value, value, value
        half, step = self.sampled * Z * np.sqrt(share * (1 - share) / self.total), self.sampled / self.total
        return value, self.quantile(share - half), self.quantile(share + half + step)

    def estimates(self, quantile: float | None = None) -> list[Estimate]:
        """Each histogram's mean, or its quantile at this share."""
        columns = self.mean() if quantile is None else self.quantile_interval(quantile)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [Estimate(value, low, high, self.yes_no and quantile is None) for value, low, high in rows]


def _student(trials: Array) -> Array | float:
    small = trials < _SMALL_SAMPLE
    if not small.any():
        return Z
    from scipy.special import stdtrit

    return np.where(small, stdtrit(trials - 1, 0.975), Z)
