"""The fast way: a game's graphs, cut down to what some measures need."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from simkit.engine import kernels
from simkit.engine.graph import Guard, Kind, Node, field_and_gain
from simkit.engine.kernels import Column, Escaped, constant, measured, spread, taken, truth
from simkit.engine.memory import Memory
from simkit.engine.outcomes import Budget, Outcomes, outcomes
from simkit.engine.plan import GUARDED, Branch, arguments, is_root, planned
from simkit.engine.plateaus import Ceilings
from simkit.engine.running import Rows, Values, results
from simkit.engine.throwing import dice_of
from simkit.engine.tracing.games import TURNS, Traced, TracedGame
from simkit.model import Array

type Source = tuple[str, int]
"""A column of the state, or a variable of the sweep."""
type Sources = frozenset[Source]


class Needs:
    """Which sources each of a graph's results depends on. `always` are those that its checks read."""

    def __init__(self, traced: Traced, exact: bool) -> None:
        self._of: dict[Node | Guard, Sources] = {}
        for node in traced.nodes:
            parts: list[Any] = [*arguments(node, exact), *[node.guard] * (node.op in GUARDED)]
            self._of[node] = _union(map(self.of, parts))
        self.always = _union(self.of(node) for node in traced.nodes if is_root(node))

    def of(self, part: Node | Guard) -> Sources:
        if isinstance(part, Guard):
            chain = []
            while part.parent and part not in self._of:
                chain.append(part)
                part = part.parent
            found = self._of.get(part, frozenset())
            for guard in reversed(chain):
                self._of[guard] = found = found | self.of(guard.condition) if type(guard.condition) is Node else found
            return found
        return (
            frozenset([(part.op, part.data)]) if part.op in ("field", "variable") else self._of.get(part, frozenset())
        )

    def of_all(self, traced: Traced) -> Sources:
        return _union([self.always, *map(self.of, traced.outputs or ())])


def _union(parts: Iterable[Sources]) -> Sources:
    return reduce(lambda a, b: a if b <= a else a | b, parts, frozenset())


class Dependence:
    """What a game's measures need to be followed from turn to turn."""

    def __init__(self, game: TracedGame, exact: bool) -> None:
        self.game, self.exact, self.turn = game, exact, Needs(game.turn, exact)
        self.ending, self.ceilings = Needs(game.done, exact).of_all(game.done), Ceilings()
        self.always = self.turn.always | self.ending

    def read_by(self, names: Iterable[str]) -> Sources:
        return _union(Needs(traced, self.exact).of_all(traced) for traced in map(self.game.measure, names))

    def costs(self, names: Sequence[str]) -> Sources:
        """The sources, and again those that cost more here because a measure needs their whole value."""
        sources = self.sources(names)
        fields = [number for kind, number in sources if kind == "field" and number != TURNS]
        asked = [number for kind, number in self.read_by(names) if kind == "field" and number != TURNS]
        return sources | {("whole", n) for n in asked if self.ceilings.suits(self.game.turn, fields, n)}

    def sources(self, names: Iterable[str]) -> Sources:
        read = self.read_by(names)
        found = {*self.always, *(source for source in read if source[0] == "field" and source[1] != TURNS)}
        waiting, outputs = list(found), self.game.turn.outputs
        while waiting and outputs:
            if (source := waiting.pop())[0] == "field" and source[1] != TURNS:
                waiting += (new := self.turn.of(outputs[source[1]]) - found)
                found |= new
        return frozenset(found)


class ArrayMachine:
    """Its columns are `sources`. Those that are `carried` are counters: no rule reads them, and a turn gives a gain."""

    def __init__(self, dependence: Dependence, memory: Memory, names: Sequence[str]) -> None:
        self._game, self._memory, exact = dependence.game, memory, dependence.exact
        self._measures = {name: _plan(self._game.measure(name), exact) for name in names}
        self.sources = sorted(dependence.sources(names))
        self._fields = [number for kind, number in self.sources if kind == "field" and number != TURNS]
        outputs = (
            {number: self._game.turn.outputs[number] for number in self._fields} if self._game.turn.outputs else {}
        )
        gains = _gains(outputs, dependence) if exact else {}
        self.carried = [self.sources.index(("field", number)) for number in gains]
        turn = self._game.turn
        if exact and turn.outputs:
            asked = dependence.read_by(names) | dependence.ending
            free = [number for number in self._fields if ("field", number) not in asked and number not in gains]
            turn = dependence.ceilings.applied(turn, self._fields, free)
        self._turn = _plan(turn, exact, turn.outputs and [gains.get(n, turn.outputs[n]) for n in self._fields])
        self._done = _plan(self._game.done, exact)
        self._variables = [measured(values) for values in self._game.variables]
        points, start = len(self._game.variables[0]), self._game.start
        found = self._results(
            _plan(start, False, start.outputs and [start.outputs[n] for n in self._fields]), {}, np.arange(points)
        )
        starts = dict(zip(self._fields, found, strict=True)) | {TURNS: constant(0)}
        self._start = [starts[number] if kind == "field" else self._variables[number] for kind, number in self.sources]
        self.fractions = [
            type(self._variables[number][1]) is float
            if kind == "variable"
            else number != TURNS and self._game.columns[number].kind >= Kind.NUMBER
            for kind, number in self.sources
        ]
        self.row_bytes = 8 + sum(2 * (self._game.columns[number].length or 1) for number in self._fields)
        self.weight = self._turn.weight

    def _values(self, plan: Branch, columns: dict[Source, Column], point: Array | None = None) -> Values:
        return {
            node: columns.get((node.op, node.data)) or taken(self._variables[node.data], point)  # type: ignore[arg-type]
            for node in plan.reads
        }

    def _results(
        self, plan: Branch, columns: dict[Source, Column], point: Array | None, rows: Rows | None = None
    ) -> list[Column]:
        found = results(plan, self._values(plan, columns, point), rows or Rows(len(point), self._memory))  # type: ignore[arg-type]
        if plan.condition is False:
            raise Escaped(None)
        return found

    def _named(self, columns: Sequence[Column]) -> dict[Source, Column]:
        return dict(zip(self.sources, columns, strict=True))

    def _next(self, columns: Sequence[Column], found: Sequence[Column]) -> list[Column]:
        fields = iter(found)
        return [
            column if kind == "variable" else kernels.add(column, constant(1)) if number == TURNS else next(fields)
            for (kind, number), column in zip(self.sources, columns, strict=True)
        ]

    def start(self, point: Array) -> list[Column]:
        return [measured(taken(column, point)[0]) for column in self._start]

    def done(self, columns: Sequence[Column], size: int, numbers: Any = None) -> Array:
        return truth(spread(self._results(self._done, self._named(columns), None, Rows(size, self._memory))[0], size))

    def turn(self, columns: Sequence[Column], rows: Rows, numbers: Any) -> list[Column]:
        found = self._next(columns, self._results(self._turn, self._named(columns), None, rows))
        return [old if new is old else measured(new[0]) for old, new in zip(columns, found, strict=True)]

    def outcomes(self, columns: Sequence[Column], size: int, budget: Budget) -> Outcomes:
        values = self._values(self._turn, self._named(columns))
        found = outcomes(self._turn, values, np.ones(size), self._memory, budget, dice_of)
        if self._turn.condition is False:
            raise Escaped(None)
        kept = [
            column if kind == "field" and number != TURNS else taken(column, found.origin)
            for (kind, number), column in zip(self.sources, columns, strict=True)
        ]
        found.columns = self._next(kept, found.columns)
        return found

    def read(self, columns: Sequence[Column], point: Array, turns: Array, numbers: Any = None) -> dict[str, Array]:
        named, found = self._named(columns) | {("field", TURNS): measured(turns)}, {}
        for name, plan in self._measures.items():
            data, kind = spread(self._results(plan, named, point)[0], len(point)), plan.outputs[0].kind
            found[name] = (
                truth(data) if kind is Kind.BOOL else data.astype(float, copy=False) if kind >= Kind.NUMBER else data
            )
        return found


def _plan(traced: Traced, exact: bool, outputs: Sequence[Node] | None = None) -> Branch:
    """A graph that no trial gets through still runs, since it may only have a hint to widen."""
    plan = planned(
        traced.nodes, () if traced.outputs is None else traced.outputs if outputs is None else outputs, exact
    )
    plan.condition = traced.outputs is not None
    return plan


def _gains(outputs: dict[int, Node], dependence: Dependence) -> dict[int, Node]:
    """For each field that is only ever added to and that no rule reads, what a turn adds."""
    gains = {
        number: output.args[1]
        for number, output in outputs.items()
        if output.op == "add" and getattr(field_and_gain(output)[0], "data", None) == number
    }
    read = reduce(or_, map(dependence.turn.of, (outputs | gains).values()), dependence.always)
    return {number: gain for number, gain in gains.items() if ("field", number) not in read}
