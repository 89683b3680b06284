"""NumPy's spellings for one trial's values. They give Python's values back, so no number wraps.

The engine reads this file as it reads a rule, so it is written as plain rules are.
"""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from simkit.errors import InputError
from simkit.plain.rows import Row, clipped, each, flat, is_list, listed


class Number:
    """Lends a number or a yes/no the methods that NumPy's have."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def any(self) -> bool:
        return bool(self.value)

    def copy(self) -> Any:
        return self.value

    def sum(self) -> Any:
        return self.value + 0

    def astype(self, kind: Any) -> Any:
        return Row([self.value]).astype(kind)[0]

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return clipped(self.value, min, max)

    all = any
    item = max = min = mean = tolist = copy


NUMBER_METHODS = frozenset(name for name in vars(Number) if not name.startswith("_"))


class SortedSet(set[Any]):
    """A set that is gone through in sorted order. Python's own order differs from one process to the next."""

    def __iter__(self) -> Iterator[Any]:
        members = list(set.__iter__(self))
        try:
            return iter(sorted(members))
        except TypeError:
            return iter(sorted(members, key=repr))


def _two(name: str, rule: Callable[[Any, Any], Any], way_out: str) -> Callable[..., Any]:
    def spelling(first: Any, second: Any, *more: Any) -> Any:
        if more:
            raise InputError(f"np.{name} takes two values: a third is where NumPy writes its result. Use {way_out}.")
        return each(rule, first, second)

    return spelling


def _elementwise(rule: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: each(rule, *values)


def _reduction(name: str) -> Callable[..., Any]:
    return lambda values, axis=None: getattr(Row(listed(values) if is_list(values) else [values]), name)(axis)


def _array(values: Any, dtype: Any = None) -> Any:
    return each(lambda value: value if dtype is None else Number(value).astype(dtype), values)


def _select(conditions: Any, choices: Any, default: Any = 0) -> Any:
    for condition, choice in zip(reversed(conditions), reversed(choices), strict=True):
        default = each(_either, condition, choice, default)
    return default


def _either(condition: Any, yes: Any, no: Any) -> Any:
    return yes if condition else no


def _whole(rule: Callable[[Any], int]) -> Callable[..., Any]:
    return _elementwise(lambda value: float(rule(value)) if isinstance(value, float) else value)


_REDUCTIONS = ("sum", "prod", "mean", "max", "min", "any", "all", "argmax", "argmin", "cumsum")
SPELLINGS: dict[Any, Callable[..., Any]] = {
    np.where: _elementwise(_either),
    np.select: _select,
    np.maximum: _two("maximum", max, "max(a, b, c)"),
    np.minimum: _two("minimum", min, "min(a, b, c)"),
    np.logical_and: _two("logical_and", lambda a, b: bool(a) and bool(b), "a and b and c"),
    np.logical_or: _two("logical_or", lambda a, b: bool(a) or bool(b), "a or b or c"),
    np.add: _two("add", operator.add, "a + b + c"),
    np.multiply: _two("multiply", operator.mul, "a * b * c"),
    np.logical_not: _elementwise(operator.not_),
    np.clip: lambda values, a_min=None, a_max=None: each(clipped, values, a_min, a_max),
    np.abs: _elementwise(abs),
    np.negative: _elementwise(operator.neg),
    np.sign: _elementwise(lambda value: (value > 0) - (value < 0)),
    np.floor: _whole(math.floor),
    np.ceil: _whole(math.ceil),
    np.array: _array,
    np.asarray: _array,
    np.copy: _array,
    np.count_nonzero: lambda values: sum(bool(value) for value in flat(values)),
    np.isin: lambda values, among: each(lambda value: value in flat(among), values),
    np.sort: lambda values: Row(sorted(listed(values))),
    np.take: lambda values, index: Row(listed(values))[index],
    np.amax: _reduction("max"),
    np.amin: _reduction("min"),
    **{getattr(np, name): _reduction(name) for name in _REDUCTIONS},
}
