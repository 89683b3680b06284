"""A sweep's figures with what is needed to word and draw them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, Literal

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.charts.columns import is_numeric
from simkit.errors import InputError
from simkit.model import Measure, Parameter
from simkit.present.wording import amount, capital, meaning, subject, when
from simkit.stats.estimate import Estimate
from simkit.text import spelt
from simkit.views.trends import trend_words

Shape = Literal["auto", "lines", "heat_map", "bars"]
CHANCE = "chance"
_MOST_PANELS = 12
_MOST_BARS = 30
_OTHERS = "#others"


@dataclass(frozen=True)
class SweepFigures:
    """`table` has the swept parameters, then measure, statistic, mean, low and high."""

    table: pd.DataFrame
    parameters: Mapping[str, Parameter]
    measures: Mapping[str, Measure]
    given: str | None = None

    @cached_property
    def swept(self) -> dict[str, int]:
        """How many values each parameter takes, for those that take several."""
        names = list(self.table.columns[: self.table.columns.get_loc("measure")])
        sizes = {name: len(set(map(spelt, self.table[name].tolist()))) for name in names}
        return {name: size for name, size in sizes.items() if size > 1} or dict.fromkeys(names[:1], 1)

    def _rows(self, *measures: str) -> pd.DataFrame:
        return self.table[self.table["measure"].isin(measures)]

    def _statistic(self, measure: str) -> str:
        return str(self._rows(measure)["statistic"].iloc[0])

    def _parameter(self, name: str) -> Parameter:
        return self.parameters.get(name) or Parameter(None, name=name, label=name.replace("_", " "))

    def verdict(self, name: str) -> str:
        statistic, measure, words = self._statistic(name), self.measures.get(name), meaning(name, self.measures)

        def write(value: Estimate) -> str:
            if statistic == CHANCE or measure is None or (statistic == "mean" and measure.names):
                return str(value)
            return amount(value, measure, unit=measure.unit.casefold() not in words.casefold())

        rows = self._rows(name)
        labels = {name: self._parameter(name).label for name in self.swept}
        trend = trend_words({column: rows[column].tolist() for column in rows}, labels, statistic == CHANCE, write)
        lead = capital(subject(name, self.measures, True)) if statistic == CHANCE else f"{words}: the {statistic}"
        return self._given(f"{lead} {trend}.")

    def _given(self, words: str) -> str:
        return when([self.given] if self.given else [], self.measures, words)

    def _scale(self, name: str) -> str:
        """What the figures' axis says."""
        statistic = self._statistic(name)
        if statistic == CHANCE:
            return "Chance"
        return f"{charts.measure_label(name, self.measures.get(name))}, {statistic}"

    def draw(self, ax: Axes, measures: Sequence[str], shape: Shape = "auto") -> None:
        """One chart, or a panel for each measure where they cannot share one."""
        kinds = {(self._statistic(n), self.measures[n].unit or n if n in self.measures else n) for n in measures}
        alike = len(kinds) == 1 or all(statistic == CHANCE for statistic, _ in kinds)
        if len(measures) == 1 or (alike and len(self.swept) == 1 and shape != "heat_map"):
            self._draw_one(ax, measures, shape)
        elif len(measures) > _MOST_PANELS:
            raise InputError(f"A chart holds up to {_MOST_PANELS} measures, not {len(measures)}. Name fewer.")
        else:
            drawn = self._layout(shape, self._rows(measures[0]))[0]
            panels = charts.panels(ax, len(measures), 1 if drawn == "heat_map" else 2, 3.6)
            for panel, name in zip(panels, measures, strict=True):
                self._draw_one(panel, [name], shape)
            if alike and drawn == "lines":
                ends = [end for panel in panels for end in panel.get_ylim()]
                for panel in panels:
                    panel.set_ylim(min(ends), max(ends))
            if drawn != "heat_map":
                charts.one_legend(panels, panels[1])

    def _layout(self, shape: Shape, rows: pd.DataFrame) -> tuple[Shape, str, list[str]]:
        """The kind of chart, the parameter along it, and the others."""
        if not self.swept:
            raise InputError("A chart of a sweep needs a swept parameter, as in sweep={'lv': range(5, 41)}.")
        x = next(iter(self.swept))
        if shape == "auto":
            x = max(self.swept, key=lambda name: (is_numeric(rows, name), self.swept[name]))
            series = prod(self.swept.values()) // self.swept[x]
            if is_numeric(rows, x) and self.swept[x] > 1:
                shape = "lines" if series < len(charts.COLOURS) else "heat_map"
            else:
                shape = "bars" if series == 1 or len(rows) <= _MOST_BARS else "heat_map"
        return shape, x, [name for name in self.swept if name != x]

    def _draw_one(self, ax: Axes, measures: Sequence[str], shape: Shape) -> None:
        rows, first = self._rows(*measures), measures[0]
        shape, x, others = self._layout(shape, rows)
        along, across = (
            charts.parameter_label(self._parameter(x)),
            ", ".join(charts.parameter_label(self._parameter(name)) for name in others),
        )
        title, scale = meaning(first, self.measures), self._scale(first)
        if len(measures) > 1:
            unit = self.measures[first].unit if first in self.measures and scale != "Chance" else ""
            others, scale = ["measure"], f"{capital(unit)}, {self._statistic(first)}" if unit else scale
            title = f"{capital(self._statistic(first))} {unit}".strip() + f" by {self._parameter(x).label}"
            words = {name: meaning(name, self.measures) for name in measures}
            rows = rows.assign(measure=rows["measure"].map(words)) if len(set(words.values())) == len(words) else rows
        labels = [
            ", ".join(map(spelt, values)) for values in zip(*(rows[name].tolist() for name in others), strict=True)
        ]
        rows, by = rows.assign(**{_OTHERS: labels or ""}), _OTHERS if others else None
        shared: dict[str, Any] = {"percent": self._statistic(first) == CHANCE, "ax": ax, "title": self._given(title)}
        if shape == "heat_map":
            charts.heat_map(rows, x, _OTHERS, colour_label=scale, xlabel=along, ylabel=across or " ", **shared)
        elif shape == "bars":
            charts.bars(rows, x, by, legend_title=across, xlabel=scale, ylabel=along, **shared)
        else:
            charts.lines(rows, x, by, legend_title=across, xlabel=along, ylabel=scale, **shared)
