"""The solving driver. The rules run once per distinct position; chances then flow along the links that they gave."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simkit.engine.grouping import added_up, ranges
from simkit.engine.kernels import Column, constant, measured, spread, width
from simkit.engine.outcomes import NEGLIGIBLE, Budget, Overflow
from simkit.engine.pace import share_done
from simkit.engine.positions import Positions
from simkit.engine.snapshots import Length, Machine, Snapshot
from simkit.errors import TooLarge
from simkit.model import UNFINISHED, Array

_STEP_WORK = 6000
_NEARLY_ALL, _OVERRUN = 0.9, 1.5
_MOST_FLOWING = 250_000
_MOST_ROWS = 2_000_000
_MOST_POSITIONS = 1_200_000
_MOST_LINKS = 30_000_000


class Chain:
    """A game's positions and the links between them, found as chance reaches them.

    Counters travel beside the positions, so rules never run again for another count. Position p has the links
    `first[p]` to `first[p] + count[p]`; none means that it has not been played from yet.
    """

    def __init__(self, machine: Machine, length: Length, points: int, budget: Budget) -> None:
        self.machine, self.length, self.budget = machine, length, budget
        self.positions = Positions(self._own(machine.fractions))
        self.first: Array = np.zeros(0, np.intp)
        self.count: Array = np.zeros(0, np.intp)
        self.target, self.chance = np.zeros(0, np.int32), np.zeros(0)
        self._gains = [np.zeros(0, np.int64) for _ in machine.carried]
        self.done = np.zeros(0, bool)
        self._cut: Array = np.zeros(0, bool)
        self._at_once = 1 << 15
        self.truncated = np.zeros(points, bool)
        """By point: whether a folded tail or a negligible chance was left out, so that 0 may not mean never."""
        start = machine.start(np.arange(points))
        counters = [spread(start[place], points).astype(np.int64) for place in machine.carried]
        self.starts = [np.arange(points, dtype=np.int32), self._number(start, points), *counters]

    def _own(self, parts: Sequence[Any]) -> list[Any]:
        return [part for place, part in enumerate(parts) if place not in self.machine.carried]

    def columns(self, position: Array, counters: Sequence[Array] = ()) -> list[Column]:
        columns = self.positions.columns(position)
        for number, place in enumerate(self.machine.carried):
            columns.insert(place, measured(counters[number]) if counters else constant(0))
        return columns

    def _number(self, columns: Sequence[Column], size: int) -> Array:
        known, numbers = len(self.positions), self.positions.number(self._own(columns), size)
        if new := len(self.positions) - known:
            self.budget.spend(_STEP_WORK + 30 * new)
            self.done = np.append(self.done, self.machine.done(self.columns(np.arange(known, known + new)), new))
            self.first, self.count, self._cut = (np.pad(a, (0, new)) for a in (self.first, self.count, self._cut))
        return numbers.astype(np.int32)

    def flow(self, every_turn: bool = False) -> Iterator[Snapshot]:
        """The chance of each ending, which comes last. With `every_turn`, the rows still in play come first."""
        rows, mass = self.starts, np.ones(len(self.starts[0]))
        ended: list[list[Array]] = []
        for turn in range(self.length.last_turn + 1):
            done = self.done.take(rows[1])
            over = done | (turn == self.length.last_turn)
            if count := np.count_nonzero(over):
                unfinished = ~done[over] & self.length.open_ended
                ended.append([mass[over], np.full(count, turn), unfinished, *(column[over] for column in rows)])
            if count == len(mass):
                break
            kept = ~over & (mass >= NEGLIGIBLE)
            self.truncated[rows[0][~kept & ~over]] = True
            if not kept.all():
                rows, mass = [column[kept] for column in rows], mass[kept]
            if not len(mass):
                break
            if every_turn:
                yield self._snapshot(mass, np.full(len(mass), turn), np.zeros(len(mass), bool), *rows, over=False)
            share_done(
                max(turn / self.length.last_turn, np.log(mass.max()) / np.log(NEGLIGIBLE) * self.length.open_ended)
            )
            left, (rows, mass) = self.budget.left, self._step(rows, mass)
            is_lasting = (
                self.budget.hasty and not self.length.open_ended and mass.sum() > _NEARLY_ALL * len(self.truncated)
            )
            if is_lasting and (left - self.budget.left) * (self.length.last_turn - turn) > _OVERRUN * left:
                raise TooLarge("it has too many distinct positions")
        if ended:
            yield self._snapshot(*map(np.concatenate, zip(*ended, strict=True)))

    def _snapshot(self, mass: Array, turns: Array, unfinished: Array, *rows: Array, over: bool = True) -> Snapshot:
        point, position, *counters = rows
        values = self.machine.read(self.columns(position, counters), point, turns)
        return Snapshot(values | {UNFINISHED: unfinished}, point, turns, over, mass)

    def _step(self, rows: list[Array], mass: Array) -> tuple[list[Array], Array]:
        point, position, *counters = rows
        if not (count := self.count.take(position)).all():
            self.explore(np.unique(position[count == 0]))
            count = self.count.take(position)
        self.truncated[point[self._cut.take(position)]] = True
        total = int(count.sum())
        self.budget.spend(_STEP_WORK + total * (len(rows) - 1))
        is_plain = not counters and point[0] == point[-1]
        pieces, stride = [], max(1, len(mass) * _MOST_FLOWING // total)
        arrived = np.zeros(len(self.positions) * is_plain)
        for low in range(0, len(mass), stride):
            part = slice(low, low + stride)
            times = count[part]
            link = ranges(self.first.take(position[part]), times)
            flowing, target = (
                mass[part].repeat(times) * self.chance.take(link, mode="wrap"),
                self.target.take(link, mode="wrap"),
            )
            if is_plain:
                arrived += np.bincount(target, flowing, len(arrived))
                continue
            counts = [
                gain.take(link) + had[part].repeat(times) for had, gain in zip(counters, self._gains, strict=True)
            ]
            pieces.append(added_up([point[part].repeat(times), target, *counts], flowing))
            if sum(len(piece[1]) for piece in pieces) > _MOST_ROWS:
                pieces = [_total(pieces)]
                if len(pieces[0][1]) > _MOST_ROWS / 2:
                    raise TooLarge("it has too many distinct positions")
        if is_plain:
            (position,) = arrived.nonzero()
            return [np.full(len(position), point[0]), position], arrived.take(position)
        return _total(pieces)

    def explore(self, numbers: Array) -> None:
        """Find the links from these positions."""
        held, found = len(self.target), []
        while len(numbers):
            batch = numbers[: self._at_once]
            try:
                ways = self.machine.outcomes(self.columns(batch), len(batch), self.budget)
            except Overflow:
                if len(batch) == 1:
                    raise
                self._at_once = max(1, len(batch) // 4)
                continue
            numbers, size = numbers[len(batch) :], len(ways.origin)
            self.budget.spend(4 * size)
            target = self._number(ways.columns, size)
            gains = [spread(ways.columns[place], size) for place in self.machine.carried]
            for gain in gains:
                width(0, int(abs(gain.astype(np.int64)).max()) * self.length.last_turn)  # a count must not wrap
            (origin, *columns), chance = added_up([ways.origin, target, *gains], ways.chance)
            count = np.bincount(origin, minlength=len(batch))
            self.first[batch], self.count[batch], self._cut[batch] = held + count.cumsum() - count, count, ways.cut
            held += len(chance)
            found.append([chance, *columns])
            if len(self.positions) > _MOST_POSITIONS or held > _MOST_LINKS:
                raise TooLarge("it has too many distinct positions")
        merged = zip([self.chance, self.target, *self._gains], *found, strict=True)
        self.chance, self.target, *self._gains = map(np.concatenate, merged)


def _total(pieces: Sequence[tuple[list[Array], Array]]) -> tuple[list[Array], Array]:
    if len(pieces) == 1:
        return pieces[0]
    columns = [np.concatenate(parts) for parts in zip(*(piece[0] for piece in pieces), strict=True)]
    return added_up(columns, np.concatenate([piece[1] for piece in pieces]))
