"""The rows of a roster as spreadsheets save it, and the numbers in its cells."""

import csv
import io
import re
from collections.abc import Callable
from os import PathLike
from typing import NamedTuple

from simkit.errors import InputError
from simkit.files import read_text

_NOTHING = ("", "-", "–", "—", "n/a", "na", "none")
_RATED = re.compile(r"[^\W\d_][^\d•●○]*?[\s(:]+(\d{1,2}|[•●○]+)\)?|(\d{1,2}|[•●○]+)\s+\(?[^\W\d_][^\d•●○]*")


class Row(NamedTuple):
    where: str
    cells: list[str]


def rows_from_header(path: str | PathLike[str], is_header: Callable[[list[str]], bool]) -> list[Row]:
    """The header and the rows under it, split by whichever separator reveals a header. None does: no rows."""
    text = read_text(path, "roster")
    for separator in ",;\t|":
        reader, rows, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), [], 1
        try:
            for cells in reader:
                rows.append(Row(f"{path}, line {line}", cells))
                line = reader.line_num + 1
        except csv.Error:
            continue
        for index, row in enumerate(rows):
            if is_header(row.cells):
                return [_tidied(row, separator) for row in rows[index:]]
    return []


def _tidied(row: Row, separator: str) -> Row:
    swallowed = (line.split(separator) for cell in row.cells if "\n" in cell for line in cell.splitlines())
    if any(sum(is_count(cell.strip()) for cell in cells) >= 2 for cells in swallowed):
        raise InputError(f'{row.where}: a quote (") is left open, and takes in the row below. Close it, or remove it.')
    return Row(row.where, [" ".join(cell.split()) for cell in row.cells])


def count(cell: str) -> float | None:
    """Dots as on a character sheet, or a number. 1.000 and 1,000 could each be one or a thousand, so neither is."""
    if re.fullmatch("[•●○]+", cell):
        return len(cell.replace("○", ""))
    number = re.fullmatch(r"'?([-+]?\d+(?:[.,](?!\d{3}$)\d*)?(?:[eE][-+]?\d+)?)", cell)
    return float(number[1].replace(",", ".")) if number else None


def is_count(cell: str) -> bool:
    return count(cell) is not None


def is_blank(cell: str) -> bool:
    return cell.casefold() in _NOTHING


def ratings(cell: str) -> list[float | None]:
    """The dots of each entry in a cell such as "Police 2, Press ●"; None for an entry that has none."""
    entries = (_RATED.fullmatch(entry.strip()) for entry in re.split("[,;]", cell[:200]))
    return [entry and count(entry[1] or entry[2]) for entry in entries] + [None] * (len(cell) > 200)


def dots(cell: str) -> float | None:
    """A count, or the sum of a cell's rated entries."""
    if is_count(cell):
        return count(cell)
    rated = ratings(cell)
    return None if None in rated else sum(filter(None, rated))
