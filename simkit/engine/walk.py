"""The fast path of simulation, for games with few distinct positions.

The rules are run once per likely position, which turns each roll into a table from position to position. A trial
then costs one look-up per roll. It uses the same random bits as `play`, so it is the very same trial, and one that
strays to a position outside the tables is simply handed to `play`.
"""

from dataclasses import dataclass
from typing import Any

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
_STRAYS_PER_POSITION = 1e-3
_PILOT_STEP, _PILOT_WORK = 17, 200_000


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
        self._positions, self._done = chain.positions[0], chain.done()
        resting = np.setdiff1d(np.arange(len(self._positions)), sources[0], assume_unique=True)
        self._moving, self._position = len(sources[0]), np.concatenate([sources[0], resting])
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
                onward = np.append(node_of.take(targets[phase]), self._moving + passing)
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

    def run(self, seed: int, trials: Trials, point: Array) -> tuple[Array, Array, Array]:
        """Each row's last node and turns played, and which row that is: they come in no special order."""
        program = self.program
        node, row = self._starts.take(point), np.arange(len(point))
        turns = np.zeros(len(point), np.min_scalar_type(program.last_turn))
        ended: list[tuple[Array, ...]] = []
        for turn in range(program.last_turn):
            moving = node < self._moving
            count = np.count_nonzero(moving)
            if count == 0:
                break
            if count < 0.5 * len(node) and len(node) > 2000:
                stopped, going = (~moving).nonzero()[0], moving.nonzero()[0]
                ended.append((node.take(stopped), turns.take(stopped), row.take(stopped)))
                node, turns, row, trials = node.take(going), turns.take(going), row.take(going), trials.only(going)
                turns += 1
            else:
                turns += moving.view(np.uint8)
            if self._entry is not None:
                node = self._entry.take(node)
            for (phase, label, use), table in self._hops:
                node = table.draw(node, trials, stream_key(seed, turn, phase, label, use))
        if ended:
            node, turns, row = map(np.concatenate, zip(*ended, (node, turns, row), strict=True))
        return node, turns, row

    def strayed(self, node: Array, turns: Array) -> Array:
        """Which rows left the tables before their game ended."""
        at_an_end = np.append(self._done.take(self._position), False).take(node)
        return ~at_an_end & ((turns < self.program.last_turn) | (node == len(self._position)))

    def _snapshot(self, point: Array, node: Array, turns: Array, **rest: Any) -> Snapshot:
        position = self._position.take(node)
        unfinished = ~self._done.take(position) & self.program.open_ended
        return Snapshot(self._positions.values(position), point, turns.astype(np.int64), unfinished, **rest)

    def endings(self, seed: int, trials: Trials, point: Array, merge: bool) -> tuple[Snapshot, Array]:
        """The endings, with equal ones merged if asked, and the rows that strayed."""
        node, turns, row = self.run(seed, trials, point)
        if not merge:
            kept = ~self.strayed(node, turns)
            trial = trials.numbers.take(row[kept])
            return self._snapshot(point.take(row[kept]), node[kept], turns[kept], trial=trial), row[~kept]
        if trials.in_order:
            (last, lasted), weight = added_up([node, turns], None)
            points = np.full(len(last), point[0])
        else:
            (points, last, lasted), weight = added_up([point.take(row), node, turns], None)
        kept = ~self.strayed(last, lasted)
        strays = row[:0] if kept.all() else row[self.strayed(node, turns)]
        return self._snapshot(points[kept], last[kept], lasted[kept], weight=weight[kept]), strays
