"""The dice that a rule has asked for, laid end to end so that each row can use its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from threading import RLock
from typing import Any

import numpy as np

from simkit.dice import Die, Recipe
from simkit.dice.family import varies
from simkit.engine.grouping import Packing
from simkit.engine.streams import Key, Trials
from simkit.engine.table import Table
from simkit.errors import InputError
from simkit.model import Array, Compound

_MOST_DICE, _MOST_FACES = 8192, 2_000_000
_MOST_SHORT_CUTS, _LARGEST_SHORT_CUT = 256, 1 << 14
_STOCKING = RLock()  # a Dask worker runs tasks in threads


@dataclass(frozen=True)
class Faces:
    """One die: each part's value on each face, and the faces' chances."""

    parts: dict[str, Array]
    chances: Array
    folded: bool

    @cached_property
    def upper(self) -> Array:
        total = self.chances.cumsum()
        return total / total[-1]


class Shelf:
    """An immutable row of dice. Die i has the faces `first[i]` to `first[i] + count[i]`."""

    def __init__(self, dice: Sequence[Faces]) -> None:
        self.dice = dice
        self.count = np.array([len(die.chances) for die in dice])
        self.first = self.count.cumsum() - self.count
        self.chances = np.concatenate([die.chances for die in dice])
        self.upper = np.concatenate([die.upper for die in dice])
        self.folded = np.array([die.folded for die in dice])
        self._parts = {part: np.concatenate([die.parts[part] for die in dice]) for part in dice[0].parts}
        self._cast: dict[tuple[str, type], Array] = {}

    def values(self, part: str, kind: type[np.generic]) -> Array:
        # Other models' dice on this shelf may not fit `kind`; a model reads only its own, which `largest` covers.
        if (part, kind) not in self._cast:
            self._cast[part, kind] = self._parts[part].astype(kind)
        return self._cast[part, kind]

    @cached_property
    def _table(self) -> Table:
        payload = next(iter(self._parts.values())) if len(self._parts) == 1 else np.arange(len(self.chances))
        return Table(np.repeat(np.arange(len(self.count)), self.count), self.upper, payload)

    def draw(self, die: Array | int, trials: Trials, key: Key, kind: type[np.generic]) -> Callable[[str], Array]:
        drawn = self._table.draw(die, trials, key)
        if len(self._parts) == 1:
            return lambda part: drawn.astype(kind, copy=False)
        faces = drawn.astype(np.intp)
        return lambda part: self.values(part, kind).take(faces, mode="wrap")


def _faces(die: Die) -> Faces:
    if not isinstance(die, Die):
        raise InputError(f"A function marked @family must return a Die, not {die!r}.")
    return Faces({"value": die.values}, die.chances, die.folded)


class _Stock:
    """All the dice made so far by one family or compound."""

    def __init__(self, maker: Any) -> None:
        self.maker = maker
        self._shelf: Shelf | None = None
        self._places: dict[tuple[Any, ...], int] = {}
        self._places_by_key: dict[Any, Array] = {}  # a short cut for each packing of array arguments; -1: not met

    def find(self, wanted: list[tuple[Any, ...]]) -> tuple[Shelf, list[int]]:
        if missing := [arguments for arguments in wanted if arguments not in self._places]:
            if ahead := getattr(self.maker, "ahead", None):
                soon = (later for arguments in missing for later in ahead(*arguments) if later not in self._places)
                missing = list(dict.fromkeys([*missing, *soon]))
            dice = dict(zip(self._places, self._shelf.dice if self._shelf else (), strict=True))
            if self._shelf and (len(dice) > _MOST_DICE or len(self._shelf.chances) > _MOST_FACES):
                dice = {arguments: dice[arguments] for arguments in wanted if arguments in dice}
            dice.update(zip(missing, self._made(missing), strict=True))
            if list(dice)[: len(self._places)] != list(self._places):
                self._places_by_key = {}
            self._places, self._shelf = {key: place for place, key in enumerate(dice)}, Shelf(list(dice.values()))
        assert self._shelf is not None
        return self._shelf, [self._places[arguments] for arguments in wanted]

    def find_by_row(self, arguments: tuple[Any, ...]) -> tuple[Shelf, Array]:
        packing = Packing([argument for argument in arguments if varies(argument)])
        layout = packing.layout if packing.size <= _LARGEST_SHORT_CUT else None
        pattern = layout, *(... if varies(argument) else argument for argument in arguments)
        if self._shelf and pattern in self._places_by_key:
            place = self._places_by_key[pattern].take(packing.key, mode="wrap")
            if place.min() >= 0:
                return self._shelf, place
        keys, which = packing.distinct()
        columns = iter(packing.unpacked(keys))
        lists = [next(columns).tolist() if varies(argument) else [argument] * len(keys) for argument in arguments]
        shelf, places = self.find(list(zip(*lists, strict=True)))
        if layout:
            if len(self._places_by_key) > _MOST_SHORT_CUTS:
                self._places_by_key = {}
            self._places_by_key.setdefault(pattern, np.full(packing.size, -1, np.int32))[keys] = places
        return shelf, np.array(places, np.int32).take(which, mode="wrap")

    def _made(self, missing: list[tuple[Any, ...]]) -> list[Faces]:
        if not isinstance(self.maker, Compound):
            return [_faces(self.maker.make(*arguments)) for arguments in missing]
        from simkit.engine.compounds import solved  # solving a compound rolls dice in its turn

        return solved(self.maker, missing)


_stock = lru_cache(maxsize=128)(_Stock)


@lru_cache(maxsize=128)
def _lone_shelf(die: Die) -> Shelf:
    return Shelf([_faces(die)])


def shelved(die: Die | Recipe, size: int) -> tuple[Shelf, Array | int]:
    """The shelf that holds the dice of these `size` rows, and each row's place on it."""
    if isinstance(die, Die):
        return _lone_shelf(die), 0
    columns = [argument for argument in die.arguments if varies(argument)]
    if any(column.shape != (size,) for column in columns):
        raise InputError(f"The arguments of {die.maker.__name__} must hold one value per trial. Roll once per side.")
    with _STOCKING:
        if columns:
            return _stock(die.maker).find_by_row(die.arguments)
        shelf, places = _stock(die.maker).find([die.arguments])
    return shelf, places[0]
