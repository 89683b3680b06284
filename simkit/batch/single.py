"""The public ways to run one model."""

from typing import Unpack

from simkit.batch.options import JobOptions, Options, RunOptions, TrialOptions, checked_model, checked_trial
from simkit.batch.result import Result, result_of
from simkit.engine.story import Story
from simkit.engine.watch import tell
from simkit.model import Model


def simulate(
    model: Model,
    trials: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    **options: Unpack[JobOptions],
) -> Result:
    """Play `trials` games, 100,000 by default. The same seed gives the same numbers on any number of workers.

    `precision=0.002` plays until every chance's 95% interval is that narrow; `trials` is then the most to play.
    `store="folder"` keeps finished work for the next run. `scheduler=` takes a Dask address or `Client`.
    """
    return run(model, method="simulate", trials=trials, seed=seed, workers=workers, **options)


def solve(model: Model, **options: Unpack[TrialOptions]) -> Result:
    """The exact answer. Raises `TooLarge`, within seconds, for a model that only `simulate` can handle."""
    return run(model, method="exact", **options)


def run(model: Model, **options: Unpack[RunOptions]) -> Result:
    """Exact where that is cheap, else simulated; `result.method` says which. Takes `simulate`'s options too."""
    return result_of(checked_model(model), Options.of(**options))


def narrate(model: Model, seed: int | None = None, trial: int = 0) -> Story:
    """That very trial of `simulate(model, seed=seed)`, roll by roll. Trials count from 0."""
    return tell(checked_model(model), Options.of(seed=seed).seed, checked_trial(trial))
