"""The settings that `tune` may choose among, and how large an edit each one is."""

from collections.abc import Iterator, Mapping
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np

from simkit.analysis.common.variants import (
    is_number,
    is_ordered,
    names_of,
    parameter,
    stepped,
    tidy,
    usual_range,
    usual_values,
)
from simkit.batch.grid import grid_axes
from simkit.errors import InputError
from simkit.model import Model

type Point = tuple[int, ...]
"""A setting, as the place of its value along each axis."""
_MOST_VALUES, _HUNDREDTHS = 10_001, 101


class Space:
    """`axes` holds each parameter's values. `cut_short` names those whose usual range stands in for a wider legal one.

    `steps` holds, for each axis and place, how many steps that value is from the one in force.
    """

    def __init__(self, model: Model, parameters: Any, values: Any) -> None:
        if values is not None and not isinstance(parameters, str):
            raise InputError("For several parameters give a grid, as in {'lv': range(5, 41), 'pool': [5, 6, 7]}.")
        given = {n: parameters[n] if isinstance(parameters, Mapping) else values for n in names_of(model, parameters)}
        self.axes: dict[str, list[Any]] = {}
        self.ordered: list[bool] = []
        for name, own in given.items():
            axis = grid_axes(model, {name: _usual(model, name, len(given) == 1) if own is None else own})[name]
            self.ordered.append(all(map(is_number, axis)))
            self.axes[name] = sorted(axis) if self.ordered[-1] else axis
        declared = {name: parameter(model, name) for name, own in given.items() if own is None}
        self.cut_short = {
            name: number
            for name, number in declared.items()
            if number.kind in ("int", "float")
            and (self.axes[name][0], self.axes[name][-1]) != (number.low, number.high)
        }
        self.shape = tuple(map(len, self.axes.values()))
        self.size = prod(self.shape)
        self.steps = [np.array([_steps(model, name, value) for value in axis]) for name, axis in self.axes.items()]
        self.least_edited: Point = tuple(int(steps.argmin()) for steps in self.steps)

    def settings(self, point: Point) -> dict[str, Any]:
        return {name: axis[place] for (name, axis), place in zip(self.axes.items(), point, strict=True)}

    def edit(self, point: Point) -> tuple[int, float]:
        """How many parameters change, and by how many steps in all."""
        moves = [float(steps[place]) for steps, place in zip(self.steps, point, strict=True)]
        return sum(map(bool, moves)), round(sum(moves), 9)

    def past_the_ends(self, point: Point) -> dict[str, list[Any]]:
        """For each usual range of whole numbers that ends at this setting, one that goes as far again."""
        wider = {}
        for name, value in self.settings(point).items():
            if (declared := self.cut_short.get(name)) and declared.kind == "int":
                low, high = self.axes[name][0], self.axes[name][-1]
                least, most = low - (high - low) * (value == low), high + (high - low) * (value == high)
                least = least if declared.low is None else max(least, int(declared.low))
                most = most if declared.high is None else min(most, int(declared.high))
                if (least, most) != (low, high):
                    wider[name] = list(range(least, most + 1))
        return wider

    def points(self) -> Iterator[Point]:
        return product(*map(range, self.shape))

    def changing(self, count: int) -> Iterator[Point]:
        """The settings that differ from the least edited one along exactly this many axes."""
        for moved in combinations(range(len(self.shape)), count):
            yield from product(
                *(
                    [place for place in range(size) if place != home] if axis in moved else [home]
                    for axis, (size, home) in enumerate(zip(self.shape, self.least_edited, strict=True))
                )
            )

    def neighbours(self, point: Point) -> list[Point]:
        """One step away along one axis. Where the values have no order, each is a step from all the others."""
        return [
            moved(point, axis, place)
            for axis, size in enumerate(self.shape)
            for place in ((point[axis] - 1, point[axis] + 1) if self.ordered[axis] else range(size))
            if 0 <= place < size and place != point[axis]
        ]


def moved(point: Point, axis: int, place: int) -> Point:
    return *point[:axis], place, *point[axis + 1 :]


def _usual(model: Model, name: str, alone: bool) -> list[Any]:
    declared, now = parameter(model, name), model.setting(name)
    values = usual_values(declared, now, _MOST_VALUES)
    if not values:
        raise InputError(f"{name} has no usual range. List the values to try.")
    if declared.kind == "float" and alone:
        values += map(tidy, np.linspace(*usual_range(declared, now), _HUNDREDTHS).tolist())
    return values


def _steps(model: Model, name: str, value: Any) -> float:
    declared, now = parameter(model, name), model.setting(name)
    if value == now or not (is_ordered(declared) and is_number(now) and is_number(value)):
        return float(value != now)
    if declared.kind == "choice":
        return abs(sorted(declared.choices).index(value) - sorted(declared.choices).index(now))
    return abs(value - now) / (stepped(declared, now, 1) - now or 1)
