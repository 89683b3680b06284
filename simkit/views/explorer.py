"""A model with sliders and a live chart, for JupyterLab."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Unpack

import numpy as np
lazy import ipywidgets as widgets

from simkit import charts
from simkit.batch import spelling
from simkit.batch.display import ResultDisplay
from simkit.batch.options import Options, RunOptions, checked_model
from simkit.batch.single import run
from simkit.errors import InputError, unknown
from simkit.model import Model, Parameter
from simkit.present.page import Page, Strong
from simkit.present.wording import method_words
from simkit.text import printable, spelt
from simkit.views.sweeps import overview

TRIALS = 4_000
"""Few enough for the slowest bundled model to redraw within a second."""
_MOST_CONTROLS = 150
_MOST_STOPS = 200
_POINTS_ACROSS = 7


def explore(model: Model, parameters: Sequence[str] | None = None, **options: Unpack[RunOptions]) -> Explorer:
    """Sliders and drop-downs for the model's parameters, or for those named, beside a chart that follows them."""
    if not find_spec("ipywidgets"):
        raise InputError("explore needs ipywidgets and a notebook. Install simkit-balance[notebooks].")
    return Explorer(checked_model(model), [parameters] if isinstance(parameters, str) else parameters, options)


def stops(parameter: Parameter, value: Any, most: int) -> list[Any]:
    """Up to about `most` values to offer, the present one among them. Empty for a parameter that must be typed."""
    if parameter.choices or parameter.readings:
        return list(dict.fromkeys([*(parameter.choices or parameter.readings), value, *[None] * parameter.optional]))
    if parameter.kind not in ("int", "float") or not (value is None or type(value) in (int, float)):
        return []
    low, high = parameter.usual or (parameter.low, parameter.high)
    reach = 2 * max(abs(value or 0), 5 if parameter.kind == "int" else 0.5)
    low = (0 if (value or 0) >= 0 else -reach) if low is None else low
    high = max(low, 0) + reach if high is None else high
    if parameter.kind == "int":
        even = np.linspace(low, high, most).round().astype(int).tolist()
    else:
        even = [float(f"{stop:.4g}") for stop in np.linspace(low, high, min(most, 101)).tolist()]
    return sorted({*even, value} - {None})


def _can_be_typed(parameter: Parameter, value: Any) -> bool:
    """A table or a policy has no control, unless the policy is one that words name, such as a spending plan."""
    if parameter.kind == "table":
        return False
    try:
        return not callable(value) or parameter.checked(spelling.value(spelt(value), parameter)) == value
    except InputError:
        return False


class Explorer:
    """`model` is the variant that the controls now describe, `controls` the widgets by parameter."""

    def __init__(self, model: Model, names: Sequence[str] | None, options: RunOptions) -> None:
        self.model = self._start = model
        self._options: RunOptions = {"trials": TRIALS, "progress": False, **options}
        self._checked = Options.of(**self._options)
        self._known = known = model.parameters()
        for name in names or ():
            if name not in known:
                raise unknown("parameter", name, known, f"for {type(model).__name__}")
        if names is None:
            leading = [*model.positional, *model.given()]
            names = sorted(known, key=lambda name: (name not in leading, "." in name, known[name].is_ruling))
        editable = [name for name in names if _can_be_typed(known[name], model.setting(name))]
        self.controls = {name: self._control(known[name], model.setting(name)) for name in editable[:_MOST_CONTROLS]}
        self._first = {name: control.value for name, control in self.controls.items()}

        swept = [name for name in self.controls if len(stops(known[name], model.setting(name), 3)) > 1]
        self.measure = widgets.Dropdown(
            options=[("the headline", ""), *((n, n) for n in model.measures())], description="Show"
        )
        self.across = widgets.Dropdown(
            options=[("this setting only", ""), *((n, n) for n in swept)], description="Across"
        )
        self.words = widgets.HTML(layout={"min_height": "6em"})
        self.picture = widgets.Image(format="png", layout={"max_width": "100%", "width": "720px", "height": "auto"})
        for control in (*self.controls.values(), self.measure, self.across):
            control.observe(self._redraw, "value")
        column = {"flex": "0 0 380px", "max_height": "560px", "overflow": "hidden auto"}
        chart = [widgets.HBox([self.measure, self.across]), self.picture, self.words]
        self.widget = widgets.HBox(
            [
                widgets.VBox(list(self.controls.values()), layout=column),
                widgets.VBox(chart, layout={"flex": "1 1 420px", "min_width": "0"}),
            ],
            layout={"flex_flow": "row wrap"},
        )
        self._redraw()

    @staticmethod
    def _control(parameter: Parameter, value: Any) -> Any:
        look: dict[str, Any] = {
            "description": printable(parameter.name),
            "tooltip": parameter.help,
            "style": {"description_width": "150px"},
            "layout": {"width": "360px", "flex": "0 0 auto"},
        }
        offered = stops(parameter, value, _MOST_STOPS)
        if not offered:
            return widgets.Text(spelt(value), continuous_update=False, **look)
        if parameter.choices or parameter.readings:
            kind = widgets.Dropdown
        else:
            kind, offered = widgets.SelectionSlider, [None] * parameter.optional + offered
            look["continuous_update"] = False
        labelled = [(spelt(stop), "none" if stop is None else stop) for stop in offered]
        return kind(options=labelled, index=offered.index(value), **look)

    def _changes(self) -> dict[str, Any]:
        """Only what was moved, so that values which come from a roster or a map keep coming from it."""
        changed = {name: c.value for name, c in self.controls.items() if c.value != self._first[name]}
        return {n: spelling.value(v, self._known[n]) if isinstance(v, str) else v for n, v in changed.items()}

    def _redraw(self, _: Any = None) -> None:
        try:
            self.model = self._start.replace(self._changes())
            blocks, draw = self._across() if self.across.value else self._alone()
            self.picture.value, self.picture.layout.visibility = charts.image(draw, dpi=96), "visible"
        except InputError as error:
            blocks, self.picture.layout.visibility = [Strong(error)], "hidden"
        self.words.value = f'<div style="line-height:1.4">{Page(blocks).html()}</div>'

    def _alone(self) -> tuple[list[str], Any]:
        result = run(self.model, **self._options)
        answer = ResultDisplay(result, [self.measure.value] if self.measure.value else ())
        return [Strong(answer.verdict), *answer.notes(), self._recipe(result.trials)], answer.draw

    def _across(self) -> tuple[list[str], Any]:
        name, measure = self.across.value, self.measure.value or next(iter(self.model.measures()))
        values = [
            value
            for value in stops(self._known[name], self.model.setting(name), _POINTS_ACROSS)
            if self._allows(name, value)
        ]
        options: RunOptions = {**self._options, "trials": max(1, self._checked.trials // len(values))}
        finding = overview(self.model, {name: values}, measure, **options)
        return [Strong(finding.verdict), *finding.notes, self._recipe(int(finding.table["trials"].max()))], finding.draw

    def _allows(self, name: str, value: Any) -> bool:
        try:
            self.model.replace({name: value})
        except InputError:
            return False
        return True

    def _recipe(self, trials: int) -> str:
        return f"{self.model!r}: {method_words(trials, self._checked.seed)}."

    def _repr_mimebundle_(self, **request: Any) -> dict[str, Any]:
        return {**self.widget._repr_mimebundle_(**request), "text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"Sliders for {self.model!r}. Run this in JupyterLab to move them."
