"""The figure that an analysis is about, and how it and its changes are put in words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simkit.batch.figures import Asked
from simkit.batch.outcomes import outcomes
from simkit.engine.program import yes_no_measures
from simkit.errors import InputError
from simkit.model import UNFINISHED, Model
from simkit.present.tables import Figure
from simkit.present.wording import by_name, capital, change_words, clause, listed, meaning, ordinal, subject, vocabulary
from simkit.stats.differences import negated, places
from simkit.stats.estimate import Estimate, number, percent
from simkit.stats.question import Question

_REACHED = "{} < 1e15"


@dataclass(frozen=True)
class Quantity:
    """The mean, or a quantile, of a measure or expression. `name` and `when` are what tables call it and its condition.

    `reads` are the measures that it needs. `title` is its `label` in the rulebook's words. If it is the chance of one
    of a measure's names, `one_of` is that measure.
    """

    asked: Asked
    name: str
    words: str
    is_chance: bool
    when: str = ""
    quantile: float | None = None
    reads: frozenset[str] = frozenset()
    title: str = ""
    one_of: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} if {self.when}" if self.when else self.name

    def figure(self, value: float, low: float, high: float) -> Estimate:
        return Estimate(value, low, high, self.is_chance)

    @property
    def level_axis(self) -> str:
        """The label of an axis of the figure itself."""
        if self.quantile is not None:
            return capital(f"{ordinal(round(self.quantile * 100, 6))} {self.label}")
        return capital(self.words.removeprefix("the "))

    @property
    def axis(self) -> str:
        """The label of an axis of changes."""
        return "Change in the chance" if self.is_chance else f"Change in {self.name}"

    def span(self, start: float, end: float, sampled: bool) -> str:
        """Such as "from 50.0% to 67.5%", for a sentence that has no room for two more intervals."""
        words = percent if self.is_chance else number
        return f"from {'about ' * sampled}{words(start)} to {words(end)}"

    def change(self, change: Estimate, signed: bool = True) -> Figure:
        return change_words(change, self.is_chance, signed)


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
    if declared and not declared.ordered:
        raise InputError(
            f"{measure} is one of {listed(declared.names, 4, 'or')}, so it has no mean. "
            f"Ask for a chance, such as '{measure} == 0' for {declared.names[0]}."
        )
    is_chance = quantile is None and question(no_trials).dtype == bool
    if quantile is not None:
        words = f"the {ordinal(round(quantile * 100, 6))} of {measure}"
    elif declared and declared.censored and not given:
        asked, name, is_chance = Asked(_REACHED.format(measure)), f"{measure} reached", True
        words = f"the chance that {measure} is reached"
    else:
        words = subject(measure, measures, is_chance)
    reads = frozenset([*question.names, *(condition.names if condition else ())]) - {UNFINISHED}
    said = vocabulary(model)
    condition_words = f" if {clause(said.get(given, given))}" if given else ""
    title = said.get(measure, measure) + (": the chance that it comes" if name != measure else condition_words)
    return Quantity(asked, name, words + condition_words, is_chance, given or "", quantile, reads, title)


def named(model: Model, measures: Any, given: str | None = None) -> list[Quantity]:
    """The quantities for one measure, a list of them or None, without repeats."""
    texts = measures if isinstance(measures, list | tuple) else [] if measures is None else [measures]
    return list(dict.fromkeys(about for text in texts for about in _quantities(model, text, given)))


def _quantities(model: Model, text: Any, given: str | None = None) -> list[Quantity]:
    """One quantity, or for names that have no order the chance of each."""
    parts = by_name(text, model.measures()) if isinstance(text, str) else [text]
    return [replace(quantity(model, part, given), one_of="" if part == text else text) for part in parts]


def every_measure(model: Model, names: Iterable[str] | None = None, by_outcome: bool = False) -> list[Quantity]:
    """A quantity for each measure, and for a censored one also its mean where reached. Durations may go by outcome."""
    measures = model.measures()
    names = list(measures if names is None else names)
    sides = outcomes(model)
    by_outcome = by_outcome and bool(sides) and sides[0] in names
    abouts = []
    for name in names:
        if measures[name].censored:
            if_reached = quantity(model, name, _REACHED.format(name))
            words, title = f"the mean of {name} if reached", f"{meaning(name, measures)}, if ever"
            abouts += [quantity(model, name), replace(if_reached, words=words, when="reached", title=title)]
        elif measures[name].duration and by_outcome:
            abouts += [quantity(model, name, side) for side in sides]
        else:
            abouts += _quantities(model, name)
    return abouts


def size(change: Estimate) -> float:
    """For ranking: a change that has no value comes last."""
    return abs(change) if math.isfinite(change) else -1.0


def places_by_size(changes: Sequence[Estimate]) -> list[int]:
    """Places for changes that are in order of size, up or down."""
    return places([negated(change) if change < 0 else change for change in changes])


def tied_with(rivals: Sequence[str], trials: int) -> str:
    if trials:
        return f"{listed(rivals, 3)} cannot be told apart from it in size"
    return f"{listed(rivals, 3)} {'moves' if len(rivals) == 1 else 'move'} it just as far"
