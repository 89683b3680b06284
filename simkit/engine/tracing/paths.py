"""Following both sides of a branch, and joining what they did."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NoReturn

from simkit.engine.graph import Graph, Guard, Kind, Node, Place, kind_of
from simkit.engine.memory import HINTS, Memory
from simkit.engine.tracing.values import SHARED, Choice, Entries, Slot, Unreadable, are_alike_tuples, is_real, like
from simkit.errors import RuleError
from simkit.plain.copies import Same, frozen, thawed

RAISES = "it raises"


class Ended(BaseException):  # noqa: N818
    """No trial goes on from here: all have returned, left the loop or escaped."""


@dataclass(frozen=True)
class Escape:
    """Trials that get here leave the arrays. With a `hint` to widen, they only show that it was too narrow."""

    place: Place
    why: str = ""
    hint: Any = None
    had: int = 0


@dataclass(slots=True)
class Path:
    guard: Guard
    written: dict[Slot, Any]
    facts: dict[Node, bool]


type Arrival = tuple[Path, Any]


class Paths:
    """`path` is the one being followed."""

    def __init__(self, memory: Memory) -> None:
        self.graph, self.memory = Graph(), memory
        self.path = Path(self.graph.root, {}, {})
        self.place = Place("", 0)
        self.guesses: list[Node] = []

    def follow(self, path: Path) -> None:
        self.path, self.graph.guard = path, path.guard

    def slot(self, value: Any) -> Slot:
        return Slot(value, self.path.guard)

    def read(self, slot: Slot) -> Any:
        return self.path.written.get(slot, slot.value)

    def write(self, slot: Slot, value: Any) -> None:
        if slot.born is None:
            raise Unreadable(SHARED)
        if slot.born is self.path.guard and slot not in self.path.written:
            slot.value = value  # no other path can see it
        else:
            self.path.written[slot] = value

    def decided(self, condition: Any) -> Any:
        """The condition, as a plain yes or no if this path has already tested it."""
        if type(condition) is not Node:
            return condition
        if condition.op == "not":
            return not self.path.facts[condition.args[0]] if condition.args[0] in self.path.facts else condition
        return self.path.facts.get(condition, condition)

    def narrowed(self, value: Any) -> Any:
        """A choice without the options that this path has ruled out."""
        if type(value) is not Choice or not value.options or not self.path.facts:
            return value
        facts = {key: self.path.facts.get(self.graph.test_for(value.code, key)) for key in value.options}
        left = [key for key, holds in facts.items() if holds] or [key for key, holds in facts.items() if holds is None]
        if len(left) == 1:
            return value.options[left[0]]
        return Choice(value.code, {key: value.options[key] for key in left}) if 0 < len(left) < len(facts) else value

    def fork(self, condition: Node) -> tuple[Path, Path]:
        path, opposite = self.path, self.graph.negated(condition)
        tested, holds = (opposite, False) if condition.op == "not" else (condition, True)
        path.guard.branches = 2
        return (
            Path(Guard(path.guard, condition), path.written.copy(), {**path.facts, tested: holds}),
            Path(Guard(path.guard, opposite), path.written, {**path.facts, tested: not holds}),
        )

    def escape(self, why: str = "", hint: Any = None, had: int = 0) -> NoReturn:
        self.escape_if(True, why, hint, had)
        raise AssertionError

    def escape_if(self, condition: Any, why: str = "", hint: Any = None, had: int = 0, *values: Any) -> None:
        """With no `why` and no `hint`, it is an error that plain Python will report."""
        if (condition := self.decided(condition)) is not False:
            self.graph.emit("escape", (condition, *values), Kind.BOOL, Escape(self.place, why, hint, had))
        if condition is True:
            _close(self.path.guard, None)
            raise Ended

    def attempt(self, action: Callable[[], Any]) -> list[Arrival]:
        """The path and the result after this action, if any trial gets through it."""
        try:
            try:
                result = action()
                return [(self.path, result)]
            except Unreadable as unreadable:
                self.escape(str(unreadable))
            except Exception as error:
                if isinstance(error, RuleError):
                    raise
                # The fault may lie in a wrong guess at what a call gives, which only making the call can show.
                guesses = [node for node in self.guesses if self.path.guard.is_within(node.guard)]
                self.escape_if(True, f"{RAISES} {type(error).__name__}: {error}", None, 0, *guesses)
                raise
        except Ended:
            return []

    def either(self, condition: Any, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
        if type(condition := self.decided(condition)) is not Node:
            return yes() if condition else no()
        arrivals, place = [], self.place
        for path, action in zip(self.fork(condition), (yes, no), strict=True):
            self.follow(path)
            arrivals += self.attempt(action)
            self.place = place
        return self.join(arrivals)

    def cases(self, value: Any, action: Callable[[Any], Any]) -> Any:
        """`action` on each value that a node or a choice can have."""
        code = value.code if type(value) is Choice else value
        options = value.options if type(value) is Choice else None
        if options is None:
            hint = ("cases", self.place, type(value) is Choice)
            seen = [thawed(key) for key in HINTS.get(hint, ())]
            if code.kind in (Kind.WHOLE, Kind.NUMBER):
                raise Unreadable("it needs to know a value whose type differs between trials")
            seen = [item for item in seen if type(value) is Choice or kind_of(item) is code.kind]
            options = {self.memory.words.code(item) if type(value) is Choice else item: item for item in seen}
            known = reduce(self.graph.any_of, [self.graph.arithmetic("eq", code, key) for key in options], False)
            self.escape_if(self.graph.negated(known), "", hint, 0, code)
        *first, (_, last) = options.items()
        arrivals, place = [], self.place
        for key, option in first:
            if (chosen := self.decided(self.graph.arithmetic("eq", code, key))) is True:
                last = option
                break
            if chosen is not False:
                yes, no = self.fork(chosen)
                self.follow(yes)
                arrivals += self.attempt(lambda: action(option))  # noqa: B023
                self.follow(no)
                self.place = place
        return self.join(arrivals + self.attempt(lambda: action(last)))

    def join(self, arrivals: Sequence[Arrival]) -> Any:
        """Go on along all these paths as one. The nearest kin join first, so that an inner loop stays inside."""
        if not arrivals:
            raise Ended
        levels: dict[int, list[tuple[Any, Arrival]]] = defaultdict(list)
        for arrival in arrivals:
            levels[arrival[0].guard.depth].append((arrival[0].guard, arrival))
        left, depth, joined = len(arrivals), max(levels), arrivals[0]
        while left > 1:
            here: dict[Guard, Arrival] = {}
            for guard, arrival in levels.pop(depth, ()):
                if guard in here:
                    joined, left = self._pair(guard, here[guard], arrival), left - 1
                    arrival = joined
                here[guard] = arrival
            depth -= 1
            levels[depth] += [(guard.parent, arrival) for guard, arrival in here.items()]
        path, value = joined
        while (parent := path.guard.parent) and parent.branches == 1 and not parent.leaked:
            path.guard, parent.branches = parent, 0  # the other side has escaped
        self.follow(path)
        return value

    def _pair(self, at: Guard, first: Arrival, second: Arrival) -> Arrival:
        (ours, our_value), (theirs, their_value) = first, second
        self.graph.guard = at
        chains = [_chain(path.guard, at) for path in (ours, theirs)]
        conditions = [reduce(self.graph.both, [guard.condition for guard in chain]) for chain in chains]
        top, other_top = chains[0][0].condition, chains[1][0].condition
        condition = top if self.graph.negated(top) is other_top else conditions[0]
        for path in (ours, theirs):
            _close(path.guard, at)
        guard = at
        if at.branches or at.leaked:
            guard, at.branches = Guard(at, self.graph.any_of(*conditions)), at.branches + 1
        written = {}
        for slot in ours.written | theirs.written:
            yes, no = ours.written.get(slot, slot.value), theirs.written.get(slot, slot.value)
            if yes is not no:
                yes = self._contents(condition, yes, no) if type(slot) is Content else self.select(condition, yes, no)
            if slot.born is guard:
                slot.value = yes
            else:
                written[slot] = yes
        facts = {node: holds for node, holds in ours.facts.items() if theirs.facts.get(node) is holds}
        return Path(guard, written, facts), self.select(condition, our_value, their_value)

    def select(self, condition: Any, yes: Any, no: Any) -> Any:
        """A value that is `yes` in the trials where the condition holds, and else `no`."""
        if yes is no or type(condition) is not Node:
            return no if condition is False else yes
        if kind_of(yes) is not None and kind_of(no) is not None:
            return self.graph.select(condition, yes, no)
        if are_alike_tuples((yes, no)):
            return like(yes, [self.select(condition, a, b) for a, b in zip(yes, no, strict=True)])
        (our_code, ours), (their_code, theirs) = self._options(yes), self._options(no)
        if ours is None or theirs is None:
            if all(map(is_real, (ours or theirs or {}).values())):
                return Choice(self.graph.select(condition, our_code, their_code), None)
            # Beside what is no word, the open choice becomes one option.
            key = self.memory.words.code(None, "open")
            our_code, ours = (key, {key: yes}) if ours is None else (our_code, ours)
            their_code, theirs = (key, {key: no}) if theirs is None else (their_code, theirs)
        options = ours | theirs
        for key in ours.keys() & theirs.keys():
            if not (is_real(ours[key]) and is_real(theirs[key])):
                options[key] = self.select(condition, ours[key], theirs[key])
        code = self.graph.select(condition, our_code, their_code)
        return Choice(code, options) if len(options) > 1 else next(iter(options.values()))

    def _options(self, value: Any) -> tuple[Any, dict[int, Any] | None]:
        if type(value) is Choice:
            return value.code, value.options
        if is_real(value):
            code = self.memory.words.code(value)
        else:
            shape = "number" if type(value) is Node else (type(value), len(value)) if isinstance(value, tuple) else None
            code = self.memory.words.code(None, ("option", shape or Same(value)))
        return code, {code: value}

    def _contents(self, condition: Node, yes: Any, no: Any) -> Any:
        if type(yes) is type(no) is Node and yes.length == no.length:
            return self.graph.select(condition, yes, no)
        ours, theirs = self.spelt_out(yes), self.spelt_out(no)
        ours += tuple((False, value) for _, value in theirs[len(ours) :])
        theirs += tuple((False, value) for _, value in ours[len(theirs) :])
        return tuple(
            a if a is b else (self.graph.select(condition, a[0], b[0]), self.select(condition, a[1], b[1]))
            for a, b in zip(ours, theirs, strict=True)
        )

    def spelt_out(self, content: Any) -> Entries:
        if type(content) is not Node:
            return content
        return tuple((True, self.graph.emit("item", (content, place), content.kind)) for place in range(content.length))


class Content(Slot):
    """A box's slot, whose entries are joined place by place."""

    __slots__ = ()


def _chain(guard: Any, outer: Guard) -> list[Guard]:
    chain = []
    while guard is not outer:
        chain.append(guard)
        guard = guard.parent
    return chain[::-1]


def _close(guard: Any, bound_for: Guard | None) -> None:
    """A path leaves its guard: for one further out, or by escaping."""
    closed = True
    while guard.parent and guard is not bound_for and (closed or bound_for):
        guard = guard.parent
        guard.branches -= closed
        closed = closed and not guard.branches
        guard.leaked |= bound_for is not None and guard is not bound_for


def same(first: Any, second: Any) -> bool:
    return first is second or frozen(first, share=True) == frozen(second, share=True)
