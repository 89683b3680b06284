"""What `best_play` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from simkit.model import Model
from simkit.views.finding import Finding


@dataclass(repr=False, eq=False, kw_only=True)
class BestPlay(Finding):
    """`settings` are the parameter values that play best, and `model` is the model with them plugged in."""

    model: Model
    settings: Mapping[str, Any] = field(default_factory=dict)
