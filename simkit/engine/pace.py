"""How far a long call has got, for a progress bar to read from another thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Gauge:
    """The `share` of the work that is done. The code now running is the part from `start` to `stop`."""

    share: float = 0.0
    start: float = 0.0
    stop: float = 1.0

    def at(self, fraction: float) -> float:
        return self.start + fraction * (self.stop - self.start)


GAUGE: ContextVar[Gauge | None] = ContextVar("gauge", default=None)


def share_done(fraction: float) -> None:
    """Tell whoever is watching that this much of the current part is done."""
    if gauge := GAUGE.get():
        gauge.share = max(gauge.share, gauge.at(fraction))


@contextmanager
def part_of_work(start: float, stop: float) -> Iterator[None]:
    """What runs inside is this stretch of the current part."""
    gauge = GAUGE.get() or Gauge()
    outer = gauge.start, gauge.stop
    gauge.start, gauge.stop = gauge.at(start), gauge.at(stop)
    try:
        yield
    finally:
        gauge.start, gauge.stop = outer
