"""The tables of a game's file, whose names and keys are found however people type them."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from simkit.errors import InputError, unknown
from simkit.model.parameters import Parameter

LONGEST_NAME = 100
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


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


def table(value: Any, path: str, example: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{path} needs a table, not {value!r:.60}. Write it like {example}")
    return value


def keyed(
    value: Any, path: str, keys: Iterable[str], example: str, spellings: Mapping[str, str] = frozendict()
) -> dict[str, Any]:
    """A table with only these keys, each in its usual spelling."""
    known, found = list(keys), {}
    for typed, item in table(value, path, example).items():
        key = folded(typed).replace(" ", "_").replace("-", "_")
        key = spellings.get(key, key)
        if key not in known:
            if isinstance(item, Mapping) and "." in path and item.keys() & known:
                quoted = f'[{path.partition(".")[0]}."St. Ives"]'
                raise InputError(f"{path}.{typed} has a dot in its name. Put the name in quotes: {quoted}.")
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


class Listing(dict[str, Parameter]):
    """Parameters that list the values in play, and answer to those in `unlisted` too.

    A large map has thousands of sides with no defence, which would swamp `explain` and the analyses.
    """

    def __init__(self, shown: Mapping[str, Parameter], unlisted: Mapping[str, Parameter]) -> None:
        super().__init__(shown)
        self.unlisted = unlisted

    def __missing__(self, name: str) -> Parameter:
        return self.unlisted[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.unlisted

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401
