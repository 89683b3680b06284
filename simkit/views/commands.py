"""Models and their settings as a command spells them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simkit.batch import spelling
from simkit.batch.loading import model_name
from simkit.batch.options import Options
from simkit.errors import InputError
from simkit.files import portable
from simkit.model import Model
from simkit.text import command_line, spelt


def command(
    model: Model, grid: Mapping[str, Sequence[Any]], measure: str | None, options: Options, sampled: bool
) -> str:
    """A shell command that sweeps the grid, or with no measure narrates a trial.

    A model that no command line can spell, as one from a notebook cell or with a policy, gets a line of Python.
    """
    flags: dict[str, Any] = {"method": "exact"} if measure and options.method == "exact" else {}
    if sampled and measure:
        flags = {"method": "simulate", "trials": options.most_trials if options.precision else options.trials}
        flags = {flag: value for flag, value in (flags | {"precision": options.precision}).items() if value}
    flags |= {"seed": options.seed} if sampled and options.seed else {}
    name, words = model_name(getattr(model, "_unplayed", type(model))), setting_words(model, grid)
    if name is None or words is None:
        listed = {name: list(values) for name, values in grid.items()}
        arguments = [repr(listed), f"measures={measure!r}"] if measure else []
        arguments += [f"{flag}={value!r}" for flag, value in flags.items()]
        return f"sk.{'sweep' if measure else 'narrate'}({', '.join(['model', *arguments])})"
    flags = ({"measure": measure} if measure else {}) | flags
    flags |= {"play": model._aim.typed(model)} if hasattr(model, "_aim") else {}
    options_typed = [word for flag, value in flags.items() for word in (f"--{flag}", str(value))]
    return command_line(["simkit", "run" if measure else "narrate", name, *words, *options_typed])


def setting_words(model: Model, grid: Mapping[str, Sequence[Any]]) -> list[str] | None:
    """The settings as typed, if reading them back gives the same model."""
    fixed = [f"{name}={_typed(value)}" for name, value in model.given().items()]
    try:
        if spelling.model_and_grid(type(model), fixed) != (model, {}):
            return None
    except InputError:
        return None
    kept = [f"{name}={_typed(portable_setting(model, name))}" for name in model.given() if name not in grid]
    return kept + [f"{name}={as_typed(values)}" for name, values in grid.items()]


def portable_setting(model: Model, name: str) -> Any:
    """A setting, with a file's path as seen from the working folder, so that the command outlives a move."""
    value, parameter = model.given()[name], model.parameters().get(name)
    return portable(spelt(value)) if parameter and parameter.is_file and Path(spelt(value)).is_file() else value


def _typed(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) and "," in value else spelt(value)


def as_typed(values: Sequence[Any]) -> str:
    """With evenly spaced whole numbers as ranges."""
    pieces, rest = [], list(values)
    while rest:
        length = 1
        if len(rest) > 2 and all(type(value) is int for value in rest) and (step := rest[1] - rest[0]) > 0:
            length = next((i for i, value in enumerate(rest) if value != rest[0] + i * step), len(rest))
        if length > 2:
            pieces.append(f"{rest[0]}..{rest[length - 1]}" + (f":{step}" if step > 1 else ""))
        else:
            pieces.append(_typed(rest[0]))
        del rest[: length if length > 2 else 1]
    return ",".join(pieces)
