"""A call that is made on ordinary values, once for each distinct case."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from types import CellType, FunctionType, MethodType
from typing import Any

from simkit.engine.graph import Kind, Node, Place
from simkit.engine.memory import Words
from simkit.engine.tracing.lists import Lists
from simkit.engine.tracing.values import SHARED, Box, Choice, Function, Method, Piece, Unreadable, Variant, is_real
from simkit.plain.copies import Same, frozen, thawed
from simkit.plain.running import as_rule, element, hooked

_LONGEST_ITERATOR = 10_000
_MUTATORS = frozenset(
    "append appendleft extend extendleft insert pop popleft popitem remove clear sort reverse add discard update "  # noqa: SIM905
    "setdefault subtract rotate fill put __setitem__ __delitem__ __next__ send".split()
)
_TYPES = {Kind.BOOL: bool, Kind.INT: int, Kind.FLOAT: float}


@dataclass(frozen=True)
class Request:
    """`shape` is a function and its arguments, with holes for a trial's numbers. A `kind` of None expects a word."""

    shape: Any
    kind: Kind | None = None
    place: Place = field(default=Place("", 0), compare=False)
    slow: str = field(default="", compare=False)

    def answer(self, numbers: Sequence[Any], words: Words) -> Any:
        function, values, named = built = _built(self.shape, numbers, words)
        before = frozen(built[1:]) if _holds(self.shape, ("box", "piece", "word")) else None
        result = called(function, values, dict(named))
        if before is not None and frozen(built[1:]) != before:
            raise Unreadable("it changes a list inside a library's function")
        if (
            isinstance(result, Iterator)
            and len(result := tuple(islice(result, _LONGEST_ITERATOR))) == _LONGEST_ITERATOR
        ):
            raise Unreadable("it uses an endless iterator")
        return result

    def is_self_contained(self) -> bool:
        """Whether it means the same in any job."""
        return not _holds(self.shape, ("word", "function", "variant", "piece"))


def called(function: Any, values: Sequence[Any], named: dict[str, Any]) -> Any:
    if function is open or function is Path.open:  # it would pass for an iterator, and be used up and left open
        raise Unreadable("it opens a file")
    owner = getattr(function, "__self__", None)
    if getattr(function, "__name__", "") in _MUTATORS and type(owner).__hash__ is None:
        raise Unreadable(SHARED)
    return element(as_rule(function)(*values, **named))


def shape_of(paths: Lists, value: Any, holes: list[Node]) -> Hashable:
    def hole(node: Node) -> int:
        if not any(node is known for known in holes):
            holes.append(node)
        return next(place for place, known in enumerate(holes) if known is node)

    def of(value: Any) -> Any:
        if is_real(value):
            return "real", frozen(value, share=True)
        match value:
            case Node():
                return "number", hole(value), value.kind
            case Choice(code, None):
                return "word", hole(code)
            case Choice(code, options) if options:
                return "options", hole(code), tuple((key, of(option)) for key, option in options.items())
            case tuple():
                return "tuple", type(value), tuple(map(of, value))
            case slice():
                return "slice", of((value.start, value.stop, value.step))
            case Box(kind):
                return "box", kind, of(paths.entries(value))
            case Piece(kind, _, slots) if not hasattr(kind, "rolled_by_reader"):
                return "piece", kind, of(tuple((name, paths.read(slot)) for name, slot in slots.items()))
            case Method(function, receiver):
                return "method", of((function, receiver))
            case Function(code, scope, defaults, named, closure):
                parts = tuple(defaults), tuple(named.items()), tuple(map(paths.read, closure))
                return "function", code, Same(scope), of(parts)
            case Variant(objects):
                return "variant", hole(paths.graph.source("variable", 0, Kind.INT)), Same(objects)
        raise Unreadable("it hands `roll` or a generator to a library's function")

    return of(value)


def _built(shape: Any, numbers: Sequence[Any], words: Words) -> Any:
    def build(shape: Any) -> Any:
        match shape:
            case "real", key:
                return thawed(key)
            case "number", place, kind:
                if kind not in _TYPES:
                    raise Unreadable("it needs to know a value whose type differs between trials")
                return _TYPES[kind](numbers[place])
            case "word", place:
                word = words.values[numbers[place]]
                return thawed(frozen(word)) if type(word) in (list, dict, set) else word
            case "options", place, options:
                return build(dict(options)[numbers[place]])
            case "tuple", kind, parts:
                return tuple.__new__(kind, map(build, parts))
            case "slice", parts:
                return slice(*build(parts))
            case "box", kind, ("real", entries):
                return _box(kind, [value for there, value in thawed(entries) if there])
            case "box", kind, (_, _, entries):
                pairs = [thawed(entry[1]) if entry[0] == "real" else _present(entry[2], build) for entry in entries]
                return _box(kind, [value for there, value in pairs if there])
            case "piece", kind, attributes:
                piece = object.__new__(kind)
                for name, value in build(attributes):
                    object.__setattr__(piece, name, value)
                return piece
            case "method", parts:
                return MethodType(*build(parts))
            case "function", code, scope, parts:
                defaults, named, closure = build(parts)
                return FunctionType(
                    hooked(code), scope.value, None, defaults, tuple(map(CellType, closure)), dict(named)
                )
            case "variant", place, objects:
                return objects.value[numbers[place]]

    return build(shape)


def _present(entry: Any, build: Any) -> tuple[bool, Any]:
    return (True, build(entry[1])) if build(entry[0]) else (False, None)


def _box(kind: type, values: list[Any]) -> Any:
    return kind(dict(values) if issubclass(kind, dict) else values)


def _holds(shape: Any, tags: tuple[str, ...]) -> bool:
    if type(shape) is not tuple or shape[:1] == ("real",):
        return False
    return (bool(shape) and type(shape[0]) is str and shape[0] in tags) or any(_holds(part, tags) for part in shape)
