"""A tidy table, made short enough to read. The CSV keeps it whole."""

from collections.abc import Collection

from simkit.tables import Table, spelt

_MOST_SIDE_BY_SIDE = 6
_NAMING = ("measure", "statistic")


def condensed(table: Table) -> tuple[Table, str]:
    """The table, and a sentence for the method and trials if every row has the same."""
    shared = {name: cells.pop() for name in ("method", "trials") if len(cells := _cells(table, name)) == 1}
    if shared.get("method") == "exact":
        sentence = "These figures are exact."
    elif shared.get("method") == "simulate" and "trials" in shared:
        sentence = f"Each figure is simulated, from {shared['trials']} trials."
    else:
        return _side_by_side(table), ""
    return _side_by_side(_without(table, shared)), sentence


def _cells(table: Table, name: str) -> set[str]:
    return {spelt(row[name]) for row in table.records()} if name in table.columns else set()


def _without(table: Table, names: Collection[str]) -> Table:
    kept = [index for index, name in enumerate(table.columns) if name not in names]
    return Table([table.columns[i] for i in kept], [[row[i] for i in kept] for row in table.rows])


def _side_by_side(table: Table) -> Table:
    """A sweep with a column for each measure, in place of a row."""
    *labels, figure = table.columns or [""]
    naming = [name for name in labels if name in _NAMING]
    points = [name for name in labels if name not in naming]
    if figure not in ("mean", "chance") or "measure" not in naming or not points or labels != points + naming:
        return table
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for row in table.records():
        heading = f"{row['measure']} ({row.get('statistic', figure)})"
        rows.setdefault(tuple(spelt(row[name]) for name in points), {})[heading] = row[figure]
    headings = list(dict.fromkeys(heading for cells in rows.values() for heading in cells))
    if len(headings) > _MOST_SIDE_BY_SIDE or sum(map(len, rows.values())) != len(table.rows):
        return table
    return Table(
        [*points, *headings], [[*point, *(cells.get(h, "") for h in headings)] for point, cells in rows.items()]
    )
