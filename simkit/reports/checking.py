"""The gate: recompute an experiment, and hold its committed report to the result."""

import csv
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import simkit
from simkit.batch.loading import blaming_rules
from simkit.errors import InputError
from simkit.files import unsealed
from simkit.reports.computing import EXPECTATIONS_CSV, Computed, compute
from simkit.reports.differences import Difference, changed_settings, changed_words, moved_figures
from simkit.reports.expectations import Judgement
from simkit.reports.experiment import read_experiment
from simkit.reports.folders import INDEX, PAGE, RECIPE, Place, edited_files, recipe_in, reports_in
from simkit.reports.recipes import recipe_of
from simkit.reports.wording import index_text, report_page

type Kind = Literal["missing", "edited", "stale", "moved", "orphaned", "reshaped", "resampled", "reworded"]
_COMPARED_APART = ("files", "answer", "fingerprint", "seal")
_CAUTION = 50
"""Counting each figure this many times cuts the reports wrongly said to have moved from 1 in 20 to 1 in 1,000."""


@dataclass(frozen=True)
class Problem:
    kind: Kind
    file: str
    difference: Difference = Difference("")

    @property
    def fails(self) -> bool:
        """The others are what a new simkit does to a report whose answers stand."""
        return self.kind not in ("resampled", "reworded")


@dataclass(frozen=True)
class Checked:
    """One report's result. `error` says why its experiment could not be run, and `other_simkit` which one wrote it."""

    name: str
    problems: list[Problem] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    error: str = ""
    seconds: float = 0.0
    other_simkit: str = ""

    @property
    def failed(self) -> bool:
        return any(problem.fails for problem in self.problems) or any(j.status == "fail" for j in self.judgements)


def check_report(place: Place, workers: int | None = None) -> Checked:
    """It takes no store and draws no chart."""
    name, started = place.report.name, time.perf_counter()
    try:
        with blaming_rules():
            computed = compute(read_experiment(place.experiment), workers=workers)
    except InputError as error:
        return Checked(name, error=str(error), seconds=time.perf_counter() - started)
    if committed := recipe_in(place.report):
        other = _other_simkit(committed)
        problems = _problems(computed, place, committed, simkit_changed=bool(other))
    else:
        other, problems = "", [Problem("missing", RECIPE if place.report.exists() else "the whole report")]
    return Checked(name, problems, computed.judgements, "", time.perf_counter() - started, other)


def _other_simkit(recipe: dict[str, Any]) -> str:
    if recipe["version"] != simkit.__version__:
        return f"simkit {recipe['version']}"
    return "" if "seal" in recipe else "an earlier simkit"


def _problems(computed: Computed, place: Place, committed: dict[str, Any], simkit_changed: bool) -> list[Problem]:
    # A new version of simkit that gives the same figures is no reason to fail.
    fresh = recipe_of(computed, place, committed["version"])
    files = {path.name: path for path in place.report.iterdir() if path.name in committed["files"] and path.is_file()}
    problems = [Problem("missing", name) for name in committed["files"] if name not in files]
    problems += [Problem("edited", name) for name in edited_files(place.report)]
    was, now = ({k: v for k, v in recipe.items() if k not in _COMPARED_APART} for recipe in (committed, fresh))
    changes = [change for change in changed_settings(was, now) if not (simkit_changed and change.cause == "added")]
    if not changes and committed.get("fingerprint") != fresh["fingerprint"]:
        changes = [Difference("the experiment has been edited")]
    problems += [Problem("stale", RECIPE, change) for change in changes]
    problems += _moved(computed, files, simkit_changed)
    if not problems:  # else they would show again in the words
        lines = changed_words(_text(files.get(INDEX)), report_page(computed, fresh).markdown())
        problems += [Problem("reworded" if simkit_changed else "stale", INDEX, line) for line in lines]
    if not any(problem.fails for problem in problems):
        needed = [*computed.tables(), *(f"{section.name}.svg" for section, _ in computed.findings), INDEX, PAGE]
        problems += [Problem("missing", name) for name in needed if name not in files]
    return problems


def _text(path: Path | None) -> str:
    return unsealed(path.read_bytes()).decode("utf-8-sig", "replace") if path else ""


def _moved(computed: Computed, files: dict[str, Path], simkit_changed: bool) -> Iterator[Problem]:
    tables = computed.tables()
    among = _CAUTION * sum(len(table.rows) for table in tables.values())
    one_trial = {f"{section.name}.csv" for section, _ in computed.findings if section.shows_one_trial}
    for name in (name for name in tables if name in files):
        try:
            differences = moved_figures(_text(files[name]), tables[name], among)
        except csv.Error:
            differences = [Difference("it is no longer CSV")]
        for difference in differences:
            if not simkit_changed:
                yield Problem("moved", name, difference)
            elif name in one_trial:
                yield Problem("resampled", name, difference)
            elif difference.cause == "added" or (difference.cause == "reshaped" and name == EXPECTATIONS_CSV):
                yield Problem("reworded", name, difference)  # expectations are judged anew in any case
            else:
                yield Problem(difference.cause, name, difference)


def check_folder(reports: Path) -> list[Checked]:
    """The reports whose experiment is gone, and an index that does not list what is there."""
    recipes = reports_in(reports)
    found = [
        Checked(name, [Problem("orphaned", RECIPE, Difference("experiment", recipe["experiment"], "(absent)"))])
        for name, recipe in recipes.items()
        if not (reports / name / recipe["experiment"]).is_file()
    ]
    index = reports / INDEX
    if recipes and not index.is_file():
        found.append(Checked("(index)", [Problem("missing", str(index))]))
    elif recipes and (lines := changed_words(_text(index), index_text(recipes))):
        found.append(Checked("(index)", [Problem("stale", str(index), lines[0])]))
    return found
