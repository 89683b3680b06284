"""What every view and analysis returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(repr=False, eq=False)
class Finding:
    """A one-sentence verdict, the tidy table behind it, and a chart.

    The table has a plain index and plain cells. Its figures stand in `mean`, with their 95% interval in `low` and
    `high`; the columns before them say what each row is. `draw` paints the chart on the axes it is given.
    `notes` are further sentences, or blocks of plain text: caveats, unfinished trials, a narrated trial.
    """

    verdict: str
    table: "pd.DataFrame"
    draw: Callable[["Axes"], Any]
    notes: Sequence[str] = ()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        raise NotImplementedError
