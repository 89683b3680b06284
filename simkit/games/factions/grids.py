"""Hex and square maps, drawn as a few lines of text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from simkit.errors import InputError, unknown
from simkit.games.factions.drawings import LAYOUTS, Cell, Drawing
from simkit.games.factions.values import MOST_NODES, declared, keyed, owner_of
from simkit.model.names import Names, folded, table

GAP = "#"


class _Shape(NamedTuple):
    """`steps` lead to the neighbours that come later. All are (down, across), in the units of a `Cell`."""

    steps: tuple[tuple[int, int], ...]
    units_per_cell: tuple[int, int]
    unit_size: tuple[float, float]


_SHAPES = {
    "square": _Shape(((0, 1), (1, 0)), (1, 1), (1, 1)),
    "hex": _Shape(((0, 2), (1, -1), (1, 1)), (1, 2), (0.75**0.5, 0.5)),
    "flat hex": _Shape(((2, 0), (1, -1), (1, 1)), (2, 1), (0.5, 0.75**0.5)),
}
_EXAMPLE = '[grid] with shape = "hex", rows = ["A A .", ". B B"] and a [grid.key].'
_KEY_EXAMPLE = 'A = { owner = "Bandits", resources = 3 }.'


def grid_nodes(grid: Any, find_owner: Names) -> tuple[str, dict[str, dict[str, Any]]]:
    """The grid's shape and its node tables. Cells are named as in a spreadsheet: B3 is second in the third row."""
    grid = keyed(grid, "grid", ("shape", "layout", "rows", "key"), _EXAMPLE)
    if missing := [key for key in ("shape", "rows", "key") if key not in grid]:
        raise InputError(f"grid.{missing[0]} is missing. Write {_EXAMPLE}")
    shape, cells = _laid_out(grid)
    key = {
        str(symbol): keyed(cell, f"grid.key.{symbol}", ("owner", "resources", "defence"), _KEY_EXAMPLE)
        for symbol, cell in table(grid["key"], "grid.key", _KEY_EXAMPLE).items()
    }
    for symbol, cell in key.items():
        if len(symbol) != 1 or symbol == GAP:
            raise InputError(f"grid.key has {symbol!r}. Use one character for a kind of cell; {GAP} is a gap.")
        if "resources" not in cell:
            raise InputError(f"grid.key.{symbol} has no resources. Write it like {_KEY_EXAMPLE}")
        declared("resources", f"grid.key.{symbol}.resources").checked(cell["resources"])
        declared("defences", f"grid.key.{symbol}.defence").checked(cell.get("defence", 0))
        owner_of(cell, f"grid.key.{symbol}", find_owner)

    nodes: dict[str, dict[str, Any]] = {}
    places = {}
    steps, (per_row, per_column), (height, width) = _SHAPES[shape]
    for symbol, line, down, across in cells:
        if symbol == GAP:
            continue
        if symbol not in key:
            raise InputError(f"grid.rows has {symbol!r} in row {line}. Add it to [grid.key], or use {GAP}.")
        if len(nodes) == MOST_NODES:
            raise InputError(f"grid.rows has over {MOST_NODES:,} cells, which is the limit. Use larger cells.")
        places[down, across] = name = f"{_letters(across // per_column)}{down // per_row + 1}"
        nodes[name] = {**key[symbol], "at": [across * width, -down * height]}
    for (down, across), name in places.items():
        beside = [(down + lower, across + aside) for lower, aside in steps]
        nodes[name]["links"] = [places[place] for place in beside if place in places]
    return shape, nodes


def _laid_out(grid: Mapping[str, Any]) -> tuple[str, list[Cell]]:
    shape = folded(grid["shape"])
    if shape not in ("hex", "square"):
        raise unknown("shape", grid["shape"], ("hex", "square"), "in grid.shape")
    if "layout" not in grid:
        return shape, Drawing(grid["rows"]).hexes(None) if shape == "hex" else Drawing(grid["rows"]).squares()
    if shape == "square":
        raise InputError('grid.layout is for hexes. Remove it, or write shape = "hex".')
    if (layout := folded(grid["layout"]).replace("_", "-").replace(" ", "-")) not in LAYOUTS:
        raise unknown("layout", grid["layout"], LAYOUTS, "in grid.layout")
    return "flat hex" if layout.endswith("q") else "hex", Drawing(grid["rows"]).hexes(layout)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
