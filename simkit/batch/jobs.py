"""Counting groups of measures for a list of models, exactly or by simulation."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from simkit.batch.options import Options
from simkit.batch.precision import Precision, relative_width
from simkit.batch.progress import Progress
from simkit.batch.runner import Runner
from simkit.batch.scouts import SHARE_OF_WORK, SPACINGS, scouts_for
from simkit.batch.tasks import CHEAP_WORK, FULL_WORK, Counted, Sampling, Scouting, Solving
from simkit.batch.work_queue import TaskSize
from simkit.engine.counts import TURN, Counts, Group
from simkit.engine.program import Program
from simkit.engine.rare import RARE
from simkit.errors import InputError
from simkit.model import Array, Model
from simkit.stats.histograms import Histograms
from simkit.stats.queries import Query

MOST_TRIALS_IN_ALL = 10**11
SAMPLING_SECONDS = 1.5
_FIRST_TURNS = 1 << 23
_FEWEST_TRIALS = 65_536  # with fewer rows than this, NumPy's cost per call outweighs the work


class Job:
    """The counts of some groups for every point. They are added up as they come, so that memory stays small.

    By point, it knows the `trials` (0 if exact) and whether a negligible tail was left out.
    """

    def __init__(self, groups: Iterable[Group], points: int) -> None:
        self.groups = list(dict.fromkeys(groups))
        self.trials, self.truncated = np.zeros(points, np.int64), np.zeros(points, bool)
        self._piles: dict[Group, list[Counts]] = {group: [] for group in self.groups}
        self._rows = Counter[Group]()

    def add(self, counted: Counted) -> None:
        self.truncated[counted.points] = counted.truncated
        for group, counts in counted.counts.items():
            (pile := self._piles.setdefault(group, [])).append(counts)
            self._rows[group] += len(pile[-1].weight)
            if len(pile) > 16 and self._rows[group] > 3 * len(pile[0].weight):
                self._total(group)

    @property
    def counts(self) -> dict[Group, Counts]:
        return {group: self._total(group) for group in self._piles}

    def histograms(self, query: Query) -> Histograms:
        """From its own group if that was counted, or else from one that holds it."""
        wanted = query.group
        group = wanted if wanted in self._piles else next(g for g in self.groups if {*wanted} <= {*g} and TURN not in g)
        found = query.histograms(self._total(group), self.trials, self.truncated)
        found.rare = query.rare({group: self._total(group) for group in self._piles if RARE in group}, len(self.trials))
        return found

    def _total(self, group: Group) -> Counts:
        total = Counts.total(self._piles[group])
        self._piles[group][:], self._rows[group] = [total], len(total.weight)
        return total


def count(models: Sequence[Model], groups: Iterable[Group], options: Options, precise: Sequence[Query] = ()) -> Job:
    """Count these groups for every model. With `method="auto"`, the models that are cheap to solve are solved.

    A precision applies to the means of the `precise` queries.
    """
    job = Job((group for group in groups if RARE not in group), len(models))
    rare = (RARE, *dict.fromkeys(name for group in job.groups if TURN not in group for name in group))

    def widths() -> Array:
        return np.asarray(np.max([relative_width(each.mean(), each) for each in map(job.histograms, precise)], axis=0))

    with Runner(models, options) as runner:
        sample(
            runner,
            job,
            Sampling([*job.groups, rare], options.seed, job=runner.job),
            solve(runner, job, range(len(models))),
            widths,
        )
    return job


def solve(runner: Runner, job: Job, points: Sequence[int]) -> Array:
    """Solve those of the points that the method allows, and give the others."""
    method, left = runner.options.method, set(points)

    def receive(counted: Counted) -> None:
        if counted.counts:
            job.add(counted)
            left.difference_update(counted.points.tolist())

    if method == "exact":
        runner.solve(Solving(job.groups, FULL_WORK, required=True, job=runner.job), points, receive)
    elif method == "auto":
        runner.solve(
            Solving(job.groups, CHEAP_WORK, job=runner.job), _worth_solving(runner, job.groups, points), receive
        )
    return np.array(sorted(left), np.intp)


def sample(runner: Runner, job: Job, sampling: Sampling, points: Array, widths: Callable[[], Array]) -> None:
    """Play these points. To a precision, play in rounds until the `widths` of the job's points are within it."""
    if not len(points):
        return
    options = runner.options
    precision = Precision(options) if options.precision else None
    _check_total(len(points) * (min(precision.cap, precision.even_chance) if precision else options.trials))
    stops = np.full(len(points), precision.first if precision else options.trials, np.int64)
    sizing, excess = _first_task_size(runner.models[points[0]]), np.zeros(len(job.trials))
    if sampling.longest_span:  # a span that is cut for one point cannot be shared with the next
        sizing.least = max(sizing.least, sampling.longest_span)
        sizing.size = max(sizing.size, sizing.least)
    with Progress(0, "trials", options.progress) as bar:
        while (going := stops > (played := job.trials[points])).any():
            bar.expect(int((stops - played).sum()))
            spans = map(range, played[going].tolist(), stops[going].tolist(), strict=True)
            runner.run(sampling, dict(zip(points[going].tolist(), spans, strict=True)), sizing, job.add, bar)
            job.trials[points] = stops
            if precision:
                excess[points] = widths()[points] / precision.width
                stops = precision.next_stop(stops, excess[points])
    if precision:
        precision.warn(runner.models, excess > 1)


def _worth_solving(runner: Runner, groups: Sequence[Group], points: Sequence[int]) -> list[int]:
    models, options = runner.models, runner.options
    hopeless = set[int]()
    for spacing in SPACINGS:
        scouts, theirs = scouts_for(models, [point for point in points if point not in hopeless], spacing)
        if scouts:
            reports: list[Counted] = []
            with Runner(scouts, options) as scouting:
                scouting.solve(Scouting(groups, SHARE_OF_WORK * CHEAP_WORK), range(len(scouts)), reports.append)
            lost = {scout for counted in reports if not counted.counts for scout in counted.points.tolist()}
            hopeless |= {point for point, scout in theirs.items() if scout in lost}
    return [point for point in points if point not in hopeless]


def _check_total(trials: int) -> None:
    if trials > MOST_TRIALS_IN_ALL:
        raise InputError(
            f"That is {trials:,} trials in all, and the limit is {MOST_TRIALS_IN_ALL:,}. "
            "Use fewer trials or points, or a looser precision."
        )


def _first_task_size(model: Model) -> TaskSize:
    """Guess a brief first task."""
    length = Program(model).length
    return TaskSize(
        _FIRST_TURNS // (10 if length.open_ended else max(4, length.last_turn)), _FEWEST_TRIALS, SAMPLING_SECONDS
    )
