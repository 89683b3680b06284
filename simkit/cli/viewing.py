"""`simkit view`, and the command of any analysis that has none written for it."""

from collections.abc import Callable
from typing import Annotated, Any, Unpack

import typer

from simkit import registry
from simkit.batch import spelling
from simkit.batch.options import RunOptions
from simkit.cli.arguments import (
    FormatOption,
    GivenOption,
    MeasuresOption,
    ModelName,
    PlotOption,
    Settings,
    runs,
    swept_model,
)
from simkit.cli.printing import Format, show
from simkit.errors import InputError, unknown
from simkit.present.finding import Finding

Others = Annotated[
    list[str] | None, typer.Option("--with", metavar="ARGUMENT=VALUE", help="Another argument. Repeat for several.")
]


def _view(name: str) -> Callable[..., Any]:
    if registry.analyses(name):
        raise InputError(f"{name} is a command of its own. Try: simkit {name.replace('_', '-')} MODEL")
    if registry.models(name):
        raise InputError(f"{name} is a model, and the view comes first. Try: simkit view summary {name}")
    return registry.view(name)


def view(
    name: Annotated[str, typer.Argument(metavar="VIEW", help="One of `simkit views`.")],
    model: ModelName,
    settings: Settings = None,
    measures: MeasuresOption = None,
    given: GivenOption = None,
    others: Others = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Unpack[RunOptions],
) -> None:
    """Show a view of a model: a verdict, its table and, with --plot, its chart."""
    show(_finding(_view(name), model, settings, measures, given, others, options), form, plot)


def analysis_command(analysis: registry.View) -> Callable[..., None]:
    """The command of an analysis that has none written for it: it takes its arguments as `simkit view` does."""

    def command(
        model: ModelName,
        settings: Settings = None,
        measures: MeasuresOption = None,
        given: GivenOption = None,
        others: Others = None,
        form: FormatOption = Format.table,
        plot: PlotOption = None,
        **options: Unpack[RunOptions],
    ) -> None:
        show(_finding(analysis, model, settings, measures, given, others, options), form, plot)

    command.__doc__ = analysis.__doc__
    return runs(command)


def _finding(
    function: registry.View,
    model: str,
    settings: list[str] | None,
    measures: list[str] | None,
    given: str | None,
    others: list[str] | None,
    options: RunOptions,
) -> Finding:
    chosen, grid = swept_model(model, settings)
    name, takes = function.__name__, registry.arguments(function)
    arguments = {
        key: spelling.values(text) if spelling.is_sweep(text) else spelling.value(text)
        for key, text in spelling.named(others or []).items()
    }
    if grid and "sweep" not in takes:
        raise InputError(
            f"The view {name} takes one value for {next(iter(grid))}. Its arguments: {', '.join(takes) or 'none'}."
        )
    several = measures[0] if measures and len(measures) == 1 and "measures" not in takes else measures
    flags = {"sweep": grid, "measures" if "measures" in takes else "measure": several, "given": given}
    arguments |= {key: value for key, value in flags.items() if value}
    for key in arguments:
        if key not in takes:
            raise unknown("argument", key, takes, f"for the view {name}")
    for key, required in takes.items():
        if required and key not in arguments:
            way_out = "a range or a list, such as lv=5..40:5" if key == "sweep" else f"--with {key}=VALUE"
            raise InputError(f"The view {name} needs its {key}. Add {way_out}.")
    return function(chosen, **arguments, **options)


def register(app: typer.Typer) -> None:
    app.command()(runs(view))
