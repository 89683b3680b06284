"""Best play: how a model comes out when its players choose well."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any, Unpack

from simkit import registry
from simkit.analysis.best_play.advice import BestPlay, Goal, refuse_plans
from simkit.analysis.best_play.aim import Aim
from simkit.analysis.best_play.decisions import decided
from simkit.analysis.best_play.playing import unplayed
from simkit.analysis.best_play.ranking import ranked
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

    The decisions marked with `roll.choose` get the best choice in every position, or good habits if the game is too
    large to solve. The aim is the highest mean of `measure`, or the lowest with `goal="min"`. A Takeover gets the
    equilibrium among spending `plans`. `choices` names parameters that a player picks once, or maps them to the values
    to try, and ranks those.
    """
    model, goal = unplayed(checked_model(model)), Parameter(None).declared("goal", Goal | None).checked(goal)
    Options.of(**options)
    if choices is not None and not (isinstance(choices, Sized) and not len(choices)):
        refuse_plans(plans)
        return ranked(model, measure, choices, goal or "max", options)
    if own_method := getattr(registry.study(type(model)), "best_play", None):
        best: BestPlay = own_method(model, measure, goal, plans, options)
        best.verdict = with_setting(model, best.verdict, best.settings)
        return best
    refuse_plans(plans)
    return decided(model, Aim(measure, goal), options)
