"""What a campaign file holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from simkit.campaigns.positions import Position, changed


@dataclass(repr=False)
class Entry:
    """The start, a turn or an edit. `changes` are the position's new values, by dotted name.

    A turn can be played again from its `seed`, `rolls` and `choices`. `settings_were` is for undoing a new setting.
    """

    title: str
    played: int
    seed: int | None = None
    rolls: dict[str, list[Any]] = field(default_factory=dict)
    choices: dict[str, list[Any]] = field(default_factory=dict)
    told: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    settings_were: dict[str, Any] | None = None

    def __repr__(self) -> str:
        return "\n".join([self.title, *(f"  {line}" for line in self.told.splitlines())])


class Entries(list[Entry]):
    def __repr__(self) -> str:
        return "\n".join(map(repr, self))


def positions(news: Iterable[dict[str, Any]]) -> Iterator[Position]:
    """The position after each entry's changes."""
    position: Position = {}
    for new in news:
        yield (position := changed(position, new))
