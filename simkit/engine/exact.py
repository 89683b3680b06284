"""Exact counts for groups of measures."""

from collections.abc import Sequence

from simkit.engine.chain import Chain
from simkit.engine.counts import TURN, Counts, Group, counted
from simkit.engine.program import Program
from simkit.engine.split import Budget
from simkit.model import Array


def solve_groups(program: Program, groups: Sequence[Group], work: float) -> tuple[dict[Group, Counts], Array]:
    """The counts, and by point whether something negligible was left out. Raises `TooLarge` past `work`.

    Tallies multiply the rows, so each is carried only for the measures that read it.
    """
    budget = Budget(work)
    needs = {group: program.tallies_read([name for name in group if not name.startswith("#")]) for group in groups}
    counts: dict[Group, Counts] = {}
    truncated = None
    for carried in sorted(dict.fromkeys(needs.values()), key=len, reverse=True):
        if served := [group for group in groups if group not in counts and needs[group] <= carried]:
            chain = Chain(program, carried, budget)
            counts |= counted(program, chain.flow(every_turn=any(TURN in group for group in served)), served)
            truncated = chain.truncated if truncated is None else truncated | chain.truncated
    assert truncated is not None
    return counts, truncated
