"""Best play for a Takeover: both sides pick a spending plan in secret."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.best_play.advice import BestPlay, Scores, distinct, scores
from simkit.analysis.common.effort import Effort
from simkit.analysis.common.findings import frame
from simkit.analysis.common.quantities import quantity
from simkit.batch.options import Options, RunOptions
from simkit.errors import TooLarge
from simkit.games.territory import Takeover
from simkit.games.territory.plans import named, read_plan
from simkit.model import Array
from simkit.present.tables import Table
from simkit.present.tidy import readable
from simkit.stats.estimate import FINEST_CHANCE, Estimate, number, percent
from simkit.studies.territory.matrix import equilibrium, exploitability
from simkit.studies.territory.pairings import SIDES, has_choices, menus, paired, shares_of

_FIGURES = ["mean", "low", "high"]


@dataclass(repr=False, eq=False, kw_only=True)
class Equilibrium(BestPlay):
    """`table` has every pairing, and `payoffs` the same chances as a matrix with a row for each attacker's plan.

    `responses` gives each plan's share in the equilibrium, the rival's best response to it and the chance then.
    `value` is the attacker's chance in the equilibrium. `exploitability` is what the two sides, added up, could gain
    by leaving it for another of the plans.
    """

    payoffs: pd.DataFrame
    responses: pd.DataFrame
    exploitability: float

    def readable(self) -> Table:
        shown = self.responses.assign(share=[percent(share) if share else "" for share in self.responses["share"]])
        return readable(Table.of(shown), True)


def best_takeover(model: Takeover, plans: Sequence[Any] | None, given: RunOptions) -> Equilibrium:
    offered = menus(model, plans)
    names = [distinct(list(map(named, own))) for own in offered]
    found = _payoffs(paired(model, offered), given)
    pairs = zip(product(*names), found.values, strict=True)
    table = frame([{"attacker": first, "defender": second, "mean": value} for (first, second), (value,) in pairs])
    grids = mean, low, high = table[_FIGURES].to_numpy().T.reshape(3, *map(len, offered))

    as_set = [
        np.array([shares_of(own).get(plan, 0) for plan in menu]) for own, menu in zip(model.plans, offered, strict=True)
    ]
    matters = low.max() - high.min() > FINEST_CHANCE
    shares = list(equilibrium(mean)) if matters else as_set
    best = {
        side: read_plan("plans", dict(zip(menu, own.tolist(), strict=True)))
        for side, menu, own in zip(SIDES, offered, shares, strict=True)
        if matters and len(menu) > 1
    }
    settings = {f"{side}_spread": plan for side, plan in best.items()}
    value, set_value = (_chance(grids, *played) for played in (shares, as_set))
    gap, set_gap = (exploitability(high, low, *played) for played in (shares, as_set))

    if matters:
        verdict, notes = _verdict(best, value, set_value, found.sampled and gap), _advice(settings, gap, set_gap, found)
    elif any(has_choices(model, side) for side in SIDES):
        verdict, notes = f"No plan can be told apart from another: the chance of taking the territory is {value}.", []
    else:
        verdict = f"Neither side has Clout or Coins to ration, so the chance of taking the territory is {value}."
        notes = ["Give a side Clout or Coins that run out, as in attacker_clout=12 defender_clout=8."]
    return Equilibrium(
        verdict,
        table,
        lambda ax: _draw(ax, table, names[1], shares if matters else None),
        [*model.remarks(), *notes, *_scope(names), *found.notes],
        True,
        model=model.replace(settings),
        settings=settings,
        payoffs=table.pivot(index="attacker", columns="defender", values="mean").loc[names[0], names[1]],
        responses=_responses(grids, names, shares),
        value=value,
        exploitability=gap,
    )


def _payoffs(pairs: list[Takeover], given: RunOptions) -> Scores:
    """Plans differ by less than dice can show, so an exact matrix is worth some waiting."""
    effort, taken, options = Effort.of(*pairs), [quantity(pairs[0], "taken")], Options.of(**given)
    if options.method == "auto" and effort.is_cheap_to_solve:
        with suppress(TooLarge):
            return scores(pairs, taken, replace(options, method="exact"))
    return scores(pairs, taken, effort.options(len(pairs), given))


def _chance(grids: Array, rows: Array, columns: Array) -> Estimate:
    value, low, high = (rows @ grids @ columns).clip(0, 1)
    return Estimate(value, low, high, True)


def _verdict(best: dict[str, Any], value: Estimate, set_value: Estimate, doubt: float) -> str:
    plays = ", ".join(f"{side}: {named(plan)}" for side, plan in best.items())
    hedge = f", though the sampling cannot rule out plans up to {_points(doubt)} better" if doubt else ""
    return f"With best play ({plays}) the chance of taking the territory is {value}, against {set_value} as set{hedge}."


def _advice(settings: dict[str, Any], gap: float, set_gap: float, found: Scores) -> list[str]:
    bound = "at most " if found.sampled else ""
    return [
        "To play it, set " + " ".join(f'{name}="{named(plan)}"' for name, plan in settings.items()),
        f"Exploitability, what the two sides could gain between them by switching plans, is {bound}{_points(gap)} "
        f"at this equilibrium and {bound}{_points(set_gap)} as set.",
    ]


def _scope(names: list[list[str]]) -> list[str]:
    if max(map(len, names)) == 1:
        return []
    return [
        f"This ranges over the plans listed, {len(names[0])} for the attacker and {len(names[1])} for the defender; "
        "a plan outside them may do better. Beside each stands the attacker's chance when it meets the rival's best "
        "response. The chart and the CSV hold every pairing."
    ]


def _points(gap: float) -> str:
    return f"{number(100 * gap if gap > FINEST_CHANCE else 0)} points"


def _responses(grids: Array, names: list[list[str]], shares: list[Array]) -> pd.DataFrame:
    rows = []
    for index, (side, sign, own_grids) in enumerate(
        zip(SIDES, (1, -1), (grids, grids.transpose(0, 2, 1)), strict=True)
    ):
        for plan, share, (mean, low, high) in zip(names[index], shares[index], own_grids.swapaxes(0, 1), strict=True):
            best = (sign * mean).round(9).argmin()
            level = np.count_nonzero((low <= high[best] + FINEST_CHANCE) & (high >= low[best] - FINEST_CHANCE)) - 1
            response = names[1 - index][best] + (f" (tied with {level} more)" if level else "")
            rows.append((side, plan, share, response, mean[best], low[best], high[best]))
    return pd.DataFrame(rows, columns=["side", "plan", "share", "best response", *_FIGURES])


def _draw(ax: Axes, table: pd.DataFrame, columns: list[str], shares: list[Array] | None) -> None:
    from matplotlib.patches import Rectangle

    # In points, so that the colours span the differences between plans and not all of 0 to 100%.
    points = table.assign(**{name: (100 * table[name]).round(6) for name in _FIGURES})
    cells = [f"{value:.1f}" if 0.05 <= value < 99.95 else "<0.1" if value < 1 else ">99.9" for value in points["mean"]]
    title = "The attacker's chance (%) by plan" + ("; best play is boxed" if shares else "")
    words: dict[str, Any] = {"title": title, "xlabel": "Defender's plan", "ylabel": "Attacker's plan"}
    charts.heat_map(points, "defender", "attacker", cells=cells, colour_label="Chance taken (%)", ax=ax, **words)
    with charts.chart(ax):
        ax.set_xticks(range(len(columns)), columns, rotation=40, ha="right", rotation_mode="anchor", parse_math=False)
        for row, column in np.argwhere(np.outer(*shares)) if shares else ():
            ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, color=charts.COLOURS[1], linewidth=2.5))
