"""The one look of every chart. It is applied while drawing, so users' own Matplotlib settings never change."""

import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit.text import printable, spelt

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333")
"""Okabe and Ito's palette for colour-blind readers, without the yellow that is faint on white."""
GREY = "#777777"
WIDTH, HEIGHT = 7.5, 4.2
_PHONE_WIDTH = 4.3  # inches at which the smallest text comes to 9 px on a screen of 390 px
_OURS, _NARROW = "simkit", "for a phone"
MARK = "mark"
_MOST_OWN_TICKS = 12
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "font.size": 10,
    "grid.color": "#E4E4E4",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.title_fontsize": 9,
    "lines.linewidth": 1.8,
    "svg.fonttype": "none",
    "svg.hashsalt": _OURS,
    "text.parse_math": False,
    "text.usetex": False,
}


@contextmanager
def styled(ax: Axes | None = None) -> Iterator[None]:
    """Whatever is drawn inside has simkit's look, and its text is never read as mathematics.

    Our own figures are dark on white under any Matplotlib style. On a user's axes, the style's colours stay.
    """
    import matplotlib as mpl
    from cycler import cycler

    is_ours = ax is None or ax.figure.get_gid() == _OURS
    plain: dict[Any, Any] = {key: value for key, value in mpl.rcParamsDefault.items() if is_ours and "color" in key}
    with mpl.rc_context({**plain, **_STYLE, "axes.prop_cycle": cycler(color=COLOURS)}):
        yield


def ink() -> Any:
    """The colour of text, which shows on the background in force."""
    import matplotlib as mpl

    return mpl.rcParams["text.color"]


def new_axes(shown: bool, narrow: bool = False) -> Axes:
    """Axes on a new figure. One to be `shown` goes through pyplot, if a notebook or the user's script has it."""
    settings: dict[str, Any] = {"figsize": (WIDTH, HEIGHT), "layout": "constrained"}
    if shown and sys.modules.keys() & {"matplotlib.pyplot", "ipykernel"}:
        import matplotlib.pyplot as plt

        plt.draw_if_interactive()  # loads the backend now: `styled` would undo the settings that a notebook's one makes
        make: Any = plt.figure
    else:
        from matplotlib.figure import Figure as make
    with styled():
        figure = make(**settings)
        figure.set_gid(_OURS)
        if narrow:
            figure.set(label=_NARROW, size_inches=(_PHONE_WIDTH, 0.85 * HEIGHT))
        return figure.add_subplot()


def is_narrow(ax: Axes) -> bool:
    """Whether the chart is being drawn for a phone."""
    return ax.figure.get_label() == _NARROW


@contextmanager
def chart(ax: Axes | None = None, title: str = "", xlabel: str = "", ylabel: str = "") -> Iterator[Axes]:
    """The axes to draw on, in simkit's look. Words given here replace those set inside."""
    ax = new_axes(shown=True) if ax is None else ax
    with styled(ax):
        yield ax
        if title:
            ax.set_title(wrapped(title, _title_room(ax)), parse_math=False)
        if xlabel:
            ax.set_xlabel(wrapped(xlabel, 46 - longest_y_label(ax) if is_narrow(ax) else 80), parse_math=False)
        if ylabel:
            ax.set_ylabel(wrapped(ylabel, 26 if is_narrow(ax) else 42), parse_math=False)


def longest_y_label(ax: Axes) -> int:
    return max((len(line) for label in ax.get_yticklabels() for line in label.get_text().splitlines()), default=0)


def _title_room(ax: Axes) -> int:
    """About how many letters fit between the labels on the left and the edge of the axes' place."""
    if is_narrow(ax):
        return 42
    place = ax.get_subplotspec()
    share = len(place.colspan) / place.get_gridspec().ncols if place else ax.get_position().width
    return max(30, int(10 * share * ax.figure.bbox.width / ax.figure.dpi - 6 - 0.8 * longest_y_label(ax)))


def resize(ax: Axes, width: float = WIDTH, height: float = HEIGHT) -> None:
    """Size the figure, in inches, if simkit made it for these axes. A user's own figure keeps its size."""
    figure: Any = ax.figure
    if is_narrow(ax):
        if figure.axes == [ax]:  # stacked panels have their height already
            figure.set_figheight(height)
    elif figure.get_gid() == _OURS and figure.axes[0] is ax:
        figure.set_size_inches(width, height)


def panels(ax: Axes, count: int, columns: int = 2, height: float = 3.0) -> list[Axes]:
    """Split the axes' place into several, each about `height` inches high."""
    columns = 1 if is_narrow(ax) else min(columns, count)
    rows = -(-count // columns)
    resize(ax, max(WIDTH, 4.8 * columns), max(HEIGHT, height * rows))
    place: Any = ax.get_subplotspec()
    grid = place.subgridspec(rows, columns)
    ax.set_axis_off()
    ax.set_in_layout(False)
    with styled(ax):
        return [ax.figure.add_subplot(grid[index]) for index in range(count)]


def wrapped(text: Any, width: int) -> str:
    """A setting that is too long for a line breaks at its equals sign."""
    words = (word.replace("=", "= ", 1) if len(word) > width else word for word in printable(spelt(text)).split(" "))
    return textwrap.fill(" ".join(words), width, max_lines=4, placeholder=" ...", break_on_hyphens=False)


def colours(count: int) -> list[Any]:
    """That many colours: the palette while it lasts, then even steps from dark to light."""
    import matplotlib as mpl

    return list(COLOURS[:count] if count <= len(COLOURS) else mpl.colormaps["viridis"](np.linspace(0, 0.92, count)))


def legend(ax: Axes, entries: Mapping[Any, Any], title: str = "") -> None:
    """A legend of label -> artist, beside the axes, where it hides nothing."""
    box = ax.legend(
        list(entries.values()),
        ["x"] * len(entries),  # Matplotlib drops a label that starts with an underscore
        title=wrapped(title, 20),
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        borderaxespad=0,
        alignment="left",
        ncols=1 + (len(entries) - 1) // 16,
    )
    for text, label in zip(box.get_texts(), entries, strict=True):
        text.set(text=wrapped(label, 22), parse_math=False)


def one_legend(panels: Sequence[Axes], keeper: Axes) -> None:
    """For panels that would all show the same legend."""
    for panel in panels:
        if panel is not keeper and (box := panel.get_legend()):
            box.remove()


def mark(ax: Axes, text: str, x: float | None = None, y: float | None = None) -> None:
    """A labelled dashed line at `x` or at `y`, such as a cut-off or a target."""
    look: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}
    words: dict[str, Any] = {"fontsize": 8, "textcoords": "offset points", "parse_math": False}
    if x is not None:
        ax.axvline(x, **look)
        ax.annotate(printable(text), (x, 1), (3, -2), ("data", "axes fraction"), va="top", gid=MARK, **words)
    if y is not None:
        ax.axhline(y, **look)
        ax.annotate(printable(text), (1, y), (-2, 3), ("axes fraction", "data"), ha="right", **words)


def name_ticks(axis: Any, names: Sequence[Any], most: int = 60, width: int = 14) -> None:
    """Name the places 0, 1, 2... of an axis, skipping some when there are more than `most`."""
    places = range(len(names) - 1, -1, -max(1, -(-len(names) // most)))[::-1]  # the last may be "30+" or "never"
    axis.set_ticks(places, [wrapped(names[place], width) for place in places], parse_math=False)


def whole_ticks(axis: Any, values: Any) -> None:
    """No tick between whole numbers, if the values are all whole."""
    from matplotlib.ticker import MaxNLocator

    if np.all(np.round(values) == values):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def number_ticks(axis: Any, values: Any) -> None:
    """A tick at each value if they are few and evenly spaced, else at round numbers."""
    distinct = np.unique(values[np.isfinite(values)])
    if 0 < len(distinct) <= _MOST_OWN_TICKS and np.allclose(np.diff(distinct, 2), 0):
        axis.set_ticks(distinct)
    else:
        whole_ticks(axis, values)


def percent_ticks(axis: Any, unit: str = "%") -> None:
    axis.set_major_formatter(lambda share, _: f"{np.format_float_positional(100 * share, 9, trim='-')}{unit}")
