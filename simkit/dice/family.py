"""Dice that differ from one trial to the next."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, update_wrapper
from inspect import signature
from typing import Any

import numpy as np

from simkit.dice.die import Array, Die


@dataclass(frozen=True)
class Recipe:
    """A die for each row: `maker` applied to that row's `arguments`. Only `roll` needs to look inside."""

    maker: Any
    arguments: tuple[Any, ...]

    def only(self, rows: Array) -> Recipe:
        return Recipe(self.maker, tuple(a[rows] if varies(a) else a for a in self.arguments))


def varies(argument: object) -> bool:
    return isinstance(argument, np.ndarray) and argument.ndim > 0


def plain(argument: Any) -> Any:
    """NumPy scalars as Python ones, which never wrap and hash alike."""
    return argument.item() if isinstance(argument, np.generic | np.ndarray) and argument.ndim == 0 else argument


class Family:
    """A function that makes a die, remembered per argument list. Given arrays it returns a `Recipe`."""

    def __init__(self, make: Callable[..., Die], yes_no: bool = False) -> None:
        update_wrapper(self, make)
        self.make, self.yes_no = lru_cache(maxsize=4096)(make), yes_no
        self._source, self._signature = make, signature(make)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if named or len(arguments) != len(self._signature.parameters):
            bound = self._signature.bind(*arguments, **named)
            bound.apply_defaults()
            arguments = bound.args
        arguments = tuple(map(plain, arguments))
        return Recipe(self, arguments) if any(map(varies, arguments)) else self.make(*arguments)

    def __reduce__(self) -> Any:
        # Workers rebuild the cache. Ours are found by name; a user's travels with its function.
        ours = self.__module__.startswith("simkit.")
        return self._source.__name__ if ours else (Family, (self._source, self.yes_no))


def family(make: Callable[..., Die]) -> Family:
    """Decorate a function from plain values to a `Die`, so that its arguments may also be arrays, a row per trial."""
    return Family(make)
