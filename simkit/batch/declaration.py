"""A model's declaration as tables: its parameters, rulings and measures."""

from annotationlib import Format
from collections.abc import Iterable
from inspect import cleandoc, isfunction, signature
from linecache import getline
from pathlib import Path
from textwrap import shorten

from simkit.batch.options import checked_model
from simkit.engine.program import yes_no_measures
from simkit.engine.slow_lines import slow_lines
from simkit.model import Model, Parameter, turns
from simkit.model.state import fields
from simkit.present.page import Block, Page, Strong
from simkit.present.tables import Table
from simkit.text import spelt

ORIGINS = "Origin: text is the game's own rules, base its base game's, and ours a rule or reading that simkit adds."
_LONGEST_START = 70
_KINDS = {"int": "whole number", "float": "number", "text": "text", "list": "list", "table": "dotted names"}


def about(kind: type[Model]) -> list[str]:
    """The paragraphs of the model's own docstring."""
    return [" ".join(paragraph.split()) for paragraph in cleandoc(kind.__doc__ or "").split("\n\n") if paragraph]


def _allowed(parameter: Parameter) -> str:
    low, high = parameter.low, parameter.high
    if parameter.choices:
        words = ", ".join(map(spelt, parameter.choices))
    elif low is not None and high is not None:
        words = f"{spelt(low)} to {spelt(high)}"
    elif low is not None or high is not None:
        words = f"up to {spelt(high)}" if low is None else f"{spelt(low)} or more"
    else:
        words = "file" if parameter.is_file else _KINDS.get(parameter.kind, "")
    others = ["none"] * (parameter.optional and not parameter.is_file) + ["a function"] * parameter.takes_policy
    return ", or ".join(filter(None, [words, *others]))


def leading_first(model: Model, names: Iterable[str]) -> list[str]:
    """The names, led by the model's main parameters: those that it takes by position."""
    names = list(names)
    return list(dict.fromkeys([*(name for name in model.positional if name in names), *names]))


def parameters_table(model: Model, names: Iterable[str] | None = None) -> Table:
    """The parameters that are not rulings, with the values in force; the dotted ones too, unless `names` picks."""
    known = model.parameters()
    rows = [
        (name, "" if p.kind == "table" else spelt(model.setting(name)), _allowed(p), p.origin, p.help)
        for name in leading_first(model, known if names is None else names)
        if not (p := known[name]).is_ruling
    ]
    return Table(["parameter", "value", "allowed", "origin", "meaning"], rows)


def rulings_table(model: Model) -> Table:
    """Each gap in the text, then a row for each of its readings."""
    rows: list[tuple[str, ...]] = []
    for name, parameter in model.parameters().items():
        if parameter.is_ruling:
            value = model.setting(name)
            rows.append((name, "", parameter.origin, parameter.help))
            readings = {**parameter.readings, value: parameter.readings.get(value, "")}
            rows += [("", spelt(key) + " (in force)" * (key == value), "", words) for key, words in readings.items()]
    return Table(["ruling", "reading", "origin", "meaning"], rows)


def measures_table(model: Model) -> Table:
    yes_no = yes_no_measures(model)
    rows = [
        (
            name,
            "yes or no" if name in yes_no else (measure.unit or "number") + ", or never" * measure.censored,
            measure.help
            + (f" ({', '.join(f'{i} {n}' for i, n in enumerate(measure.names))})" if measure.names else ""),
        )
        for name, measure in model.measures().items()
    ]
    return Table(["measure", "kind", "meaning"], rows)


def fields_table(model: Model) -> Table:
    state = turns.starting_state(model)
    rows = [(name, shorten(repr(value), _LONGEST_START, placeholder=" ...")) for name, value in fields(state).items()]
    return Table(["state field", "starts as"], rows)


def steps_table(model: Model) -> Table:
    """The methods that a house rule can override: the public ones whose docstring restates a rule."""
    steps = {}
    for kind in reversed(type(model).__mro__):
        for name, member in vars(kind).items() if issubclass(kind, Model) and kind is not Model else ():
            rule = getattr(member, "rule", member)
            if (
                isfunction(rule)
                and rule.__doc__
                and not name.startswith("_")
                and (name == "turn" or not hasattr(Model, name))
            ):
                arguments = ", ".join(list(signature(rule, annotation_format=Format.STRING).parameters)[1:])
                steps[name] = f"{name}({arguments})", " ".join(cleandoc(rule.__doc__).partition("\n\n")[0].split())
    return Table(["step to override", "rule"], list(steps.values()))


def speed_words(model: Model) -> list[Block]:
    rows = [
        (
            f"{Path(place.file).name}, line {place.line}" if place.file else "all",
            getline(place.file, place.line).strip(),
            why,
        )
        for place, why in slow_lines(model)
    ]
    if not rows:
        return ["Every rule runs on arrays."]
    return ["These lines run as plain Python, which is right but slower.", Table(["where", "line", "why"], rows)]


def explain(model: Model) -> Page:
    """A model's parameters, rulings, measures, state and steps, where each rule comes from, and what runs slowly."""
    model = checked_model(model)
    tables = (parameters_table, rulings_table, measures_table, fields_table, steps_table)
    blocks: list[Block] = [Strong(type(model).__name__), *about(type(model))]
    blocks += [table for make in tables if (table := make(model)).rows]
    return Page([*blocks, ORIGINS, *speed_words(model)])
