"""Claiming a territory that nobody defends: an extended action against its LV."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from simkit.dice import pool
from simkit.errors import InputError
from simkit.games.territory.cadre import Cadre, from_roster, rolled_param, roster_param
from simkit.games.territory.plans import Mix, planned_bid
from simkit.games.territory.pool import MOST_DICE
from simkit.games.territory.purse import Bid, Bids, Policy, Purse
from simkit.games.territory.settings import (
    MOST_LV,
    ClaimSettings,
    clout_param,
    coins_param,
    lv_param,
    pool_param,
    spread_param,
)
from simkit.games.territory.words import amount, stake
from simkit.model import Measure, Roll, State, param


def key(side: str, name: str) -> str:
    """The name of a side's parameter or field: `clout` for a Claim's one Cadre, `attacker_clout` in a Takeover."""
    return name if side == "Cadre" else f"{side}_{name}"


def own(holder: Any, side: str, name: str) -> Any:
    return getattr(holder, key(side, name))


class TerritoryAction(ClaimSettings):
    """The steps of a claim. A Takeover has them too: it bids and rolls alike, and is a claim if nobody defends."""

    claimant: ClassVar[str]

    if TYPE_CHECKING:
        lv: int

    def turn(self, s: State, roll: Roll) -> None:
        side = self.claimant
        self.wait(s, roll)
        bid = self.choose_bid(s, roll)
        successes = self.roll_pool(roll, "successes", self.dice_pool(s, roll, side, bid))
        coins = self.coins_added(successes, bid)
        self.spend(s, side, bid.dice, coins)
        self.gather(s, roll, successes + coins)
        self.hasten(s, roll, successes)
        if not self.is_claimed(s) and self.attempt_fails(s, successes):
            self.try_again(s, roll)

    def wait(self, s: State, roll: Roll) -> None:
        """Two days pass before each roll, or half as many after an exceptional success."""
        halved = (self.roll_days + 1) // 2 if self.exceptional_days is None else self.exceptional_days
        s.days += halved if s.hastened else self.roll_days

    def choose_bid(self, s: State, roll: Roll) -> Bid:
        """The claiming Cadre decides how much of its Clout and Coins to put into this roll."""
        purse = self.purse(s, self.claimant)
        least, most = self._as_ruled(Bid(0, 0), purse), Bid(purse.clout, purse.coins)
        return roll.choose("bid", Bids(self.bid(s, roll, self.claimant), least, most))

    def bid(self, s: State, roll: Roll, side: str) -> Bid:
        """What a side's plan bids. A mix of plans is drawn from once, in secret."""
        plan, purse = self.plan(side), self.purse(s, side)
        if isinstance(plan, Mix):
            if not own(s, side, "plan"):
                setattr(s, key(side, "plan"), drawn := roll(f"{side} plan", plan.die))
                roll.note("the {} follows the plan: {}", side, plan.names[drawn - 1])
            plan = plan.plans[own(s, side, "plan") - 1]
        return self._as_ruled(planned_bid(plan, purse), purse)

    def dice_pool(self, s: State, roll: Roll, side: str, bid: Bid) -> int:
        """A side rolls its base pool, and one more die for each Clout die that it bid."""
        if bid.dice or bid.coins:
            roll.note("the {} bids {}", side, bid)
        return own(self, side, "pool") + bid.dice + self.extra_dice(s, roll, side)

    def extra_dice(self, s: State, roll: Roll, side: str) -> int:
        """Dice for this roll that cost the side no Clout. The text gives none."""
        return 0

    def roll_pool(self, roll: Roll, label: str, dice: int) -> int:
        """Each 8, 9 or 10 is a success, and a 10 rolls again."""
        return roll(label, pool(dice, self.again, self.rote))

    def coins_added(self, successes: int, bid: Bid) -> int:
        """Each Coin that was bid adds a success, but only to a roll that has one."""
        return bid.coins if successes > 0 else 0

    def spend(self, s: State, side: str, dice: int, coins: int) -> None:
        """The Clout dice that were bid are gone, and so are the Coins that added to the roll."""
        if self.clout_refresh == "never":
            setattr(s, key(side, "clout"), own(s, side, "clout") - dice)
        if self.coin_use == "spent":
            setattr(s, key(side, "coins"), own(s, side, "coins") - coins)

    def gather(self, s: State, roll: Roll, successes: int) -> None:
        """The successes of each roll add up toward the LV."""
        s.successes += successes
        s.made += 1

    def hasten(self, s: State, roll: Roll, successes: int) -> None:
        """Five successes on the dice are exceptional, and halve the next wait."""
        exceptional = successes >= self.exceptional_at and self.exceptional_halves != "never"
        if exceptional and not self.is_claimed(s):
            roll.note("exceptional: the wait is halved")
        s.hastened = exceptional or (self.exceptional_halves == "rest" and s.hastened)

    def is_claimed(self, s: State) -> bool:
        """The territory is claimed once the successes reach its LV."""
        return s.successes >= self.lv

    def attempt_fails(self, s: State, successes: int) -> bool:
        """An attempt has one roll for each die of the base pool, however much Clout is added."""
        return s.made >= own(self, self.claimant, "pool") or (self.failed_roll == "abandon" and successes == 0)

    def try_again(self, s: State, roll: Roll) -> None:
        """A further attempt starts from nothing, with a full purse. This rule is ours."""
        roll.note("the attempt fails")
        s.attempts_left -= 1
        if s.attempts_left:
            s.successes, s.made, s.hastened = 0, 0, False
            for name in ("clout", "coins"):
                setattr(s, key(self.claimant, name), own(self, self.claimant, name))

    def done(self, s: State) -> bool:
        return self.is_claimed(s) or s.attempts_left == 0

    def plan(self, side: str) -> Any:
        return own(self, side, "spread")

    def purse(self, s: State, side: str) -> Purse:
        needed, rolls_left = self.lv - s.successes, own(self, side, "pool") - s.made
        return Purse(own(s, side, "clout"), own(s, side, "coins"), s.made, needed, rolls_left, s.hastened)

    def _as_ruled(self, bid: Bid, purse: Purse) -> Bid:
        """What is never used up joins every roll."""
        dice = purse.clout if self.clout_refresh == "each_roll" else bid.dice
        return Bid(dice, purse.coins if self.coin_use == "every_roll" else bid.coins)

    def _full_purse(self, side: str) -> dict[str, int]:
        purse = {key(side, name): own(self, side, name) for name in ("clout", "coins")}
        return {**purse, key(side, "plan"): 0} if isinstance(self.plan(side), Mix) else purse

    def _fresh_claim(self) -> dict[str, Any]:
        return {"successes": 0, "made": 0, "hastened": False, "attempts_left": self.attempts, "days": 0}

    def turn_cap(self) -> int:
        return 100 * MOST_DICE

    def describe(self, s: State) -> str:
        clout, coins = own(s, self.claimant, "clout"), own(s, self.claimant, "coins")
        left = f"; {stake(clout, coins)} left" if clout or coins else ""
        return f"day {s.days}: {s.successes} of {amount(self.lv, 'success')}{left}"


class Claim(TerritoryAction):
    """A Cadre claims an unheld territory.

    It rolls its pool at most as many times as the base pool has dice, two days apart, and has the territory once the
    successes add up to its LV. From a mid-claim start, days and rolls count what is still to come.
    """

    turn_name = "roll"
    positional = ("lv", "pool", "clout", "coins", "spread")
    claimant = "Cadre"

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
        hastened = self.hastened and self.exceptional_halves != "never"
        so_far = {"successes": self.successes, "made": self.rolls_made, "hastened": hastened}
        return {**self._fresh_claim(), **so_far, **self._full_purse("Cadre")}

    def measures(self) -> Mapping[str, Measure]:
        return {
            "claimed": Measure("The Cadre claims the territory", self.is_claimed, otherwise="The claim fails"),
            "days": Measure("Days until the claim succeeds or fails", unit="days", duration=True),
            "rolls": Measure("Rolls made", lambda s: s.turns, unit="rolls", duration=True),
        }

    def remarks(self) -> Sequence[str]:
        return [f"LV {self.lv} is already met by the successes so far."] if self.successes >= self.lv else []
