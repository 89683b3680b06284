"""A map of one decision: what best play mostly chooses, by the two facts that tell most."""

from collections.abc import Sequence

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import ListedColormap
lazy from matplotlib.patches import Patch

from simkit import charts

_MOST_TICKS, _MOST_COLOURS, _OTHER = 10, 6, "#b0b0b0"


def draw_policy(ax: Axes, decision: str, rows: pd.DataFrame, facts: Sequence[str]) -> None:
    x, *rest = facts[:2]
    choices = list(rows.groupby("choice")["_weight"].sum().sort_values(ascending=False).index)
    across, xs = pd.factorize(rows[x] if rows[x].dtype.kind in "biuf" else rows[x].map(str), sort=True)
    up, ys = np.zeros(len(rows), int), [""]
    for y in rest:
        up, ys = pd.factorize(rows[y] if rows[y].dtype.kind in "biuf" else rows[y].map(str), sort=True)
    totals = pd.DataFrame({"y": up, "x": across, "choice": pd.Index(choices).get_indexer(rows["choice"])})
    totals = totals.assign(weight=rows["_weight"].to_numpy()).groupby(["y", "x", "choice"], as_index=False).sum()
    usual = totals.sort_values("weight").drop_duplicates(["y", "x"], keep="last")
    cells = np.full((len(ys), len(xs)), np.nan)
    cells[usual["y"], usual["x"]] = np.minimum(usual["choice"], _MOST_COLOURS)
    colours, names = [*charts.COLOURS[:_MOST_COLOURS], _OTHER], [*choices[:_MOST_COLOURS], "another"]
    with charts.chart(ax, title=f"The usual best {decision}", xlabel=x, ylabel="".join(rest)) as ax:
        ax.imshow(cells, ListedColormap(colours), vmin=0, vmax=_MOST_COLOURS, origin="lower", aspect="auto")
        for axis, values in ((ax.xaxis, xs), (ax.yaxis, ys)):
            ticks = range(0, len(values), -(-len(values) // _MOST_TICKS))
            axis.set_ticks(ticks, [str(values[tick]) for tick in ticks], parse_math=False)
        ax.grid(False)
        shown = np.unique(cells[np.isfinite(cells)]).astype(int)
        keys = [Patch(color=colours[number], label=names[number].replace("$", r"\$")) for number in shown]
        ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1))
