"""The commands that turn odds into decisions: tune, compare, rulings, sensitivity, audit and best-play."""

import re
import shlex
from collections.abc import Collection
from itertools import batched
from pathlib import Path
from typing import Annotated, Any, Unpack, cast

import typer

import simkit as sk
from simkit.batch import spelling
from simkit.batch.options import RunOptions
from simkit.campaigns.loading import is_experiment, load_model, load_rival
from simkit.cli.arguments import (
    FormatOption,
    GivenOption,
    MeasureOption,
    ModelName,
    PlotOption,
    Settings,
    one_model,
    runs,
)
from simkit.cli.playing import PLAY, as_played
from simkit.cli.printing import Format, show
from simkit.errors import InputError
from simkit.model import Model
lazy from simkit.reports.experiment import read_experiment
lazy from simkit.reports.tuning import tune_experiment


def _repeated(flag: str, metavar: str, words: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{words} Repeat for several.")


Measures = Annotated[list[str] | None, _repeated("--measure", "MEASURE", "A measure, or a condition.")]
Vary = Annotated[list[str] | None, _repeated("--vary", "NAME[=VALUES]", "A parameter, with a range or its usual one.")]


def _model_and_ranges(name: str, settings: list[str] | None, varied: list[str] | None) -> tuple[Model, dict[str, Any]]:
    kind = as_played(load_model(name))
    fixed, ranges = _fixed_and_ranges(kind, settings, varied)
    return kind(**fixed), ranges


def _fixed_and_ranges(
    kind: type[Model], settings: list[str] | None, varied: list[str] | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The rules as they stand, and the values to try; None for a usual range. A range among the settings is varied."""
    fixed, grid = spelling.settings(kind, settings or [])
    ranges: dict[str, Any] = dict(grid)
    for word in varied or []:
        if "=" in word:
            ranges |= _grid(kind, [word], fixed)
        else:
            ranges |= dict.fromkeys(part.strip() for part in word.split(",") if part.strip() not in ranges)
    return fixed, ranges


def _grid(kind: type[Model], words: list[str], fixed: dict[str, Any]) -> dict[str, Any]:
    single, several = spelling.settings(kind, words, fixed)
    return {name: [value] for name, value in single.items()} | several


def _target(
    model: Model, varied: Collection[str], text: str, measure: str | None, quantile: str | None
) -> dict[str, Any]:
    """From "MEASURE: TARGET at NAME=VALUES minus NAME=VALUE", of which only the target is required."""
    aim, *clauses = re.split(r"""\s+(at|minus)\s+(?=["']|[^\s=<>]+=(?!=))""", text)
    own, _, target = (part.strip() for part in aim.rpartition(":"))
    entry: dict[str, Any] = {"measure": own or measure, "target": target, "quantile": None if own else quantile}
    for key, words in batched(clauses, 2, strict=True):
        try:
            split = shlex.split(words)
        except ValueError:
            raise InputError(f"A quotation mark is left open in the target {text!r}. Close it.") from None
        for name in (name for name in varied for word in split if word.startswith((f"{name}+=", f"{name}-="))):
            raise InputError(f"{name} is varied, so a target cannot count from it. Give a plain value after '{key}'.")
        entry[key] = entry.get(key, {}) | _grid(type(model), split, model.given())
    return entry


def tune(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model, or an experiment's .toml file.")],
    settings: Settings = None,
    vary: Vary = None,
    targets: Annotated[
        list[str] | None,
        _repeated("--target", "TARGET", "60%, 14, '>=60%', 35%..45%, or in full: 'taken: >=9% at lv=14,24'."),
    ] = None,
    measure: MeasureOption = None,
    quantile: Annotated[str | None, typer.Option(metavar="SHARE", help="Aim a quantile; 0.5 is the median.")] = None,
    given: GivenOption = None,
    tolerance: Annotated[
        str | None, typer.Option(metavar="X", help="Among settings this near, prefer the smallest edit.")
    ] = None,
    most_settings: Annotated[int | None, typer.Option(metavar="N", help="Play up to this many settings.")] = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Unpack[RunOptions],
) -> None:
    """Find the values that meet targets or an experiment's expectations: simkit tune claim lv=5..40 --target 60%"""
    experiment = read_experiment(Path(model), PLAY.get()) if is_experiment(model) else None
    kind = type(experiment.setup.model) if experiment else as_played(load_model(model))
    fixed, ranges = _fixed_and_ranges(kind, settings, vary)
    if not ranges:
        raise InputError("Nothing is varied. Give a range, as in lv=5..40, or name a parameter: --vary lv.")
    if experiment:
        if fixed or targets or measure or quantile or given or tolerance:
            raise InputError(
                f"{model} gives the settings and the targets. Write them there, and here only what to vary."
            )
        show(tune_experiment(experiment, ranges, most_settings, **options), form, plot)
        return
    chosen = kind(**fixed)
    aims = [_target(chosen, ranges, text, measure, quantile) for text in targets or []]
    if quantile and all(aim["quantile"] is None for aim in aims):
        raise InputError("--quantile goes with --measure and a plain --target, as in --measure days --target 14.")
    asked: dict[str, Any] = {"given": given, "tolerance": tolerance, "most_settings": most_settings}
    show(sk.tune(chosen, ranges, targets=aims, **asked, **options), form, plot)


def compare(
    model: ModelName,
    settings: Settings = None,
    changes: Annotated[list[str] | None, _repeated("--to", "NAME=VALUE", "What the second rulebook changes.")] = None,
    other: Annotated[
        str | None, typer.Option("--against", metavar="MODEL", help="Another model, played with the same settings.")
    ] = None,
    measures: Measures = None,
    given: GivenOption = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Unpack[RunOptions],
) -> None:
    """Play two rulebooks on the same dice: simkit compare takeover ties=none,defender, or --to ties=defender"""
    kind = as_played(load_model(model))
    fixed, pairs = spelling.settings(kind, settings or [])
    second = as_played(load_rival(other, kind)) if other else kind
    edits, swept = spelling.settings(second, changes or [], fixed | {name: both[-1] for name, both in pairs.items()})
    if crowded := [*swept, *(name for name, values in pairs.items() if len(values) != 2)]:
        raise InputError(f"compare takes two rulebooks, so {crowded[0]} has too many values. For more, use simkit run.")
    if not (pairs or edits or other):
        raise InputError("Nothing differs. Give two values, as in ties=none,defender, or a change: --to ties=defender.")
    before, after = ({name: values[side] for name, values in pairs.items()} for side in (0, 1))
    found = sk.compare(kind(**fixed, **before), second(**fixed | after | edits), measures, given=given, **options)
    show(found, form, plot)


def rulings(
    model: ModelName,
    settings: Settings = None,
    measure: MeasureOption = None,
    given: GivenOption = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Unpack[RunOptions],
) -> None:
    """Rank the other readings of the text by how far they move an answer."""
    show(sk.rulings(one_model(model, settings), measure, given=given, **options), form, plot)


def sensitivity(
    model: ModelName,
    settings: Settings = None,
    measure: MeasureOption = None,
    vary: Vary = None,
    per: Annotated[str | None, typer.Option(metavar="NAME", help="Price every step in steps of this one.")] = None,
    sobol: Annotated[bool, typer.Option("--sobol", help="Sobol indices over the usual ranges.")] = False,
    samples: Annotated[int | None, typer.Option(metavar="N", help="Samples for Sobol indices, a power of 2.")] = None,
    given: GivenOption = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Unpack[RunOptions],
) -> None:
    """Show what one more of each number is worth. With ranges (lv=5..40 pool=4..8) it gives Sobol indices."""
    chosen, varied = _model_and_ranges(model, settings, vary)
    names = [name for name, values in varied.items() if values is None] or None
    ranges = {name: values for name, values in varied.items() if values is not None}
    asked: dict[str, Any] = {"given": given, "per": per, "ranges": ranges, "sobol": sobol, "samples": samples}
    show(sk.sensitivity(chosen, measure, names, **asked, **options), form, plot)


def audit(
    model: ModelName,
    settings: Settings = None,
    measures: Measures = None,
    vary: Vary = None,
    most: Annotated[int, typer.Option(metavar="N", help="How many findings to list.")] = 8,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Unpack[RunOptions],
) -> None:
    """Scan the rules for foregone conclusions, cliffs, plateaus, idle parameters, reversals and stalemates."""
    chosen, ranges = _model_and_ranges(model, settings, vary)
    show(sk.audit(chosen, measures, "all" if vary == ["all"] else ranges or None, most=most, **options), form, plot)


def best_play(
    model: ModelName,
    settings: Settings = None,
    choose: Annotated[list[str] | None, _repeated("--choose", "NAME", "A parameter that the player picks.")] = None,
    plans: Annotated[list[str] | None, _repeated("--plan", "PLAN", "A spending plan, such as 'rolls 3-5'.")] = None,
    measure: MeasureOption = None,
    goal: Annotated[str | None, typer.Option(metavar="max|min", help="Whether more of the measure is better.")] = None,
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    **options: Unpack[RunOptions],
) -> None:
    """Find the best choice at each decision. A list of values (pay=roll,levy) ranks those choices."""
    chosen, choices = _model_and_ranges(model, settings, choose)
    if any(values is None for values in choices.values()) and any(choices.values()):
        raise InputError("Give values for every choice, as in pay=roll,levy, or only their names with --choose.")
    picked = choices if any(choices.values()) else list(choices) or None
    show(sk.best_play(chosen, measure, choices=picked, goal=cast(Any, goal), plans=plans, **options), form, plot)


def register(app: typer.Typer) -> None:
    for command in (tune, compare, rulings, sensitivity, audit):
        app.command()(runs(command))
    app.command("best-play")(runs(best_play))
