"""Lists whose length and contents differ between trials. Most of their methods are plain Python, in `library`."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from simkit.engine.graph import Kind, Node, kind_of
from simkit.engine.memory import Memory
from simkit.engine.tracing.paths import Content, Escape, Paths
from simkit.engine.tracing.values import SHARED, Box, Choice, Entries, Unreadable, are_alike_tuples, is_real, like

_FEW = 3


def is_full(entries: Entries) -> bool:
    return all(there is True for there, _ in entries)


def filled(values: Iterable[Any]) -> Entries:
    return tuple((True, value) for value in values)


class Lists(Paths):
    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self.follows: set[tuple[Node, Any]] = set()
        """Pairs of conditions of which the first holds only where the second does."""

    def box(self, kind: type, content: Any = ()) -> Box:
        return Box(kind, Content(content, self.path.guard))

    def entries(self, values: Any) -> Entries:
        """Of a box or a real sequence, without those that this path knows to be absent."""
        if type(values) is not Box:
            return filled(values.tolist() if isinstance(values, np.ndarray) and values.ndim == 1 else values)
        entries = self.spelt_out(self.read(values.content))
        if is_full(entries):
            return entries
        return tuple((there, value) for known, value in entries if (there := self.decided(known)) is not False)

    def length(self, box: Box) -> Any:
        content = self.read(box.content)
        return content.length if type(content) is Node else self._count(self.entries(box))

    def _count(self, entries: Entries) -> Any:
        varying = [there for there, _ in entries if there is not True]
        return reduce(
            lambda total, there: self.graph.arithmetic("add", total, there), varying, len(entries) - len(varying)
        )

    def append(self, box: Box, value: Any) -> None:
        if type(box) is not Box:
            raise Unreadable(SHARED)
        self.write(box.content, (*self.spelt_out(self.read(box.content)), (True, value)))

    def packed(self, entries: Entries) -> Entries:
        """The same list with no gaps: each entry is at its index, and there only where the one before is."""
        graph, packed = self.graph, list[tuple[Any, Any]]()
        for there, value in entries:
            before = packed[-1][0] if packed else True
            if before is not True and (there, before) not in self.follows:
                before = True
                for place, (taken, held) in enumerate(packed):
                    packed[place] = graph.any_of(taken, graph.both(before, there)), self.select(taken, held, value)
                    before = taken
                there = graph.both(before, there)
                marks = [*(mark for mark, _ in packed), there]
                self.follows.update(zip(marks[1:], marks, strict=False))
            packed.append((there, value))
        return tuple(packed)

    def _place(self, index: Any, length: Any) -> Any:
        """The index from the front. Trials in which it is out of range escape."""
        if kind_of(index) is None or kind_of(index) > Kind.INT:  # type: ignore[operator]
            raise TypeError("an index is a whole number")
        if type(index) is Node or (type(length) is Node and index < 0):
            return self.graph.emit("index", [index, length], Kind.INT, Escape(self.place))
        self.escape_if(self.graph.arithmetic("ge", index if index >= 0 else -1 - index, length))
        return index + 0 if index >= 0 else index + length

    def item(self, values: Any, index: Any) -> Any:
        content = self.read(values.content) if type(values) is Box else None
        if type(content) is Node:
            return self.graph.emit("item", (content, self._place(index, content.length)), content.kind)
        entries = self.packed(self.entries(values))
        index = self._place(index, self._count(entries))
        return self.pick(index, [value for _, value in entries])

    def pick(self, index: Any, values: Sequence[Any]) -> Any:
        """The value at each trial's index, which is in range."""
        if type(index) is not Node:
            return values[index]
        kinds = {kind_of(value) for value in values}
        if len(values) > _FEW and all(map(is_real, values)):
            if None not in kinds:
                return self.graph.emit("table", (index,), reduce(Kind.either, kinds), tuple(values))  # type: ignore[arg-type]
            if are_alike_tuples(values):
                return like(values[0], [self.pick(index, part) for part in zip(*values, strict=True)])
            codes = tuple(map(self.memory.words.code, values))
            if len(set(codes)) > 1:
                return Choice(
                    self.graph.emit("table", (index,), Kind.INT, codes), dict(zip(codes, values, strict=True))
                )
        picked = values[-1]
        for place in reversed(range(len(values) - 1)):
            picked = self.select(self.graph.arithmetic("eq", index, place), values[place], picked)
        return picked

    def put(self, box: Box, index: Any, value: Any) -> None:
        content, kind = self.read(box.content), kind_of(value)
        if type(content) is Node and kind is not None:
            parts = content, self._place(index, content.length), value
            self.write(box.content, self.graph.emit("put", parts, content.kind.either(kind), length=content.length))
            return
        entries = self.packed(self.entries(box))
        index = self._place(index, self._count(entries))
        changed = [
            (there, self.select(self.graph.arithmetic("eq", index, place), value, held))
            for place, (there, held) in enumerate(entries)
        ]
        self.write(box.content, tuple(changed))

    def block(self, box: Any) -> Node:
        """A list of numbers as one node."""
        content = self.read(box.content) if type(box) is Box else None
        if type(content) is Node:
            return content
        entries = self.entries(box)
        kinds: Any = [kind_of(value) for _, value in entries]
        if not entries or not is_full(entries) or None in kinds:
            raise Unreadable("a batched method takes numbers, and lists of a fixed length")
        values = [value for _, value in entries]
        whole = values[0].args[0] if type(values[0]) is Node and values[0].op == "item" else None
        if whole is not None and whole.length == len(values):
            parts = [(whole, self.graph.node(place)) for place in range(len(values))]
            if all(type(v) is Node and v.op == "item" and v.args == p for v, p in zip(values, parts, strict=True)):
                return whole
        return self.graph.emit("stack", values, reduce(Kind.either, kinds), length=len(values))

    def sorted_numbers(self, entries: Entries, reverse: bool) -> Entries | None:
        """None unless all are whole numbers, of which equal ones cannot be told apart."""
        if any(kind_of(value) is not Kind.INT for _, value in entries):
            return None
        first, second = ("max", "min") if reverse else ("min", "max")
        packed = self.packed(entries)
        values = [value for _, value in packed]
        for top, (there, _) in enumerate(packed):
            moved = values[: top + 1]
            for place in reversed(range(top)):
                pair = moved[place], moved[place + 1]
                moved[place : place + 2] = self.graph.arithmetic(first, *pair), self.graph.arithmetic(second, *pair)
            values[:top] = [self.graph.select(there, new, old) for new, old in zip(moved, values[:top], strict=False)]
            values[top] = moved[top]
        return tuple((there, value) for (there, _), value in zip(packed, values, strict=True))
