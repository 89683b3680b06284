"""A state's values as TOML's, and back.

A value is written plainly wherever the starting value in its place shows how to read it. Any other says what it is, as
in {is = "tuple", items = [1, 2]}.
"""

import sys
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from enum import Enum
from typing import Any, cast

from simkit.dice import Deck
from simkit.errors import InputError, unknown
from simkit.model import Model
from simkit.plain.copies import frozen, is_frozen_record, is_piece, thawed
from simkit.plain.rows import Row
from simkit.plain.running import is_rule, plain

type Place = tuple[str, ...]
"""The keys that lead to a value."""

NEW = sentinel("NEW")
"""In place of a starting value, where the start has none."""
_SINGLE = {"yes/no": bool, "whole number": int, "number": float, "word": str}
_SEVERAL: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset, "row": Row}
_WANTED = {bool: "true or false", int: "a number", float: "a number", str: "a word in quotes"}


class BadValue(InputError):
    def __init__(self, place: Place, problem: object) -> None:
        super().__init__(problem)
        self.place = place


def wrong(place: Place, data: Any, wanted: str) -> BadValue:
    return BadValue(place, f"{'.'.join(place[1:] or place)} needs {wanted}, not {data!r:.60}.")


def known_word(place: Place, word: Any, known: Iterable[str], kind: str = "name") -> str:
    """The known word that this is, whatever its capitals."""
    known = list(known)
    found = word if word in known else next((it for it in known if it.casefold() == str(word).casefold()), None)
    if found is None:
        raise BadValue(place, unknown(kind, word, known, f"in {'.'.join(place[1:-1] or place[-1:])}"))
    return found


def entries(place: Place, data: Any, keys: Iterable[str], usual: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A table that has just these keys, in their order."""
    keys = list(keys)
    if not isinstance(data, dict):
        raise wrong(place, data, f"a table of {', '.join(keys[:5])}{', ...' * (len(keys) > 5)}")
    for key in (key for key in data if key not in keys):
        raise BadValue((*place, key), unknown("name", key, keys, f"in {'.'.join(place) or 'the file'}"))
    for key in (key for key in keys if key not in data):
        began = f" At the start it is {usual[key]!r:.200}." if usual else ""
        raise BadValue(place, f"{'.'.join(place) or 'The file'} lacks {key!r}. Give it a value.{began}")
    return {key: data[key] for key in keys}


def _is_object(value: Any) -> bool:
    return (is_piece(type(value)) or is_frozen_record(type(value))) and hasattr(value, "__dict__")


def _attributes(value: Any) -> dict[str, Any]:
    if isinstance(value, tuple):
        return value._asdict()  # type: ignore[attr-defined]
    return dict(vars(value)) if is_piece(type(value)) else {n: getattr(value, n) for n in value.__dataclass_fields__}


def _built(kind: Any, attributes: Mapping[str, Any]) -> Any:
    if issubclass(kind, tuple):
        return kind(**attributes)
    vars(made := object.__new__(kind)).update(attributes)
    return made


def _is_record(value: Any) -> bool:
    return hasattr(value, "_asdict") or (_is_object(value) and not isinstance(value, Row))


def _works_as_list(value: Any) -> bool:
    return _is_record(value) and all(hasattr(value, name) for name in ("__iter__", "append", "clear"))


def _like_at(like: Any, index: int) -> Any:
    items = list(like) if isinstance(like, list | tuple | Row) else []
    return items[min(index, len(items) - 1)] if items else NEW


class Values:
    """Writes and reads a game's values. `like` is the value that stands in the same place at the start."""

    def __init__(self, game: Model) -> None:
        scopes: list[Any] = [vars(kind) for kind in type(game).__mro__]
        scopes += [vars(sys.modules[k.__module__]) for k in type(game).__mro__ if k.__module__ in sys.modules]
        scopes += [getattr(rule, "__globals__", {}) for kind in type(game).__mro__ for rule in vars(kind).values()]
        kinds = [it for scope in reversed(scopes) for it in list(scope.values()) if isinstance(it, type)]
        self._classes = {kind.__name__: kind for kind in (*kinds, Deck) if kind is Deck or is_rule(kind.__module__)}

    def written(self, value: Any, like: Any) -> Any:
        value = plain(value)
        for form in (self._plainly, self._labelled):
            with suppress(BadValue):
                if frozen(self.read(data := form(value, like), like, ())) == frozen(value):
                    return data
        if frozen(value) == frozen(like):
            return {"is": "as at the start"}
        raise InputError(
            f"A campaign cannot save {value!r:.60}. Keep the state to numbers, words, lists, dicts, decks, and objects "
            "of classes that stand at the top level of the model's file."
        )

    def _plainly(self, value: Any, like: Any) -> Any:
        if value is None or isinstance(value, Enum):
            return "none" if value is None else value.name
        if isinstance(value, int | float | str):
            return thawed(frozen(value))
        if isinstance(value, Deck):
            return {str(card): left for card, left in zip(value.cards, value.left, strict=True)}
        if isinstance(value, dict):
            usual = like if isinstance(like, dict) else {}
            return {str(key): self.written(item, usual.get(key, NEW)) for key, item in value.items()}
        if _is_record(value) and not _works_as_list(value):
            return self._attributes_written(value, like)
        if isinstance(value, list | tuple | set | frozenset | deque | Row) or _works_as_list(value):
            return [self.written(item, _like_at(like, index)) for index, item in enumerate(value)]
        raise BadValue((), "it has no plain form")

    def _attributes_written(self, value: Any, like: Any) -> dict[str, Any]:
        usual = _attributes(like) if type(like) is type(value) else {}
        return {name: self.written(item, usual.get(name, NEW)) for name, item in _attributes(value).items()}

    def _labelled(self, value: Any, like: Any) -> Any:
        name = type(value).__name__
        if value is None:
            return {"is": "none"}
        if isinstance(value, Enum):
            return {"is": name, "value": value.name}
        for label, kind in _SINGLE.items():
            if isinstance(value, kind):
                return {"is": label, "value": value}
        if _is_record(value):
            return {"is": name, "has": self._attributes_written(value, like)}
        if isinstance(value, dict):
            return {"is": "table", "items": [[self.written(it, NEW) for it in pair] for pair in value.items()]}
        if isinstance(value, (*_SEVERAL.values(), deque)):
            label = next((label for label, kind in _SEVERAL.items() if isinstance(value, kind)), name)
            return {"is": label, "items": [self.written(item, NEW) for item in cast(Any, value)]}
        raise BadValue((), "it has no written form")

    def read(self, data: Any, like: Any, place: Place) -> Any:
        if isinstance(data, dict) and isinstance(data.get("is"), str):
            try:
                return self._read_labelled(data, like, place)
            except BadValue:
                raise
            except LookupError, TypeError, ValueError, AttributeError:
                raise wrong(place, data, "a value as simkit writes it") from None
        if like is NEW or like is None:
            if isinstance(data, dict):
                return {key: self.read(item, NEW, (*place, key)) for key, item in data.items()}
            if isinstance(data, list):
                return [self.read(item, NEW, place) for item in data]
            if not isinstance(data, int | float | str):
                raise wrong(place, data, "a number or a word")
            return None if data == "none" else data
        if isinstance(like, Enum):
            return type(like)[known_word(place, data, type(like).__members__, "value")]
        for kind, wanted in _WANTED.items():
            if isinstance(like, kind):
                if _WANTED.get(type(data)) != wanted or data != data:
                    raise wrong(place, data, wanted)
                return data
        return self._read_several(data, like, place)

    def _read_several(self, data: Any, like: Any, place: Place) -> Any:
        if isinstance(like, Deck):
            counts = entries(place, data, map(str, like.cards))
            for card in (card for card, count in counts.items() if type(count) is not int or count < 0):
                raise wrong((*place, card), counts[card], "the number of these cards that are left")
            return _built(Deck, vars(like) | {"left": list(counts.values())})
        if isinstance(like, dict):
            keys = {str(key): key for key in like} or {key: key for key in (data if isinstance(data, dict) else "")}
            table = copy(like)
            for name, item in entries(place, data, keys).items():
                table[keys[name]] = self.read(item, like.get(keys[name], NEW), (*place, name))
            return table
        if _is_record(like) and not _works_as_list(like):
            return self._read_object(type(like), entries(place, data, _attributes(like)), like, place)
        if not isinstance(data, list):
            raise wrong(place, data, "a list in square brackets")
        items = [self.read(item, _like_at(like, index), place) for index, item in enumerate(data)]
        if isinstance(like, deque):
            return deque(items, like.maxlen)
        if not _works_as_list(like):
            return next((kind for kind in (tuple, frozenset, set, Row) if isinstance(like, kind)), list)(items)
        (holder := thawed(frozen(like))).clear()
        try:
            for item in items:
                holder.append(item)
        except Exception as error:
            raise BadValue(place, error) from None
        return holder

    def _read_object(self, kind: type, data: Mapping[str, Any], like: Any, place: Place) -> Any:
        usual = _attributes(like) if type(like) is kind else {}
        return _built(kind, {n: self.read(item, usual.get(n, NEW), (*place, n)) for n, item in data.items()})

    def _read_labelled(self, data: dict[str, Any], like: Any, place: Place) -> Any:
        label = data["is"]
        if label in ("none", "as at the start"):
            return None if label == "none" else like
        if label in _SINGLE:
            return _SINGLE[label](data["value"])
        if "items" in data:
            items = [self.read(item, NEW, place) for item in data["items"]]
            if label == "deque":
                return deque(items, getattr(like, "maxlen", None))
            if label != "table":
                return _SEVERAL[label](items)
            (table := copy(like) if isinstance(like, dict) else {}).clear()
            table.update(dict(items))
            return table
        classes = self._classes | {type(like).__name__: type(like)} if _is_record(like) else self._classes
        kind: Any = classes[known_word(place, label, classes, "class")]
        return kind[data["value"]] if issubclass(kind, Enum) else self._read_object(kind, data["has"], like, place)
