"""The distinct states met at one step of a turn, numbered in order of discovery."""

from collections.abc import Collection
from itertools import count, repeat

import numpy as np

from simkit.engine.grouping import distinct_rows
from simkit.model import Array, State
from simkit.model.state import arrays, tallies


def columns_of(named: dict[str, Array]) -> list[Array]:
    """Each array as one column per entry of its leading axes."""
    return [column for array in named.values() for column in array.reshape(-1, array.shape[-1])]


class Positions:
    """A position is a point of the program and the values of `names`. Other tallies are not part of it."""

    def __init__(self, like: State, names: Collection[str]) -> None:
        self._numbers: dict[bytes, int] = {}
        self._tallies = list(tallies(like))
        self._values = {name: array[..., :0] for name, array in arrays(like).items() if name in names}
        self.point = np.zeros(0, np.intp)

    def __len__(self) -> int:
        return len(self.point)

    def number(self, state: State, point: Array) -> Array:
        """Each row's position, adding those not seen before."""
        named = {name: array for name, array in arrays(state).items() if name in self._values}
        columns = [point.astype(np.int32), *columns_of(named)]
        distinct, which = distinct_rows(columns)
        packed = np.concatenate([column.view(np.uint8).reshape(len(column), -1) for column in distinct], axis=1)
        keys = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        found = np.fromiter(map(self._numbers.get, keys, repeat(-1)), np.intp, len(keys))
        if len(new := (found < 0).nonzero()[0]):
            found[new] = np.arange(len(self), len(self) + len(new))
            self._numbers.update(zip(map(keys.__getitem__, new.tolist()), count(len(self))))
            rows = np.empty(len(keys), np.intp)
            rows[which] = np.arange(len(which))
            self.point = np.concatenate([self.point, point.take(rows[new])])
            for name, array in named.items():
                self._values[name] = np.concatenate([self._values[name], array.take(rows[new], axis=-1)], axis=-1)
        return found.take(which)

    def values(self, numbers: Array) -> dict[str, Array]:
        return {name: array.take(numbers, axis=-1) for name, array in self._values.items()}

    def state(self, numbers: Array, blank_tallies: dict[str, Array]) -> State:
        """These positions as a state for the rules, with the given tallies beside them."""
        values = self.values(numbers) | blank_tallies
        counters = {name: values.pop(name, None) for name in self._tallies}
        return State(values, counters)
