"""`simkit report`, `check` and `init`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from simkit.batch.options import Options
from simkit.batch.spelling import value
from simkit.cli.arguments import RUN_OPTIONS
from simkit.cli.printing import log_page
from simkit.errors import InputError
from simkit.files import write_file
from simkit.present.page import Page
from simkit.text import printable
lazy from simkit.reports.check_output import junit_xml, outcome_page, unmet_table
lazy from simkit.reports.checking import check_folder, check_report
lazy from simkit.reports.computing import compute
lazy from simkit.reports.experiment import read_experiment
lazy from simkit.reports.folders import INDEX, experiments_at, places, reports_folder
lazy from simkit.reports.starting import next_steps, start
lazy from simkit.reports.writing import make_way, write_report

Paths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PATH]...", help="Experiment files, or folders of them.  [default: experiments]"),
]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The reports' folder.  [default: reports, beside experiments]"),
]
Workers = Annotated[int | None, typer.Option("--workers", parser=value, metavar="N", help=RUN_OPTIONS["workers"][1])]
_EXPERIMENTS = Path("experiments")


def report(
    paths: Paths = None,
    out: Out = None,
    workers: Workers = None,
    store: Annotated[str | None, typer.Option("--store", metavar="DIR", help=RUN_OPTIONS["store"][1])] = None,
    scheduler: Annotated[
        str | None, typer.Option("--scheduler", metavar="ADDRESS", help=RUN_OPTIONS["scheduler"][1])
    ] = None,
) -> None:
    """Write reports/NAME/ for each experiments/NAME.toml."""
    options = Options.of(workers=workers, store=store, scheduler=scheduler)
    experiments = {place: read_experiment(place.experiment) for place in places(paths or [_EXPERIMENTS], out)}
    for place, experiment in experiments.items():
        make_way(experiment, place)
    for place, experiment in experiments.items():
        computed = compute(experiment, workers=options.workers, store=options.store, scheduler=options.scheduler)
        write_report(computed, place)
        unmet = unmet_table(computed.judgements)
        log_page(Page([f"{place.report / INDEX}: {computed.verdict}", unmet if unmet.rows else ""]))


def check(
    paths: Paths = None,
    out: Out = None,
    workers: Workers = None,
    junit: Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML too.")] = None,
) -> None:
    """Recompute experiments; exit 1 if a report or an expectation no longer holds."""
    if (
        junit
        and junit.suffix.casefold() != ".xml"
        and junit.is_file()
        and junit.read_bytes()[:5] not in (b"", b"<?xml")
    ):
        raise InputError(f"--junit names the file to write, and would replace {junit}. Write --junit check.xml.")
    paths, workers, results = paths or [_EXPERIMENTS], Options.of(workers=workers).workers, []
    for place in places(paths, out):
        results.append(result := check_report(place, workers))
        status = "error" if result.error else "FAILED" if result.failed else "ok"
        print(f"{status:6} {printable(result.name)} ({result.seconds:.1f} s)", file=sys.stderr)
    for folder in dict.fromkeys(reports_folder(experiments_at(path), out) for path in paths if path.is_dir()):
        results += check_folder(folder)
    log_page(outcome_page(results))
    if junit:
        write_file(junit, junit_xml(results))
    if errors := [result.error for result in results if result.error]:
        raise InputError("\n".join(errors))
    if any(result.failed for result in results):
        raise typer.Exit(1)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or one without these files.")],
) -> None:
    """Start a balance project: experiments, a map, a roster, a model of your own and a notebook."""
    written = start(folder)
    print(printable("\n".join([*(f"Wrote {path}" for path in written), "", next_steps(folder)]), lines=True))


def register(app: typer.Typer) -> None:
    for command in (report, check, init):
        app.command()(command)
