"""How a job is run, as opposed to what is asked."""

from dataclasses import dataclass
from typing import Any, Literal

from simkit.errors import InputError, unknown
from simkit.model import Model, Parameter

DEFAULT_TRIALS = 100_000
MOST_TRIALS = 10**10
Method = Literal["auto", "exact", "simulate"]

_RULES = {
    "method": Parameter("auto").declared("method", Method),
    "trials": Parameter(DEFAULT_TRIALS, "", 1, MOST_TRIALS).declared("trials", int),
    "seed": Parameter(0, "", 0, 2**64 - 1).declared("seed", int),
    "workers": Parameter(None, "", 1, 512).declared("workers", int | None),
    "progress": Parameter(True).declared("progress", bool),
}


@dataclass(frozen=True)
class Options:
    """`workers=None` uses every core once a job proves long. Only `method`, `trials` and `seed` move figures."""

    method: Method = "auto"
    trials: int = DEFAULT_TRIALS
    seed: int = 0
    workers: int | None = None
    progress: bool = True

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Checked options, from what a user passed."""
        for name in given.keys() - _RULES.keys():
            raise unknown("option", name, _RULES, "(parameters go to the model, as in Takeover(lv=20))")
        return cls(**{name: _RULES[name].checked(value) for name, value in given.items()})


def checked_trial(trial: Any) -> int:
    return int(Parameter(0, "", 0, MOST_TRIALS).declared("trial", int).checked(trial))


def checked_model(model: Any) -> Model:
    """The model, or a class's model with its defaults."""
    if isinstance(model, type) and issubclass(model, Model):
        return model()
    if not isinstance(model, Model):
        raise InputError(f"Expected a model, such as sk.Takeover(lv=20), not {model!r}.")
    return model
