"""How costly a model is. It is reckoned from the rules in force, so that no clock moves a figure."""

from contextlib import suppress

import numpy as np

from simkit.batch.programs import program_of
from simkit.batch.tasks import CHEAP_WORK
from simkit.engine.exact import solve_groups
from simkit.engine.kernels import Escaped
from simkit.engine.sampling import Sampler
from simkit.errors import TooLarge
from simkit.model import Array, Model

_PROBE_TRIALS = range(64)
_SLOW_WAY = 100_000


def is_cheap_to_solve(model: Model, work: float = CHEAP_WORK) -> bool:
    """Whether its first measure is."""
    try:
        solve_groups(program_of([model]), [tuple(model.measures())[:1]], work, hasty=True)
    except TooLarge:
        return False
    return True


def played(model: Model) -> tuple[Array, float]:
    """The turns that a few trials last, and a turn's weight: its time by the trial, where a narrow addition is 1."""
    program, names = program_of([model]), tuple(model.measures())[:1]
    sampler = Sampler(program, 0, names)
    turns = np.concatenate([ended.turns for ended in sampler.snapshots(_PROBE_TRIALS)])
    with suppress(Escaped):
        if not sampler.causes:
            return turns, program.run(lambda: program.machine(names, False).weight)  # type: ignore[attr-defined]
    return turns, _SLOW_WAY
