"""Tables and text for terminals, HTML, Markdown, CSV and JSON. Users' text stays text in all of them."""

import csv
import html
import io
import json
import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# An underscore inside a word and a bracket that opens no link or tag are harmless, and escaping them hurts reading.
_MARKDOWN = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])|<(?![=\s])|&(?=#?\w+;)|^[#>+=-](?![\d.])")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?")
_FIGURE = re.compile(r"[-+<]?\d[\d,.e%+-]*( to [-\d,.]+)?( \(.*\)| ±.*)?|(under|over|certain|up to) .*|never|n/a")
_NARROWEST = 24


def printable(text: object, lines: bool = False) -> str:
    """The text with its control characters spelt out, so that it cannot steer a terminal. `lines` keeps line breaks."""
    return _CONTROL.sub(lambda c: c[0] if lines and c[0] == "\n" else ascii(c[0])[1:-1], str(text))


def markdown(text: object) -> str:
    """One line of text that Markdown shows as it is, in a paragraph or a table's cell."""
    entities = {"<": "&lt;", "&": "&amp;"}
    return _MARKDOWN.sub(lambda found: entities.get(found[0], "\\" + found[0]), printable(text))


def fenced(text: str) -> str:
    """Several lines as a Markdown code block that nothing inside can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text, lines=True)}\n{fence}"


def hypertext(text: object) -> str:
    """Text for HTML. The span keeps a notebook from reading what lies between dollar signs as mathematics."""
    return html.escape(printable(text, lines=True)).replace("$", "<span>$</span>")


def spelt(value: Any) -> str:
    """A parameter's value as it is typed on the command line."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return f"[{','.join(map(spelt, value))}]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.12g}"
    return getattr(value, "__name__", str(value)) if callable(value) else str(value)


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


def _mostly_figures(cells: Sequence[str]) -> bool:
    return 4 * sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) >= 3 * len(cells)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


@dataclass(frozen=True)
class Table:
    """Named columns and rows of plain cells."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of(cls, frame: Any) -> Self:
        """From a DataFrame, or a dict of arrays."""
        names = list(frame)
        return cls([str(name) for name in names], list(zip(*(frame[name].tolist() for name in names), strict=True)))

    def _words(self) -> list[list[str]]:
        return [[spelt(cell) for cell in row] for row in (self.columns, *self.rows)]

    def _figures(self, words: list[list[str]]) -> list[bool]:
        """The columns that align right."""
        return [_mostly_figures([cell for cell in column[1:] if cell]) for column in zip(*words, strict=True)]

    def in_parts(self, labels: int, width: int) -> list[Table]:
        """Tables of about `width` letters at most, each led by this one's first `labels` columns."""
        sizes = [2 + max(map(_width, column)) for column in zip(*self._words(), strict=True)]
        parts: list[list[int]] = []
        for index in range(labels, len(sizes)):
            if not parts or sum(sizes[i] for i in (*parts[-1], index)) > width:
                parts.append(list(range(labels)))
            parts[-1].append(index)
        return [self.pick(part) for part in parts]

    def pick(self, places: Sequence[int]) -> Table:
        return Table([self.columns[i] for i in places], [[row[i] for i in places] for row in self.rows])

    def text(self, indent: str = "", width: int | None = None) -> str:
        """Aligned for a terminal, with the last column folded to fit a `width`. Empty column names make no heading."""
        words = [[printable(cell) for cell in row] for row in self._words()]
        widths = [max(map(_width, column)) for column in zip(*words, strict=True)]
        figures = self._figures(words)
        before = " " * (len(indent) + sum(widths[:-1]) + 2 * len(widths[:-1]))
        if width and not figures[-1] and width - len(before) >= _NARROWEST:
            for row in words:
                row[-1] = f"\n{before}".join(textwrap.wrap(row[-1], width - len(before), break_on_hyphens=False))

        def line(row: Iterable[str]) -> str:
            gaps = ((cell, " " * (width - _width(cell))) for cell, width in zip(row, widths, strict=True))
            cells = (gap + cell if right else cell + gap for (cell, gap), right in zip(gaps, figures, strict=True))
            return (indent + "  ".join(cells)).rstrip()

        return "\n".join(map(line, words if any(self.columns) else words[1:]))

    def markdown(self) -> str:
        words = self._words()
        head, *body = ([markdown(cell) for cell in row] for row in words)
        rule = ["--:" if right else "---" for right in self._figures(words)]
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))

    def html(self) -> str:
        words = self._words()
        sides = ["right" if right else "left" for right in self._figures(words)]

        def line(row: Iterable[str], tag: str) -> str:
            cells = zip(row, sides, strict=True)
            return (
                f"<tr>{''.join(f'<{tag} style={_ALIGN[side]}>{hypertext(cell)}</{tag}>' for cell, side in cells)}</tr>"
            )

        head = f"<thead>{line(words[0], 'th')}</thead>" if any(self.columns) else ""
        return f"<table>{head}<tbody>{''.join(line(row, 'td') for row in words[1:])}</tbody></table>"

    def csv(self) -> str:
        """With a final line break, and numbers to 12 significant digits."""
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(map(csv_cell, row) for row in (self.columns, *self.rows))
        return out.getvalue()

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def json(self) -> str:
        return json_text(self.records())


_ALIGN = {side: f'"text-align:{side}"' for side in ("left", "right")}
