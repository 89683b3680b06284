"""An experiment file, read and checked before anything is computed."""

import json
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simkit.errors import InputError
from simkit.files import read_toml
from simkit.reports import keys
from simkit.reports.expectations import Expectation, read_expectation
from simkit.reports.folders import fingerprint
from simkit.reports.sections import Section, read_section, sweep_section, with_file_names
from simkit.reports.setups import SETUP_KEYS, Setup, read_setup

FORMAT = 1
MOST_SECTIONS = 50
MOST_EXPECTATIONS = 200
_SWEEP_KEYS = ("sweep", "measures", "given")
_KEYS = ("format", "question", "about", *SETUP_KEYS, "fixed", *_SWEEP_KEYS, "sections", "expectations")


@dataclass(frozen=True)
class Experiment:
    """`fingerprint` follows what the file says, and not its comments, spacing or order."""

    path: Path
    fingerprint: str
    question: str
    about: str
    setup: Setup
    sections: list[Section]
    expectations: list[Expectation]


def read_experiment(path: Path) -> Experiment:
    table = read_toml(path, "experiment")
    # From its own folder every path in the file means the same to everyone, and reports can show it as it was typed.
    with keys.within(path), chdir(path.parent):
        _check_format(table.get("format", 1))
        if not table.keys() & {"question", "model"} and table.keys() & {"factions", "nodes"}:
            raise InputError("this is a map, not an experiment. Keep maps in a folder of their own.")
        keys.only(table, _KEYS, "(parameters go under [fixed])")
        question = keys.text(table, "question", example="How often is the territory taken?")
        _check_placement(table)
        setup = read_setup(table, keys.values(table, "fixed"))
        said = fingerprint(json.dumps(table, sort_keys=True, default=str).encode())
        return Experiment(path, said, question, keys.text(table, "about"), setup, *_parts(table, setup))


def _check_format(version: Any) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"format is a whole number from 1, not {version!r}. Write format = {FORMAT}, or leave it out.")
    if version > FORMAT:
        raise InputError(f"it is written in format {version}, and this simkit reads up to {FORMAT}. Upgrade simkit.")


def _check_placement(table: dict[str, Any]) -> None:
    """In TOML a line below `[fixed]` belongs to that table, which surprises people."""
    for name in ("fixed", "sweep"):
        for key in keys.values(table, name).keys() & {"model", "method", "trials", "measures"}:
            raise InputError(f"{key} stands under [{name}], which is for parameters. Move it to the top of the file.")


def _parts(table: dict[str, Any], setup: Setup) -> tuple[list[Section], list[Expectation]]:
    listed = keys.entries(table, "sections", MOST_SECTIONS)
    sections, expectations = [], []
    if not listed or any(table.get(key) for key in _SWEEP_KEYS):
        sections.append(sweep_section(table, setup))
    for number, entry in enumerate(listed, 1):
        with keys.within(f"section {number}"):
            sections.append(read_section(entry, setup))
    for number, entry in enumerate(keys.entries(table, "expectations", MOST_EXPECTATIONS), 1):
        with keys.within(f"expectation {number}"):
            expectations.append(read_expectation(entry, setup))
    return with_file_names(sections), expectations
