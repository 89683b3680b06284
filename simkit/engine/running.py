"""Running a plan on columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy import ndarray

from simkit.engine import kernels
from simkit.engine.cases import FAILED, Cases
from simkit.engine.graph import LARGEST, Kind, Node, Place, kind_of
from simkit.engine.kernels import Column, Escaped, Huge, constant, measured, spread, taken, truth
from simkit.engine.memory import HINTS, MOST_CASES, MOST_ROUNDS, Memory, Replanned, learn
from simkit.engine.plan import Branch, Step
from simkit.engine.tracing.paths import Escape
from simkit.engine.tracing.rolls import returned_parts
from simkit.engine.tracing.values import Unreadable
from simkit.model import Array, Roll
from simkit.model.batches import Batch, BatchRoll
from simkit.plain.copies import frozen

type Values = dict[Node, Any]
_ZERO, _CALL_COST = constant(0), 40_000
_MOST_ANSWERS, _MOST_RESULTS = 500_000, 4000
_WORTH_REMEMBERING = 30  # the weight of a branch, for each value that it reads


@dataclass(slots=True)
class Rows:
    """The rows at hand, of which the `active` ones have come this way. `dice` draws for them."""

    size: int
    memory: Memory
    dice: Any = None
    active: Array | None = None

    def only(self, rows: Array) -> Rows:
        return Rows(len(rows), self.memory, self.dice and self.dice.only(rows))


def run(steps: Sequence[Any], values: Values, rows: Rows) -> None:
    for step in steps:
        if step.kernel and len(args := step.node.args) == 2:  # most steps, and worth the call that it saves
            try:
                values[step.node] = step.kernel(args[0].column or values[args[0]], args[1].column or values[args[1]])
            except Huge:
                run_step(step, values, rows)
        else:
            run_step(step, values, rows)
        for node in step.dead:
            del values[node]


def results(plan: Branch, values: Values, rows: Rows) -> list[Column]:
    run(plan.steps, values, rows)
    return [node.column or values[node] for node in plan.outputs]


def run_step(step: Any, values: Values, rows: Rows) -> None:
    if step.kernel:
        columns = [node.column or values[node] for node in step.node.args]
        try:
            values[step.node] = step.kernel(*columns)
        except Huge:
            values[step.node] = _carefully(step, columns, rows)
    elif type(step) is Branch:
        _branch(step, values, rows)
    else:
        values[step.node] = _SPECIAL[step.node.op](step, [node.column or values[node] for node in step.node.args], rows)


def _carefully(step: Step, columns: list[Column], rows: Rows) -> Column:
    """Work in floats to find the rows that really are too large."""
    floats = [(np.asarray(spread(column, rows.size), float), -np.inf, np.inf) for column in columns]
    is_rounding = step.node.op in ("round", "floor", "ceil", "trunc")
    data = floats[0][0] if is_rounding or step.node.op.startswith("bit") else step.kernel(*floats)[0]
    too_large = ~(abs(data) < LARGEST) | step.node.op.startswith("bit")
    if len(found := (too_large if rows.active is None else too_large & rows.active).nonzero()[0]):
        raise Escaped(found, Escape(Place("", 0), f"a whole number grows past {LARGEST:.0e}"))
    data = np.where(too_large, 0, data)
    return step.kernel((data, -np.inf, np.inf)) if is_rounding else measured(data.astype(np.int64))


def blank(node: Node, size: int) -> Column:
    """What a branch gives the rows that do not take it."""
    return (np.zeros((node.length, size), np.int8), 0, 0) if node.length else _ZERO


def scattered(column: Column, chosen: Array, size: int) -> Column:
    data, low, high = column
    if type(data) is not ndarray:
        return column
    whole = np.zeros((*data.shape[:-1], size), data.dtype)
    whole[chosen if data.ndim == 1 else (slice(None), chosen)] = data
    return whole, min(low, 0), max(high, 0)


def _branch(branch: Branch, values: Values, rows: Rows) -> None:
    holds, count = values[branch.condition][0], rows.size
    if type(holds) is ndarray:
        holds = truth(holds) if rows.active is None else truth(holds) & rows.active
        count = int(np.count_nonzero(holds))
    if not count or holds is False or (type(holds) is not ndarray and not holds):
        values.update({node: blank(node, rows.size) for node in branch.outputs})
        return
    remembers = branch.weight > _WORTH_REMEMBERING * len(branch.inputs) and _Results.may_serve(branch)
    if count == rows.size and remembers:
        values.update(zip(branch.outputs, branch.held.of(branch, values, rows), strict=True))
        return
    if count == rows.size or not remembers and not _is_worth_gathering(branch, count, rows.size):
        inner = {node: values[node] for node in branch.reads}
        run(branch.steps, inner, rows if count == rows.size else Rows(rows.size, rows.memory, rows.dice, holds))
        values.update({node: inner[node] for node in branch.outputs})
        return
    chosen = holds.nonzero()[0]
    inner = {node: taken(values[node], chosen) for node in branch.reads}
    try:
        if remembers:
            inner = dict(zip(branch.outputs, branch.held.of(branch, inner, Rows(count, rows.memory)), strict=True))
        else:
            run(branch.steps, inner, rows.only(chosen) if branch.rolls else Rows(count, rows.memory))
    except Escaped as escaped:
        escaped.rows = chosen if escaped.rows is None else chosen.take(escaped.rows)
        raise
    values.update({node: scattered(inner[node], chosen, rows.size) for node in branch.outputs})


class _Results:
    """What a long branch without dice gave for each case so far. It gives up once the cases prove many."""

    def __init__(self) -> None:
        self._cases, self._columns, self._size = Cases(), list[Column](), 0

    @staticmethod
    def may_serve(branch: Branch) -> bool:
        if branch.held is None:
            has_lists = any(node.length or node.op == "batched" for node in (*branch.reads, *branch.outputs))
            branch.held = not branch.rolls and not has_lists and _Results()
        return bool(branch.held) and branch.held._size < _MOST_RESULTS

    def of(self, branch: Branch, values: Values, rows: Rows) -> list[Column]:
        def solve(cases: list[tuple[Any, ...]]) -> range:
            known = zip(branch.reads, zip(*cases, strict=True), strict=True)
            found = results(
                branch, {node: measured(np.array(column)) for node, column in known}, Rows(len(cases), rows.memory)
            )
            parts = [[spread(column, self._size)] for column in self._columns] or [[] for _ in found]
            self._columns = [
                measured(np.concatenate([*old, spread(new, len(cases))])) for old, new in zip(parts, found, strict=True)
            ]
            self._size += len(cases)
            return range(self._size - len(cases), self._size)

        try:
            numbers = self._cases.numbers([values[node] for node in branch.reads], None, solve)
        except Escaped:  # only a run on the rows themselves says which
            self._size = _MOST_RESULTS
            return results(branch, {node: values[node] for node in branch.reads}, rows)
        numbers = np.broadcast_to(numbers, rows.size).astype(np.intp)
        return [taken(column, numbers) for column in self._columns]


def _is_worth_gathering(branch: Branch, count: int, size: int) -> bool:
    cost = size * (6 + len(branch.outputs)) + count * 14 * (branch.moved + 1) + _CALL_COST * (len(branch.inputs) + 4)
    return branch.weight * (size - count) > cost


def _escape(step: Step, columns: list[Column], rows: Rows) -> Column:
    holds, escape = columns[0][0], step.node.data
    if type(holds) is not ndarray and not holds:
        return _ZERO
    holds = truth(spread(columns[0], rows.size))
    if not (holds := holds if rows.active is None else holds & rows.active).any():
        return _ZERO
    if callable(escape.hint):
        escape.hint()
        raise Replanned
    match escape.hint:
        case ("rounds" | "room", *_) if escape.had < MOST_ROUNDS:
            raise learn(escape.hint, max(HINTS.get(escape.hint, 0), min(MOST_ROUNDS, 2 * escape.had + 2)))
        case ("class", *_):
            raise learn(escape.hint, escape.had + 1)
        case ("cases", _, is_word):
            found = np.unique(spread(columns[1], rows.size)[holds]).tolist()
            is_bool = step.node.args[1].kind is Kind.BOOL
            found = [rows.memory.words.values[code] if is_word else bool(code) if is_bool else code for code in found]
            seen = dict.fromkeys((*HINTS.get(escape.hint, ()), *(frozen(value, share=True) for value in found)))
            if len(seen) <= MOST_CASES:
                raise learn(escape.hint, tuple(seen))
    why = "it needs a value that has too many cases, or a loop too many rounds" if escape.hint else escape.why
    raise Escaped(holds.nonzero()[0], Escape(escape.place, why))


def _index(step: Step, columns: list[Column], rows: Rows) -> Column:
    """The place in a list from its front. Rows in which there is no such place escape."""
    index, length = columns
    if index[1] < 0:
        index = kernels.add(index, kernels.mul(kernels.KERNELS["lt"](index, _ZERO), length))
    if index[1] < 0 or index[2] >= length[1]:
        outside = kernels.KERNELS["lt"](index, _ZERO), kernels.KERNELS["ge"](index, length)
        _escape(step, [kernels.KERNELS["or"](*outside)], rows)
    return index


class _Answers:
    """The results of a request so far."""

    def __init__(self) -> None:
        self.cases, self.values, self.why = Cases(), list[Any](), ""
        self.column: Column = _ZERO


def _request(step: Step, columns: list[Column], rows: Rows) -> Column:
    request, name = step.node.data
    if step.held is None:
        step.held = rows.memory.calls.setdefault(request, [_Answers()])
    if len(step.held[0].values) > _MOST_ANSWERS:
        step.held[0] = _Answers()
    answers, words, hint = step.held[0], rows.memory.words, ("kind", request.place, name)

    def solve(cases: list[tuple[Any, ...]]) -> list[int]:
        numbers = []
        for case in cases:
            try:
                value = request.answer(case, words)
            except Exception as error:
                answers.why = str(error) if isinstance(error, Unreadable) else ""
                numbers.append(FAILED)
                continue
            kind, expected = kind_of(value), request.kind
            if kind is not expected and hint not in HINTS:
                raise learn(hint, kind)
            if expected is not None and (kind is None or expected.either(kind) is not expected):
                raise learn(hint, None if kind is None else expected.either(kind))
            HINTS.setdefault(hint, expected)
            numbers.append(len(answers.values))
            answers.values.append(words.code(value) if expected is None else value)
        answers.column = measured(np.array(answers.values or [0]))
        return numbers

    try:
        numbers = answers.cases.numbers(columns, rows.active, solve)
    except Escaped as escaped:
        escaped.cause = Escape(request.place, answers.why)
        raise
    return taken(answers.column, numbers) if type(numbers) is ndarray else constant(answers.values[numbers])


def _batched(step: Step, columns: list[Column], rows: Rows) -> Any:
    call, chosen = step.node.data, None if rows.active is None else rows.active.nonzero()[0]
    here = rows if chosen is None else rows.only(chosen)

    def array(place: int, shape: tuple[int, ...], is_narrow: bool = call.rule.narrow) -> Array:
        data, kind = (
            spread(columns[place] if chosen is None else taken(columns[place], chosen), here.size),
            step.node.args[place].kind,
        )
        wanted = bool if kind is Kind.BOOL else float if kind >= Kind.NUMBER else np.int64
        data = data.view() if is_narrow and wanted is np.int64 and data.dtype.kind == "i" else data.astype(wanted)
        data.flags.writeable = data.base is None
        return data.reshape(*shape, here.size)

    def argument(kind: str, *parts: Any) -> Any:
        if kind == "state":
            return Batch({name: array(place, shape, False) for name, place, shape in parts[0]})
        if kind == "roll":
            return BatchRoll(here.size, here.dice.for_batch(array(parts[0], (), False), rows.memory), Roll())
        return array(*parts) if kind == "array" else parts[0]

    arguments = [argument(*each) for each in call.arguments]
    try:
        form, parts = returned_parts(call.rule.on_arrays(*arguments))
        parts = [np.broadcast_to(part, (*part.shape[:-1], here.size)) for part in parts]
    except Exception:
        raise Escaped(chosen) from None
    if form != call.form:
        raise learn(call.hint, form)
    parts += [array for batch in arguments if isinstance(batch, Batch) for array in vars(batch).values()]
    found = [
        measured(np.ascontiguousarray(part.reshape(prod(part.shape[:-1]), -1) if part.ndim > 1 else part))
        for part in parts
    ]
    return found if chosen is None else [scattered(column, chosen, rows.size) for column in found]


_SPECIAL: dict[str, Any] = {
    "escape": _escape,
    "limit": _escape,
    "index": _index,
    "request": _request,
    "batched": _batched,
    "result": lambda step, columns, _: columns[0][step.node.data],
    "stack": lambda _, columns, rows: kernels.stack(rows.size, *columns),
    "roll": lambda step, columns, rows: rows.dice.roll(step, columns, rows),
    "among": lambda step, columns, rows: rows.dice.among(step, columns, rows),
    "part": lambda step, columns, rows: rows.memory.calls[step.node.data[0].die].row.part(
        step.node.data[1], columns[0]
    ),
}
