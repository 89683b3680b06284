"""The verdict on a sweep: how a figure moves with each parameter, as far as the intervals can tell."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import index
from typing import Any, SupportsIndex

import numpy as np

from simkit.model import Array
from simkit.present.wording import listed
from simkit.stats.differences import widened
from simkit.stats.estimate import Estimate
from simkit.text import spelt

_SAME = 1e-8  # wider than the interval of an exact figure whose tails were left out


@dataclass(frozen=True)
class Axis:
    """A swept parameter and its values, in rising order if they are numbers."""

    label: str
    values: Sequence[Any]

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.values)

    def at(self, place: SupportsIndex) -> str:
        return f"{self.label}{' ' if self.is_numeric else '='}{spelt(self.values[index(place)])}"

    def tried(self, places: Array) -> str:
        """Such as "LV tried (16 to 20)", for the values at these places."""
        values = [spelt(self.values[place]) for place in np.unique(places).tolist()]
        span = f"{values[0]} to {values[-1]}" if self.is_numeric and len(values) > 2 else listed(values, 4)
        return f"{self.label} tried ({span})"


class Trend:
    """A figure over a grid. `mean`, `low` and `high` have a dimension for each axis, and NaN where there is none."""

    def __init__(
        self,
        axes: Sequence[Axis],
        mean: Array,
        low: Array,
        high: Array,
        is_chance: bool,
        write: Callable[[Estimate], str],
    ) -> None:
        self._axes, self._mean, self._low, self._high = axes, mean, low, high
        self._is_chance, self._write = is_chance, write
        self._least, self._most = widened(mean, low, high, among=mean.size)

    def _figure(self, place: Any) -> str:
        figure = Estimate(self._mean[place], self._low[place], self._high[place], self._is_chance)
        return "near certainty" if figure.all_but_certain else self._write(figure)

    def _point(self, place: tuple[Any, ...]) -> str:
        where = listed(axis.at(at) for axis, at in zip(self._axes, place, strict=True))
        return f"{self._figure(place)} at {where}"

    def _moves(self, dimension: int) -> tuple[Any, Any]:
        """For each line along this axis: whether it clearly rises somewhere, and whether it clearly falls."""
        rises = self._least > np.fmin.accumulate(self._most, dimension)
        falls = self._most < np.fmax.accumulate(self._least, dimension)
        return rises.any(dimension), falls.any(dimension)

    def words(self) -> str:
        """What follows the figure's name, such as "rises from 10% at LV 5 to 80% at LV 40"."""
        known = np.argwhere(~np.isnan(self._mean))
        if not len(known):
            return "has no value anywhere in this sweep"
        if len(known) == 1:
            return f"is {self._point(tuple(known[0])) if self._axes else self._figure(())}"
        lowest, highest = (
            np.unravel_index(pick(self._mean.round(9)), self._mean.shape) for pick in (np.nanargmin, np.nanargmax)
        )
        if not np.nanmax(self._least) > np.nanmin(self._most):
            tried = listed(axis.tried(places) for axis, places in zip(self._axes, known.T, strict=True))
            if not (self._high > self._low + _SAME).any():
                return f"is {self._figure(lowest)} at every {tried}"
            return f"is {self._point(tuple(known[0]))}, and at no {tried} can a change be told from noise"
        if len(self._axes) == 1 and self._axes[0].is_numeric:
            return self._along_one(tuple(known[0]), tuple(known[-1]), lowest, highest)
        span = f"ranges from {self._point(lowest)}, up to {self._point(highest)}"
        if len(self._axes) > 1:
            return f"{span}; it {listed(map(self._effect, range(len(self._axes))))}"
        rivals = [place for place in np.flatnonzero(self._most >= self._least[highest]).tolist() if place != highest[0]]
        return span + (f", which {listed(map(self._axes[0].at, rivals), 3)} may equal" if rivals else "")

    def _along_one(self, first: Any, last: Any, lowest: Any, highest: Any) -> str:
        rises, falls = self._moves(0)
        if rises and falls:
            ends = [first, last]
            peak = self._least[highest] > max(self._most[end] for end in ends)
            dip = self._most[lowest] < min(self._least[end] for end in ends)
            turns = [f"as high as {self._point(highest)}"] * int(peak) + [f"as low as {self._point(lowest)}"] * int(dip)
            between = f"going {listed(turns)}" if turns else "both rising and falling on the way"
            return f"goes from {self._point(first)} to {self._point(last)}, {between}"
        words = f"{'rises' if rises else 'falls'} from {self._point(first)} to {self._point(last)}"
        below, above = np.flatnonzero(self._most < 0.5), np.flatnonzero(self._least > 0.5)
        if self._is_chance and len(below) and len(above) and len(self._mean) > 2:
            start, stop = (below[-1], above[0]) if rises else (above[-1], below[0])
            words += f", passing 50% between {self._axes[0].at(start)} and {spelt(self._axes[0].values[int(stop)])}"
        same = np.isclose(self._low, self._mean[last], 0, _SAME) & np.isclose(self._high, self._mean[last], 0, _SAME)
        flat = np.arange(np.flatnonzero(~same)[-1] + 1, last[0] + 1)
        if len(flat) > 2:
            words += f"; it is the same at each value tried from {self._axes[0].at(flat[0])} on"
        return words

    def _effect(self, dimension: int) -> str:
        axis, (rises, falls) = self._axes[dimension], self._moves(dimension)
        if not (rises.any() or falls.any()):
            return f"shows no change at any {axis.tried(np.arange(len(axis.values)))}"
        if not axis.is_numeric:
            return f"depends on {axis.label}"
        way = "can rise or fall" if rises.any() and falls.any() else "rises" if rises.any() else "falls"
        return f"{way} with {axis.label}"


def trend_words(
    rows: Mapping[str, Sequence[Any]], labels: Mapping[str, str], is_chance: bool, write: Callable[[Estimate], str]
) -> str:
    """`Trend.words` for a table's rows of one measure. `labels` names the swept columns."""
    axes, places = [], []
    for name, label in labels.items():
        axis = Axis(label, list({spelt(value): value for value in rows[name]}.values()))
        axes.append(Axis(label, sorted(axis.values)) if axis.is_numeric else axis)
        place_of = {spelt(value): place for place, value in enumerate(axes[-1].values)}
        places.append([place_of[spelt(value)] for value in rows[name]])
    grids = np.full((3, *(len(axis.values) for axis in axes)), np.nan)
    for grid, name in enumerate(("mean", "low", "high")):
        grids[grid, ...][tuple(places)] = rows[name] if places else rows[name][0]
    return Trend(axes, grids[0, ...], grids[1, ...], grids[2, ...], is_chance, write).words()
