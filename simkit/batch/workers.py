"""Handing out tasks: to this process, to the other cores once a job proves long, or to a cluster."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self

from simkit.batch.backlog import Backlog, Pace
from simkit.batch.options import Options
from simkit.batch.progress import Progress
from simkit.batch.tasks import Counted, Report, Task, Way
from simkit.model import Model

WORTH_WORKERS_SECONDS = 1.5
_SHORTEST_TASK_SECONDS = 0.1
_TASKS_IN_HAND = 3  # for each worker, so that none runs dry while this process is busy with a task of its own


class Crew(Protocol):
    """Other processes. `size` of them can work at once, and `pending` tasks are with them."""

    @property
    def size(self) -> int: ...
    @property
    def pending(self) -> int: ...
    def submit(self, task: Task) -> None: ...
    def finished(self, patient: bool) -> list[Report]: ...
    def close(self) -> None: ...


class Workers:
    """Runs the tasks of one job. Use as a context manager: no process outlives it.

    This process keeps working beside the other cores, so their start-up costs the job nothing.
    """

    def __init__(self, models: Sequence[Model], options: Options) -> None:
        self._models, self._options = models, options
        self._crew: Crew | None = None
        self._works_here = options.scheduler is None
        self._may_hire = self._works_here and options.workers != 1

    def __enter__(self) -> Self:
        if not self._works_here:
            from simkit.batch.cluster import Cluster

            self._crew = Cluster(self._models, self._options.scheduler)
        return self

    def __exit__(self, *_: object) -> None:
        if self._crew:
            self._crew.close()

    def run(self, way: Way, backlog: Backlog, pace: Pace, receive: Callable[[Counted], None], bar: Progress) -> None:
        """Empty the backlog. Counts are received in no special order."""

        def next_task() -> Task:
            size = pace.size
            if self._crew:  # tasks shrink toward the end, so that all finish together
                share = backlog.left // (_TASKS_IN_HAND * self._crew.size + 1)
                size = min(size, max(share, pace.size_for(_SHORTEST_TASK_SECONDS)))
            lots = backlog.take(size)
            return Task(way, lots, {i: self._models[i] for lot in lots for i in lot.points}, 2 * pace.seconds)

        def settle(report: Report) -> None:
            backlog.put_back(report.returned)
            for counted in report.counted:
                receive(counted)
            if done := sum(counted.size for counted in report.counted):
                pace.observe(done, report.seconds)
            if report.too_much:
                pace.back_off(report.too_much)
            bar.advance(done)

        while backlog.left or (self._crew and self._crew.pending):
            mine = next_task() if self._works_here and backlog.left else None
            while self._crew and backlog.left and self._crew.pending < _TASKS_IN_HAND * self._crew.size:
                self._crew.submit(next_task())
            if mine:
                settle(mine())
            if self._crew:
                for report in self._crew.finished(patient=mine is None):
                    settle(report)
                bar.advance(0)
            elif self._may_hire and backlog.left * pace.each > WORTH_WORKERS_SECONDS:
                from simkit.batch.cores import other_cores

                self._crew, self._may_hire = other_cores(self._models, self._options.workers), False
