"""Views over time: a measure turn by turn, and how long things last."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any, Unpack

import numpy as np
lazy import pandas as pd

from simkit import charts
from simkit.batch.bins import share_of
from simkit.batch.grid import grid_axes, grid_models
from simkit.batch.options import RunOptions, checked_model
from simkit.batch.outcomes import has_unfinished
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.present.wording import amount, capital, meaning, typed, unfinished_words
from simkit.stats.estimate import Estimate
from simkit.views.cells import FIGURES, by_turn, cells
from simkit.views.inputs import Measures, names_of, one_measure
from simkit.views.scope import with_setting, with_warnings
from simkit.views.trends import trend_words

_MOST_CURVES = 24
_MOST_SENTENCES = 3
_SETTLED = 0.001


def _notes(result: Result) -> list[str]:
    stuck = [unfinished_words(result.model, result.unfinished)] if has_unfinished(result) else []
    return [*result.model.remarks(), *stuck]


def _curve(result: Result, name: str) -> pd.DataFrame:
    """The curve. Without a last turn, it stops once the few games still going no longer move it."""
    curve = by_turn(result, "measure", {name: name}).drop(columns="measure")
    if result.model.turn_limit() is not None or not np.isfinite(curve["mean"]).all():
        return curve
    moving = np.flatnonzero((curve["mean"] - curve["mean"].iloc[-1]).abs() > _SETTLED * np.ptp(curve["mean"]))
    return curve.iloc[: moving[-1] + 2 if len(moving) else 2]


def fan(model: Model, measure: str | None = None, **options: Unpack[RunOptions]) -> Finding:
    """A measure turn by turn: its mean, median and spread. A game that has ended keeps its last value."""
    result = run(model, **options)
    name, turn = one_measure(result, measure), result.model.turn_name
    declared, is_chance = result.measures.get(name), result.mean(name).is_chance
    if declared and declared.censored:
        raise InputError(f"{name!r} is the time of an event that may never come. Chart it with the survival view.")
    # A number's help may speak of the end of the game, which a curve does not.
    words = meaning(name, result.measures) if is_chance else charts.measure_label(name, declared)
    table = _curve(result, name)
    table = table[[turn, *FIGURES]] if is_chance else table
    trend = trend_words(table.to_dict("list"), {turn: turn}, is_chance, str)
    verdict = f"{words}: the {'chance' if is_chance else 'mean'} {trend}."
    if not is_chance and len(result.chances(name)) > 1:
        low, high = (amount(result.quantile(name, share), declared, unit=share > 0.5) for share in (0.1, 0.9))
        verdict += f" At least 8 games in 10 end from {low} to {high}."
    labels: dict[str, Any] = {
        "title": f"{words}, by {turn}",
        "xlabel": capital(turn),
        "ylabel": "Chance" if is_chance else words,
    }

    def draw(ax: Any) -> None:
        if is_chance:
            charts.lines(table, turn, percent=True, ax=ax, **labels)
        else:
            charts.fan(table, turn, ax=ax, **labels)

    return Finding(with_warnings(result, with_setting(result.model, verdict)), table, draw, _notes(result), is_chance)


def _lasting(result: Result, name: str) -> tuple[dict[float, Estimate], str]:
    """By time: the share of games still waiting for the event, or for a yes/no measure where it holds. And in words."""
    turn = result.model.turn_name
    if result.mean(name).is_chance:
        rows = _curve(result, name)[[turn, *FIGURES]].itertuples(index=False)
        shares = {time: Estimate(mean, low, high, True) for time, mean, low, high in rows}
        half = next((time for time, share in shares.items() if share.high < 0.5), 0) if shares[min(shares)] > 0.5 else 0
        under = f"under half by {turn} {half}, and " if half else ""
        return shares, f"{under}{shares[max(shares)]} at {turn} {max(shares)}"
    chances, declared = result.chances(name), result.measures.get(name)
    times = [time for time in chances if math.isfinite(time)]
    left = 1 - np.cumsum([chances[time].value for time in times])
    shares = {min([0, *times]): share_of(result, 1)}
    for time, share in zip(times, left.round(13).tolist(), strict=True):
        shares[time] = share_of(result, share)
        if share < _SETTLED:
            break
    limit = result.model.turn_limit()
    never = "never"
    if limit and math.inf in chances and declared and declared.unit in ("", f"{turn}s"):
        shares[limit], never = chances[math.inf], f"not by {turn} {limit}"
    median, late = (result.quantile(name, share) for share in (0.5, 0.9))
    parts = [f"half within {amount(median, declared)}"] * math.isfinite(median)
    parts += [f"90% within {amount(late, declared)}"] * math.isfinite(late)
    return shares, ", ".join(parts + ([f"{never} in {chances[math.inf]}"] if math.inf in chances else []))


def survival(
    model: Model, measure: Measures = None, sweep: Mapping[str, Any] | None = None, **options: Unpack[RunOptions]
) -> Finding:
    """The share of games still waiting for an event, those that never see it included.

    A measure is the event's time, or a yes/no that is followed turn by turn. Each measure, at each point of the sweep,
    is a curve.
    """
    model = checked_model(model)
    axes, declared = grid_axes(model, sweep or {}), model.measures()
    timed = [name for name, m in declared.items() if m.censored] or [name for name, m in declared.items() if m.duration]
    names = names_of(measure) or (timed or list(declared))[:1]
    if (curves := len(names) * math.prod(map(len, axes.values()))) > _MOST_CURVES:
        raise InputError(f"That is {curves:,} curves, and a chart holds {_MOST_CURVES}. Sweep fewer values.")
    rows, sentences, notes, kinds = [], list[str](), [], set()
    for point, variant in zip(product(*axes.values()), grid_models(model, axes), strict=True):
        result, place = run(variant, **options), typed(dict(zip(axes, point, strict=True)))
        notes += [f"At {place}: {note}" if place else note for note in _notes(result)]
        for name in names:
            shares, words = _lasting(result, name)
            label = ", ".join(filter(None, [meaning(name, declared) if len(names) > 1 or not place else "", place]))
            rows += [{"curve": label, "time": time} | cells(share) for time, share in shares.items()]
            lead = [meaning(name, declared)] * (len(names) > 1 or not sentences) + [f"at {place}"] * bool(place)
            sentences.append(f"{capital(', '.join(lead))}: {words}.")
            kinds.add(result.mean(name).is_chance)
    if len(kinds) > 1:
        raise InputError("Yes/no measures and times cannot share a survival chart. Name measures of one kind.")
    table, (yes_no,), first = pd.DataFrame(rows), kinds, declared.get(names[0])
    labels: dict[str, Any] = {
        "title": meaning(names[0], declared) if len(names) == 1 else type(model).__name__,
        "xlabel": capital(model.turn_name if yes_no else (first.unit if first else "") or "time"),
        "ylabel": "Share of games" if yes_no else "Share of games still waiting",
    }
    # With many curves the verdict gives the first and the last, and the notes the rest.
    said = sentences if curves <= _MOST_SENTENCES else [sentences[0], sentences[-1]]
    notes = [sentence for sentence in sentences if sentence not in said] + notes[:_MOST_SENTENCES]
    by = "curve" if curves > 1 else None

    def draw(ax: Any) -> None:
        charts.steps(table, "time", by, legend_title="", ax=ax, **labels)

    verdict = with_setting(model, " ".join(said), axes)
    return Finding(verdict, table, draw, notes, True, heading=labels["ylabel"].lower())
