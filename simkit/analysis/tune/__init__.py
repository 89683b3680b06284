"""The legal values that come closest to a target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Unpack

lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.common.figures import Figures, figures_for
from simkit.analysis.common.findings import WordedFinding, frame, method_note, unfinished_notes
from simkit.analysis.common.variants import is_number, names_of, parameter, usual_values
from simkit.analysis.tune.search import DIGITS, Candidate, Search, closeness
from simkit.analysis.tune.targets import Target, targets_of
from simkit.batch.grid import grid_axes
from simkit.batch.options import RunOptions, checked_model
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.tables import Table
from simkit.present.wording import capital, listed, typed
from simkit.stats.estimate import Estimate
from simkit.text import spelt

_MOST_VALUES = 101
_NEIGHBOURS = 2
_RUNNERS_UP = 8


@dataclass(repr=False, eq=False, kw_only=True)
class Tuning(WordedFinding):
    """`value` is the chosen value, or for several parameters the same dict as `settings`; `model` has it in force.

    `achieved` (from fresh dice, if sampled) and `reach` (the lowest and highest figure seen) are about the first
    target. If a target is out of reach, `reachable` is false and the choice is merely the closest.
    """

    value: Any
    settings: dict[str, Any]
    model: Model
    achieved: Estimate
    reachable: bool
    reach: tuple[float, float]


def tune(
    model: Model,
    parameter: str | Sequence[str] | Mapping[str, Any],
    values: Any = None,
    measure: str | None = None,
    target: float | str | None = None,
    *,
    quantile: float | None = None,
    given: str | None = None,
    targets: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    tolerance: float | str | None = None,
    **options: Unpack[RunOptions],
) -> Tuning:
    """Try every value (by default the usual range) and choose the one closest to the target. Takes `run`'s options.

    `parameter` may be several names, or a grid. A target is a number, "60%", or a bound such as ">=60%". Among
    settings within `tolerance` of every target, the smallest edit to `model` wins. It defaults to 0 for one
    parameter, and for several to 2 points of a chance or 2% of a number.
    """
    model = checked_model(model)
    axes = _axes(model, parameter, values)
    single = {"measure": measure, "target": target, "quantile": quantile, "given": given, "tolerance": tolerance}
    goals = targets_of(model, single, targets)
    search = Search(model, axes, goals, options)
    usual = [name for name in axes if (parameter[name] if isinstance(parameter, Mapping) else values) is None]
    if usual and len(axes) == 1:
        search.fill_gaps(usual[0])
    search.play_finals()
    tried, best, checked = search.tried, search.best, search.options
    ranked = sorted(tried, key=closeness)

    notes, achieved = _tie_notes(goals, best, ranked), best.figures
    if best.figures.trials:
        fresh = replace(checked, method="simulate", seed=(checked.seed + 1) % 2**64)
        achieved = figures_for(best.model, [goal.about for goal in goals], fresh)
        notes.append(
            f"A winner among many may just be lucky, so it was played again on fresh dice (seed {fresh.seed}). "
            f"The verdict gives that result; the search had found {listed(map(str, best.figures.values))}."
        )
    if search.refused:
        notes.append(f"{search.refused:,} of the settings cannot be played, and were left out.")
    notes += [*best.model.remarks(), *unfinished_notes([candidate.figures.unfinished for candidate in tried])]
    if not any(math.isfinite(candidate.miss) for candidate in tried):
        notes.append("No setting gives a finite figure. For an event that may never come, aim at a condition instead.")
    notes.append(method_note([candidate.figures.trials for candidate in tried], checked))

    beyond = [index for index, goal in enumerate(goals) if _out_of_reach(goal, tried, index)]
    ranges = [f"{name} {axes[name][0]} to {axes[name][-1]}" for name in usual if _goes_further(model, name, axes[name])]
    if beyond and ranges:
        notes.insert(0, f"Only the usual range was tried: {listed(ranges)}. Give a wider one to look further.")
    jointly = len(goals) == 1 or any(search.hits(candidate.figures, allow_noise=True) for candidate in tried)
    place = tried.index(best)
    near = tried[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]
    shown = near if len(axes) == 1 else [best, *(other for other in ranked[:_RUNNERS_UP] if other is not best)]
    table = frame([row for candidate in tried for row in _rows(candidate, goals, candidate is best)])
    return Tuning(
        _verdict(goals, tried, best, achieved, beyond, jointly, smallest=best is not ranked[0]),
        table,
        lambda ax: _draw(ax, model, goals, tried, best),
        notes,
        shown=Table(
            [*axes, *(_label(goal) for goal in goals), ""],
            [(*c.settings.values(), *map(str, c.figures.values), "chosen" if c is best else "") for c in shown],
        ),
        value=next(iter(best.settings.values())) if isinstance(parameter, str) else best.settings,
        settings=best.settings,
        model=best.model,
        achieved=achieved.values[0],
        reachable=jointly and not beyond,
        reach=_reach(tried, 0),
    )


def _axes(model: Model, parameters: Any, values: Any) -> dict[str, list[Any]]:
    if values is not None and not isinstance(parameters, str):
        raise InputError("For several parameters give a grid, as in {'lv': range(5, 41), 'pool': [5, 6, 7]}.")
    grid = {}
    for name in names_of(model, parameters):
        chosen = parameters[name] if isinstance(parameters, Mapping) else values
        grid[name] = (
            usual_values(parameter(model, name), model.setting(name), _MOST_VALUES) if chosen is None else chosen
        )
        if chosen is None and not grid[name]:
            raise InputError(f"{name} has no usual range. List the values to try.")
    return grid_axes(model, grid)


def _goes_further(model: Model, name: str, values: list[Any]) -> bool:
    declared = parameter(model, name)
    return declared.kind in ("int", "float") and (values[0], values[-1]) != (declared.low, declared.high)


def _reach(tried: list[Candidate], index: int) -> tuple[Estimate, Estimate]:
    values = [candidate.figures.values[index] for candidate in tried]
    values = [value for value in values if not math.isnan(value)] or values
    return min(values), max(values)


def _out_of_reach(goal: Target, tried: list[Candidate], index: int) -> bool:
    lowest, highest = _reach(tried, index)
    return goal.miss(lowest.low, highest.high) > (goal.tolerance or 0) + 10.0**-DIGITS * goal.scale


def _tie_notes(goals: list[Target], best: Candidate, ranked: list[Candidate]) -> list[str]:
    def noise(candidate: Candidate) -> float:
        widths = ((v.high - v.low) / 2 / goal.scale for goal, v in zip(goals, candidate.figures.values, strict=True))
        return math.hypot(*(width for width in widths if math.isfinite(width)))

    others = [candidate for candidate in ranked if candidate is not best and math.isfinite(candidate.miss)]
    same = [str(candidate) for candidate in others if candidate.miss == best.miss]
    close = [str(c) for c in others if 0 < abs(c.miss - best.miss) <= math.hypot(noise(c), noise(best))]
    notes = [f"{listed(same, 4)} would do as well; {best} is the smallest edit."] if same else []
    if close:
        notes.append(f"{listed(close, 4)} cannot be told apart from {best} in closeness. More trials may part them.")
    if best.miss > ranked[0].miss:
        notes.append(f"The very closest is {ranked[0]}, at {listed(map(str, ranked[0].figures.values))}.")
    return notes


def _label(goal: Target) -> str:
    return goal.about.label + ("" if goal.about.quantile is None else f" (p{goal.about.quantile * 100:g})")


def _rows(candidate: Candidate, goals: list[Target], chosen: bool) -> list[dict[str, Any]]:
    settings = {name: value if is_number(value) else spelt(value) for name, value in candidate.settings.items()}
    return [
        settings | {"measure": _label(goal), "mean": value, "is chosen": chosen}
        for goal, value in zip(goals, candidate.figures.values, strict=True)
    ]


def _verdict(
    goals: list[Target],
    tried: list[Candidate],
    best: Candidate,
    achieved: Figures,
    beyond: list[int],
    jointly: bool,
    smallest: bool,
) -> str:
    if beyond:
        goal, (lowest, highest) = goals[beyond[0]], _reach(tried, beyond[0])
        span = f"stays at {lowest}" if lowest == highest else f"runs only from {lowest} to {highest}"
        span = "has no value at any" if math.isnan(lowest) else f"{span} over"
        return capital(f"{goal} is unreachable: {goal.about.words} {span} these settings; {best} comes closest.")
    pairs = zip(goals, achieved.values, strict=True)
    results = listed((f"{goal.about.words} is {value} against a target of {goal}" for goal, value in pairs), 12)
    if not jointly:
        return f"The targets are unreachable together, and {best} comes closest: {results}."
    how = "is the smallest edit that comes near" if smallest else "comes closest"
    met = best.miss == 0 and all(
        goal.miss(x, x) < 10.0**-DIGITS for goal, x in zip(goals, achieved.values, strict=True)
    )
    return f"{best} {'is the smallest edit that is on target' if met else how}: {results}."


def _draw(ax: Axes, model: Model, goals: list[Target], tried: list[Candidate], best: Candidate) -> None:
    """For each target and parameter, the figure along that parameter with the others at their chosen values."""
    cells = list(product(enumerate(goals), best.settings))
    panels = [ax] if len(cells) == 1 else charts.panels(ax, len(cells))
    for panel, ((index, goal), name) in zip(panels, cells, strict=True):
        along = [c for c in tried if c.settings | {name: best.settings[name]} == best.settings]
        table = frame([{"x": c.settings[name], "mean": c.figures.values[index]} for c in along])
        words: dict[str, Any] = {
            "xlabel": charts.parameter_label(parameter(model, name)),
            "ylabel": goal.about.level_axis,
        }
        words["title"] = f"Target {goal}; chosen {typed({name: best.settings[name]})}"
        charts.lines(table, "x", percent=goal.about.is_chance, ax=panel, **words)
        numeric = all(is_number(candidate.settings[name]) for candidate in along)
        at = best.settings[name] if numeric else along.index(best)
        charts.mark(panel, "", x=at)
        charts.mark(panel, "", y=goal.value)
