"""A progress bar that shows only on long work."""

import sys
import time
import warnings
from typing import Any, ClassVar, Self

QUIET_SECONDS = 1.0


class Progress:
    """Use as a context manager and call `advance`. Only the outermost of nested bars shows, on stderr."""

    _open: ClassVar[list["Progress"]] = []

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
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # a notebook without widgets gets a text bar, and needs no telling
                from tqdm.auto import tqdm

            watched = sys.stderr.isatty() or "ipykernel" in sys.modules
            self._bar = tqdm(
                total=self._total,
                initial=self._done,
                unit=f" {self._unit}",
                unit_scale=self._total >= 10_000,
                leave=False,
                file=sys.stderr,
                miniters=0,
                mininterval=0.2 if watched else 5,
                smoothing=0,
            )
