"""Differences between a model and its variants: exact where that is cheap, else trial by trial on shared dice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np

from simkit.batch.figures import Asked
from simkit.batch.jobs import Job, sample, solve
from simkit.batch.options import Options
from simkit.batch.precision import relative_width
from simkit.batch.programs import program_of
from simkit.batch.runner import Runner
from simkit.batch.tasks import Counted, Sampling
from simkit.batch.work_queue import Piece
from simkit.engine.counts import POINT, Counts
from simkit.engine.rare import RARE, rare_counts
from simkit.engine.sampling import each_trial
from simkit.model import Array, Model
from simkit.stats.estimate import FINEST_CHANCE, Estimate
from simkit.stats.paired import RARE_BASE, Paired, paired_counts, paired_groups
from simkit.stats.queries import Query

_MOST_VALUES = 1 << 22


@dataclass(frozen=True)
class Difference:
    """`change` is `variant` less `base`, with a 95% interval that is narrow because both played the same dice.

    It is NaN where a mean is missing: the condition never held, or a censored measure was not always reached.
    `trials` is 0 if exact. `differing` counts the trials whose values differed.
    """

    base: Estimate
    variant: Estimate
    change: Estimate
    trials: int = 0
    differing: int = 0


def differences(
    base: Model, variants: Sequence[Model], measure: str, options: Options, given: str | None = None
) -> list[Difference]:
    """For each variant, how the mean of a measure or expression differs from the base model's."""
    return all_differences(base, variants, [Asked(measure, given)], options)[0]


def all_differences(
    base: Model, variants: Sequence[Model], asked: Sequence[Asked], options: Options
) -> list[list[Difference]]:
    """By question and then by variant. Each model is played once, however many the questions.

    A precision applies to the questions that have the first one's condition: a rare outcome would run to the cap.
    """
    for measures in dict.fromkeys(tuple(model.measures()) for model in (*variants, base)):
        queries = [Query.of(measures, *each) for each in asked]
    precise = [query for query, each in zip(queries, asked, strict=True) if each.given == asked[0].given]
    others = range(1, len(variants) + 1)
    with Runner([base, *variants], options) as runner:
        solved = Job([query.group for query in queries], len(runner.models))
        left = np.array(others, np.intp) if len(solve(runner, solved, [0])) else solve(runner, solved, others)
        played = Job([group for query in queries for group in paired_groups(query)], len(runner.models))
        names = list(dict.fromkeys(name for query in queries for name in query.group))
        pairing = _Pairing(
            [*played.groups, (RARE, *names), (RARE_BASE, *names)], options.seed, base, queries, job=runner.job
        )
        sample(runner, played, pairing, left, lambda: np.max([_width(played, query) for query in precise], axis=0))
    rows = []
    for query in queries:
        exact = _exact(solved, query) if len(left) < len(others) else []
        sampled = _sampled(played, query) if len(left) else []
        rows.append([(sampled if played.trials[point] else exact)[point] for point in others])
    return rows


def _exact(job: Job, query: Query) -> list[Difference]:
    means, found = job.histograms(query).estimates(), []
    for mean in means:
        change = mean.value - means[0].value if np.isfinite([means[0], mean]).all() else np.nan
        if abs(change) <= FINEST_CHANCE * max(1, abs(means[0])):  # the tails that solving leaves out move it this far
            change = 0.0
        found.append(Difference(means[0], mean, Estimate(change, change, change)))
    return found


def _sampled(job: Job, query: Query) -> list[Difference]:
    found = Paired.of(query, job.counts, len(job.trials))
    changes = map(Estimate, *found.change, strict=True)
    sides = found.base.estimates(), found.variant.estimates()
    return list(map(Difference, *sides, changes, job.trials.tolist(), found.differing.tolist(), strict=True))


def _width(job: Job, query: Query) -> Array:
    found = Paired.of(query, job.counts, len(job.trials))
    return relative_width(found.change, found.base)


def trial_values(stack: Sequence[Model], names: Sequence[str], seed: int, span: range) -> Iterator[dict[str, Array]]:
    """Each model's measures, trial by trial. The models are one of `stackable_groups`."""
    values = each_trial(program_of(stack), seed, span, names)
    yield from ({name: values[name][row] for name in names} for row in range(len(stack)))


@dataclass(frozen=True)
class _Pairing(Sampling):
    """Plays a piece beside the base model, which is the job's first."""

    base: Model
    queries: list[Query]
    _latest: dict[range, dict[str, Array]] = field(default_factory=dict, init=False)
    """The base's values in the last span, which the next piece mostly shares."""
    longest_span: ClassVar[int | None] = 1 << 17
    against_first: ClassVar[bool] = True

    def count(self, piece: Piece, models: Sequence[Model]) -> Counted:
        names = list(dict.fromkeys(name for query in self.queries for name in query.group))
        first_program, is_first = program_of([self.base], self.job, [0]), 0 in piece.span
        if (base := self._latest.get(piece.span)) is None:
            self._latest.clear()
            base = self._latest[piece.span] = each_trial(first_program, self.seed, piece.span, names)
        rare = rare_counts(first_program, (RARE, *names), is_first)
        together = max(1, _MOST_VALUES // (len(piece.span) * len(names)))
        parts = []
        for first in range(0, len(models), together):
            points = piece.points[first : first + together]
            program = program_of(models[first : first + together], self.job, points)
            values = each_trial(program, self.seed, piece.span, names)
            counts = {(RARE, *names): rare_counts(program, (RARE, *names), is_first)}
            columns = {name: np.tile(rare.columns[name], len(points)) for name in (POINT, RARE, *names)}
            columns |= {POINT: np.arange(len(points)).repeat(len(rare.weight)), RARE_BASE: columns.pop(RARE)}
            counts[RARE_BASE, *names] = Counts(columns, np.tile(rare.weight, len(points)))
            for query in self.queries:
                counts |= paired_counts(query, base, values)
            parts.append(Counted.of(Piece(points, piece.span), counts))
        return Counted.joined(parts)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = self.groups, self.seed, self.base, self.queries  # the trials stay at home
        return partial(type(self), job=self.job), arguments
