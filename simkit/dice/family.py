"""Functions that make dice."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, update_wrapper
from inspect import signature
from typing import Any, NoReturn

import numpy as np

from simkit.dice.die import Array, Die
from simkit.errors import InputError
from simkit.plain.copies import frozen
from simkit.plain.running import as_rule, element

JOBS_DICE: ContextVar[dict[Any, Any] | None] = ContextVar("jobs_dice", default=None)
"""While rules are played: the dice that the job has made so far."""


@dataclass(frozen=True)
class Recipe:
    """A compound's die, or in a batched method a die for each row. Only `roll` needs to look inside."""

    maker: Any
    arguments: tuple[Any, ...]

    def only(self, rows: Array) -> Recipe:
        return Recipe(self.maker, tuple(a[rows] if varies(a) else a for a in self.arguments))


def varies(argument: object) -> bool:
    return isinstance(argument, np.ndarray) and argument.ndim > 0


@dataclass(frozen=True)
class Impossible:
    """A die that could not be made. That is an error only if it is used, as it may stand beside `when=`."""

    error: InputError
    yes_no: bool

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else self.error


class Family:
    """A function that makes a die, remembered per argument list: a designer's only for the job, as it may be edited."""

    def __init__(self, make: Callable[..., Die], yes_no: bool = False) -> None:
        update_wrapper(self, make)
        self.is_ours, self.yes_no = make.__module__.startswith("simkit."), yes_no
        self._make, self._signature = lru_cache(maxsize=4096)(make) if self.is_ours else make, signature(make)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if named or len(arguments) != len(self._signature.parameters):
            bound = self._signature.bind(*arguments, **named)
            bound.apply_defaults()
            arguments = bound.args
        if any(map(varies, arguments := tuple(map(element, arguments)))):
            return Recipe(self, arguments)
        made = JOBS_DICE.get()
        try:
            if self.is_ours or made is None:
                return as_rule(self._make)(*arguments)
            if (key := (self, frozen(arguments))) not in made:
                made[key] = as_rule(self._make)(*arguments)
            return made[key]
        except InputError as error:
            if made is None:
                raise
            return Impossible(error, self.yes_no)

    def __reduce__(self) -> Any:
        return self._make.__name__ if self.is_ours else (Family, (self._make, self.yes_no))


def family(make: Callable[..., Die]) -> Family:
    """Decorate a function from plain values to a `Die`, so that each die is built once in a job."""
    return Family(make)
