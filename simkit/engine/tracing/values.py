"""What a variable can hold while a rule is read. Besides these: a `Node`, a tuple of any of them, or a real value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from simkit.engine.graph import Guard, Node, Place

UNBOUND = sentinel("UNBOUND")
SHARED = "it changes something that all trials share"
type Entries = tuple[tuple[Any, Any], ...]
"""A list's places, each with whether it is there in a trial and its value."""


class Unreadable(Exception):  # noqa: N818
    """The rule is right, but cannot be put on arrays here. The text says why."""


class Slot:
    """Something that can be assigned to. `value` holds on every path that has not assigned to it."""

    __slots__ = ("born", "value")

    def __init__(self, value: Any, born: Guard | None) -> None:
        self.value, self.born = value, born


@dataclass(eq=False, slots=True)
class Choice:
    """One of several values, by each trial's `code`. With no `options` it may be any of the job's words."""

    code: Node
    options: dict[int, Any] | None


@dataclass(eq=False, slots=True)
class Box:
    """A list, set, dict, or tuple of varying length. It holds entries, or a long list of numbers as one node.

    A dict's values are pairs.
    """

    kind: type
    content: Slot


@dataclass(eq=False, slots=True)
class Piece:
    """An object with attributes."""

    kind: type
    born: Guard
    slots: dict[str, Slot] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Function:
    code: CodeType
    scope: dict[str, Any]
    defaults: Sequence[Any] = ()
    named_defaults: dict[str, Any] = field(default_factory=dict)
    closure: Sequence[Slot] = ()


@dataclass(eq=False, slots=True)
class Method:
    function: Any
    receiver: Any


@dataclass(eq=False, slots=True)
class Generator:
    function: Function
    variables: dict[str, Any]
    started: Slot
    place: Place


@dataclass(eq=False, slots=True)
class Variant:
    """An object of one class for each point of a sweep, such as the model."""

    objects: Sequence[Any]
    attributes: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Parent:
    """What `super()` gives."""

    kind: type
    receiver: Any


READ = (Node, Choice, Box, Piece, Function, Method, Generator, Variant, Parent)


def is_real(value: Any) -> bool:
    """Whether this is an ordinary value, the same in every trial."""
    if isinstance(value, tuple):
        return all(map(is_real, value))
    if type(value) is slice:
        return is_real((value.start, value.stop, value.step))
    return type(value) not in READ


def are_alike_tuples(values: Sequence[Any]) -> bool:
    first = values[0]
    return isinstance(first, tuple) and all(type(each) is type(first) and len(each) == len(first) for each in values)


def like(model: tuple[Any, ...], parts: Any) -> tuple[Any, ...]:
    """A tuple of the model's class, which may be a named one."""
    return tuple.__new__(type(model), parts)
