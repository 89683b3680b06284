import importlib
import os
import signal
import sys
import threading
import tracemalloc

import pandas as pd
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simkit as sk
from simkit.batch import cores
from simkit.batch.loading import load_model
from simkit.batch.work_queue import Piece, WorkQueue
from tests.batch.large import BRANCHING, HEIST, Spread, cell, players, script, wait_until

posix = pytest.mark.skipif(os.name != "posix", reason="uses signals")


def same(one, other):
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 9), st.integers(1, 40), st.lists(st.integers(1, 100), min_size=1, max_size=4))
def test_a_backlog_hands_out_every_trial_once(points, trials, sizes):
    queue, seen = WorkQueue([Piece(list(range(points)), range(5, 5 + trials)), Piece([20], range(3))], 4), []
    while queue.left:
        seen += [
            (p, t) for piece in queue.take(sizes[len(seen) % len(sizes)]) for p in piece.points for t in piece.span
        ]
    assert sorted(seen) == [(p, t) for p in range(points) for t in range(5, 5 + trials)] + [(20, 0), (20, 1), (20, 2)]


def test_a_notebook_model_gives_the_same_numbers_on_any_workers(tmp_path, small_tasks):
    model, grid = cell()["Watched"](folder=str(tmp_path)), {"goal": [20, 30, 40]}
    alone = sk.sweep(model, grid, "simulate", precision=0.04, workers=1)
    assert players(tmp_path) == {os.getpid()}
    same(sk.sweep(model, grid, "simulate", precision=0.04, workers=3, store=tmp_path / "kept"), alone)
    others = players(tmp_path) - {os.getpid()}
    assert others and not any(map(psutil.pid_exists, others))


def test_a_notebook_game_with_branches_runs_on_arrays_on_workers(tmp_path, small_tasks):
    model = cell(BRANCHING)["Branching"](folder=str(tmp_path))
    shared, alone = (sk.simulate(model, 9000, workers=workers).distribution("loot") for workers in (2, 1))
    assert players(tmp_path) > {os.getpid()}
    assert shared.equals(alone)


def test_so_does_a_scripts_game(tmp_path):
    job = """
from simkit.batch import workers
workers.WORTH_WORKERS_SECONDS = 0
print(*(float(sk.simulate(Branching(folder="."), 2_000_000, workers=n, progress=False).mean("loot")) for n in (2, 1)))
"""
    printed, faults = script(tmp_path, BRANCHING + job).communicate()
    assert not faults
    shared, alone = printed.split()
    assert shared == alone and len(players(tmp_path)) == 2


def test_that_game_would_tell_of_the_slow_way(tmp_path):
    source = BRANCHING.replace("        if sys._getframe", "        open(os.devnull).close()\n        if sys._getframe")
    with pytest.raises(sk.InputError, match="Took the slow way"):
        sk.simulate(cell(source)["Branching"](folder=str(tmp_path)), 100)


def test_the_slow_way_gives_the_same_numbers_on_workers(small_tasks):
    slow = cell(HEIST.replace("        found =", "        open(os.devnull).close()\n        found ="))["Heist"](goal=12)
    fast = cell()["Heist"](goal=12)
    assert sk.simulate(slow, 4000, workers=2).distribution("loot").equals(sk.simulate(fast, 4000).distribution("loot"))


def test_workers_use_an_imported_module_as_it_is_now_not_as_its_file_says(tmp_path, small_tasks, monkeypatch):
    (tmp_path / "heists.py").write_text(HEIST)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "heists", heists := importlib.import_module("heists"))
    heists.ALARM = 3
    shared, alone = (sk.simulate(heists.Heist(), 9000, workers=workers) for workers in (2, 1))
    assert shared.mean("loot") == alone.mean("loot")


def test_solving_gives_the_same_numbers_on_any_workers(request):
    grid = {"lv": range(1, 41), "attacker_pool": range(3, 11)}
    alone = sk.sweep(sk.Takeover(), grid, "exact", measures=["taken", "days"], workers=1)
    request.getfixturevalue("small_tasks")
    shared = sk.sweep(sk.Takeover(), grid, "exact", measures=["taken", "days"], workers=2)
    pd.testing.assert_frame_equal(shared, alone, rtol=1e-12, atol=1e-15)  # the order of a sum follows the batch


def test_a_short_job_starts_no_workers(tmp_path):
    sk.simulate(cell()["Watched"](folder=str(tmp_path)), 20_000)
    assert players(tmp_path) == {os.getpid()}


def faulty_elsewhere(fault):
    return HEIST.replace(
        "        found =", f"        if os.getpid() != {os.getpid()}:\n            {fault}\n        found ="
    )


def test_an_error_on_a_worker_reaches_the_user(small_tasks):
    with pytest.raises(sk.InputError, match="No such room"):
        sk.simulate(cell(faulty_elsewhere("raise sk.InputError('No such room.')"))["Heist"](), 9000, workers=2)


def test_a_slip_on_a_worker_comes_with_its_line(tmp_path, small_tasks):
    (tmp_path / "heist.py").write_text(source := faulty_elsewhere(slip := "s.loot = s.lot"))
    line = source[: source.index(slip)].count("\n") + 1
    with pytest.raises(sk.InputError, match=rf"(?s)heist\.py\D+{line}\b.*Did you mean 'loot'"):
        sk.simulate(load_model("heist.py:Heist", tmp_path)(), 9000, workers=2)


def test_a_worker_that_dies_is_reported(small_tasks):
    with pytest.raises(sk.InputError, match="worker process was stopped"):
        sk.simulate(cell(faulty_elsewhere("os._exit(1)"))["Heist"](), 9000, workers=2)


def test_a_model_that_cannot_travel_stays_here_unless_workers_were_asked_for(small_tasks, monkeypatch):
    monkeypatch.setattr(cores, "cpu_count", lambda: 2)
    model = cell(HEIST.replace(">= ALARM", ">= (HELD and 9)"), HELD=threading.Lock())["Heist"]()
    assert sk.simulate(model, 9000).mean("loot") == sk.simulate(model, 9000, workers=1).mean("loot")
    with pytest.raises(sk.InputError, match="cannot be sent to other processes"):
        sk.simulate(model, 9000, workers=2)


ENDLESS = """
import joblib, signal
joblib.cpu_count = lambda: 2
signal.signal(signal.SIGINT, signal.default_int_handler)
print("once", flush=True)
try:
    sk.simulate(Watched(folder="."), 10**10, progress=False)
except KeyboardInterrupt:
    print("stopped")
"""


@posix
@pytest.mark.parametrize("ending", ["ctrl-c", "ctrl-c during start-up", "kill -9"])
def test_a_script_needs_no_guard_and_leaves_no_processes(tmp_path, ending):
    with script(tmp_path, HEIST + ENDLESS, start_new_session=True) as process:
        try:
            parent = psutil.Process(process.pid)
            if ending == "ctrl-c during start-up":
                wait_until(lambda: any("popen_loky" in " ".join(child.cmdline()) for child in parent.children()))
            else:
                wait_until(lambda: len(players(tmp_path)) == 2)
            children = parent.children(recursive=True)
            process.kill() if ending == "kill -9" else os.killpg(process.pid, signal.SIGINT)
            printed = process.communicate(timeout=60)
        finally:
            process.kill()
    wait_until(lambda: not any(map(running, children)), 20)
    if ending == "kill -9":
        assert printed[0] == "once\n"
    else:
        assert printed == ("once\nstopped\n", "")


def test_a_small_job_imports_nothing_for_large_ones(tmp_path):
    source = "import simkit as sk\nsk.run(sk.Takeover())\nsk.simulate(sk.Takeover())\nprint(*sys.modules)"
    loaded = set(script(tmp_path, source).communicate()[0].split())
    assert "numpy" in loaded
    assert not loaded & {"joblib", "cloudpickle", "distributed", "tqdm", "simkit.batch.store", "concurrent.futures"}


def test_memory_does_not_grow_with_the_trials():
    def peak(trials):
        tracemalloc.start()
        sk.simulate(Spread(), trials, workers=1, progress=False)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(20_000_000) < 1.5 * peak(2_000_000) < 200e6
