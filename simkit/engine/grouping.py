"""Finding equal rows among columns of numbers."""

from collections.abc import Sequence

import numpy as np

from simkit.model import Array

_WIDEST_KEY = 2**62


def _packed(columns: Sequence[Array]) -> tuple[Array, int]:
    """One number per row that sorts as the rows do, and a bound on those numbers."""
    digits: list[tuple[Array, int, int]] = []
    size = 1
    for column in columns:
        low, high = (0, _WIDEST_KEY) if column.dtype.kind == "f" else (int(column.min()), int(column.max()))
        if high - low >= 2**31:
            distinct, column = np.unique(column, return_inverse=True)
            low, high = 0, len(distinct) - 1
        if high == low:
            continue
        if size * (high - low + 1) > _WIDEST_KEY:
            distinct, rank = np.unique(_combined(digits, size), return_inverse=True)
            digits, size = [(rank, 0, len(distinct))], len(distinct)
        digits.append((column, low, high - low + 1))
        size *= high - low + 1
    return (_combined(digits, size) if digits else np.zeros(len(columns[0]), np.intp)), size


def _combined(digits: list[tuple[Array, int, int]], size: int) -> Array:
    # Unsigned arithmetic is modular, so the narrowest type that holds the result is enough on the way there.
    kind = np.min_scalar_type(size)
    (first, offset, _), *rest = digits
    key = first.astype(kind)
    for column, low, span in rest:
        key *= kind.type(span)
        key += column.astype(kind)
        offset = offset * span + low
    key -= kind.type(offset % 256**kind.itemsize)
    return key.astype(np.intp)


def _representatives(key: Array, size: int) -> tuple[Array, Array]:
    row_of = np.full(size, -1, np.int32)
    row_of[key] = np.arange(len(key), dtype=np.int32)
    present = np.flatnonzero(row_of >= 0)
    return present, row_of[present]


def _dense_key(columns: Sequence[Array]) -> tuple[Array, int]:
    key, size = _packed(columns)
    if size > 8 * len(key) + 4096:
        distinct, key = np.unique(key, return_inverse=True)
        size = len(distinct)
    return key, size


def distinct_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """One row index for each distinct row, in sorted order, and for each row its place in that list."""
    key, size = _dense_key(columns)
    present, rows = _representatives(key, size)
    place = np.empty(size, np.intp)
    place[present] = np.arange(len(present))
    return rows, place.take(key)


def added_up(columns: Sequence[Array], weight: Array | None) -> tuple[list[Array], Array]:
    """The distinct rows in sorted order, and the total weight of each. No weight counts each row once."""
    if not len(columns[0]):
        return list(columns), np.zeros(0)
    key, size = _dense_key(columns)
    present, rows = _representatives(key, size)
    totals = np.bincount(key, weight, size)[present].astype(float, copy=False)
    return [column.take(rows) for column in columns], totals


def runs(first: Array, count: Array) -> tuple[Array, Array]:
    """Spell out the ranges first..first+count: for each element, the range it is from and its value."""
    owner = np.repeat(np.arange(len(count)), count)
    return owner, np.arange(len(owner)) + (first - (count.cumsum() - count)).take(owner)
