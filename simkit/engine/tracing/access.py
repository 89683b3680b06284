"""Attributes, items and iteration, for values that may differ between trials."""

import operator
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial, reduce
from inspect import getattr_static
from itertools import count
from types import FunctionType, MemberDescriptorType
from typing import Any

import numpy as np

from simkit.engine.graph import Kind, Node, kind_of
from simkit.engine.memory import MOST_CASES, Memory
from simkit.engine.tracing import library
from simkit.engine.tracing.lists import filled, is_full
from simkit.engine.tracing.operators import Operators, class_of, is_sequence
from simkit.engine.tracing.paths import Content, same
from simkit.engine.tracing.values import (
    SHARED,
    UNBOUND,
    Box,
    Choice,
    Generator,
    Method,
    Parent,
    Piece,
    Slot,
    Unreadable,
    Variant,
    are_alike_tuples,
    is_real,
    like,
)
from simkit.model import Array
from simkit.plain.copies import frozen, is_piece
from simkit.plain.running import as_rule, element, is_rule
from simkit.plain.spellings import NUMBER_METHODS, Number, SortedSet

_WIDEST_TABLE = 4096


class Access(Operators):
    def __init__(self, memory: Memory, variables: list[Array]) -> None:
        super().__init__(memory)
        self.variables = variables
        """The values that differ between the points of a sweep. The first is the point itself."""

    @abstractmethod
    def resume(self, generator: Generator, body: Callable[[Any], Any]) -> None: ...

    @abstractmethod
    def check_rounds(self, key: Any, rounds: int) -> None: ...

    def bound(self, value: Any) -> Any:
        """The value of a name. Trials in which it has none escape."""
        if type(value) is Choice and value.options and (key := self.memory.words.code(UNBOUND)) in value.options:
            self.escape_if(self.graph.arithmetic("eq", value.code, key))
            options = {code: option for code, option in value.options.items() if code != key}
            return Choice(value.code, options) if len(options) > 1 else next(iter(options.values()))
        return self.escape() if value is UNBOUND else value

    def attribute(self, value: Any, name: str) -> Any:
        kind = type(value)
        if kind is Piece and name in value.slots:
            return self.bound(self.narrowed(self.read(value.slots[name])))
        if kind is Choice:
            return self.on_choice(getattr, self.attribute, value, name)
        if name in NUMBER_METHODS and kind_of(value) is not None:
            return self.attribute(Piece(Number, self.path.guard, {"value": self.slot(value)}), name)
        if kind is Node:
            return self.request(getattr, [value, name])
        if kind is Box:
            return Method(getattr(library.METHODS[value.kind], name, None) or getattr(value.kind, name), value)
        if kind is slice:
            return getattr(value, name)
        if kind is Parent:
            order = self._class(value.receiver).__mro__
            found = next(vars(base)[name] for base in order[order.index(value.kind) + 1 :] if name in vars(base))
            return self._bind(found.func if type(found) is cached_property else found, value.receiver, found)
        if is_real(value):
            found = None if isinstance(value, type) else getattr_static(kind, name, None)
            if type(found) is property and is_rule(getattr(found.fget, "__module__", "builtins")):
                return self.call(found.fget, [value])
            return _real_attribute(value, name, found)
        return self._class(value) if name == "__class__" else self._inherited(value, name)

    def _class(self, value: Any) -> type:
        return value.kind if type(value) is Piece else class_of(value)

    def _inherited(self, value: Any, name: str) -> Any:
        found = getattr_static(self._class(value), name, UNBOUND)
        is_code = type(found) in (FunctionType, property, staticmethod, classmethod) or hasattr(found, "rule")
        if type(value) is Variant and not is_code:
            if name not in value.attributes:
                value.attributes[name] = self.unified([_real_attribute(each, name, found) for each in value.objects])
            return value.attributes[name]
        if isinstance(value, tuple) and name == "_replace":
            return Method(library.replaced, value)
        if isinstance(value, tuple) and not is_code:
            method = getattr(library.TupleMethods, name, None)
            return Method(method, value) if method else getattr(value, name)
        if type(found) is cached_property:
            self.store(value, name, result := self.call(found.func, [value]))
            return result
        if found is UNBOUND or type(found) is MemberDescriptorType:
            if method := self.special(value, "__getattr__"):
                return self.call(method, [value, name])
            raise AttributeError(name)
        return self._bind(found, value)

    def _bind(self, found: Any, receiver: Any, original: Any = None) -> Any:
        if type(found) is property or type(original) is cached_property:
            return self.call(found.fget if type(found) is property else found, [receiver])
        if type(found) in (staticmethod, classmethod):
            return found.__get__(None, self._class(receiver))
        return Method(found, receiver) if callable(found) and hasattr(type(found), "__get__") else found

    def unified(self, values: Sequence[Any]) -> Any:
        """One value that stands for each point's own."""
        first = values[0]
        kinds = {kind_of(value) for value in values} if kind_of(first) is not None else {None}
        if None not in kinds:
            if len(kinds) == 1 and values.count(first) == len(values):
                return first
            return self._variable(values, reduce(Kind.either, kinds))  # type: ignore[arg-type]
        if all(same(first, value) for value in values):
            return first
        if are_alike_tuples(values):
            return like(first, [self.unified(part) for part in zip(*values, strict=True)])
        if all(type(value) is type(first) for value in values):
            if type(first) in (list, dict) and all(len(value) == len(first) for value in values):
                if all(frozen(value) == frozen(first) for value in values):
                    return first
                lines = [tuple(value.items() if type(first) is dict else value) for value in values]
                return Box(type(first), Content(filled(self.unified(lines)), None))
            if hasattr(first, "__dict__") and is_rule(type(first).__module__):
                return Variant(values)
        codes = [self.memory.words.code(value) for value in values]
        options = dict(zip(codes, values, strict=True))
        return Choice(self._variable(codes, Kind.INT), options if len(options) <= MOST_CASES else None)

    def _variable(self, values: Sequence[Any], kind: Kind) -> Node:
        column = np.array(values, bool if kind is Kind.BOOL else np.int64 if kind <= Kind.INT else float)
        twins = (n for n, known in enumerate(self.variables) if known.dtype == column.dtype and (known == column).all())
        if (number := next(twins, None)) is None or kind in (Kind.WHOLE, Kind.NUMBER):
            number = len(self.variables)
            self.variables.append(column)
        return self.graph.source("variable", number, kind)

    def imported(self, value: Any) -> Any:
        """A real value as the trial's own copy."""
        if isinstance(value, tuple):
            return like(value, map(self.imported, value))
        if isinstance(value, np.ndarray | np.generic):
            return self.imported(value.tolist())
        kind = SortedSet if type(value) is set else type(value)
        if kind in library.METHODS:
            return self.box(kind, filled(map(self.imported, value.items() if isinstance(value, dict) else value)))
        if is_piece(kind):
            return Piece(kind, self.path.guard, {n: self.slot(self.imported(v)) for n, v in vars(value).items()})
        return value

    def set_attribute(self, target: Any, name: str, value: Any) -> None:
        if type(target) is Choice:
            self.cases(target, lambda option: self.set_attribute(option, name, value))
        elif type(target) is not Piece:
            raise Unreadable(SHARED)
        elif method := self.special(target, "__setattr__"):
            self.call(method, [target, name, value])
        else:
            self.store(target, name, value)

    def store(self, piece: Any, name: str, value: Any) -> None:
        if type(piece) is not Piece:
            raise Unreadable(SHARED)
        if name not in piece.slots and type(found := getattr_static(piece.kind, name, None)) is property:
            self.call(found.fset, [piece, value])
        else:
            self.write(piece.slots.setdefault(name, Slot(UNBOUND, piece.born)), value)

    def size(self, value: Any) -> Any:
        if type(value) is Choice:
            return self.on_choice(len, self.size, value, guess=Kind.INT)
        if method := self.special(value, "__len__"):
            return self.call(method, [value])
        return self.length(value) if type(value) is Box else len(value)

    def raw(self, values: Any) -> Any:
        """A set's members or a dict's pairs as a list."""
        if type(values) is Box:
            return Box(list, values.content)
        return tuple(values.items() if isinstance(values, Mapping) else values)

    def get_item(self, values: Any, index: Any) -> Any:
        if Choice in (type(values), type(index)):
            return self.on_choice(operator.getitem, self.get_item, values, index)
        if type(values) is Box and issubclass(values.kind, dict) and (place := self._key_place(values, index)) >= 0:
            return self.entries(values)[place][1][1]
        if method := self.special(values, "__getitem__"):
            return self.call(method, [values, index])
        if is_real(index) and (is_real(values) or isinstance(values, tuple)):
            found = element(values[index])
            return self.box(list, filled(found)) if type(index) is slice and type(found) is list else found
        if is_sequence(values) and type(index) is slice:
            entries = self.entries(values)
            is_known = is_real(index) and (is_full(entries) or (index.step is None and _is_from_front(index)))
            taken = (
                self.packed(entries)[index] if is_known else self.entries(self.call(library.sliced, [values, index]))
            )
            return self.sequence(list if issubclass(class_of(values), list) else tuple, taken)
        if isinstance(values, np.ndarray) and isinstance(index, tuple) and None not in map(kind_of, index):
            return reduce(self.get_item, index, values)
        if is_sequence(values) or (isinstance(values, str | range | np.ndarray) and kind_of(index) is not None):
            return self.item(values, index)
        if type(values) in (dict, frozendict) and type(index) is Node and (keys := _span(values, index)):
            self.escape_if(self.graph.negated(self.contains(values, index)))
            spare = next(iter(values.values()))
            return self.pick(self.graph.arithmetic("sub", index, keys.start), [values.get(key, spare) for key in keys])
        if type(values) in (dict, frozendict) and len(values) <= MOST_CASES:
            return self.call(library.DictMethods.__getitem__, [values, index])
        return self.request(operator.getitem, [values, index], guess=Kind.INT)

    def _key_place(self, box: Box, key: Any) -> int:
        """Where a dict holds this key in every trial; -1 if that is not plain, and -2 if it is in none."""
        if not is_real(key):
            return -1
        for place, (there, pair) in enumerate(self.entries(box)):
            if type(pair) is not tuple or not is_real(pair[0]):
                return -1
            if pair[0] == key:
                return place if there is True else -1
        return -2

    def _key_places(self, box: Any, keys: Choice) -> dict[int, int]:
        """By code, where a dict holds each option in every trial. Empty unless it holds them all."""
        if type(box) is not Box or not issubclass(box.kind, dict):
            return {}
        places = {code: self._key_place(box, key) for code, key in (keys.options or {}).items()}
        return places if min(places.values(), default=-1) >= 0 else {}

    def set_item(self, target: Any, index: Any, value: Any) -> None:
        if Choice in (type(target), type(index)):
            if type(target) is Choice:
                self.cases(target, lambda option: self.set_item(option, index, value))
            elif places := self._key_places(target, index):
                pairs = list(self.entries(target))
                for code, place in places.items():
                    key, held = pairs[place][1]
                    pairs[place] = True, (key, self.select(self.graph.arithmetic("eq", index.code, code), value, held))
                self.write(target.content, tuple(pairs))
            else:
                self.cases(index, lambda option: self.set_item(target, option, value))
        elif type(target) is Box and issubclass(target.kind, dict) and (place := self._key_place(target, index)) != -1:
            entries = self.entries(target)
            place = len(entries) if place < 0 else place
            self.write(target.content, (*entries[:place], (True, (index, value)), *entries[place + 1 :]))
        elif method := self.special(target, "__setitem__"):
            self.call(method, [target, index, value])
        elif type(target) is not Box or target.kind is not list:
            raise Unreadable(SHARED)
        elif type(index) is slice:
            self.call(library.set_slice, [target, index, value])
        else:
            self.put(target, index, value)

    def contains(self, values: Any, wanted: Any) -> Any:
        if type(values) is Choice or (type(wanted) is Choice and is_real(values)):
            return self.on_choice(operator.contains, self.contains, values, wanted, guess=Kind.BOOL)
        if method := self.special(values, "__contains__"):
            return self.truth(self.call(method, [values, wanted]))
        if is_real(values) and is_real(wanted):
            return wanted in values
        if type(values) is range:
            return self.contains(self.call(library.Span, [values.start, values.stop, values.step]), wanted)
        if is_real(values) and type(wanted) is Node and len(values) > 3 and (keys := _span(values, wanted)):
            at, index = self.graph.arithmetic, self.graph.arithmetic("sub", wanted, keys.start)
            inside = at("and", at("ge", index, 0), at("lt", index, len(keys)))
            return at("and", inside, self.pick(index, [key in values for key in keys]))
        if isinstance(values, str) or (is_real(values) and len(values) > MOST_CASES):
            return self.request(operator.contains, [values, wanted], guess=Kind.BOOL)
        is_set = type(values) is Box and values.kind is SortedSet
        return self.call(library.contains, [self.raw(values) if is_set else values, wanted])

    def iterate(self, values: Any, body: Callable[[Any], Any]) -> None:
        """Follow `body` for each value in turn. It raises `Ended` if no trial goes on to the next."""
        if type(values) is Choice:
            if values.options is None:
                return self.iterate(self.call(library.by_index, [self.request(tuple, [values], guess=None)]), body)
            # The options may share the loop's exits, which come together again behind it.
            return self.cases(values, lambda option: self.iterate(option, body))
        if type(values) is Generator:
            return self.resume(values, body)
        if method := self.special(values, "__iter__"):
            return self.iterate(self.call(method, [values]), body)
        if type(values) is Box:
            return self._iterate_box(values, body)
        if isinstance(values, Iterator):
            raise Unreadable("it takes values from an iterator that all trials share")
        for value in SortedSet(values) if type(values) is set else values:
            body(element(value))
        return None

    def _iterate_box(self, box: Box, body: Callable[[Any], Any]) -> None:
        if box.kind is SortedSet:
            return self.iterate(self.call(sorted, [self.raw(box)]), body)
        entries = self.spelt_out(content := self.read(box.content))
        first_length = len(entries)
        for place in count():
            if self.read(box.content) is not content:  # the loop changes its own list
                before, entries = entries, self.spelt_out(content := self.read(box.content))
                marks = [[there for there, _ in each[: len(before)]] for each in (before, entries)]
                if not (is_full(before) and is_full(entries)) and not all(map(operator.is_, *marks, strict=True)):
                    raise Unreadable("it removes from a list while looping over it")
            if place >= len(entries):
                return None
            if place >= first_length:
                self.check_rounds("growing", place - first_length)
            there, value = entries[place]
            step = partial(body, self.get_item(value, 0) if issubclass(box.kind, dict) else value)
            self.either(there, lambda: step() and None, lambda: None)  # noqa: B023

    def listed(self, values: Any) -> Any:
        """The entries that iterating gives."""
        if isinstance(values, tuple) or (type(values) is Box and values.kind in (list, tuple)):
            return self.entries(values)
        box = self.box(list)
        self.iterate(values, partial(self.append, box))
        return self.entries(box)

    def unpacked(self, values: Any, before: int, after: int | None = None) -> list[Any]:
        """So many values, and with `after` a list of the rest and then so many more."""
        if type(values) is Choice and values.options is None and after is None:
            self.escape_if(self.graph.arithmetic("ne", self.size(values), before))
            return [self.request(_nth, [values, place], guess=Kind.INT) for place in range(before)]
        box = self.box(list, self.packed(self.listed(values)))
        least, length = before + (after or 0), self.length(box)
        self.escape_if(self.graph.arithmetic("ne" if after is None else "lt", length, least))
        front = [value for _, value in self.entries(box)[:before]]
        if after is None:
            return front
        rest = self.get_item(box, slice(before, -after or None))
        return [*front, rest, *(self.item(box, place) for place in range(-after, 0))]


def _nth(values: Any, place: int) -> Any:
    return list(values)[place]


def _is_from_front(part: slice) -> bool:
    return (part.start or 0) >= 0 and (part.stop or 0) >= 0


def _span(keys: Any, index: Node) -> range | None:
    """The short range of whole numbers that holds all these keys, if there is one."""
    if index.kind > Kind.INT or any(type(key) is not int for key in keys) or not len(keys):
        return None
    return range(min(keys), max(keys) + 1) if max(keys) - min(keys) < _WIDEST_TABLE else None


def _real_attribute(value: Any, name: str, found: Any) -> Any:
    if type(found) is cached_property and name not in vars(value) and not found.func.__module__.startswith("simkit."):
        vars(value)[name] = as_rule(found.func)(value)
    return element(getattr(value, name))
