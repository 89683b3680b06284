"""What `tune` aims at: a figure, the band that it should lie in, and the situation in which it must."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from simkit.analysis.common.quantities import Quantity, quantity
from simkit.analysis.common.variants import legal
from simkit.batch.grid import grid_axes
from simkit.errors import InputError, unknown
from simkit.model import Model, Parameter
from simkit.present.wording import ordinal, typed
from simkit.stats.differences import ROUNDING, widened
from simkit.stats.estimate import Estimate

MOST_TARGETS = 1000
_KEYS = ("measure", "target", "quantile", "given", "tolerance", "at", "minus")
_NUMBER = r"([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d\d?)?)\s*(%|points?)?"
_TARGET = re.compile(rf"(>=|<=|≥|≤|at least|at most)?\s*{_NUMBER}(?:\s*(?:\.\.|to|-|–)\s*{_NUMBER})?")
_AT_LEAST = (">=", "≥", "at least")
_QUANTILE = Parameter(None, "Write the 90th percentile as 0.9", 0, 1).declared("quantile", float | None)
_NEAR = 0.02


@dataclass(frozen=True, eq=False)
class Target:
    """With the settings `at`, a figure should lie from `low` to `high`, or come close to that if it `is_point`.

    With `minus`, the figure is a difference: its value there, less its value once these settings are changed too.
    """

    about: Quantity
    low: float
    high: float
    is_point: bool
    tolerance: float | None
    at: Mapping[str, Any]
    minus: Mapping[str, Any]

    @property
    def is_loose(self) -> bool:
        """Whether it is a point with no tolerance, for which there is only closer and further."""
        return self.is_point and not self.tolerance

    @property
    def situations(self) -> list[Mapping[str, Any]]:
        return [self.at, {**self.at, **self.minus}] if self.minus else [self.at]

    @property
    def scale(self) -> float:
        """What a miss is measured against, so that misses of chances and of numbers can be added."""
        return 1.0 if self.about.is_chance else _size(self.low, self.high)

    @property
    def band(self) -> tuple[float, float]:
        """The values that are on target. Only a point has leeway that the user did not give it."""
        leeway = _NEAR * self.scale * self.is_point if self.tolerance is None else self.tolerance
        return self.low - leeway, self.high + leeway

    def room(self, low: float, high: float) -> float:
        """How far inside the band all of these values are. Negative if some are outside."""
        least, most = self.band
        if math.isnan(low):
            return -math.inf
        return min(low - least if least > -math.inf else math.inf, most - high if most < math.inf else math.inf)

    def is_met(self, low: float, high: float) -> bool:
        return self.room(low, high) >= -2 * ROUNDING * self.scale

    def may_be_met(self, figure: Estimate, among: int) -> bool:
        least, most = widened(figure.value, figure.low, figure.high, among=among)
        return self.is_met(float(most), float(least))

    def miss(self, value: float) -> float:
        """How far the value is from the target itself, as a share of its scale."""
        if math.isnan(value):
            return math.inf
        return (self.low - value if value < self.low else value - self.high if value > self.high else 0) / self.scale

    @property
    def where(self) -> str:
        return f" at {typed(self.at)}" * bool(self.at) + f" minus that at {typed(self.minus)}" * bool(self.minus)

    @property
    def label(self) -> str:
        share = self.about.quantile
        return self.about.label + ("" if share is None else f" ({ordinal(round(share * 100, 6))})") + self.where

    @property
    def words(self) -> str:
        return self.about.words + self.where

    def shown(self, figure: Estimate) -> Estimate | str:
        return self.about.change(figure) if self.minus else figure

    def __str__(self) -> str:
        unit = (" points" if self.minus else "%") if self.about.is_chance else ""
        low, high, leeway = (
            f"{_as_typed(x) * (100 if unit else 1):,.6g}{unit}" for x in (self.low, self.high, self.tolerance or 0)
        )
        if math.isinf(self.low) or math.isinf(self.high):
            aim = f"at most {high}" if math.isinf(self.low) else f"at least {low}"
        else:
            aim = low if low == high else f"{low.removesuffix(' points')} to {high}"
        return f"{aim} (within {leeway})" if self.tolerance else aim


def _as_typed(target: float) -> float:
    """A typed target keeps its digits. One that was worked out, such as 2 / 3, is rounded."""
    return target if abs(target) >= 100 or math.isclose(target, float(f"{target:.6g}")) else float(f"{target:.3g}")


def _size(*ends: float) -> float:
    return max((abs(end) for end in ends if math.isfinite(end)), default=0) or 1.0


def targets_of(model: Model, single: dict[str, Any], several: Any) -> list[Target]:
    """From `tune`'s own arguments and its `targets`: measure -> target, or a list of tables of those arguments."""
    if isinstance(several, Mapping):
        several = [{"measure": measure, "target": target} for measure, target in several.items()]
    several = [] if several is None else several
    if not (isinstance(several, Sequence) and all(isinstance(entry, Mapping) for entry in several)):
        raise InputError("targets maps measures to their targets, as in {'taken': 0.5, 'days': 12}.")
    shared = {key: single[key] for key in ("given", "tolerance", "at")}
    entries = [shared | dict(entry) for entry in several]
    if not entries or any(single[key] is not None for key in ("measure", "target", "quantile")):
        entries.insert(0, single)
    situations = [(entry, at) for entry in entries for at in _situations(model, "at", entry.get("at"))]
    if len(situations) > MOST_TARGETS:
        raise InputError(
            f"That is {len(situations):,} targets, counting each situation, and the limit is {MOST_TARGETS:,}. "
            "Keep those that matter."
        )
    return [
        _target(legal(model, at) or model, entry, at, minus)
        for entry, at in situations
        for minus in _situations(model, "minus", entry.get("minus"))
    ]


def _situations(model: Model, key: str, grid: Any) -> list[dict[str, Any]]:
    if not isinstance(grid, Mapping | None):
        raise InputError(f"{key} maps parameters to their values, as in {{'lv': [10, 20]}}, and {grid!r} does not.")
    axes = grid_axes(model, grid or {})
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _target(model: Model, entry: Mapping[str, Any], at: dict[str, Any], minus: dict[str, Any]) -> Target:
    for key in entry.keys() - set(_KEYS):
        raise unknown("key", key, _KEYS, "in a target")
    measure, aim, share, given, tolerance = map(entry.get, _KEYS[:5])
    if aim is None:
        raise InputError("tune needs a target, such as target=0.5 or --target 50% for an even chance.")
    share, about = _QUANTILE.checked(share), quantity(model, measure, given)
    declared = model.measures().get(measure or next(iter(model.measures())))
    low, high, is_point, is_percent = _read("target", aim)
    if declared and declared.censored and share is None and not (given or is_percent):
        share = 0.5  # the time of an event that may never come has no mean
    about = about if share is None else quantity(model, measure, given, share)
    if about.is_chance and not all(-bool(minus) <= end <= 1 for end in (low, high) if math.isfinite(end)):
        raise InputError(f"The target for {about.name} is a chance, so {aim} is out of range. Write 0.6 or 60%.")
    if is_percent and not about.is_chance:
        raise InputError(
            f"{about.name} is a number, so {aim} cannot be its target. Try a condition, as '{about.name} <= 3'."
        )
    leeway = None if tolerance is None else _leeway(about, tolerance, low, high)
    return Target(about, low, high, is_point, leeway, at, minus)


def _leeway(about: Quantity, tolerance: Any, low: float, high: float) -> float:
    """A percentage is points of a chance, and a share of any other target."""
    leeway, _, is_point, is_percent = _read("tolerance", tolerance)
    if not is_point or leeway < 0:
        raise InputError(f"A tolerance is one number from 0 up, not {tolerance}. Use 0 for the very closest value.")
    if about.is_chance and leeway >= 1:
        likely = f"{leeway:g}% or {leeway / 100:g}"
        raise InputError(f"{about.name} is a chance, so a tolerance of {tolerance} allows anything. Write {likely}.")
    return leeway * _size(low, high) if is_percent and not about.is_chance else leeway


def _read(what: str, given: Any) -> tuple[float, float, bool, bool]:
    """The least and the most, whether it was a lone number, and whether a percentage."""
    text = "..".join(map(str, given)) if isinstance(given, list | tuple) and len(given) == 2 else str(given)
    match = _TARGET.fullmatch(text[:100].strip().casefold().replace("−", "-"))
    if not match or (match[1] and match[4]):
        raise InputError(
            f"Cannot read the {what} {given!r}. Write a number such as 14, 0.6 or 60%, a bound such as '>=60%', "
            "or a band: '35%..45%'."
        )
    side, first, first_unit, last, last_unit = match.groups()
    low, high = (float(end) / (100 if first_unit or last_unit else 1) for end in (first, last or first))
    if low > high:
        raise InputError(f"The {what} {given} is empty. Give its lower end first.")
    if side:
        low, high = (low, math.inf) if side in _AT_LEAST else (-math.inf, high)
    return low, high, not (side or last), bool(first_unit or last_unit)
