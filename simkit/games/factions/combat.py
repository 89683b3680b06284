"""One attack: the combat roll, and what it costs the loser."""

from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import Any, Literal

from simkit.dice import Die, notation
from simkit.errors import InputError
from simkit.games.factions.values import MOST, dice_text
from simkit.model import Measure, Model, Roll, State, param, ruling


@lru_cache(maxsize=64)
def opposed(dice: str) -> Die:
    """Both sides roll these dice: the attacker's result less the defender's."""
    die = notation(dice)

    def faces(lead: int, random: Random) -> str:
        attacker = die.pick(die.chance(die.values - lead), random)
        return f"{attacker} against {attacker - lead}"

    return (die - die).named(f"attacker's {die.name} less defender's", faces)


class Combat(Model):
    """What a lone Clash shares with those of a War."""

    combat_dice: str = param(
        "1d20", "What each side rolls and adds to its Strength", origin="text", parse=dice_text("combat_dice")
    )
    strength_cap: int = param(12, "The highest Strength", 1, MOST, usual=(8, 20), origin="text")
    least_strength: int = param(
        2, "The lowest Strength to start with; 1 allows a start in mid-war", 1, MOST, usual=(1, 2), origin="text"
    )
    loss: Literal["margin", "capped"] = ruling(
        "How much Strength the loser of a Clash loses",
        {"margin": "the whole margin", "capped": "the margin, but no more than the contested node's resources"},
    )
    capture_cost: int = ruling(
        "Strength spent on a captured node: at most its resources, and leaving at least 1",
        {0: "none, as Strength is one pool", 1: "one point", 3: "up to three points"},
        0,
        MOST,
    )

    def check_strength(self, name: str, strength: int) -> None:
        if self.least_strength > self.strength_cap:
            raise InputError(
                f"least_strength={self.least_strength} is above strength_cap={self.strength_cap}. Lower it."
            )
        if not self.least_strength <= strength <= self.strength_cap:
            limit = "least_strength" if strength < self.least_strength else "strength_cap"
            raise InputError(
                f"{name}={strength} is off the scale: Strength starts between {self.least_strength} and "
                f"{self.strength_cap}. Change it, or set {limit}={strength}."
            )

    def strength_lost(self, margin: int, resources: int | None) -> int:
        """The loser of a Clash loses the margin by which it was beaten. `resources` is None without territory."""
        return min(margin, resources) if self.loss == "capped" and resources is not None else margin

    def falls(self, margin: int, resources: int) -> bool:
        """A faction's node falls when the attacker wins by at least its resources."""
        return margin > 0 and margin >= resources

    def strength_spent(self, strength: int, resources: int) -> int:
        """What holding a captured node costs the attacker: at most its resources, and leaving at least 1."""
        return min(self.capture_cost, resources, strength - 1)


def _strength_param(default: int, side: str) -> Any:
    return param(default, f"The {side}'s Strength", 1, MOST, usual=(2, 12), origin="text", label=f"{side}'s Strength")


class Clash(Combat):
    """One faction attacks another for a node.

    Each rolls the combat dice and adds its Strength, and the defender adds its defence. The loser loses the margin in
    Strength, and at 0 is routed. The node falls when the attacker wins by at least its resources.
    """

    turn_name = "clash"
    positional = ("attacker", "defender", "resources", "defence")

    attacker: int = _strength_param(8, "attacker")
    defender: int = _strength_param(7, "defender")
    resources: int = param(3, "The contested node's resources", 0, MOST, usual=(1, 8), origin="text")
    defence: int = param(0, "Added to the defender's roll: walls, traps", -MOST, MOST, usual=(0, 6), origin="text")

    def check(self) -> None:
        self.check_strength("attacker", self.attacker)
        self.check_strength("defender", self.defender)

    def start(self) -> Mapping[str, Any]:
        return {"attacker": self.attacker, "defender": self.defender, "margin": 0, "captured": False}

    def turn(self, s: State, roll: Roll) -> None:
        """The Clash: the loser loses Strength, and the node may fall."""
        s.margin = self.clash(s, roll)
        if s.margin > 0:
            s.defender = max(0, s.defender - self.strength_lost(s.margin, self.resources))
        elif s.margin < 0:
            s.attacker = max(0, s.attacker - self.strength_lost(-s.margin, self.resources))
        if self.falls(s.margin, self.resources):
            s.captured = True
            s.attacker -= self.strength_spent(s.attacker, self.resources)

    def clash(self, s: State, roll: Roll) -> int:
        """The attacker's margin. Each side rolls and adds its Strength, and the defender its defence."""
        return roll("combat", opposed(self.combat_dice)) + s.attacker - s.defender - self.defence

    def measures(self) -> Mapping[str, Measure]:
        return {
            "won": Measure("The attacker wins", lambda s: s.margin > 0, otherwise="The attacker does not win"),
            "lost": Measure("The attacker loses", lambda s: s.margin < 0),
            "captured": Measure("The node falls"),
            "attacker_routed": Measure("The attacker is routed", lambda s: s.attacker == 0),
            "defender_routed": Measure("The defender is routed", lambda s: s.defender == 0),
            "routed": Measure("One side is routed", lambda s: s.attacker == 0 or s.defender == 0),
            "attacker_strength": Measure("Strength that the attacker has left", lambda s: s.attacker, "Strength"),
            "defender_strength": Measure("Strength that the defender has left", lambda s: s.defender, "Strength"),
        }

    def describe(self, s: State) -> str:
        margin = f"margin {s.margin:+}: " if s.turns else ""
        return f"{margin}attacker at Strength {s.attacker}, defender at {s.defender}" + "; the node falls" * s.captured
