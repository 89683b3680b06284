"""The points of a sweep."""

from collections.abc import Iterable, Mapping, Sized
from itertools import islice, product
from math import prod
from os import PathLike
from typing import Any

from simkit.errors import InputError, unknown
from simkit.model import Model

MOST_POINTS = 200_000


def grid_axes(model: Model, grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each parameter's checked values, without repeats. A lone value counts as a list of one."""
    if not isinstance(grid, Mapping):
        raise InputError("A grid maps parameters to their values, as in {'lv': range(5, 41)}.")
    known = model.parameters()
    axes: dict[str, Any] = {}
    for name, values in grid.items():
        if name not in known and "." not in str(name):
            raise unknown("parameter", name, known, f"for {type(model).__name__}")
        lone = isinstance(values, str | PathLike | Mapping) or not isinstance(values, Iterable)
        axes[name] = (
            [values] if lone else values if isinstance(values, Sized) else list(islice(values, MOST_POINTS + 1))
        )
    points = prod(map(_length, axes.values()))
    if points > MOST_POINTS:
        raise InputError(
            f"The grid has {points:,} points, and the limit is {MOST_POINTS:,}. Use larger steps or fewer parameters."
        )
    for name, values in axes.items():
        if not len(values):
            raise InputError(f"The sweep has no values for {name}. Give at least one; a range runs from low to high.")
        checked = [known[name].checked(value) for value in values] if name in known else list(values)
        axes[name] = list({value if isinstance(value, int | str) else repr(value): value for value in checked}.values())
    return axes


def _length(values: Sized) -> int:
    if isinstance(values, range):  # len() overflows on a huge one
        return max(0, -((values.start - values.stop) // values.step))
    return len(values)


def grid_models(model: Model, axes: Mapping[str, list[Any]]) -> list[Model]:
    """A model for each combination, the last axis changing fastest. The axes come from `grid_axes`."""
    plain = all(name in model._declared and model._declared[name].kind != "table" for name in axes)
    variant = model.with_checked if plain else model.replace
    return [variant(dict(zip(axes, values, strict=True))) for values in product(*axes.values())]
