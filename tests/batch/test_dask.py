"""Against a real scheduler and two workers, which these tests start on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pandas as pd
import pytest
from distributed import Client

import simkit as sk
from simkit.batch import cluster as cluster_module
from simkit.batch.loading import load_model
from tests.batch.large import BRANCHING, HEIST, Spread, cell, players, wait_until
from tests.support import ROOT

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as ending:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", "scheduler.json"]
            environment = os.environ | {"PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": str(folder)}
            process = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
            ending.callback(process.wait)
            ending.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        card = folder / "scheduler.json"
        wait_until(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        client = ending.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=90)
        yield SimpleNamespace(address=address, client=client, scheduler=scheduler, workers=workers)


def same(one, other):
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_jobs_match_local_runs_until_the_cluster_is_gone(cluster, tmp_path, small_tasks, monkeypatch):
    """One test, since each step takes away more of a cluster that is slow to start."""
    harmless = by_address, by_client, on_arrays, other_version, no_simkit
    for step in (*harmless, worker_killed, no_workers, scheduler_killed):
        folder = tmp_path / step.__name__
        folder.mkdir()
        with monkeypatch.context() as patch:
            step(cluster, folder, patch)


def by_address(cluster, folder, patch):
    for method in ("simulate", "exact"):
        job = sk.Takeover(), {"lv": [10, 20, 30]}, method
        remote, local = sk.sweep(*job, trials=3000, scheduler=cluster.address), sk.sweep(*job, trials=3000, workers=1)
        pd.testing.assert_frame_equal(remote, local, rtol=1e-12 if method == "exact" else 0, atol=0)


def by_client(cluster, folder, patch):
    """With a model file that the workers cannot import, a precision and a store."""
    (folder / "heist.py").write_text(HEIST)
    job = load_model("heist.py:Watched", folder)(folder=str(folder)), {"goal": [20, 30]}, "simulate"
    remote = sk.sweep(*job, precision=0.04, client=cluster.client, store=folder / "kept")
    assert players(folder) >= {worker.pid for worker in cluster.workers}
    same(remote, sk.sweep(*job, precision=0.04, workers=1))
    assert cluster.client.status == "running"


def on_arrays(cluster, folder, patch):
    """A notebook's game with branches, which raises if it takes the slow way."""
    model = cell(BRANCHING)["Branching"](folder=str(folder))
    remote = sk.simulate(model, 9000, client=cluster.client)
    assert players(folder) & {worker.pid for worker in cluster.workers}
    assert remote.distribution("loot").equals(sk.simulate(model, 9000, workers=1).distribution("loot"))


def other_version(cluster, folder, patch):
    patch.setattr(cluster_module, "own_code", lambda: "another")
    with pytest.raises(sk.InputError, match="another version of simkit"):
        sk.simulate(sk.Pool(), scheduler=cluster.client)


def no_simkit(cluster, folder, patch):
    cluster.client.run(exec, "import sys; sys.modules['simkit.batch.cluster'] = None")
    with pytest.raises(sk.InputError, match="worker cannot run the model.*Install the same simkit"):
        sk.simulate(sk.Pool(), scheduler=cluster.client)
    cluster.client.run(exec, "import sys; del sys.modules['simkit.batch.cluster']")


def worker_killed(cluster, folder, patch):
    watched, victim = cell()["Watched"], cluster.workers[0]
    with ThreadPoolExecutor(1) as thread:
        model = watched(folder=str(folder), stalled=victim.pid)
        job = thread.submit(sk.simulate, model, 15_000, scheduler=cluster.address)
        wait_until(lambda: victim.pid in players(folder))
        assert not job.done()
        victim.kill()
    local = sk.simulate(watched(folder=str(folder)), 15_000, workers=1)
    assert job.result().distribution("loot").equals(local.distribution("loot"))


def no_workers(cluster, folder, patch):
    cluster.workers[1].kill()
    patch.setattr(cluster_module, "NO_WORKERS_SECONDS", 0.1)
    with pytest.raises(sk.InputError, match="no workers.*dask worker tcp://127.0.0.1"):
        sk.simulate(sk.Pool(), scheduler=cluster.client)


def scheduler_killed(cluster, folder, patch):
    patch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    wait_until(lambda: not cluster.client.who_has())
    with ThreadPoolExecutor(1) as thread, pytest.raises(sk.InputError, match="Lost the Dask scheduler"):
        job = thread.submit(sk.simulate, sk.Pool(), scheduler=cluster.address)
        wait_until(lambda: cluster.client.who_has())
        cluster.client.close()
        cluster.scheduler.kill()
        job.result()
    with pytest.raises(sk.InputError, match="Client is closed"):
        sk.simulate(sk.Pool(), scheduler=cluster.client)


def test_an_unreachable_scheduler_gets_a_quick_clear_error(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held, so that nothing else can listen there
        address, started = f"tcp://127.0.0.1:{closed.getsockname()[1]}", time.monotonic()
        with pytest.raises(sk.InputError, match=f"No Dask scheduler answers at '{address}'"):
            sk.simulate(Spread(), scheduler=address)
    assert time.monotonic() - started < 10


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(sk.InputError, match=r"pip install 'dask\[distributed\]'"):
        sk.simulate(Spread(), scheduler="never used")


@pytest.mark.parametrize("scheduler", ["", 8786, True])
def test_what_is_neither_address_nor_client_is_refused(scheduler):
    with pytest.raises(sk.InputError, match="scheduler needs an address"):
        sk.simulate(Spread(), scheduler=scheduler)
