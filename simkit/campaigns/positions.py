"""A position: a game's state in its rulebook's words, as tables that can be saved, compared and edited."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from simkit.campaigns.values import BadValue, Place, Values, entries, known_word, wrong
from simkit.engine.program import new_memory
from simkit.engine.trial import Referee
from simkit.errors import InputError, unknown
from simkit.model import Model, Words
from simkit.model.state import fields
from simkit.plain.copies import frozen, thawed
from simkit.text import spelt

type Position = dict[str, Any]
HERE = "position"


class Positions:
    """Turns the frozen states of a game that has not begun into positions, and back."""

    def __init__(self, game: Model) -> None:
        self._state = Referee(game, new_memory()).start()
        self._like, self._values, self._words = fields(thawed(self._state)), Values(game), game.field_words()

    @cached_property
    def start(self) -> Position:
        return self.written(self._state)

    def written(self, state: Hashable) -> Position:
        position = {}
        for name, value in fields(thawed(state)).items():
            words = self._words.get(name, Words())
            data = _in_words(self._values.written(value, self._like[name]), words)
            is_named = words.places and isinstance(data, list) and len(data) == len(words.places)
            position[name] = dict(zip(words.places, data, strict=True)) if is_named else data
        return position

    def state(self, position: Mapping[str, Any]) -> Hashable:
        state = thawed(self._state)
        for name, data in entries((HERE,), position, self._like, self.start).items():
            place, words = (HERE, name), self._words.get(name, Words())
            if words.places and len(words.places) == len(self._like[name]):
                listed = entries(place, data, words.places).items()
                like = self._like[name][0]
                value = [self._values.read(_number(it, words, (*place, k)), like, (*place, k)) for k, it in listed]
            else:
                value = self._values.read(_number(data, words, place), self._like[name], place)
            vars(state)[name] = None  # or a number would fill a list
            try:
                setattr(state, name, value)
            except InputError:
                raise wrong(place, data, "whole numbers") from None
        return frozen(state)

    def lenient(self, position: Mapping[str, Any]) -> Hashable:
        """The state of a position from a game with other fields. Those that it lacks are as at the start."""
        return self.state({name: position.get(name, usual) for name, usual in self.start.items()})

    def edited(self, before: Position, after: Position) -> Position:
        """The position as simkit writes it, if what a person changed is legal. What play reached is not judged."""
        after = self.written(self.state(after))
        for place, old, new in differences(before, after):
            allowed = self._words.get(place[0], Words()).allowed
            if type(old) is int and type(new) is float and type(self._like[place[0]]) is not float:
                raise wrong((HERE, *place), new, "a whole number")
            if allowed and new not in allowed:
                if isinstance(allowed[0], str):
                    raise BadValue((HERE, *place), unknown("value", new, allowed, f"for {'.'.join(place)}"))
                span = f"a whole number from {allowed[0]} to {allowed[-1]:,}"
                raise wrong((HERE, *place), new, span if isinstance(allowed, range) else f"one of {spelt(allowed)}")
        return after


def _in_words(data: Any, words: Words) -> Any:
    if words.values and isinstance(data, list):
        return [_in_words(item, words) for item in data]
    return words.values[data] if type(data) is int and 0 <= data < len(words.values) else data


def _number(data: Any, words: Words, place: Place) -> Any:
    if words.values and isinstance(data, list):
        return [_number(item, words, place) for item in data]
    if words.values and not (type(data) is int and 0 <= data < len(words.values)):
        return words.values.index(known_word(place, data, words.values, "value"))
    return data


def differences(before: Any, after: Position, place: Place = ()) -> Iterator[tuple[Place, Any, Any]]:
    """Each value that differs, with what it was and what it is. A table whose keys differ counts as one value."""
    for key, new in after.items():
        old = before.get(key)
        if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
            yield from differences(old, new, (*place, key))
        elif repr(old) != repr(new):
            yield (*place, key), old, new


def changes(before: Position, after: Position) -> dict[str, Any]:
    """What is new, by dotted name."""
    return {".".join(place): new for place, _, new in differences(before, after)}


def located(position: Any, name: str, place: Place = (HERE,)) -> Place:
    """The keys that a dotted name stands for. A key may itself hold dots."""
    if not isinstance(position, dict):
        raise BadValue(place, f"{'.'.join(place[1:])} is one value, so it has no {name!r}. Set it whole.")
    with suppress(BadValue):
        return (known_word(place, name, position),)
    for key in sorted(position, key=len, reverse=True):
        if name.casefold().startswith(f"{key.casefold()}."):
            return key, *located(position[key], name[len(key) + 1 :], (*place, key))
    raise BadValue(place, unknown("name", name, position, f"in {'.'.join(place[1:]) or 'the position'}"))


def value_at(position: Any, place: Place) -> Any:
    return value_at(position[place[0]], place[1:]) if place else position


def with_value(position: Any, place: Place, value: Any) -> Any:
    return position | {place[0]: with_value(position.get(place[0]), place[1:], value)} if place else value


def changed(position: Position, news: Mapping[str, Any]) -> Position:
    """The position after `changes`."""
    for name, value in news.items():
        is_field = name in position or "." not in name
        position = with_value(position, (name,) if is_field else located(position, name), value)
    return position
