"""Views: functions from a model to a `Finding`, a chart with its table and verdict. Experiments name them."""

from importlib.util import find_spec
from typing import Any

from simkit import registry
from simkit.errors import unknown


def __getattr__(name: str) -> Any:
    if name.startswith("_") or find_spec(f"{__name__}.{name}"):  # Python goes on to import a module of that name
        raise AttributeError(name)
    for view in registry.views(name).values():
        return view
    raise AttributeError(str(unknown("view", name, registry.views())))


def __dir__() -> list[str]:
    return list(registry.views())
