"""A few games with loaded dice, which show what the results that a sample has not seen would be worth.

Each draw is, with some chance, replaced by a face picked evenly or by an end of the die. A game's weight makes up for
that, so the weighted games estimate the true chances however rare (importance sampling). They only widen intervals.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simkit.engine.counts import POINT, Counts, Group, measures_in, never_as_infinity
from simkit.engine.dice_tables import DiceRow
from simkit.engine.kernels import Column, Escaped
from simkit.engine.play import Play
from simkit.engine.program import Program
from simkit.engine.running import Rows
from simkit.engine.streams import Trials, stream_key
from simkit.engine.throwing import Thrower
from simkit.model import Array

RARE = "#rare"
"""Leads a group whose counts are these games. Weights are chances."""
_GAMES = 192
_LOADS = np.array([0.5, 0.1, 0.02])  # a short game needs a heavy load, and a long one a light one
_MOST_ROWS = 1 << 16


class _Tagged(Trials):
    """Trials that know their row in the batch."""

    def __init__(self, trials: Trials, row: Array) -> None:
        vars(self).update(vars(trials), row=row)

    def changed(self, change: Any) -> Trials:
        return _Tagged(super().changed(change), change(vars(self)["row"]))

    def only(self, rows: Array) -> Trials:
        return self.changed(lambda array: array.take(rows))


@dataclass(frozen=True)
class _Loaded(Thrower):
    weight: Array

    def draw(self, row: DiceRow, die: Array | int, label: str, use: Any, rows: Rows) -> Column:
        key, use = stream_key(self.seed, self.turn, label), use if isinstance(use, np.ndarray) else int(use)
        place, bits = vars(self.trials)["row"], self.trials.bits(stream_key(self.seed, self.turn, f"#{label}"), use)
        load, pick = _LOADS.take(place % len(_LOADS)), bits * 2.0**-32
        first, count = row.first.take(die), row.count.take(die)
        step = ((2 * pick / load - 0.5).clip(0, 1) * count).astype(np.intp).clip(max=count - 1)
        face = np.where(pick < load, first + step, row.faces(die, self.trials, key, use))
        loaded = 0.5 / count + 0.25 * (face == first) + 0.25 * (face == first + count - 1)
        ratio = (chance := row.chances.take(face)) / ((1 - load) * chance + load * loaded)
        self.weight[place] *= ratio if rows.active is None else np.where(rows.active, ratio, 1)
        return row.result(face)


def rare_counts(program: Program, group: Group, wanted: bool = True) -> Counts:
    """For a group led by `RARE`. There are none unless they are `wanted`, and some measure is a number."""
    names, parts = measures_in([group[1:]]), []
    together = _MOST_ROWS // _GAMES
    for first in range(0, program.points if wanted and set(names) - set(program.yes_no) else 0, together):
        points = np.arange(first, min(program.points, first + together))
        try:
            parts += program.run(lambda: _played(program, names, group, points))  # noqa: B023
        except Escaped:
            continue
    return Counts.total(
        parts or [Counts(dict.fromkeys((POINT, *group), np.zeros(0, bool)) | {POINT: np.zeros(0, int)}, np.zeros(0))]
    )


def _played(program: Program, names: Sequence[str], group: Group, points: Array) -> list[Counts]:
    """The games that escape are left out."""
    numbers, point = np.tile(np.arange(_GAMES), len(points)), points.repeat(_GAMES)
    weight, pending, turns = np.full(len(point), 1 / _GAMES), np.ones(len(point)), set[int]()

    def thrower(trials: Trials, turn: int) -> Thrower:
        if turn not in turns:  # else the turn is played again, without those that escaped
            weight[:] *= pending
        turns.add(turn)
        pending[:] = 1
        return _Loaded(trials, 0, turn, pending)

    trials = _Tagged(Trials.numbered(numbers), np.arange(len(point)))
    play = Play(program.machine(names, False), program.memory, thrower, numbers, point, trials)
    found, measures = [], program.first.measures()
    for ended in map(program.typed, play.to_the_end(program.length, False).snapshots):
        values = {
            n: never_as_infinity(v) if n in measures and measures[n].censored else v for n, v in ended.values.items()
        }
        values |= {POINT: ended.point, RARE: np.ones(len(ended.point), bool)}
        found.append(Counts.of({name: values[name] for name in (POINT, *group)}, (weight * pending)[ended.trial]))
    return found
