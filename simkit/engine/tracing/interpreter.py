"""Following a function's bytecode down every path."""

import dis
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from inspect import CO_GENERATOR, CO_VARARGS, CO_VARKEYWORDS
from types import CodeType
from typing import Any

from simkit.engine.graph import Guard, Node, Place
from simkit.engine.memory import FIRST_ROUNDS, HINTS
from simkit.engine.tracing.access import Access
from simkit.engine.tracing.lists import filled
from simkit.engine.tracing.paths import Arrival, Path
from simkit.engine.tracing.values import UNBOUND, Function, Generator, Slot
from simkit.plain.running import is_rule

_MOST_STEPS, _MOST_NODES = 3_000_000, 300_000


class TooLong(BaseException):  # noqa: N818
    """Reading the rules would take longer than playing them as they are."""


@dataclass(frozen=True)
class Listing:
    """A function's instructions. `order` gives each loop's head the place behind its last instruction."""

    steps: list[tuple[str, Any, Any, Place, bool]]
    order: dict[int, float]
    names: list[str]


@lru_cache(maxsize=4096)
def listing(code: CodeType, _file: str) -> Listing:
    found = list(dis.get_instructions(code))
    index = {step.offset: place for place, step in enumerate(found)}
    steps, ends, line = [], dict[int, float](), code.co_firstlineno
    for place, step in enumerate(found):
        line, target = step.line_number or line, None if step.jump_target is None else index[step.jump_target]
        steps.append(
            (
                step.opname,
                step.arg,
                step.argval if target is None else target,
                Place(code.co_filename, line, place),
                step.is_jump_target,
            )
        )
        if target is not None and target <= place:
            ends[target] = place + 0.5
    for head in sorted(ends, reverse=True):  # a loop ends no sooner than those that begin inside it
        ends[head] = max(end for inner, end in ends.items() if head <= inner < ends[head])
    return Listing(steps, ends, list(dict.fromkeys(code.co_varnames + code.co_cellvars)) + list(code.co_freevars))


@dataclass
class Frame:
    function: Function
    listing: Listing
    variables: list[Slot]
    place: Place | None  # a library function's faults and hints belong to the line that called it
    on_yield: Any
    returns: list[Arrival] = field(default_factory=list)


@dataclass
class Stretch:
    """A whole function, or one round of the `for` loop at `head`, whose stack is at least `depth` deep."""

    frame: Frame
    outer: Stretch | None = None
    head: int = -1
    depth: int = 0
    waiting: dict[tuple[float, int], list[Arrival]] = field(default_factory=dict)
    again: list[Arrival] = field(default_factory=list)
    rounds: dict[int, tuple[int, Guard]] = field(default_factory=dict)

    def send(self, path: Path, stack: Sequence[Any], target: int, backward: bool = False) -> None:
        if len(stack) < self.depth and self.outer:
            self.outer.send(path, stack, target, backward)
        elif backward and _is_head(self.frame.listing, target, self.head):
            self.again.append((path, None))
        else:
            order = self.frame.listing.order[target] if backward else target
            self.waiting.setdefault((order, -target), []).append((path, tuple(stack)))


def _is_head(listing: Listing, target: int, head: int) -> bool:
    return target <= head and all(step[0] == "EXTENDED_ARG" for step in listing.steps[target:head])


class Interpreter(Access):
    scope: Any = None
    """What tells this game from others that share its code, for hints."""
    _steps = 0
    _calls: tuple[tuple[CodeType, Guard], ...] = ()

    def execute(self, frame: Frame, name: str, argument: Any, value: Any, stack: list[Any]) -> None:
        """An instruction that only works on the stack."""
        raise NotImplementedError

    def check_rounds(self, key: Any, rounds: int) -> None:
        """A loop is read for as many rounds as any trial has needed so far."""
        hint = ("rounds", self.scope, self.place, key)
        if rounds > (had := HINTS.get(hint, FIRST_ROUNDS)):
            self.escape("", hint, had)

    def enter(self, function: Function, values: Sequence[Any], named: Mapping[str, Any]) -> Any:
        variables = self._arguments(function, values, named)
        if function.code.co_flags & CO_GENERATOR:
            return Generator(function, variables, self.slot(False), self.place)
        calls = self._calls
        self.check_rounds("calls", len({guard for code, guard in calls if code is function.code}))
        self._calls = (*calls, (function.code, self.path.guard))
        try:
            return self._run(function, variables, self.place, None)
        finally:
            self._calls = calls

    def resume(self, generator: Generator, body: Callable[[Any], Any]) -> None:
        if self.read(generator.started) is not False:
            self.escape("it goes on with an iterator that it has already begun")
        self.write(generator.started, True)
        self._run(generator.function, generator.variables, generator.place, body)

    def _arguments(self, function: Function, values: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
        code = function.code
        count, names = code.co_argcount, list(code.co_varnames)
        variables, keywords = dict(zip(names[:count], values, strict=False)), count + code.co_kwonlyargcount
        known = names[code.co_posonlyargcount : keywords]
        others = {name: value for name, value in named.items() if name not in known}
        if code.co_flags & CO_VARARGS:
            variables[names.pop(keywords)] = tuple(values[count:])
        elif len(values) > count:
            raise TypeError("too many arguments")
        if code.co_flags & CO_VARKEYWORDS:
            variables[names[keywords]] = self.box(dict, filled(others.items()))
        elif others or named.keys() & variables.keys():
            raise TypeError("an unexpected argument")
        variables |= {name: value for name, value in named.items() if name in known}
        defaults = dict(zip(reversed(names[:count]), reversed(function.defaults), strict=False))
        for name in names[:keywords]:
            if name not in variables:
                variables[name] = defaults[name] if name in defaults else function.named_defaults[name]
        return variables

    def _run(self, function: Function, variables: dict[str, Any], place: Place, on_yield: Any) -> Any:
        steps = listing(function.code, function.code.co_filename)
        own = steps.names[: len(steps.names) - len(function.closure)]
        slots = [self.slot(value) for value in (*(variables.get(name, UNBOUND) for name in own), *function.closure)]
        frame = Frame(function, steps, slots, None if is_rule(function.scope.get("__name__")) else place, on_yield)
        stretch, caller = Stretch(frame), self.place
        stretch.send(self.path, (), 0)
        self._drain(stretch)
        self.place = caller
        return self.join(frame.returns)

    def _drain(self, stretch: Stretch) -> None:
        while stretch.waiting:
            order, target = key = min(stretch.waiting)
            stack = list(self.join(stretch.waiting.pop(key)))
            self.attempt(lambda: self._block(stretch, -target, stack, order != -target))  # noqa: B023

    def _block(self, stretch: Stretch, index: int, stack: list[Any], is_next_round: bool) -> None:
        """Follow instructions up to the next jump, or the next place that another path may jump to."""
        frame, steps, first = stretch.frame, stretch.frame.listing.steps, index
        if index in frame.listing.order:
            rounds, guard = stretch.rounds.get(index, (0, None)) if is_next_round else (0, self.path.guard)
            stretch.rounds[index] = rounds + (guard is not self.path.guard), self.path.guard
            self.place = frame.place or steps[index][3]
            self.check_rounds(index, stretch.rounds[index][0])
        while True:
            name, argument, value, place, is_target = steps[index]
            if (is_target and index > first) or len(stack) < stretch.depth:
                return stretch.send(self.path, stack, index)
            self.place, self._steps, index = frame.place or place, self._steps + 1, index + 1
            if self._steps > _MOST_STEPS or len(self.graph.nodes) > _MOST_NODES:
                raise TooLong
            if name.startswith("POP_JUMP"):
                tested = stack.pop()
                holds = self.is_same(tested, None) if name.endswith("NONE") else self.truth(tested)
                yes, no = (value, index) if name in ("POP_JUMP_IF_TRUE", "POP_JUMP_IF_NONE") else (index, value)
                if type(holds := self.decided(holds)) is not Node:
                    return stretch.send(self.path, stack, yes if holds else no)
                for path, target in zip(self.fork(holds), (yes, no), strict=True):
                    stretch.send(path, stack, target)
                return None
            if name.startswith("JUMP"):
                return stretch.send(self.path, stack, value, value < index)
            if name == "RETURN_VALUE":
                for slot in frame.variables:
                    self.path.written.pop(slot, None)
                return frame.returns.append((self.path, stack.pop()))
            if name == "FOR_ITER":
                self.iterate(stack[-2], lambda item: self._round(stretch, index, [*stack, item]))  # noqa: B023
                return stretch.send(self.path, [*stack, None], value)
            if name == "SEND":
                self.iterate(stack[-3], frame.on_yield)
                return stretch.send(self.path, stack, value)
            self.execute(frame, name, argument, value, stack)

    def _round(self, outer: Stretch, index: int, stack: list[Any]) -> None:
        stretch = Stretch(outer.frame, outer, index - 1, len(stack) - 1)
        stretch.send(self.path, stack, index)
        self._drain(stretch)
        self.join(stretch.again)
