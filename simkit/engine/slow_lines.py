"""The lines of a game that do not run on arrays, and why."""

from typing import Any

from simkit.engine.graph import Node, Place
from simkit.engine.plan import needed
from simkit.engine.program import Program
from simkit.engine.sampling import Sampler
from simkit.engine.tracing.paths import RAISES
from simkit.engine.tracing.rolls import Procedure
from simkit.model import Game

_TRIALS = range(200)


def slow_lines(game: Game) -> list[tuple[Place, str]]:
    """All that reading the rules shows, and what a few trials meet. A place with no file is the whole game."""
    program, names = Program(game), list(game.measures())
    sampler = Sampler(program, 0, names)
    for _ in sampler.snapshots(_TRIALS):
        pass
    if (traced := program.traced) is None:
        return [(Place("", 0), program.unreadable)]
    found = [(cause.place, cause.why or "plain Python must decide it") for cause in sampler.causes if cause]
    for part in (traced.turn, traced.done, *map(traced.measure, names)):
        found += _in(part.nodes, part.outputs or [])
    return sorted(
        {(Place(place.file, place.line), why) for place, why in found}, key=lambda it: (it[0].file, it[0].line)
    )


def _in(nodes: list[Node], outputs: list[Node]) -> list[tuple[Place, str]]:
    found: list[Any] = []
    for node in needed(nodes, outputs, False).intersection(nodes):
        if node.op == "escape" and node.data.why and not node.data.why.startswith(RAISES):
            found.append((node.data.place, node.data.why))
        elif node.op == "request" and node.data[0].slow:
            found.append((node.data[0].place, node.data[0].slow))
        elif node.op == "roll" and isinstance(node.data.die, Procedure):
            found += _in(node.data.die.nodes, node.data.die.outputs)
    return found
