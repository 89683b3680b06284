"""Which kind of best play suits a territory model."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from simkit.analysis.best_play.advice import BestPlay, Goal, refuse_plans
from simkit.analysis.best_play.ranking import no_choices
from simkit.analysis.common.quantities import quantity
from simkit.batch.options import RunOptions
from simkit.errors import InputError
from simkit.games.territory import Claim, Takeover, Tenure
from simkit.model import Model
from simkit.studies.territory.claims import best_claim
from simkit.studies.territory.pairings import MOST_PLANS, refuse_too_many
from simkit.studies.territory.player import BestPlayedClaim
from simkit.studies.territory.takeovers import best_takeover


def best_spending(model: Model, measure: str | None, goal: Goal | None, plans: Any, options: RunOptions) -> BestPlay:
    if isinstance(model, BestPlayedClaim):
        raise InputError("This Claim already plays best. For its bids, ask for best play of a plain Claim.")
    if not isinstance(model, Claim | Takeover):
        refuse_plans(plans)
        if not isinstance(model, Tenure):
            raise no_choices(model)
        raise InputError(
            "Each challenge of a Tenure is its own game. Find best play for a Takeover, and give its spreads to the "
            "Tenure; or rank one side's with choices=['defender_spread'] (--choose defender_spread)."
        )
    headline = next(iter(model.measures()))
    if quantity(model, measure).name != headline or goal == "min":
        raise InputError(
            f"Best play for a {type(model).__name__} is about the chance of {headline!r}. For another aim, name "
            "the spread as a choice, as in choices=['spread'] (--choose spread) or 'attacker_spread'."
        )
    if isinstance(model, Takeover) and model.defended:
        return best_takeover(model, _listed(plans), options)
    return best_claim(model, _listed(plans), options)


def _listed(plans: Any) -> list[Any] | None:
    if plans is None:
        return None
    several = isinstance(plans, Iterable) and not isinstance(plans, str | Mapping)
    refuse_too_many(listed := list(islice(plans, MOST_PLANS + 1)) if several else [plans])
    return listed or None
