"""The one source of chance in a rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from simkit.dice import Die, Recipe, notation
from simkit.dice.die import Array
from simkit.errors import InputError, unknown


class Outcome:
    """The results of a compound die with several parts, as attributes. A part is looked up when first read."""

    def __init__(self, parts: tuple[str, ...], look_up: Callable[[str], Array]) -> None:
        self._parts, self._look_up = parts, look_up

    def __getattr__(self, name: str) -> Array:
        if name not in self._parts:
            raise unknown("part", name, self._parts, "of this compound die")
        self.__dict__[name] = values = self._look_up(name)
        return values


def gathered(die: Die | Recipe, look_up: Callable[[str], Array]) -> Any:
    """What `roll` returns for this die: an array, or an `Outcome` when the die has several parts."""
    parts = parts_of(die)
    return Outcome(parts, look_up) if len(parts) > 1 else look_up(parts[0])


def parts_of(die: Die | Recipe) -> tuple[str, ...]:
    return getattr(die.maker, "parts", ("value",)) if isinstance(die, Recipe) else ("value",)


class Roll(ABC):
    """`roll(label, die, when=None)` gives each trial's result. The drivers differ only in how they find it."""

    watched = False
    """True while one trial is narrated; guard costly `note` arguments with it."""

    def __init__(self, size: int, whole: type[np.integer]) -> None:
        self.size, self.whole = size, whole
        self.rows: Array | None = None

    def __call__(self, label: str, die: Die | Recipe | str, when: Any = None) -> Any:
        """Roll `die` (or notation such as "2d6") in every trial, or where `when` holds; the others get 0.

        Rolls with the same label share their luck between variants of a model.
        """
        die = notation(die) if isinstance(die, str) else die
        if not isinstance(die, Die | Recipe):
            raise InputError(f"roll({label!r}, ...) needs a die, such as '2d6' or sk.dice.pool(5), not {die!r}.")
        yes_no = die.yes_no if isinstance(die, Die) else getattr(die.maker, "yes_no", False)
        kind = np.bool_ if yes_no else self.whole
        if self.size and (when is None or np.all(when)):
            return gathered(die, self.results(label, die, kind))
        rows = np.flatnonzero(np.broadcast_to(False if when is None else when, self.size))
        theirs = die.only(rows) if isinstance(die, Recipe) else die
        look_up = self.only(rows).results(label, theirs, kind) if len(rows) else None

        def spread(part: str) -> Array:
            values = np.zeros(self.size, kind)
            if look_up:
                values[rows] = look_up(part)
            return values

        return gathered(die, spread)

    def only(self, rows: Array) -> Self:
        """The roll for these rows (indices) alone, to go with `State.only`."""
        part = object.__new__(type(self))
        vars(part).update(vars(self))
        part.rows, part.size = rows if self.rows is None else self.rows[rows], len(rows)
        return part

    def note(self, text: str, *values: Any, when: Any = True) -> None:  # noqa: B027
        """Add a line to the narration, filling each {} with the watched trial's value. Other drivers ignore it."""

    @abstractmethod
    def results(self, label: str, die: Die | Recipe, kind: type[np.generic]) -> Callable[[str], Array]:
        """Roll for all of this object's rows. The function returned gives one part of the results, as `kind`."""
