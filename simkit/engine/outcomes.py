"""Every way that a plan can go, with its chance.

Each roll splits the rows by its faces, and rows merge again as soon as nothing that is still needed tells them apart.
The starting rows are told apart only by what the steps so far have read, so a run of rolls that reads little of a
position is worked out once for all the positions that agree on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray

from simkit.engine.graph import Node
from simkit.engine.grouping import Packing, ranges
from simkit.engine.kernels import Column, Escaped, measured, spread, taken, truth
from simkit.engine.memory import Memory
from simkit.engine.plan import Branch, Step, weight_of
from simkit.engine.running import Rows, Values, blank, run_step
from simkit.errors import TooLarge
from simkit.model import Array

NEGLIGIBLE = 1e-16
_MOST_CELLS = 40_000_000
_STEP_WORK = 1000


class Budget:
    """Work that may still be done, in units of about 10 ns. Unlike time, it gives every machine one verdict."""

    def __init__(self, work: float, hasty: bool = False) -> None:
        """If `hasty`, sampling would do as well, so an outlay that promises to be too large is not made."""
        self.left, self.hasty = work, hasty

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise TooLarge("it has too many distinct positions")


class Overflow(TooLarge):
    """These rows have too many outcomes to hold at once. Fewer at a time may fit."""


@dataclass
class Outcomes:
    """A row for each way that it can go, sorted by the starting row. `cut` marks those that lost a negligible way."""

    origin: Array
    chance: Array
    columns: list[Column]
    cut: Array


def grouped(arrays: Sequence[Array], size: int) -> tuple[Array, Array]:
    """Each row's group of equal rows, and one row of each group. Groups are in sorted order."""
    lines = [line for array in arrays for line in (array if array.ndim > 1 else [array])]
    if not lines:
        return np.zeros(size, np.intp), np.zeros(1, np.intp)
    distinct, which = Packing(lines).distinct()
    one = np.empty(len(distinct), np.intp)
    one[which] = np.arange(size)
    return which, one


def arrays_of(columns: Any) -> list[Array]:
    return [column[0] for column in columns if type(column[0]) is ndarray]


class _Ways:
    """The ways so far. Starting rows fall into classes, and each way belongs to a class.

    `known` holds what is the same on all ways, by starting row; `rolled` holds the rest, by way.
    """

    def __init__(self, known: Values, mass: Array, memory: Memory, budget: Budget, dice: Any) -> None:
        self.known, self.rolled, self.mass = known, dict[Node, Any](), mass
        self.memory, self.budget, self.dice = memory, budget, dice
        self.class_of, self.example = np.zeros(len(mass), np.intp), np.zeros(1, np.intp)
        self.owner, self.chance = np.zeros(1, np.intp), np.ones(1)
        self.cut = np.zeros(len(mass), bool)
        self._read: set[Node] = set()
        self._may_merge = False

    def follow(self, step: Any) -> None:
        if not step.rolls and not any(node in self.rolled for node in step.inputs):
            self.budget.spend(_work(step, len(self.mass)))
            run_step(step, self.known, Rows(len(self.mass), self.memory))
        else:
            if step.rolls:
                self.merge()
            self._tell_apart([node for node in step.inputs if node not in self.rolled and node not in self._read])
            values = {node: self._by_way(node) for node in step.inputs}
            self.budget.spend(_work(step, len(self.chance)))
            if not step.rolls:
                run_step(step, values, Rows(len(self.chance), self.memory))
            for node in step.dead:
                self._may_merge |= self.rolled.pop(node, None) is not None
            if step.rolls:
                values = self._branch(step, values) if type(step) is Branch else self._roll(step, values)
            for node in step.outputs if type(step) is Branch else [step.node]:
                is_fixed = type(values[node]) is tuple and type(values[node][0]) is not ndarray
                (self.known if is_fixed else self.rolled)[node] = values[node]
        for node in step.dead:
            self.known.pop(node, None)

    def _by_way(self, node: Node) -> Any:
        if node in self.rolled:
            return self.rolled[node]
        column = self.known[node]
        return taken(taken(column, self.example), self.owner) if type(column[0]) is ndarray else column

    def _keep(self, rows: Array) -> None:
        if len(rows) * (len(self.rolled) + 6) > _MOST_CELLS:
            raise Overflow("one of its turns can go too many ways")
        self.budget.spend(_STEP_WORK + len(rows) * (len(self.rolled) + 6) / 4)
        self.owner, self.chance = self.owner.take(rows), self.chance.take(rows)
        self.rolled = {node: taken(column, rows) for node, column in self.rolled.items()}

    def _repeat(self, counts: Array) -> None:
        if counts.sum() * (len(self.rolled) + 6) > _MOST_CELLS:
            raise Overflow("one of its turns can go too many ways")
        self._keep(np.arange(len(counts)).repeat(counts))

    def merge(self) -> None:
        if self._may_merge and len(self.chance) > 1:
            self.budget.spend(_STEP_WORK * 4 + 2 * len(self.chance))
            which, one = grouped([self.owner, *arrays_of(self.rolled.values())], len(self.chance))
            chance = np.bincount(which, self.chance)
            self._keep(one)
            self.chance = chance
        self._may_merge = False

    def _ways_of(self, classes: Array) -> tuple[Array, Array]:
        """For each of these classes its number of ways, and all those ways end to end."""
        counts = np.bincount(self.owner, minlength=len(self.example))
        first, counts = (counts.cumsum() - counts).take(classes), counts.take(classes)
        if counts.sum() * (len(self.rolled) + 6) > _MOST_CELLS:
            raise Overflow("one of its turns can go too many ways")
        return counts, ranges(first, counts)

    def _tell_apart(self, nodes: list[Node]) -> None:
        self._read.update(nodes)
        arrays = arrays_of(self.known[node] for node in nodes)
        if not arrays or len(self.example) == len(self.mass):
            return
        self.budget.spend(_STEP_WORK * 3 + 2 * len(self.mass))
        class_of, example = grouped([self.class_of, *arrays], len(self.mass))
        if len(example) > len(self.example):
            self.merge()
            counts, rows = self._ways_of(self.class_of.take(example))
            self._keep(rows)
            self.owner, self.class_of, self.example = np.arange(len(example)).repeat(counts), class_of, example

    def _weights(self) -> Array:
        return np.bincount(self.class_of, self.mass).take(self.owner) * self.chance

    def _mark_cut(self, ways: Array) -> None:
        if ways.any():
            self.cut |= np.bincount(self.owner[ways], minlength=len(self.example)).take(self.class_of) > 0

    def _roll(self, step: Step, values: Values) -> Values:
        size, columns = len(self.chance), [node.column or values[node] for node in step.node.args[1:]]
        if step.node.op == "batched":
            raise Escaped(None)
        if step.node.op == "among":
            counts = np.stack([spread(column, size) for column in columns], axis=1).astype(float)
            ways, face = counts.nonzero()
            self._keep(ways)
            self.chance *= counts[ways, face] / counts.sum(axis=1).take(ways)
            result = measured(face)
        else:
            row, die = self.dice(step, columns, Rows(size, self.memory), self.budget)
            die = np.broadcast_to(die, size)
            self._mark_cut(row.folded.take(die))
            self._repeat(counts := row.count.take(die))
            face = ranges(row.first.take(die), counts)
            self.chance *= row.chances.take(face)
            result = row.result(face)
        if (negligible := self._weights() < NEGLIGIBLE).any():
            self._mark_cut(negligible)
            self._keep(kept := (~negligible).nonzero()[0])
            result = taken(result, kept)
        return {step.node: result}

    def _branch(self, branch: Branch, values: Values) -> Values:
        size = len(self.chance)
        chosen = truth(spread(values[branch.condition], size)).nonzero()[0]
        if not len(chosen):
            return {node: blank(node, size) for node in branch.outputs}
        reads = {node: taken(values[node], chosen) for node in branch.reads}
        case, one = grouped(arrays_of(reads.values()), len(chosen))
        mass = np.bincount(case, self._weights().take(chosen))
        reads = {node: measured(taken(column, one)[0]) for node, column in reads.items()}
        inner = outcomes(branch, reads, mass, self.memory, self.budget, self.dice)
        per_case, cut = np.bincount(inner.origin, minlength=len(one)), np.zeros(size, bool)
        cut[chosen] = inner.cut.take(case)
        self._mark_cut(cut)
        # The ways that pass the branch by get one more outcome, which is blank and certain.
        first, counts = np.full(size, len(inner.origin)), np.ones(size, np.intp)
        first[chosen], counts[chosen] = (per_case.cumsum() - per_case).take(case), per_case.take(case)
        self._repeat(counts)
        rows = ranges(first, counts)
        self.chance *= np.append(inner.chance, 1).take(rows)
        return {node: taken(_padded(column), rows) for node, column in zip(branch.outputs, inner.columns, strict=True)}

    def finished(self, outputs: Sequence[Node]) -> Outcomes:
        self.merge()
        counts, rows = self._ways_of(self.class_of)
        self._keep(rows)
        origin = np.arange(len(counts)).repeat(counts)
        columns = [node.column or self.rolled.get(node) or taken(self.known[node], origin) for node in outputs]
        return Outcomes(origin, self.chance, columns, self.cut)


def _work(step: Any, rows: int) -> float:
    weight = 1 if step.rolls else step.weight if type(step) is Branch else weight_of(step.node)
    return _STEP_WORK / 3 + weight * (30 + rows / 100)


def _padded(column: Column) -> Column:
    data, low, high = column
    if type(data) is not ndarray:
        return column
    return np.concatenate([data, np.zeros((*data.shape[:-1], 1), data.dtype)], axis=-1), min(low, 0), max(high, 0)


def outcomes(plan: Branch, known: Values, mass: Array, memory: Memory, budget: Budget, dice: Any) -> Outcomes:
    """`mass` is the most chance that each starting row has. `dice` gives a roll's dice, and each row's among them."""
    ways = _Ways(known, mass, memory, budget, dice)
    for step in plan.steps:
        ways.follow(step)
        if not len(ways.chance):
            return Outcomes(ways.owner, ways.chance, [blank(node, 0) for node in plan.outputs], ways.cut)
    return ways.finished(plan.outputs)
