"""A die: an immutable distribution over whole numbers."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simkit.errors import InputError
from simkit.plain.running import as_rule, plain

Array = NDArray[Any]
Faces = Callable[[int, Random], str]
"""Given a result, makes up the faces behind it, each possible set as often as real dice would show it."""

TAIL = 5e-13
MAX_SPAN = 20_000
MAX_PAIRS = 1_000_000
MAX_DICE_SHOWN = 60


def _plain_face(value: int, _: Random) -> str:
    return str(value)


class Die:
    """Results in rising order with their chances. `folded` says that an endless or negligible tail was cut short."""

    def __init__(
        self, values: ArrayLike, chances: ArrayLike, name: str = "", faces: Faces = _plain_face, folded: bool = False
    ) -> None:
        results, weights = np.asarray(values), np.asarray(chances, float)
        if results.dtype.kind not in "biu" or results.ndim != 1:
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

    def spread(self) -> float:
        """The standard deviation."""
        return float((self.values - self.mean()) ** 2 @ self.chances) ** 0.5

    def chance(self, value: ArrayLike) -> Any:
        """The chance of exactly this result, or of each of several."""
        at = np.searchsorted(self.values, value).clip(max=len(self.values) - 1)
        return self.chances[at] * (self.values[at] == value)

    def at_least(self, value: int) -> float:
        return float(self.chances[self.values >= value].sum())

    def named(self, name: str, faces: Faces | None = None) -> Die:
        other = copy(self)
        other.name, other.faces = name, faces or self.faces
        return other

    def pick(self, weights: Array, random: Random) -> int:
        """One result, with each one's chance multiplied by its weight."""
        return int(random.choices(self.values, list(self.chances * weights + 1e-300))[0])

    def map(self, rule: Callable[[Any], Any]) -> Die:
        """The die that reads each result through `rule`, which takes one and gives a whole number or a yes or no."""
        results, rule = (self.values.astype(bool) if self.yes_no else self.values).tolist(), as_rule(rule)
        read = [plain(rule(result)) for result in results]
        for result, answer in zip(results, read, strict=True):
            if not isinstance(answer, int) or abs(answer) >= 2**63:
                raise InputError(
                    f"The rule given to map turns {result} into {answer!r}. It must return a whole number, True or "
                    "False for every result. Round with // or round(), or count halves or tenths as units."
                )
        return self.read_as(np.array(read))

    def read_as(self, read: Array) -> Die:
        """The die that gives `read[i]` where this one gives `values[i]`."""

        def faces(value: int, random: Random) -> str:
            return self.faces(self.pick(read == value, random), random)

        return Die(read, self.chances, self.name, faces, self.folded)

    def paired(self, other: Die, operation: Callable[[Array, Array], Array], sign: str) -> Die:
        """Two separate rolls put through an operation on arrays. Narration writes `sign` between their faces."""
        if len(self.values) * len(other.values) > MAX_PAIRS:
            raise InputError(
                f"These dice make more than the limit of {MAX_PAIRS:,} pairs of results. Use fewer or smaller dice."
            )

        def outcomes() -> tuple[Array, Array]:
            return operation(self.values[:, None], other.values).ravel(), np.outer(self.chances, other.chances).ravel()

        def faces(value: int, random: Random) -> str:
            results, chances = outcomes()
            pairs = np.flatnonzero(results == value)
            first, second = divmod(random.choices(pairs, list(chances[pairs]))[0], len(other.values))
            shown = self.faces(int(self.values[first]), random), other.faces(int(other.values[second]), random)
            return sign.join(f"[{text}]" if " " in text and sign.strip() else text for text in shown)

        return Die(*outcomes(), f"{self.name}{sign}{other.name}", faces, self.folded or other.folded)

    def __neg__(self) -> Die:
        return Die(-self.values, self.chances, f"-{self.name}", lambda v, r: f"-({self.faces(-v, r)})", self.folded)

    def __add__(self, other: Die | int) -> Die:
        """The sum of two separate rolls, or a roll plus a number."""
        if not isinstance(other, Die):
            return self.read_as(self.values + other).named(f"{self.name}{other:+}") if other else self
        name = f"{self.name}+{other.name}".replace("+-", "-")
        if np.ptp(self.values) + np.ptp(other.values) > MAX_SPAN:  # results far apart, as in d6*10000+d6
            return self.paired(other, np.add, " ").named(name)

        def faces(value: int, random: Random) -> str:
            first = self.pick(other.chance(value - self.values), random)
            return f"{self.faces(first, random)} {other.faces(value - first, random)}"

        chances = convolved(self.dense(), other.dense())
        return from_dense(self.values[0] + other.values[0], chances, name, faces, self.folded or other.folded)

    __radd__ = __add__

    def __sub__(self, other: Die | int) -> Die:
        return self + -other

    def __rsub__(self, other: int) -> Die:
        return -self + other

    def times(self, count: int) -> Die:
        """The sum of `count` separate rolls. Costs about the square of the number of sums."""
        if count < 0:
            raise InputError(f"Cannot roll {count} dice. Use zero or more.")

        def faces(value: int, random: Random) -> str:
            if count > MAX_DICE_SHOWN:
                return ""
            shown = []
            for left in reversed(range(count)):
                sums = _sums(self, left)
                rest = Die(np.arange(len(sums)) + left * self.values[0], sums)
                face = self.pick(rest.chance(value - self.values), random)
                shown.append(self.faces(face, random))
                value -= face
            return " ".join(shown)

        return from_dense(count * self.values[0], _sums(self, count), f"{count}{self.name}", faces, self.folded)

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

    def lowest(self, other: Die) -> Die:
        """The lower of two separate rolls."""
        mirrored = self.read_as(-self.values).highest(other.read_as(-other.values))
        return mirrored.read_as(-mirrored.values).named(f"lower of {self.name} and {other.name}")

    def dense(self) -> Array:
        """The chance of every whole number from the lowest result to the highest."""
        check_span(self.values[-1] - self.values[0])
        return np.bincount(self.values - self.values[0], self.chances)


def from_dense(lowest: int | np.integer, chances: Array, name: str, faces: Faces, folded: bool) -> Die:
    """The die with these chances from `lowest` up. Each tail rarer than `TAIL` is folded into the result before it."""
    rising, falling = chances.cumsum(), chances[::-1].cumsum()
    below, above = rising.searchsorted(TAIL), falling.searchsorted(TAIL)
    kept = chances[below : len(chances) - above].copy()
    tails = rising[below - 1] if below else 0.0, falling[above - 1] if above else 0.0
    kept[0] += tails[0]
    kept[-1] += tails[1]
    # The results are in order and distinct already, and checking that would cost more than all the rest.
    die, (possible,) = object.__new__(Die), kept.nonzero()
    die.yes_no, die.values, die.chances = False, possible + (lowest + below), kept[possible] / rising[-1]
    die.values.flags.writeable = die.chances.flags.writeable = False
    die.name, die.faces, die.folded = name, faces, folded or any(tails)
    return die


@lru_cache(maxsize=1024)
def _sums(die: Die, count: int) -> Array:
    """The dense chances of the sum of `count` rolls. Pools of one die share their halves."""
    if count < 2:
        return die.dense() if count else np.ones(1)
    chances = convolved(_sums(die, count // 2), _sums(die, count - count // 2))
    # Dropping what cannot matter keeps big pools quick and clear of slow subnormal numbers.
    chances[chances < 1e-100] = 0
    return chances[: chances.nonzero()[0][-1] + 1]


def convolved(first: Array, second: Array) -> Array:
    check_span(len(first) + len(second) - 2)
    return np.convolve(first, second)


def check_span(span: int | np.integer) -> None:
    if span > MAX_SPAN:
        raise InputError(f"These dice span more than the limit of {MAX_SPAN:,} results. Use fewer or smaller dice.")
