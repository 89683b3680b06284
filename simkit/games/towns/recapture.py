"""The scam of losing a town on purpose and taking it back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simkit.dice import chance
from simkit.errors import InputError
from simkit.games.towns.gains import Gains, Town, town_param
from simkit.games.towns.influence import LARGEST_NUMBER, MOST_INFLUENCE, influence_param, levy_cost_param, towns_param
from simkit.model import Measure, Phase, Roll, State, Tally, param
from simkit.model.bundled import PhasedGame


class Recapture(Gains, PhasedGame):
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
    occupier_reward: int = param(
        0,
        "Influence for beating the occupiers, at each recapture",
        0,
        100,
        usual=(0, 5),
        origin="text",
        unit="Influence",
    )
    loss_cost: int = param(
        0, "Influence lost with the town, as a repair", 0, MOST_INFLUENCE, usual=(0, 12), unit="Influence"
    )
    recapture_pays: bool = param(True, "A town pays again each time it is retaken; false is a repair", origin="text")
    levy_to: int | None = param(
        None,
        "After each capture, levy goods as long as this much Influence is left; none never levies",
        0,
        MOST_INFLUENCE,
        usual=(30, 78),
        unit="Influence",
    )
    levy_cost: int = levy_cost_param()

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
            "standing": self.standing(self.influence, self.peak),
            "holding": False,
            "lost": False,
            "captures": Tally(),
            "goods": Tally(),
        }

    def _steps(self) -> Sequence[Phase]:
        return self.let_go, self.capture

    def let_go(self, s: State, roll: Roll) -> None:
        roll.note("lets the town fall", when=s.holding)
        roll.note("that costs {} Influence", self.loss_cost, when=s.holding & (self.loss_cost > 0))
        s.influence = np.maximum(s.influence - s.holding * self.loss_cost, 0)
        s.lost = roll("lost for good", chance(self.loss_chance), when=s.holding & (self.loss_chance > 0))

    def capture(self, s: State, roll: Roll) -> None:
        retaking = s.holding
        worth_a_roll = ~retaking | self.recapture_pays
        s.holding = ~s.lost & self.has_room(s)
        roll.note("takes the town", when=s.holding)
        roll.note("too little Influence is left to rule it", when=~s.holding & ~s.lost)
        taken = s.holding & worth_a_roll
        gain = self.roll_gain(roll, "gain", s.influence, s.standing, self.town, True, self.other_towns, taken)
        reward = (retaking & s.holding) * self.occupier_reward
        roll.note("{} Influence for beating the occupiers", reward, when=reward > 0)
        s.influence = highest = np.minimum(s.influence + gain + reward, MOST_INFLUENCE)
        s.add(captures=s.holding)
        if self.levy_to is not None:
            levies = s.holding * np.maximum((s.influence - self.levy_to) // self.levy_cost, 0)
            roll.note("levies: {}, for {} Influence", levies, levies * self.levy_cost, when=levies > 0)
            s.influence -= levies * self.levy_cost
            s.add(goods=levies)
        s.standing = self.standing(s.influence, np.maximum(s.standing, highest))

    def has_room(self, s: State) -> Any:
        return self.other_towns < self.limit(s.influence)

    def maxed(self, s: State) -> Any:
        return ~self.pays(s.standing, self.town == "urban", True)

    def done(self, s: State) -> Any:
        rewarded = (self.occupier_reward > 0) & (s.influence < MOST_INFLUENCE)
        return (self.maxed(s) & ~rewarded) | s.lost | ~self.has_room(s)

    def turn_limit(self) -> int:
        return self.cycles

    def largest(self) -> int:
        return max(LARGEST_NUMBER, self.cycles * MOST_INFLUENCE)

    def measures(self) -> Mapping[str, Measure]:
        return {
            "influence": Measure("Influence at the end", unit="Influence"),
            "captures": Measure("Times the town is taken", unit="captures", duration=True),
            "maxed": Measure("The scam reaches the cut-off", self.maxed, otherwise="The scam ends below the cut-off"),
            "profit": Measure(
                "Influence gained in all, with what was spent on levies",
                lambda s: s.influence - self.influence + s.goods.astype(np.int64) * self.levy_cost,
                "Influence",
            ),
            "goods": Measure("Levies made", unit="levies"),
            "lost": Measure("The town is lost for good"),
            "running": Measure("The scam could go on after the last cycle", lambda s: ~self.done(s)),
        }

    def remarks(self) -> Sequence[str]:
        if rule := self.why_not(self.other_towns + 1, self.influence):
            return [f"There is no room for the town. {rule}"]
        remarks = self.cutoff_remarks(self.influence, self.town, True)
        if self.occupier_reward:
            remarks.append(f"No cut-off covers the occupier reward: it pays up to Influence {MOST_INFLUENCE}.")
        return remarks

    def describe(self, s: State) -> str:
        levies = "" if self.levy_to is None else f", levies {s.goods}"
        return f"Influence {s.influence}; captures {s.captures}{levies}"
