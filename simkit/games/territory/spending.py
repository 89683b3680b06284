"""Spending Clout dice and Coins. The text leaves the how to the players, so `spread` is ours."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from simkit.errors import InputError
from simkit.games.territory.pool import MOST_DICE, PoolDice
from simkit.model import Array, param, ruling

MOST_LV = 1000
LARGEST_TOTAL = 10_000
"""Above any LV, plus the Coins, plus the best roll of the largest pool."""


@dataclass(frozen=True)
class Purse:
    """All that a spending policy may know, each an array with a row per trial. The rival's bids and dice are secret.

    `clout` and `coins` are what is left and `rolls` the rolls made. `needed` is what this side still lacks:
    successes in a Claim, victories in a Takeover. A Takeover also fills in the victories `won` and `lost` (the bank
    included), `rival_needs`, and `last`: 1, -1 or 0 as this side won, lost or tied the last round.
    """

    clout: Array
    coins: Array
    rolls: Array
    needed: Array
    won: Any = 0
    lost: Any = 0
    rival_needs: Any = 0
    last: Any = 0


Policy = Callable[[Purse], Any]
"""Returns the Clout dice to bid, or a pair of dice and Coins. Dice alone bid every Coin that is left."""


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


class Spending(PoolDice):
    """The settings and rules of bidding."""

    clout_refresh: Literal["never", "each_roll"] = ruling(
        "Whether Clout dice come back",
        {"never": "dice that were bid are gone for this action", "each_roll": "all Clout dice join every roll"},
    )
    coin_use: Literal["spent", "every_roll"] = ruling(
        "Whether Coins are used up",
        {"spent": "a Coin adds to one successful roll", "every_roll": "all Coins add to every successful roll"},
    )
    roll_days: int = param(2, "Days between rolls", 1, 365, usual=(1, 7), origin="text", unit="days")

    def bid(self, spread: Any, purse: Purse) -> tuple[Array, Array]:
        """The dice and Coins put into the next roll."""
        if callable(spread):
            dice, coins = _policy_bid(spread, purse)
        else:
            rolls_left = np.maximum(spread - purse.rolls, 1)
            dice, coins = -(-purse.clout // rolls_left), -(-purse.coins // rolls_left)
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


def _policy_bid(policy: Policy, purse: Purse) -> tuple[Array, Array]:
    answer = policy(Purse(**{name: np.array(value, np.int64) for name, value in vars(purse).items()}))
    bids = []
    for what, bid, held in zip(
        ("Clout dice", "Coins"),
        answer if isinstance(answer, tuple) else (answer, purse.coins),
        (purse.clout, purse.coins),
        strict=True,
    ):
        bid = np.broadcast_to(bid, held.shape)
        if bid.dtype.kind not in "biuf":
            raise InputError(f"A spending policy returns dice, or (dice, coins), not {answer!r}.")
        if (wrong := np.flatnonzero((bid < 0) | (bid > held) | (bid % 1 != 0))).size:
            raise InputError(
                f"A spending policy bid {bid[wrong[0]]} {what} while holding {held[wrong[0]]}. Bid a whole number from "
                "0 to what is left, as in np.minimum(3, purse.clout)."
            )
        bids.append(bid.astype(held.dtype))
    return bids[0], bids[1]
