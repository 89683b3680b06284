"""What the views of a lodge share."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from simkit.batch.grid import grid_axes
from simkit.batch.options import Options, checked_model
from simkit.batch.sweep import summarise
from simkit.errors import InputError
from simkit.games.lodges import Lodge
from simkit.games.lodges.names import LEGENDARY, RANKS
from simkit.stats.estimate import Estimate

if TYPE_CHECKING:
    import pandas as pd

HIGH_THREAT = 500
"""A Threat so far from 0 that a month's whole effect on it shows."""


def checked_lodge(model: Any, view: str) -> Lodge:
    model = checked_model(model)
    if not isinstance(model, Lodge):
        raise InputError(f"{view} is a view of a Lodge, not of a {type(model).__name__}. Give it sk.Lodge().")
    return model


def values_of(lodge: Lodge, parameter: str, values: Any) -> list[Any]:
    """Checked values of one parameter, as a sweep takes them."""
    return list(grid_axes(lodge, {parameter: values})[parameter])


def ranks_ahead(lodge: Lodge, view: str) -> range:
    if lodge.rank == LEGENDARY:
        raise InputError(f"{view} is about Ranks to come, and a {RANKS[-1]} lodge has none. Lower rank.")
    return range(lodge.rank + 1, len(RANKS))


def grown(lodge: Lodge, rank: int, xp: int | None = None) -> Lodge:
    """The lodge at a later Rank or XP, with the advances on the way spent by its build and its reserve in hand."""
    return lodge.replace(
        rank=rank,
        xp=max(lodge.xp, rank * lodge.xp_per_rank) if xp is None else xp,
        dod=lodge.dod + (rank - lodge.rank) * lodge.dod_step,
        advances=lodge.advances,
        treasury=max(lodge.treasury, lodge.reserve, 1),
    )


def one_month(lodge: Lodge) -> Lodge:
    """Its next month alone, in which `threat - HIGH_THREAT` is the change of Threat."""
    return lodge.replace(months=1, threat=HIGH_THREAT, overrun_at=None)


def means(
    lodges: Sequence[Lodge], labels: Sequence[Mapping[str, Any]], measures: Sequence[str], options: Mapping[str, Any]
) -> "pd.DataFrame":
    """A row per lodge and measure, headed by that lodge's labels."""
    import pandas as pd

    found = summarise(lodges, Options.of(**options), measures, percentiles=())
    rows = pd.DataFrame([label for label in labels for _ in measures])
    return rows.assign(**{name: found[name] for name in ("measure", "mean", "low", "high")})


def estimate(row: Any, is_chance: bool = False) -> Estimate:
    return Estimate(row["mean"], row["low"], row["high"], is_chance)


def negated(figure: Estimate) -> Estimate:
    return Estimate(-figure, -figure.high, -figure.low)


def columns(figure: Estimate, name: str = "mean") -> dict[str, float]:
    low, high = ("low", "high") if name == "mean" else (f"{name}_low", f"{name}_high")
    return {name: figure.value, low: figure.low, high: figure.high}


def as_figures(table: "pd.DataFrame", name: str) -> "pd.DataFrame":
    """The table with these `columns` as the ones that charts draw."""
    return table.assign(mean=table[name], low=table[f"{name}_low"], high=table[f"{name}_high"])
