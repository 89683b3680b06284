"""Best play for any model: rank the values of the parameters that stand for a player's choices."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from simkit import charts
from simkit.analysis.strategy.advice import FIGURES, BestPlay, figures, is_chance
from simkit.batch.grid import grid_axes, grid_models
from simkit.batch.options import Options
from simkit.batch.paired import differences
from simkit.errors import InputError, unknown
from simkit.model import Model
from simkit.stats.estimate import Estimate
from simkit.tables import spelt

MOST_CHOICES = 2000
_MOST_DRAWN = 20
_MOST_NAMED = 3


def no_choices(model: Model) -> InputError:
    kind = type(model).__name__
    likely = [name for name, p in model.parameters().items() if (p.choices or p.takes_policy) and not p.is_ruling]
    example = (likely or list(model.parameters()) or ["NAME"])[0]
    return InputError(
        f"Best play needs to know which parameters of {kind} a player chooses. Name them, as in choices=[{example!r}] "
        f"(--choose {example}), or give each the values to try."
        + (f" Likely ones: {', '.join(likely)}." if len(likely) > 1 else "")
    )


def _every_value(model: Model, name: str) -> Sequence[Any]:
    known = model.parameters()
    if name not in known:
        raise unknown("parameter", name, known, f"for {type(model).__name__}")
    parameter = known[name]
    if parameter.choices:
        return parameter.choices
    low, high = parameter.usual or (parameter.low, parameter.high)
    if parameter.kind != "int" or low is None or high is None:
        raise InputError(f"{name} has no list of values to try. Give them, as in choices={{{name!r}: [...]}}.")
    return range(int(low), int(high) + 1)


def ranked(model: Model, measure: str | None, choices: Any, goal: str, options: Options) -> BestPlay:
    import pandas as pd

    if not isinstance(choices, Mapping):
        choices = dict.fromkeys(choices if isinstance(choices, list | tuple) else [choices])
    axes = grid_axes(model, {name: _every_value(model, name) if own is None else own for name, own in choices.items()})
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if len(points) > MOST_CHOICES:
        raise InputError(f"That is {len(points):,} ways to play, and the limit is {MOST_CHOICES:,}. Try fewer values.")
    measure = measure or next(iter(model.measures()))
    models = grid_models(model, axes)
    found, notes = figures(models, [measure], options)
    if not np.isfinite(found["mean"]).any():
        raise InputError(
            f"{measure!r} has no mean, since some games never get there. Ask for '{measure} <= 12' instead."
        )
    order = np.argsort(found["mean"].to_numpy().round(9) * (-1 if goal == "max" else 1), kind="stable")
    best, chance = int(order[0]), is_chance(model, measure)
    labels = [", ".join(f"{name}={spelt(value)}" for name, value in points[index].items()) for index in order]
    gaps = differences(models[best], [models[index] for index in order[1:]], measure, options) if len(order) > 1 else []
    level = [True, *(not gap.clear and bool(np.isfinite(gap.change)) for gap in gaps)]
    table = pd.DataFrame({"play": labels, "best": level}).join(found[FIGURES].iloc[order].reset_index(drop=True))
    top, bottom = (Estimate(*table[FIGURES].iloc[row], chance) for row in (0, -1))
    equals = table["play"][table["best"]].tolist()
    aim = f"{'highest' if goal == 'max' else 'lowest'} {'chance of' if chance else 'mean'} {measure}"
    if len(equals) == len(table):
        verdict = f"No way to play can be told apart from the others, of {len(table):,} tried: {measure} is {top}."
    else:
        others = " and ".join(
            [*equals[1:_MOST_NAMED], *[f"{len(equals) - _MOST_NAMED} more"] * (len(equals) > _MOST_NAMED)]
        )
        tie = f" (it cannot be told apart from {others})" if others else ""
        verdict = f"{labels[0]} gives the {aim}, {top}{tie}, against {bottom} for {labels[-1]}."
    words = {
        "title": f"Ways to play, by the {aim}",
        "xlabel": charts.measure_label(measure, model.measures().get(measure)),
    }
    return BestPlay(
        verdict,
        table,
        lambda ax: charts.bars(table.head(_MOST_DRAWN), "play", percent=chance, ax=ax, **words),
        [*models[best].remarks(), *notes, "Each choice is fixed for the whole game; one that adapts may do better."],
        chance,
        model=models[best],
        settings=points[best],
    )
