"""The slow way: the plain driver, called once for each distinct position and run of dice."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simkit.engine.dice_tables import Faces
from simkit.engine.grouping import distinct_rows
from simkit.engine.kernels import Column, measured, spread
from simkit.engine.memory import HINTS, Memory, learn
from simkit.engine.outcomes import NEGLIGIBLE, Budget, Outcomes, grouped
from simkit.engine.running import Rows
from simkit.engine.streams import stream_key
from simkit.engine.trial import DrawnRoll, PlainRoll, Referee
from simkit.errors import InputError
from simkit.model import Array, Game
from simkit.model.state import ReadsTurns

_TURN_WORK, _ROLL_WORK = 8000, 800


@dataclass(slots=True)
class _Fork:
    """A roll, and by face what follows it: another fork's number, or -1 less the position at the turn's end."""

    address: tuple[str, int, Faces]
    next: dict[int, int] = field(default_factory=dict)


class _Recorded(DrawnRoll):
    def __init__(self, *address: Any) -> None:
        super().__init__(*address)
        self.faces: list[tuple[tuple[str, int, Faces], int]] = []

    def face(self, label: str, use: int, faces: Faces) -> int:
        self.faces.append(((label, use, faces), face := super().face(label, use, faces)))
        return face


class _Negligible(BaseException):  # noqa: N818
    pass


class _Counted(PlainRoll):
    """Plays the given faces and then each die's first, noting the others for later."""

    def __init__(self, memory: Memory, given: list[int], later: list[list[int]], budget: Budget) -> None:
        super().__init__(memory)
        self._given, self._later, self._budget, self._made = given, later, budget, 0
        self.chance, self.folded = 1.0, False

    def face(self, label: str, use: int, faces: Faces) -> int:
        if self._made == len(self._given):
            self._budget.spend(len(faces.chances) * _TURN_WORK)
            self._later += [[*self._given, face] for face in range(1, len(faces.chances))]
            self._given.append(0)
        self._budget.spend(_ROLL_WORK)
        face, self._made = self._given[self._made], self._made + 1
        self.chance, self.folded = self.chance * faces.chances[face], self.folded or faces.folded
        if self.chance < NEGLIGIBLE:
            raise _Negligible
        return face


class PlainMachine:
    """Its one column numbers the positions. They hold the turns played only if a rule reads them."""

    carried: Sequence[int] = ()
    fractions = (False,)
    row_bytes = 1024  # as Python objects

    def __init__(self, game: Game, memory: Memory, names: Sequence[str]) -> None:
        self._referee, self._memory, self._names = Referee(game, memory), memory, names
        self._hint = ("reads turns", type(game))
        self._positions: list[tuple[Hashable, int | None]] = []
        self._numbers: dict[Any, int] = {}
        self._forks: list[_Fork] = []
        self._first: dict[int, int] = {}
        self._done: dict[int, bool] = {}
        self._number(self._referee.start(), 0 if HINTS.get(self._hint) else None)

    def _number(self, position: Hashable, played: int | None) -> int:
        if (number := self._numbers.setdefault((position, played), len(self._positions))) == len(self._positions):
            self._positions.append((position, played))
        return number

    def _turn(self, number: int, roll: PlainRoll) -> int:
        position, played = self._positions[number]
        try:
            return self._number(self._referee.turn(position, played, roll), None if played is None else played + 1)
        except ReadsTurns:
            raise learn(self._hint, True) from None

    def start(self, point: Array) -> list[Column]:
        return [(0, 0, 0)]

    def done(self, columns: Sequence[Column], size: int, numbers: Any = None) -> Array:
        which, one = grouped([position := spread(columns[0], size)], size)
        for number, row in zip(position.take(one).tolist(), one.tolist(), strict=True):
            if number not in self._done:
                self._referee.trial = None if numbers is None else int(numbers[row])
                try:
                    self._done[number] = self._referee.is_done(*self._positions[number])
                except ReadsTurns:
                    raise learn(self._hint, True) from None
        return np.array([self._done[number] for number in position.take(one).tolist()]).take(which)

    def turn(self, columns: Sequence[Column], rows: Rows, numbers: Any) -> list[Column]:
        position, thrower = spread(columns[0], rows.size), rows.dice

        def follow(cases: Sequence[Array], going: Array, find: Any) -> Array:
            which, one = grouped(cases, len(going))
            lines = list(zip(*(case.take(one).tolist() for case in cases), strict=True))
            for line, row in zip(lines, going.take(one).tolist(), strict=True):
                if find(*line) is None:
                    self._record(
                        int(position[row]), _Recorded(self._memory, thrower.seed, int(numbers[row]), thrower.turn)
                    )
            return np.array([find(*line) for line in lines]).take(which)

        at = follow([position], np.arange(rows.size), self._first.get)
        while len(going := (at >= 0).nonzero()[0]):
            (forks,), which = distinct_rows([at.take(going)])
            kinds: dict[Any, int] = {}
            kind = np.array([kinds.setdefault(self._forks[fork].address, len(kinds)) for fork in forks.tolist()]).take(
                which
            )
            face, order = np.empty(len(going), np.intp), kind.argsort(kind="stable")
            for (label, use, faces), these in zip(kinds, np.split(order, np.bincount(kind).cumsum()[:-1]), strict=True):
                trials, key = thrower.trials.only(going.take(these)), stream_key(thrower.seed, thrower.turn, label)
                uniform = trials.uniforms(key, use, trials.bits(key, use), np.arange(len(these)))
                face[these] = faces.upper.searchsorted(uniform, side="right")
            at[going] = follow([at.take(going), face], going, lambda fork, face: self._forks[fork].next.get(face))
        return [measured(-1 - at)]

    def _record(self, number: int, roll: _Recorded) -> None:
        self._referee.trial = roll.trial
        end, links, key = self._turn(number, roll), self._first, number
        for address, face in roll.faces:
            if key not in links:
                links[key] = len(self._forks)
                self._forks.append(_Fork(address))
            if links[key] < 0:
                break
            links, key = self._forks[links[key]].next, face
        else:
            if links.setdefault(key, -1 - end) < 0:
                return
        raise InputError(
            f"{type(self._referee.game).__name__} plays differently from the same position with the same dice. "
            "Keep all that changes in s, and take all chance from roll."
        )

    def outcomes(self, columns: Sequence[Column], size: int, budget: Budget) -> Outcomes:
        found: dict[tuple[int, int], float] = defaultdict(float)
        cut = np.zeros(size, bool)
        for origin, number in enumerate(spread(columns[0], size).tolist()):
            later: list[list[int]] = [[]]
            while later:
                roll = _Counted(self._memory, later.pop(), later, budget)
                budget.spend(_TURN_WORK / 8)
                try:
                    end = self._turn(number, roll)
                    found[origin, end] += roll.chance
                    cut[origin] |= roll.folded
                except _Negligible:
                    cut[origin] = True
        origins, ends = np.array(list(found)).T
        return Outcomes(origins, np.array(list(found.values())), [measured(ends)], cut)

    def read(self, columns: Sequence[Column], point: Array, turns: Array, numbers: Any = None) -> dict[str, Array]:
        which, one = grouped([position := spread(columns[0], len(point)), turns], len(point))
        lines = []
        for row in one.tolist():
            self._referee.trial = None if numbers is None else int(numbers[row])
            lines.append(self._referee.measured(self._names, self._positions[position[row]][0], int(turns[row])))
        found = zip(self._names, zip(*lines, strict=True), strict=True)
        return {
            name: np.array(values, float if max(map(abs, values)) >= 2**63 else None).take(which)
            for name, values in found
        }
