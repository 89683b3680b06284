"""A sweep's durations, given for each outcome. A mean over quick defeats and slow victories describes neither."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from simkit.batch.wording import capital, clause, meaning
from simkit.engine.counts import POINT
from simkit.engine.program import yes_no_measures
from simkit.model import UNFINISHED, Array, Measure, Model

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


def split(found: Columns, parts: Sequence[Part], figures_of: Callable[[list[str], str], Columns]) -> Columns:
    """The sweep's columns, with each duration's rows replaced by those of its parts that happen anywhere."""
    order = {name: place for place, name in enumerate(dict.fromkeys(found["measure"]))}
    durations, blocks = list(dict.fromkeys(part.duration for part in parts)), []
    for outcome in dict.fromkeys(part.outcome for part in parts):
        block = _only(figures_of(durations, f"{outcome} and not {UNFINISHED}"), durations)
        if not np.isnan(block["mean"]).all():
            names = {part.duration: part.name for part in parts if part.outcome == outcome}
            order |= {name: order[duration] for duration, name in names.items()}
            blocks.append(block | {"measure": np.array([names[name] for name in block["measure"]], object)})
    if not blocks:
        return found
    blocks.insert(0, _only(found, [name for name in order if name not in durations]))
    columns = {name: np.concatenate([block[name] for block in blocks]) for name in found}
    rows = np.lexsort((np.array([order[name] for name in columns["measure"]]), columns[POINT]))
    return {name: column[rows] for name, column in columns.items()}


def _only(columns: Columns, measures: Sequence[str]) -> Columns:
    kept = np.isin(columns["measure"], measures)
    return {name: column[kept] for name, column in columns.items()}
