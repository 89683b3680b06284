"""Getting goods: roll for them, levy a town, or sacrifice Influence."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from simkit.dice import d
from simkit.errors import InputError, unknown
from simkit.games.towns.checks import Checks, why_not_afford
from simkit.games.towns.influence import (
    TownLimit,
    influence_param,
    levy_cost_param,
    passes,
    target,
    towns_in_words,
    towns_param,
)
from simkit.model import Measure, Roll, State, param

AVAILABILITY = {
    "abundant": 30,
    "plentiful": 20,
    "common": 10,
    "average": 0,
    "scarce": -10,
    "rare": -20,
    "very_rare": -30,
    "extremely_rare": -40,
    "near_unique": -50,
    "unique": -60,
}
Availability = Literal[
    "abundant", "plentiful", "common", "average",
    "scarce", "rare", "very_rare", "extremely_rare", "near_unique", "unique"
]  # fmt: skip


def _availability(value: Any) -> str:
    name = re.sub(r"[\s_-]+", "_", str(value).strip().casefold())
    if name not in AVAILABILITY:
        raise unknown("availability", value, AVAILABILITY, "(a number goes in modifier)")
    return name


class Requisition(Checks, TownLimit):
    """A character tries to get goods or services, and chooses how to pay before rolling.

    An Influence check is free, with +10 in a town of one's own or an associate's. There a levy gets local goods
    for 2 Influence. Anywhere, a sacrifice gets anything for 1d5. Towns that the Influence left cannot support are lost.
    """

    turn_name = "attempt"
    positional = ("influence", "modifier", "in_town", "local", "pay", "ruled")

    influence: int = influence_param(35)
    modifier: int = param(
        0, "Added to the check, on top of a named availability", -1000, 1000, usual=(-60, 30), origin="base"
    )
    availability: Availability = param(
        "average", "How easy the goods are to find: abundant is +30, unique -60", origin="base", parse=_availability
    )
    local: bool = param(True, "The town has the goods; if not, they are a special order", origin="text")
    pay: Literal["roll", "levy", "sacrifice"] = param("roll", "How the character gets the goods", origin="text")
    ruled: int = towns_param("Towns that the character rules", 5)
    fellowship_bonus: int | None = param(
        None,
        "Degrees of failure beyond this cost 1 Influence each; none makes failure free",
        0,
        20,
        usual=(2, 6),
        origin="base",
        label="Fellowship bonus",
    )
    levy_cost: int = levy_cost_param()

    def check(self) -> None:
        self.check_towns("ruled", self.ruled, self.influence)
        if rule := self.why_not_pay(self.pay):
            raise InputError(rule)

    def why_not_pay(self, pay: str) -> str | None:
        """The rule that forbids paying this way, if one does."""
        if pay == "levy" and not self.in_town:
            return "A levy needs a town that the character or an associate rules. Set in_town=true, or pay=sacrifice."
        if pay == "levy" and not self.local:
            return "Only local goods can be levied, not a special order. Set local=true, or pay=roll or pay=sacrifice."
        price = {"roll": 0, "levy": self.levy_cost, "sacrifice": self.dearest_sacrifice}[pay]
        return why_not_afford(pay, price, self.influence)

    def start(self) -> Mapping[str, Any]:
        return {"obtained": False, "influence": self.influence}

    def turn(self, s: State, roll: Roll) -> None:
        if self.pay == "roll":
            self._roll_for_it(s, roll)
            return
        cost = self.levy_cost if self.pay == "levy" else roll("sacrifice", self.sacrifice_dice)
        roll.note("the {} costs {} Influence", self.pay, cost)
        s.obtained, s.influence = True, s.influence - cost

    def _roll_for_it(self, s: State, roll: Roll) -> None:
        needed = target(s.influence, self.modifier + AVAILABILITY[self.availability] + self.bonus)
        roll.note("the check needs {} or less", needed)
        rolled = roll("check", d(100))
        s.obtained = passes(rolled, needed)
        if self.fellowship_bonus is not None:
            degrees = 1 + np.maximum(rolled // 10 - needed // 10, 0)
            roll.note("degrees of failure: {}", degrees, when=~s.obtained)
            s.influence -= ~s.obtained * np.clip(degrees - self.fellowship_bonus, 0, s.influence)

    def towns_lost(self, s: State) -> Any:
        return np.maximum(self.ruled - self.limit(s.influence), 0)

    def measures(self) -> Mapping[str, Measure]:
        return {
            "obtained": Measure("The character gets the goods", otherwise="The character goes without"),
            "cost": Measure("Influence spent or lost", lambda s: self.influence - s.influence, "Influence"),
            "towns_lost": Measure("Towns that the Influence left cannot support", self.towns_lost, "towns"),
            "loses_town": Measure("It costs the character a town", lambda s: self.towns_lost(s) > 0),
        }

    def remarks(self) -> Sequence[str]:
        if self.pay == "levy" and self.limit(self.influence - self.levy_cost) < self.ruled:
            return [f"Ruling {towns_in_words(self.ruled)} needs Influence {self.influence_for(self.ruled)}."]
        return []

    def describe(self, s: State) -> str:
        return f"Influence {s.influence}; rules {towns_in_words(self.ruled - self.towns_lost(s))}"
