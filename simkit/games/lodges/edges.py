"""A lodge's fifteen Edges."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from simkit.errors import InputError
from simkit.games.lodges.names import RANKS, key, listed, one_of
from simkit.model import param
from simkit.model.bundled import BundledGame

Kind = Literal["plain", "research", "specialty", "arcane", "holy", "charisma", "spirit", "healing", "natural_healing"]
"""What a person's roll is for, as far as Edges care."""


@dataclass(frozen=True)
class Edge:
    """A `starred` Edge can be taken once per Rank, and stacks. It `helps` those kinds of roll, or only `permits`."""

    title: str
    starred: bool = False
    needs: str = ""
    rank: int = 0
    helps: tuple[Kind, ...] = ()
    permits: str = ""


EDGES = {
    "alchemists_lab": Edge("Alchemist's Lab", starred=True, helps=("arcane",)),
    "armory": Edge("Armory", starred=True),
    "chapel": Edge("Chapel", needs="church", permits="make Holy Water"),
    "church": Edge("Church", starred=True, helps=("spirit",)),
    "fame": Edge("Fame", helps=("charisma",)),
    "foundry": Edge("Foundry", needs="workshop", permits="forge silver and cold iron"),
    "library": Edge("Library", starred=True, helps=("research", "specialty", "arcane", "holy")),
    "specialized_library": Edge("Specialized Library", helps=("specialty",)),
    "medical_center": Edge("Medical Center", helps=("healing", "natural_healing")),
    "operating_theater": Edge("Operating Theater", needs="medical_center", permits="cure a fresh permanent injury"),
    "reliquary": Edge("Reliquary", needs="church", helps=("holy",)),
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
    """An Edge's name as `EDGES` has it; any other name as it was typed."""
    found = _SPELLINGS.get(key(name), key(name))
    return found if found in EDGES else str(name).strip()


def edge_list(value: Any) -> tuple[str, ...]:
    value = spelt(value) if isinstance(value, str) else value  # the text's "Library, Specialized" is one name
    return tuple(one_of(spelt(name), EDGES, "Edge") for name in listed(value, "edges"))


def check_prerequisites(wanted: Collection[str], available: Collection[str], where: str) -> None:
    for name in wanted:
        if name in EDGES and (needs := EDGES[name].needs) and needs not in available:
            raise InputError(
                f"{EDGES[name].title} needs the {EDGES[needs].title} Edge first. Add {needs} to {where}, "
                f"or leave {name} out."
            )


def check_owned(edges: Sequence[str], rank: int) -> None:
    """Refuse Edges that no lodge of this Rank could have."""
    check_prerequisites(edges, edges, "edges")
    for name, count in Counter(edges).items():
        edge = EDGES[name]
        if rank < edge.rank:
            raise InputError(f"{edge.title} needs a {RANKS[edge.rank]} lodge. Raise rank, or leave {name} out.")
        if count > (rank + 1 if edge.starred else 1):
            limit = f"once per Rank, so a {RANKS[rank]} lodge has at most {rank + 1}" if edge.starred else "only once"
            raise InputError(f"edges lists {name} {count} times, but {edge.title} can be taken {limit}. Remove some.")


def _bonus(default: int, words: str) -> Any:
    return param(default, words, 0, 20, usual=(0, default + 2), origin="text")


class EdgeBonuses(BundledGame):
    """The Edges that a lodge has, and what they add to a person's roll."""

    edges: tuple[str, ...] = param(
        (), "The lodge's Edges; a starred one is listed once for each time taken", origin="text", parse=edge_list
    )
    alchemists_lab_bonus: int = _bonus(2, "Each Alchemist's Lab adds this to arcane research")
    church_bonus: int = _bonus(2, "Each Church adds this to Spirit rolls")
    fame_bonus: int = _bonus(2, "Fame adds this to Charisma among Rippers")
    library_bonus: int = _bonus(2, "Each Library adds this to research of any kind")
    specialized_library_bonus: int = _bonus(4, "A Specialized Library adds this to Knowledge rolls in its field")
    medical_center_bonus: int = _bonus(2, "A Medical Center adds this to Healing and to natural healing")
    reliquary_bonus: int = _bonus(2, "A Reliquary adds this to research on holy items")

    def edge_bonus(self, edges: Sequence[str], kind: str) -> int:
        return sum(getattr(self, f"{name}_bonus") for name in edges if kind in EDGES[name].helps)
