"""Reading a roster as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from difflib import get_close_matches
from os import PathLike

from simkit.errors import InputError, unknown
from simkit.files import read_text
from simkit.games.territory.cadre import CLOUT_SOURCES, MOST_DOTS, Member

MOST_MEMBERS = 1000
_REQUIRED = ("attribute", "skill")
_NUMBERS = (*_REQUIRED, *CLOUT_SOURCES, "coins")
_IGNORED = ("id", "no", "number", "age", "xp", "pool", "basepool", "dicepool", "total")
_TOTALS = re.compile(r"((cadre|grand|sub) ?)?(totals?|sum)( clout)?:?|mean:?|average:?", re.IGNORECASE)
_NOTHING = ("", "-", "–", "—", "n/a", "na", "none")
Row = tuple[int, list[str]]


def _key(heading: str) -> str:
    """A heading without its case, punctuation, plural or the word 'dots'."""
    words = [word.removesuffix("s") for word in re.findall(r"[^\W_]+", heading.casefold())]
    return "".join(word for word in words if word != "dot").replace("arcanum", "arcana")


_COLUMNS = {_key(column): column for column in _NUMBERS} | {"social": "social_merits", "mental": "mental_merits"}
_COLUMNS |= dict.fromkeys(("name", "member", "character", "membername", "charactername"), "name")
_COLUMNS |= dict.fromkeys(("clout", "cloutdice", "totalclout"), "clout")


def read_members(path: str | PathLike[str]) -> tuple[Member, ...]:
    (line, header), *below = _table(path)
    rows = [(at, cells) for at, cells in below if cells != header and not _is_remark(cells)]
    columns = _columns(header, [cells for _, cells in rows], f"{path}, line {line}")
    listed: dict[str, dict[str, str]] = {}
    for line, cells in rows:
        where = f"{path}, line {line}"
        if any(cells[len(header) :]):
            raise InputError(
                f"{where}: more cells than the header has. Put quotes around a name with a separator in it."
            )
        named = {column: cell for column, cell in zip(columns, cells + [""] * len(header), strict=False) if column}
        if not _TOTALS.fullmatch(named.get("name") or cells[0]):
            listed[where] = named
    if not 1 <= len(listed) <= MOST_MEMBERS:
        raise InputError(f"{path} has {len(listed):,} members. List 1 to {MOST_MEMBERS:,} under the header, one a row.")
    names = _names(listed)
    return tuple(_member(name, cells, where) for name, (where, cells) in zip(names, listed.items(), strict=True))


def _is_remark(cells: list[str]) -> bool:
    return not any(cells) or (cells[0].startswith(("#", "```")) and not any(map(_is_count, cells[1:])))


def _table(path: str | PathLike[str]) -> list[Row]:
    """The header and the rows under it, split by whichever separator reveals a header."""
    text = read_text(path, "roster")
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader if cells]
        except csv.Error:
            continue
        for index, (_, cells) in enumerate(rows):
            if len({_COLUMNS.get(_key(cell)) for cell in cells} - {None}) >= 2:
                return rows[index:]
    raise InputError(f"{path} has no header row. Start the roster with: name,{','.join(_NUMBERS)}")


def _columns(header: list[str], rows: list[list[str]], where: str) -> list[str | None]:
    """What each column holds. An unknown one is left out, unless it may be Clout under a wrong heading."""
    columns = [_COLUMNS.get(_key(heading)) for heading in header]
    for index, (heading, column) in enumerate(zip(header, columns, strict=True)):
        if column and columns.count(column) > 1:
            raise InputError(f"{where}: the column {column!r} appears twice. Keep one.")
        if column or heading.startswith("#") or _key(heading) in _IGNORED or not (heading or index):
            continue
        counts = any(_is_count(cells[index]) for cells in rows if index < len(cells))
        if counts or get_close_matches(_key(heading), map(_key, _NUMBERS), cutoff=0.8):
            problem = (
                unknown("column", heading, ("name", *_NUMBERS)) if heading else f"column {index + 1} has no heading."
            )
            raise InputError(f"{where}: {problem} To have a column ignored, start its heading with #.")
    for column in _REQUIRED:
        if column not in columns:
            raise InputError(
                f"{where}: there is no {column!r} column. Add one: a member's pool is attribute plus skill."
            )
    return columns


def _names(listed: dict[str, dict[str, str]]) -> list[str]:
    """A name for each member, numbered where it repeats."""
    any_named = any(cells.get("name") for cells in listed.values())
    names, seen = [], Counter[str]()
    for where, cells in listed.items():
        if any_named and not cells["name"]:
            raise InputError(f"{where}: the name is empty. Name the member, or write Total if the row adds others up.")
        name = cells.get("name") or "member"
        seen[name] += 1
        names.append(name if any_named and seen[name] == 1 else f"{name} {seen[name]}")
    return names


def _member(name: str, cells: dict[str, str], where: str) -> Member:
    numbers = {column: _number(cells.get(column, ""), column, where) for column in _NUMBERS}
    stated, listed = _number(cells.get("clout", ""), "clout", where), sum(numbers[source] for source in CLOUT_SOURCES)
    if not cells.keys() & CLOUT_SOURCES:
        numbers["other_clout"] = stated
    elif stated not in (0, listed, listed + numbers["coins"]):
        raise InputError(
            f"{where}: clout is {stated}, but its sources add up to {listed}. Correct it, or put the rest in a column "
            "called other_clout."
        )
    return Member(name, **numbers)


def _count(cell: str) -> float | None:
    """Dots as on a character sheet, or a number. 1.000 and 1,000 could each be one or a thousand, so neither is."""
    if re.fullmatch("[•●○]+", cell):
        return len(cell.replace("○", ""))
    number = re.fullmatch(r"'?([-+]?\d+(?:[.,](?!\d{3}$)\d*)?(?:[eE][-+]?\d+)?)", cell)
    return float(number[1].replace(",", ".")) if number else None


def _is_count(cell: str) -> bool:
    return _count(cell) is not None


def _number(cell: str, column: str, where: str) -> int:
    count = 0 if cell.casefold() in _NOTHING and column not in _REQUIRED else _count(cell)
    if count is None or not 0 <= count <= MOST_DOTS or count % 1:
        raise InputError(
            f"{where}: {column} is {repr(cell) if cell else 'empty'}. Use a whole number from 0 to {MOST_DOTS:,}."
        )
    return int(count)
