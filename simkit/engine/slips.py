"""The slips that people make when a rule meets arrays, and what to tell them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from simkit.engine.program import Program, Snapshot
from simkit.errors import InputError
from simkit.model import Array, Game, Roll, State
from simkit.model.state import transformed

_WAYS_OUT = {
    "truth value of an": (
        "A rule sees all trials at once, so `if`, `and`, `or`, `not`, `min` and `max` cannot decide for each. "
        "Use np.where(condition, a, b), (x > 0) & (y > 0), |, ~, np.minimum and np.maximum."
    ),
    "arrays can be converted to": (
        "A rule sees all trials at once, so a field or a roll is an array, not one number. "
        "Use NumPy's functions, such as np.where(condition, a, b), and roll(label, die, when=condition)."
    ),
    "Cannot cast ufunc": (
        "A field keeps the kind of value that it starts with. For fractions start it at 0.0, or divide with //; "
        "to count, start it at 0, not False."
    ),
    "missing 1 required positional argument: 'die'": 'A roll takes a label and then a die: roll("damage", "2d6").',
}


def way_out(error: Exception) -> str | None:
    """What to say in place of an error that NumPy or Python gives for a common slip."""
    return next((words for sign, words in _WAYS_OUT.items() if sign in str(error)), None)


class _Wary(np.ndarray):
    """Refuses to add two yes/no values, which NumPy silently reads as "or"."""

    def __add__(self, other: Any) -> Any:
        return super().__add__(self._countable(other))

    def __iadd__(self, other: Any) -> Any:
        return super().__iadd__(self._countable(other))

    def __radd__(self, other: Any) -> Any:
        return super().__radd__(self._countable(other))

    def _countable(self, other: Any) -> Any:
        if self.dtype == bool and np.asarray(other).dtype == bool:
            raise InputError(
                "Two yes/no values are added, and NumPy would give 1 for yes + yes. "
                "To count them write 1 * a + b; for either of them write a | b."
            )
        return other


def _wary(values: Any) -> Any:
    return values.view(_Wary) if isinstance(values, np.ndarray) else values


class _WaryRoll:
    def __init__(self, roll: Roll) -> None:
        self._roll = roll

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return _wary(self._roll(*arguments, **named))

    def only(self, rows: Array) -> _WaryRoll:
        return _WaryRoll(self._roll.only(rows))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._roll, name)


class WaryProgram(Program):
    """A slower program that stops at slips which would otherwise give a wrong answer without any error."""

    def play_phase(self, game: Game, index: int, state: State, roll: Any) -> State:
        wary: Any = _WaryRoll(roll)
        return super().play_phase(game, index, transformed(state, _wary), wary)

    def done(self, game: Game, state: State, size: int) -> Array:
        return super().done(game, transformed(state, _wary), size)

    def read(self, snapshot: Snapshot, names: Iterable[str]) -> dict[str, Array]:
        return super().read(replace(snapshot, state={n: _wary(a) for n, a in snapshot.state.items()}), names)
