"""The Influence check, and what helps it: a friendly town, or a sacrifice in its place."""

from simkit.dice import d
from simkit.games.towns.amounts import Amount, dice_param, highest
from simkit.model import Model, Roll, compound, param

MOST_MODIFIER = 60


class Checks(Model):
    """The base game's Influence check."""

    def target(self, influence: int, modifier: int) -> int:
        """A check is made against Influence plus modifiers, which count for at most 60 either way."""
        return influence + max(-MOST_MODIFIER, min(modifier, MOST_MODIFIER))

    def passes(self, rolled: int, target: int) -> bool:
        """A d100 at or under the target passes. A 1 always does, and a 100 never."""
        return rolled == 1 or (rolled <= target and rolled < 100)

    @compound("passed")
    def influence_check(self, roll: Roll, target: int) -> bool:
        passed = self.passes(roll("check", d(100)), target)
        roll.note("{} against {}", "passes" if passed else "fails", target)
        return passed


class HelpedChecks(Checks):
    in_town: bool = param(False, "The character is in a town of their own or an associate's", origin="text")
    town_bonus: int = param(10, "Added to a check made in such a town", 0, 100, usual=(0, 30), origin="text")
    sacrifice_dice: str = dice_param("1d5", "Influence that a sacrifice costs", least=0)

    def town_modifier(self) -> int:
        """A check is at +10 in a town that the character or an associate rules."""
        return self.town_bonus if self.in_town else 0


def why_not_afford(pay: str, price: Amount, influence: int) -> str | None:
    if influence < highest(price):
        return f"A {pay} needs the Influence to pay for it: {highest(price)}, not {influence}. Raise it, or pay=roll."
    return None
