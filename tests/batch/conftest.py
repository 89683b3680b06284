from types import SimpleNamespace

import pytest

from simkit.batch import jobs, tasks, workers
from simkit.batch.work_queue import TaskSize
from simkit.model.files_read import files_read


@pytest.fixture(autouse=True)
def no_files_read_yet():
    files_read.clear()


@pytest.fixture
def computed(monkeypatch):
    """Counts the trials played, the points solved and the solves given up in this process."""
    tally = SimpleNamespace(trials=0, solved=0, given_up=0)
    sample, solve = tasks.sample, tasks.solve_groups

    def sampling(program, seed, span, *rest):
        tally.trials += program.points * len(span)
        return sample(program, seed, span, *rest)

    def solving(program, *rest):
        tally.given_up += 1
        found = solve(program, *rest)
        tally.given_up -= 1
        tally.solved += program.points
        return found

    monkeypatch.setattr(tasks, "sample", sampling)
    monkeypatch.setattr(tasks, "solve_groups", solving)
    return tally


@pytest.fixture
def small_tasks(monkeypatch):
    """Makes a short job behave as a long one: many tasks, and workers from the start."""
    monkeypatch.setattr(workers, "WORTH_WORKERS_SECONDS", 0)
    monkeypatch.setattr(jobs, "_first_task_size", lambda model: TaskSize(1000, 1000, 0))
