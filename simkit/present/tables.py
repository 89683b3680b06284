"""Tables and text for HTML, Markdown, CSV and JSON. Users' text stays text in all of them."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any, Self

from simkit.stats.estimate import Estimate
from simkit.text import printable, spelt

# An underscore inside a word and a bracket that opens no link or tag are harmless, and escaping them hurts reading.
_MARKDOWN = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])|<(?![=\s])|&(?=#?\w+;)|^#|#$")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?")
_MOST_LINES = 5


class Figure(str):
    """A figure that had to be put in words of its own, such as "+2.1 points". Tables align it as a number."""


def cell_text(cell: Any) -> str:
    return str(cell) if isinstance(cell, Estimate) else spelt(cell)


def markdown(text: object) -> str:
    """One line of text that Markdown shows as it is, in a paragraph or a table's cell."""
    entities = {"<": "&lt;", "&": "&amp;"}
    return _MARKDOWN.sub(lambda found: entities.get(found[0], "\\" + found[0]), printable(text))


def json_ready(value: Any) -> Any:
    """Plain values that strict JSON holds: NaN becomes null, and infinity the text "inf"."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {str(key): json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    if isinstance(value, float):
        return None if math.isnan(value) else str(float(value)) if math.isinf(value) else float(value)
    return value if value is None or isinstance(value, int | str) else spelt(value)


def json_text(value: Any) -> str:
    return json.dumps(json_ready(value), indent=2, allow_nan=False)


def csv_cell(value: Any) -> str:
    """NaN is empty. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, float):
        return "" if math.isnan(value) else spelt(float(value))
    text = printable(spelt(value))
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text) else text


def _is_figure(cell: Any) -> bool:
    return isinstance(cell, Figure | Real) and not isinstance(cell, bool)


def letters(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


@dataclass(frozen=True)
class Table:
    """Named columns and rows of cells: text, numbers and `Estimate`s, which are worded only when they are shown.

    The first `labels` columns say what each row is. `along` is the one that is a scale, such as months, if any is.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    _: KW_ONLY
    caption: str = ""
    labels: int = 1
    along: int | None = None

    @classmethod
    def of(cls, frame: Any) -> Self:
        """From a DataFrame, or a dict of arrays."""
        names = list(frame)
        return cls([str(name) for name in names], list(zip(*(frame[name].tolist() for name in names), strict=True)))

    def words(self) -> list[list[str]]:
        """The heading, then each row."""
        return [[printable(cell_text(cell)) for cell in row] for row in (self.columns, *self.rows)]

    def figure_columns(self) -> list[bool]:
        """The columns that align right."""
        columns = list(zip(self.columns, *self.rows, strict=True))
        return [all(_is_figure(cell) or spelt(cell) in ("", "none") for cell in column[1:]) for column in columns]

    def widths(self) -> list[int]:
        """The letters that each column takes."""
        return [max(map(letters, column)) for column in zip(*self.words(), strict=True)]

    def least_width(self) -> int:
        """The letters that it takes with every cell folded as far as stays readable."""
        columns = zip(*self.words(), strict=True)
        longest = [max(letters(word) for cell in column for word in cell.split(" ")) for column in columns]
        return sum(1 + max(word, size // _MOST_LINES) for word, size in zip(longest, self.widths(), strict=True))

    def pick(self, places: Sequence[int]) -> Table:
        return replace(
            self, columns=[self.columns[i] for i in places], rows=[[r[i] for i in places] for r in self.rows]
        )

    def markdown(self) -> str:
        head, *body = ([markdown(cell) for cell in row] for row in self.words())
        rule = ["--:" if right else "---" for right in self.figure_columns()]
        caption = f"{markdown(self.caption)}\n\n" if self.caption else ""
        return caption + "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))

    def csv(self) -> str:
        """With a final line break, and numbers to 12 significant digits."""
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(map(csv_cell, row) for row in (self.columns, *self.rows))
        return out.getvalue()

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def json(self) -> str:
        return json_text(self.records())
