"""Best play as a table that every driver can follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simkit.engine.cases import Escaped
from simkit.engine.deciding.aims import Objective
from simkit.engine.deciding.situations import Situations
from simkit.engine.deciding.values import Course, Picks, Values, course, first_picks, onward_picks
from simkit.engine.outcomes import Budget
from simkit.engine.program import Program
from simkit.engine.tracing.games import TURNS
from simkit.errors import TooLarge
from simkit.model import Array, Game
from simkit.model.players import MOST_OPTIONS, Following, Table

WORK = 3e9
_SAME = 1e-7


@dataclass
class Solution:
    """`played` is what following the `table` comes to. `values` are the first objective's; the others break ties."""

    table: Table
    game: Situations
    values: Values
    picks: Picks
    played: Course

    @property
    def is_best(self) -> bool:
        """It may not be where good play never ends, since it then matters where the game is cut off."""
        return abs(self.played.value - self.values.value) <= _SAME * (1 + abs(self.values.value))


def solved(game: Game, objectives: Sequence[Objective], work: float = WORK) -> Solution:
    """Raises `TooLarge` past `work`, or if the rules cannot be put on arrays."""
    budget = Budget(work)
    for remembers in (False, True):
        table, situations = _explored(game, objectives, remembers, budget)
        solution = _solution(table, situations, budget)
        if (entries := _entries(solution)) is not None:
            return replace(solution, table=replace(table, keys=entries[0], codes=entries[1]))
    raise TooLarge("its situations cannot be told apart")


def _explored(game: Game, objectives: Sequence[Objective], remembers: bool, budget: Budget) -> tuple[Table, Situations]:
    """The table looks at the fields that the objectives need, and a field that it looks at is needed whole."""
    table, allowed = Table((), remembers), budget.left

    def explore() -> tuple[Table, Situations]:
        budget.left = allowed
        situations = Situations(program, objectives, budget)
        owners = program.dependence(True).game.owners()
        needed = {*table.fields, *("turns" if number == TURNS else owners[number] for number in situations.kept)}
        if len(needed) > len(table.fields):
            return Table(
                tuple(name for name in dict.fromkeys([*owners, "turns"]) if name in needed), remembers
            ), situations
        situations.explore()
        return table, situations

    while True:
        program = Program(Following(game, table))
        try:
            wider, situations = program.run(explore)
        except Escaped:
            raise TooLarge("some of its rules take the slow way, which `simkit explain` names") from None
        if wider is table:
            return table, situations
        table = wider


def _solution(table: Table, game: Situations, budget: Budget) -> Solution:
    values = Values(game, 0, None, budget)
    allowed = values.best()
    for aim in range(1, len(game.objectives)):
        allowed = Values(game, aim, allowed, budget).best()
    for picking in (first_picks, onward_picks):
        picks = picking(game, allowed)
        if (solution := Solution(table, game, values, picks, course(game, picks, budget))).is_best:
            break
    return solution


def by_layer(game: Situations, by_block: Sequence[Array]) -> list[Array]:
    found = [np.zeros(len(layer.positions), np.int64) for layer in game.layers]
    for block, values in zip(game.blocks, by_block, strict=True):
        found[block.layer][block.numbers] = values
    return found


def _entries(solution: Solution) -> tuple[Array, Array] | None:
    """The table's keys and codes, or None if one key would need two."""
    keys, codes = [np.full(1, -1)], [np.zeros(1, np.int64)]
    for layer, picks in zip(solution.game.layers, by_layer(solution.game, solution.picks), strict=True):
        for key, situation, *_ in layer.arrivals:
            keys.append(key)
            codes.append(picks.take(situation) + situation * MOST_OPTIONS * solution.table.remembers)
    key, code = np.concatenate(keys), np.concatenate(codes)
    distinct, one, which = np.unique(key, return_index=True, return_inverse=True)
    if (code != code.take(one).take(which)).any():
        return None
    kept = (code.take(one) != 0) | (distinct == -1)
    return distinct[kept], code.take(one)[kept]
