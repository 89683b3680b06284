"""The state of many trials at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simkit.dice.die import Array
from simkit.errors import InputError, unknown


@dataclass(frozen=True)
class Tally:
    """Marks a starting value as a counter that rules add to and only measures read, which keeps `solve` small."""

    start: Any = 0


class State:
    """Named arrays whose last axis is the trial. A field that starts as a list has a leading axis, such as faction.

    Assigning to a field copies the value into the field's type and shape.
    """

    __slots__ = ("__dict__", "_tallies")
    _tallies: dict[str, Array | None]  # None: a tally that this run has no use for

    def __init__(self, fields: dict[str, Array], tallies: dict[str, Array | None] | None = None) -> None:
        self.__dict__.update(fields)
        object.__setattr__(self, "_tallies", tallies or {})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._tallies:
            raise InputError(
                f"{name!r} is a Tally: rules add to it with s.add({name}=...), and only measures read it. "
                "Start it as a plain number if a rule needs its value."
            )
        raise unknown("state field", name, [*self.__dict__, *self._tallies], "(fields are declared in start())")

    def __setattr__(self, name: str, value: Any) -> None:
        current = getattr(self, name)
        if value is not current:
            self.__dict__[name] = fresh = np.empty_like(current, order="C")
            try:
                np.copyto(fresh, value, casting="same_kind")
            except TypeError:
                raise _wrong_kind(name, current, value) from None

    def add(self, **amounts: Any) -> None:
        """Add to tallies."""
        for name, amount in amounts.items():
            if name not in self._tallies:
                raise unknown("Tally", name, self._tallies, "(tallies are declared in start())")
            if (tally := self._tallies[name]) is not None:
                try:
                    tally += amount
                except TypeError:
                    raise _wrong_kind(name, tally, amount) from None

    def only(self, rows: Array) -> State:
        """A copy of these rows (indices), for a rule that concerns few trials. See also `Roll.only`."""
        return transformed(self, lambda array: array.take(rows, axis=-1))

    def put(self, rows: Array, part: State) -> None:
        """Write back what `only` took."""
        for whole, piece in zip(arrays(self).values(), arrays(part).values(), strict=True):
            for line, values in zip(lines(whole), lines(piece), strict=True):
                line[rows] = values


def lines(array: Array) -> Iterable[Array]:
    """Views of the array with only the trial axis. NumPy indexes these twice as fast as the whole."""
    if array.ndim > 2:
        return [line for part in array for line in lines(part)]
    return array if array.ndim == 2 else (array,)


def _wrong_kind(name: str, current: Array, value: Any) -> InputError:
    fraction = np.asarray(value).dtype.kind == "f"
    holds = "yes or no" if current.dtype == bool else "whole numbers"
    way_out = "Divide with //, or start it at 0.0." if fraction else "Compare it (x > 0), or start it at 0."
    return InputError(
        f"{name!r} holds {holds}, but a rule gave it {'a fraction' if fraction else 'a number'}. {way_out}"
    )


def fields(state: State) -> dict[str, Array]:
    return state.__dict__


def tallies(state: State) -> dict[str, Array | None]:
    return state._tallies


def arrays(state: State) -> dict[str, Array]:
    """The fields and the tallies that are kept."""
    return {**state.__dict__, **{name: tally for name, tally in state._tallies.items() if tally is not None}}


def transformed(state: State, change: Callable[[Array], Array]) -> State:
    return State(
        {name: change(array) for name, array in state.__dict__.items()},
        {name: None if tally is None else change(tally) for name, tally in state._tallies.items()},
    )
