"""Catching rules that would give wrong answers without any error."""

import numpy as np

from simkit.engine.play import play
from simkit.engine.program import Program
from simkit.engine.slips import WaryProgram, way_out
from simkit.engine.streams import Trials
from simkit.errors import InputError
from simkit.model import Array, Model

_TRIALS = 96
_PARTS = (range(1), range(1, 4), range(4, 32), range(32, _TRIALS))
_TURNS = 12


def check_purity(model: Model) -> None:
    """Try out a user's rules or policies, and refuse them with the way out if they hold a known slip."""
    if type(model).__module__.startswith("simkit.") and not any(map(callable, model.settings().values())):
        return
    try:
        _rehearse(WaryProgram(model))
    except (TypeError, ValueError) as error:
        if words := way_out(error):
            raise InputError(words) from error
        raise


def _rehearse(program: Program) -> None:
    """A trial must go the same way when it is played again in other company."""
    program.last_turn = min(program.last_turn, _TURNS)
    together = _played(program, range(_TRIALS))
    for part in _PARTS:
        for name, values in _played(program, part).items():
            if not np.allclose(values, together[name][..., part.start : part.stop], 1e-12, 0, equal_nan=True):
                raise InputError(
                    f"In {type(program.first).__name__}, {name!r} comes out differently when the same trial is played "
                    "again. Take all chance from roll(...), not from random or np.random, and keep each trial to "
                    "itself: np.maximum(a, b) and a | b, not max, sum or any over all trials."
                )


def _played(program: Program, span: range) -> dict[str, Array]:
    trials = Trials(np.arange(span.start, span.stop), span, in_order=True)
    (ended,) = play(program, 0, trials, np.zeros(len(span), np.intp))
    assert ended.trial is not None
    assert isinstance(program.first, Model)
    with np.errstate(all="ignore"):
        program.read(ended, program.first.measures())
    return {name: values[..., ended.trial.argsort()] for name, values in {**ended.state, "turns": ended.turns}.items()}
