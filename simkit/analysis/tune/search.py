"""How `tune` looks for its setting: everywhere if it can, else where it seems best; then the leaders more closely."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from simkit.analysis.common.effort import Effort
from simkit.analysis.common.variants import legal
from simkit.analysis.tune.candidates import Candidate, Situations
from simkit.analysis.tune.proposals import promising, spread_out
from simkit.analysis.tune.space import Point, Space
from simkit.analysis.tune.targets import Target
from simkit.batch.options import Options, RunOptions
from simkit.batch.progress import Progress
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.wording import listed

_PATIENCE = 5
"""A search may take this many times as long as other analyses."""
_FEWEST_SETTINGS, _MOST_SEARCHED, _MOST_ROUNDS = 128, 4000, 40
_IDLE_ROUNDS = 3
_MOST_FINALS, _MORE_TRIALS = 3, 5
_PILOTS, _FIRST_BATCH = 64, 16
_SURE, _LIKELY, _OFF = range(3)


class Search:
    """`tried` holds the settings that were played, and `refused` those that cannot be."""

    def __init__(self, model: Model, space: Space, targets: list[Target], most: int | None, given: RunOptions) -> None:
        self.space, self.targets, self.situations = space, targets, Situations(model, targets)
        self.tried: dict[Point, Candidate] = {}
        self.refused: set[Point] = set()
        self._surer: set[Point] = set()
        # One number aimed at one value should come as close as it can. Otherwise near is enough, and less edit better.
        self.lenient = len(space.axes) > 1 or all(not t.is_point or t.tolerance is not None for t in targets)
        self._required = [target for target in targets if self.lenient or not target.is_point]

        changes, count = self.situations.changes, len(self.situations.changes)
        pilots = list(space.points()) if space.size <= _MOST_SEARCHED else spread_out(space, _PILOTS, 0)
        pilots = pilots[:: max(1, len(pilots) // _PILOTS)]
        variants = (legal(model, {**space.settings(p), **changes[i % count]}) for i, p in enumerate(pilots))
        effort = Effort.of(model, *variants)
        self._most = most or max(_FEWEST_SETTINGS, _PATIENCE * effort.variants // count)
        if space.size > self._most and not most:
            self._most = min(self._most, _MOST_SEARCHED)
        self._batch = max(_FIRST_BATCH, effort.variants // 4)
        self._finalists = min(24, max(4, effort.variants // (8 * count)))
        self.options = effort.options(min(space.size, self._most) * count + 1, given)
        self._final = effort.options((2 * self._finalists + 4 * len(space.axes)) * count, given)
        self.fresh = replace(self._final, method="simulate", seed=(self.options.seed + 1) % 2**64)
        if given.get("trials") is None:
            self._final = replace(self._final, trials=max(self._final.trials, self.options.trials))
            self.fresh = replace(self.fresh, trials=_MORE_TRIALS * self._final.trials)
        self._bar = Progress(min(space.size, self._most), "settings", self.options.progress)

    @property
    def tried_all(self) -> bool:
        return len(self.tried) + len(self.refused) == self.space.size

    def ranked(self) -> list[Point]:
        return sorted(self.tried, key=self._preference)

    def run(self) -> Point:
        with self._bar:
            if self.space.size <= self._most:
                self._play(self.space.points(), self.options)
            else:
                self._try_small_edits()
                self._explore()
            if not self.tried:
                self.situations.raise_refusal(self.space.settings(min(self.refused)), self.options)
                raise InputError(f"None of these values of {listed(self.space.axes)} can be played. Try others.")
            for _ in range(_MOST_FINALS):
                self._play_finalists(self._doubtful()[: self._finalists])
            for _ in range(_MOST_FINALS):  # its neighbours show the winner's room, and one of them may beat it
                best = self.ranked()[0]
                if self._standing(best) == _SURE or not self.tried_all:
                    self._play_finalists([best, *self.space.neighbours(best)[: 8 * self._finalists]])
        return self.ranked()[0]

    def _standing(self, point: Point) -> int:
        found = self.tried[point]
        return _SURE if found.meets(self._required) else _LIKELY if found.seems_to_meet(self._required) else _OFF

    def _preference(self, point: Point) -> tuple[object, ...]:
        standing, edit, miss = self._standing(point), self.space.edit(point), self.tried[point].miss
        return (standing, edit, miss) if self.lenient and standing != _OFF else (standing, miss, edit)

    def _play(self, points: Iterable[Point], options: Options) -> None:
        # A small first batch soon shows how long the rest will take.
        rest, size = iter(points), _FIRST_BATCH
        while batch := list(islice(rest, size)):
            size = min(4 * size, self._batch)
            found = self.situations.play(list(map(self.space.settings, batch)), options)
            for point, candidate in zip(batch, found, strict=True):
                if candidate:
                    self.tried[point] = candidate
                else:
                    self.tried.pop(point, None)
                    self.refused.add(point)
            self._bar.advance(len(batch))

    def _play_new(self, points: Iterable[Point], most: int) -> None:
        new = [point for point in dict.fromkeys(points) if point not in self.tried and point not in self.refused]
        self._play(new[: min(most, self._left)], self.options)

    @property
    def _left(self) -> int:
        return self._most - len(self.tried) - len(self.refused)

    def _edit_to_beat(self) -> tuple[int, float] | None:
        return min((self.space.edit(p) for p in self.tried if self._standing(p) != _OFF and self.lenient), default=None)

    def _try_small_edits(self) -> None:
        """Every change of one parameter, then of two, and so on, while they are few and none is on target."""
        for count in range(len(self.space.axes)):
            edits = list(islice(self.space.changing(count), self._most // 3 + 1))
            if len(edits) > max(1, self._most // 3) or self._edit_to_beat():
                return
            self._play_new(edits, len(edits))

    def _explore(self) -> None:
        seed, size, idle = self.options.seed, min(64, max(8, self._most // _MOST_ROUNDS)), 0
        start = min(max(2 * size, 4 * len(self.space.axes)), max(1, self._left // 2))
        self._play_new(spread_out(self.space, start, seed), start)
        for turn in range(1, _MOST_ROUNDS + 1):
            if not self._left or idle == _IDLE_ROUNDS:
                return
            edit, ranked = self._edit_to_beat(), {point: self.tried[point] for point in self.ranked()}
            likely = promising(self.space, self.targets, ranked, self.refused, edit, seed + turn) if ranked else []
            self._play_new([*likely, *spread_out(self.space, size, seed + turn)], size)
            idle = idle + 1 if edit and self._edit_to_beat() == edit else 0

    def _doubtful(self) -> list[Point]:
        """The leaders whose few trials leave it open whether they should win."""
        best, *others = self.ranked()
        if self.lenient and self._standing(best) == _SURE:
            others = [point for point in others if self.space.edit(point) < self.space.edit(best)]
        if self._standing(best) == _SURE or best in self._surer:
            others = [point for point in others if self.tried[point].may_meet(self._required)]
        if best in self._surer and not self.lenient:
            return []
        return [point for point in (best, *others) if self.tried[point].trials and point not in self._surer]

    def _play_finalists(self, points: list[Point]) -> None:
        """With more trials, or exactly, where a few settings can afford what many could not."""
        is_surer = self._final.trials >= 2 * self.options.trials or self._final.method != self.options.method
        rough = [p for p in points if p not in self._surer and p not in self.refused]
        rough = [p for p in rough if p not in self.tried or (is_surer and self.tried[p].trials)]
        self._surer.update(points)
        self._bar.expect(len(rough))
        self._play(rough, self._final)
