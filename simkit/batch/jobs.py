"""Counting groups of measures for a list of models, exactly or by simulation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simkit.batch.backlog import Pace
from simkit.batch.options import Options
from simkit.batch.precision import Asked, Precision, every_measure
from simkit.batch.progress import Progress
from simkit.batch.runner import Runner
from simkit.batch.scouts import SHARE_OF_WORK, SPACINGS, is_familiar, scouts_for
from simkit.batch.tasks import CHEAP_WORK, FULL_WORK, Counted, Sampling, Scouting, Solving, too_large
from simkit.engine.counts import Counts, Group
from simkit.engine.program import Program
from simkit.errors import InputError
from simkit.model import Array, Model

MOST_TRIALS_IN_ALL = 10**11
SAMPLING_SECONDS = 0.7
_FEWEST_TRIALS = 8192  # with fewer rows than this, NumPy's cost per call outweighs the work


@dataclass(frozen=True)
class Job:
    """The counts of every point, and by point: its trials (0 if exact), whether a negligible tail was left out, and
    whether it reached the cap on trials before the precision."""

    counts: dict[Group, Counts]
    trials: Array
    truncated: Array
    capped: Array


class _Piles:
    """Counts that are added up as they come, so that memory does not grow with the trials."""

    def __init__(self, groups: Sequence[Group]) -> None:
        self._piles: dict[Group, list[Counts]] = {group: [] for group in groups}
        self._rows = dict.fromkeys(groups, 0)

    def add(self, counted: Counted) -> None:
        for group, pile in self._piles.items():
            pile.append(counted.counts[group])
            self._rows[group] += len(pile[-1].weight)
            if len(pile) > 16 and self._rows[group] > 3 * len(pile[0].weight):
                self._total(group)

    def totals(self) -> dict[Group, Counts]:
        return {group: self._total(group) for group in self._piles}

    def _total(self, group: Group) -> Counts:
        total = Counts.total(self._piles[group])
        self._piles[group][:], self._rows[group] = [total], len(total.weight)
        return total


def count(models: Sequence[Model], groups: Sequence[Group], options: Options, asked: Asked | None = None) -> Job:
    """Count these groups for every model. With `method="auto"`, the models that are cheap to solve are solved.

    A precision applies to the figures `asked` for, or else to the mean of every measure in the groups.
    """
    piles, everyone = _Piles(groups), range(len(models))
    trials, (truncated, capped) = np.full(len(models), options.trials), np.zeros((2, len(models)), bool)

    def solved(counted: Counted) -> None:
        if counted.counts:
            piles.add(counted)
            trials[counted.points], truncated[counted.points] = 0, counted.truncated

    with Runner(models, options) as runner:
        if options.method == "exact":
            if hopeless := [model for model in models if model.solve_effort() == "never"]:
                raise too_large(hopeless[0], "it has too many distinct positions")
            runner.solve(Solving(groups, FULL_WORK, required=True), everyone, solved)
        elif options.method == "auto":
            runner.solve(Solving(groups, CHEAP_WORK), _worth_solving(models, groups, options), solved)
        way, left = Sampling(groups, options.seed), trials.nonzero()[0]
        if len(left) and options.precision:
            precision = Precision(options, asked or every_measure(groups))
            trials[left], capped[left] = _sample_until(precision, runner, way, left, piles)
            precision.warn(models, capped)
        elif len(left):
            with Progress(_allowed(options.trials * len(left)), "trials", options.progress) as bar:
                spans = dict.fromkeys(left.tolist(), range(options.trials))
                runner.run(way, spans, _sampling_pace(models[left[0]]), piles.add, bar)
    return Job(piles.totals(), trials, truncated, capped)


def _worth_solving(models: Sequence[Model], groups: Sequence[Group], options: Options) -> list[int]:
    points = [point for point, model in enumerate(models) if model.solve_effort() == "try"]
    doubtful, hopeless = [point for point in points if not is_familiar(models[point])], set[int]()
    for spacing in SPACINGS:
        scouts, theirs = scouts_for(models, [point for point in doubtful if point not in hopeless], spacing)
        if scouts:
            reports: list[Counted] = []
            with Runner(scouts, options) as runner:
                runner.solve(Scouting(groups, SHARE_OF_WORK * CHEAP_WORK), range(len(scouts)), reports.append)
            lost = {scout for counted in reports if not counted.counts for scout in counted.points.tolist()}
            hopeless |= {point for point, scout in theirs.items() if scout in lost}
    return [point for point in points if point not in hopeless]


def _sample_until(
    precision: Precision, runner: Runner, way: Sampling, points: Array, piles: _Piles
) -> tuple[Array, Array]:
    """Play in rounds until no point wants more. Gives each point's trials, and whether they fell short."""
    _allowed(min(precision.cap, precision.even_chance) * len(points))
    trials, stops, excess = np.zeros(len(points), int), np.full(len(points), precision.first), np.zeros(len(points))
    pace = _sampling_pace(runner.models[points[0]])
    with Progress(0, "trials", runner.options.progress) as bar:
        while (going := stops > trials).any():
            bar.expect(int((stops - trials).sum()))
            spans = map(range, trials[going].tolist(), stops[going].tolist(), strict=True)
            runner.run(way, dict(zip(points[going].tolist(), spans, strict=True)), pace, piles.add, bar)
            trials, excess[going] = stops, precision.excess(piles.totals(), points[going])
            stops = precision.next_stop(trials, excess)
    return trials, excess > 1


def _allowed(trials: int) -> int:
    if trials > MOST_TRIALS_IN_ALL:
        raise InputError(
            f"That is {trials:,} trials in all, and the limit is {MOST_TRIALS_IN_ALL:,}. "
            "Use fewer trials or points, or a looser precision."
        )
    return trials


def _sampling_pace(model: Model) -> Pace:
    """Guess a brief first task. A game known to be quick takes a larger one, which saves building tables twice."""
    program = Program(model)
    steps = (10 if program.open_ended else max(4, program.last_turn)) * max(1, program.row_bytes // 64)
    quick = (
        is_familiar(model)
        and model.largest() is not None
        and not (program.open_ended and model.solve_effort() == "never")
    )
    return Pace((1 << 24 if quick else 1 << 20) // steps, _FEWEST_TRIALS, SAMPLING_SECONDS)
