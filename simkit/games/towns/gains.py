"""The Influence that a town brings its ruler and the ruler's associates."""

from typing import Any, Literal

from simkit.games.towns.amounts import MOST_INFLUENCE, dice_param
from simkit.games.towns.influence import TownLimit
from simkit.model import Roll, param, ruling

Town = Literal["hex", "urban"]
Ruler = Literal["self", "ally"]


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
    """The dice, floors and cut-offs. `town` is "hex" or "urban"; `ruler` is "self", or "ally" for any associate."""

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

    def gain_dice(self, town: Town, ruler: Ruler) -> str:
        """Ruling a hex town gives 1d10 Influence and an urban one 2d10. An associate's gives 1d5 or 2d5."""
        if ruler == "ally":
            return self.ally_urban_dice if town == "urban" else self.ally_hex_dice
        return self.urban_dice if town == "urban" else self.hex_dice

    def cutoff_for(self, town: Town, ruler: Ruler) -> int:
        """An associate's town gives nothing from Influence 40 on, a hex town from 60, and an urban town from 80."""
        if ruler == "ally":
            return self.ally_cutoff
        return self.urban_cutoff if town == "urban" else self.hex_cutoff

    def pays(self, influence: int, peak: int, town: Town, ruler: Ruler) -> bool:
        """The cut-off is checked before the roll, on today's Influence or on the highest ever held."""
        return (max(influence, peak) if self.cutoff_on == "peak" else influence) < self.cutoff_for(town, ruler)

    def gain(self, rolled: int, influence: int, town: Town, ruler: Ruler, earlier: int) -> int:
        """The roll loses 1 for each earlier town with that sort of ruler, down to 1 (hex), 2 (urban) or 0 (ally)."""
        if ruler == "ally":
            gain = max(rolled - earlier * self.allied_penalty, self.ally_floor)
        else:
            gain = max(rolled - earlier * self.ruled_penalty, self.urban_floor if town == "urban" else self.hex_floor)
        if self.cutoff == "ceiling":
            gain = min(gain, self.cutoff_for(town, ruler) - influence)
        return min(gain, MOST_INFLUENCE - influence)

    def roll_gain(
        self, roll: Roll, label: str, influence: int, peak: int, town: Town, ruler: Ruler, earlier: int
    ) -> int:
        """A character under the cut-off rolls for the town."""
        if not self.pays(influence, peak, town, ruler):
            roll.note("no {} from Influence {} on", label, self.cutoff_for(town, ruler))
            return 0
        return self.gain(roll(label, self.gain_dice(town, ruler)), influence, town, ruler, earlier)

    def cutoff_remarks(self, influence: int, town: Town, ruler: Ruler) -> list[str]:
        if self.pays(influence, self.peak, town, ruler):
            return []
        ruling_it = "Ruling an urban town" if town == "urban" else "Ruling a hex town"
        what = ruling_it if ruler == "self" else "An associate's town"
        return [f"{what} gives nothing from Influence {self.cutoff_for(town, ruler)} on."]
