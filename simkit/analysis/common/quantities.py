"""The figure that an analysis is about, and how it and its changes are put in words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from simkit.batch.paired import Asked
from simkit.engine.program import yes_no_measures
from simkit.errors import InputError
from simkit.model import UNFINISHED, Model
from simkit.present.wording import listed
from simkit.stats.estimate import Estimate, number, percent
from simkit.stats.histograms import Z
from simkit.stats.question import Question

_REACHED = "{} < 1e15"


@dataclass(frozen=True)
class Quantity:
    """The mean, or a quantile, of a measure or expression. `name` and `when` are what tables call it and its condition.

    `reads` are the measures that it needs.
    """

    asked: Asked
    name: str
    words: str
    is_chance: bool
    when: str = ""
    quantile: float | None = None
    reads: frozenset[str] = frozenset()

    @property
    def label(self) -> str:
        return f"{self.name} if {self.when}" if self.when else self.name

    def figure(self, value: float, low: float, high: float) -> Estimate:
        return Estimate(value, low, high, self.is_chance)

    @property
    def level_axis(self) -> str:
        """The label of an axis of the figure itself."""
        if self.quantile is not None:
            return f"Percentile {self.quantile * 100:g} of {self.label}"
        return f"Chance: {self.label}" if self.is_chance else f"Mean {self.label}"

    @property
    def axis(self) -> str:
        """The label of an axis of changes."""
        return "Change in the chance" if self.is_chance else f"Change in {self.name}"

    def span(self, start: float, end: float, sampled: bool) -> str:
        """Such as "from 50.0% to 67.5%", for a sentence that has no room for two more intervals."""
        words = percent if self.is_chance else number
        return f"from {'about ' * sampled}{words(start)} to {words(end)}"

    def change(self, change: Estimate, signed: bool = True) -> str:
        """A change with its interval. A chance changes by percentage points."""
        if math.isnan(change):
            return number(change)
        scale = (100 if self.is_chance else 1) * (1 if signed or change >= 0 else -1)
        value, (low, high) = change.value * scale, sorted((change.low * scale, change.high * scale))
        width = high - low or 1.0
        shown = f"{'+' if signed and value > 0 else ''}{number(value, width)}{' points' if self.is_chance else ''}"
        return shown if low == high else f"{shown} ({number(low, width)} to {number(high, width)})"


def quantity(model: Model, measure: str | None, given: str | None = None, quantile: float | None = None) -> Quantity:
    """The headline measure unless one is named. A censored one has no mean, so it asks whether it is reached."""
    measures = model.measures()
    measure = next(iter(measures)) if measure is None else measure
    if not isinstance(measure, str):
        raise InputError(f"Name one measure, such as {next(iter(measures))!r}, not {measure!r}.")
    known, yes_no = [*measures, UNFINISHED], [*yes_no_measures(model), UNFINISHED]
    question = Question(measure, known)
    condition = None if given is None or str(given) == "" else Question(given, known)
    no_trials = {name: np.zeros(0, bool if name in yes_no else float) for name in known}
    if condition:
        condition.holds(no_trials)
    declared, asked, name = measures.get(measure), Asked(measure, given), measure
    is_chance = quantile is None and question(no_trials).dtype == bool
    first, _, rest = (declared.help if declared else "").rstrip(".").partition(" ")
    if quantile is not None:
        words = f"{'the median' if quantile == 0.5 else f'percentile {quantile * 100:g}'} of {measure}"
    elif declared and declared.censored and not given:
        asked, name, is_chance = Asked(_REACHED.format(measure)), f"{measure} reached", True
        words = f"the chance that {measure} is reached"
    elif is_chance and first in ("The", "A", "An") and " " in rest and ":" not in rest:
        words = f"the chance that {first.lower()} {rest}"
    else:
        words = f"the {'chance' if is_chance else 'mean'} of {measure if declared and not is_chance else repr(measure)}"
    reads = frozenset([*question.names, *(condition.names if condition else ())]) - {UNFINISHED}
    return Quantity(asked, name, words + (f" if {given}" if given else ""), is_chance, given or "", quantile, reads)


def named(model: Model, measures: Any, given: str | None = None) -> list[Quantity]:
    """The quantities for one measure, a list of them or None, without repeats."""
    texts = measures if isinstance(measures, list | tuple) else [] if measures is None else [measures]
    return list(dict.fromkeys(quantity(model, text, given) for text in texts))


def every_measure(model: Model, names: Iterable[str] | None = None, by_outcome: bool = False) -> list[Quantity]:
    """A quantity for each measure, and for a censored one also its mean where reached. Durations may go by outcome."""
    measures = model.measures()
    names = list(measures if names is None else names)
    outcome = next((name for name in yes_no_measures(model)[:1] if name in names), None) if by_outcome else None
    abouts = []
    for name in names:
        if measures[name].censored:
            if_reached = quantity(model, name, _REACHED.format(name))
            abouts += [
                quantity(model, name),
                replace(if_reached, words=f"the mean of {name} if reached", when="reached"),
            ]
        elif measures[name].duration and outcome:
            abouts += [quantity(model, name, outcome), quantity(model, name, f"not {outcome}")]
        else:
            abouts.append(quantity(model, name))
    return abouts


def beyond_noise(change: Estimate, among: int = 1) -> bool:
    """Whether a change is real, allowing for its being one of many looked at: some of those would pass by luck."""
    strictness = NormalDist().inv_cdf(1 - 0.025 / max(1, among)) / Z
    return abs(change) > strictness * (change.high - change.low) / 2


def size(change: Estimate) -> float:
    """For ranking: a change that has no value comes last."""
    return abs(change) if math.isfinite(change) else -1.0


def places(changes: Sequence[Estimate]) -> list[int]:
    """Places by size for changes that are already in order. Those that cannot be told apart share a place."""
    found: list[int] = []
    for index, change in enumerate(changes):
        leader = changes[found[-1] - 1] if found else change
        noise = math.hypot(leader.high - leader.low, change.high - change.low) / 2
        found.append(found[-1] if found and size(leader) - size(change) <= noise + 1e-9 else index + 1)
    return found


def tied_with(rivals: Sequence[str], trials: int) -> str:
    if trials:
        return f"{listed(rivals, 3)} cannot be told apart from it in size"
    return f"{listed(rivals, 3)} {'moves' if len(rivals) == 1 else 'move'} it just as far"
