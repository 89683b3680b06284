"""Simulating a span of trials in chunks: on arrays, and the slow way for the trials that escape."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from simkit.engine.counts import TURN, Counts, Group, counted, measures_in, never_as_infinity
from simkit.engine.kernels import Escaped
from simkit.engine.pace import part_of_work
from simkit.engine.play import Play, Played
from simkit.engine.program import Program
from simkit.engine.rare import RARE, rare_counts
from simkit.engine.snapshots import Snapshot
from simkit.engine.streams import Trials
from simkit.engine.throwing import Thrower
from simkit.model import Array

_CHUNK_BYTES = 16 << 20
_MOST_ROWS, _MOST_PLAIN_ROWS = 1 << 17, 1 << 15


@cache
def _keep_freed_memory() -> None:
    np.empty(30 << 20, np.uint8)  # once glibc has freed a block this large, it stops returning our arrays to the system


@lru_cache(maxsize=2)
def _trials_of(span: range) -> tuple[Array, Trials]:
    numbers = np.arange(span.start, span.stop, dtype=np.int64)
    return numbers, Trials.numbered(numbers)


def _chunks(points: int, span: range, rows: int) -> Iterator[tuple[Array, Array, Trials]]:
    length = -(-len(span) // -(-len(span) // rows))
    together = max(1, rows // length)
    for low in range(0, len(span), length):
        numbers, trials = _trials_of(span[low : low + length])
        for first in range(0, points, together):
            these = np.arange(first, min(points, first + together), dtype=np.min_scalar_type(-points))
            tiled = partial(np.tile, reps=len(these)) if len(these) > 1 else np.asarray
            yield tiled(numbers), these.repeat(len(numbers)), trials.changed(tiled)


class Sampler:
    """Plays trials for these measures. `causes` collects why some took the slow way."""

    def __init__(self, program: Program, seed: int, names: Sequence[str], every_turn: bool = False) -> None:
        self.program, self.seed, self.names, self.every_turn = program, seed, names, every_turn
        self.causes: set[Any] = set()

    def thrower(self, trials: Trials, turn: int) -> Thrower:
        return Thrower(trials, self.seed, turn)

    def snapshots(self, span: range, numbered: bool = False) -> Iterator[Snapshot]:
        """The endings of these trials of every point. If `numbered`, each row's `trial` is its number."""
        _keep_freed_memory()
        program, done = self.program, 0
        try:
            row_bytes = program.run(lambda: program.machine(self.names, False).row_bytes)
        except Escaped:
            row_bytes = 0
        for numbers, point, trials in _chunks(
            program.points, span, min(_MOST_ROWS, max(256, _CHUNK_BYTES // (row_bytes or 1)))
        ):
            with part_of_work(
                done / (len(span) * program.points), (done := done + len(point)) / (len(span) * program.points)
            ):
                found = self._played(program, numbers, point, trials, False, numbered)
            yield from found

    def chosen(self, numbers: Array, point: Array) -> list[Snapshot]:
        """The numbered endings of just these trials, each of its own point. The points come in order."""
        return self._played(self.program, numbers, point, Trials.numbered(numbers), False, True)

    def _played(
        self, program: Program, numbers: Array, point: Array, trials: Trials, plain: bool, numbered: bool
    ) -> list[Snapshot]:
        def play(numbers: Array, point: Array, trials: Trials) -> Played:
            machine = program.machine(self.names, False, plain)
            return Play(machine, program.memory, self.thrower, numbers, point, trials).to_the_end(
                program.length, self.every_turn
            )

        def again(rows: Array, where: Program, point: Array, plain: bool) -> list[Snapshot]:
            return self._played(where, numbers.take(rows), point, trials.only(rows), plain, numbered)

        try:
            played = program.run(lambda: play(numbers, point, trials))
        except Escaped as escaped:
            played = Played([], [np.arange(len(point))], {escaped.cause})
        found = list(map(program.typed, played.snapshots))
        for snapshot in found:
            snapshot.trial = numbers.take(snapshot.trial) if numbered and snapshot.trial is not None else None
        if not played.escaped:
            return found
        lost = np.sort(np.concatenate(played.escaped))
        if self.every_turn:  # the turns of those that escaped must not count twice
            kept = np.setdiff1d(np.arange(len(point)), lost, assume_unique=True)
            found = again(kept, program, point.take(kept), False) if len(kept) else []
        if program.points == 1:
            self.causes |= played.causes
            for rows in np.array_split(lost, -(-len(lost) // _MOST_PLAIN_ROWS)):
                found += again(rows, program, point.take(rows), True)
            return found
        for each in np.unique(point.take(lost)).tolist():
            rows = lost[point.take(lost) == each]
            for snapshot in again(rows, program.alone(each), np.zeros(len(rows), np.int8), False):
                snapshot.point = np.full(len(snapshot.point), each)
                found.append(snapshot)
        return found


def sample(program: Program, seed: int, span: range, groups: Sequence[Group]) -> dict[Group, Counts]:
    """The loaded games of a `RARE` group go with trial 0, so that a job plays them once."""
    plain = [group for group in groups if RARE not in group]
    sampler = Sampler(program, seed, measures_in(plain), any(TURN in group for group in plain))
    counts = counted(program.first.measures(), sampler.snapshots(span), plain)
    return counts | {group: rare_counts(program, group, 0 in span) for group in groups if RARE in group}


def each_trial(program: Program, seed: int, span: range, names: Sequence[str]) -> dict[str, Array]:
    """Each measure as an array by point and trial. Memory grows with the span, so ask in pieces."""
    measures = program.first.measures()
    values: dict[str, Array] = {}
    for ended in Sampler(program, seed, measures_in([tuple(names)])).snapshots(span, numbered=True):
        assert ended.trial is not None
        for name in names:
            read = ended.values[name]
            read = never_as_infinity(read) if name in measures and measures[name].censored else read
            kind = np.dtype(np.int64) if read.dtype.kind in "iu" else read.dtype
            held = values.setdefault(name, np.zeros((program.points, len(span)), kind))
            values[name] = held.astype(np.promote_types(held.dtype, kind), copy=False)
            values[name][ended.point, ended.trial - span.start] = read
    return values
