"""The plans that each side of a Takeover chooses among, and a model for each pair of them."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from simkit.errors import InputError
from simkit.games.territory import Takeover
from simkit.games.territory.plans import BY_SCORE, Mix, read_plan
from simkit.games.territory.pool import MOST_DICE
from simkit.model import param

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


def menus(model: Takeover, plans: Sequence[Any] | None) -> list[list[Any]]:
    """Each side's plans. They include the one that is set, which is all that a side with nothing to ration has."""
    offered = [part for plan in plans or _usual_plans(model) for part in shares_of(read_plan("plans", plan))]
    if len(offered) > MOST_PLANS:
        raise InputError(f"That is {len(offered):,} plans, and the limit is {MOST_PLANS}. Give fewer.")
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


def _with_picks(kind: type) -> Any:
    class Paired(kind):
        """Each side has already drawn from its mix. Pairs then differ only in numbers, so they run as one batch."""

        attacker_pick: int = param(1)
        defender_pick: int = param(1)

        def start(self) -> Mapping[str, Any]:
            return {**super().start(), "attacker_plan": self.attacker_pick, "defender_plan": self.defender_pick}

    return Paired


def paired(model: Takeover, plans: list[list[Any]]) -> list[Takeover]:
    """A model for each attacker's plan and defender's plan, the defender's changing fastest."""
    mixes = {
        f"{side}_spread": Mix(tuple(own), (1 / len(own),) * len(own)) for side, own in zip(SIDES, plans, strict=True)
    }
    base = _with_picks(type(model))(**model.settings() | mixes)
    picks = product(*(range(1, len(own) + 1) for own in plans))
    return [base.replace(attacker_pick=first, defender_pick=second) for first, second in picks]
