"""A lodge at other stages of its life, and the figures of several such."""

from collections.abc import Mapping, Sequence
from typing import Any

lazy import pandas as pd

from simkit.batch.grid import grid_axes
from simkit.batch.options import Options, RunOptions
from simkit.batch.sweep import summarise
from simkit.campaigns.resuming import unplayed
from simkit.errors import InputError
from simkit.games.lodges import Lodge
from simkit.games.lodges.hindrances import name_of
from simkit.games.lodges.names import ATTRIBUTES, LEGENDARY, RANKS
from simkit.games.lodges.settings import MOST_XP, BeforePlay
from simkit.model import State
from simkit.model.turns import so_far, starting_state
from simkit.views.scope import changes

HIGH_THREAT = 500
"""A Threat so far from 0 that a month's whole effect on it shows."""


def in_its_style(lodge: Lodge, verdict: str, *said: str) -> str:
    """The verdict, led by how the lodge plays and how fast the DOD climbs, which every figure depends on."""
    step = "" if "dod_step" in said else f" at a DOD step of {lodge.dod_step}"
    others = changes(lodge, "style", "dod_step", "months", *said)
    return f"Playing as {lodge.style}{step}{others}, {verdict[0].lower()}{verdict[1:]}"


def values_of(lodge: Lodge, parameter: str, values: Any) -> list[Any]:
    """Checked values of one parameter, as a sweep takes them."""
    return list(grid_axes(lodge, {parameter: values})[parameter])


def ranks_ahead(lodge: Lodge, view: str) -> range:
    if lodge.rank == LEGENDARY:
        raise InputError(f"{view} is about Ranks to come, and a {RANKS[-1]} lodge has none. Lower rank.")
    return range(lodge.rank + 1, len(RANKS))


def as_it_stands(lodge: Lodge) -> Lodge:
    """A campaign's lodge as a sheet of parameters, from which to imagine other stages."""
    if so_far(lodge).position is None:
        return lodge
    s, game = starting_state(lodge), unplayed(lodge)
    numbers = {name: getattr(s, name) for name in ("rank", "xp", "threat", "dod", "treasury", "advances")}
    return game.replace(numbers | sheet_of(game, s), bought_this_rank=tuple(s.bought_this_rank))


def grown(lodge: Lodge, rank: int, xp: int | None = None) -> Lodge:
    """The lodge at a later Rank or XP, with the advances on the way spent by its build and its reserve in hand."""
    return lodge.replace(
        rank=rank,
        xp=max(lodge.xp, rank * lodge.xp_per_rank) if xp is None else xp,
        dod=lodge.dod + (rank - lodge.rank) * lodge.dod_step,
        advances=lodge.advances,
        treasury=max(lodge.treasury, lodge.reserve, 1),
    )


def last_purchase(lodge: Lodge) -> int:
    """The number of the last advance that changes the lodge's dice, Edges or Hindrances."""
    s = State(lodge.start())
    last = s.advances
    # At Legendary only every other advance can raise an attribute, so it takes two idle ones to show the end.
    while s.advances < max(last, lodge.most_advances(LEGENDARY - 1)) + 2 and s.advances < MOST_XP:
        before = sheet_of(lodge, s)
        lodge.advance(s, BeforePlay())
        last = last if sheet_of(lodge, s) == before else s.advances
    return int(last)


def sheet_of(lodge: Lodge, s: State) -> dict[str, Any]:
    """A position's dice, Edges and Hindrances, as parameters."""
    written = {name_of(hindrance): hindrance for hindrance in lodge.hindrances}
    held = {"edges": tuple(s.edges), "hindrances": tuple(written.get(name, name) for name in s.hindrances)}
    return {name: getattr(s, name) for name in ATTRIBUTES} | held


def one_month(lodge: Lodge) -> Lodge:
    """Its next month alone, in which `threat - HIGH_THREAT` is the change of Threat."""
    return lodge.replace(months=1, threat=HIGH_THREAT, overrun_at=None)


def means(
    lodges: Sequence[Lodge], labels: Sequence[Mapping[str, Any]], measures: Sequence[str], options: RunOptions
) -> pd.DataFrame:
    """A row per lodge and measure, headed by that lodge's labels."""
    found = summarise(lodges, Options.of(**options), measures, percentiles=())
    rows = pd.DataFrame([label for label in labels for _ in measures])
    return rows.assign(**{name: found[name] for name in ("measure", "mean", "low", "high")})
