"""How long a holder keeps a territory against a run of challengers."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from simkit.dice import chance
from simkit.games.territory.settings import MOST_MONTHS, Sides
from simkit.games.territory.takeover import Takeover, takeover_for
from simkit.games.territory.words import amount
from simkit.model import Measure, Roll, State, param, subgame

_MONTHS_AHEAD = 24


def _later(takeover: Takeover, months_held: int, last: int) -> list[tuple[Takeover, int, int]]:
    return [(takeover, held, last) for held in range(months_held, min(months_held + _MONTHS_AHEAD, last))]


@subgame("taken", ahead=_later)
def _challenge(takeover: Takeover, months_held: int, last: int) -> Takeover:
    return takeover.unchecked(months_held=months_held)


class Tenure(Sides):
    """How long a holder keeps a territory. The rule is ours.

    Each month a challenger may come, and a Takeover is fought with fresh Clout. A month survived adds to the bank.
    """

    turn_name = "month"
    takeover_rules: ClassVar[type[Takeover]] = Takeover

    challenge_chance: float = param(0.25, "The chance of a challenger in a month", 0, 1)
    months: int = param(24, "Months to follow the holder", 1, MOST_MONTHS, usual=(1, 60))

    def start(self) -> Mapping[str, Any]:
        return {"held": True, "months_held": self.months_held}

    def turn(self, s: State, roll: Roll) -> None:
        if self.challenger_comes(s, roll) and self.is_ousted(s, roll):
            s.held = False
        else:
            s.months_held += 1

    def challenger_comes(self, s: State, roll: Roll) -> bool:
        """Each month a challenger comes with a fixed chance."""
        return roll("challenger", chance(self.challenge_chance))

    def is_ousted(self, s: State, roll: Roll) -> bool:
        """A Takeover is fought against the months held so far, with fresh Clout on both sides."""
        return roll("takeover", _challenge(self._takeover, s.months_held, self.months_held + self.months)) == 1

    @cached_property
    def _takeover(self) -> Takeover:
        return takeover_for(self, self.takeover_rules)

    def done(self, s: State) -> bool:
        return not s.held

    def turn_limit(self) -> int:
        return self.months

    def measures(self) -> Mapping[str, Measure]:
        return {
            "held": Measure("The holder keeps the territory to the end", otherwise="The holder loses the territory"),
            "months_held": Measure("Whole months held, earlier ones included", unit="months", duration=True),
        }

    def remarks(self) -> Sequence[str]:
        rules = self._takeover
        if not (rules.defended and rules.bank == "literal" and rules.victories_per_month):
            return []
        full = -(-rules.victories_needed // rules.victories_per_month)
        return [f"After {amount(full, 'month')} held, the bank wins every challenge without a roll."]

    def describe(self, s: State) -> str:
        return f"{'held for' if s.held else 'lost after'} {amount(s.months_held, 'month')}"
