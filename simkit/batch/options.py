"""How a job is run, as opposed to what is asked."""

import inspect
import sys
import traceback
from dataclasses import dataclass, replace
from itertools import takewhile
from os import PathLike
from pathlib import Path
from types import FrameType
from typing import Any, Literal, TypedDict, Unpack

from simkit.errors import InputError, unknown
from simkit.model import Model, Parameter

DEFAULT_TRIALS = 100_000
MOST_TRIALS = 10**10
Method = Literal["auto", "exact", "simulate"]


class JobOptions(TypedDict, total=False):
    """The part of `RunOptions` that no function takes by position."""

    progress: bool | None
    precision: float | None
    most_trials: int | None
    store: str | PathLike[str] | None
    scheduler: Any
    client: Any


class TrialOptions(JobOptions, total=False):
    """`RunOptions` for a function that has its own `method`."""

    trials: int | None
    seed: int | None
    workers: int | None


class RunOptions(TrialOptions, total=False):
    """What users may pass as `**options: Unpack[RunOptions]`. `Options` explains them and holds their defaults."""

    method: Method | None


def _folder(path: Any) -> Path:
    if not isinstance(path, str | PathLike) or not str(path).strip() or "\0" in str(path):
        raise InputError(f"store needs the path of a folder, such as 'results', not {path!r}.")
    return Path(path).expanduser().absolute()


def _scheduler(scheduler: Any) -> Any:
    if isinstance(scheduler, str) and scheduler.strip():
        return scheduler.strip()
    if not hasattr(scheduler, "get_executor"):
        raise InputError(f"scheduler needs an address, such as 'tcp://host:8786', or a Dask Client, not {scheduler!r}.")
    return scheduler


_WIDTH = "It is the width of a 95% interval: 0.002 is 0.2 percentage points"
_RULES = {
    "method": Parameter(None).declared("method", Method),
    "trials": Parameter(None, "", 1, MOST_TRIALS).declared("trials", int),
    "seed": Parameter(None, "", 0, 2**64 - 1).declared("seed", int),
    "workers": Parameter(None, "", 1, 512).declared("workers", int | None),
    "progress": Parameter(None).declared("progress", bool),
    "precision": Parameter(None, _WIDTH, 0.0001, 0.5).declared("precision", float),
    "most_trials": Parameter(None, "", 1, MOST_TRIALS).declared("most_trials", int),
    "store": Parameter(None, parse=_folder),
    "scheduler": Parameter(None, parse=_scheduler),
}


@dataclass(frozen=True)
class Options:
    """`workers=None` uses every core once a job proves long. `workers`, `store` and `scheduler` move no figure.

    With `precision`, each point runs until its intervals are that narrow, or to `most_trials`. `store` is a folder
    that keeps finished work. `scheduler` is the address of a Dask scheduler, or a `Client`.
    """

    method: Method = "auto"
    trials: int = DEFAULT_TRIALS
    seed: int = 0
    workers: int | None = None
    progress: bool = True
    precision: float | None = None
    most_trials: int | None = None
    store: Path | None = None
    scheduler: Any = None

    @classmethod
    def of(cls, **given: Unpack[RunOptions]) -> Options:
        """Checked options, from what a user passed. None means the default. Beside `precision`, `trials` is the cap."""
        if (client := given.pop("client", None)) is not None:
            given["scheduler"] = client
        for name in given.keys() - _RULES.keys():
            known = [*_RULES, *_own_keywords()]
            raise unknown("option", name, known, "(parameters go to the model, as in Takeover(lv=20))")
        values = {name: _RULES[name].checked(value) for name, value in given.items() if value is not None}
        if "precision" in values:
            values.setdefault("most_trials", values.get("trials"))
        elif "most_trials" in values:
            raise InputError("most_trials caps a run to a precision. Add precision=0.002, or use trials instead.")
        return cls(**values)

    def replaying(self, trials: int) -> Options:
        """The options that repeat a point which took this many trials, or 0 if it was solved."""
        method: Method = "simulate" if trials else "exact"
        return replace(self, method=method, trials=trials or self.trials, precision=None, most_trials=None)


def own_frames() -> list[FrameType]:
    """The calls inside simkit that led to the caller, innermost first, up to the user's own line."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return list(takewhile(lambda frame: frame.f_globals.get("__name__", "").startswith("simkit."), frames))


def _own_keywords() -> list[str]:
    """The keywords of the function that the user called. One that is misspelt arrives among the options."""
    return [name for name in inspect.getargs(own_frames()[-1].f_code).args if name not in ("cls", "self", "model")]


def checked_trial(trial: Any) -> int:
    return int(Parameter(0, "", 0, MOST_TRIALS).declared("trial", int).checked(trial))


def checked_model(model: Any) -> Model:
    """The model, or a class's model with its defaults."""
    if isinstance(model, type) and issubclass(model, Model):
        return model()
    if not isinstance(model, Model):
        raise InputError(f"Expected a model, such as sk.Takeover(lv=20), not {model!r}.")
    return model
