"""Scouts: nearby points with round numbers, which tell whether a point is worth trying to solve.

Many points of a sweep share a scout, so a region that will not fit costs one failed solve, not one for each point.
A point's scouts follow from its own parameters, so its method is the same in any sweep and alone.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from simkit.model import Model

SPACINGS = (4.0, 2**0.5)
"""For each round of scouts, the ratio between neighbouring ones."""
SHARE_OF_WORK = 0.5  # a scout is mostly the smaller problem, so it must fit with room to spare


def scouts_for(models: Sequence[Model], points: list[int], spacing: float) -> tuple[list[Model], dict[int, int]]:
    """The distinct scouts of these points, and which is each point's. A point that is its own scout has none."""
    scouts: list[Model] = []
    places: dict[Any, int | None] = {}
    theirs = {}
    for point in points:
        model = models[point]
        given = model._given
        rounded = {
            name: _rounded(value, model._declared[name].default, model._declared[name].low, spacing)
            for name, value in given.items()
            if model._declared[name].kind in ("int", "float") and type(value) in (int, float)
        }
        if hasattr(model, "_aim") or all(given[name] == value for name, value in rounded.items()):
            continue  # under best play a scout would need a policy of its own
        others = [(n, v if isinstance(v, str | int) else id(v)) for n, v in given.items() if n not in rounded]
        key = (type(model), *rounded.items(), *others)
        if key not in places:
            try:
                scouts.append(model.replace(rounded))
                places[key] = len(scouts) - 1
            except Exception:  # the rules need not allow numbers that nobody asked for
                places[key] = None
        if (place := places[key]) is not None:
            theirs[point] = place
    return scouts, theirs


@lru_cache(maxsize=4096, typed=True)
def _rounded(value: float, default: Any, low: float | None, spacing: float) -> float:
    """Rounded down to the default times a power of `spacing`."""
    if value <= 0:
        return value
    anchor = default if isinstance(default, int | float) and default > 0 else 1
    rounded = anchor * spacing ** math.floor(math.log(value / anchor, spacing) + 1e-9)
    rounded = math.ceil(rounded - 1e-6) if isinstance(value, int) else round(rounded, 12)
    return min(value, rounded if low is None else max(low, rounded))
