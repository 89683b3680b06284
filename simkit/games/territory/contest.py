"""One round of a takeover."""

from typing import Any

import numpy as np

from simkit.dice import pool
from simkit.model import Roll, compound


@compound("lead", "attacker_coins", "defender_coins")
def contest(
    roll: Roll, attacker_dice: Any, attacker_coins: Any, defender_dice: Any, defender_coins: Any, again: Any, rote: bool
) -> Any:
    """One round: who had the higher total (1 attacker, -1 defender, 0 neither), and the Coins that each side added."""
    attacker = roll("attacker", pool(attacker_dice, again, rote))
    defender = roll("defender", pool(defender_dice, again, rote))
    attacker_coins, defender_coins = attacker_coins * (attacker > 0), defender_coins * (defender > 0)
    attacker, defender = attacker + attacker_coins, defender + defender_coins
    roll.note(
        "with Coins, {} against {}", attacker, defender, when=roll.watched and attacker_coins + defender_coins > 0
    )
    return np.sign(attacker - defender), attacker_coins, defender_coins
