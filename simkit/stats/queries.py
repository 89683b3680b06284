"""From joint counts to the distribution of what was asked."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from simkit.engine.counts import OVER, POINT, TURN, Counts, Group
from simkit.engine.grouping import added_up
from simkit.engine.rare import RARE
from simkit.errors import InputError
from simkit.model import UNFINISHED, Array
from simkit.stats.histograms import Histograms
from simkit.stats.question import Question

CURVE_PERCENTILES = (5, 10, 25, 50, 75, 90, 95)


@dataclass(frozen=True)
class Query:
    """A question, among the trials where every condition holds."""

    question: Question
    conditions: tuple[Question, ...] = ()

    @classmethod
    def of(cls, measures: Iterable[str], text: str, *given: str | None) -> Query:
        """From the words, for a model with these measures."""
        known = [*measures, UNFINISHED]
        return cls(Question(text, known), tuple(Question(condition, known) for condition in given if condition))

    @property
    def group(self) -> Group:
        """The measures that must be counted jointly to answer it."""
        return tuple(dict.fromkeys(name for asked in (*self.conditions, self.question) for name in asked.names))

    def rare(self, counted: Mapping[Group, Counts], points: int, mark: str = RARE) -> Histograms | None:
        """The distribution in the games with loaded dice, if they were counted."""
        for group, counts in counted.items():
            if group[0] == mark and {*self.group} <= {*group} and len(counts.weight):
                with suppress(InputError):  # the question may have no value in such a game
                    return self.histograms(counts, np.ones(points), np.zeros(points, bool))
        return None

    def histograms(self, counts: Counts, trials: Array, truncated: Array) -> Histograms:
        """The distribution at each point. A point with no `trials` was solved."""
        for condition in self.conditions:
            counts = counts.where(condition.holds(counts.columns))
        (point, value), weight = added_up([counts.columns[POINT], self.question(counts.columns)], counts.weight)
        return Histograms(point, value, weight, len(trials), trials > 0, truncated)


def by_turn(counts: Counts, question: Question, sampled: bool, truncated: bool, last_turn: int | None) -> Histograms:
    """One point's distribution after each turn. A trial that has ended keeps its last value."""
    turn, over = counts.columns[TURN], counts.columns[OVER]
    values, which = np.unique(question(counts.columns), return_inverse=True)
    turns = int(turn.max() if last_turn is None else last_turn) + 1
    order = turn.argsort(kind="stable")
    ended = np.zeros(len(values))
    rows: list[tuple[Array, Array, Array]] = []
    for at in np.split(order, turn[order].searchsorted(np.arange(1, turns))):
        ended = ended + np.bincount(which[at], counts.weight[at] * over[at], len(values))
        now = ended + np.bincount(which[at], counts.weight[at] * ~over[at], len(values))
        present = now.nonzero()[0]
        rows.append((np.full(len(present), len(rows)), values[present], now[present]))
    owner, value, weight = map(np.concatenate, zip(*rows, strict=True))
    return Histograms(owner, value, weight, turns, sampled, truncated)
