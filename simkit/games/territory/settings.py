"""The numbers and rulings that the Territory models share. The rules are in the models' own files."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Literal

from simkit.errors import InputError
from simkit.games.territory.cadre import Cadre, from_roster, rolled_param, roster_param
from simkit.games.territory.plans import NEEDED, ByScore, read_plan
from simkit.games.territory.pool import MOST_DICE, PoolDice, exceptional_param
from simkit.games.territory.purse import Policy
from simkit.model import param, ruling

MOST_MONTHS = 1200
MOST_LV = 1000


def lv_param(default: int) -> Any:
    return param(default, "Location Value of the territory", 1, MOST_LV, usual=(5, 40), origin="text", label="LV")


def pool_param(whose: str, low: int, label: str) -> Any:
    words = f"{whose} base pool: mean attribute plus skill"
    return param(6, words, low, MOST_DICE, usual=(2, 12), origin="text", unit="dice", label=label)


def clout_param(whose: str, label: str) -> Any:
    return param(0, f"{whose} Clout dice", 0, MOST_DICE, usual=(0, 30), origin="text", unit="dice", label=label)


def coins_param(whose: str, label: str) -> Any:
    return param(
        0, f"{whose} Coins, each a success on a roll that succeeds", 0, 1000, usual=(0, 6), origin="text", label=label
    )


def spread_param(name: str, default: int | ByScore, words: str) -> Any:
    return param(default, words, 1, MOST_DICE, usual=(1, 8), unit="rolls", parse=partial(read_plan, name))


def _spread_param(side: str) -> Any:
    words = f"The {side} spreads Clout and Coins over this many first rounds, or by a plan; none is the default"
    return spread_param(f"{side}_spread", NEEDED, words)


class ClaimSettings(PoolDice):
    """Those of spending, and of an undefended claim."""

    clout_refresh: Literal["never", "each_roll"] = ruling(
        "Spending Clout",
        {"never": "dice that were bid are gone for this action", "each_roll": "all Clout dice join every roll"},
    )
    coin_use: Literal["spent", "every_roll"] = ruling(
        "Spending Coins",
        {"spent": "a Coin adds to one successful roll", "every_roll": "all Coins add to every successful roll"},
    )
    roll_days: int = param(2, "Days between rolls", 1, 365, usual=(1, 7), origin="text", unit="days")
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


class ContestSettings(ClaimSettings):
    """Those that hold for any takeover, whoever fights it."""

    attacker_spread: int | Policy | None = _spread_param("attacker")
    defender_spread: int | Policy | None = _spread_param("defender")
    lv_per_victory: int = param(
        5, "LV per victory needed, rounded up", 1, MOST_LV, usual=(2, 10), origin="text", label="LV per victory"
    )
    victories_per_month: int = param(1, "Victories banked for each month held", 0, 10, usual=(0, 2), origin="text")
    bank: Literal["literal", "capped", "buffer"] = ruling(
        "The defender's head start",
        {
            "literal": "banked victories count in full, so a large bank wins on day 0",
            "capped": "the bank stops one short of winning",
            "buffer": "the attacker must win the banked victories on top instead",
        },
    )
    ties: Literal["none", "defender", "attacker"] = ruling(
        "Equal totals",
        {
            "none": "a tied round goes to nobody, and the days pass",
            "defender": "a tied round goes to the defender",
            "attacker": "a tied round goes to the attacker",
        },
    )
    roll_limit: Literal["none", "attacker_pool"] = ruling(
        "The length of a takeover",
        {
            "none": "a contest goes on until one side wins",
            "attacker_pool": "the defender holds after as many rounds as the attacker's pool",
        },
    )


class Sides(ContestSettings):
    """The territory and the two Cadres of a Takeover or a Tenure."""

    positional = ("lv", "attacker_pool", "defender_pool", "months_held")

    lv: int = lv_param(20)
    attacker_pool: int = pool_param("The attacker's", 0, "attacker pool")
    defender_pool: int = pool_param("The defender's", 0, "defender pool")
    months_held: int = param(0, "Months the defender has held it", 0, MOST_MONTHS, usual=(0, 12), origin="text")
    attacker_clout: int = clout_param("The attacker's", "attacker Clout")
    attacker_coins: int = coins_param("The attacker's", "attacker Coins")
    defender_clout: int = clout_param("The defender's", "defender Clout")
    defender_coins: int = coins_param("The defender's", "defender Coins")
    attacker_roster: Cadre | None = roster_param("the attacker's")
    defender_roster: Cadre | None = roster_param("the defender's")
    attacker_attribute: str | None = rolled_param("the attacker's", "attribute")
    attacker_skill: str | None = rolled_param("the attacker's", "skill")
    defender_attribute: str | None = rolled_param("the defender's", "attribute")
    defender_skill: str | None = rolled_param("the defender's", "skill")
    defended: bool = param(True, "The holder fights back; if not, it is the attacker's Claim", origin="text")

    def derived(self) -> Mapping[str, Any]:
        as_in_a_claim = {} if self.defended else {"attacker_spread": 1}
        return as_in_a_claim | from_roster(self, "attacker_") | from_roster(self, "defender_")

    def check(self) -> None:
        if not self.defended and self.attacker_pool < 1:
            raise InputError("An undefended takeover is a Claim, and a pool of 0 allows no roll. Raise attacker_pool.")
