"""Methods that ask to see all trials at once: each number is an array whose last axis is the trial."""

from collections.abc import Callable
from contextvars import ContextVar
from copy import copy
from functools import update_wrapper
from types import MethodType
from typing import Any, Self

import numpy as np

from simkit.dice.die import Array
from simkit.dice.family import Recipe, varies
from simkit.errors import InputError, unknown
from simkit.model.compound import outcome
from simkit.model.roll import Roll
from simkit.model.state import State
from simkit.plain.rows import Row, flat
from simkit.plain.running import plain

_ON_ARRAYS = ContextVar("on_arrays", default=False)
type Draw = Callable[[str, Any, Array], list[Array]]
"""From a label, a die and the rows that roll it, to each part's results in those rows."""


class Batch:
    """The fields that hold numbers. Assigning to one copies the value into the field's type and shape."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        vars(self).update(arrays)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise unknown("state field", name, vars(self), "(a batched method sees the fields that hold numbers)")

    def __setattr__(self, name: str, value: Any) -> None:
        if value is not (current := getattr(self, name)):
            vars(self)[name] = fresh = np.empty_like(current, order="C")
            if not np.can_cast(np.result_type(value), current.dtype, "same_kind"):
                raise InputError(f"In a batched method, {name!r} keeps its kind of value. Start it at 0 or 0.0.")
            fresh[...] = value

    def add(self, **amounts: Any) -> None:
        for name, amount in amounts.items():
            setattr(self, name, getattr(self, name) + amount)

    def only(self, rows: Array) -> Batch:
        """A copy of these rows (indices), for a rule that concerns few trials."""
        return Batch({name: array.take(rows, axis=-1) for name, array in vars(self).items()})

    def put(self, rows: Array, part: Batch) -> None:
        """Write back what `only` took."""
        for name, array in vars(self).items():
            array[..., rows] = getattr(part, name)


class BatchRoll:
    """`roll` for all trials. A die's arguments may be arrays."""

    def __init__(self, size: int, draw: Draw, single: Roll) -> None:
        self.size, self.rows, self._draw, self._single, self.watched = (
            size,
            np.arange(size),
            draw,
            single,
            single.watched,
        )

    def __call__(self, label: str, die: Any, when: Any = None) -> Any:
        rows = np.flatnonzero(np.broadcast_to(True if when is None else when, self.size))
        parts = getattr(getattr(die, "maker", None), "parts", ("value",))
        yes_no = getattr(getattr(die, "maker", die), "yes_no", False)
        results = np.zeros((len(parts), self.size), bool if yes_no else np.int64)
        if len(rows):
            results[:, rows] = self._draw(label, die.only(rows) if isinstance(die, Recipe) else die, self.rows[rows])
        return outcome(parts, list(results))

    def only(self, rows: Array) -> Self:
        """The roll for these rows (indices) alone, to go with `s.only`."""
        part = copy(self)
        part.size, part.rows = len(rows), self.rows[rows]
        return part

    def note(self, text: str, *values: Any, when: Any = True) -> None:
        if self.watched and self.size and np.all(when):
            self._single.note(text, *map(_first, values))


def _first(value: Any) -> Any:
    return value[..., 0].tolist() if varies(value) else plain(value)


def holds_numbers(value: Any) -> bool:
    leaves = flat(value) if isinstance(value, Row | list) else [value]
    return bool(leaves) and all(type(leaf) in (bool, int, float) for leaf in leaves)


class Batched:
    def __init__(self, rule: Callable[..., Any], narrow: bool) -> None:
        update_wrapper(self, rule)
        self.rule, self.narrow = rule, narrow

    def __get__(self, model: Any, owner: type | None = None) -> Any:
        return self if model is None else MethodType(self, model)

    def on_arrays(self, *values: Any) -> Any:
        token = _ON_ARRAYS.set(True)
        try:
            return self.rule(*values)
        finally:
            _ON_ARRAYS.reset(token)

    def __call__(self, *values: Any) -> Any:
        """For one trial, as a batch of one."""
        if _ON_ARRAYS.get():
            return self.rule(*values)
        arrays = list(map(_as_arrays, values))
        result = self.on_arrays(*arrays)
        for state, batch in zip(values, arrays, strict=True):
            for name, array in vars(batch).items() if isinstance(state, State) else ():
                setattr(state, name, _first(array))
        return _as_plain(result)


def _as_arrays(value: Any) -> Any:
    if isinstance(value, State):
        return Batch(
            {name: _as_arrays(getattr(value, name)) for name in value._kinds if holds_numbers(getattr(value, name))}
        )
    if isinstance(value, Roll):
        return BatchRoll(1, value.for_batch(), value)  # type: ignore[attr-defined]
    return (
        np.array(Row(list(value)).tolist() if isinstance(value, Row | list) else value)[..., None]
        if holds_numbers(value)
        else value
    )


def _as_plain(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_as_plain, result))
    return None if isinstance(result, Batch) else plain(result[..., 0] if varies(result) else result)


def batched(rule: Callable[..., Any] | None = None, *, narrow: bool = False) -> Any:
    """Mark a method or function that wants all trials at once. It must treat each trial on its own.

    Numbers, lists of numbers and `s` arrive as arrays whose last axis is the trial, and it returns arrays or a tuple of
    them. With `narrow`, whole numbers come in the smallest type that holds them, and arithmetic on them can wrap.
    """
    return Batched(rule, narrow) if rule else lambda rule: Batched(rule, narrow)
