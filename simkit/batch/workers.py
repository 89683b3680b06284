"""Handing out tasks: to this process, to the other cores once a job proves long, or to a cluster."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self

from simkit.batch.options import Options
from simkit.batch.progress import Progress
from simkit.batch.tasks import Counted, Counting, Task, TaskResult
from simkit.batch.work_queue import TaskSize, WorkQueue
from simkit.model import Model
from simkit.model.files_read import files_read

WORTH_WORKERS_SECONDS = 1.5
_SHORTEST_TASK_SECONDS = 0.1
_TASKS_IN_HAND = 3  # for each worker, so that none runs dry while this process is busy with a task of its own


class OtherWorkers(Protocol):
    """Other processes. `size` of them can work at once, and `pending` tasks are with them."""

    @property
    def size(self) -> int: ...
    @property
    def pending(self) -> int: ...
    def submit(self, task: Task) -> None: ...
    def finished(self, patient: bool) -> list[TaskResult]: ...
    def close(self) -> None: ...


class Workers:
    """Runs the tasks of one job. Use as a context manager: no process outlives it.

    This process keeps working beside the other cores, so their start-up costs the job nothing.
    """

    def __init__(self, models: Sequence[Model], options: Options) -> None:
        self._models, self._options = models, options
        self._others: OtherWorkers | None = None
        self._works_here = options.scheduler is None
        self._may_hire = self._works_here and options.workers != 1

    def __enter__(self) -> Self:
        if not self._works_here:
            from simkit.batch.cluster import Cluster

            self._others = Cluster(self._models, self._options.scheduler)
        return self

    def __exit__(self, *_: object) -> None:
        if self._others:
            self._others.close()

    def run(
        self, counting: Counting, queue: WorkQueue, sizing: TaskSize, receive: Callable[[Counted], None], bar: Progress
    ) -> None:
        """Empty the queue. Counts are received in no special order."""

        def next_task() -> Task:
            size = sizing.size
            if self._others:  # tasks shrink toward the end, so that all finish together
                share = queue.left // (_TASKS_IN_HAND * self._others.size + 1)
                size = min(size, max(share, sizing.size_for(_SHORTEST_TASK_SECONDS)))
            pieces = queue.take(size)
            return Task(
                counting, pieces, {i: self._models[i] for piece in pieces for i in piece.points}, 2 * sizing.seconds
            )

        def settle(report: TaskResult) -> None:
            files_read.update(report.files)
            queue.put_back(report.returned)
            for counted in report.counted:
                receive(counted)
            if done := sum(counted.size for counted in report.counted):
                sizing.observe(done, report.seconds)
            if report.too_much:
                sizing.back_off(report.too_much)
            bar.advance(done)

        while queue.left or (self._others and self._others.pending):
            mine = next_task() if self._works_here and queue.left else None
            while self._others and queue.left and self._others.pending < _TASKS_IN_HAND * self._others.size:
                self._others.submit(next_task())
            if mine:
                with bar.watching(sum(piece.size for piece in mine.pieces)):
                    report = mine()
                settle(report)
            if self._others:
                for report in self._others.finished(patient=mine is None):
                    settle(report)
                bar.advance(0)
            elif self._may_hire and queue.left * sizing.each > WORTH_WORKERS_SECONDS:
                from simkit.batch.cores import other_cores

                self._others, self._may_hire = other_cores(self._models, self._options.workers), False
