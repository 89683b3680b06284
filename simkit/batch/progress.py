"""A progress bar that shows only on long work: on stderr, or under the notebook cell."""

import sys
import time
from typing import Any, ClassVar, Self

QUIET_SECONDS = 1.0


class Progress:
    """Use as a context manager and call `advance`. Only the outermost of nested bars shows."""

    _open: ClassVar[list[Progress]] = []

    def __init__(self, total: float, unit: str, show: bool = True) -> None:
        self._total, self._unit, self._show = total, unit, show
        self._done: float = 0
        self._since = time.perf_counter()
        self._bar: Any = None

    def __enter__(self) -> Self:
        self._open.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        self._open.remove(self)
        if self._bar is not None:
            self._bar.close()

    def expect(self, amount: float) -> None:
        """This much remains, as far as is known now."""
        self._total = self._done + amount

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        # Inner work keeps the outer bar's clock going, so that one long step is not silent.
        (self._open or [self])[0]._draw()

    def _draw(self) -> None:
        if self._bar is not None:
            self._bar.total = self._total
            self._bar.update(self._done - self._bar.n)
        elif self._show and self._done < self._total and time.perf_counter() - self._since > QUIET_SECONDS:
            from tqdm import tqdm

            shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules else None
            in_notebook = hasattr(shell, "kernel")
            self._bar = tqdm(
                total=self._total,
                initial=self._done,
                unit=f" {self._unit}",
                unit_scale=self._total >= 10_000,
                leave=False,
                file=_CellOutput() if in_notebook else sys.stderr,
                ncols=90 if in_notebook else None,
                miniters=0,
                mininterval=0.2 if in_notebook or sys.stderr.isatty() else 5,
                smoothing=0,
            )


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
