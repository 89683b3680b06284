"""Where each cell of a drawn map lies."""

from itertools import pairwise
from typing import Any, NamedTuple

from simkit.errors import InputError

LAYOUTS = ("odd-r", "even-r", "odd-q", "even-q")
"""Hexes in rows (r) or, flat-topped, in columns (q). From 0, the odd or even ones sit half a cell further on."""
_WIDE = 4  # characters from cell to cell, from which a row's cells look no nearer than a column's


class Cell(NamedTuple):
    """`down` and `across` count half cells in the direction that is staggered, and whole cells in the other."""

    symbol: str
    line: int
    down: int
    across: int


class Drawing:
    """The rows' symbols, their indents, and the `pitch` in characters from one cell to the next."""

    def __init__(self, rows: Any) -> None:
        lines = rows.splitlines() if isinstance(rows, str) else rows
        if not (isinstance(lines, list | tuple) and all(isinstance(line, str) for line in lines)):
            raise InputError('grid.rows needs lines of text, such as rows = ["A A .", ". B B"].')
        if not (lines := [line.replace("\t", "  ") for line in lines if line.strip()]):
            raise InputError('grid.rows is empty. Draw the map in it, such as rows = ["A A .", ". B B"].')
        marks = [[at for at, symbol in enumerate(line) if not symbol.isspace()] for line in lines]
        left = min(row[0] for row in marks)
        self.rows, self.indents = ["".join(line.split()) for line in lines], [row[0] - left for row in marks]
        steps = [(b - a, number) for number, row in enumerate(marks, 1) for a, b in pairwise(row)]
        self.pitch = min(steps)[0] if steps else 2 * min(filter(None, self.indents), default=1)
        if steps and self.pitch > 1 and max(steps)[0] >= 2 * self.pitch:
            raise InputError(
                f"grid.rows has room for another cell inside row {max(steps)[1]}. Put # there, or close the gap."
            )

    def squares(self) -> list[Cell]:
        return self._from([indent // self.pitch for indent in self.indents], 1)

    def hexes(self, layout: str | None) -> list[Cell]:
        """Indented rows show the layout by themselves, but for whether the hexes have flat tops."""
        first_is_shifted, flat = layout in ("even-r", "even-q"), layout in ("odd-q", "even-q")
        if not any(self.indents):
            if flat:
                return [c._replace(down=2 * c.down + (c.across + first_is_shifted) % 2) for c in self.squares()]
            return self._from([(row + first_is_shifted) % 2 for row in range(len(self.rows))], 2)
        starts = self._half_cells_in()
        drawn = "even" if starts[0] % 2 else "odd"
        if layout is None and self.pitch >= _WIDE:
            raise InputError(
                f'grid.rows could be hexes with pointed or flat tops. Add layout = "{drawn}-r" to [grid] if the cells '
                f'of a line touch, or layout = "{drawn}-q" if the cells of a column do.'
            )
        if layout and not layout.startswith(drawn):
            raise InputError(
                f'grid.layout is "{layout}", but the rows are indented as in "{drawn}-{layout[-1]}". Change one.'
            )
        return self._from(starts, 2)

    def _half_cells_in(self) -> list[int]:
        measured = [round(indent / max(self.pitch / 2, 1)) for indent in self.indents]
        in_line = [number for number, (a, b) in enumerate(pairwise(measured), 2) if (a - b) % 2 == 0]
        if not in_line:
            return measured
        if len(set(self.indents[::2])) == len(set(self.indents[1::2])) == 1:  # every second row, by any amount
            return [int(indent > 0) for indent in self.indents]
        raise InputError(
            f"grid.rows: row {in_line[0]} is not half a cell to the side of the row above, as rows of hexes are. "
            "Indent every second row by one space, and put # for a gap."
        )

    def _from(self, starts: list[int], step: int) -> list[Cell]:
        return [
            Cell(symbol, row + 1, row, start + step * column)
            for row, (start, symbols) in enumerate(zip(starts, self.rows, strict=True))
            for column, symbol in enumerate(symbols)
        ]
