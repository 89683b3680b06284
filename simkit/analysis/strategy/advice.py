"""What `best_play` returns, and what its methods share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from simkit.batch.options import Options
from simkit.batch.sweep import summarise
from simkit.engine.counts import POINT
from simkit.engine.program import yes_no_measures
from simkit.model import UNFINISHED, Model
from simkit.stats.estimate import percent
from simkit.views.finding import Finding

if TYPE_CHECKING:
    import pandas as pd

FIGURES = ["mean", "low", "high"]


@dataclass(repr=False, eq=False, kw_only=True)
class BestPlay(Finding):
    """`settings` are the parameter values that play best, and `model` is the model with them plugged in."""

    model: Model
    settings: Mapping[str, Any] = field(default_factory=dict)


def figures(models: Sequence[Model], measures: list[str], options: Options) -> tuple["pd.DataFrame", list[str]]:
    """A row for each model and measure, in that order, and notes on sampling and unfinished trials."""
    import pandas as pd

    table = pd.DataFrame(summarise(models, options, measures, percentiles=())).drop(columns=POINT)
    asked, notes = table["measure"].isin(measures), []
    if trials := table["trials"].max():
        notes.append(f"Figures with an interval (95%) are sampled, from up to {trials:,} trials on shared dice.")
    if not asked.all():
        share = table["mean"][table["measure"] == UNFINISHED].max()
        notes.append(f"Up to {percent(share)} of games were unfinished at the turn cap; they count as they stood then.")
    return table[asked].reset_index(drop=True), notes


def is_chance(model: Model, measure: str) -> bool:
    return measure in yes_no_measures(model)
