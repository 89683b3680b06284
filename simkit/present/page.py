"""An answer as paragraphs, tables and pictures: worded once, then shown in a terminal, Markdown or a notebook."""

import base64
import html
import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from simkit.present.tables import Table, fenced, hypertext, markdown, printable
from simkit.present.wording import change_words
from simkit.stats.estimate import Estimate, number

_MOST_ROWS_OPEN = 12


class Strong(str):
    """A paragraph that stands out."""


@dataclass(frozen=True)
class Picture:
    """A chart. Where there can be no picture, `sketch` is shown."""

    draw: Callable[[Any], Any]
    caption: str
    sketch: Table | None = None


Block = str | Table | Picture


@dataclass(frozen=True, repr=False)
class Page:
    """Text with line breaks in it is kept as it is; other text is a paragraph."""

    blocks: Sequence[Block]

    def _without_pictures(self) -> list[str | Table]:
        blocks = (block.sketch if isinstance(block, Picture) else block for block in self.blocks)
        return [block for block in blocks if block]

    def text(self, width: int | None = None) -> str:
        """For a terminal. Paragraphs are folded at `width`, if given."""

        def shown(block: str | Table) -> str:
            if isinstance(block, Table):
                return block.text("  ", width)
            text = printable(block, lines=True)
            if width is None or "\n" in text:
                return text
            return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)

        return "\n\n".join(map(shown, self._without_pictures()))

    def markdown(self) -> str:
        def shown(block: str | Table) -> str:
            if isinstance(block, Table):
                return block.markdown()
            if "\n" in block:
                return fenced(block)
            return f"**{markdown(block)}**" if isinstance(block, Strong) else markdown(block)

        return "\n\n".join(map(shown, self._without_pictures()))

    def html(self) -> str:
        return f"<div>{''.join(map(_html, self.blocks))}</div>"

    __repr__ = text
    _repr_html_ = html


def _html(block: Block) -> str:
    if isinstance(block, Picture):
        from simkit.charts import image

        data, caption = base64.b64encode(image(block.draw, dpi=96)).decode(), html.escape(printable(block.caption))
        return f'<p><img alt="{caption}" style="max-width:100%" src="data:image/png;base64,{data}"></p>'
    if isinstance(block, Table):
        if len(block.rows) > _MOST_ROWS_OPEN:
            return f"<details><summary>The figures ({len(block.rows):,} rows)</summary>{block.html()}</details>"
        return block.html()
    if "\n" in block:
        return f"<pre>{hypertext(block)}</pre>"
    return f"<p><strong>{hypertext(block)}</strong></p>" if isinstance(block, Strong) else f"<p>{hypertext(block)}</p>"


def figure(value: Any, low: Any, high: Any, percent: bool = False) -> str:
    """A figure with its interval, in words."""
    if value is None or math.isnan(value) or (percent and math.isinf(value)):
        return number(math.nan if value is None else value)
    if low is None or high is None or math.isnan(low) or math.isnan(high):
        low = high = value
    return str(Estimate(value, low, high, percent))


def interval_columns(name: str) -> tuple[str, str]:
    """The columns that hold the ends of this column's interval."""
    return ("low", "high") if name == "mean" else (f"{name}_low", f"{name}_high")


def readable(table: Table, percent: bool | Sequence[bool] = False) -> Table:
    """A tidy table for people. `mean` takes in `low` and `high`, as any X does X_low and X_high.

    Beside a chance, such an X is a difference of chances.
    """
    ends = {name: interval_columns(name) for name in table.columns}
    ends = {name: pair for name, pair in ends.items() if set(pair) <= set(table.columns)}
    kept = [name for name in table.columns if not any(name in pair for pair in ends.values())]
    kept = [name for name in kept if name != "trials" or any(row["trials"] for row in table.records())]
    chances = [percent] * len(table.rows) if isinstance(percent, bool) else percent
    results = kept[kept.index("mean") :] if "mean" in kept else kept

    def cell(row: dict[str, Any], name: str, is_chance: bool) -> Any:
        value = row[name]
        if name in ends or name == "mean":
            low, high = (row[end] for end in ends.get(name, (name, name)))
            if is_chance and name != "mean":
                return change_words(Estimate(value, low, high), True)
            return figure(value, low, high, is_chance)
        return number(value) if name in results and (isinstance(value, float) or name == "trials") else value

    rows = [
        [cell(row, name, bool(is_chance)) for name in kept]
        for row, is_chance in zip(table.records(), chances, strict=True)
    ]
    return Table(["chance" if name == "mean" and percent is True else name for name in kept], rows)
