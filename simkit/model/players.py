"""Ways to make a game's decisions. The engine reads this file as it reads a rule, so every driver obeys them alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simkit.model import turns
from simkit.model.base import Game, Phase
from simkit.model.measure import Measure
from simkit.model.roll import Roll
from simkit.model.state import State
from simkit.plain.digests import digest
from simkit.plain.rows import Row
from simkit.plain.running import as_rule

MOST_OPTIONS = 1 << 20
PLAIN_LISTS = (Row, list, tuple)


@dataclass(frozen=True)
class Following:
    """A game whose decisions are made by a policy."""

    game: Game
    policy: Any

    @property
    def _so_far(self) -> turns.SoFar:
        return turns.so_far(self.game)

    def seat(self, s: State, roll: Roll) -> None:
        roll.player = self.policy.player(s)

    def phases(self) -> Sequence[Phase]:
        return (self.seat, *as_rule(self.game.phases)())

    def start(self) -> Mapping[str, Any]:
        return as_rule(self.game.start)()

    def done(self, s: State) -> bool:
        return turns.is_done(self.game, s)

    def turn_limit(self) -> int | None:
        return self.game.turn_limit()

    def turn_cap(self) -> int:
        return self.game.turn_cap()

    def measures(self) -> Mapping[str, Measure]:
        return turns.measures_of(self.game)


@dataclass(frozen=True, eq=False)
class Table:
    """A choice for every situation. Situations are told apart by these `fields` of the state.

    If it `remembers`, they are also told apart by how the turn got there, since a rule may hold a die in a local.
    A code is a situation's number times `MOST_OPTIONS`, plus the place of its option. No `keys` asks for all options.
    """

    fields: tuple[str, ...]
    remembers: bool
    keys: Any = None
    codes: Any = None

    def player(self, s: State) -> TablePlayer:
        return TablePlayer(self, s)


def looked_up(table: Table, key: Any) -> Any:
    """The code of a key, or of an array of them. Where nothing is at stake there is none, and it is 0."""
    at = table.keys.searchsorted(key) % len(table.keys)
    return np.where(table.keys[at] == key, table.codes[at], 0)


class TablePlayer:
    def __init__(self, table: Table, s: State) -> None:
        self.table, self.s, self.code = table, s, 0
        self.trail = self.position() if table.remembers else 0

    def position(self) -> int:
        return digest([getattr(self.s, name) for name in self.table.fields])

    def saw(self, label: str, value: Any) -> None:
        if self.table.remembers:
            self.trail = digest((self.trail, label, value))

    def place(self, label: str, options: Sequence[Any], rival: bool) -> int:
        self.code = self.decide(digest((self.position(), self.trail, label)), label, len(options), rival)
        return min(self.code % MOST_OPTIONS, len(options) - 1)

    def decide(self, key: int, label: str, count: int, rival: bool) -> int:
        return int(looked_up(self.table, key))

    def took(self, place: int, choice: Any) -> None:
        self.name(choice)
        self.trail = self.code // MOST_OPTIONS * MOST_OPTIONS + place if self.table.remembers else self.trail + 1

    def name(self, choice: Any) -> None:
        """Tells the solver what an option is called."""


class Habit(NamedTuple):
    """At the decision `label`, take this option if the fact numbered `fact` lies from `low` to `high`.

    The option is a digest. Where the options are no plain list, but amounts, it is 1 for the most and -1 for the least.
    """

    label: str
    rival: bool
    option: float
    fact: int
    low: float
    high: float


class Habits(NamedTuple):
    """The last habit that applies decides. `paths` lead to facts in the state, and `dice` are labels of rolls."""

    habits: tuple[Habit, ...]
    paths: tuple[tuple[Any, ...], ...]
    dice: tuple[str, ...]

    def player(self, s: State) -> HabitPlayer:
        return HabitPlayer(self, s)


def fact_at(value: Any, path: tuple[Any, ...]) -> Any:
    """The digest at the end of these names, keys and places, or 0 where they lead nowhere."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step, 0)
        elif isinstance(value, PLAIN_LISTS):
            value = value[step] if step < len(value) else 0
        else:
            value = getattr(value, step, 0) if isinstance(step, str) else 0
    return digest(value)


class HabitPlayer:
    def __init__(self, policy: Habits, s: State) -> None:
        self.policy, self.s = policy, s
        self.totals = [0 for _ in policy.dice]

    def saw(self, label: str, value: Any) -> None:
        for number, known in enumerate(self.policy.dice):
            if known == label and isinstance(value, int):
                self.totals[number] += value

    def facts(self) -> list[Any]:
        """The first is always 0, for a habit with no condition."""
        return [0, *[fact_at(self.s, path) for path in self.policy.paths], *self.totals]

    def place(self, label: str, options: Sequence[Any], rival: bool) -> int:
        found, facts = 0, self.facts()
        for habit in self.policy.habits:
            if habit.label == label and habit.rival == bool(rival) and habit.low <= facts[habit.fact] <= habit.high:
                if isinstance(options, PLAIN_LISTS):
                    for place, option in enumerate(options):
                        found = place if digest(option) == habit.option else found
                else:
                    found = 0
                    for place in (min(1, len(options) - 1), len(options) - 1):
                        is_more = options[place] > options[found]
                        found = place if is_more == (habit.option > 0) else found
        return found

    def took(self, place: int, choice: Any) -> None:
        pass
