"""The fast path of simulation, for games with few distinct positions.

The rules are run once per likely position, which turns each roll into a table from position to position. A trial
then costs one look-up per roll. It uses the same random bits as `play`, so it is the very same trial, and one that
strays to a position outside the tables is simply handed to `play`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simkit.engine.chain import Chain
from simkit.engine.grouping import added_up
from simkit.engine.program import Program, Snapshot, Unshared
from simkit.engine.split import Budget, split
from simkit.engine.streams import Trials, stream_key
from simkit.engine.table import Table
from simkit.errors import TooLarge
from simkit.model import Array

_TYPICAL_TURNS = 8
_STRAYS_PER_POSITION = 2e-4
_PILOT_STEP, _PILOT_WORK = 17, 200_000
_COMPACT_BELOW, _WORTH_COMPACTING = 0.5, 2000
Endings = tuple[Array, ...]
"""Columns of point, node and turns, then the weight of merged rows or else the trial."""


@dataclass
class _Hop:
    """One roll of the turn. Its nodes are the rows that make it, then the nodes at rest, which only pass through."""

    address: tuple[str, str, int]
    owner: Array
    upper: Array
    target: Array


def _surveyed(program: Program, trials: float, work: float) -> Chain:
    """The likely positions. Points share them unless they differ in a number that a turn reads, as a start may not."""
    read: list[str] = []
    while True:
        shared, alike = program.sharing(read)
        kinds = np.unique(alike)
        try:
            # A sample of a large grid shows cheaply whether the whole will fit.
            for step in (_PILOT_STEP, 1) if len(kinds) >= 2 * _PILOT_STEP else (1,):
                chain = Chain(shared, None, Budget(work / step + _PILOT_WORK * (step > 1)), alike)
                chain.survey(chain.starts[np.isin(alike, kinds[step // 2 :: step])], _STRAYS_PER_POSITION / trials)
        except Unshared as unshared:
            read.append(unshared.args[0])
        else:
            return chain


class Walk:
    """Raises `TooLarge` when building the tables for `trials` trials of each point would take more than `work`."""

    def __init__(self, program: Program, trials: int, work: float) -> None:
        self.program = program
        chain = _surveyed(program, trials, work)
        phases = range(len(program.phase_names))
        sources = [chain.explored(phase) for phase in phases]
        if not all(map(len, sources)):
            raise TooLarge("nothing is rolled")
        leaves, targets = [], []
        for phase, source in enumerate(sources):
            here, there = chain.positions[phase], chain.positions[(phase + 1) % len(phases)]
            point = here.point.take(source)
            leaves.append(split(program, phase, here.state(source, {}), point, Budget(np.inf)))
            targets.append(there.number(leaves[-1].state, point.take(leaves[-1].origin)))

        # Between turns the nodes are the explored positions, then all the others, then one for strays.
        self._positions = chain.positions[0]
        resting = np.setdiff1d(np.arange(len(self._positions)), sources[0], assume_unique=True)
        self._moving, self._position = len(sources[0]), np.concatenate([sources[0], resting])
        self._done = np.append(chain.done().take(self._position), False)
        self._can_end = self._done.any()
        node_of = np.argsort(self._position)
        self._starts = node_of.take(chain.starts).astype(np.int32)
        passing = np.arange(len(resting) + 1)

        hops: list[_Hop] = []
        entry = np.arange(self._moving + len(passing))
        for phase in phases:
            nodes = len(sources[phase])
            for stage in leaves[phase].stages:
                if not isinstance(stage.use, int):
                    raise TooLarge("its trials repeat a label unevenly")
                owner, upper = np.append(stage.parent, nodes + passing), np.append(stage.upper, np.ones(len(passing)))
                hops.append(
                    _Hop((program.phase_names[phase], stage.label, stage.use), owner, upper, np.arange(len(owner)))
                )
                nodes = len(stage.parent)
            if phase == phases[-1]:
                stays = np.where(self._done[self._moving :], self._moving + passing, len(self._position))
                onward = np.append(node_of.take(targets[phase]), stays)
            else:
                following = sources[phase + 1]
                node = np.full(len(chain.positions[phase + 1]), len(following) + passing[-1])
                node[following] = np.arange(len(following))
                onward = np.append(node.take(targets[phase]), len(following) + passing)
            if hops:
                hops[-1].target = onward.take(hops[-1].target)
            else:
                entry = onward.take(entry)
        if not hops:
            raise TooLarge("nothing is rolled")
        self._entry = None if leaves[0].stages else entry
        draws = trials * program.points * min(program.last_turn, _TYPICAL_TURNS)
        self._hops = [(hop.address, Table(hop.owner, hop.upper, hop.target, draws)) for hop in hops]

    def _run(self, seed: int, trials: Trials, point: Array) -> tuple[Array, Array, Array | None]:
        """Each row's last node and turns played, and which row that is if their order changed."""
        last_turn = self.program.last_turn
        node: Array = np.full(len(point), self._starts[point[0]]) if trials.in_order else self._starts.take(point)
        turns = np.full(len(point), 0 if self._can_end else last_turn, np.min_scalar_type(last_turn))
        row, ended = None, []
        for turn in range(last_turn):
            if self._can_end:
                moving = node < self._moving
                count = np.count_nonzero(moving)
                if count == 0:
                    break
                turns += moving.view(np.uint8)
                if count < _COMPACT_BELOW * len(node) and len(node) > _WORTH_COMPACTING:
                    stopped, going = (~moving).nonzero()[0], moving.nonzero()[0]
                    ended.append(
                        (node.take(stopped), turns.take(stopped), stopped if row is None else row.take(stopped))
                    )
                    node, turns, trials = node.take(going), turns.take(going), trials.only(going)
                    row = going if row is None else row.take(going)
            if self._entry is not None:
                node = self._entry.take(node)
            for (phase, label, use), table in self._hops:
                node = table.draw(node, trials, stream_key(seed, turn, phase, label, use))
        if row is not None:
            node, turns, row = map(np.concatenate, zip(*ended, (node, turns, row), strict=True))
        return node, turns, row

    def _strayed(self, node: Array, turns: Array) -> Array:
        """Which rows left the tables before their game ended."""
        return ~self._done.take(node) & ((turns < self.program.last_turn) | (node == len(self._position)))

    def endings(self, seed: int, trials: Trials, point: Array, merge: bool) -> tuple[Endings, Array]:
        """The endings, with equal ones merged if asked, and the rows that strayed."""
        node, turns, row = self._run(seed, trials, point)
        if merge and trials.in_order:
            (last, lasted), extra = added_up([node, turns], None)
            columns = [np.full(len(last), point[0]), last, lasted]
        else:
            columns, extra = [_reordered(point, row), node, turns], _reordered(trials.numbers, row)
            if merge:
                columns, extra = added_up(columns, None)
        lost = self._strayed(columns[1], columns[2])
        if not lost.any():
            return (*columns, extra), np.zeros(0, np.intp)
        strays = _reordered(np.arange(len(point)), row)[self._strayed(node, turns)]
        return tuple(column[~lost] for column in (*columns, extra)), strays

    def snapshot(self, endings: Sequence[Endings], merge: bool) -> Snapshot:
        point, node, turns, extra = map(np.concatenate, zip(*endings, strict=True))
        if merge and self.program.points == 1:
            (point, node, turns), extra = added_up([point, node, turns], extra)
        values = self._positions.values(self._position.take(node))
        unfinished = ~self._done.take(node) & self.program.open_ended
        weight, trial = (extra, None) if merge else (None, extra)
        return Snapshot(values, point, turns.astype(np.int64), unfinished, weight=weight, trial=trial)


def _reordered(values: Array, row: Array | None) -> Array:
    return values if row is None else values.take(row)
