"""A whole game as four graphs: its start, its turn, its end and its measures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import count
from typing import Any

import numpy as np

from simkit.engine.graph import Kind, Node
from simkit.engine.memory import HINTS, Memory
from simkit.engine.tracing import layout
from simkit.engine.tracing.decisions import DecisionReader as Reader
from simkit.engine.tracing.rolls import ReadersRoll
from simkit.engine.tracing.values import Choice, Piece, Unreadable, Variant
from simkit.model import Array, Game, turns

TURNS = -1
"""The column that counts the turns."""
_MOST_WIDENINGS = 50


@dataclass(frozen=True)
class Traced:
    """Nodes in order, and those that are the results. With no `outputs`, every trial escapes."""

    nodes: list[Node]
    outputs: list[Node] | None


class TracedGame:
    """Games that differ only in numbers. Raises `Unreadable` if their state does not fit columns."""

    def __init__(self, games: Sequence[Game], memory: Memory) -> None:
        self._games, self._memory, self._where = games, memory, type(games[0])
        self.variables: list[Array] = [np.arange(len(games))]
        self._measures: dict[str, Traced] = {}
        is_resumed = turns.so_far(games[0]).position is not None
        one_rulebook = len(games) == 1 or (is_resumed and all(game == games[0] for game in games))
        self._variant = games[0] if one_rulebook else Variant(games)
        reader = Reader(memory, self.variables)
        if len(games) == 1 or is_resumed:
            starts = games if len(set(map(turns.so_far, games))) > 1 else games[:1]
            states = [reader.imported(turns.starting_state(game)) for game in starts]
        elif arrivals := reader.attempt(lambda: reader.call(turns.new_state, [self._variant])):
            states = [arrivals[0][1]]
        else:
            raise Unreadable("")
        first = reduce(layout.widened, (layout.form_of(reader, state) for state in states))
        self._scope = hash(hint := ("form", self._where, first))
        self._form = HINTS.get(hint, first)
        for _ in range(_MOST_WIDENINGS):
            form, self.turn = self._form, self._trace(self._turn)
            if form == self._form:
                break
        else:
            raise Unreadable("its state keeps changing its form")
        HINTS[hint] = self._form
        self.start = _finished(reader, lambda: self._start(reader, states))
        self.done = self._trace(lambda reader, game, s: [reader.call(turns.is_done, [game, s])])

    def _start(self, reader: Reader, states: Sequence[Any]) -> Sequence[Any]:
        """The columns of one state, or of a state for each point."""
        rows = [layout.stored(reader, self._form, state, self._where) for state in states]
        if len(rows) == 1:
            return rows[0]
        point = reader.graph.source("variable", 0, Kind.INT)
        return [
            reader.cases(Choice(point, dict(enumerate(leaves))), lambda block: block)
            if type(leaves[0]) is Node
            else reader.unified(leaves)
            for leaves in zip(*rows, strict=True)
        ]

    def _trace(self, action: Callable[[Reader, Any, Piece], Sequence[Any]]) -> Traced:
        reader = Reader(self._memory, self.variables)
        reader.scope = self._scope
        state = layout.loaded(reader, self._form, columns := count(), self._where)
        self.columns = [reader.graph.source("field", column, Kind.INT) for column in range(next(columns))]
        played, before = reader.graph.source("field", TURNS, Kind.INT), turns.so_far(self._games[0]).turns
        state.slots["turns"] = reader.slot(reader.graph.arithmetic("add", played, before) if before else played)
        return _finished(reader, lambda: action(reader, self._variant, state))

    def _turn(self, reader: Reader, game: Any, s: Piece) -> Sequence[Any]:
        reader.call(turns.play_turn, [game, s, Piece(ReadersRoll, reader.path.guard)])
        form, self._form = self._form, layout.widened(self._form, layout.form_of(reader, s))
        return layout.stored(reader, form, s, self._where) if form == self._form else ()

    def owners(self) -> list[str]:
        """The field that each column belongs to."""
        reader, found = Reader(self._memory, self.variables), list[str]()
        for place, (name, part) in enumerate(zip(self._form.names, self._form.parts, strict=True)):
            layout.loaded(reader, part, columns := count(), (self._where, place))
            found += [name] * next(columns)
        return found

    def measure(self, name: str) -> Traced:
        def read(reader: Reader, game: Any, s: Piece) -> Sequence[Any]:
            measures = self._real_measures or reader.call(turns.measures_of, [game])
            return [reader.call(turns.measured, [name, reader.get_item(measures, name), s])]

        if name not in self._measures:
            self._measures[name] = self._trace(read)
        return self._measures[name]

    @cached_property
    def _real_measures(self) -> Any:
        return self._games[0].measures() if len(self._games) == 1 else None


def _finished(reader: Reader, action: Callable[[], Sequence[Any]]) -> Traced:
    arrivals = reader.attempt(lambda: list(map(reader.graph.node, action())))
    return Traced(reader.graph.nodes, arrivals[0][1] if arrivals else None)
