"""Exact counts for groups of measures."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from simkit.engine.counts import TURN, Counts, Group, counted, measures_in
from simkit.engine.kernels import Escaped
from simkit.engine.outcomes import Budget
from simkit.engine.program import Program
from simkit.engine.sampling import sample
from simkit.model import Array

_REHEARSAL = range(300)


def solve_groups(
    program: Program, groups: Sequence[Group], work: float, hasty: bool = False
) -> tuple[dict[Group, Counts], Array]:
    """The counts, and by point whether something negligible was left out. Raises `TooLarge` past `work`.

    Each field multiplies the rows, so it is followed only for the measures that need it.
    """
    budget = Budget(work, hasty)
    needs = _needs(program, groups)
    counts: dict[Group, Counts] = {}
    truncated = np.zeros(program.points, bool)
    for followed in sorted(dict.fromkeys(needs.values()), key=len, reverse=True):
        if served := [group for group in groups if group not in counts and needs[group] <= followed]:
            every_turn, rehearse = (
                any(TURN in group for group in served),
                partial(sample, program, 0, _REHEARSAL, served),
            )
            snapshots, cut = program.solved(measures_in(served), budget, every_turn, rehearse)
            counts |= counted(program.first.measures(), snapshots, served)
            truncated |= cut
    return counts, truncated


def solved_with_first(program: Program, names: Sequence[str]) -> Group:
    """The measures that cost nothing more than the first."""
    needs = _needs(program, [(name,) for name in names])
    return tuple(name for name in names if needs[name,] <= needs[names[0],])


def _needs(program: Program, groups: Sequence[Group]) -> dict[Group, Any]:
    try:
        return program.run(lambda: {group: program.dependence(True).costs(measures_in([group])) for group in groups})
    except Escaped:
        return dict.fromkeys(groups, frozenset())
