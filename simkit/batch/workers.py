"""Where tasks run: in this process, or on every core."""

import time
from collections.abc import Callable, Iterator
from typing import Protocol

from simkit.batch.options import Options
from simkit.batch.progress import Progress
from simkit.batch.tasks import Counted

_WORTH_WORKERS_SECONDS = 2.0
_TASK_SECONDS = 0.7


class Task(Protocol):
    @property
    def size(self) -> int: ...
    def __call__(self) -> list[Counted]: ...


def _sized(task: Task) -> tuple[int, list[Counted]]:
    return task.size, task()


def run_tasks(
    take: Callable[[int], Task | None], total: int, first_size: int, options: Options, progress: Progress
) -> Iterator[Counted]:
    """Run `take(size)` until it gives None. The clock sizes the tasks and calls in workers, which moves no figure."""
    size, left, fastest = first_size, total, float("inf")
    while task := take(size):
        started = time.perf_counter()
        yield from task()
        progress.advance(task.size)
        pace = (time.perf_counter() - started) / task.size
        left, warm, fastest = left - task.size, fastest < float("inf"), min(fastest, pace)
        size = max(1, min(4 * size, int(_TASK_SECONDS / pace)))
        if options.workers != 1 and (warm or options.workers) and left * pace > _WORTH_WORKERS_SECONDS:
            break
    else:
        return
    from joblib import Parallel, cpu_count, delayed

    workers = options.workers or cpu_count()
    size = max(1, min(int(_TASK_SECONDS / pace), -(-left // (2 * workers))))
    tasks = (delayed(_sized)(task) for task in iter(lambda: take(size), None))
    for done, results in Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)(tasks):
        yield from results
        progress.advance(done)
