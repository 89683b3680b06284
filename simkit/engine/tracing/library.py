"""Python's built-in functions and methods, restated in the plain Python that the reader can follow.

Only the reader runs this file; a plain trial uses the real ones. It knows the functions that have no body here.
"""

import bisect
import dataclasses
import functools
import itertools
import math
import operator
from collections import Counter
from collections.abc import Iterator
from typing import Any

from simkit.plain.rows import inverted
from simkit.plain.spellings import SortedSet

_NOTHING: Any = sentinel("NOTHING")


def _become(box: Any, items: Any) -> None:
    """The box now holds what the list `items` does."""


def _as(kind: type, items: list[Any]) -> Any:
    """A new tuple, set or dict with the entries of `items`."""


def _add(box: Any, entry: Any) -> None: ...
def _raw(box: Any) -> Any:
    """A set's members or a dict's pairs, as a list."""


def _side_by_side(*lists: Any) -> Any:
    """A list of tuples, as long as the shortest."""


def _indexable(values: Any) -> Any:
    """The list itself, or a list of what the iterable gives."""


def _line(lists: Any, place: int) -> Any:
    """The tuple of each list's value at this place, or None past the end of one."""


def _backwards(values: Any) -> Any: ...
def _may_be_float(value: Any) -> Any: ...


def _ordered(items: list[Any], keys: Any, reverse: bool) -> Any: ...
def _lesser(first: Any, second: Any) -> Any: ...
def _greater(first: Any, second: Any) -> Any: ...


def _list(values: Any = ()) -> Any: ...


def _iter(values: Any) -> Iterator[Any]:
    for value in values:  # noqa: UP028
        yield value


def _next(values: Any, default: Any = _NOTHING) -> Any:
    for value in values:
        return value
    if default is _NOTHING:
        raise ValueError
    return default


def _sum(values: Any, start: Any = 0) -> Any:
    error = 0.0  # Python makes up for the rounding of floats as it adds them
    for value in values:
        total = start + value
        if _may_be_float(start) and _may_be_float(total):
            error += (start - total) + value if abs(start) >= abs(value) else (value - total) + start
        start = total
    return start + error if error and math.isfinite(error) else start


def _prod(values: Any, start: Any = 1) -> Any:
    return _reduce(operator.mul, values, start)


def _reduce(rule: Any, values: Any, total: Any = _NOTHING) -> Any:
    for value in values:
        total = value if total is _NOTHING else rule(total, value)
    return _found(total, _NOTHING)


def _found(value: Any, default: Any) -> Any:
    if value is not _NOTHING:
        return value
    if default is _NOTHING:
        raise ValueError
    return default


def _extreme(better: Any, beats: Any) -> Any:
    def extreme(*values: Any, key: Any = None, default: Any = _NOTHING) -> Any:
        if len(values) == 2 and key is None:
            return better(values[0], values[1])
        best = _NOTHING
        for value in values[0] if len(values) == 1 else values:
            if key is None:
                best = value if best is _NOTHING else better(best, value)
            else:
                score = key(value)
                best = (score, value) if best is _NOTHING or beats(score, best[0]) else best
        return _found(best if key is None or best is _NOTHING else best[1], default)

    return extreme


def _any(values: Any) -> bool:
    for value in values:  # noqa: SIM110
        if value:
            return True
    return False


def _sorted(values: Any, key: Any = None, reverse: bool = False) -> list[Any]:
    items = _list(values)
    keys = None if key is None else [key(item) for item in items]
    return _ordered(items, keys, True) if reverse else _ordered(items, keys, False)


def _enumerate(values: Any, start: int = 0) -> Iterator[Any]:
    for value in values:
        yield start, value
        start += 1


def _zip(*values: Any, strict: bool = False) -> Iterator[Any]:
    lists, place = [_indexable(each) for each in values], 0
    while (line := _line(lists, place)) is not None:
        yield line
        place += 1
    if strict and _any(len(each) != place for each in lists):
        raise ValueError


def _reversed(values: Any) -> Iterator[Any]:
    if not isinstance(values, list):
        yield from values.__reversed__() if hasattr(values, "__reversed__") else _backwards(values)
        return
    for place in range(len(values) - 1, -1, -1):
        yield values[place]


def by_index(values: Any) -> Iterator[Any]:
    for place in range(len(values)):  # noqa: UP028
        yield values[place]


def _map(rule: Any, *values: Any, strict: bool = False) -> Iterator[Any]:
    if len(values) == 1:
        return (rule(value) for value in values[0])
    return (rule(*line) for line in _zip(*values, strict=strict))


def _accumulate(values: Any, rule: Any = operator.add) -> Iterator[Any]:
    total = _NOTHING
    for value in values:
        total = value if total is _NOTHING else rule(total, value)
        yield total


def _combinations(values: Any, size: int) -> Iterator[Any]:
    items = _list(values)
    if size == 0:
        yield ()
        return
    for place, first in _enumerate(items):
        for rest in _combinations(items[place + 1 :], size - 1):
            yield first, *rest


def _product(*parts: Any, repeat: int = 1) -> Iterator[Any]:
    lines: list[Any] = [()]
    for values in [_list(part) for part in parts] * repeat:
        lines = [(*line, value) for line in lines for value in values]
    return _iter(lines)


def _set(values: Any = ()) -> Any:
    members = _as(SortedSet, [])
    SetMethods.update(members, values)
    return members


def _dict(values: Any = (), **named: Any) -> Any:
    pairs = _as(dict, [])
    DictMethods.update(pairs, values, **named)
    return pairs


def _counter(values: Any = ()) -> Any:
    counts = _as(Counter, [])
    CounterMethods.update(counts, values)
    return counts


class Span:
    """A range whose ends differ between trials."""

    def __init__(self, first: int, stop: Any = None, step: int = 1) -> None:
        self.start: int = 0 if stop is None else first
        self.stop: int = first if stop is None else stop
        self.step = step
        if not (isinstance(self.start, int) and isinstance(self.stop, int) and isinstance(step, int) and step):
            raise ValueError

    def __iter__(self) -> Iterator[int]:
        value = self.start + 0
        while value < self.stop if self.step > 0 else value > self.stop:
            yield value
            value += self.step

    def __len__(self) -> int:
        return _greater(0, -((self.start - self.stop) // self.step))

    def __reversed__(self) -> Iterator[int]:
        return _iter(Span(self.start + (len(self) - 1) * self.step, self.start - self.step, -self.step))

    def __getitem__(self, index: int) -> int:
        return _list(self)[index]

    def __contains__(self, value: int) -> bool:
        inside = self.start <= value < self.stop if self.step > 0 else self.stop < value <= self.start
        return inside and (value - self.start) % self.step == 0


def contains(values: Any, wanted: Any) -> bool:
    return _any(value == wanted for value in values)


def is_equal(first: Any, second: Any) -> bool:
    return len(first) == len(second) and not _any(a != b for a, b in _side_by_side(first, second))


def compared(rule: Any, first: Any, second: Any) -> bool:
    for ours, theirs in _side_by_side(first, second):
        if ours != theirs:
            return rule(ours, theirs)
    return rule(len(first), len(second))


def _in_slice(values: Any, part: slice) -> list[Any]:
    """Each value, with whether the slice takes it."""
    size, step = len(values), 1 if part.step is None else part.step
    low, high = (0, size) if step > 0 else (-1, size - 1)

    def end(given: Any, default: int) -> int:
        return default if given is None else _greater(low, _lesser(high, given + size if given < 0 else given))

    taken = Span(end(part.start, low if step > 0 else high), end(part.stop, high if step > 0 else low), step)
    return [(value, place in taken) for place, value in _enumerate(values)]


def sliced(values: Any, part: slice) -> list[Any]:
    taken = [value for value, inside in _in_slice(values, part) if inside]
    return taken if part.step is None or part.step > 0 else _backwards(taken)


def set_slice(values: Any, part: slice, new: Any) -> None:
    if part.step is not None:
        raise NotImplementedError
    if part.start is None and part.stop is None:
        _become(values, _list(new))
        return
    before = [] if part.start is None else values[: part.start]
    _become(values, [*before, *new, *values[len(before) + len(values[part]) :]])


class TupleMethods:
    def count(self: Any, wanted: Any) -> int:
        return _sum(bool(value == wanted) for value in self)

    def index(self: Any, wanted: Any) -> int:
        return _next(place for place, value in _enumerate(self) if value == wanted)


class ListMethods(TupleMethods):
    def append(self: Any, value: Any) -> None:
        _add(self, value)

    def extend(self: Any, values: Any) -> None:
        for value in _list(values):
            _add(self, value)

    def insert(self: Any, index: int, value: Any) -> None:
        index = _greater(0, _lesser(len(self), index + len(self) if index < 0 else index))
        before = _list(self)
        _add(self, value)
        for place, (_, earlier) in _enumerate(_side_by_side(self, [value, *before])):
            if place >= index:
                self[place] = value if place == index else earlier

    def pop(self: Any, index: int = -1) -> Any:
        value, index = self[index], index + len(self) if index < 0 else index
        _become(self, [kept for place, kept in _enumerate(self) if place != index])
        return value

    def remove(self: Any, value: Any) -> None:
        ListMethods.pop(self, TupleMethods.index(self, value))

    def __delitem__(self: Any, index: Any) -> None:
        if isinstance(index, slice):
            _become(self, [value for value, inside in _in_slice(self, index) if not inside])
        else:
            ListMethods.pop(self, index)

    def clear(self: Any) -> None:
        _become(self, [])

    def copy(self: Any) -> Any:
        return _list(self)

    def reverse(self: Any) -> None:
        _become(self, _backwards(self))

    def sort(self: Any, key: Any = None, reverse: bool = False) -> None:
        _become(self, _sorted(self, key, reverse))


class SetMethods:
    def add(self: Any, value: Any) -> None:
        if not contains(_raw(self), value):
            _add(self, value)

    def update(self: Any, values: Any) -> None:
        for value in values:
            SetMethods.add(self, value)

    def discard(self: Any, value: Any) -> None:
        _become(self, [kept for kept in _raw(self) if kept != value])

    def remove(self: Any, value: Any) -> None:
        TupleMethods.index(_raw(self), value)
        SetMethods.discard(self, value)

    def issubset(self: Any, other: Any) -> bool:
        return not _any(value not in other for value in _raw(self))

    def issuperset(self: Any, other: Any) -> bool:
        return not _any(value not in self for value in other)

    def __eq__(self: Any, other: Any) -> bool:
        return isinstance(other, (set, frozenset)) and len(self) == len(other) and SetMethods.issubset(self, other)

    def __and__(self: Any, other: Any) -> Any:
        return _as(SortedSet, [value for value in _raw(self) if value in other])

    def __sub__(self: Any, other: Any) -> Any:
        return _as(SortedSet, [value for value in _raw(self) if value not in other])

    def __or__(self: Any, other: Any) -> Any:
        return _set([*_raw(self), *other])

    clear, intersection, difference, union, __le__, __ge__ = (
        ListMethods.clear,
        __and__,
        __sub__,
        __or__,
        issubset,
        issuperset,
    )


class DictMethods:
    def get(self: Any, wanted: Any, default: Any = None) -> Any:
        return _next((value for key, value in _raw(self) if key == wanted), default)

    def __getitem__(self: Any, wanted: Any) -> Any:
        return DictMethods.get(self, wanted, _NOTHING)

    def __setitem__(self: Any, wanted: Any, new: Any) -> None:
        is_new = wanted not in self
        _become(self, [(key, new if key == wanted else value) for key, value in _raw(self)])
        if is_new:
            _add(self, (wanted, new))

    def pop(self: Any, wanted: Any, default: Any = _NOTHING) -> Any:
        value = DictMethods.get(self, wanted, default)
        _become(self, [pair for pair in _raw(self) if pair[0] != wanted])
        return value

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if key not in self:
            _add(self, (key, default))
        return self[key]

    def update(self: Any, values: Any = (), **named: Any) -> None:
        for key, value in [*(values.items() if hasattr(values, "keys") else values), *_raw(named)]:
            self[key] = value

    def keys(self: Any) -> Any:
        return [key for key, _ in _raw(self)]

    def values(self: Any) -> Any:
        return (value for _, value in _raw(self))

    def items(self: Any) -> Any:
        return _raw(self)

    def copy(self: Any) -> Any:
        return _as(type(self), _raw(self))

    def __or__(self: Any, other: Any) -> Any:
        return {**self, **other}

    clear, __delitem__ = ListMethods.clear, pop


class CounterMethods(DictMethods):
    def __getitem__(self: Any, wanted: Any) -> Any:
        return DictMethods.get(self, wanted, 0)

    def update(self: Any, values: Any = ()) -> None:  # type: ignore[override]
        for key, count in values.items() if hasattr(values, "keys") else ((value, 1) for value in values):
            self[key] += count

    def most_common(self: Any, count: Any = None) -> Any:
        return _sorted(_raw(self), lambda pair: pair[1], True)[:count]

    __or__ = None  # type: ignore[assignment]


def _rises(bounds: Any) -> bool:
    return not _any(later < earlier for earlier, later in _side_by_side(bounds, bounds[1:]))


def repeated(values: Any, times: int) -> list[Any]:
    return [value for _ in range(times) for value in values]


def replaced(record: Any, **changes: Any) -> Any:
    return type(record)(**(dict(zip(record._fields, record, strict=True)) | changes))


def replaced_fields(record: Any, **changes: Any) -> Any:
    return type(record)(**({name: getattr(record, name) for name in type(record).__dataclass_fields__} | changes))


def matched(subject: Any, kind: type, positional: int, names: tuple[str, ...]) -> Any:
    """What a class pattern binds, or None."""
    if not isinstance(subject, kind):
        return None
    if positional and not hasattr(kind, "__match_args__"):
        return (subject,)
    return tuple([getattr(subject, name) for name in (*getattr(kind, "__match_args__", ())[:positional], *names)])


def matched_keys(subject: Any, keys: tuple[Any, ...]) -> Any:
    return None if _any(key not in subject for key in keys) else tuple([subject[key] for key in keys])


METHODS: dict[type, type] = {
    tuple: TupleMethods,
    list: ListMethods,
    SortedSet: SetMethods,
    dict: DictMethods,
    Counter: CounterMethods,
}
FUNCTIONS: dict[Any, Any] = {
    list: _list,
    tuple: lambda values=(): _as(tuple, _list(values)),
    set: _set,
    dict: _dict,
    Counter: _counter,
    range: Span,
    iter: _iter,
    next: _next,
    sum: _sum,
    min: _extreme(_lesser, operator.lt),
    max: _extreme(_greater, operator.gt),
    any: _any,
    all: lambda values: not _any(not value for value in values),
    sorted: _sorted,
    enumerate: _enumerate,
    zip: _zip,
    reversed: _reversed,
    map: _map,
    filter: lambda rule, values: (value for value in values if (value if rule is None else rule(value))),
    divmod: lambda a, b: (a // b, a % b),
    math.prod: _prod,
    math.isfinite: lambda value: abs(value) < math.inf,
    functools.reduce: _reduce,
    dataclasses.replace: replaced_fields,
    dict.fromkeys: lambda keys, value=None: _dict((key, value) for key in keys),
    itertools.chain: lambda *parts: (value for part in parts for value in part),
    itertools.pairwise: lambda values: _zip(items := _list(values), items[1:]),
    itertools.accumulate: _accumulate,
    itertools.combinations: _combinations,
    itertools.product: _product,
    bisect.bisect_right: lambda bounds, value: (
        _sum(value >= bound for bound in bounds) if _rises(bounds) else _next(())
    ),
    operator.invert: inverted,
}
