"""The bundled games. They hold rules only."""

from typing import Any

from simkit import registry

model_class = registry.model


def __getattr__(name: str) -> Any:
    if name == "MODEL_NAMES":
        return {name: registry.game(kind) for name, kind in registry.models().items()}
    raise AttributeError(name)
