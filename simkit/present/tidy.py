"""Tidy tables, whose figures have their intervals in columns beside them."""

import math
from collections.abc import Sequence
from typing import Any

from simkit.present.tables import Table
from simkit.present.wording import change_words
from simkit.stats.estimate import Estimate


def interval_columns(name: str) -> tuple[str, str]:
    """The columns that hold the ends of this column's interval."""
    return ("low", "high") if name == "mean" else (f"{name}_low", f"{name}_high")


def _estimate(value: Any, low: Any, high: Any, is_chance: bool) -> Estimate:
    value, low, high = (math.nan if end is None else end for end in (value, low, high))
    if math.isnan(low) or math.isnan(high):
        low = high = value
    return Estimate(value, low, high, is_chance and math.isfinite(value))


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
            return _estimate(value, low, high, is_chance)
        is_result = name in results and (isinstance(value, float) or name == "trials")
        return Estimate(value, value, value) if is_result else value

    rows = [
        [cell(row, name, bool(is_chance)) for name in kept]
        for row, is_chance in zip(table.records(), chances, strict=True)
    ]
    return Table(["chance" if name == "mean" and percent is True else name for name in kept], rows)
