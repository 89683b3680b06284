"""Compound dice: a procedure of several rolls, which the engine solves once and then rolls as one die.

Results are whole numbers, ordered by the first part, then the second. Put first the part that matters most, so that
variants on shared dice stay close. The engine solves each distinct case of the values that the procedure reads.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, update_wrapper
from types import MethodType
from typing import Any

from simkit.dice.family import Recipe
from simkit.errors import InputError
from simkit.model.base import Game, Phase
from simkit.model.measure import Measure
from simkit.model.roll import Roll
from simkit.model.state import State
from simkit.plain.running import as_rule

type Ahead = Callable[..., Iterable[tuple[Any, ...]]]


class Compound:
    """Call it with arguments to get a die for `roll`. As a method, its rule gets `self` first."""

    def __init__(
        self, rule: Callable[..., Any], parts: tuple[str, ...], memory: Mapping[str, Any] | None = None
    ) -> None:
        update_wrapper(self, rule)
        self.rule, self.parts, self.memory, self.is_method = rule, parts, memory, False

    def __set_name__(self, owner: type, name: str) -> None:
        self.is_method = True

    def __get__(self, model: Any, owner: type | None = None) -> Any:
        return self if model is None else MethodType(self, model)

    def __call__(self, *arguments: Any) -> Recipe:
        return Recipe(self, arguments)

    def game(self, arguments: tuple[Any, ...]) -> Game:
        return _Procedure(self, arguments)

    def played(self, roll: Roll, arguments: tuple[Any, ...]) -> tuple[int, ...]:
        """Each part's value, from rolling the procedure's own dice."""
        own, arguments = arguments[: self.is_method], arguments[self.is_method :]
        if self.memory is None:
            return self._whole(as_rule(self.rule)(*own, roll, *arguments))
        s, totals = State(self.memory), tuple(0 for _ in self.parts)
        for _ in range(arguments[0]):
            results = self._whole(as_rule(self.rule)(*own, s, roll, *arguments[1:]))
            totals = tuple(total + result for total, result in zip(totals, results, strict=True))
        return totals

    def outcome(self, values: Sequence[int]) -> Any:
        return outcome(self.parts, values)

    def _whole(self, results: Any) -> tuple[int, ...]:
        values = tuple(results) if len(self.parts) > 1 else (results,)
        if len(values) != len(self.parts) or not all(isinstance(value, int) for value in values):
            raise InputError(f"{self.rule.__name__} must return a whole number for each of: {', '.join(self.parts)}.")
        return tuple(value + 0 for value in values)


class Subgame(Compound):
    ahead: Ahead | None = None

    def game(self, arguments: tuple[Any, ...]) -> Game:
        return as_rule(self.rule)(*arguments)


@cache
def outcome_type(parts: tuple[str, ...]) -> Any:
    return namedtuple("Outcome", parts, rename=True)


def outcome(parts: tuple[str, ...], values: Sequence[Any]) -> Any:
    """What `roll` returns for a die with these parts."""
    return outcome_type(parts)(*values) if len(parts) > 1 else values[0]


@dataclass(frozen=True)
class _Procedure:
    compound: Compound
    arguments: tuple[Any, ...]

    def start(self) -> Mapping[str, Any]:
        return {"parts": [0 for _ in self.compound.parts]}

    def phases(self) -> Sequence[Phase]:
        return (self.turn,)

    def turn(self, s: State, roll: Roll) -> None:
        s.parts = self.compound.played(roll, self.arguments)

    def done(self, s: State) -> bool:
        return False

    def turn_limit(self) -> int:
        return 1

    turn_cap = turn_limit

    def measures(self) -> Mapping[str, Measure]:
        return {part: Measure(part, lambda s, n=n: s.parts[n]) for n, part in enumerate(self.compound.parts)}  # type: ignore[misc]


def compound(*parts: str) -> Callable[[Callable[..., Any]], Compound]:
    """Decorate `rule(roll, *arguments)`, which returns a value for each of `parts`."""
    return lambda rule: Compound(rule, parts)


def series(*parts: str, **memory: Any) -> Callable[[Callable[..., Any]], Compound]:
    """Decorate `rule(s, roll, *arguments)`, one step of several whose `parts` add up. `memory` starts `s`.

    The die takes the number of steps before the rule's arguments.
    """
    return lambda rule: Compound(rule, parts, memory)


def subgame(*parts: str, ahead: Ahead | None = None) -> Callable[[Callable[..., Game]], Compound]:
    """Decorate a function that returns a whole model; `parts` are measures of it.

    `ahead(*arguments)` lists arguments that later turns will want, which differ in numbers only. Solving them in
    the same pass is much cheaper than one pass a turn.
    """

    def decorate(rule: Callable[..., Game]) -> Compound:
        die = Subgame(rule, parts)
        die.ahead = ahead
        return die

    return decorate
