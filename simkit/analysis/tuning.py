"""The legal values that come closest to a target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

from simkit import charts
from simkit.analysis.answer import Answer, frame, method_note, unfinished_notes
from simkit.analysis.effort import Effort
from simkit.analysis.figures import Figures, figures_for, figures_of
from simkit.analysis.targets import Target, targets_of
from simkit.analysis.variants import is_number, is_ordered, legal, names_of, parameter, stepped, usual_values
from simkit.batch.grid import grid_axes
from simkit.batch.options import checked_model
from simkit.batch.wording import capital, listed, typed
from simkit.errors import InputError
from simkit.model import Model
from simkit.stats.estimate import Estimate
from simkit.tables import Table, spelt

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_VALUES = 101
_NEIGHBOURS = 2
_RUNNERS_UP = 8
_DIGITS = 8
"""Exact figures that agree to this many decimals are a tie."""


@dataclass(frozen=True)
class _Candidate:
    settings: dict[str, Any]
    model: Model
    figures: Figures
    edit: tuple[int, float]
    miss: float

    def __str__(self) -> str:
        return typed(self.settings)


@dataclass(repr=False, eq=False, kw_only=True)
class Tuning(Answer):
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
    **options: Any,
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
    abouts = [goal.about for goal in goals]
    grid = [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]
    checked = Effort.of(model).options(len(grid) + 1, options)
    variants = [legal(model, settings) for settings in grid]
    tried = [
        _Candidate(settings, variant, figures, _edit(model, settings), _miss(goals, figures))
        for settings, variant, figures in zip(grid, variants, figures_of(variants, abouts, checked), strict=True)
        if variant is not None and figures
    ]
    if not tried:
        figures_for(model.replace(grid[0]), abouts, checked)  # the model's own refusal is the best explanation
        raise InputError(f"None of these values of {listed(axes)} can be played. Try others.")
    ranked = sorted(tried, key=lambda candidate: (candidate.miss, candidate.edit))
    lenient = len(axes) > 1 or any(goal.tolerance is not None for goal in goals)
    hits = [candidate for candidate in ranked if _hits(goals, candidate.figures)]
    best = min(hits, key=lambda candidate: candidate.edit) if lenient and hits else ranked[0]

    notes, achieved = _tie_notes(goals, best, ranked), best.figures
    if best.figures.trials:
        fresh = replace(checked, method="simulate", seed=(checked.seed + 1) % 2**64)
        achieved = figures_for(best.model, abouts, fresh)
        notes.append(
            f"The luckiest of many flatters itself, so the winner was played again on fresh dice (seed {fresh.seed}). "
            f"The verdict gives that result; the search had found {listed(map(str, best.figures.values))}."
        )
    if len(tried) < len(grid):
        notes.append(f"{len(grid) - len(tried):,} of the {len(grid):,} settings cannot be played, and were left out.")
    notes += [*best.model.remarks(), *unfinished_notes([candidate.figures.unfinished for candidate in tried])]
    if not any(math.isfinite(candidate.miss) for candidate in tried):
        notes.append("No setting gives a finite figure. For an event that may never come, aim at a condition instead.")
    notes.append(method_note([candidate.figures.trials for candidate in tried], checked))

    beyond = [index for index, goal in enumerate(goals) if _out_of_reach(goal, tried, index)]
    jointly = len(goals) == 1 or any(_hits(goals, candidate.figures, allow_noise=True) for candidate in tried)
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
    return round(math.hypot(*misses), _DIGITS)


def _hits(goals: list[Target], figures: Figures, allow_noise: bool = False) -> bool:
    """A bound has no leeway unless the user gives it some."""
    for goal, value in zip(goals, figures.values, strict=True):
        leeway = goal.near if goal.low == goal.high else goal.tolerance or 0
        if goal.miss(*((value.low, value.high) if allow_noise else (value, value))) > leeway + 10.0**-_DIGITS:
            return False
    return True


def _reach(tried: list[_Candidate], index: int) -> tuple[Estimate, Estimate]:
    values = [candidate.figures.values[index] for candidate in tried]
    values = [value for value in values if not math.isnan(value)] or values
    return min(values), max(values)


def _out_of_reach(goal: Target, tried: list[_Candidate], index: int) -> bool:
    lowest, highest = _reach(tried, index)
    return goal.miss(lowest.low, highest.high) > (goal.tolerance or 0) + 10.0**-_DIGITS * goal.scale


def _tie_notes(goals: list[Target], best: _Candidate, ranked: list[_Candidate]) -> list[str]:
    def noise(candidate: _Candidate) -> float:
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


def _rows(candidate: _Candidate, goals: list[Target], chosen: bool) -> list[dict[str, Any]]:
    settings = {name: value if is_number(value) else spelt(value) for name, value in candidate.settings.items()}
    return [
        settings | {"measure": _label(goal), "mean": value, "is chosen": chosen}
        for goal, value in zip(goals, candidate.figures.values, strict=True)
    ]


def _verdict(
    goals: list[Target],
    tried: list[_Candidate],
    best: _Candidate,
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
        goal.miss(x, x) < 10.0**-_DIGITS for goal, x in zip(goals, achieved.values, strict=True)
    )
    return f"{best} {'is the smallest edit that is on target' if met else how}: {results}."


def _draw(ax: "Axes", model: Model, goals: list[Target], tried: list[_Candidate], best: _Candidate) -> None:
    """For each target and parameter, the figure along that parameter with the others at their chosen values."""
    cells = list(product(enumerate(goals), best.settings))
    panels = [ax] if len(cells) == 1 else charts.panels(ax, len(cells))
    for panel, ((index, goal), name) in zip(panels, cells, strict=True):
        along = [c for c in tried if c.settings | {name: best.settings[name]} == best.settings]
        table = frame([{"x": c.settings[name], "mean": c.figures.values[index]} for c in along])
        words: dict[str, Any] = {
            "xlabel": charts.parameter_label(parameter(model, name)),
            "ylabel": _label(goal),
        }
        words["title"] = f"Target {goal}; chosen {typed({name: best.settings[name]})}"
        charts.lines(table, "x", percent=goal.about.is_chance, ax=panel, **words)
        numeric = all(is_number(candidate.settings[name]) for candidate in along)
        at = best.settings[name] if numeric else along.index(best)
        charts.mark(panel, "", x=at)
        charts.mark(panel, "", y=goal.value)
