"""Hindrances. The text has none yet, so their form is ours: a modifier to the rolls of one phase."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simkit.errors import InputError
from simkit.games.lodges.edges import EDGES, spelt
from simkit.games.lodges.names import ATTRIBUTES, key, listed, one_of
from simkit.model import Parameter

ANY_HINDRANCE = "hindrance"
"""In a build, the first Hindrance that the lodge still has."""
_MODIFIER = Parameter(-1, "A Hindrance changes its phase's rolls by this much", -20, 20)
FORM = 'Write it like "Debts: income -1", or as a table with a name, a phase and a modifier.'


@dataclass(frozen=True, repr=False)
class Hindrance:
    """Changes every roll of the income, research or fighting `phase` by `modifier`, until an advance buys it off."""

    name: str
    phase: str
    modifier: int = -1

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and key(self.name)):
            raise InputError(f"A Hindrance needs a name with a letter or digit in it, not {self.name!r}.")
        if spelt(self.name) in EDGES or key(self.name) in (*ATTRIBUTES, ANY_HINDRANCE):
            raise InputError(f"A Hindrance cannot be called {self.name!r}: a build would misread that. Rename it.")
        vars(self).update(
            name=self.name.strip(),
            phase=one_of(self.phase, ATTRIBUTES, "phase", f"for the Hindrance {self.name!r}"),
            modifier=_MODIFIER.declared("modifier", int).checked(self.modifier),
        )

    def __str__(self) -> str:
        return f"{self.name}: {self.phase} {self.modifier:+}"

    def __repr__(self) -> str:
        return repr(str(self))


def _hindrance(value: Any) -> Hindrance | str:
    if isinstance(value, Hindrance) or (isinstance(value, str) and ":" not in value):
        return value
    if isinstance(value, Mapping):
        parts = {one_of(name, ("name", "phase", "modifier"), "key", "in a Hindrance"): v for name, v in value.items()}
        if {"name", "phase"} <= parts.keys():
            return Hindrance(**parts)
    elif match := re.fullmatch(r"(.{1,200}):\s*([a-zA-Z]+)\s*([-−–+]\d{1,9})", str(value).strip()):
        return Hindrance(match[1], match[2], int(re.sub("[−–]", "-", match[3])))
    raise InputError(f"Cannot read the Hindrance {value!r}. {FORM}")


def name_of(hindrance: Hindrance | str) -> str:
    return key(hindrance if isinstance(hindrance, str) else hindrance.name)


def hindrance_list(value: Any) -> tuple[Hindrance | str, ...]:
    """Each is written out, or is only the name of one in `hindrance_rules`."""
    alone = isinstance(value, Mapping) or (isinstance(value, str) and value.count(":") == 1)
    hindrances = tuple(map(_hindrance, [value] if alone else listed(value, "hindrances")))
    names = list(map(name_of, hindrances))
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two Hindrances are called {name!r}. Rename one.")
    return hindrances
