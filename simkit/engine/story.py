"""One trial, as told by `narrate`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Event:
    """A roll (with its `label` and `result`) or a rule's note. `inside` holds the rolls within a compound die."""

    text: str
    label: str | None = None
    result: Any = None
    inside: list[Event] = field(default_factory=list)

    def lines(self, depth: int = 1) -> Iterator[str]:
        yield "  " * depth + self.text
        for event in self.inside:
            yield from event.lines(depth + 1)


@dataclass
class Turn:
    """What happened in a turn, the state after it as plain values, and that state in words. Turn 0 is the start."""

    title: str
    events: list[Event]
    state: dict[str, Any]
    position: str

    def lines(self) -> Iterator[str]:
        yield self.title
        for event in self.events:
            yield from event.lines()
        if self.position:
            yield f"  => {self.position}"


@dataclass(repr=False)
class Story:
    """`turns[0]` is the start. `measures` are this trial's values, the same that the batch counted."""

    title: str
    turns: list[Turn]
    measures: dict[str, Any]
    ending: list[str]
    unfinished: bool

    def __str__(self) -> str:
        return "\n".join([self.title, *(line for turn in self.turns for line in turn.lines()), *self.ending])

    __repr__ = __str__
