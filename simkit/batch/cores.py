"""Workers on this machine's other cores. They are fresh interpreters that never run the user's script."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing import current_process, resource_tracker

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from simkit.batch.packing import CannotTravel, Packer, SentTasks
from simkit.batch.tasks import Task, TaskResult
from simkit.errors import InputError
from simkit.model import Model

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def other_cores(models: Sequence[Model], workers: int | None) -> Cores | None:
    """The workers besides this process, if there can be any."""
    size = 0 if current_process().daemon else (workers or cpu_count()) - 1  # a pool's worker may not start others
    try:
        return Cores(Packer(models), size) if size else None
    except CannotTravel:
        if workers:
            raise
        return None


class Cores:
    def __init__(self, packer: Packer, size: int) -> None:
        self.size, self._packer = size, packer
        self._executor = ProcessPoolExecutor(size, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD)
        self._sent = SentTasks(self._executor)

    @property
    def pending(self) -> int:
        return len(self._sent)

    def submit(self, task: Task) -> None:
        packed = self._packer.pack(task)
        with _deaths_explained(), _ctrl_c_put_off():
            self._sent.send(packed)

    def finished(self, patient: bool) -> list[TaskResult]:
        with _deaths_explained():
            return self._sent.finished(patient)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


@contextmanager
def _deaths_explained() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool as error:
        raise InputError(
            "A worker process was stopped from outside, perhaps for lack of memory. Run again with fewer workers."
        ) from error


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """No worker is left half started, and those started in here are deaf to Ctrl-C from their first moment."""
    if os.name != "posix" or threading.current_thread() is not threading.main_thread():
        yield
        return
    resource_tracker.ensure_running()  # started any later, it would undo the mask
    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere a parent's id says nothing of its life
        threading.Thread(target=watch, daemon=True).start()
