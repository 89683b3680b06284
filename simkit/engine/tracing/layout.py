"""A state as columns. Its form is widened until it holds whatever a turn leaves behind."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from simkit.engine.graph import Kind, Node, kind_of
from simkit.engine.memory import HINTS
from simkit.engine.tracing.lists import filled, is_full
from simkit.engine.tracing.paths import Escape
from simkit.engine.tracing.rolls import Reader
from simkit.engine.tracing.values import Box, Choice, Piece, Unreadable, is_real
from simkit.plain.copies import frozen, is_piece, thawed

_MOST_WORDS, _LONGEST_LOOSE_LIST, _FIRST_ROOM = 40, 7, 4


@dataclass(frozen=True)
class Number:
    """One number, or with a `length` a long list of them."""

    kind: Kind
    length: int = 0


@dataclass(frozen=True)
class Word:
    """One of these frozen values, or with None any word at all. A lone option needs no column."""

    options: tuple[Any, ...] | None


@dataclass(frozen=True)
class Fixed:
    """A collection that keeps its length, or with `names` an object."""

    kind: type
    parts: tuple[Any, ...]
    names: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Growing:
    kind: type
    part: Any
    room: int


def _own(reader: Reader, value: Any) -> Any:
    is_shared = isinstance(value, list | dict | set) or is_piece(type(value))
    return reader.imported(value) if is_shared else value


def form_of(reader: Reader, value: Any) -> Any:
    value = _own(reader, value)
    if (kind := kind_of(value)) is not None:
        return Number(kind)
    if type(value) is Choice:
        return (
            reduce(widened, (form_of(reader, each) for each in value.options.values())) if value.options else Word(None)
        )
    if is_real(value):
        return Word((frozen(value, share=True),))
    if isinstance(value, tuple):
        return Fixed(type(value), tuple(form_of(reader, part) for part in value))
    if type(value) is Piece:
        names = tuple(name for name in value.slots if name != "turns")
        return Fixed(value.kind, tuple(form_of(reader, reader.read(value.slots[name])) for name in names), names)
    if type(value) is not Box:
        raise Unreadable("its state holds a function or an iterator that it made")
    if type(content := reader.read(value.content)) is Node:
        return Number(content.kind, content.length)
    entries = reader.entries(value)
    parts = tuple(form_of(reader, item) for _, item in entries)
    parts = tuple(map(_opened, parts)) if issubclass(value.kind, dict) else parts
    if not is_full(entries):
        return Growing(value.kind, reduce(widened, parts), _FIRST_ROOM)
    is_long = value.kind is list and len(parts) > _LONGEST_LOOSE_LIST
    if is_long and all(type(part) is Number and not part.length for part in parts):
        return Number(reduce(widened, parts).kind, len(parts))
    return Fixed(value.kind, parts)


def _opened(form: Any) -> Any:
    """Words that are all tuples or all numbers, and long lists, as what they hold."""
    if type(form) is Number and form.length:
        return Fixed(list, (Number(form.kind),) * form.length)
    values = [thawed(key) for key in form.options or ()] if type(form) is Word else []
    if values and all(isinstance(value, tuple) for value in values):
        return reduce(widened, (Fixed(type(value), tuple(map(_of_real, value))) for value in values))
    return form


def _of_real(value: Any) -> Any:
    return Word((frozen(value, share=True),)) if (kind := kind_of(value)) is None else Number(kind)


def widened(old: Any, new: Any) -> Any:
    """A form that holds the values of both."""
    if old is None or new is None or old == new:
        return old or new
    if type(old) is type(new) is Number and old.length == new.length:
        return Number(old.kind.either(new.kind), old.length)
    first, second = _opened(old), _opened(new)
    if type(old) is type(new) is Word and Word in (type(first), type(second)):
        options = tuple(dict.fromkeys(old.options + new.options)) if old.options and new.options else None
        return Word(options if options and len(options) <= _MOST_WORDS else None)
    if not {type(first), type(second)} <= {Fixed, Growing} or first.kind is not second.kind:
        if _can_change(first) or _can_change(second):
            raise Unreadable("a field holds a list or an object in some trials, and something else in others")
        return Word(None)
    if type(first) is type(second) is Fixed and len(first.parts) == len(second.parts) and first.names == second.names:
        return Fixed(first.kind, tuple(map(widened, first.parts, second.parts, strict=True)), first.names)
    if getattr(first, "names", None) or getattr(second, "names", None):
        raise Unreadable("an object in its state gains an attribute")
    parts = [part for form in (first, second) for part in (form.parts if type(form) is Fixed else [form.part])]
    room = first.room if type(first) is Growing else max(_FIRST_ROOM, len(first.parts))
    return Growing(first.kind, reduce(widened, parts), room)


def _can_change(form: Any) -> bool:
    return type(form) in (Fixed, Growing) and not issubclass(form.kind, tuple)


def _room(form: Growing, where: Any) -> int:
    return max(form.room, HINTS.get(("room", where), 0))


def loaded(reader: Reader, form: Any, columns: Iterator[int], where: Any) -> Any:
    """The value that a turn starts from, with a node for each column."""

    def column(kind: Kind, length: int = 0) -> Node:
        return reader.graph.source("field", next(columns), kind, length)

    match form:
        case Number(kind, length):
            return reader.box(list, column(kind, length)) if length else column(kind)
        case Word((only,)):
            return thawed(only)
        case Word(options):
            values = [thawed(key) for key in options or ()]
            code = reader.graph.emit("same", [column(Kind.INT)], Kind.INT)
            return Choice(code, {reader.memory.words.code(value): value for value in values} or None)
        case Fixed(kind, parts, names):
            values = [loaded(reader, part, columns, (where, place)) for place, part in enumerate(parts)]
            if names is not None:
                return Piece(kind, reader.path.guard, dict(zip(names, map(reader.slot, values), strict=True)))
            return tuple.__new__(kind, values) if issubclass(kind, tuple) else reader.box(kind, filled(values))
    entries = tuple(
        (column(Kind.BOOL), loaded(reader, form.part, columns, (where, -1))) for _ in range(_room(form, where))
    )
    reader.follows.update((later[0], earlier[0]) for earlier, later in zip(entries, entries[1:], strict=False))
    return reader.box(form.kind, entries)


def _blank(reader: Reader, form: Any, where: Any) -> tuple[Any, ...]:
    """The columns of a place that holds nothing."""
    match form:
        case Number(kind, length):
            zero = False if kind is Kind.BOOL else 0
            return (reader.block(reader.box(list, filled([zero] * length))) if length else zero,)
        case Word(options):
            return () if options and len(options) == 1 else (0,)
        case Fixed(_, parts):
            return tuple(leaf for place, part in enumerate(parts) for leaf in _blank(reader, part, (where, place)))
    return (False, *_blank(reader, form.part, (where, -1))) * _room(form, where)


def stored(reader: Reader, form: Any, value: Any, where: Any) -> tuple[Any, ...]:
    """A number or a node for each column."""
    value = _own(reader, value)
    if type(form) is Word:
        return () if form.options and len(form.options) == 1 else (reader.word(value),)
    if type(value) is Choice:
        return reader.cases(value, lambda option: stored(reader, form, option, where))
    if type(form) is Number:
        return (reader.block(value) if form.length else value,)
    if type(form) is Fixed:
        values = (
            [reader.read(value.slots[name]) for name in form.names]
            if form.names
            else [v for _, v in reader.entries(value)]
        )
        parts = enumerate(zip(form.parts, values, strict=True))
        return tuple(leaf for place, (part, item) in parts for leaf in stored(reader, part, item, (where, place)))
    entries, room, blank = (
        reader.packed(reader.entries(value)),
        _room(form, where),
        _blank(reader, form.part, (where, -1)),
    )
    leaves: list[Any] = []
    for there, item in entries[:room]:
        held = reader.either(there, lambda: stored(reader, form.part, item, (where, -1)), lambda: blank)  # noqa: B023
        leaves += [there, *held]
    leaves += (False, *blank) * (room - len(entries))
    if len(entries) <= room:
        return tuple(leaves)
    # A list that no measure needs may outgrow its room unseen.
    limit = reader.graph.emit("limit", [entries[room][0]], Kind.BOOL, Escape(reader.place, "", ("room", where), room))
    return tuple(
        reader.graph.emit("same", [node, limit], node.kind, length=node.length)
        for node in map(reader.graph.node, leaves)
    )
