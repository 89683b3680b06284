"""Best play: how a model comes out when its players choose well."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any, Unpack

from simkit import registry
from simkit.analysis.best_play.advice import BestPlay, Goal, refuse_plans
from simkit.analysis.best_play.ranking import no_choices, ranked
from simkit.batch.options import Options, RunOptions, checked_model
from simkit.model import Model, Parameter
from simkit.views.scope import with_setting


def best_play(
    model: Model,
    measure: str | None = None,
    *,
    choices: Mapping[str, Any] | Sequence[str] | str | None = None,
    goal: Goal | None = None,
    plans: Sequence[Any] | None = None,
    **options: Unpack[RunOptions],
) -> BestPlay:
    """The best way to play, whose `.model` plays it. Takes `run`'s options.

    A Claim gets the best bid in every position, a Takeover the equilibrium among spending `plans`, and a Lodge its
    builds ranked. For any model, `choices` names the parameters that a player picks, or maps them to the values to
    try; they are ranked by the highest mean of `measure`, or the lowest with `goal="min"`.
    """
    model, goal = checked_model(model), Parameter(None).declared("goal", Goal | None).checked(goal)
    Options.of(**options)
    if choices is not None and not (isinstance(choices, Sized) and not len(choices)):
        refuse_plans(plans)
        return ranked(model, measure, choices, goal or "max", options)
    if own_method := getattr(registry.study(type(model)), "best_play", None):
        best: BestPlay = own_method(model, measure, goal, plans, options)
        best.verdict = with_setting(model, best.verdict, best.settings)
        return best
    refuse_plans(plans)
    raise no_choices(model)
