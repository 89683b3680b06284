"""The arguments, options and printing that commands share."""

import inspect
import shutil
import sys
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simkit.batch.loading import load_model
from simkit.batch.options import DEFAULT_TRIALS
from simkit.batch.spelling import model_and_grid, value
from simkit.errors import InputError, unknown
from simkit.model import Model
from simkit.present.page import Page
from simkit.present.tables import Table, json_text, printable

if TYPE_CHECKING:
    from simkit.present.finding import Finding


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"


def _format(text: str) -> Format:
    if text.casefold() not in list(Format):
        raise unknown("format", text, Format)
    return Format(text.casefold())


def _picture_path(path: str | None) -> str | None:
    if path is not None:
        from simkit.charts.output import image_format

        image_format(path)  # refuse before the work, not after
    return path


ModelName = Annotated[str, typer.Argument(metavar="MODEL", help="One of `simkit models`, or yours: my_game.py:Heist.")]
Settings = Annotated[
    list[str] | None, typer.Argument(metavar="NAME=VALUE", help="Parameters; see `simkit explain MODEL`.")
]
FormatOption = Annotated[
    str,
    typer.Option("--format", callback=_format, metavar="|".join(Format), help="How to print the answer."),
]
PlotOption = Annotated[
    str | None,
    typer.Option("--plot", metavar="FILE", callback=_picture_path, help="Write the chart: .png, .svg or .pdf."),
]
MeasureOption = Annotated[
    str | None, typer.Option("--measure", metavar="MEASURE", help="A measure, or a condition: 'taken and days <= 14'.")
]
GivenOption = Annotated[
    str | None, typer.Option("--given", metavar="CONDITION", help="Count only the trials where this holds.")
]

RUN_OPTIONS = {
    "method": ("auto|exact|simulate", "auto is exact where that is cheap, else simulated.  [default: auto]"),
    "trials": ("N", f"Trials for each simulated point.  [default: {DEFAULT_TRIALS}]"),
    "seed": ("N", "The same seed gives the same numbers.  [default: 0]"),
    "workers": ("N", "Processes to use.  [default: every core, once a job proves long]"),
    "precision": ("X", "Simulate until each 95% interval is this narrow; --trials is then the cap."),
    "store": ("DIR", "Keep finished work in this folder, and resume from it."),
    "scheduler": ("ADDRESS", "Run on this Dask scheduler."),
}
_TEXT_OPTIONS = ("method", "store", "scheduler")


def _option_value(name: str, text: str) -> Any:
    return text if name in _TEXT_OPTIONS else value(text.replace(",", "") if name == "trials" else text)


def runs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that ends in `**options` the flags of `RUN_OPTIONS`. It receives those that the user set."""
    own = [p for p in inspect.signature(command, eval_str=True).parameters.values() if p.kind != p.VAR_KEYWORD]
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, typer.Option(f"--{name}", metavar=metavar, help=words)],
        )
        for name, (metavar, words) in RUN_OPTIONS.items()
    ]

    def with_options(**given: Any) -> None:
        typed = {name: given.pop(name) for name in RUN_OPTIONS}
        command(**given, **{name: _option_value(name, text) for name, text in typed.items() if text is not None})

    with_options.__name__, with_options.__doc__ = command.__name__, command.__doc__
    vars(with_options)["__signature__"] = inspect.Signature([*own, *flags])
    with_options.__annotations__ = {p.name: p.annotation for p in (*own, *flags)}
    return with_options


def swept_model(name: str, settings: list[str] | None) -> tuple[Model, dict[str, list[Any]]]:
    """The model at the grid's first point, and the grid: the parameters given as a range or a list."""
    return model_and_grid(load_model(name), settings or [])


def one_model(name: str, settings: list[str] | None) -> Model:
    model, grid = swept_model(name, settings)
    if grid:
        raise InputError(f"This command takes one value for {next(iter(grid))}. A range or a list is for `simkit run`.")
    return model


def _width() -> int | None:
    """Where to fold lines: in a terminal, but not in a file or a pipe."""
    return shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else None


def show_page(page: Page, form: str = Format.table) -> None:
    print(page.markdown() if form == Format.markdown else page.text(_width()))


def show_table(table: Table, form: str) -> None:
    if form == Format.csv:
        print(table.csv(), end="")
    elif form == Format.table:
        print(table.text(width=_width()))
    else:
        print(table.json() if form == Format.json else table.markdown())


def write_chart(draw: Callable[[Any], Any], path: str | None) -> None:
    if path is not None:
        from simkit.charts import save

        save(draw, path)
        print(f"Wrote {printable(path)}", file=sys.stderr)


def show(finding: Finding, form: str = Format.table, plot: str | None = None) -> None:
    """Print a finding, and write its chart if asked. CSV holds the table alone, so the words go to stderr."""
    table = Table.of(finding.table)
    if form == Format.json:
        print(json_text({"verdict": finding.verdict, "notes": list(finding.notes), "table": table.records()}))
    elif form == Format.csv:
        show_table(table, form)
        print(Page([finding.verdict, *finding.notes]).text(), file=sys.stderr)
    else:
        show_page(finding.page(most_rows=None), form)
    write_chart(finding.draw, plot)
