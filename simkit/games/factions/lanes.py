"""Choosing and looking up in (things, trials) arrays.

These use arithmetic on narrow integers, which NumPy runs many times faster than `np.where` or indexing by trial.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import lcm
from typing import Any

import numpy as np

from simkit.dice import d
from simkit.model import Array, Roll

_FEW_TRIALS = 200
_MOST_ON_ONE_DIE = 6  # a d60, which fits any integer type


def narrowest(bound: int) -> np.dtype[Any]:
    """The smallest integer type that holds -bound to bound."""
    return np.min_scalar_type(-bound - 1)


def masked(mask: Array, values: Any) -> Array:
    """The values where the mask holds, else 0."""
    return mask.view(np.int8) * values


def either(mask: Array, yes: Any, no: Any) -> Array:
    return no + masked(mask, yes - no)


def picked(choice: Array, values: Array) -> Array:
    """Each trial's value for the one thing that `choice` marks, or 0 if it marks none."""
    return np.bitwise_or.reduce(masked(choice, values))


def some(marks: Array) -> Array:
    """Whether each trial marks anything."""
    return np.bitwise_or.reduce(marks.view(np.int8)).view(bool)


def counted(marks: Array) -> Array:
    """How many things each trial marks."""
    return np.add.reduce(marks.view(np.int8), dtype=narrowest(len(marks)))


def banded(values: Array, bands: Sequence[int], entries: Sequence[int]) -> Array:
    """Read a table. `bands` are the values at which each entry but the first begins."""
    read = np.full(values.shape, entries[0], values.dtype)
    for band, before, entry in zip(bands, entries, entries[1:], strict=False):
        reached = (values >= band).view(np.int8)
        read += reached if entry - before == 1 else reached * values.dtype.type(entry - before)
    return read


def _up_to(count: Array, roll: Roll, label: str) -> Array:
    """A die with `count` faces. One die that all the counts divide is quicker, and gives each trial the same result."""
    if roll.watched or (most := int(count.max())) > _MOST_ON_ONE_DIE:
        return roll(label, d(count, 1))
    sides = lcm(*range(2, most + 1))
    return (roll(label, d(sides, 1)).astype(np.int16) - 1) * count // sides + 1


def one_at_random(marks: Array, roll: Roll, label: str) -> Array:
    """Keep one of each trial's marks, all being equally likely."""
    count = np.add.reduce(marks.view(np.uint8), dtype=np.min_scalar_type(len(marks)))
    several = (count > 1).nonzero()[0]
    if not len(several):
        return marks
    wanted = np.ones(len(count), count.dtype)
    wanted[several] = _up_to(count.take(several), roll.only(several), label)
    place = marks.astype(count.dtype)
    if len(count) < _FEW_TRIALS:
        place.cumsum(axis=0, out=place)
    else:  # cumsum is slow down the columns
        for before, line in pairwise(place):
            line += before
    return marks & (place == wanted)


def one_of_the_best(scores: Array, roll: Roll, label: str) -> Array:
    """Mark each trial's highest score above 0, ties at random."""
    best = np.maximum.reduce(scores)
    return one_at_random(scores == best - (best == 0).view(np.int8), roll, label)
