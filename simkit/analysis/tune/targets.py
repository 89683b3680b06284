"""What `tune` aims at."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simkit.analysis.common.quantities import Quantity, quantity
from simkit.errors import InputError, unknown
from simkit.model import Model, Parameter

MOST_TARGETS = 12
_KEYS = ("measure", "target", "quantile", "given", "tolerance")
_GOAL = re.compile(r"\s*(?P<side>>=|<=|≥|≤|at least|at most)?\s*(?P<number>[^%]*?)\s*(?P<percent>%)?\s*", re.IGNORECASE)
_AT_LEAST = (">=", "≥", "at least")
_QUANTILE = Parameter(None, "Write the 90th percentile as 0.9", 0, 1).declared("quantile", float | None)
_NEAR = 0.02


@dataclass(frozen=True)
class Target:
    """A figure should lie from `low` to `high`, which are equal unless the target is a bound."""

    about: Quantity
    value: float
    low: float
    high: float
    tolerance: float | None

    @property
    def scale(self) -> float:
        """What a miss is measured against, so that misses of chances and of numbers can be added."""
        return 1.0 if self.about.is_chance else abs(self.value) or 1.0

    @property
    def near(self) -> float:
        """The miss that still counts as a hit."""
        return _NEAR * self.scale if self.tolerance is None else self.tolerance

    def miss(self, low: float, high: float) -> float:
        """How far from the target the nearest value from `low` to `high` is."""
        if math.isnan(low):
            return math.inf
        return self.low - high if high < self.low else low - self.high if low > self.high else 0.0

    def __str__(self) -> str:
        side = "" if self.low == self.high else "at least " if self.high == math.inf else "at most "
        return side + (f"{self.value * 100:.6g}%" if self.about.is_chance else f"{self.value:,.6g}")


def targets_of(model: Model, single: dict[str, Any], several: Any) -> list[Target]:
    """From `tune`'s own arguments and its `targets`: measure -> target, or a list of tables of those arguments."""
    if isinstance(several, Mapping):
        several = [{"measure": measure, "target": target} for measure, target in several.items()]
    several = [] if several is None else several
    if not (isinstance(several, Sequence) and all(isinstance(entry, Mapping) for entry in several)):
        raise InputError("targets maps measures to their targets, as in {'taken': 0.5, 'days': 12}.")
    shared = {"given": single["given"], "tolerance": single["tolerance"]}
    entries = [shared | dict(entry) for entry in several]
    if not entries or any(single[key] is not None for key in ("measure", "target", "quantile")):
        entries.insert(0, single)
    if len(entries) > MOST_TARGETS:
        raise InputError(f"That is {len(entries)} targets, and the limit is {MOST_TARGETS}. Keep those that matter.")
    return [_target(model, entry) for entry in entries]


def _target(model: Model, entry: Mapping[str, Any]) -> Target:
    for key in entry.keys() - set(_KEYS):
        raise unknown("key", key, _KEYS, "in a target")
    measure, goal, share, given, tolerance = map(entry.get, _KEYS)
    if goal is None:
        raise InputError("tune needs a target, such as target=0.5 or --target 50% for an even chance.")
    share, about = _QUANTILE.checked(share), quantity(model, measure, given)
    declared = model.measures().get(measure or next(iter(model.measures())))
    side, value, is_percent = _read("target", goal)
    if declared and declared.censored and share is None and not (given or is_percent):
        share = 0.5  # the time of an event that may never come has no mean
    about = about if share is None else quantity(model, measure, given, share)
    if about.is_chance and not 0 <= value <= 1:
        raise InputError(f"The target for {about.name} is a chance, so {goal} is out of range. Write 0.6 or 60%.")
    if is_percent and not about.is_chance:
        raise InputError(
            f"{about.name} is a number, so {goal} cannot be its target. Try a condition, as '{about.name} <= 3'."
        )
    if tolerance is not None and (tolerance := _read("tolerance", tolerance)[1]) < 0:
        raise InputError("A tolerance cannot be negative. Use 0 for the very closest value.")
    low, high = (value, value) if not side else (value, math.inf) if side in _AT_LEAST else (-math.inf, value)
    return Target(about, value, low, high, tolerance)


def _read(what: str, typed: Any) -> tuple[str, float, bool]:
    """The bound's side if any, the number, and whether it was a percentage."""
    match = _GOAL.fullmatch(str(typed)[:100])
    try:
        value = float(match["number"]) if match else math.nan
    except ValueError:
        value = math.nan
    if not (match and math.isfinite(value)):
        raise InputError(
            f"Cannot read the {what} {typed!r}. Write a number such as 14, 0.6 or 60%, or a bound: '>=60%'."
        )
    return (match["side"] or "").casefold(), value / 100 if match["percent"] else value, bool(match["percent"])
