"""The public ways to run one model."""

from typing import Any

from simkit.batch.options import DEFAULT_TRIALS, Options, checked_model, checked_trial
from simkit.batch.result import Result, result_of
from simkit.engine.story import Story
from simkit.engine.watch import tell
from simkit.model import Model


def simulate(
    model: Model, trials: int = DEFAULT_TRIALS, seed: int = 0, workers: int | None = None, **options: Any
) -> Result:
    """Play `trials` games. The same seed gives the same numbers on any number of workers."""
    return run(model, method="simulate", trials=trials, seed=seed, workers=workers, **options)


def solve(model: Model, **options: Any) -> Result:
    """The exact answer. Raises `TooLarge`, within seconds, for a model that only `simulate` can handle."""
    return run(model, method="exact", **options)


def run(model: Model, **options: Any) -> Result:
    """Exact where that is cheap, else simulated; `result.method` says which. Takes `simulate`'s options too."""
    return result_of(checked_model(model), Options.of(**options))


def narrate(model: Model, seed: int = 0, trial: int = 0) -> Story:
    """That very trial of `simulate(model, seed=seed)`, roll by roll. Trials count from 0."""
    return tell(checked_model(model), Options.of(seed=seed).seed, checked_trial(trial))
