"""Monster combat [ours]: a Clash fought out in exchanges, which gives the margin in place of the opposed roll.

Each point of Strength is a band of the faction's monster. In an exchange every band still standing strikes: its roll
plus its hit dice, and for defenders the side's defence, must reach the enemy's armour. Damage adds up, and fells a band
for each band's worth of hit points. The margin is the bands that the attacker felled less those that it lost.
"""

from typing import Any

import numpy as np

from simkit.dice import Die, family, notation
from simkit.errors import InputError
from simkit.games.factions.settings import WarSettings
from simkit.games.factions.values import MONSTER_KEYS
from simkit.model import Array, Roll

_MOST_DAMAGE = 5000


@family
def _damage(bands: int, needed: int, monster: int, strike_dice: str, damages: tuple[str, ...]) -> Die:
    hit, wound = notation(strike_dice).at_least(needed), notation(damages[monster])
    one = Die([0, *wound.values.clip(min=0)], [max(0.0, 1 - hit), *(hit * wound.chances)])
    return one.times(bands).named(f"{bands} striking for {wound.name}, hitting on {needed}")


class Monsters:
    """Each owner's monster, by its number; neutral ground's comes last."""

    def __init__(self, rules: WarSettings, strongest: int) -> None:
        def stat(key: str) -> list[Any]:
            own = [getattr(faction, key) for faction in rules.world.factions]
            return [getattr(rules, key) if value is None else value for value in (*own, None)]

        stats = {key: stat(key) for key in MONSTER_KEYS}
        self._strike_dice, self._damages = rules.strike_dice, tuple(stats["damage"])
        self._hit_dice, self._armour, self._exchanges = (
            np.array(stats[k]) for k in ("hit_dice", "armour", "exchanges")
        )
        self._hit_points = self._hit_dice * rules.hit_points
        self.most_damage = strongest * max(int(notation(damage).values[-1]) for damage in self._damages)
        if self.most_damage > _MOST_DAMAGE:
            raise InputError(
                f"One exchange could deal {self.most_damage:,} damage, and the limit is {_MOST_DAMAGE:,}. "
                "Use smaller damage dice."
            )

    def margin(self, roll: Roll, suffix: str, owners: Array, bands: Array, defence: Any) -> Array:
        """Fight it out. `owners` and `bands` hold the attacker's row, then the defender's."""
        needed = self._armour.take(owners[::-1]) - self._hit_dice.take(owners)
        needed[1] -= defence
        exchanges, hit_points = self._exchanges.take(owners), self._hit_points.take(owners)
        wounds, standing = np.zeros(bands.shape, np.int64), bands
        for exchange in range(1, exchanges.max() + 1):
            strikes = (exchanges >= exchange) & standing.all(axis=0)
            for side, role in enumerate(("attacker", "defender")):
                die = _damage(standing[side], needed[side], owners[side], self._strike_dice, self._damages)
                wounds[1 - side] += roll(f"{role}'s damage, exchange {exchange}{suffix}", die, when=strikes[side])
            standing = np.maximum(bands - wounds // hit_points, 0)
        fallen = bands - standing
        return fallen[1] - fallen[0]
