"""Taking a territory from the Cadre that holds it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from simkit.errors import InputError
from simkit.games.territory.claim import TerritoryAction, own
from simkit.games.territory.plans import NEEDED, rounds_remembered
from simkit.games.territory.pool import MOST_DICE
from simkit.games.territory.purse import Bid, Purse
from simkit.games.territory.settings import MOST_LV, Sides
from simkit.games.territory.words import amount
from simkit.model import Measure, Model, Roll, State, compound, param


class Takeover(Sides, TerritoryAction):
    """One Cadre tries to take a territory from another.

    Every two days both sides roll, and the higher total earns a victory. The first to LV / 5 victories, rounded up,
    has the territory. The defender starts with one for each month held. From a mid-contest start, days and rolls
    count what is still to come, and Clout and Coins are what is left.
    """

    turn_name = "round"
    claimant = "attacker"

    attacker_victories: int = param(
        0, "The attacker's victories so far, to start mid-contest", 0, MOST_LV, usual=(0, 3)
    )
    defender_victories: int = param(0, "The defender's victories so far, on top of the bank", 0, MOST_LV, usual=(0, 3))
    rolls_made: int = param(
        0, "Rounds played so far, to start mid-contest; at least the victories", 0, MOST_DICE, usual=(0, 6)
    )

    def start(self) -> Mapping[str, Any]:
        score = {
            "won": self.attacker_victories,
            "lost": self.banked + self.defender_victories if self.defended else 0,
            "made": max(self.rolls_made, self.attacker_victories + self.defender_victories),
            "days": 0,
            "hastened": False,
            "history": [0 for _ in range(max(1, self._remembered))],
        }
        claim = {} if self.defended else self._fresh_claim()
        return {**score, **self._full_purse("attacker"), **self._full_purse("defender"), **claim}

    def turn(self, s: State, roll: Roll) -> None:
        if not self.defended:
            return super().turn(s, roll)
        self.wait(s, roll)
        attack, defence = self.bid(s, roll, "attacker"), self.bid(s, roll, "defender")
        dice = self.dice_pool(s, roll, "attacker", attack), self.dice_pool(s, roll, "defender", defence)
        result = roll("contest", self.contest(*dice, attack, defence))
        self.spend(s, "attacker", attack.dice, result.attacker_coins)
        self.spend(s, "defender", defence.dice, result.defender_coins)
        return self.award(s, roll, result.margin)

    @compound("margin", "attacker_coins", "defender_coins")
    def contest(self, roll: Roll, attacker_dice: int, defender_dice: int, attack: Bid, defence: Bid) -> Any:
        """Both sides roll and add their Coins. The margin is the attacker's total less the defender's."""
        attacker = self.roll_pool(roll, "attacker", attacker_dice)
        defender = self.roll_pool(roll, "defender", defender_dice)
        attacker_coins, defender_coins = self.coins_added(attacker, attack), self.coins_added(defender, defence)
        if attacker_coins or defender_coins:
            roll.note("with Coins, {} against {}", attacker + attacker_coins, defender + defender_coins)
        return attacker + attacker_coins - defender - defender_coins, attacker_coins, defender_coins

    def award(self, s: State, roll: Roll, margin: int) -> None:
        """The higher total wins the round, and both sides are told who won. A tie goes to nobody."""
        if margin > 0 or (margin == 0 and self.ties == "attacker"):
            roll.note("the attacker wins the round")
            s.won, winner = s.won + self.victories(margin), 1
        elif margin < 0 or self.ties == "defender":
            roll.note("the defender wins the round")
            s.lost, winner = s.lost + self.victories(-margin), -1
        else:
            roll.note("a tie")
            winner = 0
        s.made += 1
        s.history = [winner, *s.history[:-1]]

    def victories(self, margin: int) -> int:
        """Winning a round earns one victory, whatever the margin."""
        return 1

    @cached_property
    def victories_needed(self) -> int:
        """A fifth of the LV, rounded up."""
        return -(-self.lv // self.lv_per_victory)

    @cached_property
    def banked(self) -> int:
        """The defender starts with one victory for each month held."""
        earned = self.months_held * self.victories_per_month
        return {"literal": earned, "capped": min(earned, self.victories_needed - 1), "buffer": 0}[self.bank]

    @cached_property
    def attacker_needs(self) -> int:
        """As many victories as the defender, and the bank on top where that is a buffer."""
        return self.victories_needed + (self.months_held * self.victories_per_month if self.bank == "buffer" else 0)

    def is_taken(self, s: State) -> bool:
        """The attacker has the territory once it has the victories that it needs."""
        return s.won >= self.attacker_needs if self.defended else self.is_claimed(s)

    def is_held(self, s: State) -> bool:
        """The defender keeps it by getting its victories first."""
        out_of_rolls = self.roll_limit == "attacker_pool" and s.made >= self.attacker_pool
        return s.lost >= self.victories_needed or out_of_rolls

    def done(self, s: State) -> bool:
        return self.is_taken(s) or (self.is_held(s) if self.defended else super().done(s))

    def plan(self, side: str) -> Any:
        given = super().plan(side)
        return given if given is not None else NEEDED if self.defended else 1

    @property
    def plans(self) -> tuple[Any, Any]:
        return self.plan("attacker"), self.plan("defender")

    @cached_property
    def _remembered(self) -> int:
        return max(map(rounds_remembered, self.plans))

    def purse(self, s: State, side: str) -> Purse:
        if not self.defended:
            return super().purse(s, side)
        needs = self.attacker_needs - s.won, self.victories_needed - s.lost
        left = sum(needs) - 1
        if self.roll_limit == "attacker_pool":
            left = min(left, self.attacker_pool - s.made)
        facing = 1 if side == "attacker" else -1
        (needed, rival_needs), (won, lost), history = needs[::facing], (s.won, s.lost)[::facing], s.history * facing
        held, depth = (own(s, side, "clout"), own(s, side, "coins")), rounds_remembered(self.plan(side))
        recalled = history[:depth] if depth else None
        return Purse(*held, s.made, needed, left, False, won, lost, rival_needs, history[0], recalled)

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

    def turn_cap(self) -> int:
        return 30_000 if self.defended else super().turn_cap()

    def measures(self) -> Mapping[str, Measure]:
        holds = "The defender holds the territory"
        return {
            "taken": Measure("The attacker takes the territory", self.is_taken, otherwise=holds),
            "days": Measure("Days until the takeover is settled", unit="days", duration=True),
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
            return super().describe(s)
        attacker = f"attacker {s.won} of {amount(self.attacker_needs, 'victory')}"
        return f"day {s.days}: {attacker}, defender {s.lost} of {self.victories_needed}"


def takeover_for(model: Model, rules: type[Takeover]) -> Takeover:
    """The Takeover that is fought within a Tenure or a City, with the settings that were given to that."""
    return rules(**{name: value for name, value in model.given().items() if name in rules._declared})
