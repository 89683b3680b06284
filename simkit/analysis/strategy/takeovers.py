"""Best play for a Takeover: both sides pick a spending plan in secret."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit import charts
from simkit.analysis.strategy.advice import FIGURES, BestPlay, figures
from simkit.analysis.strategy.matrix import equilibrium, exploitability
from simkit.analysis.strategy.pairings import SIDES, has_choices, menus, paired, shares_of
from simkit.batch.options import Options
from simkit.batch.page import readable
from simkit.games.territory import Takeover
from simkit.games.territory.plans import named, read_plan
from simkit.model import Array
from simkit.stats.estimate import FINEST_CHANCE, Estimate, percent
from simkit.tables import Table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(repr=False, eq=False, kw_only=True)
class Equilibrium(BestPlay):
    """`table` has every pairing, and `payoffs` the same chances as a matrix with a row for each attacker's plan.

    `responses` gives each plan's share in the equilibrium, the rival's best response to it and the chance then.
    `value` is the attacker's chance in the equilibrium. `exploitability` is what the two sides, added up, could gain
    by leaving it for another of the plans.
    """

    payoffs: "pd.DataFrame"
    responses: "pd.DataFrame"
    value: Estimate
    exploitability: float

    def readable(self) -> Table:
        shown = self.responses.assign(share=[percent(share) if share else "" for share in self.responses["share"]])
        return readable(Table.of(shown), True)


def best_takeover(model: Takeover, plans: Sequence[Any] | None, options: Options) -> Equilibrium:
    import pandas as pd

    offered = menus(model, plans)
    names = [_distinct(list(map(named, own))) for own in offered]
    found, notes = figures(paired(model, offered), ["taken"], options)
    grids = mean, low, high = found[FIGURES].to_numpy().T.reshape(3, *map(len, offered))
    as_set = [
        np.array([shares_of(own).get(plan, 0) for plan in menu]) for own, menu in zip(model.plans, offered, strict=True)
    ]
    matters = low.max() - high.min() > FINEST_CHANCE
    shares = list(equilibrium(mean)) if matters else as_set
    settings = {
        f"{side}_spread": read_plan("plans", dict(zip(menu, own.tolist(), strict=True)))
        for side, menu, own in zip(SIDES, offered, shares, strict=True)
        if matters and len(menu) > 1
    }
    value, set_value = (Estimate(*(rows @ grids @ columns).clip(0, 1), True) for rows, columns in (shares, as_set))
    gap, sampled = exploitability(high, low, *shares), bool(found["trials"].any())
    table = pd.DataFrame(list(product(*names)), columns=list(SIDES)).join(found[FIGURES])
    if matters:
        uses = " and the ".join(
            f"{name.removesuffix('_spread')} plays {named(plan)}" for name, plan in settings.items()
        )
        hedge = f" (as far as the dice tell: a better plan may gain up to {_points(gap)})" if sampled else ""
        verdict = (
            f"With best play the {uses}{hedge}: the territory is taken {value} of the time, against {set_value} as set."
        )
        bound = "at most " if sampled else ""
        notes += [
            f"Exploitability, what both sides together could gain by switching plans, is {bound}{_points(gap)} at this "
            f"equilibrium and {bound}{_points(exploitability(high, low, *as_set))} as set.",
            "To play it, set " + " ".join(f'{name}="{named(plan)}"' for name, plan in settings.items()),
        ]
    elif any(has_choices(model, side) for side in SIDES):
        verdict = f"No plan can be told apart from another: the chance that the territory is taken is {value}."
    else:
        verdict = f"Neither side has Clout or Coins to ration, so the chance that the territory is taken is {value}."
        notes.append("Give a side something to spend, as in attacker_clout=12 defender_clout=8.")
    if mean.size > 1:
        ranges = "; ".join(f"{side}: {', '.join(own)}" for side, own in zip(SIDES, names, strict=True))
        ranges = ", ".join(names[0]) if names[0] == names[1] else ranges
        notes.append(f"This ranges over these plans only, and one outside them may do better. Plans: {ranges}.")
        notes.append("Each figure shown is the attacker's chance when that plan meets the rival's best response.")
    return Equilibrium(
        verdict,
        table,
        lambda ax: _draw(ax, table, names[1], shares if matters else None),
        [*model.remarks(), *notes],
        True,
        model=model.replace(settings),
        settings=settings,
        payoffs=pd.DataFrame(mean, *(pd.Index(own, name=side) for side, own in zip(SIDES, names, strict=True))),
        responses=_responses(grids, names, shares),
        value=value,
        exploitability=gap,
    )


def _distinct(names: list[str]) -> list[str]:
    """Functions can share a name, as every lambda does."""
    return [f"{name} {names[:at].count(name) + 1}" if names.count(name) > 1 else name for at, name in enumerate(names)]


def _points(gap: float) -> str:
    return "0 points" if gap < FINEST_CHANCE else f"{100 * gap:.2g} points" if gap < 0.1 else f"{100 * gap:.1f} points"


def _responses(grids: Array, names: list[list[str]], shares: list[Array]) -> "pd.DataFrame":
    import pandas as pd

    rows = []
    for index, (side, sign, own_grids) in enumerate(
        zip(SIDES, (1, -1), (grids, grids.transpose(0, 2, 1)), strict=True)
    ):
        for plan, share, (mean, low, high) in zip(names[index], shares[index], own_grids.swapaxes(0, 1), strict=True):
            best = (sign * mean).round(9).argmin()
            level = np.count_nonzero((low <= high[best] + FINEST_CHANCE) & (high >= low[best] - FINEST_CHANCE)) - 1
            response = names[1 - index][best] + (f" (or {level} more)" if level else "")
            rows.append((side, plan, share, response, mean[best], low[best], high[best]))
    return pd.DataFrame(rows, columns=["side", "plan", "share", "best response", *FIGURES])


def _draw(ax: "Axes", table: "pd.DataFrame", columns: list[str], shares: list[Array] | None) -> None:
    from matplotlib.patches import Rectangle

    # In points, so that the colours span the differences between plans and not all of 0 to 100%.
    points = table.assign(**{name: (100 * table[name]).round(6) for name in FIGURES})
    cells = [f"{value:.1f}" if 0.05 <= value < 99.95 else "<0.1" if value < 1 else ">99.9" for value in points["mean"]]
    title = "The attacker's chance (%) by plan" + ("; best play is boxed" if shares else "")
    words = {"title": title, "xlabel": "Defender's plan", "ylabel": "Attacker's plan"}
    charts.heat_map(points, "defender", "attacker", cells=cells, colour_label="Chance taken (%)", ax=ax, **words)
    with charts.chart(ax):
        ax.set_xticks(range(len(columns)), columns, rotation=40, ha="right", rotation_mode="anchor", parse_math=False)
        for row, column in np.argwhere(np.outer(*shares)) if shares else ():
            ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, color=charts.COLOURS[1], linewidth=2.5))
