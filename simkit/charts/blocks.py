"""Charts of blocks: bars, histograms and heat maps."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit.charts.columns import column, figures, finite, is_numeric, places, series
from simkit.charts.style import (
    COLOURS,
    GREY,
    HEIGHT,
    WIDTH,
    chart,
    colours,
    ink,
    is_narrow,
    legend,
    name_ticks,
    number_ticks,
    percent_ticks,
    resize,
    wrapped,
)
from simkit.model import Array
from simkit.stats import estimate
from simkit.text import printable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_WHISKERS: dict[str, Any] = {"fmt": "none", "elinewidth": 0.9}
_LEAST_SHARE = 1e-3  # ticks on a shorter axis of chances have too many digits to fit
_MOST_LETTERS_ALONG = 104
_MOST_WRITTEN = 20, 30  # columns and rows of a heat map whose cells have room for a figure
_MOST_WRITTEN_ON_A_PHONE = 11


def _reach(mean: Array, low: Array, high: Array) -> Array:
    return np.nan_to_num(np.array([mean - low, high - mean])).clip(min=0)


def _bar_words(value: float, low: float, high: float, percent: bool, signed: bool) -> str:
    if percent and not signed and value in (0, 1) and low < high:
        doubt = max(high - low, _LEAST_SHARE)
        return f">{estimate.percent(1 - doubt)}" if value else f"<{estimate.percent(doubt)}"
    if percent and signed and np.isfinite(value):
        return f"{100 * value:+.1f}" if abs(value) >= 0.001 else f"{100 * value:+.1g}" if abs(value) > 1e-9 else "0"
    words = estimate.percent(value) if percent and np.isfinite(value) else estimate.number(value)
    return "+" + words if signed and 0 < value < np.inf else words


def bars(
    table: pd.DataFrame,
    label: str,
    by: str | None = None,
    *,
    percent: bool = False,
    signed: bool = False,
    legend_title: str | None = None,
    ax: Axes | None = None,
    **words: str,
) -> Axes:
    """A level bar with its interval for each `label`, top down in the table's order; several if `by` is given.

    `signed` is for changes, as in a tornado chart: losses get their own colour, and `percent` shows percentage points.
    """
    with chart(ax, **words) as ax:
        (place, names), (mean, low, high), groups = places(table, label), figures(table), series(table, by)
        letters = 22 if is_narrow(ax) else 38
        lines = max(wrapped(name, letters).count("\n") + 1 for name in names)
        resize(ax, height=min(40, max(2.2, 1.3 + len(names) * max(0.14 + 0.2 * len(groups), 0.165 * lines))))
        thickness, drawn, values = 0.76 / len(groups), {}, column(table, "mean")
        slot = -(np.bincount(place) - 1) / 2  # each label's bars are centred on it, however few it has
        for (name, rows), colour in zip(groups.items(), colours(len(groups)), strict=True):
            at = place[rows] + slot[place[rows]] * thickness
            slot[place[rows]] += 1
            fill = [COLOURS[int(value < 0)] for value in mean[rows]] if signed and by is None else colour
            drawn[name] = ax.barh(at, np.nan_to_num(mean[rows]), thickness, color=fill)
            if (reach := _reach(mean[rows], low[rows], high[rows])).any():
                ax.errorbar(mean[rows], at, xerr=reach, capsize=2, ecolor=ink(), **_WHISKERS)
            for row, height, (below, above) in zip(rows, at, reach.T, strict=True):
                left = mean[row] < 0
                end = np.nan_to_num(mean[row] - below if left else mean[row] + above), height
                look: dict[str, Any] = {"ha": "right" if left else "left", "va": "center", "fontsize": 8}
                text = _bar_words(values[row], low[row], high[row], percent, signed)
                ax.annotate(text, end, (-4 if left else 4, 0), textcoords="offset points", **look)
        least, most = min(0, np.nan_to_num(low).min()), max(0, np.nan_to_num(high).max())
        most = max(most, least + _LEAST_SHARE) if percent and most > least else most
        room = (0.32 if is_narrow(ax) else 0.17) * ((most - least) or 1)
        ax.set_xlim(least - room * (least < 0), most + room)
        ax.set_ylim(len(names) - 0.5, -0.5)
        name_ticks(ax.yaxis, names, most=200, width=letters)
        ax.tick_params(axis="y", length=0)
        ax.grid(True, axis="x")
        ax.axvline(0, color=GREY, linewidth=0.8)
        if percent:
            percent_ticks(ax.xaxis, " pts" if signed else "%")
            if not signed and most + room > 1:
                ax.set_xticks(np.linspace(0, 1, 6))
        if by is not None:
            legend(ax, drawn, by if legend_title is None else legend_title)
    return ax


def _name_bins(ax: Axes, names: Sequence[str]) -> None:
    """Every bin by name where they fit, since the outer ones may be wider than the rest."""
    longest = max(len(word) for name in names for word in name.split() or [""])
    if len(names) > 10 and len(names) * (longest + 1) <= _MOST_LETTERS_ALONG:
        resize(ax, max(WIDTH, 3 + 0.065 * len(names) * (longest + 1)))
        ax.set_xticks(range(len(names)), ["\n".join(printable(name).split()) for name in names], fontsize=8)
    else:
        name_ticks(ax.xaxis, names, most=64 // (min(10, max(map(len, names))) + 1), width=11)


def histogram(
    table: pd.DataFrame,
    x: str,
    by: str | None = None,
    *,
    legend_title: str = "",
    ax: Axes | None = None,
    **words: str,
) -> Axes:
    """The chance (`mean`) of each value of `x`, side by side for each value of `by`, such as the winner."""
    with chart(ax, **words) as ax:
        if is_numeric(table, x):
            number_ticks(ax.xaxis, at := finite(table, x))
        else:
            at, names = places(table, x)
            _name_bins(ax, names)
        distinct = np.unique(at[np.isfinite(at)])
        (mean, low, high), groups, drawn = figures(table), series(table, by), {}
        gap = np.diff(distinct).min() if len(distinct) > 1 else 1
        width = 0.84 * gap / len(groups)
        for index, ((name, rows), colour) in enumerate(zip(groups.items(), colours(len(groups)), strict=True)):
            middle = at[rows] + (index - (len(groups) - 1) / 2) * width
            drawn[name] = ax.bar(middle, mean[rows], width, color=colour)
            if (reach := _reach(mean[rows], low[rows], high[rows])).any():
                ax.errorbar(middle, mean[rows], reach, ecolor=ink(), **_WHISKERS)
        if len(distinct) == 1:
            ax.set_xlim(distinct[0] - 2, distinct[0] + 2)
        ax.set_xlabel(x, parse_math=False)
        ax.set_ylabel("Chance")
        ax.grid(True, axis="y")
        percent_ticks(ax.yaxis)
        if by is not None:
            legend(ax, drawn, legend_title)
    return ax


def cell_words(value: float, low: float, high: float, percent: bool) -> str:
    """A figure in few letters. A chance that is merely rare, or unseen in the trials, is not written as 0%."""
    if not np.isfinite(value):
        return estimate.number(value)
    if not percent:
        return f"{value:.3g}" if 0.1 <= abs(value) < 1000 else f"{value:.1g}" if abs(value) < 1 else f"{value:,.0f}"
    return "<1%" if value <= 0.005 and high > 0 else ">99%" if value >= 0.995 and low < 1 else f"{value:.0%}"


def _doubt(mean: Array, low: Array, high: Array, percent: bool) -> str:
    """The widest of the intervals, for a chart that cannot draw each."""
    reach = _reach(mean, low, high).max()
    size = f"{100 * reach:.2g} points" if percent else f"{reach:.2g}"
    return f"Sampled: each 95% interval is within ±{size}" if reach > estimate.FINEST_CHANCE * 2 else ""


def heat_map(
    table: pd.DataFrame,
    x: str,
    y: str,
    *,
    percent: bool = False,
    colour_label: str = "",
    cells: Sequence[str] | None = None,
    key: bool = True,
    ax: Axes | None = None,
    **words: str,
) -> Axes:
    """`mean` by `x` and `y`, with the figure written in each cell that has room. `cells` gives other words, by row.

    `key=False` leaves out the colour bar where the cells say it all.
    """
    with chart(ax, **words) as ax:
        (across, columns), (up, rows), (mean, low, high) = places(table, x), places(table, y), figures(table)
        grid = np.full((len(rows), len(columns)), np.nan)
        grid[up, across] = mean
        written = (
            len(columns) <= (_MOST_WRITTEN_ON_A_PHONE if is_narrow(ax) else _MOST_WRITTEN[0])
            and len(rows) <= _MOST_WRITTEN[1]
        )
        if written:
            resize(ax, max(6.5, 2.4 + 0.45 * len(columns)), max(HEIGHT, 1.4 + 0.26 * len(rows)))
        scale: dict[str, Any] = {"vmin": 0, "vmax": 1} if percent and np.nan_to_num(mean).max() > 0.5 else {}
        picture = ax.imshow(grid, "cividis", aspect="auto", origin="lower", interpolation="nearest", **scale)
        for row, value in enumerate(column(table, "mean") if written else ()):
            text = cells[row] if cells else cell_words(value, low[row], high[row], percent)
            shade = "white" if np.isfinite(value) and np.asarray(picture.norm(value)) < 0.55 else "black"
            ax.text(across[row], up[row], wrapped(text, 12), ha="center", va="center", color=shade, fontsize=8)
        name_ticks(ax.xaxis, columns, most=20, width=max(6, 70 // len(columns)))
        name_ticks(ax.yaxis, rows, most=30 if written else 15, width=24)
        ax.set_xlabel(x, parse_math=False)
        ax.set_ylabel(y, parse_math=False)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
        has_key = not written or (key and not is_narrow(ax))
        unkeyed = wrapped(f"In each cell: {colour_label}", 60) if key and colour_label and not has_key else ""
        if note := f"{unkeyed}\n{_doubt(mean, low, high, percent)}".strip():
            look: dict[str, Any] = {"ha": "center", "va": "top", "fontsize": 8}
            ax.annotate(note, (0.5, 0), (0, -3), ax.xaxis.label, "offset points", **look)
        if has_key:
            bar = ax.figure.colorbar(picture, ax.inset_axes((1.03, 0, 0.035, 1)), label=wrapped(colour_label, 42))
            if percent:
                percent_ticks(bar.ax.yaxis)
    return ax
