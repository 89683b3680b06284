"""A figure with its interval, and how it is written."""

import math
from typing import Any, Self

FINEST_CHANCE = 1e-9
"""Exact answers leave out endless tails, so a chance below this is only known to be below it."""
_ALL_BUT_NEVER, _ALL_BUT_CERTAIN = "under 1 in a billion", "certain to within 1 in a billion"
_NOT_FOUND = "0%, or too rare to compute"


class Estimate(float):
    """A number with its 95% interval, `low` to `high`. An exact one has no width. It works as a plain float too."""

    low: float
    high: float
    is_chance: bool

    def __new__(cls, value: float, low: float, high: float, is_chance: bool = False) -> Self:
        estimate = super().__new__(cls, value)
        estimate.low, estimate.high, estimate.is_chance = float(low), float(high), is_chance
        return estimate

    def __getnewargs__(self) -> Any:
        return self.value, self.low, self.high, self.is_chance

    @property
    def value(self) -> float:
        return float(self)

    @property
    def impossible(self) -> bool:
        """Known to be exactly 0."""
        return self.low == self.high == 0

    @property
    def certain(self) -> bool:
        """A chance known to be exactly 1."""
        return self.is_chance and self.low == 1

    @property
    def negligible(self) -> bool:
        """A chance known only to be at most `FINEST_CHANCE`. If its value is 0, it may well be impossible."""
        return self.is_chance and 0 < self.high <= FINEST_CHANCE

    @property
    def all_but_certain(self) -> bool:
        """A chance whose opposite is `negligible`."""
        return self.is_chance and 1 - FINEST_CHANCE <= self.low < 1

    def words(self, after: str = "") -> str:
        """The figure, then `after`, then the interval in brackets: "14.20 days (14.10 to 14.30)"."""
        figure, interval = self._in_words()
        return f"{figure}{after} ({interval})" if interval else f"{figure}{after}"

    def _in_words(self) -> tuple[str, str]:
        value, low, high = self.value, self.low, self.high
        written = percent if self.is_chance else number
        if math.isnan(value):
            return number(value), ""
        if low == high:
            return written(value), ""
        if self.is_chance and value == 0:
            return _NOT_FOUND if self.negligible else f"under {percent(high)}", ""
        if self.is_chance and value == 1:
            return _ALL_BUT_CERTAIN if self.all_but_certain else f"over {percent(low)}", ""
        if math.isinf(high) and math.isfinite(value):
            return number(value), f"{number(low)} or more" if math.isfinite(low) else "one trial"
        return written(value, high - low), f"{written(low, high - low)} to {written(high, high - low)}"

    def __repr__(self) -> str:
        return self.words()

    __str__ = __repr__


def _without_noise(value: float) -> float:
    """The last bits of a sum differ between machines, and must not change the words."""
    return float(f"{value:.12g}")


def percent(chance: float, width: float = 1.0) -> str:
    """A percentage that never rounds to 0% or 100%, with enough decimals to show an interval of this width."""
    nearest_end = _without_noise(min(abs(chance), abs(1 - chance)))
    if nearest_end == 0:
        return f"{chance:.0%}"
    if nearest_end < FINEST_CHANCE:
        return _ALL_BUT_NEVER if chance < 0.5 else _ALL_BUT_CERTAIN
    decimals = max(1, -math.floor(math.log10(nearest_end)) - 1, -math.floor(math.log10(width)) - 2)
    return f"{_without_noise(chance):.{min(decimals, 8)}%}"


def number(value: float, width: float = 1.0) -> str:
    """A short number that never rounds to 0, with enough decimals to show an interval of this width."""
    if math.isinf(value):
        return "never" if value > 0 else "-inf"
    if math.isnan(value):
        return "n/a"
    value = _without_noise(value)
    if value == round(value):
        return f"{value:,.0f}"
    if abs(value) < 0.01:
        return f"{value:.{1 - math.floor(math.log10(abs(value)))}f}".rstrip("0")
    decimals = 2 if not 0 < width < math.inf else min(6, max(2, -math.floor(math.log10(width))))
    return f"{value:,.{decimals}f}"
