"""The settings that say who the characters of a Realm are."""

import math
from collections.abc import Callable
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal

from simkit.errors import InputError
from simkit.games.towns.amounts import MOST_INFLUENCE, dice_param
from simkit.games.towns.gains import Gains
from simkit.games.towns.influence import MOST_TOWNS, influence_param, towns_param
from simkit.model import Parameter, param
from simkit.plain.rows import is_list

MOST_MEMBERS = 12
_NAMES = tuple(f"member {number}" for number in range(1, MOST_MEMBERS + 1))
Priority = Callable[[Any, Any], Any]
"""From the members' Influence and towns ruled, a score for each. The highest with room gets the town."""

PRIORITIES: dict[str, Priority] = {
    "poorest": lambda influence, ruled: -influence,
    "richest": lambda influence, ruled: influence,
    "fewest_towns": lambda influence, ruled: -ruled,
    "first": lambda influence, ruled: 0 * ruled,
}


def _each(name: str, kind: type, high: int | None = None) -> Callable[[Any], tuple[Any, ...]]:
    entry = Parameter(0, "", 0, high).declared(f"an entry of {name}", kind)

    def parse(value: Any) -> tuple[Any, ...]:
        values = value if isinstance(value, list | tuple) else [value]
        if len(values) > MOST_MEMBERS:
            raise InputError(f"{name} lists {len(values):,} members, and the limit is {MOST_MEMBERS}. List fewer.")
        return tuple(map(entry.checked, values))

    return parse


def _party(value: Any) -> tuple[int, ...] | int:
    if isinstance(value, list | tuple) and value:
        return _each("party", int, MOST_INFLUENCE)(value)
    try:
        return int(Parameter(1, "", 1, MOST_MEMBERS).declared("party", int).checked(value))
    except InputError:
        raise InputError(
            f"party needs a number of characters from 1 to {MOST_MEMBERS}, or each one's Influence as in "
            f"party=[30,35,42], not {value!r}."
        ) from None


class Party(Gains):
    """One character or several. Members are one another's associates; allies are friends outside the party."""

    influence: int = influence_param(30, "Influence at the start, of each character", (20, 80))
    ruled: int = towns_param("Towns that each character rules at the start", 4)
    ruled_urban: int = towns_param("How many of those are urban", 2)
    allied: int = towns_param("Towns that allies rule at the start", 10)
    new_character: bool = param(False, "Influence is rolled for each character at the start", origin="base")
    starting_dice: str = dice_param("2d10+20", "A new character's Influence", 0, "base")
    party: tuple[int, ...] | int = param(
        1, "The number of characters, or each one's Influence, as in [30,35,42]", parse=_party
    )
    party_ruled: tuple[int, ...] = param(
        (), "Each member's towns at the start, in place of ruled", parse=_each("party_ruled", int, MOST_TOWNS)
    )
    party_highborn: tuple[bool, ...] = param(
        (), "Whether each member is Highborn, in place of highborn", parse=_each("party_highborn", bool)
    )
    give_to: Literal["poorest", "richest", "fewest_towns", "first"] | Priority = param(
        "poorest", "Which member with room gets a town"
    )
    next_to: int | None = param(
        None, "The member, from 1, who gets the very next town if they have room", 1, MOST_MEMBERS, usual=(1, 1)
    )
    allies: Literal["always", "check", "none"] = param(
        "always", "Whether an ally is at hand to take a town: always, on an Influence check, or never", origin="text"
    )
    ally_from: Literal["story", "backstory"] = param(
        "story", "An ally from the story is the whole party's associate; from a backstory, one member's", origin="text"
    )
    friend_penalty: int = param(
        0, "Taken off the check for an ally; -10 makes it in a friendly town", -100, 100, usual=(0, 30), origin="text"
    )

    @cached_property
    def starting_influence(self) -> list[int]:
        return list(self.party) if isinstance(self.party, tuple) else [self.influence] * self.party

    @cached_property
    def members(self) -> int:
        return len(self.starting_influence)

    @cached_property
    def starting_towns(self) -> list[int]:
        return list(self.party_ruled or [self.ruled] * self.members)

    @cached_property
    def born_high(self) -> tuple[bool, ...]:
        return self.party_highborn or (self.highborn,) * self.members

    def check(self) -> None:
        for name in ("party_ruled", "party_highborn"):
            if len(listed := getattr(self, name)) not in (0, self.members):
                raise InputError(f"{name} lists {len(listed)}, but the party has {self.members}. Give one for each.")
        if (self.next_to or 0) > self.members:
            raise InputError(f"next_to={self.next_to}, but the party has {self.members}. Members count from 1.")
        if self.ruled_urban > max(self.starting_towns):
            raise InputError(f"ruled_urban={self.ruled_urban} is more than the towns ruled. Raise ruled, or lower it.")
        if self.new_character and (isinstance(self.party, tuple) or any(self.starting_towns)):
            raise InputError(
                "A new character rolls for Influence and rules no town yet. "
                "Give party as a number and leave out ruled, or set new_character=false."
            )
        for influence, towns, highborn in zip(
            self.starting_influence, self.starting_towns, self.born_high, strict=True
        ):
            self.check_towns("party_ruled" if self.party_ruled else "ruled", towns, influence, highborn)

    def scores(self, influence: Any, ruled: Any) -> Any:
        if not callable(self.give_to):
            return PRIORITIES[self.give_to](influence, ruled)
        scores = self.give_to(influence * 1.0, ruled * 1.0)
        if not is_list(scores) or len(scores) != self.members or not all(map(_is_score, scores)):
            raise InputError(
                "A give_to function must return a finite score for each member, shaped like its arguments, "
                "as in give_to=lambda influence, ruled: influence - 10 * ruled."
            )
        return scores

    def who(self, member: int) -> str:
        return "the character" if self.members == 1 else _NAMES[member]

    def label(self, what: str, member: int) -> str:
        return what if self.members == 1 else f"{what} for {_NAMES[member]}"


def _is_score(value: Any) -> bool:
    return isinstance(value, Real) and (isinstance(value, Integral) or math.isfinite(value))
