"""Counting groups of measures for a list of models, exactly or by simulation."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from simkit.batch.options import Options
from simkit.batch.progress import Progress
from simkit.batch.stacks import stacks
from simkit.batch.tasks import Counted, Sampling, Solving, too_large
from simkit.batch.workers import run_tasks
from simkit.engine.counts import Counts, Group
from simkit.engine.program import Program
from simkit.errors import InputError
from simkit.model import Array, Model

CHEAP_WORK = 2.5e7
FULL_WORK = 6e8
MOST_TRIALS_IN_ALL = 10**11
_FIRST_TASK_STEPS = 1 << 24
_MOST_SOLVED_TOGETHER = 256
_MOST_SAMPLED_TOGETHER = 2048


@dataclass(frozen=True)
class Job:
    """The counts of every point, and by point: its trials (0 if exact) and whether a negligible tail was left out."""

    counts: dict[Group, Counts]
    trials: Array
    truncated: Array


class _Piles:
    def __init__(self, groups: Sequence[Group]) -> None:
        self._piles: dict[Group, list[Counts]] = {group: [] for group in groups}

    def add(self, counted: Counted) -> None:
        for group, pile in self._piles.items():
            pile.append(counted.counts[group])
            if len(pile) > 16 and sum(len(counts.weight) for counts in pile[1:]) > 2 * len(pile[0].weight):
                pile[:] = [Counts.total(pile)]

    def totals(self) -> dict[Group, Counts]:
        return {group: Counts.total(pile) for group, pile in self._piles.items()}


def count(models: Sequence[Model], groups: Sequence[Group], options: Options) -> Job:
    """Count these groups for every model. With `method="auto"`, the models that are cheap to solve are solved."""
    piles, grouped = _Piles(groups), stacks(models)
    trials, truncated = np.full(len(models), options.trials), np.zeros(len(models), bool)
    if options.method != "simulate":
        for counted in _solved(models, grouped, groups, options):
            piles.add(counted)
            trials[counted.points], truncated[counted.points] = 0, counted.truncated
    if left := [kept for stack in grouped if (kept := [index for index in stack if trials[index]])]:
        for counted in _sampled(models, left, groups, options):
            piles.add(counted)
    return Job(piles.totals(), trials, truncated)


def _solved(
    models: Sequence[Model], grouped: list[list[int]], groups: Sequence[Group], options: Options
) -> Iterable[Counted]:
    required = options.method == "exact"
    efforts = [model.solve_effort() for model in models]
    if required and "never" in efforts:
        raise too_large(models[efforts.index("never")], "it has too many distinct positions")
    queue = deque(kept for stack in grouped if (kept := [i for i in stack if required or efforts[i] == "try"]))
    total = sum(map(len, queue))

    def take(size: int) -> Solving | None:
        if not queue:
            return None
        points = _taken(queue, min(size, _MOST_SOLVED_TOGETHER))
        return Solving(
            [models[i] for i in points], np.array(points), groups, FULL_WORK if required else CHEAP_WORK, required
        )

    with Progress(total, "points", options.progress) as progress:
        yield from run_tasks(take, total, _MOST_SOLVED_TOGETHER // 2, options, progress)


def _sampled(
    models: Sequence[Model], grouped: list[list[int]], groups: Sequence[Group], options: Options
) -> Iterable[Counted]:
    queue, trials = deque(grouped), options.trials
    total = trials * sum(map(len, queue))
    if total > MOST_TRIALS_IN_ALL:
        raise InputError(
            f"That is {total:,} trials in all, and the limit is {MOST_TRIALS_IN_ALL:,}. Use fewer trials or points."
        )
    started = 0  # trials already taken from the first point in the queue

    def take(size: int) -> Sampling | None:
        nonlocal started
        if not queue:
            return None
        if started or trials > 2 * size:
            stop = trials if trials - started <= 2 * size else started + size
            points = _taken(queue, 1) if stop == trials else queue[0][:1]
            span, started = range(started, stop), stop % trials
        else:
            points, span = _taken(queue, min(max(1, size // trials), _MOST_SAMPLED_TOGETHER)), range(trials)
        return Sampling([models[i] for i in points], np.array(points), groups, options.seed, span)

    first = Program(models[queue[0][0]])
    steps = (10 if first.open_ended else max(4, first.last_turn)) * max(1, first.row_bytes // 64)
    with Progress(total, "trials", options.progress) as progress:
        yield from run_tasks(take, total, max(256, _FIRST_TASK_STEPS // steps), options, progress)


def _taken(queue: deque[list[int]], most: int) -> list[int]:
    stack = queue.popleft()
    if len(stack) > most:
        queue.appendleft(stack[most:])
    return stack[:most]
