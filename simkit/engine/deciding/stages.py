"""A turn cut at its decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simkit.engine.graph import Kind, Node
from simkit.engine.kernels import Column, measured, spread, truth
from simkit.engine.plan import GUARDED, Branch, arguments, needed, planned
from simkit.engine.tracing.rolls import conditions_of
from simkit.model import Array


@dataclass
class Stage:
    """From one decision, or the turn's start, to the next or the turn's end. `held` is all that it needs from before.

    The plan's outputs are what the next stage holds, that decision's arguments, and this one's option in words.
    """

    decision: Any
    held: list[Node]
    plan: Branch
    ahead: list[Node]
    ends: Sequence[Node]

    def cleared(self, columns: Sequence[Column], size: int) -> list[Column]:
        """What is held, with 0 wherever a row's path will not read it, so that rows merge whatever way they came."""
        values = dict(zip(self.held, columns, strict=True))
        known = {n: truth(spread(c, size)) for n, c in values.items() if n.kind is Kind.BOOL and not n.length}
        wanted: dict[Node, Any] = dict.fromkeys(self.ends, True)

        def want(node: Node, rows: Any) -> None:
            had = wanted.get(node, False)
            wanted[node] = True if had is True or rows is True else rows if had is False else had | rows

        for node in reversed(self.ahead):
            rows, parts = wanted.pop(node, False), arguments(node, True)
            if node.op in GUARDED or node.op == "decide":
                rows = True
                for condition in reversed(conditions_of(node.guard)):
                    want(condition, rows)
                    rows = rows & known[condition] if condition in known else rows
                if node.op == "decide":
                    parts = () if node is self.decision else parts
                    wanted[node] = True
            if node.op in ("select", "and", "or") and parts[0] in known:
                holds = ~known[parts[0]] if node.op == "or" else known[parts[0]]
                for part, where in zip(parts, (True, holds, ~holds), strict=False):
                    want(part, rows & where)
            else:
                for part in parts:
                    want(part, rows)
        return [
            column if (rows := wanted.get(node, True)) is True else measured(_where(rows, spread(column, size)))
            for node, column in values.items()
        ]


def _where(rows: Any, data: Array) -> Array:
    return np.where(rows, data, data.dtype.type(0))


def stages_of(nodes: Sequence[Node], ends: Sequence[Node]) -> list[Stage]:
    """Decisions on which none of the `ends` depends are left out."""
    live = needed(nodes, ends, True)
    names = [
        node.data.option for node in nodes if node.op == "decide" and node in live and node.data.option is not None
    ]
    live = needed(nodes, [*ends, *names], True)
    nodes = [node for node in nodes if node in live]
    cuts = [-1, *(place for place, node in enumerate(nodes) if node.op == "decide")]
    stages: list[Stage] = []
    outputs, stop = list(ends), len(nodes)
    for cut in reversed(cuts):
        decision = nodes[cut] if cut >= 0 else None
        named = [] if decision is None or decision.data.option is None else [decision.data.option]
        plan = planned(nodes[cut + 1 : stop], [*outputs, *named], True)
        held = [node for node in plan.reads if node is not decision and node.op != "variable"]
        stages.insert(0, Stage(decision, held, plan, nodes[max(cut, 0) :], ends))
        outputs, stop = [*held, *(() if decision is None else decision.args)], cut
    return stages
