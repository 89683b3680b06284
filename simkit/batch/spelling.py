"""Values as they are typed on the command line and in experiments: `20`, `5..40:5`, `0,10,20`, `[8,6]`, `+=2`."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from simkit.batch.grid import MOST_POINTS, grid_axes
from simkit.dice.spans import SPAN, refuse_span
from simkit.errors import InputError
from simkit.model import Model, Parameter

_NUMBER = r"[-+]?(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.(?!\.)\s*({_NUMBER})(?:\s*:\s*({_NUMBER}))?")
_BROKEN_RANGE = re.compile(r"[-+\d.:\s]*\.\.[-+\d.:\s]*")
_DICE = re.compile(r"(?<![a-z])d\d", re.IGNORECASE)
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\.\d{3})*\.000")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})*,0\d\d(,\d{3})*")
_TOKEN = re.compile(r""""[^"]*"|.""", re.DOTALL)
_YES_NO = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_DEEPEST = 20
_MOST_TRIED = 20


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
        _refuse_misreading(piece, parameter)
        found += _range(piece, MOST_POINTS - len(found)) or [value(piece, parameter)]
    return found


def value(text: str, parameter: Parameter | None = None) -> Any:
    """One value. Text in double quotes, or for a parameter that takes text, stays text."""
    text = text.strip()
    if re.fullmatch('"[^"]*"', text):
        return text[1:-1]
    _refuse_misreading(text, parameter)
    is_several_choices = parameter and parameter.kind == "choice" and parameter.parse and text.startswith("[")
    if parameter and (parameter.kind in ("text", "choice") or parameter.is_file) and not is_several_choices:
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


def _refuse_misreading(text: str, parameter: Parameter | None) -> None:
    """Refuse a value or range that could be read, but most likely means something else."""
    name, is_number = parameter.name if parameter else "", parameter and parameter.kind in ("int", "float")
    small = parameter and not (is_number and (parameter.high is None or parameter.high >= 1000))
    if _DOTTED_THOUSANDS.fullmatch(text) and not small:
        raise InputError(f"{text} could mean {text.replace('.', '')} or {text.partition('.')[0]}. Write one of those.")
    if parameter is None:
        return
    if parameter.kind == "text" and _DICE.search(str(parameter.default)):
        refuse_span(text)
    if not is_number:
        return
    if (ends := SPAN.fullmatch(text)) and ".." not in text:
        raise InputError(f"Cannot read {name}={text}. Write a range with two dots: {name}={ends[1]}..{ends[2]}")
    if text.startswith("+") and parameter.default != 0 and not is_shift(text):
        raise InputError(f"{name}={text} could be a value or a change. Write {name}={text[1:]}, or {name}+={text[1:]}.")
    if re.fullmatch(r"-[1-9]\d*", text) and parameter.low is not None and parameter.low >= 0:
        raise InputError(
            f"{name}={text} is out of range: the least is {parameter.low}. To lower it, write {name}-={text[1:]}."
        )


def is_shift(text: object) -> bool:
    """Whether this is text such as `+=2` or `-=1..3`, which changes the value in force."""
    return isinstance(text, str) and text.lstrip().startswith(("+=", "-="))


def shifted(model: Model, name: str, text: str) -> list[Any]:
    """The values that `+=2` or `-=1..3` give one of the model's parameters."""
    sign, _, amounts = text.strip().partition("=")
    start, changes = model.setting(name), values(amounts)
    if type(start) not in (int, float):
        raise InputError(f"{sign}= changes a number, and {name} is now {start}. Give its value, as in {name}=...")
    if not all(type(change) in (int, float) for change in changes):
        raise InputError(f"Cannot read {name}{text}. Put a number, a list or a range after {sign}=, as in {sign}=1..3.")
    return [round(start + change if sign == "+" else start - change, 12) for change in changes]


def named(words: Iterable[str], is_name: Callable[[str], object] = lambda name: False) -> dict[str, str]:
    """The text after the equals sign of each `name=value`. For `name+=2` it is `+=2`.

    A name in a map may itself hold an equals sign or end in a plus, so `is_name` is asked where a word could split.
    """
    found: dict[str, str] = {}
    for word in words:
        cuts = sorted({at for sign in re.finditer("[-+]?=", word) for at in (sign.start(), sign.end() - 1)})
        cut = next((at for at in cuts if len(cuts) > 1 and is_name(word[:at].strip())), cuts[0] if cuts else 0)
        name, text = word[:cut].strip(), word[cut:].removeprefix("=").strip()
        if not name or text in ("", "+=", "-="):
            raise InputError(f"Cannot read {word!r}. Write a setting as name=value with no spaces, as in lv=20.")
        if text.count("[") > text.count("]") and text.endswith(","):
            raise InputError(f"A space cuts {word!r} short. Write a list without spaces, as in {name}=[8,6].")
        if name in found:
            both = (
                "" if is_shift(text) or is_shift(found[name]) else f"; to try both, write {name}={found[name]},{text}"
            )
            raise InputError(f"{name} was given twice. Give it once{both}.")
        found[name] = text
    return found


def settings(
    kind: type[Model], words: Iterable[str], base: Mapping[str, Any] | None = None
) -> tuple[dict[str, Any], dict[str, Sequence[Any]]]:
    """From `name=value` words: the fixed values, and the grid of those given as a range or a list.

    `base` holds the values that these words amend. `name+=2` adds to the value that is in force without it.
    """
    words, base = list(words), dict(base or {})

    @cache
    def dotted() -> Mapping[str, Parameter]:
        with suppress(InputError):  # the caller meets the same fault when it makes the model
            fixed, grid = settings(kind, [word for word in words if "." not in word.partition("=")[0]], base)
            return kind(**base | fixed | {name: swept[0] for name, swept in grid.items()}).parameters()
        return {}

    def parameter(name: str) -> Parameter | None:
        return dotted().get(name) if "." in name else kind._declared.get(name)

    typed = named(words, parameter)
    signed = [name for name, text in typed.items() if is_shift(text) or _has_plus(text, parameter(name))]
    found = {name: _listed(text, parameter(name)) for name, text in typed.items() if name not in signed}
    if signed:
        model = kind(**base | {name: listed[0] for name, listed in found.items()})
        for name in signed:
            found[name] = _from_value_in_force(model, name, typed[name])
        for name in signed:
            _refuse_moving_start(model, name, found)
    is_swept = {name: is_sweep(text.lstrip("+-=") if is_shift(text) else text) for name, text in typed.items()}
    swept = [name for name in typed if is_swept[name] and found[name] != [typed[name]]]
    return {name: found[name][0] for name in typed if name not in swept}, {name: found[name] for name in swept}


def _listed(text: str, parameter: Parameter | None) -> Sequence[Any]:
    is_one_file = parameter and parameter.is_file and "," in text and Path(text).is_file()
    return [text] if is_one_file else values(text, parameter)


def _has_plus(text: str, parameter: Parameter | None) -> bool:
    is_number = parameter is not None and parameter.kind in ("int", "float")
    return is_number and any(piece.startswith("+") for piece in _pieces(text))


def _from_value_in_force(model: Model, name: str, text: str) -> Sequence[Any]:
    if is_shift(text):
        return shifted(model, name, text)
    return values(text, replace(model.parameters()[name], default=model.setting(name)))


def _refuse_moving_start(model: Model, name: str, found: Mapping[str, Sequence[Any]]) -> None:
    """A grid has one list of values for each name, so a change needs the same start at every point."""
    for other in found.keys() - {name}:
        for tried in (*found[other][:_MOST_TRIED], found[other][-1]):
            try:
                start = model.replace({other: tried}).setting(name)
            except InputError:  # it may suit only the changed value
                continue
            if start != model.setting(name):
                raise InputError(
                    f"{name} follows from {other} here, so it has no one value to change. Give its values."
                )


def model_and_grid(kind: type[Model], words: Iterable[str]) -> tuple[Model, dict[str, list[Any]]]:
    """The model, standing at the grid's first point, and the checked grid."""
    fixed, grid = settings(kind, words)
    model = kind(**fixed, **{name: swept[0] for name, swept in grid.items()})
    grid_axes(model, grid)
    return model, {name: list(swept) for name, swept in grid.items()}
