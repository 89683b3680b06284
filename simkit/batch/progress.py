"""A progress bar that shows only on long work: on stderr, or under the notebook cell."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Any, ClassVar, Self

from simkit.engine.pace import GAUGE, Gauge

QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.5
_COUNTED = "{percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt}{unit}, {elapsed} so far, {remaining} left"
_PREPARING = "Preparing the dice: {percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left"


class Progress:
    """Use as a context manager and call `advance`. Only the outermost of nested bars shows.

    A thread redraws it, so that one long step is not silent. With no `unit`, the work is the preparation of a job.
    """

    _open: ClassVar[list[Progress]] = []

    def __init__(self, total: float, unit: str, show: bool = True) -> None:
        self._total, self._unit, self._show = total, unit, show
        self._done: float = 0
        self._step: tuple[float, Gauge] = 0, Gauge()
        self._since = time.perf_counter()
        self._bar: Any = None
        self._drawing, self._over = threading.Lock(), threading.Event()

    def __enter__(self) -> Self:
        self._open.append(self)
        if self._show and len(self._open) == 1:
            with suppress(RuntimeError):  # Python in a browser has no threads
                threading.Thread(target=copy_context().run, args=(self._tick,), daemon=True).start()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            vars(error)["_render_traceback_"] = lambda: ["Stopped."]  # IPython shows this, and no traceback
        self._open.remove(self)
        self._over.set()
        with self._drawing:
            if self._bar is not None:
                self._bar.close()

    def expect(self, amount: float) -> None:
        """This much remains, as far as is known now."""
        self._total = self._done + amount

    def skip(self, amount: float) -> None:
        """This much needs no work, and says nothing of the time that the rest will take."""
        self._total -= amount

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        (self._open or [self])[0]._draw()

    @contextmanager
    def watching(self, amount: float) -> Iterator[None]:
        """While this much work runs inside, show how far the engine has got with it."""
        self._step = amount, Gauge()
        try:
            with GAUGE.set(self._step[1]):
                yield
        finally:
            self._step = 0, Gauge()

    def _tick(self) -> None:
        while not self._over.wait(_TICK_SECONDS):
            self._draw()

    def _draw(self) -> None:
        with self._drawing:
            amount, gauge = self._step
            done, seconds = self._done + amount * gauge.share, time.perf_counter() - self._since
            if self._over.is_set() or not self._show:
                return
            if self._bar is None and self._done < self._total and seconds > QUIET_SECONDS:
                self._bar = self._new_bar(seconds)
            if self._bar is not None:
                self._bar.total = self._total
                self._bar.n = min(int(done) if self._total >= 100 else round(done, 2), self._total)
                self._bar.update(0)

    def _new_bar(self, seconds: float) -> Any:
        from tqdm import tqdm

        class Bar(tqdm):
            _lock, monitor_interval = threading.RLock(), 0  # tqdm's own lock is a semaphore, which a kill would leak

        shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules else None
        in_notebook = hasattr(shell, "kernel")
        bar = Bar(
            total=self._total,
            unit=f" {self._unit}",
            unit_scale=self._total >= 10_000,
            bar_format=_COUNTED if self._unit else _PREPARING,
            leave=False,
            file=_CellOutput() if in_notebook else sys.stderr,
            ncols=90 if in_notebook else None,
            miniters=0,
            mininterval=0.2 if in_notebook or sys.stderr.isatty() else 5,
            smoothing=0,
            delay=1e-9,  # the first line waits for the figures below
        )
        bar.start_t -= seconds
        bar.last_print_t -= bar.mininterval
        return bar


class _CellOutput:
    """A line under a notebook cell. It needs no widgets, and leaves nothing behind in the saved notebook."""

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._line = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self._line.update({"text/plain": text.strip()}, raw=True)

    def flush(self) -> None:
        pass
