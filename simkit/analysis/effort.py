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


@dataclass(frozen=True)
class Effort:
    """`steps` are a trial's phases on average, `at_limit` the share of trials that last until the turn limit."""

    steps: float
    row_bytes: int
    at_limit: float

    @classmethod
    def of(cls, model: Model) -> "Effort":
        program = Program(model)
        turns = np.concatenate([ended.turns for ended in snapshots(program, 0, _PROBE_TRIALS, merge=False)])
        at_limit = 0.0 if program.open_ended else float(np.mean(turns == program.last_turn))
        return cls(max(4.0, turns.mean() * len(program.phase_names)), program.row_bytes, at_limit)

    def options(self, variants: int, given: dict[str, Any]) -> Options:
        """The user's options. Unless they set the trials, these are as many as a few seconds allow."""
        options = Options.of(**given)
        if "trials" in given:
            return options
        trials = max(_FEWEST_TRIALS, self._trials_in_all / max(1, variants))
        return replace(options, trials=min(DEFAULT_TRIALS, int(float(f"{trials:.0e}"))))

    @property
    def variants(self) -> int:
        """How many variants a few seconds allow, with the fewest trials that are of use."""
        return int(self._trials_in_all / (2 * _FEWEST_TRIALS))

    @property
    def _trials_in_all(self) -> float:
        return _WORK / (self.steps * max(_LEAST_ROW_BYTES, self.row_bytes))
