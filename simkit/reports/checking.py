"""The gate: recompute an experiment, and hold its committed report to the result."""

import csv
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from simkit.batch.loading import blaming_rules
from simkit.errors import InputError
from simkit.reports.answers import Answer, compute
from simkit.reports.differences import Difference, changed_settings, changed_words, moved_figures
from simkit.reports.expectations import Judgement
from simkit.reports.experiment import read_experiment
from simkit.reports.folders import INDEX, RECIPE, Place, fingerprint, recipe_in, reports_in
from simkit.reports.recipes import recipe_of
from simkit.reports.wording import PAGE, index_text, report_page

Kind = Literal["missing", "edited", "stale", "moved", "orphaned"]
_COMPARED_APART = ("files", "answer", "fingerprint")


@dataclass(frozen=True)
class Problem:
    kind: Kind
    file: str
    difference: Difference = Difference("")


@dataclass(frozen=True)
class Checked:
    """One report's result. `error` says why its experiment could not be run."""

    name: str
    problems: list[Problem] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    error: str = ""
    seconds: float = 0.0

    @property
    def failed(self) -> bool:
        return bool(self.problems) or any(judgement.status == "fail" for judgement in self.judgements)


def check_report(place: Place, workers: int | None = None) -> Checked:
    """It takes no store and draws no chart."""
    name, started = place.report.name, time.perf_counter()
    try:
        with blaming_rules():
            answer = compute(read_experiment(place.experiment), workers=workers)
    except InputError as error:
        return Checked(name, error=str(error), seconds=time.perf_counter() - started)
    return Checked(name, _problems(answer, place), answer.judgements, seconds=time.perf_counter() - started)


def _problems(answer: Answer, place: Place) -> list[Problem]:
    committed = recipe_in(place.report)
    if committed is None:
        return [Problem("missing", RECIPE if place.report.exists() else "the whole report")]
    # A new version of simkit that gives the same figures is no reason to fail.
    fresh = recipe_of(answer, place, committed["version"])
    files = {path.name: path.read_bytes() for path in place.report.iterdir() if _is_listed(path, committed)}
    problems = [Problem("missing", name) for name in committed["files"] if name not in files]
    problems += [Problem("edited", n) for n in sorted(files) if fingerprint(files[n]) != committed["files"][n]]
    was, now = ({k: v for k, v in recipe.items() if k not in _COMPARED_APART} for recipe in (committed, fresh))
    changes = list(changed_settings(was, now))
    if not changes and committed.get("fingerprint") != fresh["fingerprint"]:
        changes = [Difference("the experiment has been edited")]
    problems += [Problem("stale", RECIPE, change) for change in changes]
    problems += _moved(answer, files)
    if problems:  # they would show again in the words
        return problems
    words = report_page(answer, fresh).markdown()
    if stale := [Problem("stale", INDEX, line) for line in changed_words(_text(files.get(INDEX, b"")), words)]:
        return stale
    unlisted = [Problem("missing", name) for name in _file_names(answer) if name not in files]
    return unlisted + [Problem("edited", RECIPE, line) for line in changed_words(committed["answer"], answer.verdict)]


def _file_names(answer: Answer) -> list[str]:
    return [*answer.tables(), *(f"{section.name}.svg" for section, _ in answer.findings), INDEX, PAGE]


def _is_listed(path: Path, recipe: dict[str, Any]) -> bool:
    return path.name in recipe["files"] and path.is_file()


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace")


def _moved(answer: Answer, files: dict[str, bytes]) -> Iterator[Problem]:
    for name, table in answer.tables().items():
        try:
            differences = moved_figures(_text(files[name]), table) if name in files else []
        except csv.Error:
            differences = [Difference("it is no longer CSV")]
        yield from (Problem("moved", name, difference) for difference in differences)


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
    elif recipes and (lines := changed_words(_text(index.read_bytes()), index_text(recipes))):
        found.append(Checked("(index)", [Problem("stale", str(index), lines[0])]))
    return found
