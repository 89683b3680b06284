"""One trial's state. The engine reads this file as it reads a rule."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from simkit.errors import InputError, unknown
from simkit.plain.rows import Row, flat, kept, listed

_RESERVED = ("add", "only", "put", "turns")


@dataclass(frozen=True)
class Tally:
    """A starting value that rules add to with `s.add`. Any field serves as well."""

    start: Any = 0


class ReadsTurns(BaseException):  # noqa: N818
    """A rule read `s.turns` where the driver had hoped that the turn makes no difference."""


class State:
    """The fields that `start()` gave, and `turns`: the turns played so far."""

    _kinds: Mapping[str, type | None]

    def __init__(self, start: Mapping[str, Any]) -> None:
        if not isinstance(start, Mapping):
            raise InputError("start() must return the fields by name, as in {'heat': 0}.")
        values = {name: value.start if isinstance(value, Tally) else value for name, value in start.items()}
        values = {name: v.tolist() if isinstance(v, (np.ndarray, np.generic)) else v for name, v in values.items()}
        object.__setattr__(self, "_kinds", frozendict({name: _kind(value) for name, value in values.items()}))
        for name, value in values.items():
            if name in _RESERVED or name.startswith("_"):
                raise InputError(f"A state field cannot be called {name!r}: simkit uses it. Rename it in start().")
            object.__setattr__(self, name, None)
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name == "turns":
            raise ReadsTurns
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("only", "put"):
            raise InputError(
                f"s.{name} works on all trials at once. Write an `if`, or put @sk.batched above the method."
            )
        raise UnknownField(str(unknown("state field", name, self._kinds, "(fields are declared in start())")))

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._kinds:
            raise unknown("state field", name, self._kinds, "(fields are declared in start())")
        kind, old = self._kinds[name], getattr(self, name)
        if isinstance(value, (int, float)):
            if isinstance(old, Row):
                old[:] = value
                return
            value = float(value) if kind is float else value + 0 if kind is int else value
        elif isinstance(value, (Row, list, np.ndarray)) or (isinstance(value, tuple) and isinstance(old, Row)):
            if value is old:
                return
            row = kept(listed(value), kind, name)
            if isinstance(value, list):  # whoever holds that list holds this field
                value[:] = row.items
                row.items = value
            value = row
        object.__setattr__(self, name, value)

    def add(self, **amounts: Any) -> None:
        for name, amount in amounts.items():
            setattr(self, name, getattr(self, name) + amount)


class UnknownField(InputError, AttributeError):  # noqa: N818
    pass


def _kind(value: Any) -> type | None:
    """What a field's numbers are kept as: a yes counts 1 among whole numbers, and 1 is 1.0 among fractions."""
    leaves = [value] if isinstance(value, tuple) else flat(value)
    if not leaves or not all(isinstance(leaf, (int, float)) and not isinstance(leaf, bool) for leaf in leaves):
        return None
    return float if any(isinstance(leaf, float) for leaf in leaves) else int


def fields(state: State) -> dict[str, Any]:
    """The fields as lists and plain values."""
    values = {name: getattr(state, name) for name in state._kinds}
    return {name: value.tolist() if isinstance(value, Row) else value for name, value in values.items()}
