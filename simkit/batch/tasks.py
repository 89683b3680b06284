"""The pieces of work that any worker can take. They return counts, which add."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex
from typing import ClassVar

import numpy as np

from simkit.batch.programs import program_of
from simkit.batch.work_queue import Piece
from simkit.engine.counts import POINT, Counts, Group
from simkit.engine.exact import solve_groups
from simkit.engine.pace import part_of_work
from simkit.engine.sampling import sample
from simkit.errors import TooLarge
from simkit.model import Array, Model
from simkit.model.files_read import files_read

CHEAP_WORK = 2.5e7
FULL_WORK = 6e8
SOLVE = range(1)
"""The span of a piece that is to be solved."""


@dataclass(frozen=True)
class Counted:
    """The counts of a span for some `points`, which the `POINT` column names too. Unsolved points have no counts."""

    points: Array
    span: range
    counts: dict[Group, Counts]
    truncated: Array

    @classmethod
    def of(cls, piece: Piece, counts: dict[Group, Counts], truncated: Array | None = None) -> Counted:
        """From counts whose points are numbered within the piece."""
        points = np.array(piece.points)
        placed = {g: Counts(c.columns | {POINT: points.take(c.columns[POINT])}, c.weight) for g, c in counts.items()}
        return cls(points, piece.span, placed, np.zeros(len(points), bool) if truncated is None else truncated)

    @classmethod
    def joined(cls, parts: Sequence[Counted]) -> Counted:
        """From the counts of different points for one span."""
        counts = {group: Counts.total([part.counts[group] for part in parts]) for group in parts[0].counts}
        points, truncated = np.concatenate([p.points for p in parts]), np.concatenate([p.truncated for p in parts])
        return cls(points, parts[0].span, counts, truncated)

    @property
    def size(self) -> int:
        return len(self.points) * len(self.span)


@dataclass(frozen=True)
class Sampling:
    """Counts a piece by simulation. None asks for it to be handed out again in smaller pieces."""

    groups: Sequence[Group]
    seed: int
    job: str = field(default_factory=token_hex, kw_only=True, compare=False)
    most_together: ClassVar[int] = 2048
    longest_span: ClassVar[int | None] = None
    """If set, all points play each span of this length in turn."""
    against_first: ClassVar[bool] = False
    """Whether the counts depend on the job's first model too."""

    def count(self, piece: Piece, models: Sequence[Model]) -> Counted:
        return Counted.of(piece, sample(program_of(models, self.job, piece.points), self.seed, piece.span, self.groups))

    def __call__(self, piece: Piece, models: Sequence[Model]) -> Counted | None:
        try:
            return self.count(piece, models)
        except Exception:
            if len(models) == 1:
                raise
            return None


@dataclass(frozen=True)
class Solving:
    """Counts a piece exactly. A point that takes more than `work` alone is left unsolved, or if `required` an error.

    Points solved together share at most one point's allowance, so a point's neighbours never change its verdict.
    """

    groups: Sequence[Group]
    work: float
    required: bool = False
    job: str = field(default_factory=token_hex, kw_only=True, compare=False)
    most_together: ClassVar[int] = 256
    longest_span: ClassVar[None] = None

    def __call__(self, piece: Piece, models: Sequence[Model]) -> Counted | None:
        work = self.work if len(models) == 1 else min(self.work, 4 * CHEAP_WORK)
        try:
            return Counted.of(
                piece, *solve_groups(program_of(models, self.job, piece.points), self.groups, work, not self.required)
            )
        except Exception as error:
            if len(models) > 1:
                return None
            if not isinstance(error, TooLarge):
                raise
            if self.required:
                raise too_large(models[0], str(error)) from None
        return Counted.of(piece, {})


class Scouting(Solving):
    """Finds out only which points are too large. Nobody asked for these, so one that the rules reject passes."""

    def __call__(self, piece: Piece, models: Sequence[Model]) -> Counted | None:
        with suppress(Exception), np.errstate(all="ignore"):
            counted = super().__call__(piece, models)
            if counted is None or not counted.counts:
                return counted
        no_rows = np.zeros(0, np.intp)
        return Counted.of(piece, {g: Counts(dict.fromkeys((POINT, *g), no_rows), no_rows) for g in self.groups})


Counting = Sampling | Solving


@dataclass
class TaskResult:
    """What a task counted in `seconds`, the pieces that it hands back, and the size of one that was too much."""

    counted: list[Counted] = field(default_factory=list)
    seconds: float = 0.0
    returned: list[Piece] = field(default_factory=list)
    too_much: int = 0
    files: dict[str, str] = field(default_factory=dict)
    """See `files_read`."""


@dataclass(frozen=True)
class Task:
    """Pieces with their models. None is begun after `seconds`, so that a run of slow points cannot stall a job."""

    counting: Counting
    pieces: list[Piece]
    models: dict[int, Model]
    seconds: float

    def __call__(self) -> TaskResult:
        report, started = TaskResult(), time.perf_counter()
        for index, piece in enumerate(self.pieces):
            with part_of_work(index / len(self.pieces), (index + 1) / len(self.pieces)):
                counted = self.counting(piece, [self.models[point] for point in piece.points])
            if counted:
                report.counted.append(counted)
                report.seconds = time.perf_counter() - started
            else:
                step = max(1, len(piece.points) // 8)
                report.returned = [
                    Piece(piece.points[i : i + step], piece.span) for i in range(0, len(piece.points), step)
                ]
                report.too_much = piece.size
            if report.too_much or report.seconds > self.seconds:
                report.returned += self.pieces[index + 1 :]
                break
        report.files = dict(files_read)
        return report


def too_large(model: Model, reason: str) -> TooLarge:
    return TooLarge(
        f"{model!r} is too large to solve exactly: {reason}. "
        "Simulate it instead: sk.simulate(model), method='simulate' or --method simulate."
    )
