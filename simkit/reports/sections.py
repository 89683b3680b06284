"""A section of an experiment: a view or analysis with its arguments."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from simkit import views
from simkit.analysis import ANALYSES, analysis
from simkit.batch.grid import grid_axes
from simkit.errors import InputError, unknown
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.reports import keys
from simkit.reports.setups import SETUP_KEYS, Setup, read_setup
from simkit.reports.values import expanded, read_grid

_KEYS = ("view", "title", "about", "fixed", *SETUP_KEYS)
_LONGEST_FILE_NAME = 48
_TAKEN_FILE_NAMES = {"expectations", "con", "prn", "aux", "nul"}  # Windows keeps the last four for devices


@dataclass(frozen=True)
class Section:
    """`written` holds the arguments as the file gives them, and `name` starts the names of the section's files."""

    title: str
    about: str
    view: str
    written: dict[str, Any]
    arguments: dict[str, Any]
    setup: Setup
    name: str = ""

    def run(self, **options: Any) -> Finding:
        return _function(self.view)(self.setup.model, **self.arguments, **self.setup.options, **options)


def _function(name: str) -> Callable[..., Finding]:
    if name in ANALYSES:
        return analysis(name)
    known = views.catalogue()
    if name not in known:
        raise unknown("view", name, [*known, *ANALYSES])
    return known[name]


def sweep_section(table: Mapping[str, Any], setup: Setup) -> Section:
    """The section that the top of the file describes."""
    written = keys.values(table, "sweep")
    asked = {"measures": keys.texts(table, "measures"), "given": keys.text(table, "given")}
    asked = {key: value for key, value in asked.items() if value}
    if not written:
        return Section("Outcome", "", "summary", asked, asked, setup, "outcome")
    for name in written.keys() & setup.fixed.keys():
        raise InputError(f"{name} stands under both [fixed] and [sweep]. Keep one.")
    with keys.within("[sweep]"):
        grid = read_grid(setup.model, written)
        grid_axes(setup.model, grid)
    known = setup.model.parameters()
    title = "By " + " and ".join(known[name].label if name in known else name for name in grid)
    asked = {key.removesuffix("s"): value for key, value in asked.items()}
    return Section(title, "", "overview", {"sweep": written} | asked, {"sweep": grid} | asked, setup, "sweep")


def read_section(table: Mapping[str, Any], outer: Setup) -> Section:
    view = keys.text(table, "view", example="rulings").casefold().replace("-", "_")
    takes = views.arguments(_function(view))
    keys.only(table, [*takes, *_KEYS], f"for {view}")
    for name, required in takes.items():
        if required and name not in table:
            raise InputError(f"{view} needs {name}. Add it; help(sk.{_path(view)}) says what it is.")
    setup = read_setup(table, keys.values(table, "fixed"), outer)
    written = {key: value for key, value in table.items() if key not in _KEYS}
    arguments = {key: _argument(setup.model, value) for key, value in written.items()}
    if isinstance(written.get("sweep"), dict):
        arguments["sweep"] = read_grid(setup.model, keys.values(table, "sweep"))
    title = keys.text(table, "title") or view.replace("_", " ").capitalize()
    return Section(title, keys.text(table, "about"), view, written, arguments, setup)


def _path(view: str) -> str:
    return view if view in ANALYSES else f"views.{view}"


def _argument(model: Model, value: Any) -> Any:
    """With its ranges spelt out, and the nested names inside a table parameter dotted."""
    if isinstance(value, list):
        return [_argument(model, item) for item in value]
    if not isinstance(value, dict):
        return expanded(value)
    tables = {name for name, parameter in model.parameters().items() if parameter.kind == "table"}
    flat: dict[str, Any] = {}
    for name, item in value.items():
        flat |= keys.dotted({name: item}) if name in tables else {name: item}
    return {name: _argument(model, item) for name, item in flat.items()}


def with_file_names(sections: list[Section]) -> list[Section]:
    """Each with a name of its own, made of letters, digits and hyphens only."""
    taken, named = set(_TAKEN_FILE_NAMES), []
    for section in sections:
        plain = unicodedata.normalize("NFKD", section.name or section.title).encode("ascii", "ignore").decode()
        words = re.findall("[a-z0-9]+", plain.lower().replace("'", "")) or section.view.split("_")
        stem = "-".join(words)[:_LONGEST_FILE_NAME].rstrip("-")
        name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
        taken.add(name)
        named.append(replace(section, name=name))
    return named
