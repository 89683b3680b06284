"""Best play: how a model comes out when its players choose well."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import fields
from itertools import islice
from typing import Any, Literal

from simkit import views
from simkit.analysis.best_play.advice import BestPlay
from simkit.analysis.best_play.ranking import no_choices, ranked
from simkit.analysis.common.quantities import quantity
from simkit.batch.options import Options, checked_model
from simkit.errors import InputError
from simkit.games import model_class
from simkit.games.territory import Claim, Takeover, Tenure
from simkit.model import Model, Parameter
from simkit.present.finding import Finding
from simkit.studies.territory.claims import best_claim
from simkit.studies.territory.pairings import MOST_PLANS, refuse_too_many
from simkit.studies.territory.player import BestPlayedClaim
from simkit.studies.territory.takeovers import best_takeover

__all__ = ["BestPlay", "BestPlayedClaim", "best_play"]

Goal = Literal["max", "min"]


def best_play(
    model: Model,
    measure: str | None = None,
    *,
    choices: Mapping[str, Any] | Sequence[str] | str | None = None,
    goal: Goal | None = None,
    plans: Sequence[Any] | None = None,
    **options: Any,
) -> BestPlay:
    """The best way to play, whose `.model` plays it. Takes `run`'s options.

    A Claim gets the best bid in every position, a Takeover the equilibrium among spending `plans`, and a Lodge its
    builds ranked. For any model, `choices` names the parameters that a player picks, or maps them to the values to
    try; they are ranked by the highest mean of `measure`, or the lowest with `goal="min"`.
    """
    model, checked = checked_model(model), Options.of(**options)
    goal = Parameter(None).declared("goal", Goal | None).checked(goal)
    plans, choices = _listed(plans), None if isinstance(choices, Sized) and not len(choices) else choices
    if isinstance(model, BestPlayedClaim) and choices is None:
        raise InputError("This Claim already plays best. For its bids, ask for best play of a plain Claim.")
    spends = isinstance(model, Claim | Takeover) and choices is None
    if plans and not spends:
        raise InputError("plans are the ways to spend in a Claim or a Takeover, without choices. Leave them out here.")
    if choices is not None:
        return ranked(model, measure, choices, goal or "max", options)
    if isinstance(model, Claim | Takeover):
        headline = next(iter(model.measures()))
        if quantity(model, measure).name != headline or goal == "min":
            raise InputError(
                f"Best play for a {type(model).__name__} is about the chance of {headline!r}. For another aim, name "
                "the spread as a choice, as in choices=['spread'] (--choose spread) or 'attacker_spread'."
            )
        if isinstance(model, Takeover) and model.defended:
            return best_takeover(model, plans, options)
        return best_claim(model, plans, checked)
    if isinstance(model, Tenure):
        raise InputError(
            "Each challenge of a Tenure is its own game. Find best play for a Takeover, and give its spreads to the "
            "Tenure; or rank one side's with choices=['defender_spread'] (--choose defender_spread)."
        )
    if isinstance(model, model_class("Lodge")):
        return _best_lodge(model, measure, goal, options)
    raise no_choices(model)


def _listed(plans: Any) -> list[Any] | None:
    if plans is None:
        return None
    several = isinstance(plans, Iterable) and not isinstance(plans, str | Mapping)
    refuse_too_many(listed := list(islice(plans, MOST_PLANS + 1)) if several else [plans])
    return listed or None


def _best_lodge(model: Model, measure: str | None, goal: Goal | None, options: Mapping[str, Any]) -> BestPlay:
    asked = {"measure": measure} if measure else {}
    found = views.lodge_builds(model, **asked, lower_is_better=None if goal is None else goal == "min", **options)
    shown = {field.name: getattr(found, field.name) for field in fields(Finding)}
    return BestPlay(**shown, model=model.replace(found.settings), settings=found.settings)
