"""Monster combat [ours]: a Clash fought out in exchanges, which gives the margin in place of the opposed roll."""

from collections.abc import Sequence

from simkit.dice import Die, family, notation
from simkit.games.factions.settings import WarSettings
from simkit.model import Roll


@family
def _damage(bands: int, needed: int, strike_dice: str, damage: str) -> Die:
    hit, wound = notation(strike_dice).at_least(needed), notation(damage)
    one = Die([0, *wound.values.clip(min=0)], [max(0.0, 1 - hit), *(hit * wound.chances)])
    return one.times(bands).named(f"{bands} striking for {wound.name}, hitting on {needed}")


def fight(war: WarSettings, roll: Roll, sides: Sequence[int], bands: Sequence[int], bonuses: Sequence[int]) -> int:
    """The bands that the attacker felled, less those that it lost. Each pair holds the attacker's, then the defender's.

    Each point of Strength is a band of the faction's monster. In an exchange every band still standing strikes: its
    roll, hit dice and bonus must reach the enemy's armour. Damage adds up, and fells whole bands.
    """
    monsters = [war.monsters[side] for side in sides]
    wounds, standing = [0, 0], list(bands)
    for exchange in range(1, war.most_exchanges + 1):
        if standing[0] and standing[1]:
            for side, role in enumerate(("attacker", "defender")):
                ours, theirs = monsters[side], monsters[1 - side]
                if exchange <= ours.exchanges:
                    needed = theirs.armour - ours.hit_dice - bonuses[side]
                    die = _damage(standing[side], needed, war.strike_dice, ours.damage)
                    wounds[1 - side] += roll(f"{role}'s damage, exchange {exchange}", die)
            standing = [max(0, bands[n] - wounds[n] // (monsters[n].hit_dice * war.hit_points)) for n in (0, 1)]
    return (bands[1] - standing[1]) - (bands[0] - standing[0])
