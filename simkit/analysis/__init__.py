"""From odds to design decisions: tune, compare, rulings, sensitivity, audit and best play."""

from typing import Any

from simkit import registry

analysis = registry.view


def __getattr__(name: str) -> Any:
    if name == "ANALYSES":
        return tuple(registry.analyses())
    raise AttributeError(name)
