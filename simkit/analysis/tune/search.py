"""How `tune` looks for its settings: a whole grid, then more closely where the target is near."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from simkit.analysis.common.effort import Effort
from simkit.analysis.common.figures import Figures, figures_for, figures_of
from simkit.analysis.common.variants import is_number, is_ordered, legal, parameter, stepped, tidy
from simkit.analysis.tune.targets import Target
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.wording import listed, typed

DIGITS = 8
"""Exact figures that agree to this many decimals are a tie."""
_FINER, _MOST_GAPS = 10, 4
_FINALISTS, _MOST_FINALS, _WORTH_A_FINAL = 12, 3, 4


@dataclass(frozen=True, eq=False)
class Candidate:
    settings: dict[str, Any]
    model: Model
    figures: Figures
    edit: tuple[int, float]
    miss: float

    def __str__(self) -> str:
        return typed(self.settings)


def closeness(candidate: Candidate) -> tuple[Any, ...]:
    return candidate.miss, candidate.edit


class Search:
    """`tried` holds the settings that can be played, in the grid's order, and `refused` counts the others."""

    def __init__(self, model: Model, axes: dict[str, list[Any]], goals: list[Target], options: dict[str, Any]) -> None:
        self.model, self.goals = model, goals
        self._lenient = len(axes) > 1 or any(goal.tolerance is not None for goal in goals)
        grid = [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]
        variants = [legal(model, settings) for settings in grid]
        effort = Effort.of(model, *variants)
        self.options = effort.options(len(grid) + 1, options)
        self._final_trials = effort.options(2 * _FINALISTS, options).trials
        self.tried = self._played(grid, variants)
        self.refused = len(grid) - len(self.tried)
        if not self.tried:
            figures_for(model.replace(grid[0]), [goal.about for goal in goals], self.options)  # its own refusal is best
            raise InputError(f"None of these values of {listed(axes)} can be played. Try others.")

    @property
    def best(self) -> Candidate:
        return min(self.tried, key=self._preference)

    def hits(self, figures: Figures, allow_noise: bool = False) -> bool:
        """A bound has no leeway unless the user gives it some."""
        for goal, value in zip(self.goals, figures.values, strict=True):
            leeway = goal.near if goal.low == goal.high else goal.tolerance or 0
            if goal.miss(*((value.low, value.high) if allow_noise else (value, value))) > leeway + 10.0**-DIGITS:
                return False
        return True

    def fill_gaps(self, name: str) -> None:
        """Try values of one number that the grid skipped: beside the closest, and where the target is crossed."""
        if (kind := parameter(self.model, name).kind) not in ("int", "float"):
            return
        closest, aim = min(self.tried, key=closeness), self.goals[0].value
        gaps = [
            (low, high)
            for low, high in pairwise(self.tried)
            if closest in (low, high) or (low.figures.values[0] - aim) * (high.figures.values[0] - aim) < 0
        ]
        gaps.sort(key=lambda gap: min(map(closeness, gap)))
        spaced = (np.linspace(low.settings[name], high.settings[name], _FINER + 1) for low, high in gaps[:_MOST_GAPS])
        values = {round(x) if kind == "int" else tidy(x) for between in spaced for x in between.tolist()}
        grid = [{name: value} for value in sorted(values - {candidate.settings[name] for candidate in self.tried})]
        finer = self._played(grid, [legal(self.model, settings) for settings in grid])
        self.tried = sorted([*self.tried, *finer], key=lambda candidate: candidate.settings[name])

    def play_finals(self) -> None:
        """A large grid affords few trials for each setting, so the leaders are played again with more."""
        if self._final_trials < _WORTH_A_FINAL * self.options.trials:
            return
        self.options = replace(self.options, method="simulate", trials=self._final_trials)
        for _ in range(_MOST_FINALS):
            rough = [c for c in sorted(self.tried, key=self._preference) if 0 < c.figures.trials < self._final_trials]
            if self.best not in rough:
                return
            again = self._played([c.settings for c in rough[:_FINALISTS]], [c.model for c in rough[:_FINALISTS]])
            surer = {id(candidate.model): candidate for candidate in again}
            self.tried = [surer.get(id(candidate.model), candidate) for candidate in self.tried]

    def _preference(self, candidate: Candidate) -> tuple[Any, ...]:
        if self._lenient and self.hits(candidate.figures):
            return 0, candidate.edit, candidate.miss
        return 1, *closeness(candidate)

    def _played(self, grid: list[dict[str, Any]], variants: Sequence[Model | None]) -> list[Candidate]:
        found = figures_of(variants, [goal.about for goal in self.goals], self.options)
        return [
            Candidate(settings, variant, figures, _edit(self.model, settings), _miss(self.goals, figures))
            for settings, variant, figures in zip(grid, variants, found, strict=True)
            if variant is not None and figures
        ]


def _edit(model: Model, settings: Mapping[str, Any]) -> tuple[int, float]:
    """How many parameters change, and by how many steps in all."""
    steps = []
    for name, value in settings.items():
        declared, now = parameter(model, name), model.setting(name)
        if value == now:
            continue
        if not (is_ordered(declared) and is_number(now) and is_number(value)):
            steps.append(1.0)
        elif declared.kind == "choice":
            steps.append(abs(sorted(declared.choices).index(value) - sorted(declared.choices).index(now)))
        else:
            steps.append(abs(value - now) / (stepped(declared, now, 1) - now or 1))
    return len(steps), sum(steps)


def _miss(goals: list[Target], figures: Figures) -> float:
    misses = (goal.miss(value, value) / goal.scale for goal, value in zip(goals, figures.values, strict=True))
    return round(math.hypot(*misses), DIGITS)
