"""Best play: how a model comes out when its players choose well."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from simkit.analysis.strategy.advice import BestPlay
from simkit.model import Model

__all__ = ["BestPlay", "best_play"]


def best_play(
    model: Model,
    measure: str | None = None,
    *,
    choices: Mapping[str, Any] | Sequence[str] | str | None = None,
    goal: Literal["max", "min"] = "max",
    plans: Sequence[Any] | None = None,
    **options: Any,
) -> BestPlay:
    raise NotImplementedError
