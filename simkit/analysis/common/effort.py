"""How many trials and variants an analysis can afford. It is reckoned from the rules, so no clock moves a figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simkit.analysis.common.variants import fault
from simkit.batch.cost import is_cheap_to_solve, played, turns_of
from simkit.batch.options import DEFAULT_TRIALS, Options, RunOptions
from simkit.batch.tasks import CHEAP_WORK
from simkit.model import Model
from simkit.model.turns import turns_left

_PILOTS, _PILOTS_PER_FAILURE = 8, 3
_SOLVING_WORK, _ALWAYS_CHEAP = 6e8, 2e6
_WORK = 2e10
_LEAST_WEIGHT, _HEAVY_WEIGHT = 300, 15_000
_FEWEST_TRIALS = 500
_HEAVY_STEPS, _FEWEST_VARIANTS = 1200, 36
"""A variant of a heavy model has a cost for each step of play, however few its trials."""
_HEAVY_SHARE = 3
"""That cost takes most of its time, so it gets a third of the trials."""


@dataclass(frozen=True)
class Effort:
    """`steps` are a trial's mean turns, `weight` a turn's cost, `at_limit` the share that last to the turn limit.

    The `pilots` are the few models that all this is judged from.
    """

    steps: float
    weight: float
    at_limit: float
    heavy: bool
    pilots: Sequence[Model]

    @classmethod
    def of(cls, first: Model, *others: Model | None) -> Effort:
        """Judged from the first model and a few of the others, which may cost far more to play."""
        turns, weight = played(first)
        heavy = float(np.mean(turns)) * weight > _HEAVY_WEIGHT
        rest = [] if heavy else [other for other in others if other is not None]
        picks = rest[len(rest) // (2 * _PILOTS) :: max(1, math.ceil(len(rest) / _PILOTS))]
        pilots = [first, *(pick for pick in picks if fault(pick) is None)]
        steps = max(4.0, float(np.mean([turns, *(turns_of(pilot) for pilot in pilots[1:])])))
        return cls(steps, weight, float(np.mean(turns == turns_left(first))), heavy, pilots)

    def options(self, variants: int, given: RunOptions) -> Options:
        """The user's options. What they left open is set so that this many variants take a few seconds."""
        options = Options.of(**given)
        if options.method == "auto" and self._too_slow_to_solve(variants):
            options = replace(options, method="simulate")
        if given.get("trials") is not None or options.precision:
            return options
        trials = max(_FEWEST_TRIALS, self._trials_in_all / max(1, variants) / (_HEAVY_SHARE if self.heavy else 1))
        return replace(options, trials=min(DEFAULT_TRIALS, int(float(f"{trials:.0e}"))))

    @property
    def is_cheap_to_solve(self) -> bool:
        return all(is_cheap_to_solve(pilot) for pilot in self.pilots)

    def _too_slow_to_solve(self, variants: int) -> bool:
        """An exact answer that is cheap once may not be so a thousand times, nor may a thousand failed tries."""
        work = max(_ALWAYS_CHEAP, _SOLVING_WORK / max(1, variants))
        if work >= CHEAP_WORK:
            return False
        tried = self.pilots
        return _PILOTS_PER_FAILURE * sum(not is_cheap_to_solve(pilot, work) for pilot in tried) > len(tried)

    @property
    def variants(self) -> int:
        """How many variants a few seconds allow, with the fewest trials that are of use."""
        by_trials = self._trials_in_all / (2 * _FEWEST_TRIALS)
        return max(_FEWEST_VARIANTS, int(min(by_trials, _HEAVY_STEPS / self.steps) if self.heavy else by_trials))

    @property
    def _trials_in_all(self) -> float:
        return _WORK / (self.steps * max(_LEAST_WEIGHT, self.weight))


def is_heavy(model: Model) -> bool:
    return Effort.of(model).heavy
