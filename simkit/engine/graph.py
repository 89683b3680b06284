"""A turn as operations on all trials. Each holds for the trials that its guard lets through."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NoReturn

LARGEST = 2**53
"""Whole numbers up to here are the same as integers and as floats. Larger ones are left to plain Python."""
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
_FOLDS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "and": operator.and_, "or": operator.or_}


class Kind(IntEnum):
    """A value's type. WHOLE is a yes/no in some trials and an int in others; NUMBER is a float in some."""

    BOOL = 0
    WHOLE = 1
    INT = 2
    NUMBER = 3
    FLOAT = 4

    def either(self, other: Kind) -> Kind:
        return self if self is other else Kind.WHOLE if max(self, other) <= Kind.INT else Kind.NUMBER


@dataclass(frozen=True)
class Place:
    """A spot in a game's code."""

    file: str
    line: int
    step: int = 0


class Guard:
    """The trials of `parent` for which `condition` holds."""

    def __init__(self, parent: Guard | None = None, condition: Any = True) -> None:
        self.parent, self.condition = parent, condition
        self.depth: int = parent.depth + 1 if parent else 0
        self.branches = 0
        self.leaked = False  # some of its trials have left it, as by an early return

    def is_within(self, outer: Guard) -> bool:
        guard: Any = self
        while guard.depth > outer.depth:
            guard = guard.parent
        return guard is outer


class Node:
    """A value for each trial, or with a `length` a list of them. `column` is set only on a constant."""

    __slots__ = ("args", "column", "data", "guard", "kind", "length", "op")

    def __init__(self, op: str, args: tuple[Node, ...], kind: Kind, guard: Guard, data: Any, length: int = 0) -> None:
        self.op, self.args, self.kind, self.guard, self.data, self.length = op, args, kind, guard, data, length
        self.column: Any = None

    def __bool__(self) -> NoReturn:
        raise TypeError("a rolled value reached code that cannot follow it")


def kind_of(value: Any) -> Kind | None:
    """None for what is no number."""
    if type(value) is Node:
        return value.kind
    if isinstance(value, int):
        return Kind.BOOL if type(value) is bool else Kind.INT if abs(value) <= LARGEST and _is_bare(value) else None
    return Kind.FLOAT if type(value) is float else None


def _is_bare(value: int) -> bool:
    return type(value) is int or type(value).__module__ == "simkit.plain.slips"


def is_constant(value: Any, number: Any) -> bool:
    return type(value) is not Node and value == number


class Graph:
    """Builds nodes in the order in which a trial would meet them. Plain numbers may stand in for nodes."""

    def __init__(self) -> None:
        self.root = self.guard = Guard()
        self.nodes: list[Node] = []
        self._known: dict[Any, Node] = {}

    def node(self, value: Any) -> Node:
        if type(value) is Node:
            return value
        kind, key = kind_of(value), (type(value), repr(value))
        assert kind is not None
        if key not in self._known:
            self._known[key] = Node("constant", (), kind, self.root, value)
            number = int(value) if kind is Kind.INT else value
            self._known[key].column = (number, number, number)
        return self._known[key]

    def source(self, op: str, key: Any, kind: Kind, length: int = 0) -> Node:
        """A value that is given before the turn begins."""
        return self._known.setdefault((op, key), Node(op, (), kind, self.root, key, length))

    def emit(self, op: str, args: Any, kind: Kind, data: Any = None, length: int = 0, once: bool = False) -> Node:
        """A new node, or unless it may only happen `once` an equal one that covers these trials."""
        args = tuple(map(self.node, args))
        key = None if once else (op, args, data, kind)
        if key and (known := self._known.get(key)) is not None and self.guard.is_within(known.guard):
            return known
        self.nodes.append(node := Node(op, args, kind, self.guard, data, length))
        if key:
            self._known[key] = node
        return node

    def test_for(self, node: Node, number: int) -> Any:
        """The node that asks whether `node` is this number, if there is one."""
        return self._known.get(("eq", (node, self.node(number)), None, Kind.BOOL))

    def arithmetic(self, op: str, left: Any, right: Any) -> Any:
        """`op` is named as in the `operator` module, or is min or max."""
        if type(left) is not Node and type(right) is not Node:
            return (_FOLDS.get(op) or getattr(operator, op))(left, right)
        kinds: Any = kind_of(left), kind_of(right)
        if op in COMPARISONS:
            return self.emit(op, (left, right), Kind.BOOL)
        if op in ("min", "max"):
            if left is right:
                return left
            return self.emit(op, (left, right), kinds[0].either(kinds[1]))
        if op in ("and", "or", "xor") and kinds == (Kind.BOOL, Kind.BOOL):
            return self.emit("ne", (left, right), Kind.BOOL) if op == "xor" else self._logic(op, left, right)
        if op in ("and", "or", "xor"):
            return self.emit("bit" + op, (left, right), Kind.WHOLE if max(kinds) <= Kind.WHOLE else Kind.INT)
        kind = Kind.FLOAT if op == "truediv" else max(Kind.INT, *kinds)
        if kind is Kind.INT and op == "mul" and (is_constant(left, 0) or is_constant(right, 0)):
            return 0
        if kind is Kind.INT and op in ("mul", "floordiv") and is_constant(right, 1):
            return self._sum("add", left, 0)
        if kind is Kind.INT and op == "mul" and is_constant(left, 1):
            return self._sum("add", right, 0)
        if kind is Kind.INT and op in ("add", "sub"):
            return self._sum(op, left, right)
        return self.emit(op, (left, right), kind)

    def _sum(self, op: str, left: Any, right: Any) -> Any:
        """A field stays apart from all that is added to it. That shows a counter for one, and keeps numbers small."""
        if op == "sub" and left is right:
            return 0
        if is_constant(right, 0) and kind_of(left) is Kind.INT:
            return left
        if op == "add" and is_constant(left, 0) and kind_of(right) is Kind.INT:
            return right
        if op == "add" and field_and_gain(left)[0] is None and field_and_gain(right)[0] is not None:
            left, right = right, left
        field, gain = field_and_gain(left)
        if field is None:
            return self.emit(op, (left, right), Kind.INT)
        if field_and_gain(right)[0] is None:
            return self._gained(field, self.arithmetic(op, gain, right))
        return self._gained(field, self.emit(op, (gain, right), Kind.INT))

    def _gained(self, field: Node, gain: Any) -> Node:
        return field if is_constant(gain, 0) else self.emit("add", (field, gain), Kind.INT, "gain")

    def _logic(self, op: str, left: Any, right: Any) -> Any:
        if type(left) is not Node:
            left, right = right, left
        if type(right) is not Node:
            return left if right == (op == "and") else right
        return left if left is right else self.emit(op, (left, right), Kind.BOOL)

    def both(self, left: Any, right: Any) -> Any:
        return self.arithmetic("and", left, right)

    def any_of(self, left: Any, right: Any) -> Any:
        return self.arithmetic("or", left, right)

    def negated(self, condition: Any) -> Any:
        if type(condition) is not Node:
            return not condition
        return condition.args[0] if condition.op == "not" else self.emit("not", (condition,), Kind.BOOL)

    def select(self, condition: Any, yes: Any, no: Any) -> Any:
        if type(condition) is not Node:
            return yes if condition else no
        kinds: Any = kind_of(yes), kind_of(no)
        if yes is no or (type(yes) is type(no) is not Node and repr(yes) == repr(no)):
            return yes
        if condition.op == "not":
            return self.select(condition.args[0], no, yes)
        kind, length = kinds[0].either(kinds[1]), getattr(yes, "length", 0)
        if kind is Kind.BOOL and not length:
            if type(no) is not Node:
                return self.any_of(self.negated(condition), yes) if no else self.both(condition, yes)
            if type(yes) is not Node:
                return self.any_of(condition, no) if yes else self.both(self.negated(condition), no)
        (field, ours), (other, theirs) = field_and_gain(yes), field_and_gain(no)
        if field is not None and field is other:
            return self._gained(field, self.select(condition, ours, theirs))
        return self.emit("select", (condition, yes, no), kind, length=length)


def field_and_gain(value: Any) -> tuple[Node | None, Any]:
    """For a state field plus something, the two. Otherwise no field."""
    if type(value) is Node and value.kind is Kind.INT and not value.length:
        if value.op == "field":
            return value, 0
        if value.op == "add" and value.data == "gain":
            field, gain = value.args
            return field, gain if gain.column is None else gain.data
    return None, None
