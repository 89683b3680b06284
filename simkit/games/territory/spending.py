"""Spending Clout dice and Coins, and the parameters that claims and takeovers share."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from simkit.games.territory.plans import ByScore, Mix, named, planned_bid, read_plan
from simkit.games.territory.pool import MOST_DICE, PoolDice
from simkit.games.territory.purse import Purse
from simkit.games.territory.words import stake
from simkit.model import Array, Roll, State, param, ruling

MOST_LV = 1000


def lv_param(default: int) -> Any:
    return param(default, "Location Value of the territory", 1, MOST_LV, usual=(5, 40), origin="text", label="LV")


def pool_param(whose: str, low: int, label: str) -> Any:
    words = f"{whose} base pool: mean attribute plus skill"
    return param(6, words, low, MOST_DICE, usual=(2, 12), origin="text", unit="dice", label=label)


def clout_param(whose: str, label: str) -> Any:
    return param(0, f"{whose} Clout dice", 0, MOST_DICE, usual=(0, 30), origin="text", unit="dice", label=label)


def coins_param(whose: str, label: str) -> Any:
    return param(
        0, f"{whose} Coins, each a success on a roll that succeeds", 0, 1000, usual=(0, 6), origin="text", label=label
    )


def spread_param(name: str, default: int | ByScore, words: str) -> Any:
    return param(default, words, 1, MOST_DICE, usual=(1, 8), unit="rolls", parse=partial(read_plan, name))


class Spending(PoolDice):
    """The settings and rules of bidding."""

    clout_refresh: Literal["never", "each_roll"] = ruling(
        "Spending Clout",
        {"never": "dice that were bid are gone for this action", "each_roll": "all Clout dice join every roll"},
    )
    coin_use: Literal["spent", "every_roll"] = ruling(
        "Spending Coins",
        {"spent": "a Coin adds to one successful roll", "every_roll": "all Coins add to every successful roll"},
    )
    roll_days: int = param(2, "Days between rolls", 1, 365, usual=(1, 7), origin="text", unit="days")

    def undrawn(self, side: str, plan: Any) -> Mapping[str, int]:
        """The state that a side needs to remember which plan of a mix it drew."""
        return {f"{side}_plan": 0} if isinstance(plan, Mix) else {}

    def bid(self, side: str, plan: Any, purse: Purse, s: State, roll: Roll) -> tuple[Array, Array]:
        """The dice and Coins that a side puts into the next roll."""
        drawn = _drawn(side, plan, s, roll) if isinstance(plan, Mix) else None
        dice, coins = self.allowed(purse, *planned_bid(plan, purse, drawn))
        if roll.watched:
            roll.note("the {} bids {}", side, stake(dice, coins), when=dice + coins > 0)
        return dice, coins

    def allowed(self, purse: Purse, dice: Array, coins: Array) -> tuple[Array, Array]:
        """A bid as the rulings have it: what is never used up joins every roll."""
        return (
            purse.clout if self.clout_refresh == "each_roll" else dice,
            purse.coins if self.coin_use == "every_roll" else coins,
        )

    def left_after(self, purse: Purse, dice: Array, coins_added: Array) -> tuple[Array, Array]:
        """Clout and Coins after a roll. Coins are spent only when they added to it."""
        return (
            purse.clout - dice if self.clout_refresh == "never" else purse.clout,
            purse.coins - coins_added if self.coin_use == "spent" else purse.coins,
        )


def _drawn(side: str, mix: Mix, s: State, roll: Roll) -> Array:
    earlier = getattr(s, f"{side}_plan")
    drawn = earlier + roll(f"{side} plan", mix.die, when=earlier == 0)
    if roll.watched:
        roll.note("the {} follows the plan: {}", side, named(mix.plans[drawn[0] - 1]), when=earlier == 0)
    setattr(s, f"{side}_plan", drawn)
    return drawn
