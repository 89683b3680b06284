"""A setting played in every situation that the targets name."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simkit.analysis.common.figures import figures_for, figures_of
from simkit.analysis.common.quantities import Quantity
from simkit.analysis.common.variants import legal
from simkit.analysis.tune.targets import Target
from simkit.batch.figures import Figures
from simkit.batch.options import Options
from simkit.model import Model
from simkit.present.wording import typed
from simkit.stats.differences import difference
from simkit.stats.estimate import Estimate

_DIGITS = 8
"""Exact figures that agree to this many decimals are a tie."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """`figures` holds each target's figure, from `trials` (0 if all are exact). `unfinished` is the worst share."""

    settings: Mapping[str, Any]
    figures: dict[Target, Estimate]
    unfinished: Estimate
    trials: int

    @property
    def miss(self) -> float:
        return round(math.hypot(*(target.miss(figure) for target, figure in self.figures.items())), _DIGITS)

    def meets(self, targets: Sequence[Target]) -> bool:
        """Whether each figure's whole interval is on target."""
        return all(target.is_met(self.figures[target].low, self.figures[target].high) for target in targets)

    def seems_to_meet(self, targets: Sequence[Target]) -> bool:
        return all(target.is_met(self.figures[target], self.figures[target]) for target in targets)

    def may_meet(self, targets: Sequence[Target]) -> bool:
        return all(target.may_be_met(self.figures[target], len(self.figures)) for target in targets)

    def tightest(self) -> list[Target]:
        """The targets, from the one with the least room to spare."""
        return sorted(self.figures, key=lambda t: round(t.room(self.figures[t], self.figures[t]) / t.scale, _DIGITS))

    def __str__(self) -> str:
        return typed(self.settings)


class Situations:
    """The distinct situations that the targets name, and what is asked in each."""

    def __init__(self, model: Model, targets: Sequence[Target]) -> None:
        self._model, self._targets = model, targets
        self.changes: list[Mapping[str, Any]] = []
        self._asked: list[list[Quantity]] = []
        self._places: dict[Target, list[tuple[int, int]]] = {}
        for target in targets:
            self._places[target] = [self._place(changes, target.about) for changes in target.situations]

    def _place(self, changes: Mapping[str, Any], about: Quantity) -> tuple[int, int]:
        if changes not in self.changes:
            self.changes.append(changes)
            self._asked.append([])
        asked = self._asked[index := self.changes.index(changes)]
        if about not in asked:
            asked.append(about)
        return index, asked.index(about)

    def play(self, settings: Sequence[Mapping[str, Any]], options: Options) -> list[Candidate | None]:
        """None for a setting that cannot be played in one of the situations."""
        edited = [legal(self._model, each) for each in settings]
        found = [
            figures_of([legal(model, changes) if model and changes else model for model in edited], asked, options)
            for changes, asked in zip(self.changes, self._asked, strict=True)
        ]
        return [
            self._candidate(each, list(filter(None, played))) if all(played) else None
            for each, *played in zip(settings, *found, strict=True)
        ]

    def raise_refusal(self, settings: Mapping[str, Any], options: Options) -> None:
        """The model's own reason for not playing this setting."""
        for changes, asked in zip(self.changes, self._asked, strict=True):
            figures_for(self._model.replace(settings).replace(changes), asked, options)

    def _candidate(self, settings: Mapping[str, Any], played: list[Figures]) -> Candidate:
        figures = {}
        for target, places in self._places.items():
            figure, *other = (played[situation].values[asked] for situation, asked in places)
            figures[target] = difference(other[0], figure) if other else figure
        return Candidate(settings, figures, max(f.unfinished for f in played), max(f.trials for f in played))
