"""The pieces of work that any worker can take. They return counts, which add."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simkit.engine.counts import POINT, Counts, Group
from simkit.engine.exact import solve_groups
from simkit.engine.program import Program
from simkit.engine.sampling import sample
from simkit.errors import TooLarge
from simkit.model import Array, Model


@dataclass(frozen=True)
class Counted:
    """Counts whose `POINT` column holds places in the whole grid. `points` are those covered."""

    points: Array
    counts: dict[Group, Counts]
    truncated: Array | None = None


def _placed(counts: dict[Group, Counts], points: Array) -> dict[Group, Counts]:
    return {g: Counts(c.columns | {POINT: points.take(c.columns[POINT])}, c.weight) for g, c in counts.items()}


@dataclass(frozen=True)
class Sampling:
    """Simulate a span of trials for models of one stack."""

    models: Sequence[Model]
    points: Array
    groups: Sequence[Group]
    seed: int
    span: range

    @property
    def size(self) -> int:
        return len(self.models) * len(self.span)

    def __call__(self) -> list[Counted]:
        try:
            counts = sample(Program.of(self.models), self.seed, self.span, self.groups)
        except Exception:
            if len(self.models) == 1 or self.models[0].stackable:
                raise
            alone = (
                Sampling([m], self.points[i : i + 1], self.groups, self.seed, self.span)
                for i, m in enumerate(self.models)
            )
            return [counted for task in alone for counted in task()]
        return [Counted(self.points, _placed(counts, self.points))]


@dataclass(frozen=True)
class Solving:
    """Solve models of one stack. A point that takes more than `work` alone is left out, or if `required` an error.

    Points solved together share one point's allowance, so a point's neighbours never change its verdict.
    """

    models: Sequence[Model]
    points: Array
    groups: Sequence[Group]
    work: float
    required: bool

    @property
    def size(self) -> int:
        return len(self.models)

    def __call__(self) -> list[Counted]:
        found, done, together = [], 0, len(self.models)
        while done < len(self.models):
            models, points = self.models[done : done + together], np.asarray(self.points[done : done + together])
            try:
                counts, truncated = solve_groups(Program.of(models), self.groups, self.work)
            except Exception as error:
                if len(models) > 1:
                    together = max(1, len(models) // 8)
                    continue
                if not isinstance(error, TooLarge):
                    raise
                if self.required:
                    raise too_large(models[0], str(error)) from None
            else:
                found.append(Counted(points, _placed(counts, points), truncated))
                together += (together + 1) // 2
            done += len(models)
        return found


def too_large(model: Model, reason: str) -> TooLarge:
    return TooLarge(
        f"{model!r} is too large to solve exactly: {reason}. "
        "Simulate it instead: sk.simulate(model), method='simulate' or --method simulate."
    )
