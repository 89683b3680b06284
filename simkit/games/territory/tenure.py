"""How long a holder keeps a territory against a run of challengers."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simkit.dice import chance
from simkit.games.territory.challenge import Challenge, challenge
from simkit.games.territory.sides import MOST_MONTHS, Sides
from simkit.games.territory.words import amount
from simkit.model import Measure, Roll, State, param


class Tenure(Sides):
    """How long a holder keeps a territory. The rule is ours.

    Each month a challenger may come, and a Takeover is fought with fresh Clout. A month survived adds to the bank.
    """

    turn_name = "month"
    stackable = False

    challenge_chance: float = param(0.25, "The chance of a challenger in a month", 0, 1)
    months: int = param(24, "Months to follow the holder", 1, MOST_MONTHS, usual=(1, 60))

    @cached_property
    def _takeover(self) -> Challenge:
        return Challenge(**{name: getattr(self, name) for name in Sides._declared})

    @cached_property
    def _bank_full_at(self) -> int:
        """The months held past which more months change no challenge, so that those challenges are one die."""
        if not (self.defended and self.victories_per_month):
            return 0
        if self.bank == "buffer":
            return 2 * MOST_MONTHS
        return int(-(-self._takeover.victories_needed // self.victories_per_month))

    def start(self) -> Mapping[str, Any]:
        return {"held": True, "months_held": self.months_held}

    def turn(self, s: State, roll: Roll) -> None:
        challenged = roll("challenger", chance(self.challenge_chance))
        last = min(self.months_held + self.months - 1, self._bank_full_at)
        takeover = challenge(self._takeover, np.minimum(s.months_held, last), last)
        s.held = roll("takeover", takeover, when=challenged) == 0
        s.months_held += s.held

    def done(self, s: State) -> Any:
        return ~s.held

    def turn_limit(self) -> int:
        return self.months

    def largest(self) -> int:
        return 2 * MOST_MONTHS

    def measures(self) -> Mapping[str, Measure]:
        return {
            "held": Measure("The holder keeps the territory to the end", otherwise="The holder loses the territory"),
            "months_held": Measure("Whole months held, earlier ones included", unit="months", duration=True),
        }

    def remarks(self) -> Sequence[str]:
        if not (self.defended and self.bank == "literal" and self.victories_per_month):
            return []
        return [f"After {amount(self._bank_full_at, 'month')} held, the bank wins every challenge without a roll."]

    def describe(self, s: State) -> str:
        return f"{'held for' if s.held else 'lost after'} {amount(s.months_held, 'month')}"
