"""A list in a game's state: a list's methods, NumPy's reductions, and arithmetic element by element.

The engine reads this file as it reads a rule, so it is written as plain rules are.
"""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from typing import Any, Self

import numpy as np

from simkit.errors import InputError


def is_list(value: Any) -> bool:
    return isinstance(value, (Row, list, tuple, np.ndarray))


def each(rule: Callable[..., Any], *values: Any) -> Any:
    """`rule` on the values, or on their elements side by side where some are lists."""
    lists = [value for value in values if is_list(value)]
    if not lists:
        return rule(*values)
    for other in lists[1:]:
        if len(other) != len(lists[0]):
            raise InputError(
                f"Arithmetic on a list field goes element by element, and these lists hold {len(lists[0])} and "
                f"{len(other)}. To make a list longer, use append or extend."
            )
    columns = [listed(value) if is_list(value) else [value for _ in lists[0]] for value in values]
    return Row([each(rule, *line) for line in zip(*columns, strict=False)])


def listed(values: Any) -> list[Any]:
    return values.tolist() if isinstance(values, np.ndarray) else list(values)


def flat(value: Any) -> list[Any]:
    return [leaf for item in listed(value) for leaf in flat(item)] if is_list(value) else [value]


def kept(value: Any, kind: type | None, name: str) -> Any:
    """The value as an element of the list field `name`, which started with elements of this kind."""
    if isinstance(value, (Row, list, np.ndarray)):
        return Row([kept(item, kind, name) for item in listed(value)], kind, name)
    if kind is int and isinstance(value, float):
        raise InputError(
            f"{name!r} holds whole numbers, but a rule gave it a fraction. Divide with //, or start the list at 0.0."
        )
    return kind(value) if kind is not None and isinstance(value, (int, float)) else value


def inverted(value: Any) -> Any:
    """What `~` gives: "not" for a yes or no."""
    return (not value) if isinstance(value, bool) else ~value


def _pairwise(rule: Callable[[Any, Any], Any]) -> tuple[Any, Any, Any]:
    def forward(self: Row, other: Any) -> Any:
        return each(rule, self, other)

    def backward(self: Row, other: Any) -> Any:
        return each(rule, other, self)

    def in_place(self: Row, other: Any) -> Any:
        self[:] = each(rule, self, other)
        return self

    return forward, backward, in_place


def _ordering(rule: Callable[[Any, Any], Any]) -> Any:
    return lambda self, other: _Ordered(each(rule, self, other).items)


class Row:
    """A view of the list `items`, so that a change through either shows in both."""

    __array_priority__ = 100  # an array on the left leaves the arithmetic to us

    def __init__(self, items: list[Any], kind: type | None = None, name: str = "") -> None:
        self.items, self.kind, self.name = items, kind, name

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __reversed__(self) -> Iterator[Any]:
        return reversed(self.items)

    def __contains__(self, value: Any) -> bool:
        return value in self.items

    def __repr__(self) -> str:
        return repr(self.items)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int):
            return self.items[index]
        if isinstance(index, slice):
            return Row(self.items[index])
        if isinstance(index, tuple):
            first, rest = self[index[0]], index[1] if len(index) == 2 else index[1:]
            return Row([line[rest] for line in first]) if isinstance(index[0], slice) else first[rest]
        return Row([self.items[place] for place in self._places(index)]) if is_list(index) else self.items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, tuple):
            self[index[0]][index[1] if len(index) == 2 else index[1:]] = value
        elif isinstance(index, slice):
            values = [value for _ in self.items[index]] if isinstance(value, (int, float)) else listed(value)
            self.items[index] = listed(self._kept(values))
        elif is_list(index):
            for number, place in enumerate(self._places(index)):
                self.items[place] = self._kept(value[number] if is_list(value) else value)
        else:
            self.items[index] = self._kept(value)

    def __delitem__(self, index: Any) -> None:
        del self.items[index]

    def _places(self, index: Any) -> list[int]:
        """From a list of places, or a yes or no for each."""
        entries = enumerate(listed(index))
        return [place if isinstance(it, bool) else it for place, it in entries if it or not isinstance(it, bool)]

    def _kept(self, value: Any) -> Any:
        return kept(value, self.kind, self.name) if self.name else value

    def append(self, value: Any) -> None:
        self.items.append(self._kept(value))

    def extend(self, values: Iterable[Any]) -> None:
        self.items.extend([self._kept(value) for value in values])

    def insert(self, index: int, value: Any) -> None:
        self.items.insert(index, self._kept(value))

    def pop(self, index: int = -1) -> Any:
        return self.items.pop(index)

    def remove(self, value: Any) -> None:
        self.items.remove(value)

    def clear(self) -> None:
        self.items.clear()

    def index(self, *arguments: Any) -> int:
        return self.items.index(*arguments)

    def count(self, value: Any) -> int:
        return self.items.count(value)

    def sort(self, key: Any = None, reverse: bool = False) -> None:
        self.items.sort(key=key, reverse=reverse)

    def reverse(self) -> None:
        self.items.reverse()

    def copy(self) -> Row:
        return Row([item.copy() if isinstance(item, Row) else item for item in self.items])

    def tolist(self) -> list[Any]:
        return [item.tolist() if isinstance(item, Row) else item for item in self.items]

    def astype(self, kind: Any) -> Any:
        return each({"b": bool, "f": float}.get(np.dtype(kind).kind, int), self)

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return each(clipped, self, min, max)

    def _reduced(self, rule: Callable[[list[Any]], Any], axis: int | None) -> Any:
        if axis is None or not any(is_list(item) for item in self.items):
            return rule(flat(self))
        if axis == 0:
            return each(lambda *column: rule(list(column)), *self.items)
        return Row([Row(listed(line))._reduced(rule, axis - (axis > 0)) for line in self.items])

    def sum(self, axis: int | None = None) -> Any:
        return self._reduced(sum, axis)

    def prod(self, axis: int | None = None) -> Any:
        return self._reduced(math.prod, axis)

    def mean(self, axis: int | None = None) -> Any:
        return self._reduced(lambda values: sum(values) / len(values), axis)

    def max(self, axis: int | None = None) -> Any:
        return self._reduced(max, axis)

    def min(self, axis: int | None = None) -> Any:
        return self._reduced(min, axis)

    def any(self, axis: int | None = None) -> Any:
        return self._reduced(any, axis)

    def all(self, axis: int | None = None) -> Any:
        return self._reduced(all, axis)

    def argmax(self, axis: int | None = None) -> Any:
        return self._reduced(lambda values: values.index(max(values)), axis)

    def argmin(self, axis: int | None = None) -> Any:
        return self._reduced(lambda values: values.index(min(values)), axis)

    def cumsum(self, axis: int | None = None) -> Row:
        return Row([sum(self.items[: place + 1]) for place, _ in enumerate(self.items)])

    __add__, __radd__, __iadd__ = _pairwise(operator.add)
    __sub__, __rsub__, __isub__ = _pairwise(operator.sub)
    __mul__, __rmul__, __imul__ = _pairwise(operator.mul)
    __truediv__, __rtruediv__, __itruediv__ = _pairwise(operator.truediv)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _pairwise(operator.floordiv)
    __mod__, __rmod__, __imod__ = _pairwise(operator.mod)
    __pow__, __rpow__, __ipow__ = _pairwise(operator.pow)
    __and__, __rand__, __iand__ = _pairwise(operator.and_)
    __or__, __ror__, __ior__ = _pairwise(operator.or_)
    __xor__, __rxor__, __ixor__ = _pairwise(operator.xor)
    __lt__, __le__ = _ordering(operator.lt), _ordering(operator.le)
    __gt__, __ge__ = _ordering(operator.gt), _ordering(operator.ge)

    def __eq__(self, other: Any) -> Any:
        if is_list(other) and len(other) != len(self.items):
            return _Equal([False])
        return _Equal(each(operator.eq, self, other).items)

    def __ne__(self, other: Any) -> Any:
        return _Unequal((~(self == other)).items)  # noqa: SIM201

    def __neg__(self) -> Self:
        return each(operator.neg, self)

    def __abs__(self) -> Self:
        return each(abs, self)

    def __invert__(self) -> Self:
        return each(inverted, self)


MutableSequence.register(Row)


class _Equal(Row):
    """As a condition it means what it does for Python's lists."""

    def __bool__(self) -> bool:
        return self.all()


class _Unequal(Row):
    def __bool__(self) -> bool:
        return self.any()


class _Ordered(Row):
    def __bool__(self) -> bool:
        raise InputError("Comparing a list field gives a yes or no for each element. Add .any() or .all().")


def clipped(value: Any, low: Any, high: Any) -> Any:
    value = value if low is None else max(value, low)
    return value if high is None else min(value, high)
