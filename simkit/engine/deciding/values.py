"""What each situation is worth, by value iteration, and what a way of playing comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy import sparse

from simkit.engine.deciding.situations import Block, Situations
from simkit.engine.outcomes import Budget
from simkit.model import Array

TIE = 1e-10  # above the tails that dice leave out
_SETTLED, _GONE = 1e-12, 1e-12
_BLOCK_WORK = 3000
type Picks = list[Array]
"""By block, each situation's option."""


def _first_of(block: Block, marked: Array) -> Array:
    rows = marked.nonzero()[0]
    return rows.take(rows.searchsorted(block.first)) - block.first


class Values:
    """The worth of each situation for one objective, if both sides play best among the `allowed` options."""

    def __init__(self, game: Situations, aim: int, allowed: Sequence[Array] | None, budget: Budget) -> None:
        self._game, self._aim, self._sign = game, aim, game.objectives[aim].sign
        self._worth = [game.worth[aim] * self._sign, *(np.zeros(len(layer.positions)) for layer in game.layers[1:])]
        self._allowed = allowed
        self._sides = [np.where(b.rival, -1.0, 1.0) if b.rival.any() else None for b in game.blocks]
        self._firsts = [block.first for block in game.blocks]
        self._settle(budget)
        self.value = float(self._worth[0][0] * self._sign + game.head_start[aim])

    def _options(self, number: int) -> Array:
        """Each option's worth to whoever chooses."""
        block, side = self._game.blocks[number], self._sides[number]
        after = self._worth[(block.layer + 1) % len(self._worth)]
        worth = block.links @ after[: block.links.shape[1]] + self._sign * block.gains[self._aim]
        worth = worth if side is None else worth * side.repeat(block.count)
        return worth if self._allowed is None else np.where(self._allowed[number], worth, -np.inf)

    def _settle(self, budget: Budget) -> None:
        """Later positions go first, so one sweep settles a game in which none comes round again."""
        blocks = self._game.blocks
        for _ in range(self._game.program.length.last_turn + 1):
            moved = 0.0
            for number, block in reversed(list(enumerate(blocks))):
                budget.spend(_BLOCK_WORK + block.links.nnz / 3)
                best, side, worth = self._options(number), self._sides[number], self._worth[block.layer]
                best = np.maximum.reduceat(best, self._firsts[number]) if len(best) > len(block.count) else best
                best = best if side is None else best * side
                moved = max(moved, (abs(best - worth[block.numbers]) / (1 + abs(best))).max())
                worth[block.numbers] = best
            if moved < _SETTLED:
                return

    def losses(self, number: int) -> Array:
        """What each option of a block gives away."""
        worth, block = self._options(number), self._game.blocks[number]
        best = np.maximum.reduceat(worth, block.first).repeat(block.count)
        return np.where(best - worth > TIE * (1e-3 + abs(best)), best - worth, 0.0)

    def best(self) -> list[Array]:
        """By block, which options give nothing away."""
        return [self.losses(number) == 0 for number in range(len(self._game.blocks))]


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
    """What a way of playing gives: the first objective's mean, the chance of no end, and the visits to each situation."""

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
    visits, mass = [np.zeros(size) for size in sizes], np.zeros(sizes[0])
    mass[0], going = 1, (~game.over).astype(float)
    for _ in range(game.program.length.last_turn):
        if mass @ going < _GONE:
            break
        for flow, seen in zip(flows, visits, strict=True):
            budget.spend(_BLOCK_WORK + flow.nnz / 6)
            seen += mass
            mass = flow @ mass
    ended = mass + visits[0] * game.over
    value = game.head_start[0] + ended @ game.worth[0] + sum(map(np.dot, visits, gains))
    return Course(float(value), float(mass @ going), visits)


def _joined(parts: Sequence[Sequence[Array]], shape: tuple[int, int]) -> Any:
    if not parts:
        return sparse.csr_array(shape)
    chance, target, origin = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((chance, (target.astype(np.int32), origin.astype(np.int32))), shape=shape)
