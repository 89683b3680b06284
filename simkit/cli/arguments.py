"""The arguments and options that commands share."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from simkit.batch.options import Options
from simkit.batch.spelling import model_and_grid, value
from simkit.campaigns.loading import load_model
from simkit.cli.playing import as_played, plays
from simkit.cli.printing import WHOLE, Format
from simkit.errors import InputError, unknown
from simkit.model import Model
lazy from simkit.charts.output import image_format


def _format(text: str) -> Format:
    if text.casefold() not in list(Format):
        raise unknown("format", text, Format)
    return Format(text.casefold())


def _picture_path(path: str | None) -> str | None:
    if path is not None:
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
AllOption = Annotated[bool, typer.Option("--all", help="Print everything, not just one screen.")]
PlotOption = Annotated[
    str | None,
    typer.Option("--plot", metavar="FILE", callback=_picture_path, help="Write the chart: .png, .svg or .pdf."),
]
MeasureOption = Annotated[
    str | None, typer.Option("--measure", metavar="MEASURE", help="A measure, or a condition: 'taken and days <= 14'.")
]
MeasuresOption = Annotated[
    list[str] | None,
    typer.Option(
        "--measure", metavar="MEASURE", help="A measure, or a condition: 'taken and days <= 14'. Repeat for several."
    ),
]
GivenOption = Annotated[
    str | None, typer.Option("--given", metavar="CONDITION", help="Count only the trials where this holds.")
]

RUN_OPTIONS = {
    "method": (
        "auto|exact|simulate",
        f"auto is exact where that is cheap, else simulated.  [default: {Options.method}]",
    ),
    "trials": ("N", f"Trials for each simulated point.  [default: {Options.trials}]"),
    "seed": ("N", f"The same seed gives the same numbers.  [default: {Options.seed}]"),
    "workers": ("N", "Processes to use.  [default: every core, once a job proves long]"),
    "precision": ("X", "Simulate until each 95% interval is this narrow; --trials is then the cap."),
    "store": ("DIR", "Keep finished work in this folder, and resume from it."),
    "scheduler": ("ADDRESS", "Run on this Dask scheduler."),
}


def _option_value(name: str, text: str) -> Any:
    """1,000 is a thousand. Since 1.000 may be one too, it stays text, for `Options` to refuse."""
    if name in ("method", "store", "scheduler") or (name != "precision" and re.fullmatch(r"\d+(\.\d{3})+", text)):
        return text
    return value(text.replace(",", "") if name == "trials" and re.fullmatch(r"\d+(,\d{3})+", text) else text)


def runs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that ends in `**options` the flags of `RUN_OPTIONS`. It receives those that the user set.

    If it has a `form`, it gets --all too, which it receives as the format `WHOLE`.
    """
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

    if any(p.name == "form" for p in own):
        own.append(inspect.Parameter("everything", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=AllOption))

    def with_options(everything: bool = False, **given: Any) -> None:
        if everything and given["form"] == Format.table:
            given["form"] = WHOLE
        typed = {name: given.pop(name) for name in RUN_OPTIONS}
        command(**given, **{name: _option_value(name, text) for name, text in typed.items() if text is not None})

    with_options.__name__, with_options.__doc__ = command.__name__, command.__doc__
    vars(with_options)["__signature__"] = inspect.Signature([*own, *flags])
    with_options.__annotations__ = {p.name: p.annotation for p in (*own, *flags)}
    return plays(with_options)


def swept_model(name: str, settings: list[str] | None) -> tuple[Model, dict[str, list[Any]]]:
    """The model at the grid's first point, and the grid: the parameters given as a range or a list."""
    return model_and_grid(as_played(load_model(name)), settings or [])


def one_model(name: str, settings: list[str] | None) -> Model:
    model, grid = swept_model(name, settings)
    if grid:
        raise InputError(f"This command takes one value for {next(iter(grid))}. A range or a list is for `simkit run`.")
    return model
