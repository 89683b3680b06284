"""What helps any Influence check: a friendly town, or a sacrifice in its place."""

from typing import Any

from simkit.dice import notation
from simkit.games.towns.influence import dice_param
from simkit.model import param
from simkit.model.bundled import BundledGame


class Checks(BundledGame):
    in_town: bool = param(False, "The character is in a town of their own or an associate's", origin="text")
    town_bonus: int = param(10, "Added to a check made in such a town", 0, 100, usual=(0, 30), origin="text")
    sacrifice_dice: str = dice_param("1d5", "Influence that a sacrifice costs", least=0)

    @property
    def bonus(self) -> Any:
        return self.town_bonus * self.in_town

    @property
    def dearest_sacrifice(self) -> int:
        return int(notation(self.sacrifice_dice).values[-1])


def why_not_afford(pay: str, price: int, influence: int) -> str | None:
    if influence < price:
        return f"A {pay} needs the Influence to pay for it: {price}, not {influence}. Raise it, or pay=roll."
    return None
