"""Taking a territory from the Cadre that holds it, and how long a holder lasts."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from simkit.dice import chance, pool
from simkit.errors import InputError
from simkit.games.territory.cadre import Cadre, from_roster, roster_param
from simkit.games.territory.claim import Claim, ClaimSettings
from simkit.games.territory.pool import MOST_DICE
from simkit.games.territory.spending import MOST_LV, Policy, Purse, clout_param, coins_param, lv_param, pool_param
from simkit.model import Array, Measure, Roll, State, compound, param, ruling, subgame

MOST_MONTHS = 1200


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


def _spread_param(whose: str) -> Any:
    words = f"{whose} Clout and Coins are spread over this many first rounds; none is the victories needed"
    return param(None, words, 1, MOST_DICE, usual=(1, 8))


class Sides(ClaimSettings):
    """The territory, the two Cadres and the rulings of a contest."""

    positional = ("lv", "attacker_pool", "defender_pool", "months_held")

    lv: int = lv_param(20)
    attacker_pool: int = pool_param("The attacker's", 0, "attacker pool")
    defender_pool: int = pool_param("The defender's", 0, "defender pool")
    months_held: int = param(0, "Months the defender has held it", 0, MOST_MONTHS, usual=(0, 12), origin="text")
    attacker_clout: int = clout_param("The attacker's", "attacker Clout")
    attacker_coins: int = coins_param("The attacker's", "attacker Coins")
    defender_clout: int = clout_param("The defender's", "defender Clout")
    defender_coins: int = coins_param("The defender's", "defender Coins")
    attacker_spread: int | Policy | None = _spread_param("The attacker's")
    defender_spread: int | Policy | None = _spread_param("The defender's")
    attacker_roster: Cadre | None = roster_param("the attacker's")
    defender_roster: Cadre | None = roster_param("the defender's")
    defended: bool = param(True, "The holder fights back; if not, it is the attacker's Claim", origin="text")
    lv_per_victory: int = param(
        5, "LV per victory needed, rounded up", 1, MOST_LV, usual=(2, 10), origin="text", label="LV per victory"
    )
    victories_per_month: int = param(1, "Victories banked for each month held", 0, 10, usual=(0, 2), origin="text")
    bank: Literal["literal", "capped", "buffer"] = ruling(
        "What the defender's banked victories do",
        {
            "literal": "they count in full, so a large bank wins on day 0",
            "capped": "they stop one short of winning",
            "buffer": "the attacker must win that many more instead",
        },
    )
    ties: Literal["none", "defender", "attacker"] = ruling(
        "Who gets a tied round",
        {"none": "nobody, and the days pass", "defender": "the defender", "attacker": "the attacker"},
    )
    roll_limit: Literal["none", "attacker_pool"] = ruling(
        "Whether a contest can run out of rounds",
        {
            "none": "it goes on until one side wins",
            "attacker_pool": "the defender holds after as many rounds as the attacker's pool",
        },
    )

    def derived(self) -> Mapping[str, Any]:
        return from_roster(self.attacker_roster, "attacker_") | from_roster(self.defender_roster, "defender_")

    def check(self) -> None:
        if not self.defended and self.attacker_pool < 1:
            raise InputError("An undefended takeover is a Claim, and a pool of 0 allows no roll. Raise attacker_pool.")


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
            "last": 0,
            "attacker_clout": self.attacker_clout,
            "attacker_coins": self.attacker_coins,
            "defender_clout": self.defender_clout,
            "defender_coins": self.defender_coins,
        }

    def phases(self) -> Sequence[Any]:
        return (self.turn if self.defended else self.as_claim.turn,)

    def purses(self, s: State) -> tuple[Purse, Purse]:
        """What the attacker and the defender each know."""
        to_take, to_hold = self.attacker_needs - s.won, self.victories_needed - s.lost
        return (
            Purse(s.attacker_clout, s.attacker_coins, s.made, to_take, s.won, s.lost, to_hold, s.last),
            Purse(s.defender_clout, s.defender_coins, s.made, to_hold, s.lost, s.won, to_take, -s.last),
        )

    def turn(self, s: State, roll: Roll) -> None:
        attacker, defender = self.purses(s)
        attacker_dice, attacker_coins = self._bid("attacker", self.attacker_spread, attacker, roll)
        defender_dice, defender_coins = self._bid("defender", self.defender_spread, defender, roll)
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

    def _bid(self, side: str, spread: Any, purse: Purse, roll: Roll) -> tuple[Array, Array]:
        dice, coins = self.bid(self.victories_needed if spread is None else spread, purse)
        roll.note("the {} bids {} Clout dice and {} Coins", side, dice, coins, when=roll.watched and dice + coins > 0)
        return dice, coins

    def _remember_round(self, s: State, wins: Array, loses: Array) -> None:
        """Keep only what a later rule can read, so that rounds which differ in nothing else are one position."""
        s.made += 1
        if callable(self.attacker_spread) or callable(self.defender_spread):
            s.last = wins.astype(np.int8) - loses
        elif self.roll_limit == "none":
            spreads = [self.victories_needed if n is None else n for n in (self.attacker_spread, self.defender_spread)]
            holding = s.attacker_clout + s.attacker_coins + s.defender_clout + s.defender_coins > 0
            s.made = np.minimum(s.made, np.maximum(spreads[0], spreads[1])) * holding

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
                "Days until it is settled", None if claim else lambda s: s.turns * self.roll_days, "days", duration=True
            ),
            "rolls": Measure("Rounds played", lambda s: s.turns, "rounds", duration=True),
        }

    def remarks(self) -> Sequence[str]:
        if not self.defended:
            return [f"Nobody defends, so this is the attacker's Claim against LV {self.lv}."]
        if self.banked >= self.victories_needed:
            return [
                f"The defender's bank has already won: {self.months_held} months held give {self.banked} victories, "
                f"and LV {self.lv} needs {self.victories_needed}. No die is rolled. Try bank=capped or bank=buffer."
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
            return [f"The attacker cannot win {self.attacker_needs} victories in {self.attacker_pool} rounds."]
        return []

    def describe(self, s: State) -> str:
        if not self.defended:
            return self.as_claim.describe(s)
        victories = f"attacker {s.won} of {self.attacker_needs}, defender {s.lost} of {self.victories_needed}"
        return f"day {s.turns * self.roll_days}: victories: {victories}"


@subgame("taken")
def challenge(takeover: Takeover, months_held: Any) -> Takeover:
    return takeover.with_rows(months_held=months_held)


class Tenure(Sides):
    """How long a holder keeps a territory. The rule is ours.

    Each month a challenger may come, and a Takeover is fought with fresh Clout. A month survived adds to the bank.
    """

    turn_name = "month"
    stackable = False

    challenge_chance: float = param(0.25, "The chance of a challenger in a month", 0, 1)
    months: int = param(24, "Months to follow the holder", 1, MOST_MONTHS, usual=(1, 60))

    @cached_property
    def _takeover(self) -> Takeover:
        return Takeover(**{name: getattr(self, name) for name in Sides._declared})

    def start(self) -> Mapping[str, Any]:
        return {"held": True, "months_held": self.months_held}

    def turn(self, s: State, roll: Roll) -> None:
        challenged = roll("challenger", chance(self.challenge_chance))
        s.held = roll("takeover", challenge(self._takeover, s.months_held), when=challenged) == 0
        s.months_held += s.held

    def done(self, s: State) -> Any:
        return ~s.held

    def turn_limit(self) -> int:
        return self.months

    def largest(self) -> int:
        return 2 * MOST_MONTHS

    def measures(self) -> Mapping[str, Measure]:
        return {
            "held": Measure("The holder keeps the territory to the end", otherwise="The holder loses the territory"),
            "months_held": Measure("Whole months held, earlier ones included", unit="months", duration=True),
        }

    def remarks(self) -> Sequence[str]:
        if not (self.defended and self.bank == "literal" and self.victories_per_month):
            return []
        safe_from = -(-self._takeover.victories_needed // self.victories_per_month)
        return [f"After {safe_from} months held, the bank wins every challenge without a roll."]

    def describe(self, s: State) -> str:
        return f"{'held' if s.held else 'lost after being held'} for {s.months_held} months"
