"""Each parameter run through its range while the others stand still."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

from simkit.analysis.common.figures import Figures, figures_for, figures_of
from simkit.analysis.common.quantities import Quantity, every_measure
from simkit.analysis.common.variants import FLOAT_STEPS, is_ordered, legal, tidy
from simkit.batch.options import Options
from simkit.model import Model, Parameter
from simkit.stats.differences import difference, pairs_among, sure_part
from simkit.stats.estimate import Estimate

SETTLED = 0.001
"""A chance this near to 0 or 1 is no contest."""
STEEP = 0.2
"""The share of a figure's scale that one step must cover to count as a cliff."""
_ROUNDS_OF_BISECTION = 4


@dataclass(eq=False)
class Scan:
    """The figures at each playable value of a parameter. The watched quantities come first in each.

    `among` is how many comparisons the whole audit makes.
    """

    parameter: Parameter
    now: Any
    among: int
    points: dict[Any, Figures] = field(default_factory=dict)
    refused: set[Any] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def ordered(self) -> bool:
        return is_ordered(self.parameter)

    @property
    def values(self) -> list[Any]:
        return sorted(self.points) if self.ordered else list(self.points)

    def is_whole(self, values: Sequence[Any]) -> bool:
        """Whether every value from the first of these to the last was tried."""
        low, high, tried = values[0], values[-1], self.points.keys() | self.refused
        if self.parameter.kind == "int":
            return sum(low <= value <= high for value in tried) > high - low
        if self.parameter.kind == "float":
            return low == high
        return tried >= {value for value in self.parameter.choices if not self.ordered or low <= value <= high}

    def gaps_in(self, values: Sequence[Any]) -> str:
        """Words to follow a claim about a stretch, if it rests on only some of its values."""
        return "" if self.is_whole(values) else f" (at the {len(values)} values tried)"

    def along(self, index: int) -> list[Estimate]:
        return [self.points[value].values[index] for value in self.values]

    def stretches(self) -> list[list[Any]]:
        """The values, in runs over which no measure changes at all."""
        found: list[list[Any]] = []
        for value in self.values:
            if found and same(self.points[found[-1][0]], self.points[value]):
                found[-1].append(value)
            else:
                found.append([value])
        return found

    def runs(self, test: Callable[[Figures], Any]) -> list[tuple[Any, list[Any]]]:
        """The runs of values for which the test gives the same true answer."""
        grouped = groupby(self.values, key=lambda value: test(self.points[value]))
        return [(answer, list(values)) for answer, values in grouped if answer]

    def between(self, low: Any, high: Any) -> Any:
        """An untried value between two neighbours, or None if they are as close as is of use."""
        if self.parameter.kind == "int":
            return (low + high) // 2 if high - low > 1 else None
        finest = (self.values[-1] - self.values[0]) / FLOAT_STEPS / 3
        return tidy((low + high) / 2) if self.parameter.kind == "float" and high - low > finest else None


def same(one: Figures, other: Figures) -> bool:
    """On shared dice, or solved exactly, a change that does nothing leaves every figure the same to the last digits."""
    return all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) or (math.isnan(a) and math.isnan(b))
        for a, b in zip(one.values, other.values, strict=True)
    )


def gap(before: Estimate, after: Estimate, among: int) -> float:
    """The part of a change that noise cannot explain, with its sign."""
    change = difference(before, after)
    return sure_part(change, among=among) if math.isfinite(change) else 0.0


def scale(about: Quantity, figures: Sequence[float]) -> float:
    return 1.0 if about.is_chance else max((abs(x) for x in figures if math.isfinite(x)), default=0) or 1.0


def settled(chance: float) -> str | None:
    return "never" if chance <= SETTLED else "always" if chance >= 1 - SETTLED else None


class Survey:
    """Plays variants of one model for the watched quantities, and for every measure so as to see what never changes."""

    def __init__(self, model: Model, watched: list[Quantity], options: Options) -> None:
        self.model, self.watched, self.options = model, watched, options
        self.abouts = [*watched, *every_measure(model)]
        self.base, self.scans = figures_for(model, self.abouts, options), dict[str, Scan]()
        self.among = 1

    @property
    def warnings(self) -> dict[int, Quantity]:
        """The measures whose yes is bad news, by their place among the figures."""
        bad = [name for name, measure in self.model.measures().items() if measure.warning]
        return {self.abouts.index(about): about for about in self.abouts if about.label in bad}

    def play(self, changes: Sequence[dict[str, Any]]) -> list[Figures | None]:
        return figures_of([legal(self.model, change) for change in changes], self.abouts, self.options)

    def scan(self, grid: dict[str, list[Any]], spare: int) -> None:
        """Play the grid's values one at a time, then up to `spare` more that close in on where something happens."""
        known = self.model.parameters()
        self.among = len(self.watched) * sum(pairs_among(len(values)) for values in grid.values())
        self.scans = {name: Scan(known[name], self.model.setting(name), self.among) for name in grid}
        wanted = [(name, value) for name, values in grid.items() for value in values]
        for _ in range(1 + _ROUNDS_OF_BISECTION):
            new = [(name, value) for name, value in wanted if value != self.scans[name].now]
            found = dict(zip(new, self.play([{name: value} for name, value in new]), strict=True))
            for name, value in wanted:
                if figures := found.get((name, value), self.base):
                    self.scans[name].points[value] = figures
                else:
                    self.scans[name].refused.add(value)
            wanted = [(scan.name, value) for scan in self.scans.values() for value in self._closer(scan)]
            wanted = [point for point in wanted if point[1] not in self.scans[point[0]].refused][:spare]
            spare -= len(wanted)

    def _closer(self, scan: Scan) -> list[Any]:
        if not scan.ordered:
            return []
        pairs = list(pairwise(scan.values))
        flat = [stretch for stretch in scan.stretches() if len(stretch) > 1 and scan.now in stretch]
        edges = [(low, high) for low, high in pairs for stretch in flat if (low in stretch) != (high in stretch)]
        for index, about in enumerate(self.watched):
            figures = scan.along(index)
            for pair, (before, after) in zip(pairs, pairwise(figures), strict=True):
                decided = about.is_chance and settled(before) != settled(after)
                if decided or abs(gap(before, after, self.among)) >= STEEP * scale(about, figures):
                    edges.append(pair)
        return [middle for pair in dict.fromkeys(edges) if (middle := scan.between(*pair)) is not None]
