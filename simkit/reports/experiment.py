"""An experiment file, read and checked before anything is computed."""

import json
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from simkit.files import fingerprint, read_toml
from simkit.reports.expectations import Expectation, read_expectation
from simkit.reports.schema import validated, within
from simkit.reports.sections import Section, read_section, sweep_section, with_file_names
from simkit.reports.setups import Setup, read_setup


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


def read_experiment(path: Path, play: str | None = None) -> Experiment:
    """`play` overrules the top of the file."""
    table = read_toml(path, "experiment")
    # From its own folder every path in the file means the same to everyone, and reports can show it as it was typed.
    with within(path), chdir(path.parent):
        keys = validated(table | ({"play": play} if play else {}))
        setup, sections, expectations = read_setup(keys, keys.fixed), [], []
        if not keys.sections or keys.sweep or keys.measures or keys.given:
            sections.append(sweep_section(keys, setup))
        for number, section in enumerate(keys.sections, 1):
            with within(f"section {number}"):
                sections.append(read_section(section, setup))
        for number, expectation in enumerate(keys.expectations, 1):
            with within(f"expectation {number}"):
                expectations.append(read_expectation(expectation, setup, keys.sweep))
    said = fingerprint(json.dumps(table, sort_keys=True, default=str).encode())
    return Experiment(path, said, keys.question, keys.about, setup, with_file_names(sections), expectations)
