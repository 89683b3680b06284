"""A tidy table, made short enough to read. The DataFrame and the CSV keep it whole."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from simkit.present.tables import Table, cell_text
from simkit.present.terminal import across, compact, least_widths
from simkit.stats.queries import CURVE_PERCENTILES

_NAMING = ("measure", "statistic")
_FIGURES = ("mean", "chance")
_FEWEST_IN_A_GRID = 5
_LEAST_FILLED = 0.8
_PERCENTILES = {f"p{rank}": "median" if rank == 50 else f"{rank}%" for rank in CURVE_PERCENTILES}


def in_words(table: Table, words: Mapping[str, str]) -> Table:
    """With words in place of the names of columns and of measures."""
    named = [name in ("measure", "games") for name in table.columns]
    rows = [[words.get(c, c) if is_name else c for c, is_name in zip(row, named, strict=True)] for row in table.rows]
    kept = (*_NAMING, *_FIGURES, "method", "trials", "games")
    columns = [name if name in kept else words.get(name, name.replace("_", " ")) for name in table.columns]
    return Table(columns if len(set(columns)) == len(columns) else table.columns, rows)


def condensed(table: Table, heading: str, width: int) -> tuple[list[Table], str]:
    """A grid for each measure of a two-way table, or else one table with its figures side by side.

    `heading` says what the figures are. The words returned say how they were found.
    """
    table, method = _without_method(table)
    varied = [name for name in table.columns[:-1] if name not in _NAMING and len(_cells(table, name)) > 1]
    parts = [table]
    if "measure" in table.columns and table.columns[-1] in _FIGURES and len(varied) > 1:
        by_name: dict[str, list[Any]] = {}
        for name, row in zip(_column(table, "measure"), table.rows, strict=True):
            by_name.setdefault(name, []).append(row)
        parts = [Table(table.columns, rows) for rows in by_name.values()]
    laid_out = (_side_by_side(part, heading, width) for part in parts)
    return [replace(part, caption=key) for part, key in laid_out], method


def _side_by_side(table: Table, heading: str, width: int) -> tuple[Table, str]:
    first = next((at for at, name in enumerate(table.columns) if name in _FIGURES), None)
    if first is None:
        return _headed(table, heading), ""
    table = replace(table, labels=first)
    if first < len(table.columns) - 1:
        return _headed(_scaled(table), heading), ""
    if "games" in table.columns and "statistic" in table.columns:  # each measure has its own statistics
        return _spread(table, ["statistic"], _column(table, "statistic")), ""
    if "measure" in table.columns and set(table.columns[:-1]) - set(_NAMING):
        figure = table.columns[-1]
        heads = [f"{row['measure']} ({row.get('statistic', figure)})" for row in table.records()]
        table = _spread(table, _NAMING, heads)
        if len(set(heads)) > 1:
            return table, ""
    table = _headed(_scaled(table), heading)
    if table.labels > 1 and len(table.rows) > _FEWEST_IN_A_GRID:
        # Names make better headings than numbers do, and the fewer the better.
        for name in sorted(table.columns[:-1], key=lambda name: (_is_numeric(table, name), len(_cells(table, name)))):
            heads = _column(table, name)
            if 1 < len(set(heads)) < width and _fits(wide := _spread(table, [name], heads), table, width):
                key = [f"In each cell: {table.columns[-1]}."] * (table.columns[-1] != "chance")
                return wide, " ".join(key + [f"Across: {name}."] * _is_numeric(table, name))
    return table, ""


def _scaled(table: Table) -> Table:
    """With the scale that its rows run along: the label that takes the most numbers. A ranking has none."""
    scales = [name for name in table.columns[: table.labels] if name != "place" and _is_numeric(table, name)]
    longest = max(scales, key=lambda name: len(_cells(table, name)), default=None)
    return replace(table, along=None if longest is None else table.columns.index(longest))


def _without(table: Table, names: Collection[str]) -> Table:
    return table.pick([index for index, name in enumerate(table.columns) if name not in names])


def _without_method(table: Table) -> tuple[Table, str]:
    """A sentence stands for the method and trials, if every row has the same method."""
    shared = {name: cells.pop() for name in ("method", "trials") if len(cells := _cells(table, name)) == 1}
    if shared.get("method") == "exact":
        return _without(table, shared), "These figures are exact."
    counts = [row["trials"] for row in table.records() if row.get("trials")]
    if shared.get("method") == "simulate" and counts:
        fewest, most = (f"{pick(counts):,.0f}" for pick in (min, max))
        trials = most if fewest == most else f"{fewest} to {most}"
        return _without(table, ("method", "trials")), f"Each figure is simulated, from {trials} trials."
    return table, ""


def _headed(table: Table, heading: str) -> Table:
    words = _PERCENTILES | dict.fromkeys(("mean", "chance") if heading else (), heading)
    return replace(table, columns=[words.get(name, name) for name in table.columns])


def _column(table: Table, name: str) -> list[str]:
    return [cell_text(row[at]) for at, column in enumerate(table.columns) if column == name for row in table.rows]


def _cells(table: Table, name: str) -> set[str]:
    return set(_column(table, name))


def _is_numeric(table: Table, name: str) -> bool:
    at = table.columns.index(name)
    return all(type(row[at]) in (int, float) and math.isfinite(row[at]) for row in table.rows)


def _spread(table: Table, names: Collection[str], heads: Sequence[str]) -> Table:
    """Each row's figure goes under its head, which replaces the columns `names`."""
    rest, rows = _without(table, names), dict[tuple[str, ...], tuple[list[Any], dict[str, Any]]]()
    for (*point, figure), head in zip(rest.rows, heads, strict=True):
        rows.setdefault(tuple(map(cell_text, point)), (point, {}))[1][head] = figure
    columns = list(dict.fromkeys(heads))
    wide = [[*point, *(row.get(column, "") for column in columns)] for point, row in rows.values()]
    places = {first: at for at, first in enumerate(dict.fromkeys(cell_text(row[0]) for row in wide))}
    wide.sort(key=lambda row: places[cell_text(row[0])])
    return _scaled(Table([*rest.columns[:-1], *columns], wide, labels=len(rest.columns) - 1))


def _fits(wide: Table, long: Table, width: int) -> bool:
    """Whether the wide table keeps every figure, leaves few cells empty, and is narrow enough to read."""
    cells = [cell for row in wide.rows for cell in row[wide.labels :]]
    kept = sum(cell != "" for cell in cells) == len(long.rows) >= _LEAST_FILLED * len(cells)
    return kept and across(least_widths(compact(wide))) <= width
