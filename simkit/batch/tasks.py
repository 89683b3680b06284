"""The pieces of work that any worker can take. They return counts, which add."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from simkit.batch.backlog import Lot
from simkit.engine.counts import POINT, Counts, Group
from simkit.engine.exact import solve_groups
from simkit.engine.program import Program
from simkit.engine.sampling import sample
from simkit.errors import TooLarge
from simkit.model import Array, Model

CHEAP_WORK = 2.5e7
FULL_WORK = 6e8
SOLVE = range(1)
"""The span of a lot that is to be solved."""


@dataclass(frozen=True)
class Counted:
    """The counts of a span for some `points`, which the `POINT` column names too. Unsolved points have no counts."""

    points: Array
    span: range
    counts: dict[Group, Counts]
    truncated: Array

    @classmethod
    def of(cls, lot: Lot, counts: dict[Group, Counts], truncated: Array | None = None) -> Counted:
        """From counts whose points are numbered within the lot."""
        points = np.array(lot.points)
        placed = {g: Counts(c.columns | {POINT: points.take(c.columns[POINT])}, c.weight) for g, c in counts.items()}
        return cls(points, lot.span, placed, np.zeros(len(points), bool) if truncated is None else truncated)

    @property
    def size(self) -> int:
        return len(self.points) * len(self.span)


@dataclass(frozen=True)
class Sampling:
    """Counts a lot by simulation. None asks for it to be handed out again in smaller pieces."""

    groups: Sequence[Group]
    seed: int
    most_together: ClassVar[int] = 2048

    def __call__(self, lot: Lot, models: Sequence[Model]) -> Counted | None:
        try:
            return Counted.of(lot, sample(Program.of(models), self.seed, lot.span, self.groups))
        except Exception:
            if len(models) == 1 or models[0].stackable:
                raise
            return None


@dataclass(frozen=True)
class Solving:
    """Counts a lot exactly. A point that takes more than `work` alone is left unsolved, or if `required` an error.

    Points solved together share at most one point's allowance, so a point's neighbours never change its verdict.
    """

    groups: Sequence[Group]
    work: float
    required: bool = False
    most_together: ClassVar[int] = 256

    def __call__(self, lot: Lot, models: Sequence[Model]) -> Counted | None:
        work = self.work if len(models) == 1 else min(self.work, 4 * CHEAP_WORK)
        try:
            return Counted.of(lot, *solve_groups(Program.of(models), self.groups, work))
        except Exception as error:
            if len(models) > 1:
                return None
            if not isinstance(error, TooLarge):
                raise
            if self.required:
                raise too_large(models[0], str(error)) from None
        return Counted.of(lot, {})


class Scouting(Solving):
    """Finds out only which points are too large. Nobody asked for these, so one that the rules reject passes."""

    def __call__(self, lot: Lot, models: Sequence[Model]) -> Counted | None:
        with suppress(Exception), np.errstate(all="ignore"):
            counted = super().__call__(lot, models)
            if counted is None or not counted.counts:
                return counted
        no_rows = np.zeros(0, np.intp)
        return Counted.of(lot, {g: Counts(dict.fromkeys((POINT, *g), no_rows), no_rows) for g in self.groups})


Way = Sampling | Solving


@dataclass
class Report:
    """What a task counted in `seconds`, the lots that it hands back, and the size of one that was too much at once."""

    counted: list[Counted] = field(default_factory=list)
    seconds: float = 0.0
    returned: list[Lot] = field(default_factory=list)
    too_much: int = 0


@dataclass(frozen=True)
class Task:
    """Lots with their models. None is begun after `seconds`, so that a run of slow points cannot stall a job."""

    way: Way
    lots: list[Lot]
    models: dict[int, Model]
    seconds: float

    def __call__(self) -> Report:
        report, started = Report(), time.perf_counter()
        for index, lot in enumerate(self.lots):
            if counted := self.way(lot, [self.models[point] for point in lot.points]):
                report.counted.append(counted)
                report.seconds = time.perf_counter() - started
            else:
                step = max(1, len(lot.points) // 8)
                report.returned = [Lot(lot.points[i : i + step], lot.span) for i in range(0, len(lot.points), step)]
                report.too_much = lot.size
            if report.too_much or report.seconds > self.seconds:
                report.returned += self.lots[index + 1 :]
                break
        return report


def too_large(model: Model, reason: str) -> TooLarge:
    return TooLarge(
        f"{model!r} is too large to solve exactly: {reason}. "
        "Simulate it instead: sk.simulate(model), method='simulate' or --method simulate."
    )
