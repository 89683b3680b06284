"""Reading the members of a Cadre from a roster."""

import re
from collections import Counter
from os import PathLike

from simkit.errors import InputError
from simkit.games.territory.members import CLOUT_SOURCES, MOST_DOTS, ROLLED, Member
from simkit.games.territory.roster_cells import Row, count, dots, is_blank, is_count, rows_from_header
from simkit.games.territory.roster_columns import NUMBERS, Column, columns_of, is_header
from simkit.games.territory.roster_totals import Entry, without_totals

MOST_MEMBERS = 1000
_NAME = Column("name")
_LABEL_WITH_HASH = re.compile(r"#(\d.*|[A-Z/0]+[!?]|N/A)")  # numbered, or a spreadsheet's error


def read_members(path: str | PathLike[str]) -> tuple[Member, ...]:
    if not (table := rows_from_header(path, is_header)):
        raise InputError(f"{path} has no header row. Start the roster with: name,{','.join(NUMBERS)}")
    header, rows = table[0], [row for row in table[1:] if not _is_remark(row.cells, table[0].cells[0])]
    if second := next((row for row in rows if is_header(row.cells)), None):
        raise InputError(
            f"{second.where}: a second header starts another table. A roster is one Cadre: give each table a file "
            "of its own, or delete this line to join them."
        )
    columns = columns_of(header, rows)
    entries = [_entry(row, columns) for row in rows]
    if len(entries) <= 2 * MOST_MEMBERS:
        entries = without_totals(entries)
    if not 1 <= len(entries) <= MOST_MEMBERS:
        raise InputError(
            f"{path} has {len(entries):,} members. List 1 to {MOST_MEMBERS:,} under the header, one a row."
        )
    return tuple(map(_member, _names(entries), entries, strict=True))


def _is_remark(cells: list[str], first_heading: str) -> bool:
    if not any(cells):
        return True
    starts_with_dots = first_heading.casefold().startswith((*NUMBERS, "social", "mental", "clout"))
    is_label = _LABEL_WITH_HASH.fullmatch(cells[0]) and any(map(is_count, cells[1:])) and not starts_with_dots
    return cells[0].startswith(("#", "//", "```")) and not is_label


def _entry(row: Row, columns: list[Column | None]) -> Entry:
    if any(row.cells[len(columns) :]):
        raise InputError(
            f"{row.where}: more cells than the header has. Put quotes around a name with a separator in it."
        )
    cells = {column: cell for column, cell in zip(columns, row.cells + [""] * len(columns), strict=False) if column}
    return Entry(row.where, cells.get(_NAME) or row.cells[0], cells)


def _names(entries: list[Entry]) -> list[str]:
    """A name for each member, numbered where it repeats."""
    any_named = any(entry.cells.get(_NAME) for entry in entries)
    names, seen = [], Counter[str]()
    for where, _, cells in entries:
        if any_named and not cells[_NAME]:
            raise InputError(f"{where}: the name is empty. Name the member, or write Total if the row adds others up.")
        name = cells.get(_NAME) or "member"
        seen[name] += 1
        names.append(name if any_named and seen[name] == 1 else f"{name} {seen[name]}")
    return names


def _member(name: str, entry: Entry) -> Member:
    read = {column: _number(cell, column, entry.where) for column, cell in entry.cells.items() if column != _NAME}
    sums = {holds: sum(n for column, n in read.items() if column.holds == holds) for holds in (*CLOUT_SOURCES, "coins")}
    stated, listed = read.get(Column("clout"), 0), sum(sums[source] for source in CLOUT_SOURCES)
    if not any(column.holds in CLOUT_SOURCES for column in read):
        sums["other_clout"] = stated
    elif stated not in (0, listed, listed + sums["coins"]):
        raise InputError(
            f"{entry.where}: clout is {stated}, but its sources add up to {listed}. Correct it, or put the rest in a "
            "column called other_clout."
        )
    traits = tuple(
        (column.holds, column.trait, n) for column, n in read.items() if column.holds in ROLLED and column.trait
    )
    attribute, skill = (_rolled(kind, read) for kind in ROLLED)
    return Member(name, attribute, skill, **sums, traits=traits)


def _rolled(kind: str, read: dict[Column, int]) -> int | None:
    """The dots in the column called attribute or skill, or in the only one of that kind."""
    candidates = [number for column, number in read.items() if column.holds == kind]
    return read.get(Column(kind), candidates[0] if len(candidates) == 1 else None)


def _number(cell: str, column: Column, where: str) -> int:
    is_required = column.holds == "attribute" or column == Column("skill")
    number = 0 if is_blank(cell) and not is_required else dots(cell) if column.holds in CLOUT_SOURCES else count(cell)
    if number is None or not 0 <= number <= MOST_DOTS or number % 1:
        raise InputError(
            f"{where}: {column.title} is {repr(cell) if cell else 'empty'}. Use a whole number from 0 to "
            f"{MOST_DOTS:,}, or start the row with # if it is no member."
        )
    return int(number)
