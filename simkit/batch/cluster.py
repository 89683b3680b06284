"""Workers of a Dask cluster. Dask itself reruns the tasks of a worker that dies."""

import pickle
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from simkit.batch.packing import PackedTask, Packer, SentTasks
from simkit.batch.tasks import Task, TaskResult
from simkit.batch.whose_code import own_code
from simkit.errors import InputError
from simkit.model import Model

CONNECT_SECONDS = 3.0
NO_WORKERS_SECONDS = 30.0
_ROLL_CALL_SECONDS = 1.0
_SAME_INSTALL = "Install the same simkit and Python, and any library that the model uses, on every worker."


class Cluster:
    """`scheduler` is an address, or a `Client`, which stays open afterwards."""

    def __init__(self, models: Sequence[Model], scheduler: Any) -> None:
        self._packer, self._ours = Packer(models), isinstance(scheduler, str)
        self._client = _connected(scheduler) if self._ours else scheduler
        if self._client.status != "running":
            raise InputError("The Dask Client is closed. Keep it open while you use its results, or make a new one.")
        self._address = self._client.scheduler.address
        self._executor = self._client.get_executor(pure=False)
        self._sent = SentTasks(self._executor)
        self.size, self._called, self._staffed = 1, -float("inf"), time.monotonic()

    @property
    def pending(self) -> int:
        return len(self._sent)

    def submit(self, task: Task) -> None:
        sealed = pickle.dumps(_RunOnArrival(self._packer.pack(task), own_code()))
        with self._faults_explained():
            self._sent.send(pickle.loads, sealed)

    def finished(self, patient: bool) -> list[TaskResult]:
        with self._faults_explained():
            self._call_roll()
            return self._sent.finished(patient)

    def close(self) -> None:
        if self._ours:
            self._client.close()
        elif self._client.status == "running":
            with suppress(OSError):
                self._executor.shutdown(wait=False)

    def _call_roll(self) -> None:
        """Follow the cluster as it grows and shrinks."""
        now = time.monotonic()
        if now - self._called < _ROLL_CALL_SECONDS:
            return
        threads = sum(self._client.nthreads().values())
        self.size, self._called, self._staffed = max(1, threads), now, now if threads else self._staffed
        if now - self._staffed > NO_WORKERS_SECONDS:
            raise InputError(
                f"The Dask scheduler at {self._address} has had no workers for {NO_WORKERS_SECONDS:g} seconds. "
                f"Start some with: dask worker {self._address}"
            )

    @contextmanager
    def _faults_explained(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except ImportError as error:
            raise InputError(f"A Dask worker cannot run the model: {error}. {_SAME_INSTALL}") from None
        except KilledWorker:
            raise InputError("One task outlived several Dask workers. Give them more memory, then run again.") from None
        except Exception as error:
            if not isinstance(error, CancelledError) and self._client.status == "running" and self._answers():
                raise
            raise InputError(
                f"Lost the Dask scheduler at {self._address}. Start it and run again; with a store, the job resumes."
            ) from None

    def _answers(self) -> bool:
        with suppress(OSError):
            return self._client.nthreads() is not None
        return False


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask, which is not installed. Install it with: pip install 'dask[distributed]'"
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError, TypeError:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Use the address that `dask scheduler` prints, "
            "such as tcp://host:8786, or leave the scheduler out to run on this machine."
        ) from None


@dataclass(frozen=True)
class _RunOnArrival:
    """Runs when it is unpickled. So the scheduler needs no simkit, and a worker without it says so plainly."""

    packed: PackedTask
    code: str

    def __reduce__(self) -> Any:
        return _run, (self.packed, self.code)


def _run(packed: PackedTask, code: str) -> TaskResult:
    if code != own_code():
        raise InputError(f"A Dask worker has another version of simkit, which could change figures. {_SAME_INSTALL}")
    return packed()
