"""A state as a key that can be compared and kept, and back again."""

from dataclasses import is_dataclass
from enum import Enum
from types import FunctionType, MethodType, ModuleType, NoneType
from typing import Any

import numpy as np

from simkit.plain.running import is_rule
from simkit.plain.spellings import SortedSet

_PLAIN = (int, str, NoneType)


class Same:
    """Equal only for the very same object."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


def is_frozen_record(kind: type) -> bool:
    return is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]


def is_piece(kind: type) -> bool:
    """Whether objects of this class are part of a trial's position, and change as it is played."""
    if hasattr(kind, "_declared") or issubclass(kind, type | Enum | FunctionType | MethodType | ModuleType):
        return False
    ours = kind.__module__.startswith("simkit.") and kind.__name__ in ("State", "Deck")
    ours = ours or kind.__module__ in ("simkit.plain.rows", "simkit.engine.tracing.library", "simkit.model.players")
    plain = all(base is object or base.__module__ != "builtins" for base in kind.__mro__) and kind.__dictoffset__ != 0
    return (ours or is_rule(kind.__module__)) and plain and not is_frozen_record(kind)


def frozen(value: Any, share: bool = False) -> Any:
    """A key that tells 1 from 1.0 and True. With `share`, whatever can change counts by its identity."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind in (bool, float):
        return kind, repr(value)
    if isinstance(value, np.generic):
        return frozen(value.item())
    if isinstance(value, int) and not isinstance(value, Enum):
        return int(value)
    if isinstance(value, tuple) or (kind is list and not share):
        return kind, tuple([frozen(item, share) for item in value])
    if kind is MethodType:
        return kind, (frozen(value.__func__), frozen(value.__self__, share))
    if is_frozen_record(kind) and hasattr(value, "__dict__"):
        names = [name for name in kind.__dataclass_fields__ if name in vars(value)]
        return kind, tuple([(name, frozen(vars(value)[name], share)) for name in names])
    if not share:
        if isinstance(value, dict):
            return _emptied(value), tuple([(frozen(key), frozen(item)) for key, item in value.items()])
        if isinstance(value, set):
            return SortedSet, tuple([frozen(item) for item in SortedSet(value)])
        if is_piece(kind):
            return kind, tuple([(name, frozen(item)) for name, item in vars(value).items()])
        if kind.__name__ == "deque":
            return (kind, value.maxlen), tuple([frozen(item) for item in value])
    return _by_value(value)


def _emptied(mapping: dict[Any, Any]) -> Any:
    return (type(mapping), mapping.default_factory) if hasattr(mapping, "default_factory") else type(mapping)


def _by_value(value: Any) -> Any:
    if type(value).__hash__ is None or isinstance(value, np.ndarray):
        return Same(value)
    return None, (type(value), value)


def thawed(key: Any) -> Any:
    """A fresh copy of what was frozen. No two of its parts are the same list."""
    if type(key) is not tuple:
        return key.value if type(key) is Same else key
    kind, parts = key
    if kind is None:
        return parts[1]
    if kind in (bool, float):
        return parts == "True" if kind is bool else float(parts)
    if kind is MethodType:
        return MethodType(*map(thawed, parts))
    kind, *extra = kind if type(kind) is tuple else (kind,)
    if issubclass(kind, dict):
        return kind(*extra, {thawed(name): thawed(item) for name, item in parts})
    if issubclass(kind, tuple):
        return tuple.__new__(kind, map(thawed, parts))
    if kind in (list, SortedSet) or extra:
        return kind(map(thawed, parts), *extra)
    piece = object.__new__(kind)
    vars(piece).update({name: thawed(item) for name, item in parts})
    return piece
