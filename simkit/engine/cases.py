"""Working something out once for each distinct case of a few columns."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from simkit.engine.grouping import distinct_rows
from simkit.engine.kernels import Column, Escaped, measured
from simkit.model import Array

_LARGEST_INDEX, _ROOMY_INDEX, _MOST_INDEXES = 1 << 21, 1 << 14, 256
FAILED = -2
_UNSEEN = -1


class Cases:
    """Gives each row the number that `solve` gave its case. A case for which that is `FAILED` escapes."""

    def __init__(self) -> None:
        self.known: dict[tuple[Any, ...], int] = {}
        self._indexes: dict[Any, tuple[list[int], list[int], Array]] = {}

    def numbers(
        self, columns: Sequence[Column], active: Array | None, solve: Callable[[list[tuple[Any, ...]]], Sequence[int]]
    ) -> Array | int:
        """Rows that are not `active` get some valid number, and cause no work."""
        pattern = tuple(... if type(column[0]) is np.ndarray else column[0] for column in columns)
        varying = [column for column in columns if type(column[0]) is np.ndarray]

        def look_up(cases: list[tuple[Any, ...]]) -> list[int]:
            if missing := [case for case in cases if case not in self.known]:
                self.known.update(zip(missing, solve(missing), strict=True))
            return [self.known[case] for case in cases]

        if not varying:
            if (number := look_up([pattern])[0]) == FAILED:
                raise Escaped(None if active is None else active.nonzero()[0])
            return number
        index, key = self._index(pattern, varying)
        numbers = np.full(len(varying[0][0]), _UNSEEN, np.int32) if index is None else index.take(key, mode="wrap")
        if numbers.min() >= 0:
            return numbers
        unknown = numbers < 0
        if len(rows := (unknown if active is None else unknown & active).nonzero()[0]):
            distinct, which = distinct_rows([column[0].take(rows) for column in varying])
            lists = iter(column.tolist() for column in distinct)
            cases = zip(
                *(next(lists) if fixed is ... else [fixed] * len(distinct[0]) for fixed in pattern), strict=True
            )
            found = np.array(look_up(list(cases)), np.int32).take(which)
            if found.min() == FAILED:
                raise Escaped(rows[found == FAILED])
            if found.max() > np.iinfo(numbers.dtype).max:
                self._indexes.clear()
                numbers = numbers.astype(np.int32)
            elif index is not None:
                index[key.take(rows)] = found
            numbers[rows] = found
        return numbers if active is None else numbers.clip(0, np.iinfo(numbers.dtype).max)

    def _index(self, pattern: Any, columns: Sequence[Column]) -> tuple[Any, Any]:
        """A table by the columns' values, if their ranges are small enough, and each row's place in it."""
        if any(type(column[1]) is float for column in columns):
            return None, None
        lows, highs, index = self._indexes.get(pattern, ([], [], None))
        bounds = [column[1:] for column in columns]
        if index is None or not _fit(bounds, lows, highs):
            if prod(high - low + 1 for low, high in bounds) > _ROOMY_INDEX:
                bounds = [measured(column[0])[1:] if column[0].dtype.kind != "b" else (0, 1) for column in columns]
            if index is None or not _fit(bounds, lows, highs):
                lows = [min(bound[0], *lows[n : n + 1], bound[0]) for n, bound in enumerate(bounds)]
                highs = [max(bound[1], *highs[n : n + 1], bound[1]) for n, bound in enumerate(bounds)]
                if (size := prod(high - low + 1 for low, high in zip(lows, highs, strict=True))) > _LARGEST_INDEX:
                    return None, None
                if len(self._indexes) > _MOST_INDEXES:
                    self._indexes.clear()
                index = np.full(size, _UNSEEN, np.int16 if len(self.known) < 30_000 else np.int32)
                self._indexes[pattern] = lows, highs, index
        # Unsigned arithmetic is modular, so the narrowest type that holds the result is enough on the way there.
        kind, key, offset = np.min_scalar_type(len(index)), None, 0
        for (data, _, _), low, high in zip(columns, lows, highs, strict=True):
            if key is None:
                key = data.astype(kind)
            else:
                key *= high - low + 1
                key += data.astype(kind)
            offset = offset * (high - low + 1) + low
        return index, key - kind.type(offset % 256**kind.itemsize) if offset else key


def _fit(bounds: Sequence[Any], lows: Sequence[int], highs: Sequence[int]) -> bool:
    return all(low <= bound[0] and bound[1] <= high for bound, low, high in zip(bounds, lows, highs, strict=True))
