"""The values that a control offers, and the reading of what is typed into one."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from simkit.batch import spelling
from simkit.errors import InputError
from simkit.model import Model, Parameter, param
from simkit.text import spelt


def adjustable(model: Model) -> dict[str, Parameter]:
    """The parameters that get a control. A table gives way to the values inside it."""
    listed = model.parameters()
    found = {name: parameter for name, parameter in listed.items() if parameter.kind != "table"}
    for table in (name for name in listed if name not in found):
        if not any(name.startswith(f"{table}.") for name in listed):
            for key, value in model.setting(table).items():
                name, label = f"{table}.{key}", f"{listed[table].label}: {key}"
                found[name] = param(value, listed[table].help, label=label).declared(name, type(value))
    return found


def in_force(model: Model, name: str) -> Any:
    """`Model.setting`, also for an entry of a table whose entries the model does not list."""
    try:
        return model.setting(name)
    except InputError:
        table, _, key = name.partition(".")
        return model.setting(table)[key]


def stops(parameter: Parameter, value: Any, most: int) -> list[Any]:
    """The values to offer, the present one among them: all of a range of up to `most`, else round steps along it.

    Empty for a parameter that must be typed.
    """
    if listed := parameter.choices or parameter.readings:
        offered = [*listed, *[None] * (parameter.optional and None not in listed)]
        return offered if value in offered else [*offered, value]
    if parameter.kind not in ("int", "float"):
        return []
    present = [value] if type(value) in (int, float) else []
    low, high = _span(parameter)
    low, high = min([low, *present]), max([high, *present])
    if low == high:
        return [low]
    least = max((high - low) / (most - 1), 1 if parameter.kind == "int" else 0)
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least - 1e-12)
    even = [round(step * place, 12) for place in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return sorted(map(int if parameter.kind == "int" else float, {low, *even, *present, high}))


def _span(parameter: Parameter) -> tuple[float, float]:
    """The range seen in play; failing that the legal one; failing that a stretch around the default."""
    low, high = parameter.usual or (parameter.low, parameter.high)
    default = parameter.default if type(parameter.default) in (int, float) else 0
    reach = 2 * max(abs(default), 5 if parameter.kind == "int" else 0.5)
    low = min(0 if default >= 0 else -reach, math.inf if high is None else high - reach) if low is None else low
    return low, max(low, 0) + reach if high is None else high


def takes_several(parameter: Parameter) -> bool:
    """Whether it is a list, or a choice whose own `parse` takes a list of its choices too."""
    if parameter.choices and parameter.parse:
        with suppress(Exception):  # a designer's own parse may fail in any way
            return isinstance(parameter.parse(list(parameter.choices[:2])), list | tuple)
    return parameter.kind == "list"


def written(value: Any) -> str:
    """The value as a control shows it, which `read` takes back."""
    if isinstance(value, list | tuple):
        return f"[{','.join(f'"{item}"' if ',' in item else item for item in map(spelt, value))}]"
    return spelt(value)


def read(model: Model, name: str, text: str) -> tuple[str, Sequence[Any]]:
    """The parameter meant and its values: one, or several for a range or a list of numbers.

    Messages give their hints as a command takes them, so `lv=20` and `lv+=2` are read too.
    """
    known, text = adjustable(model), text.strip()

    def find(name: str) -> Parameter | None:
        return known.get(name) or model.parameters().get(name)

    with suppress(InputError):
        ((meant, rest),) = spelling.named([text], find).items()
        if find(meant):
            name, text = meant, rest
    parameter = known.get(name) or model.parameters()[name]
    if parameter.kind in ("int", "float"):
        if spelling.is_shift(text):
            return name, spelling.shifted(model, name, text)
        return name, spelling.values(text, replace(parameter, default=in_force(model, name)))
    if takes_several(parameter) and "," in text and spelling.is_sweep(text):
        text = f"[{text}]"
    return name, [spelling.value(text, parameter)]
