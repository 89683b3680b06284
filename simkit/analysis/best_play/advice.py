"""What `best_play` returns, and what its methods share."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, Literal

from simkit.analysis.common.figures import figures_of
from simkit.analysis.common.findings import method_note, unfinished_notes
from simkit.analysis.common.quantities import Quantity
from simkit.analysis.common.variants import fault
from simkit.batch.options import Options
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.stats.estimate import Estimate

Goal = Literal["max", "min"]


@dataclass(repr=False, eq=False, kw_only=True)
class BestPlay(Finding):
    """`model` plays this way, and gets the `value`. `settings` are the parameter values that it takes, if any."""

    model: Model
    value: Estimate
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Scores:
    """By model, its value of each quantity."""

    values: list[list[Estimate]]
    sampled: bool
    notes: list[str]


def scores(models: Sequence[Model], abouts: Sequence[Quantity], options: Options) -> Scores:
    found = []
    for model, figures in zip(models, figures_of(models, abouts, options), strict=True):
        if figures is None:
            raise InputError(fault(model) or f"{model!r} cannot be played. Leave it out of the choices.")
        found.append(figures)
    trials = [figures.trials for figures in found]
    notes = [method_note(trials, options), *unfinished_notes([figures.unfinished for figures in found])]
    return Scores([figures.values for figures in found], any(trials), notes)


def refuse_plans(plans: Any) -> None:
    if plans is not None and not (isinstance(plans, Sized) and not len(plans)):
        raise InputError("plans are the ways to spend in a Claim or a Takeover, without choices. Leave them out here.")


def distinct(names: list[str]) -> list[str]:
    """Names numbered where they repeat, as every lambda's does."""
    return [f"{name} {names[:at].count(name) + 1}" if names.count(name) > 1 else name for at, name in enumerate(names)]
