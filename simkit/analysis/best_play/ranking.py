"""Best play for any model: rank the values of the parameters that stand for a player's choices."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from simkit import charts
from simkit.analysis.best_play.advice import BestPlay, scores
from simkit.analysis.common.effort import Effort
from simkit.analysis.common.findings import frame
from simkit.analysis.common.quantities import quantity
from simkit.analysis.common.variants import legal, names_of, parameter, usual_values
from simkit.batch.grid import grid_axes
from simkit.batch.options import RunOptions
from simkit.batch.paired import differences
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.wording import listed, typed
from simkit.stats.differences import beyond_noise, pairs_among

MOST_CHOICES = 2000
_MOST_DRAWN = 20
_MOST_VALUES = 40


def no_choices(model: Model) -> InputError:
    kind = type(model).__name__
    likely = [name for name, p in model.parameters().items() if (p.choices or p.takes_policy) and not p.is_ruling]
    example = (likely or list(model.parameters()) or ["NAME"])[0]
    return InputError(
        f"This {kind} has no decision to search. Mark one in its rules with roll.choose(label, options), or name the "
        f"parameters that a player chooses, as in choices=[{example!r}] "
        f"(--choose {example}), or give each the values to try."
        + (f" Likely ones: {', '.join(likely)}." if len(likely) > 1 else "")
    )


def _values(model: Model, name: str) -> Sequence[Any]:
    if values := usual_values(parameter(model, name), model.setting(name), _MOST_VALUES):
        return values
    raise InputError(f"{name} has no list of values to try. Give them, as in choices={{{name!r}: [...]}}.")


def _ways(model: Model, choices: Any) -> tuple[list[dict[str, Any]], list[str]]:
    """Every combination of the choices that the rules allow, and a note on those that they forbid."""
    if not isinstance(choices, Mapping):
        choices = dict.fromkeys(names_of(model, choices))
    axes = grid_axes(model, {name: _values(model, name) if own is None else own for name, own in choices.items()})
    ways = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if len(ways) > MOST_CHOICES:
        raise InputError(f"That is {len(ways):,} ways to play, and the limit is {MOST_CHOICES:,}. Try fewer values.")
    forbidden = [way for way in ways if legal(model, way) is None]
    if len(forbidden) == len(ways):
        model.replace(ways[0])  # raises the rule's own message
    notes = [f"The rules forbid {listed(map(typed, forbidden), 6)}."] if forbidden else []
    return [way for way in ways if way not in forbidden], notes


def ranked(model: Model, measure: str | None, choices: Any, goal: str, given: RunOptions) -> BestPlay:
    about, (ways, notes) = quantity(model, measure), _ways(model, choices)
    models = [model.replace(way) for way in ways]
    options = Effort.of(*models).options(2 * len(models), given)  # each is played alone, then beside the leader
    found = scores(models, [about], options)
    values = [value for (value,) in found.values]
    if not np.isfinite(values).any():
        raise InputError(f"{about.name!r} has no mean, as some games never get there. Ask about a condition instead.")
    order = np.argsort(np.round(values, 9) * (-1 if goal == "max" else 1), kind="stable").tolist()
    first, *rest = order
    gaps = differences(models[first], [models[index] for index in rest], about.asked.measure, options) if rest else []
    level = [
        True,
        *(np.isfinite(gap.change) and not beyond_noise(gap.change, among=pairs_among(len(ways))) for gap in gaps),
    ]
    rows = zip(order, level, strict=True)
    table = frame([{"play": typed(ways[at]), "best": bool(top), "mean": values[at]} for at, top in rows])

    leader, *equals = table["play"][table["best"]]
    if all(level):
        verdict = f"No way to play stands out among the {len(ways):,} tried: {about.words} is {values[first]}."
    else:
        tie = f" (it cannot be told apart from {listed(equals, 2)})" if equals else ""
        verdict = (
            f"Playing {leader} makes {about.words} {'highest' if goal == 'max' else 'lowest'}{tie}: "
            f"{values[first]}, against {values[order[-1]]} for {table['play'].iloc[-1]}."
        )
    words: dict[str, Any] = {
        "title": f"Ways to play, by {about.words}",
        "xlabel": "Chance" if about.is_chance else f"Mean {about.name}",
    }
    return BestPlay(
        verdict,
        table,
        lambda ax: charts.bars(table.head(_MOST_DRAWN), "play", percent=about.is_chance, ax=ax, **words),
        [*models[first].remarks(), *notes, "Each choice holds for the whole game.", *found.notes],
        about.is_chance,
        model=models[first],
        value=values[first],
        settings=ways[first],
    )
