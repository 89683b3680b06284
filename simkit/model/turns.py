"""How every driver calls a game's functions. The engine reads this file as it reads a rule."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from simkit.errors import InputError
from simkit.model.measure import Measure
from simkit.model.roll import Roll
from simkit.model.state import State
from simkit.plain.copies import thawed
from simkit.plain.running import as_rule


class SoFar(NamedTuple):
    """Where a campaign stands: the turns played, and its state, frozen. A game that has not begun has none."""

    turns: int = 0
    position: Hashable = None


def so_far(game: Any) -> SoFar:
    return getattr(game, "_so_far", SoFar())


def turns_left(game: Any) -> int | None:
    limit = game.turn_limit()
    return None if limit is None else max(0, limit - so_far(game).turns)


def new_state(game: Any) -> State:
    return State(as_rule(game.start)())


def starting_state(game: Any) -> State:
    position = so_far(game).position
    return new_state(game) if position is None else thawed(position)


def play_turn(game: Any, s: State, roll: Roll) -> None:
    for phase in as_rule(game.phases)():
        if isinstance(as_rule(phase)(s, roll), dict):
            raise InputError("A turn changes s (s.heat = ...) and returns nothing. This one returned a dict.")


def is_done(game: Any, s: State) -> bool:
    return bool(as_rule(game.done)(s))


def measures_of(game: Any) -> Any:
    return as_rule(game.measures)()


def measured(name: str, measure: Measure, s: State) -> Any:
    value = as_rule(measure.read)(s) if measure.read else getattr(s, name)
    if not isinstance(value, (int, float)):
        raise InputError(
            f"The measure {name!r} must give one number, or one yes or no, not {value!r}. "
            "Compare a word (s.season == 'winter'), or add up a list (sum(s.hp))."
        )
    if value != value:
        raise InputError(f"The measure {name!r} is not a number in some trials. Does it divide zero by zero?")
    return value
