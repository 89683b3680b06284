"""A sweep's durations, given for each outcome. A mean over quick defeats and slow victories describes neither."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from simkit.engine.counts import POINT
from simkit.engine.program import yes_no_measures
from simkit.model import UNFINISHED, Array, Measure, Model
from simkit.present.wording import capital, clause, meaning

Columns = dict[str, Array]


@dataclass(frozen=True)
class Part:
    """A duration among the games with one outcome, as a measure of its own."""

    duration: str
    outcome: str
    measure: Measure

    @property
    def name(self) -> str:
        return f"{self.duration} if {self.outcome}"

    @property
    def condition(self) -> str:
        return f"{self.outcome} and not {UNFINISHED}"


def by_outcome(model: Model, names: Iterable[str]) -> list[Part]:
    """Two parts for each duration among the names, if the model has an outcome."""
    measures = model.measures()
    outcomes = [side for yes in yes_no_measures(model)[:1] for side in (yes, f"not {yes}")]
    parts = []
    for name in (name for name in names if name in measures and measures[name].duration):
        for outcome in outcomes:
            words = f"{capital(name.replace('_', ' '))} when {clause(meaning(outcome, measures))}"
            parts.append(Part(name, outcome, replace(measures[name], help=words)))
    return parts


def split(found: Columns, parts: Sequence[Part]) -> Columns:
    """The sweep's columns, with each duration's rows replaced by those of its parts that happen anywhere."""
    measure = found["measure"]
    happening = [part for part in parts if not np.isnan(found["mean"][measure == part.name]).all()]
    dropped = [part.duration if part in happening else part.name for part in parts]
    order = {name: place for place, name in enumerate(dict.fromkeys(measure))}
    order |= {part.name: order[part.duration] for part in happening}
    rows = np.lexsort((np.array([order[name] for name in measure]), found[POINT]))
    rows = rows[~np.isin(measure[rows], dropped)]
    return {name: column[rows] for name, column in found.items()}
