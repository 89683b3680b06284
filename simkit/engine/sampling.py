"""Simulating a span of trials in chunks, by whichever driver is quicker. Both give the same trials."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from simkit.engine.counts import TURN, Counts, Group, counted, never_as_infinity
from simkit.engine.play import play
from simkit.engine.program import Program, Snapshot
from simkit.engine.streams import Trials
from simkit.engine.walk import Endings, Walk
from simkit.errors import TooLarge
from simkit.model import Array

_CHUNK_BYTES = 16 << 20
_MOST_ROWS = 1 << 18
_WALK_ROWS = 1 << 18
_WALK_WORK_PER_TRIAL = 14
_WALK_LEAST_WORK = 300_000
_WALK_MOST_WORK, _WALK_MOST_WORK_PER_POINT = 120_000_000, 5_000_000


@cache
def _keep_freed_memory() -> None:
    np.empty(30 << 20, np.uint8)  # once glibc has freed a block this large, it stops returning our arrays to the system


def _walk_if_worthwhile(program: Program, trials: int) -> Walk | None:
    work = min(min(_WALK_WORK_PER_TRIAL * trials, _WALK_MOST_WORK_PER_POINT) * program.points, _WALK_MOST_WORK)
    if work < _WALK_LEAST_WORK or getattr(program.first, "solve_effort", lambda: "try")() != "try":
        return None
    try:
        return Walk(program, trials, work)
    except TooLarge:
        return None


def _chunks(points: int, span: range, rows: int) -> Iterator[tuple[Trials, Array]]:
    length = -(-len(span) // -(-len(span) // rows))
    together = max(1, rows // length)
    for low in range(0, len(span), length):
        part = span[low : low + length]
        numbers = np.arange(part.start, part.stop, dtype=np.int64)
        for first in range(0, points, together):
            these = np.arange(first, min(points, first + together))
            alone = len(these) == 1
            yield Trials(numbers if alone else np.tile(numbers, len(these)), part, alone), these.repeat(len(part))


def snapshots(
    program: Program, seed: int, span: range, every_turn: bool = False, merge: bool = True
) -> Iterator[Snapshot]:
    """The endings of these trials of every point. Without `merge` each row is one trial and carries its number."""
    _keep_freed_memory()
    walk = None if every_turn else _walk_if_worthwhile(program, len(span))
    rows = _WALK_ROWS if walk else min(_MOST_ROWS, max(256, _CHUNK_BYTES // max(1, program.row_bytes)))
    walked: list[Endings] = []  # held back, so that the measures are read once for many chunks
    for trials, point in _chunks(program.points, span, rows):
        if walk:
            endings, strays = walk.endings(seed, trials, point, merge)
            walked.append(endings)
            if sum(len(held[0]) for held in walked) >= _WALK_ROWS // 4:
                yield walk.snapshot(walked, merge)
                walked = []
            if not len(strays):
                continue
            trials, point = trials.only(strays), point.take(strays)
        yield from play(program, seed, trials, point, every_turn)
    if walk and walked:
        yield walk.snapshot(walked, merge)


def sample(program: Program, seed: int, span: range, groups: Sequence[Group]) -> dict[Group, Counts]:
    return counted(program, snapshots(program, seed, span, any(TURN in group for group in groups)), groups)


def each_trial(program: Program, seed: int, span: range, names: Sequence[str]) -> dict[str, Array]:
    """Each measure as an array by point and trial. Memory grows with the span, so ask in pieces."""
    measures = program.first.measures()
    values: dict[str, Array] = {}
    for ended in snapshots(program, seed, span, merge=False):
        assert ended.trial is not None
        for name, read in program.read(ended, names).items():
            read = never_as_infinity(read) if name in measures and measures[name].censored else read
            if name not in values:
                kind = np.int64 if read.dtype.kind in "iu" else read.dtype
                values[name] = np.empty((program.points, len(span)), kind)
            values[name][ended.point, ended.trial - span.start] = read
    return values
