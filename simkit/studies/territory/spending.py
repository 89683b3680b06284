"""Which kind of best play suits a territory model."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from simkit.analysis.best_play.advice import BestPlay, Goal, refuse_plans
from simkit.analysis.best_play.aim import Aim
from simkit.analysis.best_play.decisions import decided
from simkit.analysis.common.quantities import quantity
from simkit.batch.options import RunOptions
from simkit.errors import InputError
from simkit.games.territory import Claim, Takeover, Tenure
from simkit.model import Model
from simkit.studies.territory.claims import best_claim
from simkit.studies.territory.pairings import MOST_PLANS, refuse_too_many
from simkit.studies.territory.takeovers import best_takeover


def is_secret(model: Model) -> bool:
    """Whether bids are hidden from a rival, so that no position has one best bid."""
    return isinstance(model, Tenure) or (isinstance(model, Takeover) and model.defended)


def best_spending(model: Model, measure: str | None, goal: Goal | None, plans: Any, options: RunOptions) -> BestPlay:
    if isinstance(model, Tenure):
        raise InputError(
            "Each challenge of a Tenure is its own game. Find best play for a Takeover, and give its spreads to the "
            "Tenure; or rank one side's with choices=['defender_spread'] (--choose defender_spread)."
        )
    if not isinstance(model, Claim | Takeover):
        refuse_plans(plans)
        return decided(model, Aim(measure, goal), options)
    if isinstance(model, Claim) or not model.defended:
        return best_claim(model, Aim(measure, goal), _listed(plans), options)
    headline = next(iter(model.measures()))
    if quantity(model, measure).name != headline or goal == "min":
        raise InputError(
            f"Best play for a {type(model).__name__} is about the chance of {headline!r}. For another aim, name "
            "the spread as a choice, as in choices=['attacker_spread'] (--choose attacker_spread)."
        )
    return best_takeover(model, _listed(plans), options)


def _listed(plans: Any) -> list[Any] | None:
    if plans is None:
        return None
    several = isinstance(plans, Iterable) and not isinstance(plans, str | Mapping)
    refuse_too_many(listed := list(islice(plans, MOST_PLANS + 1)) if several else [plans])
    return listed or None
