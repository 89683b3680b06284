"""Arithmetic, comparison, truth and type tests, for values that may differ between trials."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from types import FunctionType, GeneratorType, MethodType
from typing import Any

import numpy as np

from simkit.dice import Die
from simkit.engine.graph import COMPARISONS, Kind, Node, kind_of
from simkit.engine.memory import HINTS
from simkit.engine.tracing import library
from simkit.engine.tracing.lists import Lists, filled
from simkit.engine.tracing.requests import Request, shape_of
from simkit.engine.tracing.values import (
    SHARED,
    Box,
    Choice,
    Function,
    Generator,
    Method,
    Piece,
    Unreadable,
    Variant,
    is_real,
)
from simkit.plain import running
from simkit.plain.copies import is_piece
from simkit.plain.slips import Inverted

_MOST_OPTIONS, _WIDEST_TABLE = 40, 512
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
_TYPES: dict[Kind, list[type]] = {
    Kind.BOOL: [bool],
    Kind.WHOLE: [bool, int],
    Kind.INT: [int],
    Kind.NUMBER: [int, float],
    Kind.FLOAT: [float],
}
_STAND_INS: dict[type, type] = {Function: FunctionType, Method: MethodType, Generator: GeneratorType}
_LOOSE = "it needs to know a value whose type differs between trials"


def class_of(value: Any) -> type:
    """The class that a value has in a plain trial. It must be no node and no choice."""
    if type(value) in (Box, Piece):
        return range if value.kind is library.Span else value.kind
    return type(value.objects[0]) if type(value) is Variant else _STAND_INS.get(type(value), type(value))


def is_sequence(value: Any) -> bool:
    return type(value) is not Piece and issubclass(class_of(value), list | tuple)


class Operators(Lists, ABC):
    @abstractmethod
    def call(self, function: Any, values: Sequence[Any] = (), named: dict[str, Any] | None = None) -> Any: ...

    def request(self, function: Any, values: Sequence[Any], named: Any = None, slow: str = "", guess: Any = ...) -> Any:
        """The function's result, from calling it once for each distinct case."""
        holes: list[Node] = []
        shape = shape_of(self, (function, tuple(values), tuple((named or {}).items())), holes)
        if guess is ...:
            guess = None if any(isinstance(value, Die | str) or type(value) is Choice for value in values) else Kind.INT
        kind = HINTS.get(("kind", self.place, _name(function)), guess)
        request = Request(shape, kind, self.place, slow)
        node = self.graph.emit("request", holes, Kind.INT if kind is None else kind, (request, _name(function)))
        self.guesses += [] if kind is None else [node]
        return Choice(node, None) if kind is None else node

    def on_choice(self, function: Any, action: Callable[..., Any], *values: Any, guess: Any = None) -> Any:
        """`action` for each option of the first choice among the values, or else the real `function` on request."""
        place = next(place for place, value in enumerate(values) if type(value) is Choice)
        options = values[place].options
        is_test = options and guess is Kind.BOOL and is_real((*values[:place], *values[place + 1 :]))
        if is_test and (function is operator.is_ or all(map(is_real, options.values()))):
            with suppress(Exception):  # an option that fails is left to its own branch
                answers = {key: function(*values[:place], it, *values[place + 1 :]) for key, it in options.items()}
                if {*map(type, answers.values())} == {bool} and _are_distinct(options, values):
                    return self._one_of(values[place].code, answers)
        if (
            options
            and function is operator.getitem
            and place
            and is_real(values[0])
            and is_real(tuple(options.values()))
        ):
            with suppress(Exception):
                found = {key: running.element(values[0][option]) for key, option in options.items()}
                if max(found) - min(found) < _WIDEST_TABLE and len(found) > 3:
                    spare, keys = next(iter(found.values())), range(min(found), max(found) + 1)
                    index = self.graph.arithmetic("sub", values[place].code, keys.start)
                    return self.pick(index, [found.get(key, spare) for key in keys])
        is_wide = options is None or (len(options) > _MOST_OPTIONS and all(map(is_real, options.values())))
        if is_wide and not any(type(value) in (Box, Piece) for value in values):
            return self.request(function, values, guess=guess)
        return self.cases(values[place], lambda option: action(*values[:place], option, *values[place + 1 :]))

    def _one_of(self, code: Node, answers: dict[int, bool]) -> Any:
        rarer = 2 * sum(answers.values()) <= len(answers)
        tests = [self.graph.arithmetic("eq", code, key) for key, answer in answers.items() if answer is rarer]
        found = reduce(self.graph.any_of, tests, False)
        return found if rarer else self.graph.negated(found)

    def special(self, value: Any, name: str) -> Any:
        """The special method of this name, if it is one that the reader can follow."""
        if type(value) is Box:
            found = getattr(library.METHODS[value.kind], name, None)
        elif type(value) in (Piece, Variant) or is_piece(type(value)) or running.is_rule(type(value).__module__):
            found = getattr(value.kind if type(value) is Piece else class_of(value), name, None)
        else:
            return None
        return found if type(found) is FunctionType else None

    def truth(self, value: Any) -> Any:
        if type(value) is bool:
            return value
        match value:
            case Node():
                return value if value.kind is Kind.BOOL else self.graph.arithmetic("ne", value, 0)
            case Choice():
                return self.on_choice(bool, self.truth, value, guess=Kind.BOOL)
            case Box():
                return reduce(self.graph.any_of, [there for there, _ in self.entries(value)], False)
            case Generator():
                raise Unreadable("it asks whether an iterator is empty")
        method = self.special(value, "__bool__") or self.special(value, "__len__")
        return self.truth(self.call(method, [value])) if method else bool(value)

    def is_instance(self, value: Any, classes: Any) -> Any:
        if type(value) is Choice:
            answer = self.on_choice(isinstance, self.is_instance, value, classes, guess=Kind.BOOL)
            return answer if value.options else self._expected(answer, (repr(classes), _depth(value.code)))
        if type(value) is not Node:
            return isinstance(value, classes) if is_real(value) else issubclass(class_of(value), classes)
        answers = {issubclass(kind, classes) for kind in ([Inverted] if value.op == "invert" else _TYPES[value.kind])}
        if len(answers) > 1:
            raise Unreadable(_LOOSE)
        return answers.pop()

    def _expected(self, answer: Any, key: Any) -> Any:
        """A word's class is nearly always the same in all trials: at first no, then yes, and only then either."""
        hint = ("class", self.place, key)
        if (had := HINTS.get(hint, 0)) > 1:
            return answer
        self.escape_if(self.graph.negated(answer) if had else answer, "", hint, had)
        return bool(had)

    def type_of(self, value: Any) -> Any:
        if type(value) is Choice:
            return self.on_choice(type, self.type_of, value)
        if type(value) is Node and len(_TYPES[value.kind]) > 1:
            raise Unreadable(_LOOSE)
        return _TYPES[value.kind][0] if type(value) is Node else class_of(value)

    def is_same(self, left: Any, right: Any) -> Any:
        if Choice in (type(left), type(right)) and left is not right:
            return self.on_choice(operator.is_, self.is_same, left, right, guess=Kind.BOOL)
        kinds = {kind_of(left), kind_of(right)}
        if left is right or Node not in (type(left), type(right)) or None in kinds:
            return left is right
        if kinds & {Kind.WHOLE, Kind.NUMBER}:
            raise Unreadable(_LOOSE)
        return len(kinds) == 1 and self.graph.arithmetic("eq", left, right)

    def unary(self, name: str, value: Any) -> Any:
        """`name` is neg, pos, abs or invert."""
        function = running.invert if name == "invert" else getattr(operator, name)
        if type(value) is Choice:
            return self.on_choice(function, lambda option: self.unary(name, option), value)
        if type(value) is not Node:
            method = self.special(value, f"__{name}__")
            return self.call(method, [value]) if method else function(value)
        if name == "invert":
            if value.kind not in (Kind.BOOL, Kind.INT):
                raise Unreadable(_LOOSE)
            return self.graph.negated(value) if value.kind is Kind.BOOL else self.graph.emit(name, [value], Kind.INT)
        if name == "pos":
            return self.graph.arithmetic("add", value, 0)
        return self.graph.emit(name, [value], max(value.kind, Kind.INT))

    def binary(self, name: str, left: Any, right: Any, in_place: bool = False) -> Any:
        """`name` is as in the `operator` module, without a closing underscore."""
        function = getattr(operator, name, None) or getattr(operator, f"{name}_")
        if kind_of(left) is not None and kind_of(right) is not None:
            return self._numeric(name, function, left, right)
        if name in ("eq", "ne") and _are_texts(left) and _are_texts(right):
            return self.graph.arithmetic(name, left.code, right.code)
        if Choice in (type(left), type(right)):
            guess = Kind.BOOL if name in COMPARISONS else None
            return self.on_choice(function, lambda a, b: self.binary(name, a, b, in_place), left, right, guess=guess)
        mirrored = _MIRRORED.get(name, f"r{name}")
        tried = [(f"i{name}", left, right)] * in_place + [(name, left, right), (mirrored, right, left)]
        for method_name, receiver, other in tried:
            if method := self.special(receiver, f"__{method_name}__"):
                if in_place and type(receiver) is Box:
                    break
                if (result := self.call(method, [receiver, other])) is not NotImplemented:
                    return result
        if name == "ne" and (self.special(left, "__eq__") or self.special(right, "__eq__")):
            return self.graph.negated(self.truth(self.binary("eq", left, right)))
        if in_place and class_of(left).__hash__ is None:
            return self._changed(name, left, right)
        if is_real(left) and is_real(right):
            result = running.element(function(left, right))
            return self.box(list, filled(result)) if type(result) is list else result
        return self._mixed(name, function, left, right)

    def _changed(self, name: str, left: Any, right: Any) -> Any:
        if type(left) is not Box:
            raise Unreadable(SHARED)
        if name == "add" and left.kind is list:
            self.call(library.ListMethods.extend, [left, right])
        elif type(result := self.binary(name, left, right)) is Box:
            self.write(left.content, self.read(result.content))
        else:
            raise Unreadable("it changes a collection by an operator that the engine does not know")
        return left

    def _mixed(self, name: str, function: Any, left: Any, right: Any) -> Any:
        both = is_sequence(left) and is_sequence(right)
        alike = both and issubclass(class_of(left), list) == issubclass(class_of(right), list)
        kind = list if issubclass(class_of(left if is_sequence(left) else right), list) else tuple
        if name in ("eq", "ne"):
            classes = class_of(left), class_of(right)
            if alike:
                equal = self.call(library.is_equal, [left, right])
            elif (
                any(issubclass(each, dict | set | frozenset | np.ndarray | range) for each in classes)
                or Node in classes
                and any(hasattr(each, "__float__") for each in classes)
            ):
                equal = self.request(operator.eq, [left, right], guess=Kind.BOOL)
            else:
                equal = left is right
            return equal if name == "eq" else self.graph.negated(self.truth(equal))
        if alike and name in COMPARISONS:
            return self.call(library.compared, [function, left, right])
        if alike and name == "add":
            return self.sequence(kind, self.entries(left) + self.entries(right))
        if name == "mul" and (is_sequence(left) or is_sequence(right)):
            values, times = (left, right) if is_sequence(left) else (right, left)
            repeated = self.call(library.repeated, [values, times])
            return self.sequence(kind, self.entries(repeated))
        return self.request(function, [left, right], guess=Kind.BOOL if name in COMPARISONS else ...)

    def sequence(self, kind: type, entries: Any) -> Any:
        if kind is tuple and all(there is True for there, _ in entries):
            return tuple(value for _, value in entries)
        return self.box(kind, entries)

    def _numeric(self, name: str, function: Any, left: Any, right: Any) -> Any:
        if Node not in (type(left), type(right)):
            return running.joined(function, left, right) if name in ("and", "or") else function(left, right)
        graph, kinds = self.graph, {kind_of(left), kind_of(right)}
        whole = not kinds & {Kind.NUMBER, Kind.FLOAT}
        if name in COMPARISONS:
            if any(getattr(side, "op", "") in ("bitand", "bitor") and _has_yes_no(side) for side in (left, right)):
                self.escape()
        elif name in ("truediv", "floordiv", "mod"):
            self.escape_if(graph.arithmetic("eq", right, 0))
        elif name == "pow" and whole and type(right) is int and 0 <= right <= 4:
            return reduce(lambda total, _: graph.arithmetic("mul", total, left), range(right), 1)
        elif name not in ("add", "sub", "mul") and not (name in ("and", "or", "xor") and whole):
            return self.request(function, [left, right], guess=Kind.INT if whole else Kind.FLOAT)
        return graph.arithmetic(name, left, right)

    def extreme(self, name: str, first: Any, second: Any) -> Any:
        """min or max of two values."""
        if kind_of(first) is not None and kind_of(second) is not None:
            return self.graph.arithmetic(name, first, second)
        beats = self.truth(self.binary("lt" if name == "min" else "gt", second, first))
        return self.select(beats, second, first)

    def rounded(self, function: Any, value: Any, *more: Any) -> Any:
        """`function` is int, float, round, or floor, ceil, trunc or sqrt from math."""
        if type(value) is Choice and not more:
            return self.on_choice(function, lambda option: self.rounded(function, option), value, guess=Kind.INT)
        if is_real((value, *more)):
            return function(value, *more)
        if type(value) is not Node or more:
            return self.request(function, [value, *more], guess=Kind.FLOAT)
        if function is float or function.__name__ == "sqrt":
            self.escape_if(function is not float and self.graph.arithmetic("lt", value, 0))
            return self.graph.emit(function.__name__, [value], Kind.FLOAT)
        if value.kind <= Kind.INT:
            return self.graph.arithmetic("add", value, 0)
        return self.graph.emit("trunc" if function is int else function.__name__, [value], Kind.INT)


def _are_distinct(options: dict[int, Any], values: Sequence[Any]) -> bool:
    """Whether no option that differs between trials could be one of the other values."""
    is_word = all(kind_of(value) is None for value in values)
    return all(is_real(option) or (is_word and type(option) is not Choice) for option in options.values())


def _are_texts(value: Any) -> bool:
    """Whether it is a choice among words that are equal only if their codes are."""
    options = value.options if type(value) is Choice else None
    return bool(options) and all(option is None or type(option) is str for option in (options or {}).values())


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.args), default=0) if node.op == "request" else 0


def _has_yes_no(node: Node) -> bool:
    return sorted(side.kind for side in node.args) == [Kind.BOOL, Kind.INT]


def _name(function: Any) -> str:
    return getattr(function.function if type(function) is Method else function, "__name__", "")
