"""Large values that no rule tells apart, such as a treasury past its reserve.

Where a field is only added to and compared, `solve` holds it at a ceiling. Every comparison of a value at the ceiling
checks that it is on the far side, where any larger value would go the same way. If it is not, the ceiling rises.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from simkit.engine.graph import COMPARISONS, Graph, Kind, Node, Place
from simkit.engine.plan import needed
from simkit.engine.tracing.games import Traced
from simkit.engine.tracing.paths import Escape

_RISE, _HIGHEST = 4, 16


class _TellsApart(Exception):  # noqa: N818
    pass


class Ceilings:
    """Those of one game's fields. A field that is known to need none has 0."""

    def __init__(self) -> None:
        self._heights: dict[int, int] = {}

    def _raise(self, field: int, may_help: bool) -> None:
        height = self._heights.get(field, 1)
        self._heights[field] = _RISE * height if may_help and height < _HIGHEST else 0

    def suits(self, turn: Traced, fields: Sequence[int], field: int) -> bool:
        """Whether this one of the `fields` would be held at a ceiling, if no measure read it."""
        return turn.outputs is not None and self.applied(turn, fields, [field]) is not turn

    def applied(self, turn: Traced, fields: Sequence[int], free: Sequence[int]) -> Traced:
        """The turn of these `fields`, with a ceiling on each of the `free` ones that can have one."""
        assert turn.outputs is not None
        live = needed(turn.nodes, [turn.outputs[number] for number in fields], True)
        for node in sorted((node for node in live if node.op == "field" and node.data in free), key=lambda it: it.data):
            if (height := self._heights.get(node.data, 1)) and node.kind is Kind.INT and not node.length:
                with suppress(_TellsApart):
                    turn = _levelled(turn, live, node, height, fields, partial(self._raise, node.data))
        return turn


def _levelled(
    turn: Traced, live: set[Node], field: Node, height: int, fields: Sequence[int], on_fault: Callable[[bool], None]
) -> Traced:
    outputs, graph = list(turn.outputs or ()), Graph()
    if (output := outputs[field.data]) is field:
        raise _TellsApart
    graph.guard = field.guard
    at_ceiling = graph.emit("ge", [field, height], Kind.BOOL)
    slopes = {field: 1}  # the nodes that rise, or fall, one for one with the field

    def check(op: str, left: Node, right: Any, may_help: bool = True) -> None:
        fails = graph.both(at_ceiling, graph.negated(graph.emit(op, [left, right], Kind.BOOL)))
        graph.emit("escape", [fails], Kind.BOOL, Escape(Place("", 0), "", partial(on_fault, may_help)))

    for node in turn.nodes:
        graph.nodes.append(node)
        signs = [slopes.get(argument, 0) for argument in node.args]
        if node not in live or not any(signs):
            continue
        graph.guard, slope = node.guard, sum(signs)
        if node.op in (*COMPARISONS, "min", "max") and not all(signs):
            if not _is_fixed(node.args[bool(signs[0])]):
                raise _TellsApart  # it races another field, and would outgrow any ceiling
            is_left_high = signs[0] > signs[1]
            may_tie = node.op in ("min", "max", *(("ge", "lt") if is_left_high else ("le", "gt")))
            check("ge" if may_tie else "gt", node.args[not is_left_high], node.args[is_left_high])
            slopes |= {node: slope} if node.op == ("max" if slope > 0 else "min") else {}
        elif node.op in ("add", "sub") and not all(signs):
            slopes[node] = signs[0] - signs[1] if node.op == "sub" else slope
        elif node.op == "same" or (node.op == "select" and signs[1] == signs[2]):
            slopes[node] = signs[node.op == "select"]
        else:
            raise _TellsApart
    if slopes.get(output) != 1 or any(outputs[number] in slopes for number in fields if number != field.data):
        raise _TellsApart
    graph.guard = field.guard
    check("ge", output, height, may_help=False)
    outputs[field.data] = graph.emit("min", [output, height], Kind.INT)
    return Traced(graph.nodes, outputs)


def _is_fixed(node: Node) -> bool:
    """Whether it is the same at every turn of a game."""
    return node.op not in ("field", "roll", "among", "select") and all(map(_is_fixed, node.args))
