"""What the views share: checking their model, and moving figures in and out of tables."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from simkit.batch.options import checked_model
from simkit.batch.result import Result
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.page import interval_columns
from simkit.stats.estimate import Estimate

if TYPE_CHECKING:
    import pandas as pd

FIGURES = ["mean", "low", "high"]


def model_for[M: Model](view: str, model: Any, *kinds: type[M]) -> M:
    checked = checked_model(model)
    if not isinstance(checked, kinds):
        wanted = " or a ".join(kind.__name__ for kind in kinds)
        raise InputError(f"{view} needs a {wanted}, not {checked!r}. Give it one, such as sk.{kinds[0].__name__}().")
    return checked


def one_name(measure: Any) -> str:
    if not isinstance(measure, str):
        raise InputError(f"This view shows one measure at a time, not {measure!r}. Name one.")
    return measure


def cells(figure: Estimate, name: str = "mean") -> dict[str, float]:
    """A figure and its interval as a table's cells: `mean`, `low` and `high`, or X, X_low and X_high."""
    low, high = interval_columns(name)
    return {name: figure.value, low: figure.low, high: figure.high}


def estimate(row: Any, is_chance: bool = False) -> Estimate:
    return Estimate(row["mean"], row["low"], row["high"], is_chance)


def negated(figure: Estimate) -> Estimate:
    return Estimate(0 - figure, 0 - figure.high, 0 - figure.low)  # a plain minus would make -0.0


def as_figures(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The table with these `cells` as the ones that charts draw."""
    low, high = interval_columns(name)
    return table.assign(mean=table[name], low=table[low], high=table[high])


def by_turn(result: Result, label: str, measures: Mapping[str, str]) -> pd.DataFrame:
    """The curves of these measures end to end, each under its title in the column `label`."""
    import pandas as pd

    curves, turn = result.curves(list(measures.values())), result.model.turn_name
    return pd.concat({title: curves[text] for title, text in measures.items()}, names=[label, turn]).reset_index()
