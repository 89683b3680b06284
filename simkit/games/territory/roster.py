"""Reading a roster as spreadsheets save it."""

import csv
import io
import re
from os import PathLike

from simkit.errors import InputError, unknown
from simkit.files import read_text
from simkit.games.territory.cadre import CLOUT_SOURCES, Member

MOST_MEMBERS = 1000
MOST_DOTS = 1000
_REQUIRED = ("attribute", "skill")
_NUMBERS = (*_REQUIRED, *CLOUT_SOURCES, "coins")
_NOTES = ("note", "comment", "player", "concept", "type", "splat", "template", "clan", "tribe", "role", "id")
_TOTALS = ("total", "totals", "sum", "grand total", "mean", "average")
_NOTHING = ("", "-", "–", "—", "n/a", "na", "none")
Row = tuple[int, list[str]]


def _key(heading: str) -> str:
    """A heading without its case, punctuation, plural or the word 'dots'."""
    words = [word.removesuffix("s") for word in re.findall(r"[^\W_]+", heading.casefold())]
    return "".join(word for word in words if word != "dot").replace("arcanum", "arcana")


_COLUMNS = {_key(column): column for column in _NUMBERS} | {"social": "social_merits", "mental": "mental_merits"}
_COLUMNS |= dict.fromkeys(("name", "member", "character", "membername", "charactername"), "name")


def read_members(path: str | PathLike[str]) -> tuple[Member, ...]:
    (line, header), *rows = _table(path)
    columns = _columns(header, f"{path}, line {line}")
    members: list[Member] = []
    for line, cells in rows:
        where = f"{path}, line {line}"
        named = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
        is_remark = cells[0].startswith("#") and not any(cells[1:])
        if not any(cells) or cells == header or is_remark or named.get("name", "").casefold().rstrip(":") in _TOTALS:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{where}: more cells than the header has. Put quotes around a name with a separator in it."
            )
        numbers = {column: _number(named.get(column, ""), column, where) for column in _NUMBERS}
        members.append(Member(named.get("name") or f"member {len(members) + 1}", **numbers))
    if not 1 <= len(members) <= MOST_MEMBERS:
        raise InputError(
            f"{path} has {len(members):,} members. List 1 to {MOST_MEMBERS:,} under the header, one a row."
        )
    return tuple(members)


def _table(path: str | PathLike[str]) -> list[Row]:
    """The header and the rows under it, split by whichever separator reveals a header."""
    text = read_text(path, "roster")
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader if cells]
        except csv.Error:
            continue
        for index, (_, cells) in enumerate(rows):
            if len({_COLUMNS.get(_key(cell)) for cell in cells} - {None}) >= 2:
                return rows[index:]
    raise InputError(f"{path} has no header row. Start the roster with: name,{','.join(_NUMBERS)}")


def _columns(header: list[str], where: str) -> list[str | None]:
    columns = [_COLUMNS.get(_key(heading)) for heading in header]
    for heading, column in zip(header, columns, strict=True):
        if column is None and _key(heading) and _key(heading) not in _NOTES and not heading.startswith("#"):
            problem = unknown("column", heading, ("name", *_NUMBERS))
            raise InputError(f"{where}: {problem} To have a column ignored, start its heading with #.")
        if column and columns.count(column) > 1:
            raise InputError(f"{where}: the column {column!r} appears twice. Keep one.")
    for column in _REQUIRED:
        if column not in columns:
            raise InputError(
                f"{where}: there is no {column!r} column. Add one: a member's pool is attribute plus skill."
            )
    return columns


def _number(cell: str, column: str, where: str) -> int:
    if cell.casefold() in _NOTHING and column not in _REQUIRED:
        return 0
    if re.fullmatch("[•●○]+", cell):
        return len(cell.replace("○", ""))
    whole = re.fullmatch(r"'?\+?(\d{1,4})(?:[.,]0{1,2})?", cell)
    if not whole or int(whole[1]) > MOST_DOTS:
        raise InputError(
            f"{where}: {column} is {repr(cell) if cell else 'empty'}. Use a whole number from 0 to {MOST_DOTS:,}."
        )
    return int(whole[1])
