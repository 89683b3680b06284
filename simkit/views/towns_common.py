"""What the town views share."""

from collections.abc import Iterable
from typing import Any, TypeVar

from simkit.batch.options import checked_model
from simkit.errors import InputError
from simkit.model import Model
from simkit.stats.estimate import Estimate

M = TypeVar("M", bound=Model)


def model_for(view: str, model: Any, *kinds: type[M]) -> M:
    checked = checked_model(model)
    if not isinstance(checked, kinds):
        wanted = " or a ".join(kind.__name__ for kind in kinds)
        raise InputError(f"{view} needs a {wanted}, not {checked!r}. Give it one, such as sk.{kinds[0].__name__}().")
    return checked


def cells(estimate: Estimate) -> dict[str, float]:
    return {"mean": estimate.value, "low": estimate.low, "high": estimate.high}


def joined(words: Iterable[str], last: str = "and") -> str:
    *most, final = words
    return f"{', '.join(most)} {last} {final}" if most else final
