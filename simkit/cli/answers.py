"""The commands that play a model: `run`, `narrate` and `view`."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

import simkit as sk
from simkit import registry
from simkit.batch import spelling
from simkit.batch.display import Answer
from simkit.batch.options import Options
from simkit.cli.shared import (
    Format,
    FormatOption,
    GivenOption,
    ModelName,
    PlotOption,
    Settings,
    one_model,
    runs,
    show,
    show_page,
    show_table,
    swept_model,
    write_chart,
)
from simkit.errors import InputError, unknown
from simkit.model import UNFINISHED, Model
from simkit.present import wording
from simkit.present.condensing import by_measure, without
from simkit.present.finding import LETTERS_ACROSS, Finding
from simkit.present.page import Page, Strong
from simkit.present.tables import Table, printable
from simkit.stats.question import Question

_MOST_MEASURES = 5
_MOST_TRIED = 50

Measures = Annotated[
    list[str] | None,
    typer.Option(
        "--measure", metavar="MEASURE", help="A measure, or a condition: 'taken and days <= 14'. Repeat for several."
    ),
]

Others = Annotated[
    list[str] | None, typer.Option("--with", metavar="ARGUMENT=VALUE", help="Another argument. Repeat for several.")
]


def run(
    model: ModelName,
    settings: Settings = None,
    measures: Measures = None,
    given: GivenOption = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Any,
) -> None:
    """Give a model's odds and durations. A range (lv=5..40:5) or a list (clout=0,10,20) sweeps."""
    chosen, grid = swept_model(model, settings)
    if form in (Format.csv, Format.json):
        table = sk.sweep(chosen, grid, measures=measures, given=given, **options)
        show_table(Table.of(table), form)
        for remark in () if grid else chosen.remarks():
            print(printable(remark), file=sys.stderr)
        if plot and grid:
            write_chart(lambda ax: sk.plot(table, model=chosen, ax=ax), plot)
        elif plot:
            write_chart(_answer(chosen, measures, given, options).draw, plot)
    elif grid:
        _show_sweep(chosen, grid, measures, given, form, plot, options)
    else:
        answer = _answer(chosen, measures, given, options)
        show_page(answer.page(), form)
        write_chart(answer.draw, plot)


def _answer(model: Model, measures: list[str] | None, given: str | None, options: dict[str, Any]) -> Answer:
    for text in filter(None, [*(measures or ()), given]):
        Question(text, [*model.measures(), UNFINISHED])  # a misspelling is refused before the work
    result = sk.run(model, **options)
    return Answer(result.given(given) if given else result, measures or ())


def _show_sweep(
    model: Model,
    grid: dict[str, list[Any]],
    measures: list[str] | None,
    given: str | None,
    form: str,
    plot: str | None,
    options: dict[str, Any],
) -> None:
    """A row for each point and a column for each measure."""
    declared = list(model.measures())
    # A swept map or party changes which measures there are.
    tried = (
        model.replace({name: value}) for name, swept in grid.items() for value in (*swept[:_MOST_TRIED], swept[-1])
    )
    everywhere = set(declared).intersection(*(variant.measures() for variant in tried))
    shown = measures or _leading([name for name in declared if name in everywhere])
    finding = sk.views.overview(model, grid, shown, given, **options)
    table = by_measure(without(finding.readable(), ("method", "trials")))
    asked, methods = Options.of(**options), set(finding.table["method"])
    method = wording.method_words(asked.trials * ("simulate" in methods), asked.seed)
    if "simulate" in methods:
        method = method.replace("from", "from up to" if asked.precision else "from")
        method += "; exact where cheap" * ("exact" in methods)
    left = [name for name in declared if name not in shown and not measures]
    rulings = wording.rulings_in_force(model, grid)
    blocks = [f"{wording.heading(model, grid)} ({method})", Strong(finding.verdict), *finding.notes]
    tables = table.in_parts(len(grid), LETTERS_ACROSS) if form == Format.table else [table]
    show_page(Page([*blocks, *tables, *wording.left_out(left), *[rulings] * bool(rulings.rows)]), form)
    write_chart(finding.draw, plot)


def _leading(names: list[str]) -> list[str]:
    """The first few measures. A small family, such as each faction's wins, is not cut in two."""
    family = [name for name in names if name.startswith(names[:_MOST_MEASURES][-1].partition(".")[0] + ".")]
    return list(dict.fromkeys([*names[:_MOST_MEASURES], *family[:_MOST_MEASURES]]))


def narrate(
    model: ModelName,
    settings: Settings = None,
    seed: Annotated[str, typer.Option(metavar="N", help="The seed of the batch.")] = "0",
    trial: Annotated[str, typer.Option(metavar="N", help="Which trial of the batch, counting from 0.")] = "0",
) -> None:
    """Tell one trial roll by roll: the very trial that `simkit run` counts."""
    story = sk.narrate(one_model(model, settings), spelling.value(seed), spelling.value(trial))
    print(printable(story, lines=True))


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
    measures: Measures = None,
    given: GivenOption = None,
    others: Others = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Any,
) -> None:
    """Show a view of a model: a verdict, its table and, with --plot, its chart."""
    show(_finding(_view(name), model, settings, measures, given, others, options), form, plot)


def analysis_command(analysis: registry.View) -> Callable[..., None]:
    """The command of an analysis that has none written for it: it takes its arguments as `simkit view` does."""

    def command(
        model: ModelName,
        settings: Settings = None,
        measures: Measures = None,
        given: GivenOption = None,
        others: Others = None,
        form: FormatOption = Format.table,
        plot: PlotOption = None,
        **options: Any,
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
    options: dict[str, Any],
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
    app.command()(runs(run))
    app.command()(narrate)
    app.command()(runs(view))
