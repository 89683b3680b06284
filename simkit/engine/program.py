"""One game, or several that differ only in numbers, in the form that the drivers run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np

from simkit.dice import Recipe
from simkit.dice.die import TAIL
from simkit.dice.family import JOBS_DICE
from simkit.engine.array_machine import ArrayMachine, Dependence
from simkit.engine.chain import Chain
from simkit.engine.dice_tables import Faces
from simkit.engine.kernels import Escaped
from simkit.engine.memory import Learnt, Memory, Replanned
from simkit.engine.outcomes import Budget
from simkit.engine.plain_machine import PlainMachine
from simkit.engine.snapshots import Length, Machine, Snapshot
from simkit.engine.stacking import stackable_groups
from simkit.engine.throwing import COMPOUND_WORK, HugeCompound, as_dice
from simkit.engine.tracing.games import TracedGame
from simkit.engine.tracing.interpreter import TooLong
from simkit.engine.tracing.values import Unreadable
from simkit.engine.trial import DrawnRoll, Referee
from simkit.errors import InputError, TooLarge
from simkit.model import UNFINISHED, Array, Game, Measure, turns
from simkit.plain.copies import frozen

MOST_TURNS = 1_000_000
_MOST_LESSONS, _LONG_TURN = 300, 1500
_AT_ONCE = 256


def new_memory() -> Memory:
    return Memory(_solved)


class Program:
    """The `games` are its points. They come from one of `stackable_groups`."""

    def __init__(self, games: Game | Sequence[Game], memory: Memory | None = None) -> None:
        self.games = games if isinstance(games, Sequence) else [games]
        self.first, self.points, self.memory = self.games[0], len(self.games), memory or new_memory()
        limit = turns.turns_left(self.first)
        self.length = Length(int(self.first.turn_cap() if limit is None else limit), limit is None)
        if not 0 <= self.length.last_turn <= MOST_TURNS:
            raise InputError(f"A game lasts from 0 to {MOST_TURNS:,} turns, not {self.length.last_turn:,}. Shorten it.")
        self.unreadable = ""
        """Why the rules could not be read at all, if they could not."""
        self._machines: dict[Any, Any] = {}
        self._alone: dict[int, Program] = {}
        self._lessons = 0

    def alone(self, point: int) -> Program:
        if point not in self._alone:
            self._alone[point] = Program(self.games[point], self.memory)
        return self._alone[point]

    @cached_property
    def yes_no(self) -> list[str]:
        return yes_no_measures(self.first)

    @cached_property
    def traced(self) -> TracedGame | None:
        Referee(self.first, self.memory).start()  # a fault in start() is told as any other
        if self._lessons > _MOST_LESSONS:
            self.unreadable = "its values keep changing their type"
            return None
        try:
            traced = TracedGame(self.games, self.memory)
        except (Unreadable, TooLong, RecursionError) as error:
            self.unreadable = str(error) if isinstance(error, Unreadable) else "a turn is too long to read"
            return None
        # A number that sizes a table is far cheaper when it is known, so such points are played one by one.
        alone = self.alone(0).traced if self.points > 1 and len(traced.turn.nodes) > 10 * _LONG_TURN else None
        if alone and len(traced.turn.nodes) > 4 * len(alone.turn.nodes):
            self.unreadable = "its points differ too much to share a turn"
            return None
        return traced

    @property
    def is_long(self) -> bool:
        """Whether its turn has proved long to read."""
        return (traced := vars(self).get("traced")) is not None and len(traced.turn.nodes) > _LONG_TURN

    def dependence(self, exact: bool) -> Dependence:
        """Raises `Escaped` if the rules cannot be read."""
        if self.traced is None:
            raise Escaped(None)
        if exact not in self._machines:
            self._machines[exact] = Dependence(self.traced, exact)
        return self._machines[exact]

    def machine(self, names: Sequence[str], exact: bool, plain: bool = False) -> Machine:
        names = tuple(name for name in names if name != UNFINISHED)
        if plain:
            return PlainMachine(self.first, self.memory, names)
        if (names, exact) not in self._machines:
            self._machines[names, exact] = ArrayMachine(self.dependence(exact), self.memory, names)
        return self._machines[names, exact]

    def run[T](self, action: Callable[[], T]) -> T:
        """Do something with the machines, from the start again whenever that shows a hint to be too narrow."""
        while True:
            try:
                with self._playing():
                    return action()
            except Replanned:
                self._machines = {key: made for key, made in self._machines.items() if isinstance(made, Dependence)}
            except Learnt:
                self._lessons += 1
                self._machines.clear()
                vars(self).pop("traced", None)
            except HugeCompound:
                if self.points == 1:
                    raise
                self._machines.clear()
                self.traced = None  # with a point's own numbers known, the compound may be small

    @contextmanager
    def _playing(self) -> Iterator[None]:
        token = JOBS_DICE.set(self.memory.dice)
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            JOBS_DICE.reset(token)

    def typed(self, snapshot: Snapshot) -> Snapshot:
        """A measure is a yes or no in all trials, or in none."""
        for name, values in snapshot.values.items():
            is_yes_no = name == UNFINISHED or name in self.yes_no
            if is_yes_no != (values.dtype == bool) and not (is_yes_no and ((values != 0) & (values != 1)).any()):
                snapshot.values[name] = values.astype(bool if is_yes_no else np.int8)
        return snapshot

    def solved(
        self, names: Sequence[str], budget: Budget, every_turn: bool = False, rehearse: Callable[[], Any] = tuple
    ) -> tuple[list[Snapshot], Array]:
        """The exact endings, and by point whether something negligible was left out."""
        allowed = budget.left

        def flow(plain: bool) -> tuple[list[Snapshot], Array]:
            budget.left = allowed  # a verdict must not depend on the hints that earlier jobs left
            chain = Chain(self.machine(names, True, plain), self.length, self.points, budget)
            return list(map(self.typed, chain.flow(every_turn))), chain.truncated

        with suppress(Escaped):
            return self.run(lambda: flow(False))
        rehearse()  # a fault in a rule shows far sooner in a few trials than on the slow way to an exact answer
        if self.points == 1:
            return self.run(lambda: flow(True))
        budget.left, found = (
            allowed,
            [self.alone(point).solved(names, budget, every_turn) for point in range(self.points)],
        )
        for point, (snapshots, _) in enumerate(found):
            for snapshot in snapshots:
                snapshot.point = np.full(len(snapshot.point), point)
        return [snapshot for snapshots, _ in found for snapshot in snapshots], np.concatenate([cut for _, cut in found])


def _solved(recipes: Sequence[Recipe], memory: Memory) -> list[Faces]:
    """The die of each compound. Those that differ only in numbers are solved side by side."""
    keys = list(map(frozen, recipes))
    missing = {key: recipe for key, recipe in zip(keys, recipes, strict=True) if key not in memory.dice}
    for recipe in list(missing.values()):
        for arguments in recipe.maker.ahead(*recipe.arguments) if getattr(recipe.maker, "ahead", None) else ():
            if (key := frozen(later := Recipe(recipe.maker, tuple(arguments)))) not in memory.dice:
                missing.setdefault(key, later)
    wanted = list(missing.items())
    games = [recipe.maker.game(recipe.arguments) for _, recipe in wanted]
    for group in stackable_groups(games, [recipe.maker for _, recipe in wanted]):
        for low in range(0, len(group), _AT_ONCE):
            these = group[low : low + _AT_ONCE]
            dice = _dice([games[index] for index in these], wanted[these[0]][1].maker, memory)
            memory.dice.update(zip((wanted[index][0] for index in these), dice, strict=True))
    return [memory.dice[key] for key in keys]


def _dice(games: Sequence[Game], maker: Any, memory: Memory) -> list[Faces]:
    try:
        ends, cut = Program(games, memory).solved(maker.parts, Budget(COMPOUND_WORK))
    except TooLarge as error:
        if len(games) == 1:
            raise InputError(f"Cannot make {maker.rule.__name__} one die: {error}. Use smaller numbers.") from None
        return _dice(games[: len(games) // 2], maker, memory) + _dice(games[len(games) // 2 :], maker, memory)
    weight, point = np.concatenate([end.weight for end in ends]), np.concatenate([end.point for end in ends])
    unfinished, *parts = (np.concatenate([end.values[name] for end in ends]) for name in (UNFINISHED, *maker.parts))
    if not len(ends) or weight[unfinished].sum() > TAIL:
        raise InputError(f"Cannot make {maker.rule.__name__} one die: it may never end. Give it a turn limit.")
    if any(part.dtype.kind == "f" for part in parts):
        raise InputError(f"The parts of {maker.rule.__name__} must be whole numbers. Round them, or count tenths.")
    return as_dice(point, [part.astype(np.int64) for part in parts], weight, cut)


def yes_no_measures(game: Game) -> list[str]:
    """The names of the measures that are a yes or a no, in their declared order."""
    measures, referee = game.measures(), Referee(game, new_memory())
    if not (isinstance(measures, Mapping) and measures and all(isinstance(m, Measure) for m in measures.values())):
        raise InputError("measures() must return at least one sk.Measure by name, as in {'heat': sk.Measure('Heat')}.")
    position, played = referee.start(), 0
    try:
        values = referee.measured(list(measures), position, played)
    except Exception:  # some measures have no value before the game is over
        referee.trial, last_turn = 0, Program(game).length.last_turn
        while played < last_turn and not referee.is_done(position, played):
            position, played = referee.turn(position, played, DrawnRoll(referee.memory, 0, 0, played)), played + 1
        values = referee.measured(list(measures), position, played)
    return [name for name, value in zip(measures, values, strict=True) if type(value) is bool]
