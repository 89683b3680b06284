"""Compound dice: a procedure of several rolls, which the engine solves once and then rolls as one die.

Results are whole numbers, ordered by the first part, then the second. Put first the part that matters most, so that
variants on shared dice stay close. Arguments may be arrays; any other must be hashable. The engine solves each
distinct set of arguments, so pass only what the procedure needs.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import update_wrapper
from typing import Any

from simkit.dice.family import Recipe, plain
from simkit.model.base import Game, Phase
from simkit.model.measure import Measure
from simkit.model.roll import Roll
from simkit.model.state import State, Tally

Ahead = Callable[..., Iterable[tuple[Any, ...]]]


class Compound:
    """Call it with arguments to get a die for `roll`. `rule` is the function as written."""

    def __init__(
        self, rule: Callable[..., Any], parts: tuple[str, ...], build: Callable[..., Game], ahead: Ahead | None = None
    ) -> None:
        update_wrapper(self, rule)
        self.rule, self.parts, self.build, self.ahead = rule, parts, build, ahead

    def __call__(self, *arguments: Any) -> Recipe:
        return Recipe(self, tuple(map(plain, arguments)))


@dataclass(frozen=True)
class _Procedure:
    step: Callable[[State, Roll], Any]
    parts: tuple[str, ...]
    steps: int
    memory: Mapping[str, Any]

    def start(self) -> Mapping[str, Any]:
        return {**self.memory, **dict.fromkeys(self.parts, Tally())}

    def phases(self) -> Sequence[Phase]:
        return (self._add_step,)

    def _add_step(self, s: State, roll: Roll) -> None:
        results = self.step(s, roll)
        s.add(**dict(zip(self.parts, results if len(self.parts) > 1 else [results], strict=True)))

    def done(self, s: State) -> bool:
        return False

    def turn_limit(self) -> int:
        return self.steps

    turn_cap = turn_limit

    def largest(self) -> None:
        return None

    def measures(self) -> Mapping[str, Measure]:
        return {part: Measure(part) for part in self.parts}


def compound(*parts: str) -> Callable[[Callable[..., Any]], Compound]:
    """Decorate `rule(roll, *arguments)`, which returns a value for each of `parts`."""

    def decorate(rule: Callable[..., Any]) -> Compound:
        return Compound(rule, parts, lambda *args: _Procedure(lambda s, roll: rule(roll, *args), parts, 1, {}))

    return decorate


def series(*parts: str, **memory: Any) -> Callable[[Callable[..., Any]], Compound]:
    """Decorate `rule(s, roll, *arguments)`, one step of several whose `parts` add up. `memory` starts `s`.

    The die takes the number of steps, a plain number, before the rule's arguments.
    """

    def decorate(rule: Callable[..., Any]) -> Compound:
        def build(steps: int, *arguments: Any) -> Game:
            return _Procedure(lambda s, roll: rule(s, roll, *arguments), parts, steps, memory)

        return Compound(rule, parts, build)

    return decorate


def subgame(*parts: str, ahead: Ahead | None = None) -> Callable[[Callable[..., Game]], Compound]:
    """Decorate a function that returns a whole model (see `Model.with_rows`); `parts` are measures of it.

    `ahead(*arguments)` lists arguments that later turns will want, which differ in numbers only. Solving them in
    the same pass is much cheaper than one pass a turn.
    """
    return lambda build: Compound(build, parts, build, ahead)
