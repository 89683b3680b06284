"""What holding a territory gives: a unique bonus, cheaper Merits, a specialty and Superiority."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from simkit.dice import pool
from simkit.errors import InputError
from simkit.games.territory.pool import MOST_DICE, PoolDice
from simkit.games.territory.settings import lv_param
from simkit.model import Measure, Roll, State, param

SPECIALTY_DICE = 1
SUPERIORITY_DICE = 2


class Ambush(PoolDice):
    """One contested roll to surprise a Cadre member. The defender wins ties, which is our rule."""

    turn_name = "roll"
    positional = ("ambusher_pool", "defender_pool", "superiority", "specialty")

    ambusher_pool: int = param(
        6, "The ambusher's dice", -MOST_DICE, MOST_DICE, usual=(1, 12), origin="base", unit="dice"
    )
    defender_pool: int = param(
        6, "The defender's dice", -MOST_DICE, MOST_DICE, usual=(1, 12), origin="base", unit="dice"
    )
    superiority: bool = param(True, "The defender is in their Cadre's territory", origin="text")
    specialty: bool = param(False, "The territory's specialty applies to the defender's roll", origin="text")
    superiority_dice: int = param(
        SUPERIORITY_DICE, "Dice that Superiority adds", 0, 100, usual=(0, 5), origin="text", unit="dice"
    )
    specialty_dice: int = param(
        SPECIALTY_DICE, "Dice that a specialty adds", 0, 100, usual=(0, 3), origin="base", unit="dice"
    )

    def start(self) -> Mapping[str, Any]:
        return {"margin": 0}

    def turn(self, s: State, roll: Roll) -> None:
        ambusher = roll("ambusher", pool(self.ambusher_pool, self.again, self.rote))
        defender = roll("defender", pool(self.defender_pool + self.home_ground(), self.again, self.rote))
        s.margin = ambusher - defender

    def home_ground(self) -> int:
        """In their own territory the defender has Superiority, and its specialty where that applies."""
        return self.superiority * self.superiority_dice + self.specialty * self.specialty_dice

    def measures(self) -> Mapping[str, Measure]:
        return {
            "surprised": Measure(
                "The defender is surprised", lambda s: s.margin > 0, otherwise="The defender reacts in time"
            ),
            "margin": Measure("The ambusher's successes less the defender's", unit="successes"),
        }


@dataclass(frozen=True)
class Territory:
    """A place and its four bonuses. Merit and specialty names match in any letter case."""

    name: str
    lv: int
    unique_bonus: str = ""
    merits: tuple[str, ...] = ()
    specialty: str = ""
    merit_count: int = 3
    beats_per_merit: int = 1
    specialty_dice: int = SPECIALTY_DICE
    superiority_dice: int = SUPERIORITY_DICE

    def __post_init__(self) -> None:
        object.__setattr__(self, "lv", lv_param(1).declared("lv", int).checked(self.lv))
        object.__setattr__(self, "merits", (self.merits,) if isinstance(self.merits, str) else tuple(self.merits))
        if self.merits and len({merit.casefold() for merit in self.merits}) != self.merit_count:
            raise InputError(
                f"{self.name} needs {self.merit_count} different Merits, not {list(self.merits)}. Or set merit_count."
            )

    def beats_refunded(self, bought: Iterable[str] | str) -> int:
        """The beats that a member gets back for buying these Merits."""
        reduced = {merit.casefold() for merit in self.merits}
        purchases = [bought] if isinstance(bought, str) else bought
        return self.beats_per_merit * sum(merit.casefold() in reduced for merit in purchases)

    def dice(self, base_pool: int, activity: str = "", ambushed: bool = False) -> int:
        """A member's pool here: the specialty adds to its own activity, and Superiority to reacting to an ambush."""
        return base_pool + self.specialty_dice * self._applies(activity) + self.superiority_dice * ambushed

    def ambush(self, ambusher_pool: int, defender_pool: int, activity: str = "") -> Ambush:
        """An ambush on a member here, who is engaged in `activity`."""
        bonuses = {"specialty_dice": self.specialty_dice, "superiority_dice": self.superiority_dice}
        return Ambush(ambusher_pool, defender_pool, superiority=True, specialty=self._applies(activity), **bonuses)

    def _applies(self, activity: str) -> bool:
        return bool(self.specialty) and activity.casefold() == self.specialty.casefold()
