"""Reading a player: digests of values, look-ups in a table of choices, and the decisions that are left to a solver."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property, partial
from typing import Any

from simkit.engine.graph import Kind, Node, kind_of
from simkit.engine.kernels import Column, measured
from simkit.engine.tracing.interpreter import Frame, Stretch
from simkit.engine.tracing.rolls import Reader, conditions_of
from simkit.engine.tracing.values import Box, Choice, Piece, is_real
from simkit.model import Roll
from simkit.model.players import TablePlayer, looked_up
from simkit.plain.digests import digest, mixed
from simkit.plain.rows import Row

UNPLAYED = sentinel("UNPLAYED")
"""In a job's memory if a decision was read that no player makes, as inside a compound die."""


@dataclass(eq=False)
class Decision:
    """Its node takes the key, the label, the number of options, whether it is the rival's, the facts, and then the
    conditions for getting there. A fact has a name, and is a word or a number. `option` is the word for the choice.
    """

    facts: list[tuple[str, bool]]
    option: Any = None


def _mixed(so_far: Column, number: Column) -> Column:
    return measured(mixed(so_far[0], number[0])[()])


def _looked_up(table: Any, key: Column) -> Column:
    return measured(looked_up(table, key[0])[()])


def fact_name(name: str, step: Any) -> str:
    return f"{name}.{step}" if isinstance(step, str) else f"{name}[{step}]"


class DecisionReader(Reader):
    _frames: tuple[Frame, ...] = ()
    _decision: Decision | None = None

    @cached_property
    def known(self) -> dict[Any, Callable[..., Any]]:
        return super().known | {digest: self._digest, TablePlayer.decide: self._decide, TablePlayer.name: self._name}

    def call(self, function: Any, values: Sequence[Any] = (), named: dict[str, Any] | None = None) -> Any:
        if function is Roll.choose and "player" not in values[0].slots:
            self.memory.calls[UNPLAYED] = True
        return super().call(function, values, named)

    def _drain(self, stretch: Stretch) -> None:
        outer, self._frames = self._frames, (*self._frames, stretch.frame)
        try:
            super()._drain(stretch)
        finally:
            self._frames = outer

    def _parts(self, value: Any) -> list[tuple[Any, Any, Any]]:
        """As `digests.parts_of`, each with whether it is there."""
        if type(value) is Piece:
            names = [field.name for field in fields(value.kind)] if is_dataclass(value.kind) else value.slots
            return [(True, name, self.read(value.slots[name])) for name in sorted(names)]
        is_dict = type(value) is Box and issubclass(value.kind, dict)
        entries = self.entries(value) if is_dict else self.listed(value)
        return [(there, place, part) for place, (there, part) in enumerate(entries)]

    def _digest(self, value: Any) -> Any:
        if is_real(value):
            return digest(value)
        if type(value) is Node:
            return value
        if type(value) is Choice:
            return self.on_choice(digest, self._digest, value, guess=Kind.INT)
        found: Any = 0
        for there, _, part in self._parts(value):
            pair = found, self._digest(part)
            longer = int(mixed(*pair)) if is_real(pair) else self.graph.emit("apply", pair, Kind.INT, _mixed)
            found = self.graph.select(there, longer, found)
        return found

    def _facts(self, name: str, value: Any) -> Iterator[tuple[str, bool, Any]]:
        """The numbers and words in a value, for people to read."""
        if kind_of(value) is not None:
            yield name, False, value
        elif is_real(value) or (type(value) is Choice and all(map(is_real, (value.options or {}).values()))):
            yield name, True, self.word(value)
        elif type(value) is Piece and issubclass(value.kind, Row):
            yield from self._facts(name, self.attribute(value, "items"))
        elif isinstance(value, Piece | Box | tuple):
            is_dict = type(value) is Box and issubclass(value.kind, dict)
            for there, step, part in self._parts(value):
                if there is True and not (is_dict and not (type(part) is tuple and is_real(part[0]))):
                    yield from self._facts(fact_name(name, part[0] if is_dict else step), part[1] if is_dict else part)

    def _decide(self, player: Piece, key: Any, label: Any, count: Any, rival: Any) -> Node:
        table, s = self.attribute(player, "table"), self.attribute(player, "s")
        if table.keys is not None:
            return self.graph.emit("apply", [key], Kind.INT, partial(_looked_up, table))
        facts = [fact for name in table.fields for fact in self._facts(name, self.attribute(s, name))]
        if table.remembers:
            held = {
                name: value
                for frame in self._frames
                if frame.place is None
                for name, slot in zip(frame.listing.names, frame.variables, strict=True)
                if type(value := self.read(slot)) is Node and not value.length and name not in table.fields
            }
            facts += [(name, False, value) for name, value in held.items()]
        self._decision = Decision([fact[:2] for fact in facts])
        given = [key, self.word(label), count, self.truth(rival), *(fact[2] for fact in facts)]
        return self.graph.emit(
            "decide", [*given, *conditions_of(self.graph.guard)], Kind.INT, self._decision, once=True
        )

    def _name(self, _: Piece, choice: Any) -> None:
        if self._decision:
            self._decision.option = self.graph.node(self.word(choice))
