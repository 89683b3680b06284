"""The Influence that a town brings its ruler and the ruler's associates."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from simkit.dice import Die, family, notation
from simkit.games.towns.influence import MOST_INFLUENCE, TownLimit, dice_param
from simkit.model import Roll, param, ruling

Town = Literal["hex", "urban"]


@family
def town_die(dice: tuple[str, ...], urban: bool, direct: bool) -> Die:
    """The dice for a hex or an urban town, ruled by an associate or directly. See `Gains.dice`."""
    return notation(dice[2 * direct + urban])


def town_param() -> Any:
    return param("hex", "A one-encounter hex town, or an urbancrawl town", origin="text")


def _floor_param(default: int, what: str) -> Any:
    return param(default, f"The least gain for {what}", 0, MOST_INFLUENCE, usual=(0, 4), origin="text")


def _penalty_param(what: str) -> Any:
    return param(1, f"Taken off the roll for each town that {what}", 0, 10, usual=(0, 3), origin="text")


def _cutoff_param(default: int, what: str, label: str) -> Any:
    words = f"From this Influence on, {what} gives nothing"
    return param(default, words, 0, 1000, usual=(default - 20, default + 20), origin="text", label=f"{label} cut-off")


class Gains(TownLimit):
    """The dice, floors and cut-offs. In each rule `direct` says that the character rules the town, not an associate."""

    hex_dice: str = dice_param("1d10", "Influence for ruling a hex town")
    urban_dice: str = dice_param("2d10", "Influence for ruling an urban town")
    ally_hex_dice: str = dice_param("1d5", "Influence when an associate gets a hex town")
    ally_urban_dice: str = dice_param("2d5", "Influence when an associate gets an urban town")
    ruled_penalty: int = _penalty_param("the character already rules")
    allied_penalty: int = _penalty_param("associates already rule")
    hex_floor: int = _floor_param(1, "ruling a hex town")
    urban_floor: int = _floor_param(2, "ruling an urban town")
    ally_floor: int = _floor_param(0, "an associate's town")
    hex_cutoff: int = _cutoff_param(60, "ruling a hex town", "hex")
    urban_cutoff: int = _cutoff_param(80, "ruling an urban town", "urban")
    ally_cutoff: int = _cutoff_param(40, "an associate's town", "associate")
    peak: int = param(
        0, "The highest Influence so far, if above today's; for cutoff_on=peak", 0, MOST_INFLUENCE, usual=(0, 90)
    )
    cutoff: Literal["gate", "ceiling"] = ruling(
        "What a cut-off does to a roll made below it",
        {"gate": "nothing, so a gain can carry Influence past it", "ceiling": "the gain stops at the cut-off"},
    )
    cutoff_on: Literal["current", "peak"] = ruling(
        "Which Influence the cut-offs look at",
        {"current": "today's, so spending reopens the gains", "peak": "the highest ever held"},
    )

    @cached_property
    def dice(self) -> tuple[str, ...]:
        return self.ally_hex_dice, self.ally_urban_dice, self.hex_dice, self.urban_dice

    def standing(self, influence: Any, peak: Any) -> Any:
        """The Influence that the cut-offs look at. With the peak so far, it is also the peak to remember."""
        return np.maximum(influence, peak) if self.cutoff_on == "peak" else influence

    def cutoff_for(self, urban: Any, direct: Any) -> Any:
        return _by_town(urban, direct, self.hex_cutoff, self.urban_cutoff, self.ally_cutoff)

    def pays(self, standing: Any, urban: Any, direct: Any) -> Any:
        """Whether the town is worth a roll. The cut-off is checked before it."""
        return standing < self.cutoff_for(urban, direct)

    def gain(self, rolled: Any, influence: Any, urban: Any, direct: Any, ruled: Any, allied: Any) -> Any:
        """What a roll is worth where the town `pays`: less 1 for each earlier town of its sort, down to a floor."""
        penalty = _either(direct, ruled * self.ruled_penalty, allied * self.allied_penalty)
        floor = _by_town(urban, direct, self.hex_floor, self.urban_floor, self.ally_floor)
        top = np.minimum(self.cutoff_for(urban, direct), MOST_INFLUENCE) if self.cutoff == "ceiling" else MOST_INFLUENCE
        return np.minimum(np.maximum(rolled - penalty, floor), top - influence)

    def roll_gain(
        self, roll: Roll, label: str, influence: Any, peak: Any, town: Town, direct: bool, towns: Any, when: Any
    ) -> Any:
        """Roll for one town, `when` it is taken, with `towns` earlier ones of its sort."""
        urban = town == "urban"
        pays = when & self.pays(self.standing(influence, peak), urban, direct)
        roll.note("no gain from Influence {} on", self.cutoff_for(urban, direct), when=when & ~pays)
        rolled = roll(label, town_die(self.dice, urban, direct), when=pays)
        return pays * self.gain(rolled, influence, urban, direct, towns, towns)

    def cutoff_remarks(self, influence: int, town: Town, direct: bool) -> list[str]:
        urban = town == "urban"
        if self.pays(self.standing(influence, self.peak), urban, direct):
            return []
        what = f"Ruling {'an urban' if urban else 'a hex'} town" if direct else "An associate's town"
        return [f"{what} gives nothing from Influence {self.cutoff_for(urban, direct)} on."]


def _by_town(urban: Any, direct: Any, for_hex: Any, for_urban: Any, for_ally: Any) -> Any:
    return _either(direct, _either(urban, for_urban, for_hex), for_ally)


def _either(condition: Any, yes: Any, no: Any) -> Any:
    """As `np.where`, but several times quicker on narrow integers."""
    step = yes - no
    return no + condition * (np.int16(step) if isinstance(step, int) else step)
