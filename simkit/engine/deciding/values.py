"""What each situation is worth, by value iteration, and what a way of playing comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse import csgraph

from simkit.engine.deciding.situations import Block, Situations
from simkit.engine.outcomes import Budget
from simkit.model import Array

TIE = 1e-10  # above the tails that dice leave out
_SETTLED, _GONE = 1e-12, 1e-12
_BLOCK_WORK, _FEW_OPTIONS = 3000, 4
type Picks = list[Array]
"""By block, each situation's option."""


def _first_of(block: Block, marked: Array) -> Array:
    rows = marked.nonzero()[0]
    return rows.take(rows.searchsorted(block.first)) - block.first


class _Backup:
    """One block's step of value iteration. It runs hundreds of times, so all that stays the same is made once."""

    def __init__(self, block: Block, gains: Array, allowed: Array | None, worth: Sequence[Array]) -> None:
        self.block, self._here = block, worth[block.layer]
        self._after = worth[(block.layer + 1) % len(worth)][: block.links.shape[1]]
        self._side = np.where(block.rival, -1.0, 1.0) if block.rival.any() else None
        self._sides = None if self._side is None else self._side.repeat(block.count)
        gains = gains if self._sides is None else gains * self._sides
        gains = gains if allowed is None else np.where(allowed, gains, -np.inf)
        self._gains = gains if gains.any() else None
        most, self._first = block.count.max(), block.first
        few = range(most if most <= _FEW_OPTIONS else 0)
        self._places = [self._first + np.minimum(place, block.count - 1) for place in few]

    def options(self) -> Array:
        """Each option's worth to whoever chooses."""
        worth = self.block.links @ self._after
        if self._sides is not None:
            worth *= self._sides
        return worth if self._gains is None else worth + self._gains

    def highest(self, options: Array) -> Array:
        if len(options) == len(self._first):
            return options
        if not self._places:
            return np.maximum.reduceat(options, self._first)
        return reduce(np.maximum, (options.take(place, mode="wrap") for place in self._places))

    def __call__(self) -> None:
        best = self.highest(self.options())
        self._here[self.block.numbers] = best if self._side is None else best * self._side


class Values:
    """The worth of each situation for one objective, if both sides play best among the `allowed` options."""

    def __init__(
        self, game: Situations, aim: int, allowed: Sequence[Array] | None, budget: Budget, within: float = _SETTLED
    ) -> None:
        sign = game.objectives[aim].sign
        worth = [game.worth[aim] * sign, *(np.zeros(len(layer.positions)) for layer in game.layers[1:])]
        self._backups = [
            _Backup(block, sign * block.gains[aim], allowed[number] if allowed else None, worth)
            for number, block in enumerate(game.blocks)
        ]
        # Later positions go first, so one sweep settles a game that counts its turns.
        for _ in range(game.program.length.last_turn + 1):
            before = worth[0].copy()
            budget.spend(sum(_BLOCK_WORK + block.links.nnz / 3 for block in game.blocks))
            for backup in reversed(self._backups):
                backup()
            before -= worth[0]
            if max(before.max(), -before.min()) < within * max(1, abs(worth[0][0])):
                break
        self.value = float(worth[0][0] * sign + game.head_start[aim])

    def losses(self, number: int) -> Array:
        """What each option of a block gives away."""
        backup = self._backups[number]
        best = backup.highest(worth := backup.options()).repeat(backup.block.count)
        return np.where(best - worth > TIE * (0.1 + abs(best)), best - worth, 0.0)

    def best(self) -> list[Array]:
        """By block, which options give nothing away."""
        return [self.losses(number) == 0 for number in range(len(self._backups))]


def first_picks(game: Situations, allowed: Sequence[Array]) -> Picks:
    return [_first_of(block, marked) for block, marked in zip(game.blocks, allowed, strict=True)]


def onward_picks(game: Situations, allowed: Sequence[Array]) -> Picks:
    """Options that lead towards an end where they can: waiting for ever may seem as good as winning."""
    picks = first_picks(game, allowed)
    ends = [game.over.astype(float), *(np.zeros(len(layer.positions)) for layer in game.layers[1:])]
    while True:
        before = sum(map(np.sum, ends))
        for number, block in reversed(list(enumerate(game.blocks))):
            leads = (block.links @ ends[(block.layer + 1) % len(ends)][: block.links.shape[1]] > 0) & allowed[number]
            found = np.logical_or.reduceat(leads, block.first)
            new = found & (ends[block.layer][block.numbers] == 0)
            picks[number][new] = _first_of(block, leads | ~found.repeat(block.count))[new]
            ends[block.layer][block.numbers[new]] = 1
        if sum(map(np.sum, ends)) == before:
            return picks


@dataclass
class Course:
    """A way of playing: the first objective's mean, the chance of no end, and the visits to each situation."""

    value: float
    unfinished: float
    visits: list[Array]


def course(game: Situations, picks: Picks, budget: Budget) -> Course:
    """Follow the chances turn by turn, up to the game's last turn."""
    sizes = [len(layer.positions) for layer in game.layers]
    steps, gains = [], [np.zeros(size) for size in sizes]
    for block, pick in zip(game.blocks, picks, strict=True):
        rows = block.first + pick
        gains[block.layer][block.numbers] = block.gains[0].take(rows)
        links = block.links[rows].tocoo()
        steps.append((block.layer, links.data, links.col, block.numbers.take(links.row)))
    flows = [
        _joined([step[1:] for step in steps if step[0] == place], (sizes[(place + 1) % len(sizes)], size))
        for place, size in enumerate(sizes)
    ]
    turn = reduce(lambda before, flow: flow @ before, flows)
    reached = np.sort(csgraph.breadth_first_order(turn.T, 0, return_predecessors=False))
    turn, going = turn[reached][:, reached], (~game.over.take(reached)).astype(float)
    seen, mass = np.zeros(len(reached)), (reached == 0).astype(float)
    for _ in range(game.program.length.last_turn):
        if (mass * going).sum() < _GONE:
            break
        budget.spend(_BLOCK_WORK + turn.nnz / 4)
        seen += mass
        mass = turn @ mass
    visits = [np.bincount(reached, seen, sizes[0])]
    for flow in flows[:-1]:
        visits.append(flow @ visits[-1])
    value = (mass + seen * (1 - going)) @ game.worth[0].take(reached) + sum(map(np.dot, visits, gains, strict=True))
    return Course(float(value + game.head_start[0]), float(mass @ going), visits)


def _joined(parts: Sequence[Sequence[Array]], shape: tuple[int, int]) -> Any:
    if not parts:
        return sparse.csr_array(shape)
    chance, target, origin = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((chance, (target.astype(np.int32), origin.astype(np.int32))), shape=shape)
