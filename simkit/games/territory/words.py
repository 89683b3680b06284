"""Counts in words."""

from typing import Any

import numpy as np

_PLURALS = {"Clout die": "Clout dice", "victory": "victories", "success": "successes"}


def amount(count: Any, thing: str) -> str:
    """ "1 Coin", "2 Coins". The count may be the one row of a narrated trial."""
    number = np.asarray(count).item()
    return f"{number:,} {thing if number == 1 else _PLURALS.get(thing, thing + 's')}"


def stake(dice: Any, coins: Any) -> str:
    """Clout dice and Coins, leaving out what is zero."""
    return " and ".join(amount(n, thing) for n, thing in ((dice, "Clout die"), (coins, "Coin")) if n) or "nothing"
