"""Rolls and batched methods, which the reader leaves to the driver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from simkit.dice import Die, Recipe, notation
from simkit.engine.graph import Graph, Guard, Kind, Node, Place, kind_of
from simkit.engine.memory import HINTS, Memory
from simkit.engine.tracing.calls import Calls
from simkit.engine.tracing.lists import filled
from simkit.engine.tracing.paths import Path
from simkit.engine.tracing.requests import Request, shape_of
from simkit.engine.tracing.values import Box, Choice, Piece, Slot, Unreadable, Variant, is_real, like
from simkit.model import Array, Compound, Model, Roll, State
from simkit.model.batches import Batch, Batched
from simkit.model.compound import Subgame, outcome
from simkit.plain.copies import frozen
from simkit.plain.rows import Row
from simkit.plain.running import as_rule

_KINDS = {"b": Kind.BOOL, "i": Kind.INT, "u": Kind.INT, "f": Kind.FLOAT}


class ReadersRoll(Roll):
    rolled_by_reader = True


@dataclass(frozen=True, eq=False)
class Procedure:
    """A compound die: a graph of its own, from the values that it reads to its parts."""

    nodes: list[Node]
    inputs: list[Node]
    outputs: list[Node]


@dataclass(frozen=True)
class Throw:
    """A roll's label and die. A die with several parts gives its face, from which each part is then read."""

    label: str
    die: Any
    parts: int = 1
    place: Place = field(default=Place("", 0), compare=False)


@dataclass(frozen=True, eq=False)
class BatchCall:
    """`arguments` say which nodes make up each one, and `form` what it is expected to return."""

    rule: Batched
    arguments: tuple[Any, ...]
    form: Any
    hint: Any


def _itself(value: Any) -> Any:
    return value


class Reader(Calls):
    def __init__(self, memory: Memory, variables: list[Array]) -> None:
        super().__init__(memory, variables)
        self._uses: dict[str | None, Slot] = {}

    @cached_property
    def known(self) -> dict[Any, Callable[..., Any]]:
        return super().known | {
            as_rule: _itself,
            Roll.result: self._result,
            Roll.nothing: self._nothing,
            Roll.among: self._among,
            Model.phases: lambda model: (self.attribute(model, "turn"),),
            Model.done: lambda *_: False,
        }

    def call(self, function: Any, values: Sequence[Any] = (), named: dict[str, Any] | None = None) -> Any:
        if isinstance(function, Batched):
            return self._batched(function, values)
        if isinstance(function, Compound):
            return Piece(Recipe, self.path.guard, {"maker": self.slot(function), "arguments": self.slot(tuple(values))})
        return super().call(function, values, named)

    def word(self, value: Any) -> Any:
        """The number that stands for any value among the job's words."""
        if is_real(value):
            return self.memory.words.code(value)
        if type(value) is Choice and all(map(is_real, (value.options or {}).values())):
            return value.code
        HINTS["kind", self.place, _itself.__name__] = None
        return self.request(_itself, [value]).code

    def _use(self, label: str | None) -> Any:
        """How often this trial has rolled the label in this turn."""
        slot = self._uses.setdefault(label, Slot(0, self.graph.root))
        self.write(slot, self.graph.arithmetic("add", earlier := self.read(slot), 1))
        return earlier

    def _result(self, roll: Piece, label: Any, die: Any) -> Any:
        if type(label) is Choice:
            return self.cases(label, lambda option: self._result(roll, option, die))
        if not isinstance(label, str) or type(die) in (int, float):
            raise TypeError("a roll takes a label and a die")
        if _is_several_kinds(die):
            return self.cases(die, lambda option: self._result(roll, label, option))
        if hasattr(die.kind if type(die) is Piece else type(die), "rolled"):
            return self.call(self.attribute(die, "rolled"), [roll, label])
        source, holes, parts, kind = self._source(die)
        throw = Throw(label, source, len(parts), self.place)
        node = self.graph.emit("roll", [self._use(label), *holes], kind, throw, once=True)
        if len(parts) == 1:
            return node
        return outcome(parts, [self.graph.emit("part", [node], Kind.INT, (throw, n)) for n in range(len(parts))])

    def _source(self, die: Any) -> tuple[Any, Sequence[Node], tuple[str, ...], Kind]:
        if isinstance(die, str | Die):
            die = notation(die) if isinstance(die, str) else die
            return die, (), ("value",), Kind.BOOL if die.yes_no else Kind.INT
        holes: list[Node] = []
        if recipe := self._recipe(die):
            maker, arguments = recipe
            if not isinstance(maker, Subgame):
                procedure = self._procedure(maker, arguments)
                return procedure, procedure.inputs, maker.parts, Kind.INT
            shape = shape_of(self, (maker, arguments, ()), holes)
            return Request(shape), holes, maker.parts, Kind.INT
        node = die.code if type(die) is Choice and die.options is None else die
        if type(node) is Node and node.op == "request":
            return Request(node.data[0].shape), node.args, ("value",), self._kind(die)
        shape = shape_of(self, (_itself, (die,), ()), holes)
        return Request(shape), holes, ("value",), self._kind(die)

    def _recipe(self, die: Any) -> Any:
        if isinstance(die, Recipe):
            return die.maker, die.arguments
        is_recipe = type(die) is Piece and die.kind is Recipe
        return is_recipe and (self.attribute(die, "maker"), self.attribute(die, "arguments"))

    def _kind(self, die: Any) -> Kind:
        is_chance = type(die) is Choice and die.code.op == "request" and die.code.data[1] == "chance"
        return HINTS.get(("die", self.place), Kind.BOOL if is_chance else Kind.INT)

    def _nothing(self, roll: Piece, die: Any) -> Any:
        if _is_several_kinds(die):
            return self.cases(die, lambda option: self._nothing(roll, option))
        if hasattr(die.kind if type(die) is Piece else type(die), "rolled"):
            return self.call(self.attribute(die, "unrolled"))
        if recipe := self._recipe(die):
            return outcome(recipe[0].parts, [0] * len(recipe[0].parts))
        if isinstance(die, str | Die):
            return False if (notation(die) if isinstance(die, str) else die).yes_no else 0
        return False if getattr(die, "yes_no", False) or self._kind(die) is Kind.BOOL else 0

    def _among(self, _: Piece, label: str, counts: Any) -> Node:
        values = [value for _, value in self.entries(counts)]
        return self.graph.emit("among", [self._use(label), *values], Kind.INT, Throw(label, None), once=True)

    def _opaque(self, value: Any) -> Any:
        """An argument whose making a compound cannot look into, so that it is solved for the value alone."""
        if type(value) is Node:
            return self.graph.emit("same", [value], value.kind)
        if type(value) is Choice:
            return Choice(self._opaque(value.code), value.options)
        return like(value, map(self._opaque, value)) if isinstance(value, tuple) else value

    def _procedure(self, compound: Compound, arguments: tuple[Any, ...]) -> Procedure:
        arguments = self._opaque(arguments)
        outer = self.graph, self.path, self._uses
        self.graph, self._uses = Graph(), {}
        self.follow(Path(self.graph.root, self.path.written.copy(), {}))
        roll = Piece(ReadersRoll, self.path.guard)  # a die has no player
        try:
            arrivals = self.attempt(lambda: self.call(Compound.played, [compound, roll, arguments]))
            nodes, outputs = self.graph.nodes, [self.graph.node(value) for _, values in arrivals for value in values]
        finally:
            self.graph, path, self._uses = outer
            self.follow(path)
        if not arrivals:
            self.escape(next((node.data.why for node in nodes if node.op == "escape" and node.data.why), ""))
        own = set(nodes)
        read = [*outputs, *(guard for node in nodes for guard in conditions_of(node.guard)), *_args(nodes)]
        return Procedure(nodes, [node for node in dict.fromkeys(read) if node not in own and not node.column], outputs)

    def _batched(self, rule: Batched, values: Sequence[Any]) -> Any:
        if words := [place for place, value in enumerate(values) if type(value) is Choice and not self._array(value)]:
            before, word, after = values[: words[0]], values[words[0]], values[words[0] + 1 :]
            return self.cases(word, lambda option: self._batched(rule, [*before, option, *after]))
        nodes: list[Any] = []
        arguments = tuple(self._batch_argument(value, nodes) for value in values)
        sizes = [
            part if part[0] != "real" else frozen(part[1]) for part in arguments if not isinstance(part[-1], Model)
        ]
        hint = ("returns", rule.rule.__code__, *sizes)
        call = BatchCall(rule, arguments, HINTS[hint] if hint in HINTS else _probed(rule, arguments, nodes), hint)
        node = self.graph.emit("batched", nodes, Kind.INT, call, once=True)
        count = iter(range(1 << 30))

        def result(kind: Kind, shape: tuple[int, ...]) -> Any:
            return self._shaped(
                self.graph.emit("result", [node], kind, next(count), prod(shape) if shape else 0), shape
            )

        if call.form is ...:
            self.escape()  # not before the driver has seen what it returns
        returned = None if call.form is None else tuple(result(*part) for part in call.form[1:])
        changed = [
            (value, name, result(nodes[hole].kind if type(nodes[hole]) is Node else kind_of(nodes[hole]), shape))  # type: ignore[arg-type]
            for value, argument in zip(values, arguments, strict=True)
            if argument[0] == "state"
            for name, hole, shape in argument[1]
        ]
        for state, name, value in changed:
            self.set_attribute(state, name, value)
        return returned if returned is None or call.form[0] else returned[0]

    def _batch_argument(self, value: Any, nodes: list[Any]) -> Any:
        kind = value.kind if type(value) is Piece else None
        if type(value) is Variant:
            raise Unreadable("")  # each point is played alone
        if kind is ReadersRoll:
            nodes.append(self._use(None))
            return "roll", len(nodes) - 1
        if kind is State:
            found = [(name, self._array(self.attribute(value, name))) for name in self.attribute(value, "_kinds")]
            return "state", tuple((name, _held(nodes, array[0]), array[1]) for name, array in found if array)
        if array := self._array(value):
            return "array", _held(nodes, array[0]), array[1]
        if not is_real(value):
            raise Unreadable("a batched method takes numbers, and lists of a fixed length")
        return "real", value

    def _array(self, value: Any) -> tuple[Any, tuple[int, ...]] | None:
        """A number or a list of them as one node, and its shape."""
        if kind_of(value) is not None:
            return value, ()
        if type(value) is Choice:
            shapes = [self._array(option) for option in (value.options or {0: None}).values() if not is_real(option)]
            if not shapes or not all(shapes) or len(shapes) < len(value.options or ()):
                return None
            return self.cases(value, self._array)
        value = self.imported(value) if isinstance(value, Row | list) else value
        box = self.attribute(value, "items") if type(value) is Piece and issubclass(value.kind, Row) else value
        if type(box) is not Box or box.kind is not list:
            return self._array(box) if type(box) is Choice else None
        if type(self.read(box.content)) is not Node:
            parts = [self._array(item) for _, item in self.entries(box)]
            if not parts or not all(parts):
                return None
            if (inner := parts[0][1]) != ():  # type: ignore[index]
                entries = tuple(entry for part in parts for entry in self.spelt_out(part[0]))  # type: ignore[index]
                return self.block(self.box(list, entries)), (len(parts), *inner)
        return (block := self.block(box)), (block.length,)

    def _shaped(self, node: Any, shape: tuple[int, ...]) -> Any:
        if not shape:
            return node
        if len(shape) > 1:
            entries, size = self.spelt_out(node), prod(shape[1:])
            node = filled(self._shaped(entries[at : at + size], shape[1:]) for at in range(0, len(entries), size))
        return self.call(Row, [self.box(list, node)])


def returned_parts(result: Any) -> tuple[Any, list[Array]]:
    """The form of what a batched method returned, and its arrays."""
    parts = [] if result is None or isinstance(result, Batch) else result if type(result) is tuple else [result]
    arrays = [np.asarray(part) for part in parts]
    forms = [(_KINDS[array.dtype.kind], array.shape[:-1]) for array in arrays]
    return (type(result) is tuple, *forms) if arrays else None, arrays


def _probed(rule: Batched, arguments: Sequence[Any], nodes: Sequence[Any]) -> Any:
    """A guess at that form, from one trial of zeros. The driver checks it."""
    if any(kind in ("state", "roll") for kind, *_ in arguments):
        return ...
    types: Any = {Kind.BOOL: bool, Kind.NUMBER: float, Kind.FLOAT: float}
    blanks = [
        parts[0] if kind == "real" else np.zeros((*parts[1], 1), types.get(kind_of(nodes[parts[0]]), np.int64))
        for kind, *parts in arguments
    ]
    try:
        return returned_parts(rule.on_arrays(*blanks))[0]
    except Exception:
        return ...


def _held(nodes: list[Any], node: Any) -> int:
    nodes.append(node)
    return len(nodes) - 1


def _is_several_kinds(die: Any) -> bool:
    return type(die) is Choice and not all(isinstance(option, Die | str) for option in (die.options or {}).values())


def _args(nodes: list[Node]) -> list[Node]:
    return [argument for node in nodes for argument in node.args]


def conditions_of(guard: Guard) -> list[Node]:
    found = []
    while guard.parent:
        found.append(guard.condition)
        guard = guard.parent
    return [condition for condition in found if type(condition) is Node]
