"""Finding each row's die, and drawing from it."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import local
from typing import Any

import numpy as np
from numpy import ndarray

from simkit.dice import Die, Recipe
from simkit.dice.family import varies
from simkit.engine import kernels
from simkit.engine.cases import FAILED, Cases
from simkit.engine.dice_tables import DiceRow, Faces, as_die, faces_of
from simkit.engine.graph import Kind, Node
from simkit.engine.grouping import added_up
from simkit.engine.kernels import Column, Escaped, constant, measured, spread
from simkit.engine.memory import Memory, learn
from simkit.engine.outcomes import Budget, Overflow, outcomes
from simkit.engine.plan import Branch, Step, planned
from simkit.engine.running import Rows
from simkit.engine.streams import Trials, stream_key
from simkit.engine.tracing.paths import Escape
from simkit.engine.tracing.requests import Request
from simkit.engine.tracing.rolls import Procedure
from simkit.errors import InputError, TooLarge
from simkit.model import Array
from simkit.model.batches import Draw

COMPOUND_WORK = 3e9


class HugeCompound(InputError):
    """A compound goes too many ways to be made one die."""


BATCH_USES = 1 << 12
"""The rolls inside a turn's nth batched call count as uses from n times this, under a label of their own."""
_MOST_DICE, _MOST_FACES, _MOST_LASTING = 8192, 2_000_000, 64
_lasting = local()  # a Dask worker runs tasks in threads


class Stock:
    """The dice of one roll so far, by case."""

    def __init__(self) -> None:
        self.cases = Cases()
        self._places: dict[Faces, int] = {}
        self.row: Any = None

    def find(self, columns: Sequence[Column], active: Array | None, make: Any) -> tuple[DiceRow, Array | int]:
        if len(self.cases.known) > 50 * _MOST_DICE or (self.row and len(self.row.chances) > _MOST_FACES):
            self.__init__()  # type: ignore[misc]

        def solve(cases: list[tuple[Any, ...]]) -> list[int]:
            places = [FAILED if die is None else self._places.setdefault(die, len(self._places)) for die in make(cases)]
            if self._places and (self.row is None or len(self._places) > len(self.row.dice)):
                self.row = DiceRow(list(self._places), self.row.draws if self.row else 0)
            return places

        places = self.cases.numbers(columns, active, solve)
        return self.row, places


def dice_of(step: Step, columns: Sequence[Column], rows: Rows, _: Budget | None = None) -> tuple[DiceRow, Array | int]:
    """The dice of a roll, and each row's place among them."""
    throw, memory = step.node.data, rows.memory
    if isinstance(throw.die, Die):
        return faces_of(throw.die).alone, 0
    if step.held is None:
        plan = planned(throw.die.nodes, throw.die.outputs, True) if isinstance(throw.die, Procedure) else None
        step.held = _stock(throw.die, plan, memory), plan
    stock, plan = step.held

    def make(cases: list[tuple[Any, ...]]) -> Sequence[Faces | None]:
        if plan:
            return _solved(plan, cases, memory)
        dice = made([_attempted(throw.die, case, memory) for case in cases], memory)
        kinds = {Kind.BOOL if die.yes_no else Kind.INT for die in dice if die}
        if step.node.kind is not Kind.WHOLE and kinds - {step.node.kind}:
            raise learn(("die", throw.place), Kind.WHOLE if stock.row or len(kinds) > 1 else kinds.pop())
        return [die if die and len(die.parts) == throw.parts else None for die in dice]

    if plan:
        columns = [columns[throw.die.inputs.index(node)] for node in plan.reads]
    try:
        return stock.find(columns, rows.active, make)
    except Escaped as escaped:
        escaped.cause = escaped.cause or Escape(throw.place)
        raise


def _attempted(request: Request, case: Sequence[Any], memory: Memory) -> Any:
    try:
        die = request.answer(case, memory.words)
        return die if isinstance(die, Recipe) else as_die(die)
    except Exception:
        return None  # the plain trial will say why


def made(dice: Sequence[Any], memory: Memory) -> list[Faces | None]:
    solved = iter(memory.solve([die for die in dice if isinstance(die, Recipe)], memory))
    return [next(solved) if isinstance(die, Recipe) else die and faces_of(die) for die in dice]


def _stock(die: Any, plan: Branch | None, memory: Memory) -> Stock:
    """A compound that is the same step for step has the same dice, in any job."""
    if plan is None or (key := _structure(plan)) is None:
        return memory.calls.setdefault(die, Stock())
    stocks = vars(_lasting).setdefault("stocks", OrderedDict())
    memory.calls[die] = stocks[key] = stocks.pop(key, None) or Stock()
    if len(stocks) > _MOST_LASTING:
        stocks.popitem(last=False)
    return memory.calls[die]


def _structure(plan: Branch) -> Hashable | None:
    numbers: dict[Node, int] = {node: place for place, node in enumerate(plan.reads)}
    parts: list[Any] = [node.kind for node in plan.reads]

    def name(node: Node) -> Any:
        return repr(node.data) if node.column else numbers.setdefault(node, len(numbers))

    def describe(steps: Sequence[Any]) -> bool:
        for step in steps:
            if type(step) is Branch:
                parts.append(("if", name(step.condition), len(step.steps)))
                if not describe(step.steps):
                    return False
                continue
            node = step.node
            data = node.data.die if node.op == "roll" else node.data[0] if node.op == "request" else None
            if (
                node.op in ("batched", "part")
                or isinstance(data, Procedure)
                or (isinstance(data, Request) and not _is_lasting(data))
            ):
                return False
            if node.op == "request" and data.kind is None:  # type: ignore[union-attr]
                return False
            extra = node.data if node.op == "table" else data
            parts.append((node.op, node.kind, extra, tuple(map(name, node.args[step.rolls :])), name(node)))
        return True

    return (*parts, *map(name, plan.outputs)) if describe(plan.steps) else None


def _is_lasting(request: Request) -> bool:
    function = request.shape[2][0]
    if function[0] != "real" or type(function[1]) is not tuple or function[1][0] is not None:
        return False
    maker = function[1][1][1]
    module = getattr(maker, "__module__", None) or ""
    return (
        module.startswith(("simkit.", "builtins", "_operator", "math"))
        and not hasattr(maker, "parts")
        and request.is_self_contained()
    )


def _solved(plan: Branch, cases: list[tuple[Any, ...]], memory: Memory) -> list[Faces | None]:
    known = {
        node: measured(np.array(values)) for node, values in zip(plan.reads, zip(*cases, strict=True), strict=True)
    }
    try:
        found = outcomes(plan, known, np.ones(len(cases)), memory, Budget(COMPOUND_WORK), dice_of)
    except (Escaped, TooLarge) as error:
        if len(cases) > 1 and not (isinstance(error, TooLarge) and not isinstance(error, Overflow)):
            half = len(cases) // 2
            return _solved(plan, cases[:half], memory) + _solved(plan, cases[half:], memory)
        if isinstance(error, TooLarge):
            raise HugeCompound(f"Cannot make a compound one die: {error}. Use smaller numbers.") from None
        return [None]
    parts = [spread(column, len(found.origin)).astype(np.int64) for column in found.columns]
    return list(as_dice(found.origin, parts, found.chance, found.cut))


def as_dice(owner: Array, parts: Sequence[Array], chance: Array, cut: Array) -> list[Faces]:
    (owner, *parts), chance = added_up([owner, *parts], chance)
    bounds = owner.searchsorted(np.arange(len(cut) + 1)).tolist()
    return [
        Faces([part[low:high] for part in parts], chance[low:high], folded)
        for low, high, folded in zip(bounds, bounds[1:], cut.tolist(), strict=False)
    ]


@dataclass(frozen=True)
class Thrower:
    """The dice of some trials in one turn."""

    trials: Trials
    seed: int
    turn: int

    def only(self, rows: Array) -> Thrower:
        return replace(self, trials=self.trials.only(rows))

    def draw(self, row: DiceRow, die: Array | int, label: str, use: Any, rows: Rows) -> Column:
        use = use if type(use) is ndarray else int(use)
        return row.draw(die, self.trials, stream_key(self.seed, self.turn, label), use)

    def roll(self, step: Step, columns: Sequence[Column], rows: Rows) -> Column:
        return self.draw(*dice_of(step, columns[1:], rows), step.node.data.label, columns[0][0], rows)

    def among(self, step: Step, columns: Sequence[Column], rows: Rows) -> Column:
        bounds = [columns[1]]
        for column in columns[2:]:
            bounds.append(kernels.add(bounds[-1], column))
        stock = rows.memory.calls.setdefault("among", Stock())
        row, die = stock.find(bounds[-1:], rows.active, lambda cases: [one_of(total) for (total,) in cases])
        drawn, place = self.draw(row, die, step.node.data.label, columns[0][0], rows), constant(0)
        for bound in bounds[:-1]:
            place = kernels.add(place, kernels.KERNELS["ge"](drawn, bound))
        return place

    def for_batch(self, calls: Array, memory: Memory) -> Draw:
        uses: dict[str, Array] = {}

        def draw(label: str, die: Any, rows: Array) -> list[Array]:
            arguments = die.arguments if isinstance(die, Recipe) else ()
            fixed = tuple(... if varies(argument) else argument for argument in arguments)

            def make(cases: list[tuple[Any, ...]]) -> list[Faces | None]:
                lines = [[next(case) if each is ... else each for each in fixed] for case in map(iter, cases)]
                dice = [die.maker(*line) if arguments else die for line in lines]
                return made([each if isinstance(each, Recipe) else as_die(each) for each in dice], memory)

            stock = memory.calls.setdefault(
                ("batched", getattr(die, "maker", None) if arguments else die, fixed), Stock()
            )
            row, places = stock.find([measured(argument) for argument in arguments if varies(argument)], None, make)
            use = uses.setdefault(label, calls * BATCH_USES)
            drawn = self.only(rows).draw(row, places, f"{label} (batched)", use[rows], Rows(len(rows), memory))
            use[rows] += 1
            parts = (
                [drawn] if len(row.dice[0].parts) == 1 else [row.part(n, drawn) for n in range(len(row.dice[0].parts))]
            )
            return [spread(part, len(rows)) for part in parts]

        return draw


@lru_cache(maxsize=1024)
def one_of(total: int) -> Faces:
    """The die whose faces are 0 to `total` - 1."""
    return Faces([np.arange(total)], np.full(total, 1 / total), False)
