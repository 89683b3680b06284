"""The last touches to a chart that was drawn narrow, so that a phone shows its text at full size."""

from itertools import pairwise
from typing import Any

from simkit.charts.style import MARK

_TITLE_ROOM = 0.6  # inches
_LETTERS_IN_A_LEGEND = 54
_KEY_LETTERS = 7  # what an entry's mark and gap take


def fit_to_phone(figure: Any) -> None:
    """Turn crowded labels, put legends under their axes, and start titles at the left edge."""
    boxes = {ax: box for ax in figure.axes if (box := ax.get_legend())}
    for box in boxes.values():
        box.remove()
    figure.draw_without_rendering()
    for ax in figure.axes:
        _turn_crowded(ax)
        if ax.get_aspect() == 1 and len(figure.axes) == 1:  # a map shrinks in height as it does in width
            height = _TITLE_ROOM + figure.get_figwidth() * ax.dataLim.height / ax.dataLim.width
            figure.set_figheight(min(height, figure.get_figheight()))
    for ax, box in boxes.items():
        _legend_below(ax, box)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for ax in figure.axes:
        if title := ax.get_title("left"):
            ax.set_title(title, x=(0.015 - ax.get_position().x0) / ax.get_position().width)


def _overlap(texts: list[Any]) -> bool:
    return any(left.overlaps(right) for left, right in pairwise(text.get_window_extent().padded(1) for text in texts))


def _turn_crowded(ax: Any) -> None:
    if _overlap(marks := [text for text in ax.texts if text.get_gid() == MARK]):
        for mark in marks:
            mark.set_rotation(90)
        share = min(0.5, max(mark.get_window_extent().height for mark in marks) / ax.bbox.height)
        bottom, top = ax.get_ylim()[0], ax.dataLim.y1
        ax.set_ylim(bottom, max(ax.get_ylim()[1], bottom + (top - bottom) / (0.95 - share)))  # they stand clear above
    if _overlap(labels := ax.get_xticklabels()):
        limits, names = ax.get_xlim(), [label.get_text().replace("\n", " ") for label in labels]
        ax.set_xticks(ax.get_xticks(), names, rotation=90, fontsize=8)
        ax.set_xlim(limits)
        ax.figure.set_figheight(ax.figure.get_figheight() + 0.06 * max(map(len, names)))


def _legend_below(ax: Any, box: Any) -> None:
    from matplotlib.transforms import offset_copy

    figure, labels = ax.figure, [text.get_text() for text in box.get_texts()]
    under = ax.xaxis.get_tightbbox() if ax.axison else None
    lowest = min([ax.bbox.y0, under.y0 if under else ax.bbox.y0, *(t.get_window_extent().y0 for t in ax.texts)])
    longest = max((len(line) for label in labels for line in label.splitlines()), default=0)
    below = ax.legend(
        box.legend_handles,
        ["x"] * len(labels),  # Matplotlib drops a label that starts with an underscore
        title=box.get_title().get_text(),
        loc="upper right",
        bbox_to_anchor=(1, 0),
        bbox_transform=offset_copy(ax.transAxes, figure, y=(lowest - ax.bbox.y0) / figure.dpi),
        ncols=max(1, _LETTERS_IN_A_LEGEND // (longest + _KEY_LETTERS)),
        columnspacing=1,
        alignment="left",
    )
    for text, label in zip(below.get_texts(), labels, strict=True):
        text.set_text(label)
    figure.set_figheight(figure.get_figheight() + below.get_window_extent().height / figure.dpi)
