"""Bounds that an experiment holds the rules to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

from simkit.analysis.common.quantities import quantity
from simkit.batch.grid import grid_axes, grid_models
from simkit.batch.options import Options
from simkit.batch.sweep import summarise
from simkit.engine.counts import POINT
from simkit.errors import InputError
from simkit.model import UNFINISHED, Model
from simkit.present.tables import spelt
from simkit.present.wording import ordinal
from simkit.reports import keys
from simkit.reports.setups import SETUP_KEYS, Setup, read_setup
from simkit.reports.values import read_grid
from simkit.stats.estimate import FINEST_CHANCE, Estimate

Status = Literal["pass", "fail", "too close to call"]
_BOUNDS = ("between", "at_least", "at_most")
_KEYS = ("measure", "at", *_BOUNDS, "quantile", "given", *SETUP_KEYS)


@dataclass(frozen=True)
class Judgement:
    """An expectation at one point."""

    expected: str
    found: Estimate
    status: Status
    unfinished: Estimate | None = None

    @property
    def found_words(self) -> str:
        words = "no such trial" if math.isnan(self.found) else str(self.found)
        return f"{words}; {self.unfinished} of trials unfinished" if self.unfinished else words


@dataclass(frozen=True)
class Expectation:
    measure: str
    given: str
    quantile: float | None
    is_chance: bool
    least: float
    most: float
    at: dict[str, Any]
    axes: dict[str, list[Any]]
    setup: Setup

    def judge(self, **options: Any) -> list[Judgement]:
        """A judgement for each combination of the values in `at`."""
        models = grid_models(self.setup.model, self.axes)
        percentiles = [] if self.quantile is None else [self.quantile * 100]
        checked = Options.of(**self.setup.options, **options)
        columns = summarise(models, checked, [self.measure], self.given or None, percentiles, True)
        means, ends = ("mean", "low", "high"), ("", "_low", "_high")
        asked = [f"p{percentiles[0]:g}{end}" for end in ends] if percentiles else means
        found, unfinished = {}, {}
        for row, (point, measure) in enumerate(zip(columns[POINT], columns["measure"], strict=True)):
            if measure == self.measure:
                value, low, high = (columns[name][row] for name in asked)
                found[point] = Estimate(value, low, high, self.is_chance)
            elif measure == UNFINISHED:
                value, low, high = (columns[name][row] for name in means)
                unfinished[point] = Estimate(value, low, high, True)
        points = (dict(zip(self.axes, values, strict=True)) for values in product(*self.axes.values()))
        return [
            Judgement(self._words(point), found[index], self._status(found[index]), unfinished.get(index))
            for index, point in enumerate(points)
        ]

    def _status(self, found: Estimate) -> Status:
        """The whole interval must lie inside the bounds to pass, and outside them to fail."""
        least, most = (bound + sign * _noise(bound) for bound, sign in ((self.least, -1), (self.most, 1)))
        if least <= found.low and found.high <= most:
            return "pass"
        return "fail" if math.isnan(found) or found.high < least or found.low > most else "too close to call"

    def _words(self, point: dict[str, Any]) -> str:
        least, most = (f"{end * 100:.10g}%" if self.is_chance else f"{end:,.10g}" for end in (self.least, self.most))
        bounds = f"lies between {least} and {most}"
        if math.isinf(self.least) or math.isinf(self.most):
            bounds = f"is at most {most}" if math.isinf(self.least) else f"is at least {least}"
        figure = "chance" if self.is_chance else "mean"
        if self.quantile is not None:
            figure = ordinal(round(100 * self.quantile, 6))
        values = ", ".join(f"{name}={spelt(point.get(name, value))}" for name, value in self.at.items())
        where = (f" given {self.given}" if self.given else "") + (f" at {values}" if values else "")
        return f"{type(self.setup.model).__name__}: the {figure} of {self.measure}{where} {bounds}"


def _noise(bound: float) -> float:
    """An exact 50% may be computed as 0.4999999999, and must still be at least 0.5."""
    return 2 * FINEST_CHANCE * max(1, abs(bound))


def read_expectation(table: Mapping[str, Any], outer: Setup) -> Expectation:
    keys.only(table, _KEYS, "(parameters go in at = { ... })")
    measure, given = keys.text(table, "measure", example="taken"), keys.text(table, "given")
    at = keys.values(table, "at")
    model = read_setup(table, {}, outer).model
    grid = read_grid(model, at) | {name: [at[name]] for name in at if _is_one_list(model, name, at[name])}
    # A lone value may be what makes the others legal, as a map does its factions.
    lone = {name: values[0] for name, values in grid.items() if len(values) == 1}
    setup = read_setup(table, lone, outer)
    axes = grid_axes(setup.model, {name: values for name, values in grid.items() if name not in lone})
    share = keys.number(table["quantile"], "quantile") if "quantile" in table else None
    if share is not None and not 0 <= share <= 1:
        raise InputError(f"quantile lies between 0 and 1, not {share}. Write the 90th percentile as 0.9.")
    first = setup.model.replace({name: values[0] for name, values in axes.items()})
    asked = quantity(first, measure, given or None, share)
    is_chance = asked.is_chance and asked.name == measure  # a censored measure is bounded as the number that it is
    return Expectation(measure, given, share, is_chance, *_bounds(table, is_chance), at, axes, setup)


def _is_one_list(model: Model, name: str, value: Any) -> bool:
    """For a parameter that takes a list, `[8, 6]` is one value and `[[8], [6]]` are two."""
    parameter = model.parameters().get(name)
    takes_list = parameter is not None and (parameter.kind == "list" or isinstance(parameter.default, tuple))
    return takes_list and isinstance(value, list) and not any(isinstance(item, list) for item in value)


def _bounds(table: Mapping[str, Any], is_chance: bool) -> tuple[float, float]:
    ends = {key: keys.number(table[key], key) for key in ("at_least", "at_most") if key in table}
    if ("between" in table) == bool(ends):
        raise InputError("give the bounds either as between = [0.4, 0.6], or as at_least, at_most or both.")
    if "between" in table:
        if not isinstance(table["between"], list) or len(table["between"]) != 2:
            raise InputError(f"between needs two numbers, such as [0.4, 0.6], not {table['between']!r}.")
        ends = dict(zip(("at_least", "at_most"), (keys.number(n, "between") for n in table["between"]), strict=True))
    for end in ends.values():
        if is_chance and not 0 <= end <= 1:
            raise InputError(f"a chance lies between 0 and 1, so {end} cannot bound it. Write 40% as 0.4.")
    least, most = ends.get("at_least", -math.inf), ends.get("at_most", math.inf)
    if least > most:
        raise InputError(f"nothing is at least {least} and at most {most}. Give the lower bound first.")
    return least, most
