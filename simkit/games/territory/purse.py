"""What a spending policy knows, and the checking of its bids."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simkit.errors import InputError
from simkit.games.territory.words import stake
from simkit.model import Parameter

MOST_REMEMBERED = 1000


class Bid(NamedTuple):
    """The Clout dice and Coins put into one roll."""

    dice: int
    coins: int

    def __str__(self) -> str:
        return stake(self.dice, self.coins)


@dataclass(frozen=True)
class Bids(Sequence[Bid]):
    """Every bid from `least` to `most`, with `first` in front. There can be a million, so none is made unasked."""

    first: Bid
    least: Bid
    most: Bid

    def __len__(self) -> int:
        return (self.most.dice - self.least.dice + 1) * (self.most.coins - self.least.coins + 1)

    def __getitem__(self, place: Any) -> Any:
        if place == 0:
            return self.first
        if not 0 < place < len(self):
            raise IndexError(place)
        width = self.most.coins - self.least.coins + 1
        before_first = (self.most.dice - self.first.dice) * width + self.most.coins - self.first.coins
        fewer_dice, fewer_coins = divmod(place - (place <= before_first), width)
        return Bid(self.most.dice - fewer_dice, self.most.coins - fewer_coins)


@dataclass(frozen=True)
class Purse:
    """All that a spending policy may know. The rival's bids and dice are secret.

    `clout` and `coins` are what is left and `rolls` the rolls made. `needed` is what this side still lacks: successes
    in a Claim, victories in a Takeover. `rolls_left` is the most rolls that can still count, ties apart.
    A Claim adds `hastened`: the wait before this roll was halved. A Takeover adds the victories `won` and `lost` (the
    bank included), `rival_needs`, and `last`: 1, -1 or 0 as this side won, lost or tied the last round.
    """

    clout: int
    coins: int
    rolls: int
    needed: int
    rolls_left: int
    hastened: bool = False
    won: int = 0
    lost: int = 0
    rival_needs: int = 0
    last: int = 0
    _history: Any = field(default=None, repr=False)

    @property
    def history(self) -> Any:
        """Who won each round, latest first and coded as `last` is. A round not yet played is 0."""
        if self._history is None:
            raise InputError(
                "To read purse.history, say how many rounds the policy looks back: put @sk.Purse.remembers(5) above it."
            )
        return self._history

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


def policy_bid(policy: Policy, purse: Purse) -> Bid:
    """What a user's function bids, if that is legal."""
    answer = policy(purse)
    pair = answer if isinstance(answer, tuple) else (answer, purse.coins)
    if len(pair) != 2 or not all(isinstance(part, (int, float)) for part in pair):
        raise InputError(f"A spending policy returns dice, or (dice, coins), not {answer!r}.")
    return Bid(_legal(pair[0], purse.clout, "Clout"), _legal(pair[1], purse.coins, "Coins"))


def _legal(bid: float, held: int, what: str) -> int:
    if not (0 <= bid <= held and bid == int(bid)):
        raise InputError(
            f"A spending policy bid {bid} of its {what} while holding {held}. Bid a whole number from 0 to what is "
            f"left, as in min(3, purse.{what.lower()})."
        )
    return int(bid)
