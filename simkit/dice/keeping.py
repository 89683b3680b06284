"""Rolling several dice and keeping some of them by rank."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count as counting
from math import comb
from random import Random

import numpy as np

from simkit.dice.die import MAX_DICE_SHOWN, Array, Die, convolved, from_dense
from simkit.dice.rerolls import RAREST_RUN, Score, exploding_chance
from simkit.errors import InputError

_MOST_CELLS = 22_000_000  # 20d200kh19 just fits
_MOST_IN_HAND = 1000  # the ways to choose among more dice overflow a float
_CELLS_A_ROW, _CELLS_A_FACE = 500, 5000  # what a step costs, however short its arrays


class Effort:
    """The work that one expression may still ask for, in table cells."""

    def __init__(self) -> None:
        self._left = _MOST_CELLS

    def spend(self, cells: int, dice: int) -> None:
        self._left -= cells
        if self._left < 0 or dice > _MOST_IN_HAND:
            raise InputError("Keeping among so many dice and sides is past the limit. Use fewer or smaller dice.")


class _Hand:
    """`count` rolls of a die, of which the `ranks` (0 is the highest) score.

    The dice are dealt out a face at a time, from whichever end reaches the last scoring one sooner.
    """

    def __init__(self, die: Die, count: int, ranks: range, score: Score, effort: Effort) -> None:
        from_top = ranks.stop <= count - ranks.start
        first = 0 if not ranks else ranks.start if from_top else count - ranks.stop
        order = slice(None, None, 1 if from_top else -1)  # the face that is dealt last comes first
        self._count, self._last = count, first + len(ranks)
        self._faces, self._chances = die.values[order], die.chances[order]
        scores = score(self._faces)
        self._steps, self.lowest = scores - scores.min(), len(ranks) * int(scores.min())
        self._scoring = (np.arange(count + 1) - first).clip(0, len(ranks))  # how many score, by the dice dealt
        self._width = len(ranks) * int(self._steps.max()) + 1
        effort.spend(len(scores) * (_CELLS_A_FACE + (self._last + 1) * (self._width + 3 * count + _CELLS_A_ROW)), count)
        for table in self._tables():
            self.totals = table[0]

    def _moves(self, face: int, dealt: Array) -> Array:
        """[i, after]: the chance that this face brings the dice dealt from `dealt[i]` to `after`."""
        left, showing = self._count - dealt[:, None], np.arange(self._count + 1) - dealt[:, None]
        ways = np.where(showing > 0, (left - showing + 1) / showing.clip(min=1), 1).cumprod(axis=1) * (showing >= 0)
        here, later = self._chances[face], self._chances[:face].sum()
        return ways * (here / (here + later)) ** showing.clip(min=0) * (later / (here + later)) ** (left - showing)

    def _tables(self) -> Iterator[Array]:
        """With no face left, then one, and so on: [dealt, total] is the chance that the dice left add that total."""
        rows, width = np.arange(self._last + 1), self._width
        table = np.zeros((len(rows), width))
        table[-1, 0] = 1
        yield table
        for face, step in enumerate(self._steps):
            moves, shifts = self._moves(face, rows), self._scoring[rows] * step
            moves[:, self._last] = moves[:, self._last :].sum(axis=1)
            raised = np.zeros_like(table)
            for row, shift in enumerate(shifts):
                raised[row, shift:] = table[row, : width - shift]
            raised, table = moves[:, : len(rows)] @ raised, np.zeros_like(table)
            for row, shift in enumerate(shifts):
                table[row, : width - shift] = raised[row, shift:]
            yield table

    def deal(self, place: int, random: Random) -> list[int]:
        """Made-up faces behind the total `lowest + place`."""
        tables, shown, after = list(self._tables()), list[int](), np.arange(self._count + 1)
        for face in reversed(range(len(self._faces))):
            dealt = len(shown)
            left = place - (self._scoring - self._scoring[dealt]).clip(min=0) * self._steps[face]
            rest = tables[face][after.clip(max=self._last), left.clip(min=0)] * (left >= 0)
            reached = _drawn(self._moves(face, np.array([dealt]))[0] * rest, random)
            shown += [int(self._faces[face])] * (reached - dealt)
            place = left[reached]
        return shown


def _drawn(weights: Sequence[float] | Array, random: Random) -> int:
    return random.choices(range(len(weights)), list(weights))[0]


def kept_ranks(count: int, cuts: Sequence[slice]) -> range:
    """The places, from the highest die down, that are left after each cut in turn."""
    ranks = range(count)
    for cut in cuts:
        ranks = ranks[cut]
    return ranks


def kept(die: Die, count: int, cuts: Sequence[slice], score: Score, explodes_on: int | None, effort: Effort) -> Die:
    """The score of the dice that `cuts` leave of `count` rolls. A die of `explodes_on` or more adds a further die.

    However many dice explode, `count` do not, and those are the lowest. So each number of explosions is a case
    of two separate hands.
    """
    bar = die.values[-1] + 1 if explodes_on is None else explodes_on
    high, low = (
        Die(die.values, die.chances * side) if side.any() else die for side in (die.values >= bar, die.values < bar)
    )

    @cache
    def hand(side: Die, size: int, start: int, stop: int) -> _Hand:
        return _Hand(side, size, range(size)[max(0, start) : max(0, stop)], score, effort)

    cases = []
    for extra, weight in _explosions(count, 0 if explodes_on is None else exploding_chance(die, explodes_on)):
        ranks = kept_ranks(count + extra, cuts)
        upper = hand(high, extra, ranks.start, ranks.stop)
        lower = hand(low, count, max(0, ranks.start - extra), max(0, ranks.stop - extra))
        cases.append((upper, lower, weight * convolved(upper.totals, lower.totals)))
    starts = [upper.lowest + lower.lowest for upper, lower, _ in cases]
    totals = np.concatenate([start + np.arange(len(case[2])) for start, case in zip(starts, cases, strict=True)])
    chances, case_of = np.concatenate([case[2] for case in cases]), np.cumsum([len(case[2]) for case in cases])

    def faces(total: int, random: Random) -> str:
        if count > MAX_DICE_SHOWN:
            return ""
        (ways,) = (totals == total).nonzero()
        upper, lower, _ = cases[case_of.searchsorted(ways[_drawn(chances[ways], random)], "right")]
        place = total - upper.lowest - lower.lowest
        splits = range(max(0, place + 1 - len(lower.totals)), min(place + 1, len(upper.totals)))
        split = splits[_drawn([upper.totals[n] * lower.totals[place - n] for n in splits], random)]
        rolled = sorted(upper.deal(split, random) + lower.deal(place - split, random), reverse=True)
        return _shown([die.faces(face, random) for face in rolled], kept_ranks(len(rolled), cuts))

    dense = np.bincount(totals - totals.min(), chances)
    return from_dense(totals.min(), dense, die.name, faces, die.folded or explodes_on is not None)


def _explosions(count: int, chance: float) -> Iterator[tuple[int, float]]:
    """Each number of further dice that matters, with its chance."""
    for extra in counting():
        weight = comb(count + extra - 1, extra) * chance**extra * (1 - chance) ** count
        if weight >= RAREST_RUN:
            yield extra, weight
        elif extra > count * chance / (1 - chance):
            return


def _shown(faces: list[str], ranks: range) -> str:
    order = -1 if ranks.start and ranks.stop == len(faces) else 1
    dropped = faces[: ranks.start] + faces[ranks.stop :]
    return " ".join(faces[ranks.start : ranks.stop][::order]) + f", dropping {' '.join(dropped[::order])}" * bool(
        dropped
    )
