"""Exact chances of whole games, for a rule that weighs them."""

from collections.abc import Sequence

from simkit.engine.program import new_memory
from simkit.model import Game, subgame


def exact_chances(games: Sequence[Game], measure: str) -> list[float]:
    """The chance of a yes/no measure in each game. Those that differ only in numbers are solved side by side."""

    @subgame(measure)
    def outcome(number: int) -> Game:
        return games[number]

    memory = new_memory()
    dice = memory.solve([outcome(number) for number in range(len(games))], memory)
    return [float(die.chances @ die.parts[0] / die.chances.sum()) for die in dice]
