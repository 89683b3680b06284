"""Checking what a view is given."""

from collections.abc import Sequence
from typing import Any

from simkit.batch.options import checked_model
from simkit.batch.result import Result
from simkit.errors import InputError
from simkit.model import Model
from simkit.model.turns import so_far

type Measures = str | Sequence[str] | None


def model_for[M: Model](view: str, model: Any, *kinds: type[M]) -> M:
    checked = checked_model(model)
    if not isinstance(checked, kinds):
        wanted = " or a ".join(kind.__name__ for kind in kinds)
        raise InputError(f"{view} needs a {wanted}, not {checked!r}. Give it one, such as sk.{kinds[0].__name__}().")
    return checked


def names_of(measures: Measures) -> list[str]:
    """One measure, several or none, as a list."""
    names = measures if isinstance(measures, list | tuple) else [measures] if measures else []
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"A measure is a name or a condition, such as 'days <= 14', not {measures!r}.")
    return list(dict.fromkeys(map(str, names)))


def one_name(measure: Any) -> str:
    if not isinstance(measure, str):
        raise InputError(f"This view shows one measure at a time, not {measure!r}. Name one.")
    return measure


def one_measure(result: Result, measure: str | None) -> str:
    """The measure asked for, or else the first that is a number."""
    if measure:
        return one_name(measure)
    return next((name for name in result.measures if name not in result.yes_no), next(iter(result.measures)))


def not_under_way[M: Model](view: str, model: M) -> M:
    if so_far(model).position is not None:
        raise InputError(f"{view} replays a game from its start, so it takes no campaign. Name the model instead.")
    return model
