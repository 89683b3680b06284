"""A tidy table, made short enough to read. The DataFrame and the CSV keep it whole."""

from collections.abc import Collection, Sequence
from typing import Any

from simkit.present.tables import Table, cell_text
from simkit.stats.queries import CURVE_PERCENTILES

_NAMING = ("measure", "statistic")
_MOST_ROWS_AS_THEY_ARE = 16
_LEAST_FILLED = 0.8
_PERCENTILES = {f"p{rank}": "median" if rank == 50 else f"{rank}%" for rank in CURVE_PERCENTILES}


def condensed(table: Table, heading: str, width: int) -> tuple[Table, str]:
    """The table with its figures side by side if they fit in `width` letters, and words for what that leaves out.

    `heading` says what the figures are.
    """
    table, method = _without_method(table)
    *labels, figure = table.columns or [""]
    if figure not in ("mean", "chance"):
        return _headed(table, heading), method
    if "measure" in labels and _fits(wide := by_measure(table), table, width):
        if len(wide.columns) > len([name for name in labels if name not in _NAMING]) + 1:
            return wide, method
        table = wide
    table = _headed(table, heading)
    if len(table.rows) > _MOST_ROWS_AS_THEY_ARE and len(table.columns) > 2:
        # Names make better headings than numbers do, and the fewer the better.
        for name in sorted(table.columns[:-1], key=lambda name: (_is_numeric(table, name), len(_cells(table, name)))):
            heads = [f"{name}={cell}" if _is_numeric(table, name) else cell for cell in _column(table, name)]
            if len(set(heads)) > 1 and _fits(wide := _spread(table, [name], heads), table, width):
                key = "" if table.columns[-1] == "chance" else f"In each cell: {table.columns[-1]}."
                return wide, f"{key} {method}".strip()
    return table, method


def by_measure(table: Table) -> Table:
    """A column for each measure, in place of a row. The figures are the table's last column."""
    figure = table.columns[-1]
    return _spread(table, _NAMING, [f"{row['measure']} ({row.get('statistic', figure)})" for row in table.records()])


def without(table: Table, names: Collection[str]) -> Table:
    return table.pick([index for index, name in enumerate(table.columns) if name not in names])


def _without_method(table: Table) -> tuple[Table, str]:
    """A sentence stands for the method and trials, if every row has the same method."""
    shared = {name: cells.pop() for name in ("method", "trials") if len(cells := _cells(table, name)) == 1}
    if shared.get("method") == "exact":
        return without(table, shared), "These figures are exact."
    counts = [row["trials"] for row in table.records() if row.get("trials")]
    if shared.get("method") == "simulate" and counts:
        fewest, most = (f"{pick(counts):,.0f}" for pick in (min, max))
        trials = most if fewest == most else f"{fewest} to {most}"
        return without(table, ("method", "trials")), f"Each figure is simulated, from {trials} trials."
    return table, ""


def _headed(table: Table, heading: str) -> Table:
    words = _PERCENTILES | dict.fromkeys(("mean", "chance") if heading else (), heading)
    return Table([words.get(name, name) for name in table.columns], table.rows)


def _column(table: Table, name: str) -> list[str]:
    return [cell_text(row[name]) for row in table.records()] if name in table.columns else []


def _cells(table: Table, name: str) -> set[str]:
    return set(_column(table, name))


def _is_numeric(table: Table, name: str) -> bool:
    return type(table.rows[0][table.columns.index(name)]) in (int, float)


def _spread(table: Table, across: Collection[str], heads: Sequence[str]) -> Table:
    """Each row's figure goes under its head, which replaces the columns `across`."""
    rest, rows = without(table, across), dict[tuple[str, ...], tuple[list[Any], dict[str, Any]]]()
    for (*point, figure), head in zip(rest.rows, heads, strict=True):
        rows.setdefault(tuple(map(cell_text, point)), (point, {}))[1][head] = figure
    columns = list(dict.fromkeys(heads))
    return Table(
        [*rest.columns[:-1], *columns], [[*point, *(row.get(c, "") for c in columns)] for point, row in rows.values()]
    )


def _fits(wide: Table, long: Table, width: int) -> bool:
    """Whether the wide table keeps every figure, leaves few cells empty, and is narrow enough to read."""
    labels = len([name for name in wide.columns if name in long.columns[:-1]])
    cells = [cell for row in wide.rows for cell in row[labels:]]
    kept = sum(cell != "" for cell in cells) == len(long.rows) >= _LEAST_FILLED * len(cells)
    return labels > 0 and kept and sum(wide.widths()) <= width
