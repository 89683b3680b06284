"""Hex and square maps, drawn as a few lines of text."""

from typing import Any

from simkit.errors import InputError, unknown
from simkit.games.factions.values import MOST_NODES, Names, declared, folded, keyed, owner_of, table

GAP = "#"
# Steps to the neighbours that come later, as (down, across); across counts half cells.
_STEPS = {"square": ((0, 2), (1, 0)), "hex": ((0, 2), (1, -1), (1, 1))}
_ROW_HEIGHT = {"square": 1.0, "hex": 0.75**0.5}
_EXAMPLE = '[grid] with shape = "hex", rows = ["A A .", ". B B"] and a [grid.key].'
_KEY_EXAMPLE = 'A = { owner = "Bandits", resources = 3 }.'


def grid_nodes(grid: Any, find_owner: Names) -> tuple[str, dict[str, dict[str, Any]]]:
    """The grid's shape and its node tables. Cells are named as in a spreadsheet: B3 is second in the third row."""
    grid = keyed(grid, "grid", ("shape", "rows", "key"), _EXAMPLE)
    if missing := [key for key in ("shape", "rows", "key") if key not in grid]:
        raise InputError(f"grid.{missing[0]} is missing. Write {_EXAMPLE}")
    shape = folded(grid["shape"])
    if shape not in _STEPS:
        raise unknown("shape", grid["shape"], _STEPS, "in grid.shape")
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
    for row, symbols in enumerate(_rows(grid["rows"])):
        for column, symbol in enumerate(symbols):
            if symbol == GAP:
                continue
            if symbol not in key:
                raise InputError(f"grid.rows has {symbol!r} in row {row + 1}. Add it to [grid.key], or use {GAP}.")
            if len(nodes) == MOST_NODES:
                raise InputError(f"grid.rows has over {MOST_NODES:,} cells, which is the limit. Use larger cells.")
            across = 2 * column + (row % 2 if shape == "hex" else 0)
            places[row, across] = name = f"{_letters(column)}{row + 1}"
            nodes[name] = {**key[symbol], "at": [across / 2, -row * _ROW_HEIGHT[shape]]}
    for (row, across), name in places.items():
        beside = [(row + down, across + step) for down, step in _STEPS[shape]]
        nodes[name]["links"] = [places[place] for place in beside if place in places]
    return shape, nodes


def _rows(rows: Any) -> list[str]:
    lines = rows.splitlines() if isinstance(rows, str) else rows
    if not (isinstance(lines, list | tuple) and all(isinstance(line, str) for line in lines)):
        raise InputError('grid.rows needs lines of text, such as rows = ["A A .", ". B B"].')
    if not (cells := ["".join(line.split()) for line in lines if line.strip()]):
        raise InputError('grid.rows is empty. Draw the map in it, such as rows = ["A A .", ". B B"].')
    return cells


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
