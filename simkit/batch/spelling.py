"""Values as they are typed on the command line and in experiments: `20`, `5..40:5`, `0,10,20`, `[8,6]`."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from simkit.batch.grid import MOST_POINTS, grid_axes
from simkit.errors import InputError
from simkit.model import Model, Parameter

_NUMBER = r"[-+]?(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.(?!\.)\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?")
_BROKEN_RANGE = re.compile(r"[-+\d.:\s]*\.\.[-+\d.:\s]*")
_DASHED_RANGE = re.compile(r"(\d+)[-:](\d+)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})*,0\d\d(,\d{3})*")
_TOKEN = re.compile(r""""[^"]*"|.""", re.DOTALL)
_YES_NO = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_DEEPEST = 20


def is_sweep(text: str) -> bool:
    """Whether the text is a range, or several values with commas between."""
    return len(_pieces(text)) > 1 or bool(_RANGE.fullmatch(text.strip()))


def values(text: str, parameter: Parameter | None = None) -> Sequence[Any]:
    """Every value that the text lists. A range includes both ends, and its step is 1 unless given after a colon."""
    if _THOUSANDS.fullmatch(text.strip()):
        raise InputError(f"Commas separate values, so write {text} as {text.replace(',', '')}.")
    found: list[Any] = []
    for piece in (pieces := _pieces(text)):
        if not piece and len(pieces) > 1:
            raise InputError(f"{text!r} has an empty place between or after its commas. Write a list as 0,10,20.")
        found += _range(piece, MOST_POINTS - len(found)) or [value(piece, parameter)]
    return found


def value(text: str, parameter: Parameter | None = None) -> Any:
    """One value. Text in double quotes, or for a parameter that takes text, stays text."""
    text = text.strip()
    if re.fullmatch('"[^"]*"', text):
        return text[1:-1]
    if parameter and (parameter.kind in ("text", "choice") or parameter.is_file):
        return text
    if text.startswith("[") and text.endswith("]"):
        return [value(piece) for piece in _pieces(text[1:-1]) if piece]
    if text.startswith("{"):
        try:
            return tomllib.loads(f"table = {text}")["table"]
        except tomllib.TOMLDecodeError:
            raise InputError(f'Cannot read {text!r}. Write a table as {{name = "text", number = 2}}.') from None
    if re.fullmatch(r"[-+]?\d{1,30}", text):
        return int(text)
    if re.fullmatch(rf"{_NUMBER}([eE][-+]?\d{{1,2}})?", text):
        return float(text)
    if text.casefold() in (_YES_NO if parameter and parameter.kind == "bool" else ("true", "false")):
        return _YES_NO[text.casefold()]
    return text


def _range(text: str, room: int) -> list[Any]:
    """The values of a range; none if the text is something else."""
    if not (match := _RANGE.fullmatch(text)):
        if _BROKEN_RANGE.fullmatch(text):
            raise InputError(f"Cannot read the range {text!r}. Write it as 5..40, or with a step as 5..40:5.")
        return []
    low, high, step = (Decimal(number or 1) for number in match.groups())
    if step <= 0 or high < low:
        raise InputError(f"The range {text} is empty. It runs from low to high by a step above 0, as in 5..40:5.")
    kind = float if any("." in (number or "") for number in match.groups()) else int
    if kind is float and not match[3] and 0 < high - low < 1:
        raise InputError(f"The range {text} needs a step, as in {text}:{(high - low) / 4}.")
    if (count := int((high - low) / step) + 1) > room:
        raise InputError(f"The range {text} has {count:,} points, and the limit is {MOST_POINTS:,}. Use a larger step.")
    return [kind(low + step * index) for index in range(count)]


def _pieces(text: str) -> list[str]:
    """Split at the commas outside brackets and double quotes."""
    pieces, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{", "(")) - (token in ("]", "}", ")"))
        if depth > _DEEPEST:
            raise InputError(f"The brackets of {text[:30]!r}... nest too deeply. Write a list as [8,6].")
        if token == "," and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += token
    if depth:
        raise InputError(f"The brackets of {text!r} do not match. Write a list without spaces, as in [8,6].")
    return [piece.strip() for piece in pieces]


def named(words: Iterable[str]) -> dict[str, str]:
    """The text after the equals sign of each `name=value`."""
    found: dict[str, str] = {}
    for word in words:
        name, equals, text = (part.strip() for part in word.partition("="))
        if not (name and equals and text):
            raise InputError(f"Cannot read {word!r}. Write a setting as name=value with no spaces, as in lv=20.")
        if text.count("[") > text.count("]") and text.endswith(","):
            raise InputError(f"A space cuts {word!r} short. Write a list without spaces, as in {name}=[8,6].")
        if name in found:
            raise InputError(f"{name} was given twice. Give it once; to try both, write {name}={found[name]},{text}.")
        found[name] = text
    return found


def settings(kind: type[Model], words: Iterable[str]) -> tuple[dict[str, Any], dict[str, Sequence[Any]]]:
    """From `name=value` words: the fixed values, and the grid of those given as a range or a list."""
    fixed, grid = {}, {}
    for name, text in named(words).items():
        parameter = kind._declared.get(name)
        if parameter and parameter.is_file and "," in text and Path(text).is_file():
            fixed[name] = text
        elif parameter and parameter.kind in ("int", "float") and (ends := _DASHED_RANGE.fullmatch(text)):
            raise InputError(f"Cannot read {name}={text}. Write a range with two dots: {name}={ends[1]}..{ends[2]}")
        elif is_sweep(text):
            grid[name] = values(text, parameter)
        else:
            (fixed[name],) = values(text, parameter)
    return fixed, grid


def model_and_grid(kind: type[Model], words: Iterable[str]) -> tuple[Model, dict[str, list[Any]]]:
    """The model, standing at the grid's first point, and the checked grid."""
    fixed, grid = settings(kind, words)
    model = kind(**fixed, **{name: swept[0] for name, swept in grid.items()})
    grid_axes(model, grid)
    return model, {name: list(swept) for name, swept in grid.items()}
