"""The town charts that no general one draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import to_rgba
lazy from matplotlib.patches import Patch

from simkit.charts.blocks import cell_words
from simkit.charts.columns import column, figures, finite, places, series
from simkit.charts.style import COLOURS, GREY, chart, ink, legend, percent_ticks, resize, whole_ticks


def career_ends(table: pd.DataFrame, x: str, endings: Sequence[str], *, ax: Axes | None = None, **words: str) -> Axes:
    """The chance of each final Influence `x`, stacked by the `career` column, whose values are among `endings`."""
    with chart(ax, ylabel="Share of careers", **words) as ax:
        at, (mean, low, high) = finite(table, x).astype(int), figures(table)
        floor, drawn = np.zeros(at.max() + 1), {}
        for name, rows in series(table, "career").items():
            colour, base = COLOURS[endings.index(name)], floor[at[rows]]
            drawn[name] = ax.bar(at[rows], mean[rows], 0.9, base, color=colour)
            ax.vlines(at[rows], base + low[rows], base + high[rows], ink(), linewidth=0.9)
            floor[at[rows]] += mean[rows]
        whole_ticks(ax.xaxis, at)
        percent_ticks(ax.yaxis)
        ax.margins(x=0.08, y=0.15)
        ax.grid(True, axis="y")
        legend(ax, drawn)
    return ax


def decisions(table: pd.DataFrame, choices: Sequence[str], *, ax: Axes | None = None, **words: str) -> Axes:
    """A grid by Influence. Availabilities show a roll's chance, coloured by the `best` choice; risks stand beside."""
    best = column(table, "best")
    headings = table.availability.str.replace("_", " ").where(table.best != "", table.chance_that)
    across, columns = places(table.assign(heading=headings), "heading")
    up, levels = places(table, "influence")
    paints = dict(zip(choices, ("#DCECF7", "#5CC4A5", "#F0BC4E", "#CCCCCC"), strict=True))
    with chart(ax, ylabel="Influence", xlabel="Chance in % that a roll succeeds, by availability", **words) as ax:
        resize(ax, 9.5, min(30, 2.4 + 0.3 * len(levels)))
        grid = np.ones((len(levels), len(columns), 4))
        for row, (chance, least, most) in enumerate(zip(*figures(table), strict=True)):
            grid[up[row], across[row]] = to_rgba(paints.get(best[row], "white"))
            text = cell_words(chance, least, most, True).removesuffix("%")
            look: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 8, "color": "black"}
            ax.text(across[row], up[row], text, weight="bold" if chance and not best[row] else "normal", **look)
        ax.imshow(grid, aspect="auto", origin="lower", interpolation="nearest")
        ax.axvline(table.availability[table.best != ""].nunique() - 0.5, color=GREY, linewidth=1)
        ax.set_xticks(range(len(columns)), columns, rotation=35, ha="right", rotation_mode="anchor")
        ax.set_yticks(range(len(levels)), levels)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
        legend(ax, {name: Patch(color=paints[name]) for name in choices if name in best}, "best choice")
    return ax
