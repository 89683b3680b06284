"""The distinct positions between turns, numbered in order of discovery."""

from collections.abc import Sequence
from itertools import count, repeat

import numpy as np

from simkit.engine.kernels import Column, measured, spread
from simkit.engine.outcomes import arrays_of, grouped
from simkit.model import Array


class Positions:
    def __init__(self, fractions: Sequence[bool]) -> None:
        self._kinds = [float if is_fraction else np.int64 for is_fraction in fractions]
        self._numbers: dict[bytes, int] = {}
        self._values: list[Array] = []

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, columns: Sequence[Column], size: int) -> Array:
        """Each row's position, adding those not seen before."""
        which, one = grouped(arrays_of(columns), size)
        distinct = [
            (column[0].take(one, -1) if isinstance(column[0], np.ndarray) else spread(column, len(one))).astype(kind)
            for column, kind in zip(columns, self._kinds, strict=True)
        ]
        lines = [np.zeros((1, len(one)), np.int64), *(array.view(np.int64).reshape(-1, len(one)) for array in distinct)]
        packed = np.ascontiguousarray(np.concatenate(lines[bool(distinct) :]).T)
        keys = packed.view(f"V{8 * packed.shape[1]}").ravel().tolist()
        found = np.fromiter(map(self._numbers.get, keys, repeat(-1)), np.intp, len(keys))
        if len(new := (found < 0).nonzero()[0]):
            found[new] = np.arange(len(self), len(self) + len(new))
            added = [spread(measured(array.take(new, -1)), len(new)) for array in distinct]
            pairs = zip(self._values, added, strict=False)
            self._values = [np.concatenate(pair, axis=-1) for pair in pairs] if len(self) else added
            self._numbers.update(zip(map(keys.__getitem__, new.tolist()), count(len(self))))
        return found.take(which)

    def columns(self, numbers: Array) -> list[Column]:
        return [measured(array.take(numbers, -1)) for array in self._values]
