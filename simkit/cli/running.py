"""The commands that play a model: `run` and `narrate`."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Unpack

import typer

import simkit as sk
from simkit.batch import spelling
from simkit.batch.display import ResultDisplay
from simkit.batch.options import Options, RunOptions
from simkit.cli.arguments import (
    FormatOption,
    GivenOption,
    MeasuresOption,
    ModelName,
    PlotOption,
    Settings,
    one_model,
    runs,
    swept_model,
)
from simkit.cli.playing import plays
from simkit.cli.printing import Format, show_page, show_table, write_chart
from simkit.model import UNFINISHED, Measure, Model
from simkit.present import wording
from simkit.present.page import Page
from simkit.present.tables import Table
from simkit.stats.question import Question
from simkit.text import printable

_MOST_MEASURES = 5
_MOST_TRIED = 50


def run(
    model: ModelName,
    settings: Settings = None,
    measures: MeasuresOption = None,
    given: GivenOption = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Unpack[RunOptions],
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
            write_chart(_display(chosen, measures, given, options).draw, plot)
    elif grid:
        _show_sweep(chosen, grid, measures, given, form, plot, options)
    else:
        display = _display(chosen, measures, given, options, everything=form != Format.table)
        show_page(display.page(), form)
        write_chart(display.draw, plot)


def _display(
    model: Model, measures: list[str] | None, given: str | None, options: RunOptions, everything: bool = False
) -> ResultDisplay:
    for text in filter(None, [*(measures or ()), given]):
        Question(text, [*model.measures(), UNFINISHED])  # a misspelling is refused before the work
    result = sk.run(model, **options)
    return ResultDisplay(result.given(given) if given else result, measures or (), everything)


def _show_sweep(
    model: Model,
    grid: dict[str, list[Any]],
    measures: list[str] | None,
    given: str | None,
    form: str,
    plot: str | None,
    options: RunOptions,
) -> None:
    """A row for each point and a column for each measure, or a grid for each measure if several values are swept."""
    declared = model.measures()
    # A swept map or party changes which measures there are.
    tried = (
        model.replace({name: value}) for name, swept in grid.items() for value in (*swept[:_MOST_TRIED], swept[-1])
    )
    everywhere = set(declared).intersection(*(variant.measures() for variant in tried))
    shared = {name: measure for name, measure in declared.items() if name in everywhere}
    shown = measures or (_leading(shared) if form == Format.table else list(shared))
    finding = sk.views.overview(model, grid, shown, given, **options)
    asked, methods = Options.of(**options), set(finding.table["method"])
    most_trials = int(finding.table["trials"].max()) if asked.precision else asked.trials
    method = wording.method_words(most_trials * ("simulate" in methods), asked.seed)
    if "simulate" in methods:
        method += "; fewer trials where the precision allows" * bool(asked.precision)
        method += "; exact where cheap" * ("exact" in methods)
    page = replace(finding, table=finding.table.drop(columns=["method", "trials"])).page()
    blocks = [f"{wording.heading(model, grid)} ({method})", *page.blocks]
    extras = [*page.extras, wording.rulings_in_force(model, grid)]
    show_page(Page(blocks, extras, is_partial=not measures and len(shown) < len(shared)), form)
    write_chart(finding.draw, plot)


def _leading(measures: Mapping[str, Measure]) -> list[str]:
    """The first few measures, and the warnings. A small family, such as each faction's wins, is not cut in two."""
    first = list(measures)[:_MOST_MEASURES]
    family = [name for name in measures if name.startswith(first[-1].partition(".")[0] + ".")]
    warnings = [name for name, measure in measures.items() if measure.warning]
    return list(dict.fromkeys([*first, *family[:_MOST_MEASURES], *warnings]))


def narrate(
    model: ModelName,
    settings: Settings = None,
    seed: Annotated[str, typer.Option(metavar="N", help="The seed of the batch.")] = "0",
    trial: Annotated[str, typer.Option(metavar="N", help="Which trial of the batch, counting from 0.")] = "0",
) -> None:
    """Tell one trial roll by roll: the very trial that `simkit run` counts."""
    story = sk.narrate(one_model(model, settings), spelling.value(seed), spelling.value(trial))
    print(printable(story, lines=True))


def register(app: typer.Typer) -> None:
    app.command()(runs(run))
    app.command()(plays(narrate))
