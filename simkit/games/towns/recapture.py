"""The scam of losing a town on purpose and taking it back."""

from collections.abc import Mapping, Sequence
from typing import Any

from simkit.dice import chance
from simkit.errors import InputError
from simkit.games.towns.amounts import (
    MOST_INFLUENCE,
    Amount,
    amount_param,
    highest,
    levies_within,
    levy_cost_param,
    loss_cost_param,
    rolled,
)
from simkit.games.towns.gains import Gains, Town, town_param
from simkit.games.towns.influence import influence_param, on_the_scale, towns_param
from simkit.model import Measure, Roll, State, param


class Recapture(Gains):
    """A character takes a town, lets an enemy have it, and takes it again for the same Influence.

    It goes on until the town's cut-off, the last cycle, or the town's loss for good. No cut-off covers the reward for
    beating the occupiers, so with one it goes on up to Influence 100. Each capture needs room under the town limit.
    The character keeps the town after the last capture. With `levy_to`, the gains are spent on goods.
    """

    turn_name = "cycle"
    positional = ("influence", "town", "other_towns", "cycles", "loss_chance")

    influence: int = influence_param(30, "The character's Influence at the start", (30, 80))
    town: Town = town_param()
    other_towns: int = towns_param("Other towns that the character rules throughout", 4)
    cycles: int = param(20, "Captures before the character gets bored", 1, 1000, usual=(1, 40), unit="captures")
    loss_chance: float = param(0.0, "The chance that a town which is let go is lost for good", 0, 1, usual=(0, 0.5))
    occupier_reward: Amount = amount_param(
        "occupier_reward", 0, "Influence for beating the occupiers, at each recapture", (0, 5), "text"
    )
    loss_cost: Amount = loss_cost_param()
    recapture_pays: bool = param(True, "A town pays again each time it is retaken; false is a repair", origin="text")
    levy_to: int | None = param(
        None,
        "After each capture, levy goods as long as this much Influence is left; none never levies",
        0,
        MOST_INFLUENCE,
        usual=(30, 78),
        unit="Influence",
    )
    levy_cost: Amount = levy_cost_param()

    def check(self) -> None:
        self.check_towns("other_towns", self.other_towns, self.influence)
        if self.levy_to is not None and self.levy_to < (needed := self.influence_for(self.other_towns + 1)):
            raise InputError(
                f"levy_to={self.levy_to} would lose the town that is levied. "
                f"{self.why_not(self.other_towns + 1, self.levy_to)} Use levy_to={needed} or more."
            )

    def start(self) -> Mapping[str, Any]:
        return {
            "influence": self.influence,
            "peak": max(self.influence, self.peak),
            "holding": False,
            "taken_before": False,
            "lost": False,
            "captures": 0,
            "goods": 0,
            "spent": 0,
        }

    def turn(self, s: State, roll: Roll) -> None:
        if s.holding:
            if roll.choose("town", ["let it fall", "keep it"]) == "keep it":
                return
            self.lose_town(s, roll)
        if s.lost:
            return
        if not self.has_room(s):
            roll.note("too little Influence is left to rule it")
            return
        self.capture(s, roll)
        self.levy(s, roll)

    def lose_town(self, s: State, roll: Roll) -> None:
        """The town falls to an enemy. That costs `loss_cost`, and somebody else may conquer it for good."""
        roll.note("the town falls")
        s.holding = False
        if cost := rolled(roll, "loss", self.loss_cost):
            roll.note("that costs {} Influence", cost)
            self.change_influence(s, roll, -cost)
        if self.loss_chance > 0:
            s.lost = roll("lost for good", chance(self.loss_chance))

    def capture(self, s: State, roll: Roll) -> None:
        """A town that is retaken gives Influence as a new one does, and more for beating its occupiers."""
        roll.note("takes the town")
        if not s.taken_before or self.recapture_pays:
            gain = self.roll_gain(roll, "gain", s.influence, s.peak, self.town, "self", self.other_towns)
            self.change_influence(s, roll, gain)
        if s.taken_before and (reward := rolled(roll, "reward", self.occupier_reward)):
            roll.note("{} Influence for beating the occupiers", reward)
            self.change_influence(s, roll, reward)
        s.holding = s.taken_before = True
        s.captures += 1

    def levy(self, s: State, roll: Roll) -> None:
        """The character levies goods, as long as that is sure to leave `levy_to` Influence."""
        if self.levy_to is None:
            return
        made, cost = levies_within(roll, "levy", self.levy_cost, s.influence - self.levy_to)
        if made:
            roll.note("levies: {}, for {} Influence", made, cost)
            s.goods += made
            s.spent += cost
            self.change_influence(s, roll, -cost)

    def change_influence(self, s: State, roll: Roll, amount: int) -> None:
        """Influence rises or falls, and stays within 0 to 100."""
        s.influence = on_the_scale(s.influence + amount)
        s.peak = max(s.peak, s.influence)

    def has_room(self, s: State) -> bool:
        """Each capture needs room under the town limit."""
        return self.other_towns < self.may_rule(s.influence)

    def maxed(self, s: State) -> bool:
        return not self.pays(s.influence, s.peak, self.town, "self")

    def done(self, s: State) -> bool:
        rewarded = highest(self.occupier_reward) > 0 and s.influence < MOST_INFLUENCE
        return (self.maxed(s) and not rewarded) or s.lost or not self.has_room(s)

    def turn_limit(self) -> int:
        return self.cycles

    def measures(self) -> Mapping[str, Measure]:
        return {
            "influence": Measure("Influence at the end", unit="Influence"),
            "captures": Measure("Times the town is taken", unit="captures", duration=True),
            "maxed": Measure("The scam reaches the cut-off", self.maxed, otherwise="The scam ends below the cut-off"),
            "profit": Measure(
                "Influence gained in all, with what was spent on levies",
                lambda s: s.influence - self.influence + s.spent,
                "Influence",
            ),
            "goods": Measure("Levies made", unit="levies"),
            "lost": Measure("The town is lost for good"),
            "running": Measure("The scam could go on after the last cycle", lambda s: not self.done(s)),
        }

    def remarks(self) -> Sequence[str]:
        if rule := self.why_not(self.other_towns + 1, self.influence):
            return [f"There is no room for the town. {rule}"]
        remarks = self.cutoff_remarks(self.influence, self.town, "self")
        if self.occupier_reward:
            remarks.append(f"No cut-off covers the occupier reward: it pays up to Influence {MOST_INFLUENCE}.")
        return remarks

    def describe(self, s: State) -> str:
        levies = "" if self.levy_to is None else f", levies {s.goods}"
        return f"Influence {s.influence}; captures {s.captures}{levies}"
