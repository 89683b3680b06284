"""Finding equal rows among columns of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simkit.model import Array

_WIDEST_KEY = 2**62
_WIDEST_DIGIT = 2**31
_FEW_KEYS = 8


@dataclass
class _Digit:
    """Codes from `low` to `low + span`. They are a column itself, or index `meanings`, one array per column."""

    codes: Array
    low: int
    span: int
    meanings: list[Array] | None = None


class Packing:
    """One `key` per row, below `size`, that sorts as the rows do."""

    def __init__(self, columns: Sequence[Array]) -> None:
        self._digits: list[_Digit] = []
        self.size = 1
        for column in columns:
            digit = _digit(column)
            if self.size * digit.span > _WIDEST_KEY:
                distinct, rank = _ranked(self._combined(), self.size)
                self._digits, self.size = [_Digit(rank, 0, len(distinct), self.unpacked(distinct))], len(distinct)
            self._digits.append(digit)
            self.size *= digit.span
        self.key = self._combined()
        self.is_dense = self.size <= 4 * len(self.key) + 4096

    @property
    def layout(self) -> tuple[tuple[int, int], ...] | None:
        """Equal for packings whose keys mean the same rows; None if that depends on the rows at hand."""
        return None if any(d.meanings for d in self._digits) else tuple((d.low, d.span) for d in self._digits)

    def distinct(self) -> tuple[Array, Array]:
        """The distinct keys in order, and for each row its place among them."""
        if not self.is_dense:
            return _ranked(self.key, self.size)
        key, seen = self.key.astype(np.intp), np.zeros(self.size, bool)
        seen[key] = True
        distinct, place = seen.nonzero()[0], np.empty(self.size, np.intp)
        place[distinct] = np.arange(len(distinct))
        return distinct, place.take(key, mode="wrap")

    def _combined(self) -> Array:
        # Unsigned arithmetic is modular, so the narrowest type that holds the result is enough on the way there.
        kind = np.min_scalar_type(self.size)
        first, *rest = [digit for digit in self._digits if digit.span > 1] or self._digits[:1]
        key, offset = first.codes.astype(kind), first.low
        for digit in rest:
            key *= kind.type(digit.span)
            key += digit.codes.astype(kind)
            offset = offset * digit.span + digit.low
        key -= kind.type(offset % 256**kind.itemsize)
        return key.view(np.int64) if kind.itemsize == 8 else key

    def unpacked(self, keys: Array) -> list[Array]:
        """The columns of the rows that have these keys."""
        columns: list[Array] = []
        keys = keys.astype(np.int64, copy=False)
        for digit in reversed(self._digits):
            rest = keys // digit.span
            codes, keys = keys - rest * digit.span + digit.low, rest
            columns[:0] = (
                [m.take(codes) for m in digit.meanings] if digit.meanings else [codes.astype(digit.codes.dtype)]
            )
        return columns


def _digit(column: Array) -> _Digit:
    if column.dtype.kind != "f":
        low, high = int(column.min()), int(column.max())
        if high - low < _WIDEST_DIGIT:
            return _Digit(column, low, high - low + 1)
    distinct, codes = np.unique(column, return_inverse=True)
    return _Digit(codes, 0, len(distinct), [distinct])


def _starts_of_runs(ordered: Array) -> Array:
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def _ranked(key: Array, size: int) -> tuple[Array, Array]:
    """The distinct keys, and each row's place among them."""
    bits = len(key).bit_length()
    if size << bits > _WIDEST_KEY:
        return np.unique(key, return_inverse=True)
    # A plain sort is several times quicker than argsort, so each key carries its row number.
    tagged = np.left_shift(key, bits, dtype=np.int64) | np.arange(len(key))
    tagged.sort()
    ordered = tagged >> bits
    starts, rank = _starts_of_runs(ordered), np.empty(len(key), np.intp)
    rank[tagged & ((1 << bits) - 1)] = starts.cumsum() - 1
    return ordered[starts], rank


def distinct_rows(columns: Sequence[Array]) -> tuple[list[Array], Array]:
    """The distinct rows in sorted order, and for each row its place among them."""
    packing = Packing(columns)
    distinct, place = packing.distinct()
    return packing.unpacked(distinct), place


def added_up(columns: Sequence[Array], weight: Array | None) -> tuple[list[Array], Array]:
    """The distinct rows in sorted order, and the total weight of each. No weight counts each row once."""
    if not len(columns[0]):
        return list(columns), np.zeros(0)
    packing = Packing(columns)
    if packing.is_dense:
        if weight is None and packing.size <= _FEW_KEYS:  # bincount is slowest when it keeps hitting one bin
            totals = np.array([np.count_nonzero(packing.key == key) for key in range(packing.size)])
        else:
            totals = np.bincount(packing.key, weight)
        distinct = (totals != 0).nonzero()[0]
        totals = totals.take(distinct)
    elif weight is None:
        ordered = np.sort(packing.key)
        starts = _starts_of_runs(ordered).nonzero()[0]
        distinct, totals = ordered.take(starts), np.diff(starts, append=len(ordered))
    else:
        distinct, place = _ranked(packing.key, packing.size)
        totals = np.bincount(place, weight)
    return packing.unpacked(distinct), totals.astype(float, copy=False)


def ranges(first: Array, count: Array) -> Array:
    """The ranges from each `first` to `first + count`, end to end."""
    ends = count.cumsum()
    values = (first - ends + count).repeat(count)
    values += np.arange(len(values))
    return values


def runs(first: Array, count: Array) -> tuple[Array, Array]:
    """For each element of `ranges`, the range that it is from and its value."""
    return np.arange(len(count)).repeat(count), ranges(first, count)
