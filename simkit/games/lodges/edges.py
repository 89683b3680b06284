"""A lodge's Edges: the text's fifteen, and which of them it holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from simkit.errors import InputError
from simkit.games.lodges.names import RANKS, key, listed, one_of

Kind = Literal["plain", "research", "specialty", "arcane", "holy", "charisma", "spirit", "healing", "natural_healing"]
"""What a person's roll is for, as far as Edges care."""


@dataclass(frozen=True)
class Edge:
    """An Edge or a Hindrance. Buying it, or buying it off, takes the Edges that it `needs` and its `rank`.

    It adds to the lodge's `income`, `research` or `fighting` rolls, `helps` kinds of a person's roll, or only
    `permits`. A `starred` Edge can be taken once per Rank, and stacks.
    """

    title: str
    starred: bool = False
    needs: tuple[str, ...] = ()
    rank: int = 0
    income: int = 0
    research: int = 0
    fighting: int = 0
    helps: tuple[Kind, ...] = ()
    permits: str = ""

    @property
    def changes_a_phase(self) -> bool:
        return bool(self.income or self.research or self.fighting)


EDGES = {
    "alchemists_lab": Edge("Alchemist's Lab", starred=True, helps=("arcane",)),
    "armory": Edge("Armory", starred=True),
    "chapel": Edge("Chapel", needs=("church",), permits="make Holy Water"),
    "church": Edge("Church", starred=True, helps=("spirit",)),
    "fame": Edge("Fame", helps=("charisma",)),
    "foundry": Edge("Foundry", needs=("workshop",), permits="forge silver and cold iron"),
    "library": Edge("Library", starred=True, helps=("research", "specialty", "arcane", "holy")),
    "specialized_library": Edge("Specialized Library", helps=("specialty",)),
    "medical_center": Edge("Medical Center", helps=("healing", "natural_healing")),
    "operating_theater": Edge("Operating Theater", needs=("medical_center",), permits="cure a fresh permanent injury"),
    "reliquary": Edge("Reliquary", needs=("church",), helps=("holy",)),
    "ripper_lab": Edge("Ripper Lab", permits="install Rippertech"),
    "secure_cells": Edge("Secure Cells", permits="keep a monster alive"),
    "training_room": Edge("Training Room", rank=1, permits="train three skills with a PC's advance"),
    "workshop": Edge("Workshop", permits="build mundane weapons and ammunition"),
}
_SPELLINGS = {
    "alchemist_lab": "alchemists_lab",
    "armoury": "armory",
    "library_specialized": "specialized_library",
    "library_specialised": "specialized_library",
    "specialised_library": "specialized_library",
    "medical_centre": "medical_center",
    "operating_theatre": "operating_theater",
}


def spelt(name: Any) -> str:
    """A name as the tables have it: "Armoury" is armory."""
    return _SPELLINGS.get(key(name), key(name))


def name_list(value: Any, what: str) -> tuple[str, ...]:
    if isinstance(value, str) and spelt(value) in EDGES:  # the text's "Library, Specialized" is one name
        return (spelt(value),)
    return tuple(map(spelt, listed(value, what)))


class Held:
    """The Edges or the Hindrances that a lodge has now. It works as a list of names does, and refuses unknown ones."""

    def __init__(self, kind: str, known: Iterable[str], held: Sequence[str]) -> None:
        self.kind, self.known = kind, tuple(known)
        self.counts = {name: held.count(name) for name in self.known}

    def __contains__(self, name: str) -> bool:
        return self.count(name) > 0

    def __iter__(self) -> Iterator[str]:
        return iter([name for name, count in self.counts.items() for _ in range(count)])

    def __len__(self) -> int:
        return sum(self.counts.values())

    def __repr__(self) -> str:
        return repr(list(self))

    def count(self, name: str) -> int:
        return self.counts[self._known(name)]

    def append(self, name: str) -> None:
        self.counts[self._known(name)] += 1

    def remove(self, name: str) -> None:
        """Lose one, if there is one to lose."""
        self.counts[self._known(name)] = max(0, self.count(name) - 1)

    def clear(self) -> None:
        for name in self.known:
            self.counts[name] = 0

    def _known(self, name: str) -> str:
        return name if name in self.known else one_of(spelt(name), self.known, self.kind)


def check_prerequisites(
    table: Mapping[str, Edge], wanted: Iterable[str], available: Collection[str], where: str
) -> None:
    for name in wanted:
        for needed in table[name].needs if name in table else ():
            if needed not in available:
                raise InputError(
                    f"{table[name].title} needs the {table[needed].title} Edge first. Add {needed} to {where}, "
                    f"or leave {name} out."
                )


def check_owned(table: Mapping[str, Edge], edges: Sequence[str], rank: int) -> None:
    """Refuse Edges that no lodge of this Rank could have."""
    check_prerequisites(table, edges, edges, "edges")
    for name, count in Counter(edges).items():
        edge = table[one_of(name, table, "Edge")]
        if rank < edge.rank:
            raise InputError(f"{edge.title} needs a {RANKS[edge.rank]} lodge. Raise rank, or leave {name} out.")
        if count > (rank + 1 if edge.starred else 1):
            limit = f"once per Rank, so a {RANKS[rank]} lodge has at most {rank + 1}" if edge.starred else "only once"
            raise InputError(f"edges lists {name} {count} times, but {edge.title} can be taken {limit}. Remove some.")
