"""The rest of a game, as a model.

Its class extends the game's, and replaces no rule: `start` and `turn_limit` still tell of the whole game, since rules
may ask them. The engine finds the position in `_so_far`.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from simkit.campaigns.positions import Position, Positions, differences, value_at, with_value
from simkit.campaigns.values import BadValue, Place
from simkit.errors import InputError
from simkit.model import Model
from simkit.model.turns import SoFar, new_state, turns_left
from simkit.plain.copies import frozen
from simkit.text import spelt

type Course = Sequence[tuple[int, Mapping[str, Any]]]
"""For each entry of a log: the turns played by then, and its changes."""


class Resumed:
    """A variant that would have begun otherwise differs in that way now, unless play has since changed that value."""

    _game: ClassVar[type[Model]]
    _settings: ClassVar[dict[str, Any]]
    _house_rules: ClassVar[dict[str, Any]]
    _played: ClassVar[int]
    _position: ClassVar[Position]
    _course: ClassVar[Course]
    _began: ClassVar[Position]
    _states: ClassVar[tuple[Any, Any]]
    """`_began` and `_position`, frozen."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._house_rules = cls._house_rules | cls._settings

    def __init__(self, *ordered: Any, **values: Any) -> None:
        super().__init__(*ordered, **values)
        for name in values.keys() & self._began.keys() - self._settings.keys():
            if self._began[name] != self._position[name] and self._so_far.position == self._states[1]:
                raise self._too_late((name,))

    @cached_property
    def _so_far(self) -> SoFar:
        if frozen(new_state(self)) == self._states[0]:
            return SoFar(self._played, self._states[1])
        positions = Positions(unplayed(as_model(self)))
        position, passed = followed(self._position, self._began, positions.start)
        if passed:
            raise self._too_late(passed[0])
        return SoFar(self._played, positions.lenient(position))

    def _too_late(self, place: Place) -> InputError:
        name, now = ".".join(place), spelt(_value_or_none(self._position, place))
        return InputError(
            f"That setting changes how {name} began, and the campaign has since made it {now:.60}. "
            f"To try another position, copy the file and use: simkit set FILE {name}=..."
        )

    def check(self) -> None:
        super().check()  # type: ignore[misc]
        _ = self._so_far

    def remarks(self) -> Sequence[str]:
        turn, left = as_model(self).turn_name, turns_left(self)
        to_go = "" if left is None else f", with {'at most ' * (type(self).done is not Model.done)}{left} to go"  # type: ignore[attr-defined]
        said = f"This is the campaign from where it stands after {turn} {self._played}{to_go}."
        return [f"{said} Counts and durations include what has been played.", *super().remarks()]  # type: ignore[misc]


def as_model(rest: Any) -> Model:
    return rest


def _value_or_none(position: Position, place: Place) -> Any:
    try:
        return value_at(position, place)
    except KeyError, TypeError:
        return None


def followed(position: Position, began: Position, would_begin: Position) -> tuple[Position, list[Place]]:
    """The position with another start's values wherever play has changed nothing, and the places where it has."""
    passed = []
    for place, old, new in differences(began, would_begin):
        if old == _value_or_none(position, place):
            position = with_value(position, place, new)
        else:
            passed.append(place)
    return {name: position[name] for name in would_begin}, passed


def unplayed[M: Model](model: M) -> M:
    """The same rules, from their own start."""
    return model._game(**model._given) if isinstance(model, Resumed) else model


def resumed(game: Model, played: int, position: Position, course: Course) -> type[Model]:
    """The class of the rest of this game. Its defaults are the game's settings."""
    kind, positions = type(game), Positions(game)
    members = {
        "__module__": kind.__module__,
        "__qualname__": kind.__qualname__,
        "__doc__": kind.__doc__,
        "_game": kind,
        "_settings": dict(game._given),
        "_played": played,
        "_position": position,
        "_course": tuple(course),
        "_began": positions.start,
        "_states": (frozen(new_state(game)), positions.lenient(position)),
    }
    return type(kind.__name__, (Resumed, kind), members)


def beside(first: type[Model], second: type[Model]) -> type[Model]:
    """The second rulebook. If the first is a campaign, it takes over that position and the settings that it knows."""
    if not issubclass(first, Resumed) or issubclass(second, Resumed):
        return second
    own = first._game._house_rules
    known = second._declared.keys() - second._house_rules.keys()
    given = {name: it for name, it in first._house_rules.items() if name in known and own.get(name, ...) != it}
    game = second(**given)
    try:
        if Positions(game).start.keys() & first._position.keys():
            return resumed(game, first._played, first._position, first._course)
    except BadValue:
        pass
    raise InputError(f"{second.__name__} cannot go on from a position of {first.__name__}. Name a subclass of it.")
