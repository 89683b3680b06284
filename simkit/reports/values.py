"""Names, lists and ranges of values in an experiment."""

from collections.abc import Mapping
from typing import Any

from simkit.batch import spelling
from simkit.errors import InputError
from simkit.model import Model, Parameter


def dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    """With nested tables spelt out as dotted names."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        inner = {f"{name}.{k}": v for k, v in dotted(value).items()} if isinstance(value, dict) else {name: value}
        for repeated in inner.keys() & flat.keys():
            raise InputError(f"{repeated} is given twice. Give it once.")
        flat |= inner
    return flat


def read_grid(model: Model, written: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each parameter's values, from a lone value, a list, or text as on the command line."""
    known = model.parameters()
    return {
        name: spelling.shifted(model, name, value) if spelling.is_shift(value) else _values(value, known.get(name))
        for name, value in written.items()
    }


def _values(value: Any, parameter: Parameter | None) -> list[Any]:
    if parameter and (parameter.is_file or parameter.kind == "text"):
        return value if isinstance(value, list) else [value]
    if isinstance(value, str):
        return list(spelling.values(value, parameter))
    if not isinstance(value, list):
        return [value]
    return [each for item in value for each in (expanded(item) if _is_range(item) else [item])]


def _is_range(value: Any) -> bool:
    return isinstance(value, str) and ".." in value and set(value) <= set("0123456789+-.:, ")


def expanded(value: Any) -> Any:
    """A range as a list; anything else as it is."""
    return list(spelling.values(value)) if _is_range(value) else value
