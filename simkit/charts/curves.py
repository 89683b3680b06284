"""Charts along an axis: lines with bands, steps, fans and stacked shares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit.charts.columns import figures, finite, is_numeric, places, series
from simkit.charts.style import COLOURS, chart, colours, legend, name_ticks, number_ticks, percent_ticks, whole_ticks
from simkit.model import Array

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MARKERS = "osD^vPX"
_DASHES = ("-", "--", "-.", ":", (0, (6, 5)))  # a line shows through another that lies on top of it
_MOST_MARKERS = 40
_FAN_BANDS = ((5, 95, 0.14), (10, 90, 0.24), (25, 75, 0.42))


def _along(ax: Axes, table: pd.DataFrame, x: str) -> Array:
    """Set up the x axis, and give each row's place on it."""
    ax.set_xlabel(x, parse_math=False)
    ax.grid(True, axis="y")
    if is_numeric(table, x):
        number_ticks(ax.xaxis, at := finite(table, x))
        return at
    at, names = places(table, x)
    name_ticks(ax.xaxis, names, most=10)
    return at


def _chance_axis(ax: Axes, low: Array, high: Array) -> None:
    percent_ticks(ax.yaxis)
    if not (low < 0).any():
        top = np.nan_to_num(high).max()
        top = 1 if top > 0.6 or top == 0 else top * 1.1
        ax.set_ylim(-0.02 * top, max(1.02 * top, np.nan_to_num(high).max()))


def lines(
    table: pd.DataFrame,
    x: str,
    by: str | None = None,
    *,
    percent: bool = False,
    step: bool = False,
    legend_title: str | None = None,
    ax: Axes | None = None,
    **words: str,
) -> Axes:
    """`mean` against `x` with its interval as a band, a line for each value of `by`. `percent` is for chances."""
    with chart(ax, **words) as ax:
        at, (mean, low, high), groups = _along(ax, table, x), figures(table), series(table, by)
        drawn = {}
        for index, ((name, rows), colour) in enumerate(zip(groups.items(), colours(len(groups)), strict=True)):
            rows = rows[at[rows].argsort(kind="stable")]
            look: dict[str, Any] = {"drawstyle": "steps-post"}
            if not step:
                look = {"marker": _MARKERS[index % len(_MARKERS)], "markevery": -(-len(rows) // _MOST_MARKERS)}
            (drawn[name],) = ax.plot(
                at[rows], mean[rows], color=colour, linestyle=_DASHES[index % len(_DASHES)], markersize=3.5, **look
            )
            if (low[rows] < high[rows]).any():
                band: dict[str, Any] = {"color": colour, "alpha": 0.2, "step": "post" if step else None}
                ax.fill_between(at[rows], low[rows], high[rows], linewidth=0, **band)
        if percent:
            _chance_axis(ax, low, high)
        if by is not None:
            legend(ax, drawn, by if legend_title is None else legend_title)
    return ax


def steps(table: pd.DataFrame, x: str, by: str | None = None, *, percent: bool = True, **more: Any) -> Axes:
    """`lines` for a share that holds until the next turn, such as a survival curve."""
    return lines(table, x, by, percent=percent, step=True, **more)


def fan(table: pd.DataFrame, x: str = "turn", *, ax: Axes | None = None, **words: str) -> Axes:
    """The spread of trials along `x`, from `mean` and the percentiles (`p5` ... `p95`) that the table has."""
    with chart(ax, **words) as ax:
        at, (mean, low, high) = _along(ax, table, x), figures(table)
        drawn: dict[str, Any] = {}
        for least, most, shade in _FAN_BANDS:
            if f"p{least}" in table and f"p{most}" in table:
                ends = finite(table, f"p{least}"), finite(table, f"p{most}")
                band = ax.fill_between(at, *ends, color=COLOURS[0], alpha=shade, linewidth=0)
                drawn[f"middle {most - least}%"] = band
        if "p50" in table:
            (drawn["median"],) = ax.plot(at, finite(table, "p50"), color=COLOURS[0])
            whole_ticks(ax.yaxis, finite(table, "p50"))
        (drawn["mean"],) = ax.plot(at, mean, color=COLOURS[1], linestyle="--", linewidth=1.4)
        ax.fill_between(at, low, high, color=COLOURS[1], alpha=0.3, linewidth=0)
        ax.margins(x=0)
        legend(ax, dict(reversed(drawn.items())))
    return ax


def stacked(
    table: pd.DataFrame,
    x: str,
    by: str,
    *,
    paints: Sequence[Any] = (),
    legend_title: str | None = None,
    ax: Axes | None = None,
    **words: str,
) -> Axes:
    """Shares that add up to the whole at each `x`, the first value of `by` lowest. Missing rows count as 0."""
    with chart(ax, **words) as ax:
        at, which = np.unique(_along(ax, table, x), return_inverse=True)
        mean, groups = np.nan_to_num(finite(table, "mean")), series(table, by)
        floor, drawn = np.zeros(len(at)), dict[str, Any]()
        for (name, rows), colour in zip(groups.items(), paints or colours(len(groups)), strict=True):
            share = np.bincount(which[rows], mean[rows], len(at))
            if len(at) > 16:
                drawn[name] = ax.fill_between(at, floor, floor + share, color=colour, linewidth=0)
                ax.margins(x=0)
            else:
                width = 0.8 * (np.diff(at).min() if len(at) > 1 else 1)
                drawn[name] = ax.bar(at, share, width, floor, color=colour, edgecolor="white", linewidth=0.5)
            floor = floor + share
        ax.set_ylim(0, max(1, floor.max()))
        percent_ticks(ax.yaxis)
        legend(ax, dict(reversed(drawn.items())), by if legend_title is None else legend_title)
    return ax
