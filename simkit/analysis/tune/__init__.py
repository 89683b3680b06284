"""The smallest edit that puts some figures on target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from simkit.analysis.common.findings import WordedFinding, frame
from simkit.analysis.common.variants import is_number
from simkit.analysis.tune.chart import draw
from simkit.analysis.tune.conflicts import reach
from simkit.analysis.tune.outcome import Outcome
from simkit.analysis.tune.search import Search
from simkit.analysis.tune.space import Space
from simkit.analysis.tune.targets import Target, targets_of
from simkit.batch.grid import MOST_POINTS
from simkit.batch.options import RunOptions, checked_model
from simkit.errors import InputError
from simkit.model import Model, Parameter
from simkit.present.tables import Table
from simkit.present.wording import listed
from simkit.stats.estimate import Estimate
from simkit.text import spelt
from simkit.views.scope import with_setting

_MOST_SETTINGS = Parameter(None, "", 1, MOST_POINTS).declared("most_settings", int | None)
_NEIGHBOURS, _RUNNERS_UP, _MOST_ROWS = 2, 8, 20


@dataclass(repr=False, eq=False, kw_only=True)
class Tuning(WordedFinding):
    """`value` is the chosen value, or for several parameters the same dict as `settings`; `model` has it in force.

    `edit` holds the settings that differ from the model's. `achieved` (from fresh dice, if sampled) and `reach` (the
    lowest and highest figure seen) are about the first target. `reachable` is false if no setting meets the targets,
    and None if that was not settled; the choice is then merely the closest. `conflicts` names the targets to blame.
    """

    value: Any
    settings: dict[str, Any]
    edit: dict[str, Any]
    model: Model
    achieved: Estimate
    reachable: bool | None
    reach: tuple[float, float]
    conflicts: list[list[str]]


def tune(
    model: Model,
    parameter: str | Sequence[str] | Mapping[str, Any],
    values: Any = None,
    measure: str | None = None,
    target: float | str | None = None,
    *,
    quantile: float | None = None,
    given: str | None = None,
    at: Mapping[str, Any] | None = None,
    targets: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    tolerance: float | str | None = None,
    most_settings: int | None = None,
    **options: Unpack[RunOptions],
) -> Tuning:
    """Choose the values (by default from the usual ranges) that meet the targets. Takes `run`'s options.

    `parameter` may be several names, or a grid. A target is a number, "60%", a bound such as ">=60%" or a band such as
    "35%..45%", and must hold in every situation of `at`. Among settings within `tolerance` of every target, the
    smallest edit to `model` wins. Every setting is tried if there are at most `most_settings`; else an optimiser picks.
    """
    model = checked_model(model)
    space = Space(model, parameter, values)
    single = {"measure": measure, "target": target, "quantile": quantile, "given": given, "tolerance": tolerance}
    goals = targets_of(model, single | {"at": at}, targets)
    for name in (name for name in space.axes if all(name in goal.at for goal in goals)):
        raise InputError(f"Every target sets {name} itself, so varying it changes nothing. Vary another parameter.")
    outcome, range_notes = _searched(model, space, goals, _MOST_SETTINGS.checked(most_settings), options)
    settings = dict(outcome.best.settings)
    tuned = model.replace(settings)
    varied = [*settings, *(name for goal in goals for name in (*goal.at, *goal.minus))]
    return Tuning(
        with_setting(model, outcome.verdict(), varied),
        frame(_rows(outcome)),
        lambda ax: draw(ax, model, outcome),
        [*range_notes, *outcome.notes(), *tuned.remarks()],
        shown=_by_setting(outcome) if len(goals) == 1 else _by_target(outcome),
        value=settings[parameter] if isinstance(parameter, str) else settings,
        settings=settings,
        edit={name: value for name, value in settings.items() if value != model.setting(name)},
        model=tuned,
        achieved=outcome.achieved.figures[goals[0]],
        reachable=outcome.reachable,
        reach=reach(goals[0], outcome.tried),
        conflicts=[[goal.label for goal in group] for group in outcome.conflicts],
    )


def _searched(
    model: Model, space: Space, goals: list[Target], most: int | None, options: RunOptions
) -> tuple[Outcome, list[str]]:
    """The outcome, with a note if the usual ranges were too short. Promises that fail at their end get wider ones."""
    outcome = Outcome(Search(model, space, goals, most, options))
    if not (outcome.conflicts and space.cut_short):
        return outcome, []
    usual = listed(f"{name} {space.axes[name][0]} to {space.axes[name][-1]}" for name in space.cut_short)
    wider = space.past_the_ends(outcome.point)
    if wider and outcome.search.tried_all and not any(goal.is_loose for goal in goals):
        further = Outcome(Search(model, Space(model, space.axes | wider, None), goals, most, options))
        if not further.conflicts:
            ranges = listed(f"{name} {values[0]} to {values[-1]}" for name, values in wider.items())
            return further, [f"Nothing in the usual range ({usual}) would do, so it went on to {ranges}."]
    return outcome, [f"Only the usual range was tried: {usual}. Give a wider one to look further."]


def _rows(outcome: Outcome) -> list[dict[str, Any]]:
    return [
        {name: value if is_number(value) else spelt(value) for name, value in candidate.settings.items()}
        | {"measure": target.label, "mean": figure, "is chosen": candidate is outcome.best}
        for candidate in outcome.tried
        for target, figure in candidate.figures.items()
    ]


def _by_setting(outcome: Outcome) -> Table:
    """For one target: the chosen setting among its neighbours, or with the runners-up."""
    (target,), best, axes = outcome.targets, outcome.best, outcome.search.space.axes
    if len(axes) == 1:
        place = outcome.tried.index(best)
        shown = outcome.tried[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]
    else:
        shown = [best, *sorted((c for c in outcome.tried if c is not best), key=lambda c: c.miss)[:_RUNNERS_UP]]
    shown = [outcome.achieved if candidate is best else candidate for candidate in shown]
    rows = [(*c.settings.values(), target.shown(c.figures[target]), "chosen" * (c is outcome.achieved)) for c in shown]
    return Table([*axes, target.label.replace(target.about.label, target.about.title, 1), ""], rows)


def _by_target(outcome: Outcome) -> Table:
    """For several: the tightest, before the edit and after."""
    search, after = outcome.search, outcome.achieved
    unedited = not search.space.edit(search.space.least_edited)[0] and search.tried.get(search.space.least_edited)
    before, tightest = unedited or search.situations.play([{}], search.options)[0], after.tightest()[:_MOST_ROWS]
    rows = [
        (
            target.label,
            str(target),
            target.shown(before.figures[target]) if before else "",
            target.shown(after.figures[target]),
            "met" if after.meets([target]) else "too close to call" if after.may_meet([target]) else "missed",
        )
        for target in outcome.targets
        if target in tightest
    ]
    if rest := len(outcome.targets) - len(rows):
        rows.append((f"{rest} more, with more room", "", "", "", ""))
    return Table(["figure", "target", "as set", "chosen", ""], rows)
