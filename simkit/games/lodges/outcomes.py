"""The five outcomes of a month, and the extra rewards."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any, Literal

import numpy as np

from simkit.games.lodges.choices import REWARDS, Policy, asked
from simkit.games.lodges.month import SUCCESS, TRIUMPH, MonthRules
from simkit.games.lodges.results import MONTH_TALLIES
from simkit.model import Array, Roll, State, param

BANDS = ("disaster", "poor", "standstill", "success")


def _change(default: int, what: str, month: str) -> Any:
    words = f"Change of {what} after {month}"
    return param(default, words, -20, 20, usual=(default - 1, default + 1), origin="text")


def worth_param(words: str) -> Any:
    return param(1, words, 0, 20, usual=(0, 3), origin="text")


class Outcomes(MonthRules):
    """What a month's result does to Threat and XP."""

    disaster_threat: int = _change(2, "Threat", "a disastrous month")
    disaster_xp: int = _change(-2, "XP", "a disastrous month")
    poor_threat: int = _change(1, "Threat", "a poor month")
    poor_xp: int = _change(0, "XP", "a poor month")
    standstill_threat: int = _change(0, "Threat", "a standstill")
    standstill_xp: int = _change(1, "XP", "a standstill")
    success_threat: int = _change(-1, "Threat", "a success")
    success_xp: int = _change(2, "XP", "a success")
    reward_threat: int = param(1, "Threat removed by an extra reward", 1, 20, usual=(1, 3), origin="text")
    reward_xp: int = worth_param("XP from an extra reward")
    reward_income: int = worth_param("Income from an extra reward")
    reward: Literal["auto", "threat", "xp", "treasury"] | Policy = param(
        "auto", "What extra rewards are taken as; auto is Threat while it is above 0, then XP"
    )

    def apply_result(self, s: State, roll: Roll, result: Array, line: Array) -> Any:
        """Threat changes first, then XP. Returns the rewards taken as Income."""
        band = result.clip(0, TRIUMPH).astype(np.int8)
        months = [ones(band == index) for index in range(TRIUMPH + 1)]
        s.add(**dict(zip(MONTH_TALLIES, months, strict=True)))
        months[SUCCESS] += months.pop()
        s.threat = _not_below_zero(s.threat + self._change_of("threat", months))

        taken = self._rewards_taken(s, _not_below_zero(result - SUCCESS))
        for kind, count in taken.items() if roll.watched else ():
            roll.note("{} x extra reward: {}", count, kind, when=count > 0)
        s.threat = _not_below_zero(s.threat - taken.get("threat", 0) * self.reward_threat)
        gain = self._change_of("xp", months) + taken.get("xp", 0) * self.reward_xp

        # A lodge with the XP for its next Rank earns no more until Threat is 0; losses still apply.
        gated = (s.xp >= line) & (s.threat > 0)
        withheld = gated & (gain > 0)
        roll.note("earns no XP: the next Rank waits for Threat 0", when=withheld)
        s.add(stuck_months=ones(gated))
        s.xp = _not_below_zero(s.xp + gain * ~withheld)
        return taken.get("treasury")

    def _change_of(self, what: str, months: Sequence[Array]) -> Array:
        return reduce(add, (these * getattr(self, f"{band}_{what}") for band, these in zip(BANDS, months, strict=True)))

    def _rewards_taken(self, s: State, rewards: Array) -> dict[str, Any]:
        if self.reward in REWARDS:
            return {str(self.reward): rewards}
        chosen = asked(self.reward, "reward", REWARDS, rewards, s) if callable(self.reward) else {}
        needed = (s.threat + (self.reward_threat - 1)) // self.reward_threat
        if chosen:
            rewards, needed = rewards - sum(chosen.values()), _not_below_zero(needed - chosen.get("threat", 0))
        cuts = np.minimum(rewards, needed)
        taken = {"threat": cuts, "xp": rewards - cuts}
        return taken | {kind: count + taken.get(kind, 0) for kind, count in chosen.items()}


def _not_below_zero(values: Array) -> Array:
    return np.maximum(values, np.zeros(values.shape, values.dtype))  # NumPy is several times slower with a plain 0


def ones(holds: Array) -> Array:
    """1 where it holds, else 0."""
    return holds.view(np.int8)
