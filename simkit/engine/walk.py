"""The fast path of simulation, for games with few distinct positions.

The rules are run once per likely position, which turns each roll into a table from position to position. A trial
then costs one look-up per roll. It uses the same random bits as `play`, so it is the very same trial, and one that
strays to a position outside the tables is simply handed to `play`.
"""

from dataclasses import dataclass

import numpy as np

from simkit.engine.chain import Chain
from simkit.engine.grouping import added_up
from simkit.engine.program import Program, Snapshot
from simkit.engine.split import Budget, split
from simkit.engine.streams import Trials, stream_key
from simkit.engine.table import Table
from simkit.errors import TooLarge
from simkit.model import Array

_TYPICAL_TURNS = 8


@dataclass
class _Hop:
    """One roll of the turn. Its nodes are the rows that make it, then the nodes at rest, which only pass through."""

    address: tuple[str, str, int]
    owner: Array
    upper: Array
    target: Array


class Walk:
    """Raises `TooLarge` when building the tables for `trials` trials of each point would take more than `work`."""

    def __init__(self, program: Program, trials: int, work: float) -> None:
        self.program = program
        chain = Chain(program, None, Budget(work))
        for _ in chain.flow(negligible=1e-3 / trials):
            pass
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
        self._starts, passing = node_of.take(chain.starts), np.arange(len(resting) + 1)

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
        self._hops = [(hop.address, Table(hop.owner, hop.upper, _narrow(hop.target), draws)) for hop in hops]

    def run(self, seed: int, trials: Trials, point: Array) -> tuple[Array, Array, Array]:
        """Each row's last node and turns played, and which row that is: they come in no special order."""
        program = self.program
        node, row = _narrow(self._starts).take(point), np.arange(len(point))
        turns = np.zeros(len(point), np.min_scalar_type(program.last_turn))
        ended: list[tuple[Array, ...]] = []
        for turn in range(program.last_turn):
            moving = node < np.int32(self._moving)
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
        return ~at_an_end & ((turns < self.program.last_turn) | (node == np.int32(len(self._position))))

    def snapshot(self, node: Array, turns: Array, weight: Array | None = None, trial: Array | None = None) -> Snapshot:
        position = self._position.take(node)
        unfinished = ~self._done.take(position) & self.program.open_ended
        values, point = self._positions.values(position), self._positions.point.take(position)
        return Snapshot(values, point, turns.astype(np.int64), unfinished, weight=weight, trial=trial)

    def endings(self, seed: int, trials: Trials, point: Array, merge: bool) -> tuple[Snapshot, Array]:
        """The endings, with equal ones merged if asked, and the rows that strayed."""
        node, turns, row = self.run(seed, trials, point)
        if merge:
            (last, lasted), weight = added_up([node, turns], None)
            kept = ~self.strayed(last, lasted)
            strays = row[:0] if kept.all() else row[self.strayed(node, turns)]
            return self.snapshot(last[kept], lasted[kept], weight[kept]), strays
        kept = ~self.strayed(node, turns)
        return self.snapshot(node[kept], turns[kept], trial=trials.numbers.take(row[kept])), row[~kept]


def _narrow(nodes: Array) -> Array:
    return nodes.astype(np.int16 if nodes.max() < 2**15 else np.int32)
