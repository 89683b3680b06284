"""Claiming a territory that nobody defends: an extended action against its LV."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from simkit.dice import pool
from simkit.errors import InputError
from simkit.games.territory.cadre import Cadre, from_roster, rolled_param, roster_param
from simkit.games.territory.pool import MOST_DICE, exceptional_param
from simkit.games.territory.purse import Policy, Purse
from simkit.games.territory.spending import (
    MOST_LV,
    Spending,
    clout_param,
    coins_param,
    lv_param,
    pool_param,
    spread_param,
)
from simkit.games.territory.words import amount, stake
from simkit.model import Measure, Roll, State, Tally, param, ruling

LARGEST_TOTAL = 10_000
"""Above any LV, plus the Coins, plus the best roll of the largest pool."""


class ClaimSettings(Spending):
    """What a Claim shares with a Takeover that nobody defends."""

    attempts: int = param(1, "Attempts at an undefended claim, each from zero with full Clout", 1, 100, usual=(1, 5))
    exceptional_at: int = exceptional_param()
    exceptional_days: int | None = param(
        None,
        "Days to the next roll of a claim after an exceptional one; none is half, rounded up",
        0,
        365,
        usual=(0, 2),
        origin="text",
        unit="days",
    )
    failed_roll: Literal["continue", "abandon"] = ruling(
        "Failure",
        {
            "continue": "a claim goes on after a roll with no success",
            "abandon": "a roll with no success ends the attempt",
        },
    )
    exceptional_halves: Literal["next", "rest", "never"] = ruling(
        "The pace of a claim",
        {
            "next": "an exceptional success halves the next wait",
            "rest": "an exceptional success halves all later waits, without compounding",
            "never": "no wait is halved",
        },
    )


class Claim(ClaimSettings):
    """A Cadre claims an unheld territory.

    It rolls its pool at most as many times as the base pool has dice, two days apart, and has the territory once the
    successes add up to its LV. From a mid-claim start, days and rolls count what is still to come.
    """

    turn_name = "roll"
    positional = ("lv", "pool", "clout", "coins", "spread")

    lv: int = lv_param(10)
    pool: int = pool_param("The Cadre's", 1, "pool")
    clout: int = clout_param("The Cadre's", "Clout")
    coins: int = coins_param("The Cadre's", "Coins")
    spread: int | Policy = spread_param(
        "spread", 1, "Clout and Coins are spread over this many first rolls, or by a plan"
    )
    roster: Cadre | None = roster_param("the Cadre's")
    attribute: str | None = rolled_param("the", "attribute")
    skill: str | None = rolled_param("the", "skill")
    successes: int = param(0, "Successes so far, to start mid-claim", 0, MOST_LV, usual=(0, 9))
    rolls_made: int = param(0, "Rolls made so far, to start mid-claim", 0, MOST_DICE, usual=(0, 5))
    hastened: bool = param(False, "An exceptional success has halved the coming wait, to start mid-claim")

    def derived(self) -> Mapping[str, Any]:
        return from_roster(self)

    def check(self) -> None:
        if self.rolls_made >= self.pool:
            raise InputError(
                f"rolls_made={self.rolls_made} leaves no roll: a pool of {self.pool} allows {self.pool}. Lower it."
            )

    def start(self) -> Mapping[str, Any]:
        return {
            "successes": np.minimum(self.successes, self.lv),
            "made": self.rolls_made,
            "clout": self.clout,
            "coins": self.coins,
            "hastened": self.hastened and self.exceptional_halves != "never",
            "attempts_left": self.attempts,
            "days": Tally(),
            **self.undrawn("Cadre", self.spread),
        }

    def purse(self, s: State) -> Purse:
        return Purse(s.clout, s.coins, s.made, self.lv - s.successes, self.pool - s.made, s.hastened)

    def turn(self, s: State, roll: Roll) -> None:
        short_wait = (self.roll_days + 1) // 2 if self.exceptional_days is None else self.exceptional_days
        s.add(days=self.roll_days + s.hastened.astype(s.made.dtype) * (short_wait - self.roll_days))

        purse = self.purse(s)
        dice, coins = self.bid("Cadre", self.spread, purse, s, roll)
        rolled = roll("successes", pool(self.pool + dice, self.again, self.rote))
        coins = coins * (rolled > 0)
        s.clout, s.coins = self.left_after(purse, dice, coins)
        s.successes = np.minimum(s.successes + rolled + coins, self.lv)
        s.made += 1

        if self.exceptional_halves != "never":
            exceptional = rolled >= self.exceptional_at
            roll.note("exceptional: the wait is halved", when=exceptional & (s.successes < self.lv))
            s.hastened = exceptional | s.hastened if self.exceptional_halves == "rest" else exceptional

        spent = s.made >= self.pool
        failed = (spent | (rolled == 0) if self.failed_roll == "abandon" else spent) & (s.successes < self.lv)
        roll.note("the attempt fails", when=failed)
        s.attempts_left -= failed
        if (afresh := failed & (s.attempts_left > 0)).any():
            s.successes, s.made, s.hastened = s.successes * ~afresh, s.made * ~afresh, s.hastened & ~afresh
            s.clout, s.coins = np.where(afresh, self.clout, s.clout), np.where(afresh, self.coins, s.coins)

    def is_claimed(self, s: State) -> Any:
        return s.successes >= self.lv

    def done(self, s: State) -> Any:
        return self.is_claimed(s) | (s.attempts_left == 0)

    def turn_cap(self) -> int:
        return 100 * MOST_DICE

    def largest(self) -> int:
        longest = self.attempts * self.pool * max(self.roll_days, self.exceptional_days or 0)
        return max(LARGEST_TOTAL, longest)

    def measures(self) -> Mapping[str, Measure]:
        return {
            "claimed": Measure("The Cadre claims the territory", self.is_claimed, otherwise="The claim fails"),
            "days": Measure("Days until the claim succeeds or fails", unit="days", duration=True),
            "rolls": Measure("Rolls made", lambda s: s.turns, unit="rolls", duration=True),
        }

    def remarks(self) -> Sequence[str]:
        return [f"LV {self.lv} is already met by the successes so far."] if self.successes >= self.lv else []

    def describe(self, s: State) -> str:
        left = f"; {stake(s.clout, s.coins)} left" if self.clout or self.coins else ""
        return f"day {s.days}: {s.successes} of {amount(self.lv, 'success')}{left}"
