"""How many trials and variants an analysis can afford. It is reckoned from the rules, so no clock moves a figure."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simkit.batch.options import DEFAULT_TRIALS, Options
from simkit.engine.program import Program
from simkit.engine.sampling import snapshots
from simkit.model import Model

_PROBE_TRIALS = range(64)
_WORK = 1.5e9
_LEAST_ROW_BYTES = 32
_FEWEST_TRIALS = 500
_HEAVY_STEPS, _FEWEST_VARIANTS = 1200, 36
"""A variant of a heavy model has a cost for each step of play, however few its trials."""
_HEAVY_SHARE = 3
"""That cost takes most of its time, so it gets a third of the trials."""


@dataclass(frozen=True)
class Effort:
    """`steps` are a trial's phases on average, `at_limit` the share of trials that last until the turn limit.

    A `heavy` model is one that says it is slow to solve, or that its variants cannot share a batch.
    """

    steps: float
    row_bytes: int
    at_limit: float
    heavy: bool

    @classmethod
    def of(cls, model: Model) -> "Effort":
        program = Program(model)
        turns = np.concatenate([ended.turns for ended in snapshots(program, 0, _PROBE_TRIALS, merge=False)])
        at_limit = 0.0 if program.open_ended else float(np.mean(turns == program.last_turn))
        steps = max(4.0, float(turns.mean()) * len(program.phase_names))
        return cls(steps, program.row_bytes, at_limit, model.solve_effort() != "try" or model.stackable is False)

    def options(self, variants: int, given: dict[str, Any]) -> Options:
        """The user's options. Unless they set the trials, these are as many as a few seconds allow."""
        options = Options.of(**given)
        if given.get("trials") is not None or options.precision:
            return options
        trials = max(_FEWEST_TRIALS, self._trials_in_all / max(1, variants) / (_HEAVY_SHARE if self.heavy else 1))
        return replace(options, trials=min(DEFAULT_TRIALS, int(float(f"{trials:.0e}"))))

    @property
    def variants(self) -> int:
        """How many variants a few seconds allow, with the fewest trials that are of use."""
        by_trials = self._trials_in_all / (2 * _FEWEST_TRIALS)
        return max(_FEWEST_VARIANTS, int(min(by_trials, _HEAVY_STEPS / self.steps) if self.heavy else by_trials))

    @property
    def _trials_in_all(self) -> float:
        return _WORK / (self.steps * max(_LEAST_ROW_BYTES, self.row_bytes))
