"""Influence, and how many towns it supports."""

from dataclasses import replace
from typing import Any

from simkit.errors import InputError
from simkit.games.towns.amounts import MOST_INFLUENCE
from simkit.model import Model, Parameter, param

MOST_TOWNS = 200


def on_the_scale(influence: int) -> int:
    return max(0, min(influence, MOST_INFLUENCE))


def towns_in_words(count: int) -> str:
    return "no town" if count == 0 else "1 town" if count == 1 else f"{count} towns"


def influence_param(default: int, words: str = "The character's Influence", usual: tuple[int, int] = (20, 90)) -> Any:
    return param(default, words, 0, MOST_INFLUENCE, usual=usual, origin="base", label="Influence")


def towns_param(words: str, most_usual: int) -> Any:
    return param(0, words, 0, MOST_TOWNS, usual=(0, most_usual), origin="text", unit="towns")


class TownLimit(Model):
    """How many towns one character can rule."""

    limit_offset: int = param(
        2, "A character rules at most the Influence bonus less this many towns", -10, 10, usual=(0, 3), origin="text"
    )
    influence_per_bonus: int = param(
        10, "Influence for each point of bonus", 1, 100, usual=(5, 15), origin="base", label="Influence per bonus"
    )
    imperial: bool = param(False, "The towns lie inside the Imperium, where only a Highborn may rule", origin="text")
    highborn: bool = param(False, "The character is Highborn", origin="text", label="Highborn")

    def limit(self, influence: int) -> int:
        """A character rules at most the Influence bonus less 2 towns."""
        return max(0, influence // self.influence_per_bonus - self.limit_offset)

    def may_rule(self, influence: int, highborn: bool | None = None) -> int:
        """Inside the Imperium only a Highborn may rule. Gives the towns that this character may have."""
        return 0 if self.imperial and not (self.highborn if highborn is None else highborn) else self.limit(influence)

    def influence_for(self, towns: int) -> int:
        enough = (influence for influence in range(MOST_INFLUENCE + 1) if self.limit(influence) >= towns)
        return next(enough, max(MOST_INFLUENCE + 1, (towns + self.limit_offset) * self.influence_per_bonus))

    def why_not(self, towns: int, influence: int, highborn: bool | None = None) -> str | None:
        if towns <= self.may_rule(influence, highborn):
            return None
        if self.imperial and not (self.highborn if highborn is None else highborn):
            return "Inside the Imperium only a Highborn may rule a town."
        as_written = type(self).limit is TownLimit.limit
        rule = f"A character rules at most as many towns as the Influence bonus less {self.limit_offset}: "
        return (rule if as_written else "") + (
            f"Influence {influence} supports {towns_in_words(self.may_rule(influence, highborn))}, "
            f"and ruling {towns} needs Influence {self.influence_for(towns)}."
        )

    def check_towns(self, name: str, towns: int, influence: int, highborn: bool | None = None) -> None:
        if rule := self.why_not(towns, influence, highborn):
            way_out = "set highborn=true" if rule.startswith("Inside") else "raise the Influence"
            raise InputError(f"Cannot start with {towns_in_words(towns)} ruled. {rule} Lower {name}, or {way_out}.")

    def parameters(self) -> dict[str, Parameter]:
        # A cost that is set to dice has no next number up, so analyses and sliders must take it as text.
        return {
            name: replace(it, kind="text") if it.kind == "int" and isinstance(getattr(self, name), str) else it
            for name, it in super().parameters().items()
        }
