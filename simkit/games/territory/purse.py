"""What a spending policy knows, and the checking of its bids."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simkit.errors import InputError
from simkit.model import Array, Parameter

MOST_REMEMBERED = 1000


@dataclass(frozen=True)
class Purse:
    """All that a spending policy may know, each with a row per trial. The rival's bids and dice are secret.

    `clout` and `coins` are what is left and `rolls` the rolls made. `needed` is what this side still lacks: successes
    in a Claim, victories in a Takeover. `rolls_left` is the most rolls that can still count, ties apart.
    A Claim adds `hastened`: the wait before this roll was halved. A Takeover adds the victories `won` and `lost` (the
    bank included), `rival_needs`, and `last`: 1, -1 or 0 as this side won, lost or tied the last round.
    """

    clout: Array
    coins: Array
    rolls: Array
    needed: Array
    rolls_left: Any
    hastened: Any = False
    won: Any = 0
    lost: Any = 0
    rival_needs: Any = 0
    last: Any = 0
    _history: Any = field(default=None, repr=False)

    @property
    def history(self) -> Array:
        """Who won each round, latest first and coded as `last` is. A round not yet played is 0."""
        if self._history is None:
            raise InputError(
                "To read purse.history, say how many rounds the policy looks back: put @sk.Purse.remembers(5) above it."
            )
        return np.asarray(self._history)

    @staticmethod
    def remembers(rounds: int) -> Callable[[Policy], Policy]:
        """Decorate a policy that reads `history`. Each round remembered can triple the work of an exact answer."""
        depth = Parameter(1, "", 1, MOST_REMEMBERED).declared("rounds", int).checked(rounds)
        return lambda policy: Remembering(policy, depth)


Policy = Callable[[Purse], Any]
"""Returns the Clout dice to bid, or a pair of dice and Coins. Dice alone bid every Coin that is left."""


@dataclass(frozen=True, repr=False)
class Remembering:
    policy: Policy
    rounds: int

    def __call__(self, purse: Purse) -> Any:
        return self.policy(purse)

    def __repr__(self) -> str:
        return repr(self.policy)


def policy_bid(policy: Policy, purse: Purse) -> tuple[Array, Array]:
    """Ask a user's function. It gets wide copies, so that its arithmetic cannot wrap or change the game."""
    shape = purse.clout.shape
    copies = {n: np.broadcast_to(v, shape).astype(np.int64) for n, v in vars(purse).items() if n != "_history"}
    shown = Purse(**copies | {"hastened": copies["hastened"] > 0})
    if isinstance(policy, Remembering):
        history = np.zeros((policy.rounds, *shape), np.int64)
        history[:] = 0 if purse._history is None else purse._history[: policy.rounds]
        shown = replace(shown, _history=history)
    answer = policy(shown)
    pair = answer if isinstance(answer, tuple) else (answer, purse.coins)
    bids = [np.asarray(bid) for bid in pair]
    if len(bids) != 2 or any(bid.dtype.kind not in "biuf" or bid.shape not in ((), shape) for bid in bids):
        raise InputError(f"A spending policy returns dice, or (dice, coins), not {answer!r}.")
    return _legal(bids[0], purse.clout, "Clout"), _legal(bids[1], purse.coins, "Coins")


def _legal(bid: Array, held: Array, what: str) -> Array:
    bid = np.broadcast_to(bid, held.shape)
    if (wrong := np.flatnonzero(~((bid >= 0) & (bid <= held) & (bid == np.floor(bid))))).size:
        raise InputError(
            f"A spending policy bid {bid[wrong[0]]} of its {what} while holding {held[wrong[0]]}. Bid a whole number "
            f"from 0 to what is left, as in np.minimum(3, purse.{what.lower()})."
        )
    return bid.astype(held.dtype)
