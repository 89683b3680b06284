"""Influence in the base game, its checks, and how many towns it supports."""

from typing import Any

import numpy as np

from simkit.dice import d, notation
from simkit.errors import InputError
from simkit.model import Roll, compound, param
from simkit.model.bundled import BundledGame

MOST_INFLUENCE = 100
MOST_MODIFIER = 60
MOST_TOWNS = 200
LARGEST_ROLL = 1000
LARGEST_NUMBER = 30_000
"""Above any roll, less any penalty for towns, that the parameters allow."""


def target(influence: Any, modifier: Any) -> Any:
    """The number to roll at or under. All modifiers together count for at most 60 either way."""
    return influence + np.clip(modifier, -MOST_MODIFIER, MOST_MODIFIER)


def passes(rolled: Any, needed: Any) -> Any:
    """A d100 at or under the target passes. A 1 always does, and a 100 never."""
    return (rolled == 1) | ((rolled <= needed) & (rolled < 100))


@compound("passed")
def influence_check(roll: Roll, needed: Any) -> Any:
    passed = passes(roll("check", d(100)), needed)
    roll.note("passes against {}", needed, when=passed)
    roll.note("fails against {}", needed, when=~passed)
    return passed


def towns_in_words(count: int) -> str:
    return "no town" if count == 0 else "1 town" if count == 1 else f"{count} towns"


def influence_param(default: int, words: str = "The character's Influence", usual: tuple[int, int] = (20, 90)) -> Any:
    return param(default, words, 0, MOST_INFLUENCE, usual=usual, origin="base", label="Influence")


def towns_param(words: str, most_usual: int) -> Any:
    return param(0, words, 0, MOST_TOWNS, usual=(0, most_usual), origin="text", unit="towns")


def levy_cost_param() -> Any:
    return param(2, "Influence that a levy costs", 1, MOST_INFLUENCE, usual=(1, 5), origin="text", unit="Influence")


def dice_param(default: str, words: str, least: int = -LARGEST_ROLL, origin: Any = "text") -> Any:
    def parse(value: Any) -> str:
        die = notation(str(value))
        if die.values[0] < least or die.values[-1] > LARGEST_ROLL:
            raise InputError(
                f"{value} gives {die.values[0]:,} to {die.values[-1]:,}. "
                f"Use dice that stay within {least:,} to {LARGEST_ROLL:,}, such as {default}."
            )
        return die.name

    return param(default, words, origin=origin, parse=parse)


class TownLimit(BundledGame):
    """How many towns one character can rule."""

    stackable = True

    limit_offset: int = param(
        2, "A character rules at most the Influence bonus less this many towns", -10, 10, usual=(0, 3), origin="text"
    )
    influence_per_bonus: int = param(
        10, "Influence for each point of bonus", 1, 100, usual=(5, 15), origin="base", label="Influence per bonus"
    )
    imperial: bool = param(False, "The towns lie inside the Imperium, where only a Highborn may rule", origin="text")
    highborn: bool = param(False, "The character is Highborn", origin="text", label="Highborn")

    def limit(self, influence: Any, highborn: Any = None) -> Any:
        """The towns that this Influence supports."""
        supported = np.maximum(influence // self.influence_per_bonus - self.limit_offset, 0)
        return supported * (self.highborn if highborn is None else highborn) if self.imperial else supported

    def influence_for(self, towns: int) -> int:
        """The least Influence that supports this many towns."""
        return max(0, (towns + self.limit_offset) * self.influence_per_bonus) if towns else 0

    def why_not(self, towns: int, influence: int, highborn: bool | None = None) -> str | None:
        """The rule that forbids ruling this many towns, if one does."""
        if towns <= self.limit(influence, highborn):
            return None
        if self.imperial and not (self.highborn if highborn is None else highborn):
            return "Inside the Imperium only a Highborn may rule a town."
        return (
            f"A character rules at most as many towns as the Influence bonus less {self.limit_offset}: "
            f"Influence {influence} supports {towns_in_words(self.limit(influence))}, "
            f"and ruling {towns} needs Influence {self.influence_for(towns)}."
        )

    def check_towns(self, name: str, towns: int, influence: int, highborn: bool | None = None) -> None:
        if rule := self.why_not(towns, influence, highborn):
            way_out = "set highborn=true" if rule.startswith("Inside") else "raise the Influence"
            raise InputError(f"Cannot start with {towns_in_words(towns)} ruled. {rule} Lower {name}, or {way_out}.")

    def largest(self) -> int:
        return LARGEST_NUMBER
