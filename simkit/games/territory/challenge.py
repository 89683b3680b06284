"""A Takeover as one die, for a Tenure, which asks only who wins."""

from math import prod
from typing import Any

from simkit.games.territory.takeover import Takeover
from simkit.model import Roll, State, subgame

_DICE = ("attacker_pool", "defender_pool", "again", "rote")
_PURSES = ("attacker_clout", "attacker_coins", "defender_clout", "defender_coins")
_MOST_AHEAD, _POSITIONS_AHEAD = 64, 500_000


@subgame("taken")
def _first_victory(*sides: Any) -> Takeover:
    """A Takeover to one victory, in which the whole of each purse joins every roll."""
    whole_purses = Takeover(lv=1, clout_refresh="each_roll", coin_use="every_roll")
    return whole_purses.with_rows(**dict(zip(_DICE + _PURSES, sides, strict=True)))


class Challenge(Takeover):
    """Once no bid can change, a tie only repeats the round. Rolling a run of ties as one die keeps solving short."""

    def turn(self, s: State, roll: Roll) -> None:
        if not self.defended:
            super().turn(s, roll)
            return
        victories = s.won + s.lost
        super().turn(s, roll)
        if self.roll_limit != "none":
            return
        repeats = s.won + s.lost == victories
        if self.clout_refresh == "never":
            repeats &= s.attacker_clout + s.defender_clout == 0
        if self.coin_use == "spent":
            repeats &= s.attacker_coins + s.defender_coins == 0
        sides = [getattr(self, name) for name in _DICE] + [getattr(s, name) for name in _PURSES]
        wins = roll("after the tie", _first_victory(*sides), when=repeats)
        s.won += wins
        s.lost += repeats - wins


def _later_challenges(takeover: Challenge, months_held: int, last: int) -> list[tuple[Any, ...]]:
    """Those of the coming months, as many as fit in memory side by side."""
    needed, coins = takeover.victories_needed, (takeover.attacker_coins + 1, takeover.defender_coins + 1)
    positions = needed**2 + prod(coins) * min(needed, 2 * max(coins)) ** 2
    if not all(isinstance(plan, int) for plan in takeover.plans):  # the Clout left may then differ at one score
        positions *= 1 + max(takeover.attacker_clout, takeover.defender_clout)
    months = min(_MOST_AHEAD, _POSITIONS_AHEAD // positions)
    return [(takeover, held, last) for held in range(months_held, min(months_held + months, last + 1))]


@subgame("taken", ahead=_later_challenges)
def challenge(takeover: Challenge, months_held: Any, last: int) -> Challenge:
    """The Takeover after `months_held`, which will not grow past `last`."""
    return takeover.with_rows(months_held=months_held)
