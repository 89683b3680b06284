"""Calls: into the functions that the reader can follow, and on request for all others."""

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum, Flag
from functools import cached_property, partial, reduce
from inspect import getattr_static
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

import numpy as np

from simkit.engine.graph import COMPARISONS, Kind, Node, kind_of
from simkit.engine.tracing import library
from simkit.engine.tracing.instructions import Instructions
from simkit.engine.tracing.lists import filled
from simkit.engine.tracing.operators import class_of
from simkit.engine.tracing.requests import called
from simkit.engine.tracing.values import (
    SHARED,
    UNBOUND,
    Box,
    Choice,
    Function,
    Generator,
    Method,
    Parent,
    Piece,
    Slot,
    Unreadable,
    is_real,
)
from simkit.errors import RuleError, at_line
from simkit.plain import rows
from simkit.plain.copies import is_frozen_record, is_piece
from simkit.plain.rows import Row
from simkit.plain.running import is_rule, unhooked
from simkit.plain.slips import CHANCE, is_chance
from simkit.plain.spellings import SPELLINGS

_READABLE = tuple(
    f"simkit.{module}"
    for module in ("plain.rows", "plain.spellings", "engine.tracing.library", "dice.deck", "dice.faces", "model.")
)
_UNREADABLE = ("simkit.model.base", "simkit.model.parameters")
_QUICK = (range, min, max, sum, any, all, tuple, divmod, math.prod)
_FRESH = ("copy", "split", "tolist", "deepcopy")
_LONGEST_ITERATOR = 10_000
_BINARY = (*COMPARISONS, "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and_", "or_", "xor")


def _is_readable(module: str) -> bool:
    return is_rule(module) or (module.startswith(_READABLE) and module not in _UNREADABLE)


class Calls(Instructions):
    @cached_property
    def known(self) -> dict[Any, Callable[..., Any]]:
        """The functions that the reader works out itself."""
        rounders = (int, float, round, math.floor, math.ceil, math.trunc, math.sqrt)
        return {
            **{getattr(operator, name): partial(self.binary, name.rstrip("_")) for name in _BINARY},
            **{function: partial(self.rounded, function) for function in rounders},
            **dict.fromkeys((print, breakpoint), lambda *_, **__: None),
            abs: partial(self.unary, "abs"),
            bool: self.truth,
            len: self.size,
            isinstance: self.is_instance,
            type: self.type_of,
            super: Parent,
            callable: lambda value: type(value) in (Function, Method) or callable(value),
            getattr: self._get,
            hasattr: lambda value, name: self.graph.negated(self.is_same(self._get(value, name, UNBOUND), UNBOUND)),
            setattr: lambda target, name, value: self._named_by(name, lambda it: self.set_attribute(target, it, value)),
            object.__setattr__: self.store,
            object.__init__: lambda _: None,
            operator.neg: partial(self.unary, "neg"),
            operator.not_: lambda value: self.graph.negated(self.truth(value)),
            operator.getitem: self.get_item,
            partial: lambda function, *values: reduce(Method, values, function),
            frozendict: lambda values=(): frozendict(pair for _, pair in self.entries(self.raw(values))),
            rows.listed: self._listed,
            library._list: self._list,
            rows.kept: self._kept,
            Row.__getitem__: self._get_in_row,
            Row.__setitem__: self._set_in_row,
            Row.copy: lambda row: self._kept(row, None, "") if self._block_in(row) else self._enter(Row.copy, row),
            library._add: self.append,
            library._raw: self.raw,
            library._become: self._become,
            library._as: lambda kind, items: self.sequence(kind, self.entries(items)),
            library._backwards: lambda values: self.box(list, self.listed(values)[::-1]),
            library._side_by_side: lambda *lists: self.box(list, self._side_by_side(lists)),
            library._indexable: self._indexable,
            library._line: self._line,
            library._ordered: self._ordered,
            library._lesser: partial(self.extreme, "min"),
            library._greater: partial(self.extreme, "max"),
            library._may_be_float: lambda value: (kind_of(value) or 0) >= Kind.NUMBER,
        }

    def call(self, function: Any, values: Sequence[Any] = (), named: dict[str, Any] | None = None) -> Any:
        kind, named = type(function), named or {}
        if kind is Method:
            return self.call(function.function, (function.receiver, *values), named)
        if kind is MethodType and not is_chance(function):
            return self.call(function.__func__, (function.__self__, *values), named)
        if kind is Function:
            return self.enter(function, values, named)
        if kind is partial:
            return self.call(function.func, (*function.args, *values), function.keywords | named)
        if kind is Choice and (function.options or any(type(value) is Piece for value in values)):
            return self.cases(function, lambda option: self.call(option, values, named))
        if isinstance(function, Hashable):
            if function in self.known:
                return self.known[function](*values, **named)
            if function in SPELLINGS:
                return self.call(SPELLINGS[function], values, named)
            if function in library.FUNCTIONS and not (function in _QUICK and _are_plain((*values, *named.values()))):
                return self.call(library.FUNCTIONS[function], values, named)
        if kind is FunctionType and _is_readable(function.__globals__.get("__name__") or ""):
            return self.enter(_opened(function), values, named)
        if isinstance(function, type) and (made := self._constructed(function, values, named)) is not None:
            return made
        if method := self.special(function, "__call__"):
            return self.call(method, (function, *values), named)
        return self._foreign(function, values, named)

    def _constructed(self, kind: type, values: Sequence[Any], named: dict[str, Any]) -> Any:
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return kind(*values, **named)
        if issubclass(kind, Enum) and not issubclass(kind, Flag) and not is_real(tuple(values)):
            return self.get_item({member.value: member for member in kind}, *values)
        is_record = is_frozen_record(kind) and _is_readable(kind.__module__) and not is_real((*values, *named.values()))
        if not (is_record or is_piece(kind) or kind.__module__ == "simkit.plain.spellings"):
            return None
        piece = Piece(kind, self.path.guard)
        self.call(kind.__init__, (piece, *values), named)  # type: ignore[misc]
        return piece

    def _foreign(self, function: Any, values: Sequence[Any], named: dict[str, Any]) -> Any:
        name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
        if is_chance(function):
            raise RuleError(at_line(self.place.file, self.place.line, CHANCE))
        if type(function) in (operator.itemgetter, operator.attrgetter) and len(keys := function.__reduce__()[1]) == 1:
            return (self.get_item if type(function) is operator.itemgetter else self.attribute)(values[0], keys[0])
        if is_real((function, *values, *named.values())):
            result = called(function, values, named)
            if isinstance(result, Iterator):
                if len(result := tuple(islice(result, _LONGEST_ITERATOR))) == _LONGEST_ITERATOR:
                    raise Unreadable("it uses an endless iterator")
                return self.call(iter, [result])
            if type(result) is Row:
                return self.imported(result)
            return self.call(type(result), [result]) if name in _FRESH and type(result) in (list, dict, set) else result
        if type(function) is BuiltinFunctionType and type(owner) in (list, tuple, dict, frozendict):
            methods = library.TupleMethods if isinstance(owner, list | tuple) else library.DictMethods
            if name == "get" and len(values) <= 2:
                key, default = (*values, None)[:2]
                return self.either(self.contains(owner, key), lambda: self.get_item(owner, key), lambda: default)
            if name in ("count", "index") and len(values) == 1:
                return self.call(getattr(methods, name), (owner, *values))
            raise Unreadable(SHARED)
        return self._requested(function, name, values, named)

    def _requested(self, function: Any, name: str, values: Sequence[Any], named: dict[str, Any]) -> Any:
        module = getattr(function, "__module__", None) or "builtins"
        if hasattr(function, "yes_no") or module.startswith("simkit.dice") or type(function) is Choice:
            return self.request(function, values, named, guess=None)
        if module == "math":
            values = [self.rounded(float, value) if kind_of(value) is Kind.NUMBER else value for value in values]
        values = [self.box(list, self.listed(value)) if type(value) is Generator else value for value in values]
        is_text = function is str or isinstance(getattr(function, "__self__", None), str)
        slow = "" if is_text else f"{name or 'this'}() is a library's, and is called once for each distinct case"
        return self.request(function, values, named, slow, None if is_text else Kind.FLOAT if module == "math" else ...)

    def _named_by(self, name: Any, action: Callable[[str], Any]) -> Any:
        return self.cases(name, action) if type(name) is Choice else action(name)

    def _get(self, value: Any, name: Any, *default: Any) -> Any:
        if type(name) is Choice or (default and type(value) is Choice):
            if type(name) is Choice:
                return self.cases(name, lambda option: self._get(value, option, *default))
            return self.cases(value, lambda option: self._get(option, name, *default))
        if default and type(value) is Piece and name not in value.slots:
            return default[0] if getattr_static(value.kind, name, UNBOUND) is UNBOUND else self.attribute(value, name)
        if default and type(value) is not Piece and not hasattr(_sample(value), name):
            return default[0]
        return self.attribute(value, name)

    def _enter(self, function: Any, *values: Any) -> Any:
        return self.enter(_opened(function), values, {})

    def _block_in(self, value: Any) -> list[Node]:
        """The one node that holds this whole list, if there is one. Copying it need not spell it out."""
        box = self.attribute(value, "items") if type(value) is Piece and issubclass(value.kind, Row) else value
        return [content] if type(box) is Box and type(content := self.read(box.content)) is Node else []

    def _listed(self, values: Any) -> Any:
        if type(values) is Choice and values.options:
            # A copy is one list whichever it came from, or each assignment under an `if` would double the options.
            box = self.box(list)
            self.cases(values, lambda option: self._become(box, self._listed(option)))
            return box
        return self.box(list, *block) if (block := self._block_in(values)) else self._enter(rows.listed, values)

    def _list(self, values: Any = ()) -> Any:
        return self.box(list, *self._block_in(values) or [self.listed(values)])

    def _kept(self, value: Any, kind: Any, name: str) -> Any:
        if (block := self._block_in(value)) and (kind is None or block[0].kind is kind_of(kind())):
            return self.call(Row, [self.box(list, *block), kind, name])
        if kind_of(value) is not None and (kind is None or kind_of(value) is kind_of(kind())):
            return value
        return self._enter(rows.kept, value, kind, name)

    def _get_in_row(self, row: Any, index: Any) -> Any:
        if kind_of(index) is Kind.INT:  # as the method does, in a tenth of the reading
            return self.get_item(self.attribute(row, "items"), index)
        return self._enter(Row.__getitem__, row, index)

    def _set_in_row(self, row: Any, index: Any, value: Any) -> None:
        is_whole = type(index) is slice and is_real(index) and index == slice(None) and self._block_in(value)
        if not (is_whole or kind_of(index) is Kind.INT) or not (name := self.attribute(row, "name")):
            return self._enter(Row.__setitem__, row, index, value)
        items, value = self.attribute(row, "items"), self._kept(value, self.attribute(row, "kind"), name)
        return self._become(items, self.attribute(value, "items")) if is_whole else self.set_item(items, index, value)

    def _become(self, box: Any, items: Box) -> None:
        if type(box) is not Box:
            raise Unreadable(SHARED)
        self.write(box.content, self.read(items.content))

    def _indexable(self, values: Any) -> Any:
        if type(values) is Piece and issubclass(values.kind, Row):
            return self._indexable(self.attribute(values, "items"))
        if isinstance(values, tuple) or (type(values) is Box and values.kind in (list, tuple)):
            return values
        nodes = len(self.graph.nodes)
        entries = self.listed(values)
        if type(values) is Generator and any(node.op == "roll" for node in self.graph.nodes[nodes:]):
            raise Unreadable("it zips a generator that rolls dice")
        return self.box(list, entries)

    def _side_by_side(self, lists: Sequence[Any]) -> Any:
        columns = [self.packed(self.entries(self._indexable(values))) for values in lists]
        return tuple(
            (reduce(self.graph.both, [there for there, _ in line]), tuple(value for _, value in line))
            for line in zip(*columns, strict=False)
        )

    def _line(self, lists: Box, place: int) -> Any:
        columns = [self.packed(self.entries(values)) for _, values in self.entries(lists)]
        if not columns or any(place >= len(column) for column in columns):
            return None
        there = reduce(self.graph.both, [column[place][0] for column in columns])
        return self.either(there, lambda: tuple(column[place][1] for column in columns), lambda: None)

    def _ordered(self, items: Box, keys: Box | None, reverse: bool) -> Box:
        entries = self.entries(items)
        if keys is None and all(there is True and is_real(value) for there, value in entries):
            return self.box(list, filled(sorted([value for _, value in entries], reverse=reverse)))
        if keys is None and (numbers := self.sorted_numbers(entries, reverse)) is not None:
            return self.box(list, numbers)
        packed = self._side_by_side([keys or items, items])
        pairs = [pair for _, pair in packed]
        for top, (there, _) in enumerate(packed):  # an insertion sort, which is stable as Python's is
            for place in reversed(range(top)):
                early, late = pairs[place : place + 2]
                test = partial(self.binary, "lt", *((early[0], late[0]) if reverse else (late[0], early[0])))
                if (swap := self.either(there, lambda: self.truth(test()), lambda: False)) is False:  # noqa: B023
                    break
                pairs[place : place + 2] = self.select(swap, late, early), self.select(swap, early, late)
        return self.box(list, tuple((there, pair[1]) for (there, _), pair in zip(packed, pairs, strict=True)))


def _sample(value: Any) -> Any:
    """A real object with the same attributes."""
    if is_real(value):
        return value
    return value.objects[0] if hasattr(value, "objects") else 0 if kind_of(value) is not None else class_of(value)


def _are_plain(values: Sequence[Any]) -> bool:
    return all(is_real(value) and not callable(value) and not isinstance(value, np.ndarray) for value in values)


def _opened(function: FunctionType) -> Function:
    closure = []
    for cell in function.__closure__ or ():
        try:
            closure.append(Slot(cell.cell_contents, None))
        except ValueError:
            closure.append(Slot(UNBOUND, None))
    defaults = function.__defaults__ or (), function.__kwdefaults__ or {}
    return Function(unhooked(function.__code__), function.__globals__, *defaults, closure)
