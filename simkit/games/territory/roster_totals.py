"""Telling a roster's members from the rows that add them up."""

import re
from typing import NamedTuple

from simkit.errors import InputError
from simkit.games.territory.members import ROLLED
from simkit.games.territory.roster_cells import dots, is_blank
from simkit.games.territory.roster_columns import Column

_TOTAL = re.compile(r"((cadre|grand|sub)[ -]?)?totals?( clout)?:?", re.IGNORECASE)
_SUM = re.compile(r"((cadre|grand|sub) ?)?sum( clout)?:?", re.IGNORECASE)
_SUMMARY_WORD = re.compile(r"\b((sub)?totals?|sums?|means?|averages?|avg)\b", re.IGNORECASE)


class Entry(NamedTuple):
    """A row under the header. `label` is its name, or else its first cell."""

    where: str
    label: str
    cells: dict[Column, str]


def without_totals(entries: list[Entry]) -> list[Entry]:
    """A row is left out when both its name and its numbers say so. Numbers alone could be a member's."""
    entries = [entry for entry in entries if not _TOTAL.fullmatch(entry.label)]
    plain = [entry for entry in entries if not _SUMMARY_WORD.search(entry.label)]
    members = [entry for entry in entries if not (_SUMMARY_WORD.search(entry.label) and _is_summary(entry, plain))]
    if len(members) > 2:
        for entry, others in ((members[-1], members[:-1]), (members[0], members[1:])):
            if _adds_up(entry, others):
                raise _doubt(entry, "adds up the other rows", "list it between two others")
    return members


def _doubt(entry: Entry, why: str, if_member: str) -> InputError:
    row = f"the row {entry.label!r}"
    return InputError(f"{entry.where}: {row} {why}. If it is no member, name it Total; if it is one, {if_member}.")


def _beside_sums(entry: Entry, others: list[Entry]) -> list[tuple[Column, float, float]]:
    """Each number of the row, with the sum of the others in its column."""
    return [
        (column, own, sum(dots(other.cells[column]) or 0 for other in others))
        for column, cell in entry.cells.items()
        if column.holds != "name" and (own := dots(cell)) is not None
    ]


def _is_summary(entry: Entry, others: list[Entry]) -> bool:
    """For a row with a name such as Mean, which a member could have too."""
    if not others:
        return False
    numbers = _beside_sums(entry, others)
    rolls_nothing = all(is_blank(cell) for column, cell in entry.cells.items() if column.holds in ROLLED)
    gap = max((min(abs(own - total), abs(own - total / len(others))) for _, own, total in numbers), default=0)
    if rolls_nothing or not gap or any(own % 1 for _, own, _ in numbers):
        return True
    if _SUM.fullmatch(entry.label) or gap < 1 or entry.label.casefold().startswith("total ("):
        raise _doubt(entry, "may sum up the other rows", "give it another name")
    return False


def _adds_up(entry: Entry, others: list[Entry]) -> bool:
    """Whether every number is its column's sum, or the Clout is and the dots rolled are the mean."""
    numbers = _beside_sums(entry, others)
    rolled = [(own, total) for column, own, total in numbers if column.holds in ROLLED]
    clout = [(own, total) for column, own, total in numbers if column.holds not in ROLLED and (own or total)]
    if any(own != total for own, total in clout):
        return False
    is_sum = any(own for own, _ in rolled) and all(own == total for own, total in rolled)
    return is_sum or (len(clout) > 1 and all(abs(own - total / len(others)) < 1 for own, total in rolled))
