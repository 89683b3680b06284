"""Durations by outcome. A mean over quick defeats and slow victories describes neither.

An unfinished game counts under the outcome that it stood at when it was cut off, with its duration until then. So
the outcomes share out every game, and whoever shows them must also give the unfinished share.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from simkit.batch.bare_result import BareResult
from simkit.engine.program import yes_no_measures
from simkit.model import UNFINISHED, Measure, Model
from simkit.present.wording import capital, clause, meaning
from simkit.stats.estimate import FINEST_CHANCE, Estimate


def outcomes(model: Model, outcome: str | None = None) -> list[str]:
    """The conditions for an outcome's yes and no. By default the model's first yes/no measure, if it has one."""
    asked = [outcome] if outcome else yes_no_measures(model)[:1]
    return [side for yes in asked for side in (yes, f"not {yes}" if yes in model.measures() else f"not ({yes})")]


@dataclass(frozen=True)
class DurationIf:
    """A duration among the games where the condition `outcome` holds, as a measure of its own."""

    duration: str
    outcome: str
    measure: Measure

    @property
    def name(self) -> str:
        return f"{self.duration} if {self.outcome}"


def durations_by_outcome(model: Model, names: Iterable[str]) -> list[DurationIf]:
    """Two for each duration among the names, if the model has an outcome."""
    measures, sides = model.measures(), outcomes(model)
    parts = []
    for name in (name for name in names if name in measures and measures[name].duration):
        for side in sides:
            words = f"{capital(name.replace('_', ' '))} when {clause(meaning(side, measures))}"
            parts.append(DurationIf(name, side, replace(measures[name], help=words)))
    return parts


@dataclass(frozen=True)
class Ending:
    """One outcome of a result: in words, and as a condition."""

    words: str
    condition: str
    chance: Estimate

    @property
    def happens(self) -> bool:
        return self.chance.value > FINEST_CHANCE


def has_unfinished(result: BareResult) -> bool:
    return result.unfinished.value > FINEST_CHANCE


def endings(result: BareResult, outcome: str | None = None) -> list[Ending]:
    """The `outcomes` with their chances. The words of one that holds unfinished games say so."""
    found = []
    for side in outcomes(result.model, outcome):
        words = meaning(side, result.measures)
        if has_unfinished(result) and result.mean(f"({side}) and {UNFINISHED}") > FINEST_CHANCE:
            words += " (or unfinished)"
        found.append(Ending(words, side, result.mean(side)))
    return found
