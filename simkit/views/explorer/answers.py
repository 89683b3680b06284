"""The words and the chart for a setting: alone, across one parameter's values, or against a pinned setting."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from simkit import charts
from simkit.batch.display import ResultDisplay
from simkit.batch.figures import Asked
from simkit.batch.options import Options, RunOptions
from simkit.batch.outcomes import endings
from simkit.batch.paired import all_differences
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.wording import capital, change_words, heading, listed, meaning, method_words, subject, when
from simkit.stats.differences import beyond_noise
from simkit.stats.estimate import Estimate
from simkit.views.explorer.values import written
from simkit.views.sweeps import bars, lines

_FAMILY = ".*"
_MOST_IN_A_CHART = 12


@dataclass(frozen=True)
class Answer:
    """`measures` are those in the chart, and `trials` the most that a point took: 0 if all is exact."""

    verdict: str
    notes: Sequence[str]
    draw: Callable[[Any], Any]
    measures: Sequence[str]
    trials: int


def families(model: Model) -> dict[str, list[str]]:
    """Measures that share a chart, such as each faction's wins, under a name such as "wins.*"."""
    found: dict[str, list[str]] = {}
    for name in model.measures():
        if "." in name:
            found.setdefault(name.partition(".")[0] + _FAMILY, []).append(name)
    return {family: names for family, names in found.items() if len(names) > 1}


def _charted(result: Result, shown: str) -> list[str]:
    """What `shown` stands for. The headline gives way to a family that shares it out, as the wins do a decided war."""
    known, headline = families(result.model), next(iter(result.measures))
    if shown:
        return known.get(shown, [shown])
    winners = ResultDisplay(result, everything=not result.exact).winners
    family, dot, _ = (winners or [headline])[0].partition(".")
    return known.get(family + _FAMILY, [headline]) if dot else [headline]


def _figure(result: Result, asked: Asked) -> Estimate:
    """The mean time to an event that may never come is infinite, so the median stands in."""
    name, outcome = asked.measure, asked.given
    among = result.given(outcome) if outcome else result
    return among.quantile(name, 0.5) if result.measures[name].censored else among.mean(name)


def _questions(result: Result, names: Sequence[str]) -> list[Asked]:
    """A duration is asked for each outcome that happens."""
    outcomes = [way.condition for way in endings(result) if way.happens] if result.yes_no else []
    return [
        Asked(name, outcome)
        for name in names
        for outcome in (outcomes if outcomes and result.measures[name].duration else [None])
    ]


def _said(result: Result, asked: Asked, words: str) -> str:
    return when(filter(None, [asked.given]), result.measures, words)


def _bars(results: Mapping[str, Result], questions: Mapping[str, Sequence[Asked]]) -> Callable[[Any], Any]:
    rows = [
        (_said(result, asked, meaning(asked.measure, result.measures)), side, figure.value, figure.low, figure.high)
        for side, result in results.items()
        for asked in questions[side]
        for figure in [_figure(result, asked)]
    ]
    result, name = results["now"], questions["now"][0].measure
    is_chance, measure = name in result.yes_no, result.measures[name]
    scale = "Chance" if is_chance else ", ".join(filter(None, ["Median" if measure.censored else "Mean", measure.unit]))
    table = pd.DataFrame(rows, columns=["what", "setting", "mean", "low", "high"])
    by = "setting" if len(results) > 1 else None
    return lambda ax: charts.bars(table, "what", by, percent=is_chance, legend_title="", ax=ax, xlabel=scale)


def alone(model: Model, shown: str, options: RunOptions) -> Answer:
    result = run(model, **options)
    names = _charted(result, shown)
    display = ResultDisplay(result, names if shown else ())
    if len(names) == 1:
        return Answer(display.verdict, display.notes(), display.draw, names if shown else (), result.trials)
    draw = _bars({"now": result}, {"now": _questions(result, names)})
    if not shown:
        return Answer(display.verdict, display.notes(), draw, (), result.trials)
    first, *others = map(display.sentence, sorted(names, key=lambda name: -result.mean(name).value))
    return Answer(first, [*others, *display.notes()], draw, names, result.trials)


def against(model: Model, pinned: Model, shown: str, options: RunOptions) -> Answer:
    now, then = run(model, **options), run(pinned, **options)
    names, display, earlier = _charted(now, shown), ResultDisplay(now), ResultDisplay(then)
    family = names[0].partition(".")[0] + _FAMILY if len(names) > 1 else ""
    theirs = families(pinned).get(family, [name for name in names if name in then.measures])
    questions = {"pinned": _questions(then, theirs), "now": _questions(now, names)}
    shared, sentences = [asked for asked in questions["now"] if asked in questions["pinned"]], []
    found = all_differences(pinned, [model], shared, Options.of(**options)) if shared else []
    for asked, (difference,) in zip(shared, found, strict=True):
        name, change = asked.measure, difference.change
        if math.isnan(change):
            sentences.append(f"{display.sentence(name)} Pinned: {earlier.sentence(name)}")
            continue
        words = f"{capital(subject(name, now.measures, name in now.yes_no))} is {difference.variant}"
        if change == 0 and not difference.differing:
            words += ", as when pinned"
        else:
            words += f", against {difference.base} pinned: {change_words(change, name in now.yes_no)}"
            words += "" if beyond_noise(change, among=len(shared)) else ", which may be noise"
        sentences.append(_said(now, asked, f"{words}."))
    if not shared:
        before = [f"Pinned: {ResultDisplay(then, theirs if shown else ()).verdict}"] if theirs else []
        sentences = [ResultDisplay(now, names if shown else ()).verdict, *before]
    notes = [*sentences[1:], *display.warnings(), *display.notes()]
    notes += [f"Pinned: {note}" for note in earlier.notes() if note not in notes]
    return Answer(sentences[0], notes, _bars({"pinned": then, "now": now}, questions), names, now.trials)


def across(
    model: Model, pinned: Model | None, name: str, values: Sequence[Any], shown: str, options: RunOptions
) -> Answer:
    measures = _charted(run(model, **options), shown)
    is_line = all(type(value) in (int, float) for value in values)
    view = partial(lines if is_line else bars, measure=measures[:_MOST_IN_A_CHART], **options)
    finding = view(model, {name: values})
    notes, draw = list(finding.notes), finding.draw
    if len(measures) > _MOST_IN_A_CHART:
        notes.append(f"These are the first {_MOST_IN_A_CHART} of {len(measures)}. Pick another under Show.")
    if is_line and model.parameters()[name].kind == "int" and max(values) - min(values) >= len(values):
        notes.append(f"Only these were tried: {listed(map(written, values))}. Type a range in its box for others.")
    if pinned is not None:
        try:
            before = view(pinned, {name: values})
        except InputError as error:
            notes.append(f"The pinned setting is not in the chart. {error}")
        else:
            notes.insert(0, f"Pinned: {before.verdict}")
            draw = _both(model, name, {"pinned": before.table, "now": finding.table}, is_line)
    return Answer(finding.verdict, notes, draw, measures, int(finding.table["trials"].max()))


def _both(model: Model, name: str, tables: Mapping[str, pd.DataFrame], is_line: bool) -> Callable[[Any], Any]:
    table = pd.concat([rows.assign(**{"#setting": side}) for side, rows in tables.items()], ignore_index=True)
    measures, statistic = model.measures(), table["statistic"].iloc[0]
    charted = [(meaning(measure, measures), rows) for measure, rows in table.groupby("measure", sort=False)]
    along, scale = charts.parameter_label(model.parameters()[name]), capital(statistic)
    plotter: Any = charts.lines if is_line else charts.bars
    words = {"xlabel": along if is_line else scale, "ylabel": scale if is_line else along, "legend_title": ""}

    def draw(ax: Any) -> None:
        panels = charts.panels(ax, len(charted)) if len(charted) > 1 else [ax]
        for panel, (title, rows) in zip(panels, charted, strict=True):
            plotter(rows, name, "#setting", percent=statistic == "chance", ax=panel, title=title, **words)
        if len(panels) > 1:
            charts.one_legend(panels, panels[1])

    return draw


def allowed(model: Model, name: str, values: Sequence[Any]) -> tuple[list[Any], str]:
    """The values that suit the rest of the setting, and a sentence on the others."""
    kept, refusals = [], []
    for value in values:
        try:
            model.replace({name: value})
            kept.append(value)
        except InputError as error:
            refusals.append((written(value), error))
    if not kept:
        raise refusals[0][1]
    return kept, f"Not tried: {listed([value for value, _ in refusals], 6)}. {refusals[0][1]}" if refusals else ""


def footing(model: Model, pinned: Model | None, trials: int, seed: int) -> str:
    """What was played, and how."""
    words = f"{heading(model)} ({method_words(trials, seed)})."
    if pinned is None:
        return words
    return f"{words} Pinned: {heading(pinned)}{'' if type(pinned) is type(model) else ', under the earlier rules'}."
