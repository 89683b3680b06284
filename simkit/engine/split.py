"""Every way that one phase can go: each roll splits a row by its results, and the phase is replayed on the new rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simkit.dice import Die, Recipe
from simkit.engine.grouping import runs
from simkit.engine.play import Uses
from simkit.engine.program import Program
from simkit.engine.shelf import Shelf, shelved
from simkit.errors import TooLarge
from simkit.model import Array, Roll, State

_MOST_BYTES = 40_000_000
_MOST_ROLLS = 64
_REPLAY_WORK = 4000


class Budget:
    """Work that may still be done, in units of about 10 ns. Unlike time, it gives every machine one verdict."""

    def __init__(self, work: float) -> None:
        self.left = work

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise TooLarge("it has too many distinct positions")


class Overflow(TooLarge):
    """These rows have too many outcomes to hold at once. Fewer at a time may fit."""


@dataclass
class Stage:
    """One roll. Each row after it has the row it came from, and the upper end of its share of that row's luck."""

    label: str
    use: Array | int
    parent: Array
    upper: Array


@dataclass
class Leaves:
    """A row for each way the phase can go: the row it started as, its chance from there, and the state it ends in."""

    origin: Array
    chance: Array
    state: State
    stages: list[Stage]
    folded: Array  # by starting row: whether it rolled a die with a folded tail


class _Unanswered(BaseException):
    """Stops a replay at the first new roll. Not an Exception, so that a rule's own handlers let it pass."""

    def __init__(self, label: str, use: Array | int, rows: Array | None, shelf: Shelf, place: Array | int) -> None:
        self.label, self.use, self.rows, self.shelf, self.place = label, use, rows, shelf, place


class _Replay(Roll):
    def __init__(self, size: int, whole: type[np.integer], answers: list[tuple[Shelf, Array]]) -> None:
        super().__init__(size, whole)
        self._answers, self._uses = iter(answers), Uses(size)

    def results(self, label: str, die: Die | Recipe, kind: type[np.generic]) -> Callable[[str], Array]:
        use = self._uses.next(label, self.rows)
        answer = next(self._answers, None)
        if answer is None:
            raise _Unanswered(label, use, self.rows, *shelved(die, self.size))
        shelf, faces = answer[0], answer[1] if self.rows is None else answer[1].take(self.rows)
        return lambda part: shelf.values(part, kind).take(faces)


def split(program: Program, phase: int, state: State, point: Array, budget: Budget) -> Leaves:
    origin, chance, folded = np.arange(len(point)), np.ones(len(point)), np.zeros(len(point), bool)
    answers: list[tuple[Shelf, Array]] = []
    stages: list[Stage] = []
    while len(stages) <= _MOST_ROLLS:
        budget.spend(_REPLAY_WORK + len(origin) * (8 + program.row_bytes // 16))
        try:
            roll = _Replay(len(origin), program.whole, answers)
            ended = program.play_phase(program.at(point.take(origin)), phase, state.only(origin), roll)
        except _Unanswered as asked:
            shelf, rows = asked.shelf, slice(None) if asked.rows is None else asked.rows
            first, count, rolls = np.zeros_like(origin), np.ones_like(origin), np.zeros(len(origin), bool)
            first[rows], count[rows], rolls[rows] = shelf.first[asked.place], shelf.count[asked.place], True
            folded[origin[rows][np.broadcast_to(shelf.folded[asked.place], len(origin[rows]))]] = True
            if int(count.sum()) * (program.row_bytes + 8 * len(stages) + 32) > _MOST_BYTES:
                raise Overflow("one of its phases can go too many ways") from None
            parent, face = runs(first, count)
            share, upper = shelf.chances.take(face), shelf.upper.take(face)
            if asked.rows is not None:
                idle = ~rolls.take(parent)
                share[idle] = upper[idle] = 1.0
            origin, chance = origin.take(parent), chance.take(parent) * share
            answers = [(earlier, faces.take(parent)) for earlier, faces in answers] + [(shelf, face)]
            stages.append(Stage(asked.label, asked.use, parent, upper))
        else:
            return Leaves(origin, chance, ended, stages, folded)
    raise TooLarge(f"one of its phases rolls more than {_MOST_ROLLS} times")
