"""Tables in a terminal: aligned, folded to a width, and cut down to a number of rows."""

import math
import textwrap
from bisect import bisect_left
from dataclasses import replace
from itertools import count, pairwise, zip_longest
from typing import Any

from simkit.present.tables import Table, cell_text, letters
from simkit.present.wording import plus_minus
from simkit.stats.estimate import Estimate
from simkit.text import printable

GAP = "  "
_NARROWEST, _LONGEST_WORD = 16, 30
_MOST_HEADING_LINES = 4


def fold(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False) or [""]


def compact(table: Table) -> Table:
    """With each interval after a ±, which takes half the room."""
    return replace(table, rows=[[plus_minus(c) if isinstance(c, Estimate) else c for c in row] for row in table.rows])


def least_widths(table: Table) -> list[int]:
    """The letters that each column needs when headings and words are folded. Figures never are."""
    widths = []
    for (head, *cells), is_figure in zip(zip(*table.words(), strict=True), table.figure_columns(), strict=True):
        widest = max(map(letters, cells), default=0)
        word = max(letters(word) for cell in (head, *cells) for word in cell.split(" "))
        body = widest if is_figure else min(widest, _NARROWEST)
        widths.append(max(body, min(word, _LONGEST_WORD), min(letters(head) // _MOST_HEADING_LINES + 1, _NARROWEST)))
    return widths


def across(widths: list[int]) -> int:
    return sum(widths) + len(GAP) * len(widths)


def in_parts(table: Table, width: int) -> list[Table]:
    """Tables that can be folded to the width, each led by the labels. Intervals are made compact where that helps."""
    if max(across(_cell_widths(table)), across(least_widths(table))) > width:
        table = compact(table)
    least, parts = least_widths(table), list[list[int]]()
    for index in range(min(table.labels, len(least) - 1), len(least)):
        if not parts or across([least[i] for i in (*parts[-1], index)]) > width:
            parts.append(list(range(min(table.labels, index))))
        parts[-1].append(index)
    return [table.pick(part) for part in parts]


def table_text(table: Table, width: int | None = None) -> str:
    """Empty column names make no heading."""
    caption = printable(table.caption)
    if width is None:
        return "\n".join(filter(None, [caption, *_lines(table, table.widths())]))
    parts = "\n\n".join(_folded(part, width) for part in in_parts(table, width))
    return "\n".join(filter(None, [*fold(caption, width), parts]))


def _cell_widths(table: Table) -> list[int]:
    return replace(table, columns=[""] * len(table.columns)).widths()


def _folded(table: Table, width: int) -> str:
    """The widest columns give way first, and headings before cells."""
    least, whole = least_widths(table), table.widths()
    if across(unfolded := list(map(max, least, _cell_widths(table), strict=True))) <= width:
        least = unfolded

    def capped(cap: int) -> list[int]:
        caps = [cap // 3] * (len(least) - 1) + [cap // 3 if table.figure_columns()[-1] else cap]  # it explains the rest
        return [max(low, min(high, most)) for low, high, most in zip(least, whole, caps, strict=True)]

    too_wide = bisect_left(range(3 * width + 1), True, key=lambda cap: across(capped(cap)) > width)
    return "\n".join(_lines(table, capped(too_wide - 1)))


def _lines(table: Table, widths: list[int]) -> list[str]:
    lines, figures = [], table.figure_columns()
    for row in table.words()[not any(table.columns) :]:
        folded = [[c] if letters(c) <= width else fold(c, width) for c, width in zip(row, widths, strict=True)]
        for pieces in zip_longest(*folded, fillvalue=""):
            gaps = (" " * (width - letters(piece)) for piece, width in zip(pieces, widths, strict=True))
            cells = (gap + p if right else p + gap for p, gap, right in zip(pieces, gaps, figures, strict=True))
            lines.append((GAP + GAP.join(cells)).rstrip())
    return lines


def shortened(table: Table, most: int) -> Table:
    """The first rows or, if they run along a scale, those at round steps of it."""
    if len(table.rows) <= most:
        return table
    rows = table.rows[:most] if table.along is None else _at_round_steps(table, table.along, most)
    return replace(table, rows=rows, caption=f"{table.caption} {len(rows)} of {len(table.rows):,} rows.".strip())


def _at_round_steps(table: Table, along: int, most: int) -> list[Any]:
    values = sorted({row[along] for row in table.rows})
    ends, unit = {values[0], values[-1]}, min((b - a for a, b in pairwise(values)), default=1)
    if table.labels == 1:  # a curve that has settled needs no more rows
        final = list(map(cell_text, table.rows[-1][1:]))
        moving = next((row[along] for row in table.rows[::-1] if list(map(cell_text, row[1:])) != final), math.inf)
        values = [value for value in values if value <= moving + unit]
    for step in (digit * 10**power for power in count() for digit in (1, 2, 5)):
        kept = ends | {value for value in values if math.floor(value / unit + 1e-9) % step == 0}
        rows = [row for row in table.rows if row[along] in kept]
        if len(rows) <= most or len(kept) <= len(ends) + 1:
            break
    return rows[:most]
