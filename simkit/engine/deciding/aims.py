"""What best play seeks, and the part of a game that it depends on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simkit.engine.graph import Node
from simkit.engine.tracing.games import Traced
from simkit.model import Array


@dataclass(frozen=True)
class Objective:
    """The mean of `worth` is to be high, or with a `sign` of -1 low. It reads the measures `names`."""

    names: Sequence[str]
    worth: Callable[[Mapping[str, Array]], Array]
    sign: int
    is_plain_measure: bool


def slope(measure: Traced, column: int) -> float | None:
    """What one more in a column of the state adds to a measure, if that is always the same."""
    slopes: dict[Node, float | None] = {}

    def of(node: Node) -> Any:
        return float(node.data == column) if node.op == "field" else slopes.get(node, 0.0)

    found: float | None
    for node in measure.nodes:
        parts, fixed = [of(part) for part in node.args], [part.data if part.column else None for part in node.args]
        match node.op, parts, fixed:
            case _ if all(part == 0 for part in parts):
                found = 0.0
            case _ if None in parts:
                found = None
            case "add" | "sub", [left, right], _:
                found = left + right if node.op == "add" else left - right
            case "mul", [left, right], [first, second] if (first, second) != (None, None):
                found = left * (second or 0) + right * (first or 0)
            case "truediv", [left, _], [_, divisor] if divisor:
                found = left / divisor
            case "neg", [only], _:
                found = -only
            case "select", [0, yes, no], _ if yes == no:
                found = yes
            case _:
                found = None
        slopes[node] = found
    return of(measure.outputs[0]) if measure.outputs else None
