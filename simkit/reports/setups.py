"""The model and run options of an experiment, or of one of its parts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simkit.batch.spelling import is_shift, shifted
from simkit.campaigns.loading import load_model
from simkit.errors import InputError
from simkit.model import Model
from simkit.reports.schema import SetupKeys
lazy from simkit.analysis.best_play.playing import playing


@dataclass(frozen=True)
class Setup:
    """`name` and `fixed` are as the file gives them, with changes such as "+=2" worked out.

    `options` holds only those that it sets.
    """

    name: str
    fixed: dict[str, Any]
    options: dict[str, Any]
    model: Model
    play: str | None = None


def read_setup(keys: SetupKeys, fixed: dict[str, Any], outer: Setup | None = None) -> Setup:
    """A part inherits the options of the `outer` experiment, and its fixed values unless it names its own model."""
    options = (outer.options if outer else {}) | keys.options
    if outer and not keys.model:
        name, kind, inherited = outer.name, type(outer.model), outer.fixed
    else:
        name, kind, inherited = str(keys.model), load_model(str(keys.model)), {}
    if play := keys.play or (outer and outer.play):
        kind = playing(kind, play)
    shifts = {key: value for key, value in fixed.items() if is_shift(value)}
    fixed = inherited | {key: value for key, value in fixed.items() if key not in shifts}
    model = kind(**{key: _located(kind, key, value) for key, value in fixed.items()})
    for key, text in shifts.items():
        fixed[key], *more = shifted(model, key, text)
        if more:
            raise InputError(f"{key} takes one value here, not {text!r}. Several go in a sweep.")
    model = model.replace({key: fixed[key] for key in shifts}) if shifts else model
    return Setup(name, fixed, options, model, play or None)


def _located(kind: type[Model], name: str, value: Any) -> Any:
    """A file that the rules open by themselves needs its whole path, as a worker may run in another folder."""
    parameter = kind._declared.get(name)
    opened_later = parameter and parameter.is_file and not parameter.parse
    return str(Path(value).absolute()) if opened_later and isinstance(value, str) and Path(value).is_file() else value
