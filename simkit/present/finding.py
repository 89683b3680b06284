"""What every view and analysis returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simkit import charts
from simkit.present.condensing import condensed
from simkit.present.page import Block, Page, Picture, Strong
from simkit.present.tables import Table
from simkit.present.tidy import readable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_ROWS_SHOWN = 40
LETTERS_ACROSS = 120


@dataclass(repr=False, eq=False)
class Finding:
    """A one-sentence verdict, the tidy table behind it, and a chart.

    The table has a plain index and plain cells. Its figures stand in `mean`, with their 95% interval in `low` and
    `high`; the columns before them say what each row is. `draw` paints the chart on the axes it is given.
    `notes` are further sentences, or blocks of plain text: caveats, unfinished trials, a narrated trial.
    `percent` says that the figures are chances, or for each row whether it is one, so that they show as percentages.
    `heading` tells people what the figures are, where the other columns do not.
    """

    verdict: str
    table: pd.DataFrame
    draw: Callable[[Axes], Any]
    notes: Sequence[str] = ()
    percent: bool | Sequence[bool] = False
    heading: str = field(default="", kw_only=True)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chart on these axes, or on a new figure."""
        with charts.chart(ax) as ax:
            self.draw(ax)
        return ax

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the chart as a .png, .svg or .pdf file."""
        return charts.save(self.draw, path)

    def readable(self) -> Table:
        """The table for people: each figure rounded, and written with its interval."""
        return readable(Table.of(self.table), self.percent)

    def condensed(self, width: int = LETTERS_ACROSS) -> tuple[Table, str]:
        """The readable table with its figures side by side where they fit, and words for what that leaves out."""
        return condensed(self.readable(), self.heading, width)

    def page(self, most_rows: int | None = MOST_ROWS_SHOWN) -> Page:
        """The verdict, the chart (where pictures can be shown), the table and the notes."""
        table, key = self.condensed()
        blocks: list[Block] = [Strong(self.verdict), Picture(self.draw, self.verdict)]
        if table.rows:
            blocks.append(Table(table.columns, table.rows[:most_rows]))
        if most_rows and len(table.rows) > most_rows:
            blocks.append(f"These are the first {most_rows} of {len(table.rows):,} rows; .table holds them all.")
        return Page([*blocks, *filter(None, [key, *self.notes])])

    def __repr__(self) -> str:
        return self.page().text()

    def _repr_html_(self) -> str:
        return self.page().html()
