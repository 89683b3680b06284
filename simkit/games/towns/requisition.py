"""Getting goods: roll for them, levy a town, or sacrifice Influence."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from simkit.dice import d
from simkit.errors import InputError, unknown
from simkit.games.towns.amounts import Amount, highest, levy_cost_param, rolled
from simkit.games.towns.checks import HelpedChecks, why_not_afford
from simkit.games.towns.influence import TownLimit, influence_param, on_the_scale, towns_in_words, towns_param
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


class Requisition(HelpedChecks, TownLimit):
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
    levy_cost: Amount = levy_cost_param()

    def check(self) -> None:
        self.check_towns("ruled", self.ruled, self.influence)
        if rule := self.why_not_pay(self.pay):
            raise InputError(rule)

    def why_not_pay(self, pay: str) -> str | None:
        if pay == "levy" and not self.in_town:
            return "A levy needs a town that the character or an associate rules. Set in_town=true, or pay=sacrifice."
        if pay == "levy" and not self.local:
            return "Only local goods can be levied, not a special order. Set local=true, or pay=roll or pay=sacrifice."
        return why_not_afford(pay, self.price(pay), self.influence)

    def start(self) -> Mapping[str, Any]:
        return {"obtained": False, "influence": self.influence}

    def turn(self, s: State, roll: Roll) -> None:
        pay = roll.choose("payment", self.ways_to_pay)
        if pay == "roll":
            self.make_check(s, roll)
        else:
            self.pay_for_goods(s, roll, pay)

    @cached_property
    def ways_to_pay(self) -> tuple[str, ...]:
        others = (pay for pay in ("roll", "levy", "sacrifice") if pay != self.pay and not self.why_not_pay(pay))
        return self.pay, *others

    def price(self, pay: str) -> Amount:
        """A roll is free, a levy costs 2 Influence, and a sacrifice 1d5."""
        return {"roll": 0, "levy": self.levy_cost, "sacrifice": self.sacrifice_dice}[pay]

    def pay_for_goods(self, s: State, roll: Roll, pay: str) -> None:
        """A levy or a sacrifice gets the goods without a check."""
        cost = rolled(roll, pay, self.price(pay))
        roll.note("the {} costs {} Influence", pay, cost)
        s.obtained = True
        self.change_influence(s, roll, -cost)

    def make_check(self, s: State, roll: Roll) -> None:
        """An Influence check, modified by the goods' availability and a friendly town, gets the goods."""
        target = self.target(s.influence, self.modifier + AVAILABILITY[self.availability] + self.town_modifier())
        roll.note("the check needs {} or less", target)
        result = roll("check", d(100))
        s.obtained = self.passes(result, target)
        if not s.obtained:
            self.fail(s, roll, degrees=1 + max(0, result // 10 - target // 10))

    def fail(self, s: State, roll: Roll, degrees: int) -> None:
        """Each degree of failure beyond the Fellowship bonus costs 1 Influence."""
        if self.fellowship_bonus is not None:
            roll.note("degrees of failure: {}", degrees)
            self.change_influence(s, roll, -max(0, degrees - self.fellowship_bonus))

    def change_influence(self, s: State, roll: Roll, amount: int) -> None:
        """Influence rises or falls, and stays within 0 to 100."""
        s.influence = on_the_scale(s.influence + amount)

    def towns_lost(self, s: State) -> int:
        """The towns that the Influence left cannot support are lost."""
        return max(0, self.ruled - self.may_rule(s.influence))

    def measures(self) -> Mapping[str, Measure]:
        return {
            "obtained": Measure("The character gets the goods", otherwise="The character goes without"),
            "cost": Measure("Influence spent or lost", lambda s: self.influence - s.influence, "Influence"),
            "towns_lost": Measure("Towns that the Influence left cannot support", self.towns_lost, "towns"),
            "loses_town": Measure("It costs the character a town", lambda s: self.towns_lost(s) > 0),
        }

    def remarks(self) -> Sequence[str]:
        if self.pay == "levy" and self.may_rule(self.influence - highest(self.price(self.pay))) < self.ruled:
            return [f"Ruling {towns_in_words(self.ruled)} needs Influence {self.influence_for(self.ruled)}."]
        return []

    def describe(self, s: State) -> str:
        return f"Influence {s.influence}; rules {towns_in_words(self.ruled - self.towns_lost(s))}"
