"""The chart of territories by months."""

from collections.abc import Mapping

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.patches import Patch

from simkit.charts.style import chart, colours, legend, name_ticks, resize, whole_ticks

_UNHELD_PAINT, _BAND = "#CFCFCF", 0.86


def holders_by_month(table: pd.DataFrame, labels: Mapping[str, str], *, ax: Axes | None = None, **words: str) -> Axes:
    """A band for each `territory`, shared out by each `holder`'s chance in each `month`. The last holder is nobody."""
    holders, months = list(dict.fromkeys(table["holder"])), np.unique(table["month"])
    paints = dict(zip(holders, [*colours(len(holders) - 1), _UNHELD_PAINT], strict=True))
    shares = table["mean"].to_numpy().reshape(len(labels), len(holders), len(months)) * _BAND
    edges = np.append(months, months[-1] + 1) - 0.5
    with chart(ax, **words) as ax:
        resize(ax, 8.5, max(2.8, 1.4 + 0.3 * len(labels)))
        for row, band in enumerate(shares):
            for holder, share, end in zip(holders, band, row - _BAND / 2 + band.cumsum(axis=0), strict=True):
                if share.any():
                    ax.stairs(end, edges, baseline=end - share, fill=True, color=paints[holder], linewidth=0)
        name_ticks(ax.yaxis, list(labels.values()), most=len(labels), width=32)
        whole_ticks(ax.xaxis, months)
        ax.set(xlim=(edges[0], edges[-1]), ylim=(len(labels) - 0.5, -0.5))
        ax.tick_params(axis="y", length=0, labelsize=9)
        ax.grid(False)
        ax.spines[:].set_visible(False)
        legend(ax, {holder: Patch(color=paint) for holder, paint in paints.items()})
    return ax
