"""A progress bar that shows only on long work."""

import sys
import time
from typing import Any, Self

_QUIET_SECONDS = 1.0


class Progress:
    """Use as a context manager and call `advance`. Only the outermost of nested bars shows, on stderr."""

    _depth = 0

    def __init__(self, total: float, unit: str, show: bool = True) -> None:
        self._total, self._unit, self._show = total, unit, show
        self._done, self._since = 0.0, time.perf_counter()
        self._bar: Any = None

    def __enter__(self) -> Self:
        self._show &= Progress._depth == 0
        Progress._depth += 1
        return self

    def __exit__(self, *_: object) -> None:
        Progress._depth -= 1
        if self._bar is not None:
            self._bar.close()

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        if self._bar is not None:
            self._bar.update(amount)
        elif self._show and self._done < self._total and time.perf_counter() - self._since > _QUIET_SECONDS:
            from tqdm.auto import tqdm

            scaled = self._total >= 10_000
            self._bar = tqdm(
                total=self._total,
                initial=self._done,
                unit=f" {self._unit}",
                unit_scale=scaled,
                leave=False,
                file=sys.stderr,
            )
