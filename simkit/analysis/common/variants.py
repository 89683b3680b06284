"""The variants of a model that are worth trying, from its declaration alone."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from simkit.batch.paired import trial_values
from simkit.errors import InputError, unknown
from simkit.model import Model, Parameter

FLOAT_STEPS = 10
_WIDEST_UNDECLARED = 60


def parameter(model: Model, name: str) -> Parameter:
    known = model.parameters()
    if not isinstance(name, str) or name not in known:
        raise unknown("parameter", name, known, f"for {type(model).__name__}")
    return known[name]


def names_of(model: Model, names: Any) -> list[str]:
    """Checked parameter names, without repeats."""
    listed = list(names) if isinstance(names, list | tuple | set | Mapping) else [names]
    if not listed:
        raise InputError("The list of parameters is empty. Name at least one, or leave it out.")
    for name in listed:
        parameter(model, name)
    return list(dict.fromkeys(listed))


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def is_ordered(declared: Parameter) -> bool:
    """Whether the parameter's values are numbers, so that there is a next one up."""
    return declared.kind in ("int", "float") or (declared.kind == "choice" and all(map(is_number, declared.choices)))


def usual_range(declared: Parameter, now: Any) -> tuple[float, float]:
    """The declared usual range, else a modest legal one, else a guess around the value in force."""
    if declared.usual:
        return declared.usual
    low = -math.inf if declared.low is None else declared.low
    high = math.inf if declared.high is None else declared.high
    if high - low <= _WIDEST_UNDECLARED:
        return low, high
    now = now if is_number(now) else min(max(0, low), high)
    if declared.kind == "float" and 0 < now < 1:
        return max(low, 0), min(high, 1)
    reach = max(abs(now), 5)
    return max(low, now - reach if now < 0 or declared.low is not None else 0), min(high, now + reach)


def usual_values(declared: Parameter, now: Any, most: int) -> list[Any]:
    """Up to about `most` values over the usual range, in order, with the one in force. Empty for files and lists."""
    if declared.kind not in ("int", "float"):
        return sorted(declared.choices) if is_ordered(declared) else list(declared.choices)
    low, high = usual_range(declared, now)
    if declared.kind == "int":
        spaced: list[float] = [*range(int(low), int(high), max(1, math.ceil((high - low) / (most - 1)))), int(high)]
    else:
        spaced = [tidy(x) for x in np.linspace(low, high, 1 + (FLOAT_STEPS if most > FLOAT_STEPS else 4)).tolist()]
    return sorted({*spaced, *([now] if is_number(now) else [])})


def scannable(model: Model) -> list[str]:
    """The numbers, switches and choices that are not rulings."""
    known = model.parameters()
    return [name for name, declared in known.items() if not declared.is_ruling and usual_values(declared, None, 2)]


def without_range(model: Model) -> list[str]:
    """The lists, files and texts."""
    known = model.parameters()
    rangeless = [name for name, declared in known.items() if not usual_values(declared, None, 2)]
    return [name for name in rangeless if known[name].kind != "table" and not known[name].is_ruling]


def tidy(value: float) -> float:
    """Without the stray digits of floating point, so that it can be typed."""
    return float(f"{value:.10g}")


def stepped(declared: Parameter, now: Any, steps: int) -> Any:
    """The value some steps up or down, or None. A step is 1, the next choice, or a tenth of a fraction's range."""
    if declared.kind == "int":
        return now + steps
    if declared.kind == "float":
        low, high = usual_range(declared, now)
        return tidy(now + steps * (high - low) / FLOAT_STEPS)
    choices = sorted(declared.choices)
    place = choices.index(now) + steps
    return choices[place] if 0 <= place < len(choices) else None


def other_readings(model: Model) -> list[tuple[str, Any]]:
    """Each ruling with each reading that is not in force."""
    return [
        (name, value)
        for name, declared in model.parameters().items()
        if declared.is_ruling
        for value in dict.fromkeys([*declared.readings, *declared.choices])
        if value != model.setting(name)
    ]


def legal(model: Model, changes: Mapping[str, Any]) -> Model | None:
    """The variant, or None if the model refuses these values together."""
    try:
        return model.replace(changes)
    except InputError:
        return None


def fault(model: Model) -> str | None:
    """Why a few trials of the model cannot be played, if so. Rules may fail on values that nothing declared illegal."""
    try:
        list(trial_values([model], list(model.measures()), 0, range(32)))
    except InputError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


def for_playable[T](
    models: Sequence[Model | None], measures: set[str], run: Callable[[list[Model]], Sequence[T]]
) -> list[T | None]:
    """`run`'s answer for each model, and None for those that are missing, lack the measures or cannot be played."""
    kept = {i: model for i, model in enumerate(models) if model is not None and model.measures().keys() >= measures}
    try:
        answers = run(list(kept.values())) if kept else []
    except Exception:
        playable = {index: model for index, model in kept.items() if fault(model) is None}
        if len(playable) == len(kept):
            raise
        kept, answers = playable, run(list(playable.values())) if playable else []
    found = dict(zip(kept, answers, strict=True))
    return [found.get(index) for index in range(len(models))]
