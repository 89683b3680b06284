"""The simulating driver: runs the rules on arrays, a row per trial."""

from collections.abc import Callable, Iterator

import numpy as np

from simkit.dice import Die, Recipe
from simkit.engine.program import Program, Snapshot, joined
from simkit.engine.shelf import shelved
from simkit.engine.streams import Trials, stream_key
from simkit.model import Array, Roll
from simkit.model.state import arrays, lines, transformed


class Uses:
    """How often each row has rolled each label in this phase.

    It is counted per row, so that a rule which skips a roll when no trial needs it cannot shift another trial's dice.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._first: dict[str, Array | None] = {}
        self._counts: dict[str, Array] = {}

    def next(self, label: str, rows: Array | None) -> Array | int:
        """The number of earlier uses by these rows; a plain number when they all agree."""
        if label not in self._first:
            self._first[label] = rows
            return 0
        if label not in self._counts:
            self._counts[label] = np.zeros(self._size, np.int32)
            self._counts[label][_all_if_none(self._first[label])] = 1
        earlier = self._counts[label][_all_if_none(rows)].copy()
        self._counts[label][_all_if_none(rows)] = earlier + 1
        return int(earlier[0]) if earlier.min() == earlier.max() else earlier


def _all_if_none(rows: Array | None) -> Array | slice:
    return slice(None) if rows is None else rows


class Draw(Roll):
    """Draws each row's result from the die's table."""

    def __init__(self, trials: Trials, whole: type[np.integer], seed: int, turn: int, phase: str) -> None:
        super().__init__(len(trials.numbers), whole)
        self._trials, self._address, self._uses = trials, (seed, turn, phase), Uses(self.size)

    def only(self, rows: Array) -> Draw:
        part = super().only(rows)
        part._trials = self._trials.only(rows)
        return part

    def results(self, label: str, die: Die | Recipe, kind: type[np.generic]) -> Callable[[str], Array]:
        shelf, place = shelved(die, self.size)
        use = self._uses.next(label, self.rows)
        if isinstance(use, int):
            return shelf.draw(place, self._trials, stream_key(*self._address, label, use), kind)
        groups = []
        for count in np.unique(use).tolist():
            rows = np.flatnonzero(use == count)
            theirs = place if isinstance(place, int) else place[rows]
            key = stream_key(*self._address, label, count)
            groups.append((rows, shelf.draw(theirs, self._trials.only(rows), key, kind)))

        def look_up(part: str) -> Array:
            values = np.empty(self.size, kind)
            for rows, drawn in groups:
                values[rows] = drawn(part)
            return values

        return look_up


def play(program: Program, seed: int, trials: Trials, point: Array, every_turn: bool = False) -> Iterator[Snapshot]:
    """Play these trials to their ends, which come last. With `every_turn`, those still in play come first.

    A snapshot of trials in play shares their arrays, so read it before asking for the next.
    """
    state, game, ended = program.start(point), program.at(point), []
    for turn in range(program.last_turn + 1):
        done = program.done(game, state, len(point))
        if turn == program.last_turn:
            unfinished = ~done & program.open_ended
            ended.append(Snapshot(arrays(state), point, np.full(len(point), turn), unfinished, trial=trials.numbers))
            break
        if done.any():
            rows = done.nonzero()[0]
            turns, finished = np.full(len(rows), turn), np.zeros(len(rows), bool)
            ended.append(Snapshot(arrays(state.only(rows)), point[rows], turns, finished, trial=trials.numbers[rows]))
            if len(rows) == len(point):
                break
            close_gaps = _gap_closer(done, rows)
            state, point = transformed(state, close_gaps), close_gaps(point)
            trials = Trials(close_gaps(trials.numbers), trials.span)
            game = program.at(point)
        if every_turn:
            yield Snapshot(arrays(state), point, np.full(len(point), turn), np.zeros(len(point), bool), over=False)
        for index, name in enumerate(program.phase_names):
            state = program.play_phase(game, index, state, Draw(trials, program.whole, seed, turn, name))
    yield joined(ended)


def _gap_closer(done: Array, rows: Array) -> Callable[[Array], Array]:
    """Drops the finished rows of an array by moving the last live ones into their places: a cost per ending."""
    left = len(done) - len(rows)
    gaps, movers = rows[: rows.searchsorted(left)], (~done[left:]).nonzero()[0] + left

    def close(array: Array) -> Array:
        kept = array[..., :left].copy()  # contiguous, which every later operation likes
        for line, values in zip(lines(kept), lines(array.take(movers, axis=-1)), strict=True):
            line[gaps] = values
        return kept

    return close
