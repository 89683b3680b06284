"""The values that a map may hold, and the forgiving look-up of its names."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from simkit.dice import notation
from simkit.errors import InputError, unknown
from simkit.model import Parameter, param

MOST = 100
"""The limit on Strength, resources, defences, Bonds and the like."""
MOST_FACTIONS, MOST_NODES, MOST_LINKS, LONGEST_NAME = 30, 1000, 10_000, 100
NEUTRAL = "neutral"
_MOST_ON_DICE = 1000
_SPELLINGS = {"defenses": "defences", "defense": "defence", "armor": "armour"}
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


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


def tidy(name: Any) -> str:
    """A name as it is shown: accents composed, and single plain spaces."""
    return " ".join(unicodedata.normalize("NFC", str(name)).split())


def folded(name: Any) -> str:
    """Equal for two ways of typing one name."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold().translate(_STRAIGHT)


class Names:
    """Finds a name however it is typed."""

    def __init__(self, kind: str, names: Iterable[str]) -> None:
        self._kind, self._names = kind, {folded(name): name for name in names}

    def __call__(self, typed: Any, path: str) -> str:
        if (name := self._names.get(folded(typed))) is None:
            raise unknown(self._kind, typed, self._names.values(), f"in {path}")
        return name


def owner_of(node: Mapping[str, Any], path: str, find: Names) -> str | None:
    """The faction that holds a node, or None for neutral ground."""
    typed = node.get("owner", NEUTRAL)
    owner = NEUTRAL if folded(typed) == "none" else find(typed, f"{path}.owner")
    return None if owner == NEUTRAL else owner


def table(value: Any, path: str, example: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{path} needs a table, not {value!r:.60}. Write it like {example}")
    return value


def keyed(value: Any, path: str, keys: Iterable[str], example: str) -> dict[str, Any]:
    """A table with only these keys, each in its usual spelling."""
    known, found = list(keys), {}
    for typed, item in table(value, path, example).items():
        key = folded(typed).replace(" ", "_").replace("-", "_")
        key = _SPELLINGS.get(key, key)
        if key not in known:
            if isinstance(item, Mapping) and path.startswith(("factions.", "nodes.")) and "resources" in item:
                raise InputError(f'{path}.{typed} has a dot in its name. Put the name in quotes: [nodes."St. Ives"].')
            raise unknown("key", typed, known, f"in {path}")
        if key in found:
            raise InputError(f"{path} gives {key} twice. Keep one.")
        found[key] = item
    return {key: item for key, item in found.items() if item is not None}


def named(value: Any, path: str, example: str) -> dict[str, Any]:
    """A table whose keys are the user's own names, in order of name."""
    found: dict[str, tuple[str, Any]] = {}
    for typed, item in table(value, path, example).items():
        name = tidy(typed)
        if not 0 < len(name) <= LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
            raise InputError(f"{path} has the name {typed!r:.120}. Use 1 to {LONGEST_NAME} printable characters.")
        if folded(name) in found:
            raise InputError(f"{path} has both {found[folded(name)][0]!r} and {typed!r}. Rename one, or merge them.")
        found[folded(name)] = name, item
    return dict(found[key] for key in sorted(found))
