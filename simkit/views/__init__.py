"""Views: functions from a model to a `Finding`, a chart with its table and verdict. Experiments name them."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from typing import TYPE_CHECKING, Any

from simkit.errors import InputError, unknown

if TYPE_CHECKING:
    from simkit.present.finding import Finding

_MODULES = ("views.general", "studies.lodges", "studies.factions", "studies.towns")
"""Each lists its views in `__all__`."""


def catalogue() -> dict[str, Callable[..., Finding]]:
    """Every view by name, the general ones first."""
    modules = [import_module(f"simkit.{name}") for name in _MODULES]
    return {name: getattr(module, name) for module in modules for name in module.__all__}


def find(name: str) -> Callable[..., Finding]:
    """The view of this name, in any letter case and with hyphens or underscores."""
    key = str(name).strip().casefold().replace("-", "_")
    for module in (import_module(f"simkit.{home}") for home in _MODULES):
        if key in module.__all__:
            return getattr(module, key)
    raise unknown("view", name, catalogue())


def arguments(view: Callable[..., Any]) -> dict[str, bool]:
    """What a view takes after the model, options aside, and whether each must be given."""
    _, *rest = signature(view).parameters.values()
    return {p.name: p.default is p.empty for p in rest if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    if find_spec(f"simkit.views.{name}"):
        return import_module(f"simkit.views.{name}")
    try:
        return find(name)
    except InputError as error:
        raise AttributeError(str(error)) from None


def __dir__() -> list[str]:
    return list(catalogue())
