"""The plans that each side of a Takeover chooses among, and a model for each pair of them."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from simkit.errors import InputError
from simkit.games.territory import Takeover
from simkit.games.territory.plans import BY_SCORE, Mix, read_plan
from simkit.games.territory.pool import MOST_DICE

SIDES = ("attacker", "defender")
MOST_PLANS = 40
_SPREADS = 8


def shares_of(plan: Any) -> dict[Any, float]:
    """The plans behind a setting, with their chances."""
    if not isinstance(plan, Mix):
        return {plan: 1.0}
    return {part: share / sum(plan.shares) for part, share in zip(plan.plans, plan.shares, strict=True)}


def has_choices(model: Takeover, side: str) -> bool:
    clout, coins = model.setting(f"{side}_clout"), model.setting(f"{side}_coins")
    return bool((clout and model.clout_refresh == "never") or (coins and model.coin_use == "spent"))


def refuse_too_many(plans: Sequence[Any]) -> None:
    if len(plans) > MOST_PLANS:
        raise InputError(f"That is too many plans: the limit is {MOST_PLANS}. Give fewer.")


def menus(model: Takeover, plans: Sequence[Any] | None) -> list[list[Any]]:
    """Each side's plans. They include the one that is set, which is all that a side with nothing to ration has."""
    offered = [part for plan in plans or _usual_plans(model) for part in shares_of(read_plan("plans", plan))]
    refuse_too_many(offered)
    return [
        list(dict.fromkeys([*(offered if has_choices(model, side) else ()), *shares_of(own)]))
        for side, own in zip(SIDES, model.plans, strict=True)
    ]


def _usual_plans(model: Takeover) -> list[Any]:
    """Even spreads from one round to past the longest contest without ties, two late starts, and those by score."""
    start = model.start()
    needs = model.attacker_needs - start["won"], model.victories_needed - start["lost"]
    longest = max(1, sum(needs) - 1)

    def round_number(ahead: float) -> int:
        return int(min(start["made"] + max(1, round(ahead)), MOST_DICE))

    spreads = [round_number(ahead) for ahead in np.linspace(1, longest + 1, _SPREADS)]
    late = [f"rolls {round_number(first)}-{round_number(max(first, longest))}" for first in (2, min(needs))]
    return [*spreads, *late, *BY_SCORE]


def paired(model: Takeover, plans: list[list[Any]]) -> list[Takeover]:
    """A model for each attacker's plan and defender's plan, the defender's changing fastest."""
    return [model.replace(attacker_spread=first, defender_spread=second) for first, second in product(*plans)]
