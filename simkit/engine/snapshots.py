"""What the drivers hand on: the measures of rows that have ended, or are still in play."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from simkit.engine.kernels import Column
from simkit.engine.outcomes import Budget, Outcomes
from simkit.engine.running import Rows
from simkit.model import Array


@dataclass
class Snapshot:
    """A row is one `trial`, or has a `weight`. `values` are the measures, and whether the game is unfinished."""

    values: dict[str, Array]
    point: Array
    turns: Array
    over: bool = True
    weight: Any = None
    trial: Array | None = None


class Machine(Protocol):
    """A game's rules on columns. `numbers` are the rows' trials. Any call may raise `Escaped` or `Learnt`."""

    @property
    def carried(self) -> Sequence[int]: ...
    @property
    def fractions(self) -> Sequence[bool]: ...
    @property
    def row_bytes(self) -> int: ...
    def start(self, point: Array) -> list[Column]: ...
    def done(self, columns: Sequence[Column], size: int, numbers: Any = None) -> Array: ...
    def turn(self, columns: Sequence[Column], rows: Rows, numbers: Any) -> list[Column]: ...
    def outcomes(self, columns: Sequence[Column], size: int, budget: Budget) -> Outcomes: ...
    def read(self, columns: Sequence[Column], point: Array, turns: Array, numbers: Any = None) -> dict[str, Array]: ...


@dataclass(frozen=True)
class Length:
    """The turn at which a game ends or, if it is `open_ended`, is cut off."""

    last_turn: int
    open_ended: bool
