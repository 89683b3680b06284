"""Moving figures in and out of a view's table."""

from collections.abc import Mapping
from typing import Any

lazy import pandas as pd

from simkit.batch.result import Result
from simkit.present.tidy import interval_columns
from simkit.stats.estimate import Estimate

FIGURES = ["mean", "low", "high"]


def cells(figure: Estimate, name: str = "mean") -> dict[str, float]:
    """A figure and its interval as a table's cells: `mean`, `low` and `high`, or X, X_low and X_high."""
    low, high = interval_columns(name)
    return {name: figure.value, low: figure.low, high: figure.high}


def estimate(row: Any, is_chance: bool = False) -> Estimate:
    return Estimate(row["mean"], row["low"], row["high"], is_chance)


def table_of(label: str, figures: Mapping[str, Estimate]) -> pd.DataFrame:
    """A row for each figure, with its name in the column `label`."""
    return pd.DataFrame([{label: name} | cells(figure) for name, figure in figures.items()])


def as_figures(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The table with these `cells` as the ones that charts draw."""
    low, high = interval_columns(name)
    return table.assign(mean=table[name], low=table[low], high=table[high])


def by_turn(result: Result, label: str, measures: Mapping[str, str]) -> pd.DataFrame:
    """The curves of these measures end to end, each under its title in the column `label`."""
    curves, turn = result.curves(list(measures.values())), result.model.turn_name
    return pd.concat({title: curves[text] for title, text in measures.items()}, names=[label, turn]).reset_index()
