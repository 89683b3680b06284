"""A section of an experiment: a view or analysis with its arguments."""

import ntpath
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from simkit import registry
from simkit.batch.grid import grid_axes
from simkit.batch.spelling import is_shift, shifted
from simkit.errors import InputError, unknown
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.reports.schema import ExperimentKeys, SectionKeys, within
from simkit.reports.setups import Setup, read_setup
from simkit.reports.values import dotted, expanded, read_grid

_LONGEST_FILE_NAME = 48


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

    @property
    def shows_one_trial(self) -> bool:
        return "trial" in registry.arguments(registry.view(self.view))

    def run(self, **options: Any) -> Finding:
        return registry.view(self.view)(self.setup.model, **self.arguments, **self.setup.options, **options)


def sweep_section(keys: ExperimentKeys, setup: Setup) -> Section:
    """The section that the top of the file describes."""
    written = keys.sweep
    asked = {key: value for key, value in (("measures", keys.measures), ("given", keys.given)) if value}
    if not written:
        return Section("Outcome", "", "summary", asked, asked, setup, "outcome")
    with within("[sweep]"):
        grid = read_grid(setup.model, written)
        grid_axes(setup.model, grid)
    known = setup.model.parameters()
    title = "By " + " and ".join(known[name].label if name in known else name for name in grid)
    asked = {key.removesuffix("s"): value for key, value in asked.items()}
    return Section(title, "", "overview", {"sweep": written} | asked, {"sweep": grid} | asked, setup, "sweep")


def read_section(keys: SectionKeys, outer: Setup) -> Section:
    view, written = registry.plain_name(keys.view), keys.model_extra or {}
    takes = registry.arguments(registry.view(view))
    for name in (name for name in written if name not in takes):
        raise unknown("key", name, [*takes, *SectionKeys.model_fields], f"for {view}")
    for name in (name for name, required in takes.items() if required and name not in written):
        path = view if registry.analyses(view) else f"views.{view}"
        raise InputError(f"{view} needs {name}. Add it; help(sk.{path}) says what it is.")
    setup = read_setup(keys, keys.fixed, outer)
    arguments = {key: _argument(setup.model, value) for key, value in written.items()}
    if isinstance(written.get("sweep"), dict):
        arguments["sweep"] = read_grid(setup.model, dotted(written["sweep"]))
    return Section(keys.title or view.replace("_", " ").capitalize(), keys.about, view, written, arguments, setup)


def _argument(model: Model, value: Any) -> Any:
    """With its ranges and changes spelt out, and the nested names inside a table parameter dotted."""
    if isinstance(value, list):
        return [_argument(model, item) for item in value]
    if not isinstance(value, dict):
        return expanded(value)
    tables = {name for name, parameter in model.parameters().items() if parameter.kind == "table"}
    flat: dict[str, Any] = {}
    for name, item in value.items():
        flat |= dotted({name: item}) if name in tables else {name: item}
    for name in [name for name, item in flat.items() if is_shift(item)]:
        values = shifted(model, name, flat[name])
        flat[name] = values if len(values) > 1 else values[0]
    return {name: _argument(model, item) for name, item in flat.items()}


def with_file_names(sections: list[Section]) -> list[Section]:
    """Each with a name of its own, made of letters, digits and hyphens, and not one that Windows keeps for a device."""
    taken, named = {"expectations"}, []
    for section in sections:
        plain = unicodedata.normalize("NFKD", section.name or section.title).encode("ascii", "ignore").decode()
        words = re.findall("[a-z0-9]+", plain.lower().replace("'", "")) or section.view.split("_")
        stem = "-".join(words)[:_LONGEST_FILE_NAME].rstrip("-")
        names = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
        name = next(name for name in names if name not in taken and not ntpath.isreserved(name))
        taken.add(name)
        named.append(replace(section, name=name))
    return named
