"""The values that a map may hold."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from simkit.dice import notation
from simkit.errors import InputError
from simkit.model import Parameter, names, param
from simkit.model.names import Names, folded

MOST = 100
"""The limit on Strength, resources, defences, Bonds and the like."""
MOST_FACTIONS, MOST_NODES, MOST_LINKS = 30, 1000, 10_000
NEUTRAL = "neutral"
_MOST_ON_DICE = 1000
_SPELLINGS = {"defenses": "defences", "defense": "defence", "armor": "armour"}


def dice_text(name: str) -> Callable[[Any], str]:
    """Checks dice notation for the parameter of this name."""
    return partial(_checked_dice, name)


def _checked_dice(name: str, value: Any) -> str:
    try:
        die = notation(str(value))
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if max(-die.values[0], die.values[-1]) > _MOST_ON_DICE:
        raise InputError(f"{name}={value} can roll past the limit of {_MOST_ON_DICE:,}. Use smaller dice.")
    return die.name


def _whole(help: str, low: int, usual: tuple[int, int], origin: Any = "text", high: int = MOST) -> Parameter:
    return param(None, help, low, high, usual=usual, origin=origin).declared("", int)


VALUES = {
    "strength": _whole("Strength at the start", 1, (2, 12)),
    "max_strength": _whole("The most Strength that it can recover to", 1, (2, 12)),
    "bonds": _whole("Bond at the start", 0, (2, 12)),
    "stances": _whole("One-way stance at the start", 0, (2, 12)),
    "resources": _whole("The Strength that the node supports", 0, (1, 8)),
    "defences": _whole("Added to the defender's roll on this side", -MOST, (0, 6)),
    "hit_dice": _whole("Hit dice of each band", 1, (1, 6), "ours", 30),
    "armour": _whole("What a strike must reach to hit", 0, (10, 18), "ours"),
    "exchanges": _whole("Exchanges in which it strikes in a Clash", 1, (1, 5), "ours", 10),
    "damage": param(None, "Damage dice of a hit").declared("", str),
}
MONSTER_KEYS = ("hit_dice", "armour", "damage", "exchanges")


def declared(key: str, path: str) -> Parameter:
    """The declaration of one value of a map, under its dotted name."""
    return replace(VALUES[key], name=path, label=path, parse=dice_text(path) if key == "damage" else None)


def owner_of(node: Mapping[str, Any], path: str, find: Names) -> str | None:
    """The faction that holds a node, or None for neutral ground."""
    typed = node.get("owner", NEUTRAL)
    owner = NEUTRAL if folded(typed) == "none" else find(typed, f"{path}.owner")
    return None if owner == NEUTRAL else owner


keyed = partial(names.keyed, spellings=_SPELLINGS)
