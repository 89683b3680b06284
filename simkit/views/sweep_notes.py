"""What a reader of a sweep must know besides its verdict."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simkit.engine.counts import POINT
from simkit.model import UNFINISHED, Array, Measure, Model
from simkit.present.wording import meaning, reading_words, unfinished_words
from simkit.stats.estimate import Estimate

type Columns = Mapping[str, Array]
_MOST_REMARKS, _OPENING_WORDS = 8, 5


def unfinished(found: Columns, models: Sequence[Model], places: Sequence[str]) -> list[str]:
    """The point with the most unfinished games."""
    rows = np.flatnonzero((found["measure"] == UNFINISHED) & (found["mean"] > 0))
    if not len(rows):
        return []
    row = rows[found["mean"][rows].argmax()]
    share, point = Estimate(found["mean"][row], found["low"][row], found["high"][row], True), found[POINT][row]
    others = f" {len(rows):,} points have unfinished games." if len(rows) > 1 else ""
    return [f"At {places[point]}: {unfinished_words(models[point], share)}{others}"]


def missing(found: Columns, conditions: Mapping[str, str], places: Sequence[str]) -> list[str]:
    """The points where a measure has no figure, because its condition never held."""
    unseen: dict[str, set[int]] = {}
    for row in np.flatnonzero(np.isnan(found["mean"])):
        if condition := conditions.get(found["measure"][row]):
            unseen.setdefault(condition, set()).add(found[POINT][row])
    notes = []
    for condition, points in unseen.items():
        where = f"{len(points):,} points, such as " * (len(points) > 1) + places[min(points)]
        notes.append(f"{condition!r} was not seen at {where}, so there is no figure for it there.")
    return notes


def remarks(models: Sequence[Model], places: Sequence[str]) -> list[str]:
    """The remarks that hold at every point, then the others. Of those that open alike, only the first."""
    said = [model.remarks() for model in models]
    shared = [remark for remark in said[0] if all(remark in others for others in said)]
    own: dict[str, str] = {}
    for place, its in zip(places, said, strict=True):
        for remark in (remark for remark in its if remark not in shared):
            own.setdefault(" ".join(remark.split()[:_OPENING_WORDS]), f"At {place}: {remark}")
    more = [f"{len(own) - _MOST_REMARKS:,} more remarks hold at other points."] * (len(own) > _MOST_REMARKS)
    return [*shared, *list(own.values())[:_MOST_REMARKS], *more]


def keys(model: Model, axes: Mapping[str, Sequence[Any]], charted: Mapping[str, Measure]) -> list[str]:
    """What the swept readings of a ruling mean, and the numbers that stand for names."""
    known = model.parameters()
    rulings = [name for name in axes if name in known and known[name].is_ruling]
    notes = [reading_words(known[n], value) for n in rulings for value in axes[n] if value in known[n].readings]
    scales = {meaning(name, charted): measure.names for name, measure in charted.items() if measure.names}
    return notes + [f"{words} counts from 0 for {s[0]} to {len(s) - 1} for {s[-1]}." for words, s in scales.items()]
