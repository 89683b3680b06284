"""One game, or several that differ only in numbers, in the form that the drivers run."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from simkit.engine.grouping import distinct_rows
from simkit.engine.stacking import differences, whole_type
from simkit.errors import InputError
from simkit.model import UNFINISHED, Array, Game, Measure, Model, Roll, State, Tally
from simkit.model.state import arrays, fields, tallies

MOST_TURNS = 1_000_000
_LARGEST_VALUE = 10**14
_RESERVED_FIELDS = ("add", "only", "put", "turns")


@dataclass
class Snapshot:
    """Rows that have ended, or with `over` false are still in play. A row is one trial, or has a `weight`."""

    state: dict[str, Array]
    point: Array
    turns: Array
    unfinished: Array
    over: bool = True
    weight: Array | None = None
    trial: Array | None = None


def joined(snapshots: Sequence[Snapshot]) -> Snapshot:
    if len(snapshots) == 1:
        return snapshots[0]

    def join(name: str) -> Any:
        parts = [getattr(snapshot, name) for snapshot in snapshots]
        return None if parts[0] is None else np.concatenate(parts)

    state = {name: np.concatenate([s.state[name] for s in snapshots], axis=-1) for name in snapshots[0].state}
    return Snapshot(state, join("point"), join("turns"), join("unfinished"), True, join("weight"), join("trial"))


class Unshared(BaseException):
    """The rules read the parameter `args[0]`. Not an Exception, so that a rule's own handlers let it pass."""


class Program:
    """`points` variants of a game. `first` is point 0; `at(point)` is the game with each row's own numbers."""

    def __init__(self, first: Game, points: int = 1, at: Callable[[Array], Game] | None = None) -> None:
        self.first, self.points = first, points
        self.at = at or (lambda point: first)
        self.varied: dict[str, Array] = {}
        self.whole = whole_type(first.largest())
        limit = first.turn_limit()
        self.open_ended = limit is None
        self.last_turn = int(first.turn_cap() if limit is None else limit)
        if not 0 <= self.last_turn <= MOST_TURNS:
            raise InputError(f"A game lasts from 0 to {MOST_TURNS:,} turns, not {self.last_turn:,}. Shorten it.")
        seen: Counter[str] = Counter()
        self.phase_names = []
        for phase in first.phases():
            name = getattr(phase, "__name__", "")
            self.phase_names.append(f"{name}{seen[name] or ''}")
            seen[name] += 1

    @classmethod
    def of(cls, models: Sequence[Model]) -> Program:
        """Models of one of `stackable_groups`, as the points of one program."""
        program = cls(models[0], len(models))
        for name, values in differences(models).items():
            column = np.array(values)
            narrows = column.dtype.kind == "i" and (column.astype(program.whole) == column).all()
            program.varied[name] = column.astype(program.whole) if narrows else column
        if program.varied:
            program.at = partial(program._variant, program.varied)
        return program

    def _variant(self, readable: Collection[str], point: Array) -> Game:
        def look_up(name: str) -> Array:
            if name not in readable:
                raise Unshared(name)
            return self.varied[name].take(point)

        assert isinstance(self.first, Model)
        return self.first.with_look_up(self.varied, look_up)

    def sharing(self, read: Collection[str]) -> tuple[Program, Array]:
        """For each point, the first that has the same values of the parameters in `read`, and a program that raises
        `Unshared` if its rules read any other that varies. Such points play alike from the same position.
        """
        if not self.varied:
            return self, np.arange(self.points)
        shared = copy(self)
        shared._start, shared.at = self._start, partial(self._variant, read)
        _, kind = distinct_rows([np.zeros(self.points, bool), *(self.varied[name] for name in read)])
        return shared, np.unique(kind, return_index=True)[1].take(kind)

    @cached_property
    def _start(self) -> State:
        """The starting state with a row per point."""
        alone = self.first.start()
        together = self.at(np.arange(self.points)).start()
        plain: dict[str, Array] = {}
        counters: dict[str, Array | None] = {}
        for name, value in alone.items():
            if name in _RESERVED_FIELDS or name.startswith("_"):
                raise InputError(f"A state field cannot be called {name!r}: simkit uses it. Rename it in start().")
            is_tally = isinstance(value, Tally)
            one = np.asarray(value.start if is_tally else value)
            if one.dtype.kind not in "biuf":
                raise InputError(
                    f"start() gives {name}={value!r}. State holds numbers or True/False, or lists of them."
                )
            every = np.asarray(together[name].start if is_tally else together[name])
            every = every[..., None] if every.ndim == one.ndim else every
            kind = self.whole if one.dtype == np.int64 else one.dtype
            (counters if is_tally else plain)[name] = np.broadcast_to(every, (*one.shape, self.points)).astype(kind)
        return State(plain, counters)

    def start(self, point: Array) -> State:
        if self.points > 1:
            return self._start.only(point)
        return State(
            {name: array.repeat(len(point), axis=-1) for name, array in fields(self._start).items()},
            {name: arrays(self._start)[name].repeat(len(point), axis=-1) for name in tallies(self._start)},
        )

    @cached_property
    def row_bytes(self) -> int:
        return sum(array.nbytes for array in arrays(self._start).values()) // self.points

    def play_phase(self, game: Game, index: int, state: State, roll: Roll) -> State:
        returned = game.phases()[index](state, roll)
        if returned is not None and not isinstance(returned, State):
            raise InputError("A turn changes s (s.heat = ...) and returns nothing, or s. This one returned more.")
        state = state if returned is None else returned
        if self.whole is np.int64:
            _refuse_runaways(state)
        return state

    def done(self, game: Game, state: State, size: int) -> Array:
        done = np.asarray(game.done(state), bool)
        return done if done.shape == (size,) else np.full(size, done)

    def read(self, snapshot: Snapshot, names: Iterable[str]) -> dict[str, Array]:
        """The measures of each row."""
        measures = self.at(snapshot.point).measures()
        state = State({**snapshot.state, "turns": snapshot.turns})
        values = {}
        for name in names:
            value = snapshot.unfinished if name == UNFINISHED else _measured(name, measures[name], state)
            if value.shape not in ((), snapshot.point.shape) or value.dtype.kind not in "biuf":
                raise InputError(f"The measure {name!r} must give one number, or one yes or no, per trial.")
            if value.dtype.kind == "f" and np.isnan(value).any():
                raise InputError(f"The measure {name!r} is not a number in some trials. Does it divide zero by zero?")
            values[name] = np.broadcast_to(value, snapshot.point.shape)
        return values

    def opening(self) -> Snapshot:
        """Each point before its first turn."""
        nothing = np.zeros(self.points, np.int64)
        return Snapshot(arrays(self._start), np.arange(self.points), nothing, nothing.astype(bool))

    def tallies_read(self, names: Collection[str]) -> frozenset[str]:
        """The tallies that these measures depend on."""
        if not tallies(self._start):
            return frozenset()
        measures = self.first.measures()
        spy = _Spy({name: array[..., :1] for name, array in arrays(self._start).items()} | {"turns": np.zeros(1, int)})
        with np.errstate(all="ignore"):
            for name in set(names) - {UNFINISHED}:
                _measured(name, measures[name], spy)
        return frozenset(spy.seen & set(tallies(self._start)))


class _Spy:
    def __init__(self, values: dict[str, Array]) -> None:
        self._state, self.seen = State(values), set[str]()

    def __getattr__(self, name: str) -> Array:
        self.seen.add(name)
        return getattr(self._state, name)


def _measured(name: str, measure: Measure, state: Any) -> Array:
    return np.asarray(measure.read(state) if measure.read else getattr(state, name))


def yes_no_measures(game: Game) -> list[str]:
    """The names of the measures that are a yes or a no, in their declared order."""
    program, measures = Program(game), game.measures()
    if not (isinstance(measures, Mapping) and measures and all(isinstance(m, Measure) for m in measures.values())):
        raise InputError("measures() must return at least one sk.Measure by name, as in {'heat': sk.Measure('Heat')}.")
    state = State({**program.opening().state, "turns": np.zeros(1, int)})
    with np.errstate(all="ignore"):
        return [name for name, measure in measures.items() if _measured(name, measure, state).dtype == bool]


def _refuse_runaways(state: State) -> None:
    for name, array in arrays(state).items():
        if array.dtype == np.int64 and array.size and max(array.max(), -array.min()) > _LARGEST_VALUE:
            raise InputError(f"{name!r} grew past {_LARGEST_VALUE:.0e}. Cap it in the rule, or start it at 0.0.")
