"""The simulating driver: a row per trial."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simkit.engine.grouping import added_up
from simkit.engine.kernels import Column, Escaped, measured, spread, taken
from simkit.engine.memory import Memory
from simkit.engine.pace import share_done
from simkit.engine.running import Rows
from simkit.engine.snapshots import Length, Machine, Snapshot
from simkit.engine.streams import Trials
from simkit.model import UNFINISHED, Array


@dataclass
class Played:
    """The snapshots of the trials that got through, the rows of those that escaped, and why they did."""

    snapshots: list[Snapshot] = field(default_factory=list)
    escaped: list[Array] = field(default_factory=list)
    causes: set[Any] = field(default_factory=set)


class Play:
    """The trials `numbers` of the points `point`. `thrower` gives a turn's dice from the trials and the turn."""

    def __init__(
        self,
        machine: Machine,
        memory: Memory,
        thrower: Callable[[Trials, int], Any],
        numbers: Array,
        point: Array,
        trials: Trials,
    ) -> None:
        self._machine, self._memory, self._thrower = machine, memory, thrower
        self._numbers, self._point, self._trials = numbers, point, trials
        self._row, self._columns = np.arange(len(point), dtype=np.int32), machine.start(point)
        self._played = Played()

    def to_the_end(self, length: Length, every_turn: bool) -> Played:
        """With `every_turn`, the trials still in play come first. They include those that escape later."""
        ended: list[tuple[Array, list[Column], int, Array | None]] = []
        for turn in range(length.last_turn + 1):
            done = self._until_none_escapes(lambda: self._machine.done(self._columns, len(self._row), _Numbers(self)))
            if done is None:
                break
            if turn == length.last_turn or (count := np.count_nonzero(done)) == len(done):
                ended.append((self._row, self._columns, turn, ~done if length.open_ended else None))
                break
            if count:
                rows = done.nonzero()[0]
                ended.append((self._row.take(rows), [taken(column, rows) for column in self._columns], turn, None))
                self._drop(done, rows)
            if every_turn:
                self._until_none_escapes(lambda: self._in_play(turn))  # noqa: B023
            share_done(1 - len(self._row) / len(self._point) * (1 - turn / length.last_turn))
            self._columns = self._until_none_escapes(lambda: self._turn(turn))  # noqa: B023
        if ended:
            self._read(ended)
        return self._played

    def _turn(self, turn: int) -> list[Column]:
        rows = Rows(len(self._row), self._memory, self._thrower(self._trials, turn))
        return self._machine.turn(self._columns, rows, _Numbers(self))

    def _until_none_escapes(self, action: Callable[[], Any]) -> Any:
        while len(self._row):
            try:
                return action()
            except Escaped as escaped:
                rows = np.arange(len(self._row)) if escaped.rows is None else escaped.rows
                self._played.escaped.append(self._row.take(rows))
                self._played.causes.add(escaped.cause)
                gone = np.zeros(len(self._row), bool)
                gone[rows] = True
                self._drop(gone, rows)
        return None

    def _drop(self, gone: Array, rows: Array) -> None:
        """Move the last rows into the gaps: a cost for each ending, not for each row."""
        left = len(gone) - len(rows)
        gaps, movers = rows[: rows.searchsorted(left)], (~gone[left:]).nonzero()[0] + left

        def close(array: Array) -> Array:
            kept = array[..., :left].copy()
            kept[(gaps,) if array.ndim == 1 else (slice(None), gaps)] = array.take(movers, -1, mode="wrap")
            return kept

        self._columns = [(close(c[0]), *c[1:]) if isinstance(c[0], np.ndarray) else c for c in self._columns]
        self._row, self._trials = close(self._row), self._trials.changed(close)

    def _in_play(self, turn: int) -> None:
        point, turns = self._point.take(self._row), np.full(len(self._row), turn)
        values = self._machine.read(self._columns, point, turns, _Numbers(self))
        (point, *columns), weight = added_up([point, *values.values()], None)
        values = dict(zip(values, columns, strict=True)) | {UNFINISHED: np.zeros(len(point), bool)}
        self._played.snapshots.append(Snapshot(values, point, np.full(len(point), turn), False, weight))

    def _read(self, ended: Sequence[tuple[Array, list[Column], int, Array | None]]) -> None:
        rows, columns, turns, unfinished = zip(*ended, strict=True)
        sizes = list(map(len, rows))
        cut_off = np.zeros(sum(sizes), bool)
        if unfinished[-1] is not None:
            cut_off[len(cut_off) - sizes[-1] :] = unfinished[-1]
        self._row = np.concatenate(rows)
        self._columns = [
            measured(np.concatenate(list(map(spread, parts, sizes, strict=True)), axis=-1))
            for parts in zip(*columns, strict=True)
        ] + [(np.array(turns, np.min_scalar_type(-1 - turns[-1])).repeat(sizes), 0, turns[-1]), (cut_off, 0, 1)]
        self._trials = Trials(self._row, self._row)  # no dice are left to draw

        def read() -> None:
            *columns, (turns, _, _), (cut_off, _, _) = self._columns
            point = self._point[: len(turns)] if self._point[0] == self._point[-1] else self._point.take(self._row)
            values = self._machine.read(columns, point, turns, _Numbers(self))
            self._played.snapshots.append(Snapshot(values | {UNFINISHED: cut_off}, point, turns, trial=self._row))

        self._until_none_escapes(read)


class _Numbers:
    """Each row's trial, looked up only when a message or a plain trial needs it."""

    def __init__(self, play: Play) -> None:
        self._play = play

    def __getitem__(self, row: int) -> int:
        return int(self._play._numbers[self._play._row[row]])
