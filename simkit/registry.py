"""The one table of models, views and analyses, which the command line, experiments and the explorer look names up in.

It is read from the public names in `simkit/__init__.py`: a subclass of Model there is a bundled model, and a function
from `simkit.analysis` is an analysis. A model in `games/X` brings along the package `studies/X`, if there is one, whose
`__all__` lists its views. Finding one name imports no more than it needs.
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from inspect import isfunction, signature
from types import ModuleType
from typing import Any

from simkit.errors import unknown
from simkit.model import Model

type View = Callable[..., Any]
"""A view or an analysis: a function from a model and plain arguments to a `Finding`."""


def plain_name(name: object) -> str:
    """Names are known in any letter case, and with hyphens for underscores."""
    return str(name).strip().casefold().replace("-", "_")


def _public(package: ModuleType, only: str | None, classes: bool = False) -> dict[str, Any]:
    """A package's public functions, or its classes, told apart by their capitals so that the rest stay unloaded."""
    names = [name for name in getattr(package, "__all__", ()) if name[0].isupper() == classes]
    return {name: getattr(package, name) for name in names if only is None or plain_name(name) == plain_name(only)}


def models(only: str | None = None) -> dict[str, type[Model]]:
    """The bundled models by name: all, or the one called `only` if there is one."""
    public = _public(import_module("simkit"), only, classes=True)
    return {name: kind for name, kind in public.items() if isinstance(kind, type) and Model in kind.__mro__[1:]}


def analyses(only: str | None = None) -> dict[str, View]:
    """The analyses by name: all, or the one called `only` if there is one."""
    public = _public(import_module("simkit"), only)
    return {name: f for name, f in public.items() if isfunction(f) and f.__module__.startswith("simkit.analysis.")}


def views(only: str | None = None) -> dict[str, View]:
    """The views by name, the general ones first: all, or the one called `only` if there is one."""
    found: dict[str, View] = {}
    for package in _packages_of_views():
        found |= _public(package, only)
        if only and found:
            break
    return found


def _packages_of_views() -> Iterator[ModuleType]:
    yield import_module("simkit.views.general")
    yield from filter(None, dict.fromkeys(map(study, models().values())))


def model(name: str) -> type[Model]:
    for found in models(name).values():
        return found
    raise unknown("model", name, map(str.lower, models()))


def view(name: str) -> View:
    """The view or analysis of this name."""
    for found in (analyses(name) or views(name)).values():
        return found
    raise unknown("view", name, views() | analyses())


def game(kind: type[Model]) -> str:
    """The folder in `games/` that a model, or its nearest bundled parent, comes from. Empty for a designer's own."""
    homes = (parent.__module__ for parent in kind.__mro__)
    return next((home.split(".")[2] for home in homes if home.startswith("simkit.games.")), "")


def study(kind: type[Model]) -> ModuleType | None:
    """The package `studies/X` of a model's game, in which general code finds what is particular to that game."""
    name = f"simkit.studies.{game(kind)}"
    return import_module(name) if game(kind) and find_spec(name) else None


def arguments(function: View) -> dict[str, bool]:
    """What a view or an analysis takes after the model, run options aside, and whether each must be given."""
    _, *rest = signature(function).parameters.values()
    return {p.name: p.default is p.empty for p in rest if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
