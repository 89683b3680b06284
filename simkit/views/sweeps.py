"""Views of a sweep: how a figure moves as parameters change."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Unpack

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.grid import grid_axes, grid_models
from simkit.batch.options import Options, RunOptions, checked_model
from simkit.batch.outcomes import DurationIf, durations_by_outcome
from simkit.batch.sweep import summarise
from simkit.engine.counts import POINT
from simkit.engine.program import yes_no_measures
from simkit.errors import InputError, unknown
from simkit.model import UNFINISHED, Array, Measure, Model
from simkit.present.finding import Finding
from simkit.present.wording import by_name, ordinal, typed, vocabulary
from simkit.stats.question import Question
from simkit.text import spelt
from simkit.views import sweep_notes
from simkit.views.inputs import Measures, names_of
from simkit.views.one_setting import summary
from simkit.views.scope import with_setting
from simkit.views.sweep_figures import CHANCE, Shape, SweepFigures

type Grid = Mapping[str, Any]
type Statistic = str | float


def lines(
    model: Model,
    sweep: Grid,
    measure: Measures = None,
    given: str | None = None,
    statistic: Statistic = "mean",
    **options: Unpack[RunOptions],
) -> Finding:
    """Curves along the first swept parameter, with a line for each value of the others."""
    return _finding("lines", model, sweep, measure, given, statistic, options)


def heat_map(
    model: Model,
    sweep: Grid,
    measure: Measures = None,
    given: str | None = None,
    statistic: Statistic = "mean",
    **options: Unpack[RunOptions],
) -> Finding:
    """A grid of figures: the first swept parameter runs across, and the others up."""
    return _finding("heat_map", model, sweep, measure, given, statistic, options)


def bars(
    model: Model,
    sweep: Grid,
    measure: Measures = None,
    given: str | None = None,
    statistic: Statistic = "mean",
    **options: Unpack[RunOptions],
) -> Finding:
    """A bar for each value of the swept parameters, such as the readings of a ruling."""
    return _finding("bars", model, sweep, measure, given, statistic, options)


def overview(
    model: Model,
    sweep: Grid | None = None,
    measure: Measures = None,
    given: str | None = None,
    statistic: Statistic = "mean",
    **options: Unpack[RunOptions],
) -> Finding:
    """Every measure over a sweep, and the chart that suits the first. With no sweep it is `summary`."""
    if not sweep:
        return summary(model, measure, given, **options)
    return _finding("auto", model, sweep, measure, given, statistic, options)


def plot(table: pd.DataFrame, measure: Measures = None, model: Model | None = None, ax: Axes | None = None) -> Axes:
    """Chart a table that `sweep` returned; by default its first measure. With the `model`, labels are in its words."""
    if not {"measure", "mean", "low", "high", "p10", "p50", "p90"} <= set(getattr(table, "columns", ())) or table.empty:
        raise InputError("plot needs rows of a table that sk.sweep returned. For one result, use result.plot().")
    present = list(dict.fromkeys(table["measure"]))
    for name in (names := names_of(measure) or present[:1]):
        if name not in present:
            raise unknown("measure", name, present, "in the table")
    table = table[table["measure"].isin(names)]
    if model is None:
        like_a_chance = (table["p10"].isin([0, 1]) & table["p90"].isin([0, 1]) & table["mean"].between(0, 1)) | table[
            "mean"
        ].isna()
        chances = [name for name in names if like_a_chance[table["measure"] == name].all()]
    else:
        chances = _chances(model := checked_model(model), names)
    table = table.assign(statistic=np.where(table["measure"].isin(chances), CHANCE, "mean"))
    endless = table["measure"].isin(table["measure"][np.isinf(table["mean"])])
    for end, median in (("mean", "p50"), ("low", "p50_low"), ("high", "p50_high")):
        table[end] = table[end].mask(endless, table.get(median, table["p50"]))
    table["statistic"] = table["statistic"].mask(endless, "median")
    with charts.chart(ax) as ax:
        SweepFigures(table, model.parameters() if model else {}, model.measures() if model else {}).draw(ax, names)
    return ax


def _percentile(statistic: Statistic) -> float | None:
    """None for the mean."""
    word = str(statistic).strip().casefold()
    if word in ("mean", "median"):
        return None if word == "mean" else 50
    if re.fullmatch(r"p(100|\d{1,2}(\.\d+)?)", word):
        return float(word[1:])
    if isinstance(statistic, float) and 0 <= statistic <= 1:
        return round(100 * statistic, 6)
    raise InputError(f"Unknown statistic {statistic!r}. Use 'mean', 'median' or a percentile such as 'p90'.")


def _chances(model: Model, texts: Sequence[str]) -> list[str]:
    """Those of the measures and expressions that are a yes or a no."""
    yes_no, known = [*yes_no_measures(model), UNFINISHED], [*model.measures(), UNFINISHED]
    empty = {name: np.zeros(0, bool if name in yes_no else int) for name in known}
    return [text for text in texts if Question(text, known)(empty).dtype == bool]


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float | str) else spelt(value)


def _split(found: dict[str, Array], parts: Sequence[DurationIf]) -> dict[str, Array]:
    """The sweep's columns, with each duration's rows replaced by those of its outcomes that happen anywhere."""
    measure = found["measure"]
    happening = [part for part in parts if not np.isnan(found["mean"][measure == part.name]).all()]
    dropped = [part.duration if part in happening else part.name for part in parts]
    order = {name: place for place, name in enumerate(dict.fromkeys(measure))}
    order |= {part.name: order[part.duration] for part in happening}
    rows = np.lexsort((np.array([order[name] for name in measure]), found[POINT]))
    rows = rows[~np.isin(measure[rows], dropped)]
    return {name: column[rows] for name, column in found.items()}


def _finding(
    shape: Shape,
    model: Model,
    sweep: Grid,
    measure: Measures,
    given: str | None,
    statistic: Statistic,
    options: RunOptions,
) -> Finding:
    model, checked, percentile = checked_model(model), Options.of(**options), _percentile(statistic)
    axes = grid_axes(model, sweep)
    if not axes:
        raise InputError("The sweep is empty. Give a parameter and its values, as in sweep={'lv': range(5, 41)}.")
    models, points = grid_models(model, axes), list(product(*axes.values()))
    asked = names_of(measure) or ([] if shape == "auto" else list(models[0].measures())[:1])
    asked = [part for text in asked for part in by_name(text, models[0].measures())]
    rank = 50 if percentile is None else percentile
    parts = [] if given else durations_by_outcome(models[0], asked or models[0].measures())
    # Bad news is told even where the table is about something else.
    feared = [name for name, m in models[0].measures().items() if m.warning and name in models[-1].measures()]
    unasked = [name for name in feared if asked and name not in asked]
    besides: dict[str, Any] = {p.name: (p.duration, p.outcome) for p in parts} | {n: (n, None) for n in unasked}
    found = summarise(models, checked, asked, given, [rank], True, besides)
    lead = asked if shape != "auto" else found["measure"][:1]
    found = _split(found, parts)
    whole = ~np.isin(found["measure"], [part.name for part in parts])

    measures, chances = dict[str, Measure](), set[str]()
    for first in np.unique(found[POINT][np.unique(found["measure"], return_index=True)[1]]).tolist():
        measures |= models[first].measures()
        chances |= set(_chances(models[first], found["measure"][whole & (found[POINT] == first)]))
    measures |= {part.name: part.measure for part in parts}
    present = set(found["measure"])
    charted = [
        name for text in lead for name in (text, *(p.name for p in parts if p.duration == text)) if name in present
    ]
    is_chance = np.array([name in chances for name in found["measure"]])
    # The mean time to an event that may never come is infinite, so the median stands in.
    censored = np.array([name in measures and measures[name].censored for name in found["measure"]])
    ranked, column = ~is_chance & (censored | (percentile is not None)), f"p{rank:g}"
    table = pd.DataFrame(
        {name: pd.Series([_plain(points[p][i]) for p in found[POINT]]) for i, name in enumerate(axes)}
        | {
            "measure": found["measure"],
            "statistic": np.where(is_chance, CHANCE, np.where(ranked, ordinal(rank), "mean")),
        }
        | {
            end: np.where(ranked, found[column + suffix], found[end])
            for end, suffix in (("mean", ""), ("low", "_low"), ("high", "_high"))
        }
        | {"method": found["method"], "trials": found["trials"]}
    )
    figures = SweepFigures(table, models[0].parameters(), measures, given)
    places = [typed(dict(zip(axes, point, strict=True))) for point in points]
    conditions = dict.fromkeys(present, given) if given else {part.name: part.outcome for part in parts}
    notes = [
        *map(figures.verdict, charted[1:]),
        *sweep_notes.unfinished(found, models, places),
        *sweep_notes.missing(found, conditions, places),
        *sweep_notes.remarks(models, places),
        *sweep_notes.keys(model, axes, {name: measures[name] for name in charted if name in measures}),
    ]
    likely = set(table["measure"][table["mean"] >= 0.5])
    warnings = [name for name in feared if name in likely and name not in charted]
    verdict = with_setting(model, " ".join(map(figures.verdict, [charted[0], *warnings])), axes)
    meanless = [name for name, declared in measures.items() if not declared.ordered and name not in charted]
    kept = ~table["measure"].isin([*unasked, *meanless]).to_numpy()
    return Finding(
        verdict,
        table[kept].reset_index(drop=True),
        lambda ax: figures.draw(ax, charted, shape),
        notes,
        is_chance[kept].tolist(),
        words=vocabulary(models[0], measures),
    )
