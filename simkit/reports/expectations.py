"""Bounds that an experiment holds the rules to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

from simkit.analysis.common.quantities import quantity
from simkit.batch.figures import Asked, figures
from simkit.batch.grid import grid_axes, grid_models
from simkit.batch.options import Options
from simkit.batch.spelling import is_shift
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.tables import Figure
from simkit.present.wording import ordinal, typed
from simkit.reports.schema import ExpectationKeys
from simkit.reports.setups import Setup, read_setup
from simkit.reports.values import read_grid
from simkit.stats.differences import difference
from simkit.stats.estimate import FINEST_CHANCE, Estimate
from simkit.text import spelt

Status = Literal["pass", "fail", "too close to call"]


@dataclass(frozen=True)
class Judgement:
    """An expectation at one point."""

    expected: str
    found: Estimate
    status: Status
    unfinished: Estimate

    @property
    def found_words(self) -> str:
        words = "no such trial" if math.isnan(self.found) else str(self.found)
        return f"{words}; {self.unfinished} of trials unfinished" if self.unfinished else Figure(words)


@dataclass(frozen=True)
class Expectation:
    """`at` names the parameters that it sets or the sweep varies. `setup` has the lone values, `axes` the rest.

    With `minus`, it bounds the figure less that found once those values are set too.
    """

    measure: str
    given: str
    quantile: float | None
    is_chance: bool
    least: float
    most: float
    at: dict[str, Any]
    axes: dict[str, list[Any]]
    setup: Setup
    minus: dict[str, Any]

    def situations(self) -> list[dict[str, Any]]:
        """Each combination of values at which the bounds must hold, as changes to the setup's model."""
        return [dict(zip(self.axes, values, strict=True)) for values in product(*self.axes.values())]

    def judge(self, **options: Any) -> list[Judgement]:
        """A judgement for each situation."""
        models, checked = grid_models(self.setup.model, self.axes), Options.of(**self.setup.options, **options)
        others = [model.replace(self.minus) for model in models] if self.minus else []
        found = figures(models + others, [Asked(self.measure, self.given or None)], checked, [self.quantile])
        judgements = []
        for index, situation in enumerate(self.situations()):
            sides = found[index :: len(models)]
            figure, *other = (Estimate(s.values[0], s.values[0].low, s.values[0].high, self.is_chance) for s in sides)
            figure = difference(other[0], figure) if other else figure
            unfinished = max(side.unfinished for side in sides)
            judgements.append(Judgement(self._words(situation), figure, self._status(figure), unfinished))
        return judgements

    def _status(self, found: Estimate) -> Status:
        """The whole interval must lie inside the bounds to pass, and outside them to fail."""
        least, most = (bound + sign * _noise(bound) for bound, sign in ((self.least, -1), (self.most, 1)))
        if least <= found.low and found.high <= most:
            return "pass"
        return "fail" if math.isnan(found) or found.high < least or found.low > most else "too close to call"

    def _words(self, point: dict[str, Any]) -> str:
        as_percent = self.is_chance and not self.minus
        least, most = (f"{end * 100:.10g}%" if as_percent else f"{end:,.10g}" for end in (self.least, self.most))
        bounds = f"lies between {least} and {most}"
        if math.isinf(self.least) or math.isinf(self.most):
            bounds = f"is at most {most}" if math.isinf(self.least) else f"is at least {least}"
        figure = "chance" if self.is_chance else "mean"
        if self.quantile is not None:
            figure = ordinal(round(100 * self.quantile, 6))
        values = ", ".join(f"{name}={spelt(point.get(name, value))}" for name, value in self.at.items())
        where = (f" given {self.given}" if self.given else "") + (f" at {values}" if values else "")
        where += f" minus that at {typed(self.minus)}" if self.minus else ""
        play = f" (play: {self.setup.play})" if self.setup.play else ""
        return f"{type(self.setup.model).__name__}{play}: the {figure} of {self.measure}{where} {bounds}"


def _noise(bound: float) -> float:
    """An exact 50% may be computed as 0.4999999999, and must still be at least 0.5."""
    return 2 * FINEST_CHANCE * max(1, abs(bound))


def read_expectation(keys: ExpectationKeys, outer: Setup, sweep: Mapping[str, Any]) -> Expectation:
    """It must hold at every value of the experiment's `sweep` that `at` leaves unset, unless it has its own model."""
    model = read_setup(keys, {}, outer).model
    swept = {} if keys.model else {name: values for name, values in sweep.items() if name not in keys.at}
    shifts = {name: value for name, value in (keys.at | swept).items() if is_shift(value)}
    grid = read_grid(model, {name: value for name, value in (keys.at | swept).items() if name not in shifts})
    grid |= {name: [value] for name, value in keys.at.items() if _is_one_list(model, name, value)}
    # A lone value may be what makes the others legal, as a map does its factions.
    lone = {name: values[0] for name, values in grid.items() if len(values) == 1 and name not in swept}
    setup = read_setup(keys, lone, outer)
    grid |= read_grid(setup.model, shifts)
    axes = grid_axes(setup.model, {name: values for name, values in grid.items() if name not in lone})
    first = setup.model.replace({name: values[0] for name, values in axes.items()})
    asked = quantity(first, keys.measure, keys.given or None, keys.quantile)
    is_chance = asked.is_chance and asked.name == keys.measure  # a censored measure is bounded as the number that it is
    for end in (end for end in keys.bounds if is_chance and end is not None and not -bool(keys.minus) <= end <= 1):
        raise InputError(f"a chance lies between 0 and 1, so {end:g} cannot bound it. Write 40% as 0.4.")
    least, most = (none if end is None else end for end, none in zip(keys.bounds, (-math.inf, math.inf), strict=True))
    minus = {name: first.replace(keys.minus).setting(name) for name in keys.minus}
    at = keys.at | swept
    return Expectation(keys.measure, keys.given, keys.quantile, is_chance, least, most, at, axes, setup, minus)


def _is_one_list(model: Model, name: str, value: Any) -> bool:
    """For a parameter that takes a list, `[8, 6]` is one value and `[[8], [6]]` are two."""
    parameter = model.parameters().get(name)
    takes_list = parameter is not None and (parameter.kind == "list" or isinstance(parameter.default, tuple))
    return takes_list and isinstance(value, list) and not any(isinstance(item, list) for item in value)
