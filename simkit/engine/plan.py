"""The steps that some results need, in nested branches that a driver can skip or run on few rows."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from simkit.engine import kernels
from simkit.engine.graph import Guard, Node

CHANCE = ("roll", "among")
_WEIGHTS = {"roll": 40, "among": 60, "request": 25, "batched": 200, "table": 12, "part": 12, "floordiv": 6, "select": 3}
"""Time by the row, where a narrow addition takes 1."""
GUARDED = frozenset({*CHANCE, "escape", "index", "limit", "request", "batched", "part", "result"})
"""What must not happen for a trial that does not get there."""
_SMALLEST_BRANCH = 16


@dataclass(slots=True, eq=False)
class Step:
    node: Node
    kernel: Any
    inputs: Sequence[Node]
    rolls: bool
    dead: Sequence[Node] = ()
    """What no later step reads."""
    held: Any = None


@dataclass(slots=True, eq=False)
class Branch:
    """Steps for the rows where `condition` holds. `inputs` come from outside, the condition among them."""

    condition: Any
    steps: list[Any] = field(default_factory=list)
    inputs: Sequence[Node] = ()
    reads: Sequence[Node] = ()
    outputs: Sequence[Node] = ()
    dead: Sequence[Node] = ()
    weight: float = 0
    rolls: bool = False
    is_guarded: bool = False
    kernel: None = None
    held: Any = None
    moved: int = 0
    """The columns to copy when it runs on few rows."""


def weight_of(node: Node) -> int:
    lists = sum(argument.length for argument in node.args) if node.op == "batched" else 0
    return _WEIGHTS.get(node.op, 1) * (node.length or 1) + 10 * lists


def is_root(node: Node) -> bool:
    return node.op in ("escape", "index") or (node.op == "batched" and node.data.form is ...)


def arguments(node: Node, exact: bool) -> Sequence[Node]:
    """Which roll of its label a roll is, matters only where dice are drawn."""
    return node.args[1:] if exact and node.op in CHANCE else node.args


def needed(nodes: Sequence[Node], outputs: Iterable[Node], exact: bool) -> set[Node]:
    found: set[Node] = set()
    guards: set[Guard] = set()
    waiting = [*outputs, *filter(is_root, nodes)]
    own = set(nodes)
    while waiting:
        if (node := waiting.pop()) in found:
            continue
        found.add(node)
        if node in own:
            waiting += arguments(node, exact)
            guard = node.guard
            while node.op in GUARDED and guard.parent and guard not in guards:
                guards.add(guard)
                waiting += [guard.condition] if type(guard.condition) is Node else []
                guard = guard.parent
    return found


def planned(nodes: Sequence[Node], outputs: Sequence[Node], exact: bool) -> Branch:
    live = needed(nodes, outputs, exact)
    read = {argument for node in nodes if node in live for argument in node.args}
    read |= {node.guard.condition for node in nodes}
    # What only the results need comes last, so that a field is not read before it must be.
    unread = set(nodes) - read
    last = dict.fromkeys(node for node in outputs if node.op == "add" and node in unread)
    whole = Branch(True)
    open_: list[tuple[Any, Branch]] = [(nodes[0].guard if nodes else None, whole)]
    for node in nodes:
        if node in live and node not in last:
            _branch_for(node.guard, open_, live).steps.append(_step(node, exact))
    whole.steps += [_step(node, exact) for node in last]
    depth = max((node.guard.depth for node in nodes), default=0)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 4 * depth * (depth > 50)))  # one branch a loop's round
    _finish(whole, outputs)
    return whole


def _branch_for(guard: Any, open_: list[tuple[Any, Branch]], live: set[Node]) -> Branch:
    entered = []
    while guard.depth and not (guard.depth < len(open_) and open_[guard.depth][0] is guard):
        entered.append(guard)
        guard = guard.parent
    del open_[guard.depth + 1 :]
    for guard in reversed(entered):
        branch = open_[-1][1]
        if type(guard.condition) is Node and guard.condition in live:
            branch.steps.append(branch := Branch(guard.condition))
        open_.append((guard, branch))
    return open_[-1][1]


def _step(node: Node, exact: bool) -> Step:
    kernel = partial(kernels.table, node.data) if node.op == "table" else kernels.KERNELS.get(node.op)
    kernel = node.data if node.op == "apply" else kernel
    rolls = node.op in CHANCE or (node.op == "batched" and any(part[0] == "roll" for part in node.data.arguments))
    return Step(node, kernel, [argument for argument in arguments(node, exact) if not argument.column], rolls)


def _finish(whole: Branch, outputs: Sequence[Node]) -> None:
    order: dict[Node, int] = {}
    spans: dict[Branch, range] = {}

    def weigh(branch: Branch) -> None:
        first, steps = len(order), list[Any]()
        for step in branch.steps:
            if type(step) is Step:
                order[step.node] = len(order)
                branch.weight += weight_of(step.node)
                branch.is_guarded |= step.node.op in GUARDED
            else:
                weigh(step)
                branch.weight += step.weight if step.weight < _SMALLEST_BRANCH else 0.7 * step.weight
                branch.is_guarded |= step.is_guarded
            branch.rolls |= step.rolls
            is_trifle = type(step) is Branch and not step.is_guarded and step.weight < _SMALLEST_BRANCH
            steps += step.steps if is_trifle else [step]
        branch.steps, spans[branch] = steps, range(first, len(order))

    def link(branch: Branch, wanted: Iterable[Node]) -> None:
        branch.outputs = list(wanted)
        live = dict.fromkeys(node for node in branch.outputs if not node.column)
        for step in reversed(branch.steps):
            if type(step) is Branch:
                link(step, (node for node in live if order.get(node, -1) in spans[step]))
            for node in step.outputs if type(step) is Branch else [step.node]:
                live.pop(node, None)
            step.dead = [node for node in dict.fromkeys(step.inputs) if node not in live]
            live |= dict.fromkeys(step.inputs)
        branch.reads = list(live)
        branch.moved = sum(node.length or 1 for node in (*live, *branch.outputs)) + 2 * branch.rolls
        branch.inputs = (
            [*live, branch.condition] if type(branch.condition) is Node and branch.condition not in live else list(live)
        )

    weigh(whole)
    link(whole, outputs)
