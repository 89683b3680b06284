"""Charts as files and bytes. The same chart always gives the same bytes, and no window is needed."""

import io
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simkit.charts.phones import fit_to_phone
from simkit.charts.style import new_axes, styled
from simkit.errors import InputError
from simkit.files import write_file

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NO_DATES: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}


def image_format(path: str | PathLike[str]) -> str:
    """The format that a file's name asks for."""
    kind = Path(path).suffix.removeprefix(".").casefold()
    if kind not in _NO_DATES:
        raise InputError(f"Cannot tell which kind of picture {str(path)!r} is. End its name in .png, .svg or .pdf.")
    return kind


def image(chart: Axes | Callable[[Axes], Any], kind: str = "png", dpi: int = 110, *, narrow: bool = False) -> bytes:
    """The picture of some axes' figure, or of what a function such as `Finding.draw` paints on new axes.

    `narrow` lays the function's chart out for a phone.
    """
    out = io.BytesIO()
    ax = new_axes(shown=False, narrow=narrow) if callable(chart) else chart
    with styled(ax):
        if callable(chart):
            chart(ax)
        figure: Any = ax.figure
        if narrow:
            fit_to_phone(figure)
        figure.figure.savefig(out, format=kind, dpi=dpi, metadata=_NO_DATES[kind])
    return out.getvalue()


def save(chart: Axes | Callable[[Axes], Any], path: str | PathLike[str], dpi: int = 110) -> Path:
    """Write `image` to a .png, .svg or .pdf file with `write_file`, which keeps a copy of anyone else's."""
    return write_file(path, image(chart, image_format(path), dpi))
