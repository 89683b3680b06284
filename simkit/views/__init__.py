"""Views: functions from a model to a `Finding`, a chart with its table and verdict. Experiments name them."""

from importlib import import_module
from typing import Any

from simkit.errors import unknown

_MODULES = ("general", "lodges", "factions", "towns")
"""Each lists its views in `__all__`."""


def _homes() -> dict[str, Any]:
    modules = [import_module(f"simkit.views.{name}") for name in _MODULES]
    return {name: module for module in modules for name in module.__all__}


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    homes = _homes()
    if name not in homes:
        raise AttributeError(str(unknown("view", name, homes)))
    return getattr(homes[name], name)


def __dir__() -> list[str]:
    return list(_homes())
