"""What every view and analysis returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simkit import charts
from simkit.present.condensing import condensed, in_words
from simkit.present.page import SCREEN_WIDTH, Page, Picture, Shown, Strong
from simkit.present.tables import Table
from simkit.present.tidy import readable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_LONG_PASSAGE = 12


class Charted(Shown):
    """An answer whose `draw` paints its chart."""

    draw: Any

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chart on these axes, or on a new figure."""
        with charts.chart(ax) as ax:
            self.draw(ax)
        return ax

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the chart as a .png, .svg or .pdf file."""
        return charts.save(self.draw, path)


@dataclass(repr=False, eq=False)
class Finding(Charted):
    """A one-sentence verdict, the tidy table behind it, and a chart.

    The table has a plain index and plain cells. Its figures stand in `mean`, with their 95% interval in `low` and
    `high`; the columns before them say what each row is. `draw` paints the chart on the axes it is given.
    `notes` are further sentences, or blocks of plain text: caveats, unfinished trials, a narrated trial.
    `percent` says that the figures are chances, or for each row whether it is one, so that they show as percentages.
    `heading` tells people what the figures are, where the other columns do not. `words` gives the rulebook's
    words for the names of columns and measures.
    """

    verdict: str
    table: pd.DataFrame
    draw: Callable[[Axes], Any]
    notes: Sequence[str] = ()
    percent: bool | Sequence[bool] = False
    heading: str = field(default="", kw_only=True)
    words: Mapping[str, str] = field(default_factory=dict, kw_only=True)

    def readable(self) -> Table:
        """The table for people: each figure rounded, and written with its interval."""
        return readable(Table.of(self.table), self.percent)

    def condensed(self, width: int = SCREEN_WIDTH) -> tuple[list[Table], str]:
        """The readable table, as grids where they fit, and words for how its figures were found."""
        return condensed(in_words(self.readable(), self.words), self.heading, width)

    def page(self) -> Page:
        """The verdict, the chart (where pictures can be shown), the table and the notes."""
        (table, *others), method = self.condensed()
        passages = [note for note in self.notes if note.count("\n") > _LONG_PASSAGE]
        notes = [note for note in self.notes if note not in passages]
        lead = Strong(self.verdict), Picture(self.draw, self.verdict)
        return Page([*lead, table if table.rows else "", method, *notes], [*others, *passages])
