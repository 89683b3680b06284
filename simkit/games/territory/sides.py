"""The parameters that a Takeover and a Tenure share."""

from collections.abc import Mapping
from typing import Any, Literal

from simkit.errors import InputError
from simkit.games.territory.cadre import Cadre, from_roster, rolled_param, roster_param
from simkit.games.territory.claim import ClaimSettings
from simkit.games.territory.plans import NEEDED
from simkit.games.territory.purse import Policy
from simkit.games.territory.spending import MOST_LV, clout_param, coins_param, lv_param, pool_param, spread_param
from simkit.model import param, ruling

MOST_MONTHS = 1200


def _spread_param(side: str) -> Any:
    words = f"The {side} spreads Clout and Coins over this many first rounds, or by a plan; none is the default"
    return spread_param(f"{side}_spread", NEEDED, words)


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
    attacker_spread: int | Policy | None = _spread_param("attacker")
    defender_spread: int | Policy | None = _spread_param("defender")
    attacker_roster: Cadre | None = roster_param("the attacker's")
    defender_roster: Cadre | None = roster_param("the defender's")
    attacker_attribute: str | None = rolled_param("the attacker's", "attribute")
    attacker_skill: str | None = rolled_param("the attacker's", "skill")
    defender_attribute: str | None = rolled_param("the defender's", "attribute")
    defender_skill: str | None = rolled_param("the defender's", "skill")
    defended: bool = param(True, "The holder fights back; if not, it is the attacker's Claim", origin="text")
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

    def derived(self) -> Mapping[str, Any]:
        as_in_a_claim = {} if self.defended else {"attacker_spread": 1}
        return as_in_a_claim | from_roster(self, "attacker_") | from_roster(self, "defender_")

    def check(self) -> None:
        if not self.defended and self.attacker_pool < 1:
            raise InputError("An undefended takeover is a Claim, and a pool of 0 allows no roll. Raise attacker_pool.")
