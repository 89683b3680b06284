"""How costly a model is. It is reckoned from the rules in force, so that no clock moves a figure."""

from contextlib import suppress

import numpy as np

from simkit.batch.programs import program_of
from simkit.batch.tasks import CHEAP_WORK
from simkit.engine.exact import solve_groups
from simkit.engine.kernels import Escaped
from simkit.engine.memory import without_hints
from simkit.engine.program import Program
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


def turns_of(model: Model) -> Array:
    """The turns that a few trials last."""
    return _turns(Sampler(program_of([model]), 0, tuple(model.measures())[:1]))


def played(model: Model) -> tuple[Array, float]:
    """`turns_of`, and a turn's weight: its time by the trial, where a narrow addition is 1."""
    with without_hints():  # they lengthen a turn, and what ran earlier must not move a figure
        program, names = Program([model]), tuple(model.measures())[:1]
        turns = _turns(sampler := Sampler(program, 0, names))
        with suppress(Escaped):
            if not sampler.causes:
                return turns, program.run(lambda: program.machine(names, False).weight)  # type: ignore[attr-defined]
    return turns, _SLOW_WAY


def _turns(sampler: Sampler) -> Array:
    return np.concatenate([ended.turns for ended in sampler.snapshots(_PROBE_TRIALS)])
