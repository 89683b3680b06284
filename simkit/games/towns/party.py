"""The characters of a Realm, and who among them gets a town. Arrays here have a row for each member."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numpy as np

from simkit.errors import InputError
from simkit.games.towns.gains import Gains
from simkit.games.towns.influence import (
    MOST_INFLUENCE,
    MOST_TOWNS,
    dice_param,
    influence_check,
    influence_param,
    target,
    towns_param,
)
from simkit.model import Array, Parameter, Roll, State, param

MOST_MEMBERS = 12
Priority = Callable[[Array, Array], Any]
"""From the members' Influence and towns ruled, a score for each. The highest with room gets the town."""

PRIORITIES: dict[str, Priority] = {
    "poorest": lambda influence, ruled: -influence,
    "richest": lambda influence, ruled: influence,
    "fewest_towns": lambda influence, ruled: -ruled,
    "first": lambda influence, ruled: 0,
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


def best_of(candidates: Array, score: Any) -> Array:
    """Marks the candidate with the highest score in each trial. A tie goes to the one listed first."""
    if len(candidates) == 1:
        return candidates
    scores = np.where(candidates, score, -np.inf)
    best = candidates & (scores == scores.max(axis=0))
    for member in range(1, len(best)):
        best[member] &= ~best[:member].any(axis=0)
    return best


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

    @property
    def stackable(self) -> bool:  # type: ignore[override]
        return self.party == 1  # a party's measures name its members

    @cached_property
    def starting_influence(self) -> list[Any]:
        return list(self.party) if isinstance(self.party, tuple) else [self.influence] * self.party

    @cached_property
    def members(self) -> int:
        return len(self.starting_influence)

    @cached_property
    def starting_towns(self) -> list[Any]:
        return list(self.party_ruled or [self.ruled] * self.members)

    @cached_property
    def born_high(self) -> Array:
        return np.array(self.party_highborn or [self.highborn] * self.members)[:, None]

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
            self.starting_influence, self.starting_towns, self.born_high[:, 0].tolist(), strict=True
        ):
            self.check_towns("party_ruled" if self.party_ruled else "ruled", towns, influence, highborn)

    def room(self, s: State) -> Array:
        """How many more towns each member could rule; below 0 when over the limit."""
        return self.limit(s.influence, self.born_high) - s.ruled

    def associated(self, s: State) -> Array:
        """The towns whose rulers each member is associated with: allies' and the other members'."""
        return s.allied if self.members == 1 else s.allied + s.ruled.sum(axis=0, dtype=s.ruled.dtype) - s.ruled

    def pick_ruler(self, s: State, candidates: Array) -> Array:
        if not callable(self.give_to):
            return best_of(candidates, PRIORITIES[self.give_to](s.influence, s.ruled))
        score = np.asarray(self.give_to(s.influence.astype(float), s.ruled.astype(float)))  # floats cannot wrap
        if score.shape != candidates.shape or score.dtype.kind not in "biuf" or not np.isfinite(score).all():
            raise InputError(
                "A give_to function must return a finite score for each member, shaped like its arguments, "
                "as in give_to=lambda influence, ruled: influence - 10 * ruled."
            )
        return best_of(candidates, score)

    def find_ally(self, s: State, roll: Roll, label: str, seekers: Array) -> Array:
        """Marks the members whose associate the ally is: none where nobody is found."""
        found = seekers & (self.allies != "none")
        if self.allies == "check":
            for member, needed in enumerate(target(s.influence, -self.friend_penalty)):
                found[member] = roll(self.label(label, member), influence_check(needed), when=seekers[member])
        if self.ally_from == "backstory":
            return best_of(found, -s.influence)
        return np.broadcast_to(found.any(axis=0), found.shape)

    def who(self, member: int) -> str:
        return "the character" if self.members == 1 else f"member {member + 1}"

    def label(self, what: str, member: int) -> str:
        return what if self.members == 1 else f"{what} for member {member + 1}"

    def note_each(self, roll: Roll, when: Array, text: str, *values: Array) -> None:
        """Narrate `text` for each marked member, whose name fills the first {}."""
        if roll.watched:
            for member in np.flatnonzero(when[:, 0]).tolist():
                roll.note(text, self.who(member), *(value[member] for value in values))
