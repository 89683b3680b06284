"""From odds to design decisions: tune, compare, rulings, sensitivity, audit and best play."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from simkit import _HOMES
from simkit.errors import unknown

ANALYSES = tuple(name for name, home in _HOMES.items() if home.startswith("analysis."))
"""The analyses that an experiment can name."""


def analysis(name: str) -> Callable[..., Any]:
    """The analysis of this name, in any letter case: a function from a model and plain arguments to a `Finding`."""
    known = str(name).strip().casefold().replace("-", "_")
    if known not in ANALYSES:
        raise unknown("analysis", name, ANALYSES)
    return getattr(import_module(f"simkit.{_HOMES[known]}"), known)
