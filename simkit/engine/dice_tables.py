"""Dice as tables of faces, and several laid end to end so that each row can use its own."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from simkit.dice import Die, notation
from simkit.dice.family import Impossible
from simkit.engine.kernels import Column, constant, measured, taken
from simkit.engine.streams import Key, Trials
from simkit.engine.table import Table
from simkit.errors import InputError
from simkit.model import Array


@dataclass(frozen=True, eq=False)
class Faces:
    """One die: each part's value on each face, and the faces' chances."""

    parts: Sequence[Array]
    chances: Array
    folded: bool
    yes_no: bool = False

    @cached_property
    def upper(self) -> Array:
        total = self.chances.cumsum()
        return total / total[-1]

    @cached_property
    def alone(self) -> DiceRow:
        return DiceRow([self])

    @cached_property
    def _bounds(self) -> list[float]:
        return self.upper.tolist()

    def face(self, uniform: float) -> int:
        return bisect_right(self._bounds, uniform)

    def values(self, face: int) -> list[Any]:
        return [bool(part[face]) if self.yes_no else int(part[face]) for part in self.parts]


def as_die(die: Any) -> Die:
    if isinstance(die, Impossible):
        raise die.error
    if not isinstance(die := notation(die) if isinstance(die, str) else die, Die):
        raise InputError(f"roll needs a label and then a die, such as '2d6' or sk.dice.pool(5), not {die!r}.")
    return die


@lru_cache(maxsize=4096)
def faces_of(die: Die) -> Faces:
    return Faces([die.values], die.chances, die.folded, die.yes_no)


class DiceRow:
    """An immutable row of dice. Die i has the faces `first[i]` to `first[i] + count[i]`."""

    def __init__(self, dice: Sequence[Faces], draws: int = 0) -> None:
        self.dice, self._earlier_draws = dice, draws
        self.count = np.array([len(die.chances) for die in dice])
        self.first = self.count.cumsum() - self.count
        self.chances = np.concatenate([die.chances for die in dice])
        self.folded = np.array([die.folded for die in dice])
        self._parts = [measured(np.concatenate(parts)) for parts in zip(*(die.parts for die in dice), strict=True)]

    @property
    def draws(self) -> int:
        return self._table.draws if "_table" in vars(self) else self._earlier_draws

    @cached_property
    def _table(self) -> Table:
        return self._table_of(self._parts[0][0]) if len(self._parts) == 1 else self._face_table

    @cached_property
    def _face_table(self) -> Table:
        return self._table_of(np.arange(len(self.chances)))

    def faces(self, die: Array | int, trials: Trials, key: Key, use: Array | int) -> Array:
        return self._face_table.draw(die, trials, key, use)

    def _table_of(self, payload: Array) -> Table:
        owner, upper = (
            np.repeat(np.arange(len(self.count)), self.count),
            np.concatenate([die.upper for die in self.dice]),
        )
        return Table(owner, upper, payload.astype(np.int64), self._earlier_draws)

    def part(self, number: int, faces: Column) -> Column:
        column = self._parts[number]
        if isinstance(faces[0], np.ndarray) or not isinstance(column[0], np.ndarray):
            return taken(column, faces[0])
        return constant(column[0][faces[0]].item())

    def result(self, faces: Array) -> Column:
        """The value of each face, or for dice with several parts the face itself."""
        return taken(self._parts[0], faces) if len(self._parts) == 1 else (faces, 0, len(self.chances))

    def draw(self, die: Array | int, trials: Trials, key: Key, use: Array | int) -> Column:
        if len(self._parts) > 1:
            return self._table.draw(die, trials, key, use).astype(np.intp), 0, len(self.chances)
        values, low, high = self._parts[0]
        if low == high:
            return constant(low)
        return self._table.draw(die, trials, key, use).astype(values.dtype, copy=False), low, high
