"""A die: an immutable distribution over whole numbers."""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simkit.errors import InputError

Array = NDArray[Any]
Faces = Callable[[int, Random], str]
"""Given a result, makes up the faces behind it, each possible set as often as real dice would show it."""

TAIL = 5e-13
MAX_SPAN = 20_000
MAX_DICE_SHOWN = 60


def _plain_face(value: int, _: Random) -> str:
    return str(value)


class Die:
    """Results in rising order with their chances. `folded` says that an endless or negligible tail was cut short."""

    def __init__(
        self, values: ArrayLike, chances: ArrayLike, name: str = "", faces: Faces = _plain_face, folded: bool = False
    ) -> None:
        results, weights = np.asarray(values), np.asarray(chances, float)
        if results.dtype.kind not in "biu":
            raise InputError("A die's results must be whole numbers. Count halves or tenths as units instead.")
        if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.sum() > 0):
            raise InputError("A die's chances must be zero or more, and at least one must be above zero.")
        self.yes_no = results.dtype.kind == "b"
        possible = weights > 0
        self.values, which = np.unique(results[possible].astype(np.int64), return_inverse=True)
        self.chances = np.bincount(which, weights[possible]) / weights.sum()
        self.values.flags.writeable = self.chances.flags.writeable = False
        self.name, self.faces, self.folded = name, faces, folded

    def __repr__(self) -> str:
        return f"<Die {self.name or '?'}: {self.values[0]} to {self.values[-1]}, mean {self.mean():.4g}>"

    def mean(self) -> float:
        return float(self.values @ self.chances)

    def chance(self, value: ArrayLike) -> Any:
        """The chance of exactly this result, or of each of several."""
        at = np.searchsorted(self.values, value).clip(max=len(self.values) - 1)
        return self.chances[at] * (self.values[at] == value)

    def at_least(self, value: int) -> float:
        return float(self.chances[self.values >= value].sum())

    def named(self, name: str, faces: Faces | None = None) -> Die:
        values = self.values.astype(bool) if self.yes_no else self.values
        return Die(values, self.chances, name, faces or self.faces, self.folded)

    def pick(self, weights: Array, random: Random) -> int:
        """One result, with each one's chance multiplied by its weight."""
        return int(random.choices(self.values, list(self.chances * weights + 1e-300))[0])

    def map(self, rule: Callable[[Array], ArrayLike]) -> Die:
        """The die that reads each result through `rule`, which takes and returns an array."""
        read = np.asarray(rule(self.values))

        def faces(value: int, random: Random) -> str:
            return self.faces(self.pick(read == value, random), random)

        return Die(read, self.chances, self.name, faces, self.folded)

    def __neg__(self) -> Die:
        return Die(-self.values, self.chances, f"-{self.name}", lambda v, r: f"-({self.faces(-v, r)})", self.folded)

    def __add__(self, other: Die | int) -> Die:
        """The sum of two separate rolls, or a roll plus a number."""
        if not isinstance(other, Die):
            return self.map(lambda values: values + other).named(f"{self.name}{other:+}") if other else self

        def faces(value: int, random: Random) -> str:
            first = self.pick(other.chance(value - self.values), random)
            return f"{self.faces(first, random)} {other.faces(value - first, random)}"

        chances = _convolved(self._dense(), other._dense())
        name = f"{self.name}+{other.name}".replace("+-", "-")
        return _from_dense(self.values[0] + other.values[0], chances, name, faces, self.folded or other.folded)

    __radd__ = __add__

    def __sub__(self, other: Die | int) -> Die:
        return self + -other

    def times(self, count: int) -> Die:
        """The sum of `count` separate rolls. Costs about the square of the number of sums."""
        if count < 0:
            raise InputError(f"Cannot roll {count} dice. Use zero or more.")
        single = self._dense()

        @cache
        def power(n: int) -> Array:
            if n < 2:
                return single if n else np.ones(1)
            chances = _convolved(power(n // 2), power(n - n // 2))
            # Dropping what cannot matter keeps big pools quick and clear of slow subnormal numbers.
            chances[chances < 1e-100] = 0
            return chances[: np.flatnonzero(chances)[-1] + 1]

        def faces(value: int, random: Random) -> str:
            if count > MAX_DICE_SHOWN:
                return ""
            shown = []
            for left in reversed(range(count)):
                rest = Die(np.arange(len(power(left))) + left * self.values[0], power(left))
                face = self.pick(rest.chance(value - self.values), random)
                shown.append(self.faces(face, random))
                value -= face
            return " ".join(shown)

        return _from_dense(count * self.values[0], power(count), f"{count}{self.name}", faces, self.folded)

    def highest(self, other: Die) -> Die:
        """The higher of two separate rolls."""
        values = np.union1d(self.values, other.values)
        ours, theirs = self.chance(values), other.chance(values)
        ours_counts, theirs_counts = ours * theirs.cumsum(), theirs * (ours.cumsum() - ours).clip(min=0)

        def faces(value: int, random: Random) -> str:
            at = np.searchsorted(values, value)
            if random.random() * (ours_counts[at] + theirs_counts[at]) < ours_counts[at]:
                first, second = value, other.pick(other.values <= value, random)
            else:
                first, second = self.pick(self.values < value, random), value
            return f"{self.faces(first, random)} or {other.faces(second, random)}"

        name = f"higher of {self.name} and {other.name}"
        return Die(values, ours_counts + theirs_counts, name, faces, self.folded or other.folded)

    def trimmed(self) -> Die:
        """This die with each tail that is rarer than `TAIL` folded into the last result before it."""
        low = self.values[np.argmax(self.chances.cumsum() >= TAIL)]
        high = self.values[::-1][np.argmax(self.chances[::-1].cumsum() >= TAIL)]
        if (low, high) == (self.values[0], self.values[-1]):
            return self
        return Die(self.values.clip(low, high), self.chances, self.name, self.faces, folded=True)

    def _dense(self) -> Array:
        _check_span(self.values[-1] - self.values[0])
        return np.bincount(self.values - self.values[0], self.chances)


def _from_dense(lowest: int, chances: Array, name: str, faces: Faces, folded: bool) -> Die:
    return Die(np.arange(len(chances)) + lowest, chances, name, faces, folded).trimmed()


def _convolved(first: Array, second: Array) -> Array:
    _check_span(len(first) + len(second) - 2)
    return np.convolve(first, second)


def _check_span(span: int) -> None:
    if span > MAX_SPAN:
        raise InputError(f"These dice span more than the limit of {MAX_SPAN:,} results. Use fewer or smaller dice.")
