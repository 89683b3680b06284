"""Names and dice as people write them."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from simkit.errors import InputError, unknown

RANKS = ("Novice", "Seasoned", "Veteran", "Heroic", "Legendary")
LEGENDARY = len(RANKS) - 1
ATTRIBUTES = ("income", "research", "fighting")
DIE_SIZES = (4, 6, 8, 10, 12)
NOTHING = "nothing"
"""What an advance buys when the build has no legal entry left."""
MOST_ENTRIES = 100


def key(name: Any) -> str:
    """A name without its case, spacing or punctuation: "Alchemist's Lab" is alchemists_lab."""
    return _key(str(name))


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub("['’]", "", name.casefold())))


def one_of(name: Any, known: Iterable[str], kind: str, where: str = "") -> str:
    known = list(known)
    if key(name) not in known:
        raise unknown(kind, name, known, where)
    return key(name)


def listed(value: Any, what: str) -> tuple[Any, ...]:
    """A list's entries. One entry may stand alone, and "none" is no entry."""
    if value is None or (isinstance(value, str) and value.strip().casefold() in ("", "none")):
        return ()
    if isinstance(value, Mapping | set) or (isinstance(value, str) and "," in value):
        typed = value.split(",") if isinstance(value, str) else value
        raise InputError(f"{what} needs a list. Write it as {what} = {[str(entry).strip() for entry in typed]}.")
    entries = tuple(value) if isinstance(value, list | tuple) else (value,)
    if len(entries) > MOST_ENTRIES:
        raise InputError(f"{what} has {len(entries):,} entries, and the limit is {MOST_ENTRIES}. Shorten it.")
    return entries


def die_size(value: Any, what: str) -> int:
    """8 or "d8"."""
    match = re.fullmatch(r"(?:1?d)?(\d{1,2})(?:\.0)?", str(value).strip().casefold())
    if not match or int(match[1]) not in DIE_SIZES:
        raise InputError(f"{what} needs a die size, not {value!r}. Use 4, 6, 8, 10 or 12.")
    return int(match[1])


def rank_number(value: Any) -> int:
    """2 or "Veteran"."""
    for number, name in enumerate(RANKS):
        if key(value) == key(name) or str(value).strip() in (str(number), f"{number}.0"):
            return number
    raise InputError(f"{unknown('rank', value, RANKS)} A number from 0 to {LEGENDARY} will do too.")
