"""The faction charts that no general one draws: a map of pies, and one war's timeline."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
lazy import networkx as nx
lazy import pandas as pd
lazy from matplotlib.axes import Axes
lazy from matplotlib.colors import to_rgba
lazy from matplotlib.lines import Line2D
lazy from matplotlib.patches import Circle, Patch, RegularPolygon, Wedge

from simkit.charts.columns import column, finite, series
from simkit.charts.curves import lines
from simkit.charts.style import GREY, chart, colours, ink, legend, name_ticks, resize, whole_ticks, wrapped
from simkit.model import Array

_NEUTRAL, _NEUTRAL_PAINT = "neutral", "#CFCFCF"
_MOST_NAMED = 60
_CELLS = {  # corners, radius and turn
    "hex": (6, 3**-0.5, 0.0),
    "flat hex": (6, 3**-0.5, np.pi / 6),
    "square": (4, 2**-0.5, np.pi / 4),
}
Link = tuple[str, str]


def _paints(owners: Sequence[str]) -> dict[str, Any]:
    factions = [name for name in dict.fromkeys(owners) if name != _NEUTRAL]
    return dict(zip(factions, colours(len(factions)), strict=True)) | {_NEUTRAL: _NEUTRAL_PAINT}


def _laid_out(nodes: list[str], links: Sequence[Link], at: Mapping[str, tuple[float, float]]) -> dict[str, Array]:
    """A place for each node, keeping those that are given."""
    given = {name: np.array(place) for name, place in at.items()}
    if len(given) == len(nodes):
        return given
    graph = nx.Graph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(links)
    if given:
        return nx.spring_layout(graph, pos=given, fixed=list(given), seed=0)
    steps = dict(nx.all_pairs_shortest_path_length(graph))
    apart = 1 + max(max(row.values()) for row in steps.values())  # for nodes that no path joins
    places = nx.kamada_kawai_layout(graph, {a: {b: steps[a].get(b, apart) for b in nodes} for a in nodes})
    points = np.array(list(places.values()))
    return dict(zip(places, points @ np.linalg.svd(points)[2].T, strict=True))  # the long way across


def ownership_map(
    table: pd.DataFrame,
    links: Sequence[Link],
    walls: Mapping[Link, int],
    at: Mapping[str, tuple[float, float]],
    shape: str = "",
    *,
    ax: Axes | None = None,
    **words: str,
) -> Axes:
    """A pie for each `node`: the chance that it `ends` with each owner, in a ring coloured by who `began` with it."""
    ends, began, chance = column(table, "ends"), column(table, "began"), finite(table, "mean")
    paints, nodes = _paints(ends), series(table, "node")
    places = _laid_out(list(nodes), links, at)
    points = np.array(list(places.values()))
    gaps = np.linalg.norm(points - points[:, None], axis=-1)
    nearest = np.where(gaps > 0, gaps, gaps.max() or 1).min(axis=1)
    radius, named = 0.3 * (1 if shape else np.quantile(nearest, 0.2)), len(nodes) <= _MOST_NAMED
    with chart(ax, **words) as ax:
        size = np.ptp(points, axis=0) + 4 * radius
        resize(ax, 9, float(np.clip(0.8 + 7 * size[1] / size[0], 3.5, 8)))
        for ends_of_link in links:
            a, b = (places[name] for name in ends_of_link)
            if not (shape and np.linalg.norm(a - b) < 1.01):  # cells that touch need no line
                ax.plot(*zip(a, b, strict=True), color=GREY, linewidth=1, zorder=1)
        for (name, side), wall in walls.items():
            way = (way := places[side] - places[name]) / (np.linalg.norm(way) or 1)
            middle, across = places[name] + 1.42 * radius * way, 0.4 * radius * np.array([-way[1], way[0]])
            ax.plot(
                *zip(middle - across, middle + across, strict=True),
                color=ink(),
                linewidth=min(5, 0.6 + 0.8 * abs(wall)),
                linestyle="-" if wall > 0 else ":",
                solid_capstyle="butt",
            )
        for name, rows in nodes.items():
            centre, first = tuple(places[name]), paints[began[rows[0]]]
            if shape:
                corners, reach, turn = _CELLS[shape]
                ax.add_patch(
                    RegularPolygon(centre, corners, radius=reach, orientation=turn, fc="#F6F6F6", ec=GREY, zorder=0)
                )
            ax.add_patch(Circle(centre, 1.14 * radius, fc="white", ec=first, linewidth=2.5 if named else 1, zorder=2))
            angles = 90 - 360 * np.append(0, chance[rows].cumsum())
            for row, start, stop in zip(rows, angles[1:], angles, strict=False):
                if chance[row]:
                    ax.add_patch(Wedge(centre, radius, start, stop, fc=paints[ends[row]], linewidth=0, zorder=3))
            if named:
                box = {"facecolor": "white", "alpha": 0.85, "edgecolor": "none", "pad": 1}
                look: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 7.5, "color": "black"}
                ax.text(centre[0], centre[1], wrapped(name, 11), bbox=box, zorder=4, **look)
        ax.set_aspect("equal", adjustable="datalim")
        ax.margins(0.03)
        ax.autoscale_view()
        ax.set_axis_off()
        key: dict[str, Any] = {name: Patch(color=paints[name]) for name in dict.fromkeys(ends)}
        key["ring: first owner"] = Line2D([], [], marker="o", linestyle="", mfc="white", mec=GREY, mew=2, markersize=10)
        if walls:
            key["defence: thicker is higher"] = Line2D([], [], color=ink(), linewidth=2.5)
        legend(ax, key)
    return ax


def timeline(
    table: pd.DataFrame, held: Mapping[str, Sequence[str]], *, ax: Axes | None = None, title: str = ""
) -> Axes:
    """Who `held` each node after each round, above each `faction`'s Strength (`mean`) by `round`."""
    if not held:
        return lines(table, "round", "faction", ax=ax, title=title, xlabel="Round", ylabel="Strength")
    paints = _paints([*column(table, "faction"), *(owner for row in held.values() for owner in row)])
    span = table["round"].min() - 0.5, table["round"].max() + 0.5
    with chart(ax) as ax:
        tall = min(6.0, max(1.5, 0.22 * len(held)))
        resize(ax, 8.5, tall + 2.8)
        place: Any = ax.get_subplotspec()
        grid = place.subgridspec(2, 1, height_ratios=(tall, 1.7))
        ax.set_axis_off()
        ax.set_in_layout(False)
        land = ax.figure.add_subplot(grid[0])
        with chart(land, title=title):
            land.imshow(
                [[to_rgba(paints[owner]) for owner in row] for row in held.values()],
                aspect="auto",
                extent=(*span, len(held) - 0.5, -0.5),
                interpolation="nearest",
            )
            name_ticks(land.yaxis, list(held), most=30, width=30)
            if len(held) <= _MOST_NAMED:
                land.hlines(np.arange(1, len(held)) - 0.5, *land.get_xlim(), "white", linewidth=1)
            land.tick_params(length=0, labelbottom=False, labelsize=9)
            land.spines[:].set_visible(False)
            shown = [name for name in paints if name != _NEUTRAL or any(name in row for row in held.values())]
            legend(land, {name: Patch(color=paints[name]) for name in shown})
        strength = ax.figure.add_subplot(grid[1], sharex=land)
        lines(table, "round", "faction", ax=strength, xlabel="After round", ylabel="Strength")
        whole_ticks(strength.yaxis, table["mean"])
        strength.set_xlim(span)
        if box := strength.get_legend():
            box.remove()
    return ax
