"""Every situation that some way of playing reaches, and where each option leads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
lazy from scipy import sparse

from simkit.engine.array_machine import ArrayMachine
from simkit.engine.cases import Escaped
from simkit.engine.counts import never_as_infinity
from simkit.engine.deciding.aims import Objective, slope
from simkit.engine.deciding.stages import Stage, stages_of
from simkit.engine.graph import Kind
from simkit.engine.grouping import runs
from simkit.engine.kernels import Column, constant, measured, spread, taken, truth
from simkit.engine.outcomes import Budget, Outcomes, Overflow, grouped, outcomes
from simkit.engine.positions import Positions
from simkit.engine.program import Program
from simkit.engine.throwing import dice_of
from simkit.engine.tracing.games import TURNS
from simkit.errors import InputError, TooLarge
from simkit.model import UNFINISHED, Array
from simkit.model.players import MOST_OPTIONS

_MOST_CELLS, _MOST_LINKS, _MOST_STAGES = 70_000_000, 40_000_000, 120
_AT_ONCE = 1 << 16


@dataclass
class Block:
    """Situations of one layer, each with `count` options. An option is a row of `links`, into the next layer."""

    layer: int
    numbers: Array
    count: Array
    rival: Array
    label: Array
    """A word, or -1 where nothing is decided."""
    option: Array
    links: Any
    gains: Array
    """By objective and option, what the counters add on average."""

    @property
    def first(self) -> Array:
        return self.count.cumsum() - self.count


@dataclass
class Layer:
    """The situations before one stage. `arrivals` hold keys, the situations that they stand for, and facts."""

    stage: Stage
    positions: Positions
    played: int = 0
    arrivals: list[list[Array]] = field(default_factory=list)


class Situations:
    """Layer 0 holds the positions between turns, and each later one the situations at a decision.

    A counter that only adds to the objectives is no part of a position, so a game may last any number of turns.
    """

    def __init__(self, program: Program, objectives: Sequence[Objective], budget: Budget) -> None:
        self.program, self.objectives, self._budget = program, objectives, budget
        self._names = list(dict.fromkeys(name for objective in objectives for name in objective.names))
        dependence = program.dependence(True)
        self._game, self._machine = dependence.game, ArrayMachine(dependence, program.memory, self._names)
        if self._game.turn.outputs is None:  # running it may widen a hint
            self._machine.outcomes(self._machine.start(np.zeros(1, np.intp)), 1, budget)
            raise Escaped(None)
        self._sources = [number for _, number in self._machine.sources]
        counters = [self._sources[place] for place in self._machine.carried]
        counters += [TURNS] * (program.length.open_ended and TURNS not in self._sources)
        slopes = {number: [self._slope(objective, number) for objective in objectives] for number in counters}
        self._slopes = {number: np.array(each) for number, each in slopes.items() if None not in each}
        self.kept = [number for number in dict.fromkeys([*self._sources, TURNS]) if number not in self._slopes]
        """The columns of the state that make up a position."""
        self.blocks: list[Block] = []
        self._links, self._cells, self._at_once = 0, 0, _AT_ONCE

    def _slope(self, objective: Objective, number: int) -> float | None:
        slopes = [slope(self._game.measure(name), number) for name in objective.names]
        return slopes[0] if objective.is_plain_measure else 0.0 if all(each == 0 for each in slopes) else None

    def explore(self) -> None:
        outputs: Any = self._game.turn.outputs
        self._fields = [number for number in self._sources if number != TURNS]
        ends = [outputs[number].args[1] if number in self._slopes else outputs[number] for number in self._fields]
        # Under a turn limit the turn belongs to every situation, whether or not a rule reads it.
        self._clock = int(TURNS in self.kept)
        self.layers = [Layer(stage, self._positions(stage)) for stage in stages_of(self._game.turn.nodes, ends)]
        if len(self.layers) > _MOST_STAGES:
            raise TooLarge("one of its turns holds too many decisions")
        start = dict(zip(self._sources, self._machine.start(np.zeros(1, np.intp)), strict=True)) | {TURNS: constant(0)}
        self.head_start = sum((each * start[n][0] for n, each in self._slopes.items()), np.zeros(len(self.objectives)))
        self.layers[0].positions.number([start[number] for number in self.kept], 1)
        self._ends: list[tuple[Array, Array]] = []
        costs = [np.inf]
        while self.layers[0].played < len(self.layers[0].positions):
            left = self._budget.left
            for place, layer in enumerate(self.layers):
                while layer.played < len(layer.positions):
                    numbers = np.arange(layer.played, min(len(layer.positions), layer.played + _AT_ONCE))
                    layer.played += len(numbers)
                    self._play(place, numbers)
            costs.append(left - self._budget.left)
            turns_left = min(self.program.length.last_turn + 1 - len(costs), 30)
            if costs[-1] > 2 * costs[-2] and costs[-1] * turns_left > 2 * self._budget.left:
                raise TooLarge("its positions multiply with every turn")
        self.over, self.worth = (np.concatenate(parts, axis=-1) for parts in zip(*self._ends, strict=True))

    def _positions(self, stage: Stage) -> Positions:
        if stage.decision is None:
            return Positions([n != TURNS and self._game.columns[n].kind >= Kind.NUMBER for n in self.kept])
        return Positions([False] * (3 + self._clock) + [node.kind >= Kind.NUMBER for node in stage.held])

    def _play(self, place: int, numbers: Array) -> None:
        layer, size = self.layers[place], len(numbers)
        columns = layer.positions.columns(numbers)
        if place:
            label, count, rival = (spread(column, size) for column in columns[:3])
            clock, held = columns[3 : 3 + self._clock], columns[3 + self._clock :]
        else:
            state = dict.fromkeys(self._slopes, constant(0)) | dict(zip(self.kept, columns, strict=True))
            going = (~self._ended(state, size)).nonzero()[0]
            numbers, size = numbers.take(going), len(going)
            label, count, rival = np.full(size, -1), np.ones(size, int), np.zeros(size, bool)
            clock, held = (
                [taken(state[TURNS], going)] * self._clock,
                [taken(state[n.data], going) for n in layer.stage.held],
            )
        for part, ways in self._outcomes(layer, numbers, count.astype(np.intp), held):
            owner = np.arange(len(numbers))[part].repeat(count[part])
            links, gains = self._linked(place, ways, len(owner), [taken(taken(c, owner), ways.origin) for c in clock])
            option = np.zeros(len(owner), np.int32)
            if place:
                option[ways.origin] = ways.columns[-1][0]
            who = count[part].astype(np.intp), truth(rival[part]), label[part]
            self.blocks.append(Block(place, numbers[part], *who, option, links, gains))

    def _ended(self, state: dict[int, Column], size: int) -> Array:
        """Which of these positions end the game. Notes what each would be worth if it did."""
        columns, turns = [state[number] for number in self._sources], spread(state[TURNS], size)
        done = self._machine.done(columns, size)
        over = done | (turns >= self.program.length.last_turn)
        worth, rows = np.zeros((len(self.objectives), size)), over.nonzero()[0]
        if not self._clock:  # play that never ends is cut off wherever it stands
            rows = np.arange(size)
        if len(rows):
            try:
                worth[:, rows] = self._worth(columns, turns, done, rows)
            except Escaped:  # some measures have no value before the game is over
                if len(rows := over.nonzero()[0]):
                    worth[:, rows] = self._worth(columns, turns, done, rows)
        self._ends.append((over, worth))
        return over

    def _worth(self, columns: Sequence[Column], turns: Array, done: Array, rows: Array) -> Array:
        values = self._machine.read([taken(c, rows) for c in columns], np.zeros(len(rows), np.intp), turns.take(rows))
        measures = self.program.first.measures()
        values = {name: never_as_infinity(read) if measures[name].censored else read for name, read in values.items()}
        values[UNFINISHED] = ~done.take(rows) & self.program.length.open_ended
        worth = np.array([objective.worth(values) for objective in self.objectives], float)
        if not np.isfinite(worth).all():
            raise InputError("That measure has no mean, as some games never get there. Ask about a condition instead.")
        return worth

    def _outcomes(
        self, layer: Layer, numbers: Array, count: Array, held: Sequence[Column]
    ) -> Iterator[tuple[slice, Outcomes]]:
        """The outcomes of each option, for as many situations at a time as fit."""
        low, ends = 0, count.cumsum()
        while low < len(numbers):
            part = slice(low, max(low + 1, ends.searchsorted(ends[low] - count[low] + self._at_once, "right")))
            owner, place = runs(np.zeros_like(count[part]), count[part])
            self._budget.spend(20_000 + 4 * len(owner))
            values = {node: taken(column, owner + low) for node, column in zip(layer.stage.held, held, strict=True)}
            values[layer.stage.decision] = measured(numbers[part].take(owner) * MOST_OPTIONS + place)
            try:
                ways = outcomes(
                    layer.stage.plan, values, np.ones(len(owner)), self.program.memory, self._budget, dice_of
                )
            except Overflow:
                if part.stop == low + 1:
                    raise
                self._at_once = max(1, len(owner) // 4)
                continue
            yield part, ways
            low = part.stop

    def _linked(self, place: int, ways: Outcomes, options: int, clock: list[Column]) -> tuple[Any, Array]:
        size, gains = len(ways.origin), np.zeros((len(self.objectives), options))
        self._budget.spend(size * (8 + len(ways.columns)))
        following = self.layers[(place + 1) % len(self.layers)]
        known = len(following.positions)
        if following.stage.decision is not None:
            target = self._arrive(following, ways.columns, clock, size)
        else:
            state = dict(zip(self._fields, ways.columns, strict=False))
            state[TURNS] = measured(spread(clock[0], size).astype(np.int64) + 1) if clock else constant(1)
            target = following.positions.number([state[number] for number in self.kept], size)
            for number, each in self._slopes.items():
                gains += np.outer(each, np.bincount(ways.origin, ways.chance * state[number][0], options))
        self._budget.spend(40 * (len(following.positions) - known))
        ends = ways.origin.astype(np.int32), target.astype(np.int32)
        links = sparse.csr_array((ways.chance, ends), shape=(options, len(following.positions)))
        self._links += links.nnz
        self._cells += (len(following.positions) - known) * (12 + sum(n.length or 1 for n in following.stage.held))
        if self._links > _MOST_LINKS or self._cells > _MOST_CELLS:
            raise TooLarge("it has too many distinct positions")
        return links, gains

    def _arrive(self, layer: Layer, columns: Sequence[Column], clock: list[Column], size: int) -> Array:
        stage, facts = layer.stage, len(layer.stage.decision.data.facts)
        held, given = columns[: len(stage.held)], columns[len(stage.held) :][: len(stage.decision.args)]
        key, label, count, rival, *rest = (spread(column, size) for column in given)
        here = np.all([np.ones(size, bool), *map(truth, rest[facts:])], axis=0)
        if count.max(initial=0, where=here) > MOST_OPTIONS:
            raise TooLarge("one of its decisions has too many options")
        who = np.where(here, label, -1), np.where(here, count, 1), here & truth(rival)
        target = layer.positions.number([*map(measured, who), *clock, *stage.cleared(held, size)], size)
        if len(rows := here.nonzero()[0]):
            rows = rows.take(grouped([target.take(rows), key.take(rows)], len(rows))[1])
            layer.arrivals.append([column.take(rows) for column in (key, target, *rest[:facts])])
        return target
