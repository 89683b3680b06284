"""One town changes hands: to the character, to an associate, or to a friend who must first be found."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from simkit.errors import InputError
from simkit.games.towns.amounts import MOST_INFLUENCE, highest
from simkit.games.towns.checks import HelpedChecks, why_not_afford
from simkit.games.towns.gains import Gains, Ruler, Town, town_param
from simkit.games.towns.influence import influence_param, towns_param
from simkit.model import Measure, Roll, State, param


class Acquisition(Gains):
    """The Influence for one town, ruled by the character or by an associate.

    The character needs room under the town limit. The roll loses 1 for each earlier town, down to a floor, and at or
    past a cut-off there is no roll.
    """

    turn_name = "town"
    positional = ("influence", "town", "ruler", "ruled", "allied")

    influence: int = influence_param(35)
    town: Town = town_param()
    ruler: Ruler = param("self", "Who gets the town: the character or an associate", origin="text")
    ruled: int = towns_param("Towns that the character already rules", 5)
    allied: int = towns_param("Towns that the character's associates already rule", 10)

    def start(self) -> Mapping[str, Any]:
        return {"influence": self.influence, "allowed": True}

    def turn(self, s: State, roll: Roll) -> None:
        ruler = roll.choose("ruler", [self.ruler, "ally" if self.ruler == "self" else "self"])
        s.allowed = ruler == "ally" or self.ruled < self.may_rule(s.influence)
        if s.allowed:
            earlier = self.ruled if ruler == "self" else self.allied
            s.influence += self.roll_gain(roll, "gain", s.influence, self.peak, self.town, ruler, earlier)

    def measures(self) -> Mapping[str, Measure]:
        return {
            "gain": Measure("Influence gained", lambda s: s.influence - self.influence, "Influence"),
            "allowed": Measure("The town can be taken", otherwise="The character may not rule the town"),
            "influence": Measure("Influence afterwards", unit="Influence"),
        }

    def remarks(self) -> Sequence[str]:
        if rule := self.why_not(self.ruled + (self.ruler == "self"), self.influence):
            return [rule]
        return self.cutoff_remarks(self.influence, self.town, self.ruler)

    def describe(self, s: State) -> str:
        return f"Influence {s.influence}"


class Patronage(HelpedChecks, Gains):
    """One or two characters look for a friend to install as a town's ruler.

    Each makes an Influence check. If both pass, the friend is mutual and both gain; if one passes, the friend is
    that character's alone. A group that the whole party knows supplies a mutual friend without a check.
    """

    turn_name = "town"
    positional = ("influence", "partner_influence", "penalty")

    influence: int = influence_param(35)
    partner_influence: int | None = param(
        None, "A second character's Influence", 0, MOST_INFLUENCE, usual=(20, 90), label="partner's Influence"
    )
    penalty: int = param(
        0, "Taken off each check, as for unrelated backgrounds; 10 means -10", 0, 100, usual=(0, 30), origin="text"
    )
    shared_group: bool = param(False, "A group known to the whole party supplies the friend", origin="text")
    pay: Literal["roll", "sacrifice"] = param("roll", "How each character passes the check", origin="text")
    town: Town = town_param()
    allied: int = towns_param("Towns that the character's associates already rule", 10)
    partner_allied: int = towns_param("Towns that the partner's associates already rule", 10)

    def check(self) -> None:
        if self.pay == "sacrifice":
            for influence in (self.influence, self.partner_influence):
                if influence is not None and (rule := why_not_afford(self.pay, self.sacrifice_dice, influence)):
                    raise InputError(rule)

    def start(self) -> Mapping[str, Any]:
        return {"friend": False, "cost": 0, "gain": 0, "partner_friend": False, "partner_cost": 0, "partner_gain": 0}

    def turn(self, s: State, roll: Roll) -> None:
        s.friend, s.cost = self.seek_friend(roll, self.influence, "")
        if s.friend:
            s.gain = self.install_friend(roll, self.influence, s.cost, self.peak, self.allied, "")
        if self.partner_influence is not None:
            s.partner_friend, s.partner_cost = self.seek_friend(roll, self.partner_influence, "partner's ")
            if s.partner_friend:
                s.partner_gain = self.install_friend(
                    roll, self.partner_influence, s.partner_cost, 0, self.partner_allied, "partner's "
                )

    def seek_friend(self, roll: Roll, influence: int, whose: str) -> tuple[bool, int]:
        """A shared group, a sacrifice or an Influence check finds a friend. Gives whether it does, and the cost."""
        if self.shared_group:
            return True, 0
        ways = ["roll", "sacrifice"] if influence >= highest(self.sacrifice_dice) else ["roll"]
        if roll.choose(f"{whose}payment", [self.pay, *(way for way in ways if way != self.pay)]) == "sacrifice":
            return True, roll(f"{whose}sacrifice", self.sacrifice_dice)
        target = self.target(influence, self.town_modifier() - self.penalty)
        return roll(f"{whose}friend", self.influence_check(target)) > 0, 0

    def install_friend(self, roll: Roll, influence: int, cost: int, peak: int, allied: int, whose: str) -> int:
        """The friend's town gives an associate's gain, judged on the Influence that is left after the cost."""
        return self.roll_gain(roll, f"{whose}gain", influence - cost, max(peak, influence), self.town, "ally", allied)

    def measures(self) -> Mapping[str, Measure]:
        return {
            "found": Measure(
                "A friend is found to rule the town",
                lambda s: s.friend or s.partner_friend,
                otherwise="Nobody is found",
            ),
            "mutual": Measure("The friend is mutual", lambda s: s.friend and s.partner_friend),
            "gain": Measure("Influence that the character gains", unit="Influence"),
            "partner_gain": Measure("Influence that the partner gains", unit="Influence"),
            "cost": Measure("Influence that the character sacrifices", unit="Influence"),
            "partner_cost": Measure("Influence that the partner sacrifices", unit="Influence"),
        }

    def remarks(self) -> Sequence[str]:
        alone = ["A mutual friend takes two: give partner_influence."] if self.partner_influence is None else []
        sacrifices = self.pay == "sacrifice" and not self.shared_group
        return alone if sacrifices else self.cutoff_remarks(self.influence, self.town, "ally") + alone

    def describe(self, s: State) -> str:
        own = f"Influence {self.influence - s.cost + s.gain}"
        if self.partner_influence is None:
            return own
        return f"{own}, the partner {self.partner_influence - s.partner_cost + s.partner_gain}"
