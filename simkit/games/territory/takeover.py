"""Taking a territory from the Cadre that holds it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simkit.errors import InputError
from simkit.games.territory.claim import Claim, ClaimSettings
from simkit.games.territory.contest import contest
from simkit.games.territory.plans import NEEDED, horizon, memory
from simkit.games.territory.pool import MOST_DICE
from simkit.games.territory.purse import Purse
from simkit.games.territory.sides import Sides
from simkit.games.territory.spending import MOST_LV
from simkit.games.territory.words import amount
from simkit.model import Array, Measure, Roll, State, param


class Takeover(Sides):
    """One Cadre tries to take a territory from another.

    Every two days both sides roll, and the higher total earns a victory. The first to LV / 5 victories, rounded up,
    has the territory. The defender starts with one for each month held. From a mid-contest start, days and rolls
    count what is still to come, and Clout and Coins are what is left.
    """

    turn_name = "round"

    attacker_victories: int = param(
        0, "The attacker's victories so far, to start mid-contest", 0, MOST_LV, usual=(0, 3)
    )
    defender_victories: int = param(0, "The defender's victories so far, on top of the bank", 0, MOST_LV, usual=(0, 3))
    rolls_made: int = param(
        0, "Rounds played so far, to start mid-contest; at least the victories", 0, MOST_DICE, usual=(0, 6)
    )

    @cached_property
    def victories_needed(self) -> Any:
        return -(-self.lv // self.lv_per_victory)

    @cached_property
    def attacker_needs(self) -> Any:
        return self.victories_needed + (self.months_held * self.victories_per_month if self.bank == "buffer" else 0)

    @cached_property
    def banked(self) -> Any:
        """The victories that the defender starts with."""
        earned = self.months_held * self.victories_per_month
        if self.bank == "capped":
            return np.minimum(earned, self.victories_needed - 1)
        return earned if self.bank == "literal" else 0

    @cached_property
    def plans(self) -> tuple[Any, ...]:
        """How the attacker and the defender spend."""
        return tuple(NEEDED if plan is None else plan for plan in (self.attacker_spread, self.defender_spread))

    @cached_property
    def _rounds_remembered(self) -> int:
        return max(map(memory, self.plans))

    @cached_property
    def as_claim(self) -> Claim:
        """The attacker's Claim, which is played when nobody defends."""
        shared = {name: getattr(self, name) for name in ClaimSettings._declared}
        own = {"pool": self.attacker_pool, "clout": self.attacker_clout, "coins": self.attacker_coins}
        spread = 1 if self.attacker_spread is None else self.attacker_spread
        return Claim().with_rows(**shared, **own, lv=self.lv, spread=spread)

    def check(self) -> None:
        super().check()
        if not (self.attacker_victories or self.defender_victories or self.rolls_made):
            return
        if not self.defended:
            raise InputError("With defended=false there are no victories or rounds. Start a Claim mid-way instead.")
        if (
            self.attacker_victories >= self.attacker_needs
            and self.banked + self.defender_victories >= self.victories_needed
        ):
            raise InputError(
                "Both sides already have the victories to win. Lower attacker_victories or the defender's."
            )

    def start(self) -> Mapping[str, Any]:
        if not self.defended:
            return self.as_claim.start()
        return {
            "won": self.attacker_victories,
            "lost": self.banked + self.defender_victories,
            "made": np.maximum(self.rolls_made, self.attacker_victories + self.defender_victories),
            "attacker_clout": self.attacker_clout,
            "attacker_coins": self.attacker_coins,
            "defender_clout": self.defender_clout,
            "defender_coins": self.defender_coins,
            **self.undrawn("attacker", self.attacker_spread),
            **self.undrawn("defender", self.defender_spread),
            **({"history": np.zeros(self._rounds_remembered, np.int8)} if self._rounds_remembered else {}),
        }

    def _purses(self, s: State) -> tuple[Purse, Purse]:
        """What the attacker and the defender each know."""
        to_take, to_hold = self.attacker_needs - s.won, self.victories_needed - s.lost
        left = to_take + to_hold - 1
        if self.roll_limit == "attacker_pool":
            left = np.minimum(left, self.attacker_pool - s.made)

        def purse(clout: Array, coins: Array, needed: Array, sign: int, **score: Array) -> Purse:
            if self._rounds_remembered:
                score |= {"last": sign * s.history[0], "_history": sign * s.history}
            return Purse(clout, coins, s.made, needed, left, **score)

        return (
            purse(s.attacker_clout, s.attacker_coins, to_take, 1, won=s.won, lost=s.lost, rival_needs=to_hold),
            purse(s.defender_clout, s.defender_coins, to_hold, -1, won=s.lost, lost=s.won, rival_needs=to_take),
        )

    def turn(self, s: State, roll: Roll) -> None:
        if not self.defended:
            self.as_claim.turn(s, roll)
            return
        attacker, defender = self._purses(s)
        attacker_dice, attacker_coins = self.bid("attacker", self.plans[0], attacker, s, roll)
        defender_dice, defender_coins = self.bid("defender", self.plans[1], defender, s, roll)
        pools = self.attacker_pool + attacker_dice, attacker_coins, self.defender_pool + defender_dice, defender_coins
        result = roll("contest", contest(*pools, self.again, self.rote))
        s.attacker_clout, s.attacker_coins = self.left_after(attacker, attacker_dice, result.attacker_coins)
        s.defender_clout, s.defender_coins = self.left_after(defender, defender_dice, result.defender_coins)

        wins = result.lead >= 0 if self.ties == "attacker" else result.lead > 0
        loses = result.lead <= 0 if self.ties == "defender" else result.lead < 0
        s.won += wins
        s.lost += loses
        if roll.watched:
            roll.note(
                "the attacker wins the round" if wins[0] else "the defender wins the round" if loses[0] else "a tie"
            )
        self._remember_round(s, wins, loses)

    def _remember_round(self, s: State, wins: Array, loses: Array) -> None:
        """Keep only what a later rule can read, so that rounds which differ in nothing else are one position."""
        holding = s.attacker_clout + s.attacker_coins + s.defender_clout + s.defender_coins > 0
        s.made += 1
        if self._rounds_remembered:
            s.history = np.vstack([wins.astype(np.int8) - loses, s.history[:-1]]) * holding
        if self.roll_limit == "none" and not self._replaced_rules():
            counted = s.made if self._rounds_remembered else np.maximum(*map(horizon, self.plans))
            s.made = np.minimum(s.made, counted) * holding

    def done(self, s: State) -> Any:
        if not self.defended:
            return self.as_claim.done(s)
        decided = (s.won >= self.attacker_needs) | (s.lost >= self.victories_needed)
        return decided | (s.made >= self.attacker_pool) if self.roll_limit == "attacker_pool" else decided

    def turn_cap(self) -> int:
        return 30_000 if self.defended else self.as_claim.turn_cap()

    def largest(self) -> int:
        return self.turn_cap() + 2 * MOST_DICE if self.defended else self.as_claim.largest()

    def measures(self) -> Mapping[str, Measure]:
        claim = None if self.defended else self.as_claim.measures()["claimed"]
        return {
            "taken": Measure(
                "The attacker takes the territory",
                claim.read if claim else lambda s: s.won >= self.attacker_needs,
                otherwise="The defender holds the territory",
            ),
            "days": Measure(
                "Days until the takeover is settled",
                None if claim else lambda s: s.turns * self.roll_days,
                "days",
                duration=True,
            ),
            "rolls": Measure("Rounds played", lambda s: s.turns, "rounds", duration=True),
        }

    def remarks(self) -> Sequence[str]:
        if not self.defended:
            return [f"Nobody defends, so this is the attacker's Claim against LV {self.lv}."]
        if self.banked >= self.victories_needed:
            return [
                f"The defender's bank has already won: it holds {amount(self.banked, 'victory')} after "
                f"{amount(self.months_held, 'month')}, and LV {self.lv} needs {self.victories_needed}. "
                "No die is rolled. Try bank=capped or bank=buffer."
            ]
        if (
            self.attacker_victories >= self.attacker_needs
            or self.banked + self.defender_victories >= self.victories_needed
        ):
            return ["The victories so far have already settled it. No die is rolled."]
        if (
            self.roll_limit == "attacker_pool"
            and self.attacker_needs - self.attacker_victories > self.attacker_pool - self.start()["made"]
        ):
            return [
                f"The attacker cannot reach {amount(self.attacker_needs, 'victory')} within the limit of "
                f"{amount(self.attacker_pool, 'round')}."
            ]
        return []

    def describe(self, s: State) -> str:
        if not self.defended:
            return self.as_claim.describe(s)
        attacker = f"attacker {s.won} of {amount(self.attacker_needs, 'victory')}"
        return f"day {s.turns * self.roll_days}: {attacker}, defender {s.lost} of {self.victories_needed}"
