"""Reading a tidy table for a chart."""

from typing import TYPE_CHECKING, Any

import numpy as np

from simkit.errors import InputError, unknown
from simkit.model import Array
from simkit.text import spelt

if TYPE_CHECKING:
    import pandas as pd


def column(table: pd.DataFrame, name: str) -> list[Any]:
    if name not in table:
        raise unknown("column", name, table.columns, "in the table")
    if table.empty:
        raise InputError("The table has no rows, so there is nothing to chart.")
    return table[name].tolist()


def places(table: pd.DataFrame, name: str) -> tuple[Array, list[str]]:
    """Each row's place among the column's distinct values, and those values in words, in order of appearance."""
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(spelt(value), len(seen)) for value in column(table, name)]), list(seen)


def series(table: pd.DataFrame, by: str | None) -> dict[str, Array]:
    """The rows of each value of `by`."""
    if by is None:
        return {"": np.arange(len(table))}
    place, names = places(table, by)
    return {name: np.flatnonzero(place == index) for index, name in enumerate(names)}


def is_numeric(table: pd.DataFrame, name: str) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in column(table, name))


def finite(table: pd.DataFrame, name: str) -> Array:
    """A column of figures, with NaN for those that cannot be drawn."""
    values = np.array(column(table, name), float)
    return np.where(np.isfinite(values), values, np.nan)


def figures(table: pd.DataFrame) -> tuple[Array, Array, Array]:
    """Mean, low and high. A table without intervals counts as exact."""
    mean = finite(table, "mean")
    low, high = (finite(table, end) if end in table else mean for end in ("low", "high"))
    return mean, low, high
