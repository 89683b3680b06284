"""What one more of each number is worth, and what each member of a roster is."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, Unpack, runtime_checkable

lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.common.effort import Effort, is_heavy
from simkit.analysis.common.findings import WordedFinding, changes_in, frame, widen
from simkit.analysis.common.quantities import Quantity, places_by_size, quantity, size, tied_with
from simkit.analysis.common.variants import is_number, is_ordered, legal, names_of, parameter, stepped, tidy
from simkit.analysis.sensitivity.sobol import Shares, shares
from simkit.batch.options import RunOptions, checked_model
from simkit.batch.paired import Difference
from simkit.errors import InputError, unknown
from simkit.model import Model, Parameter
from simkit.present.tables import Table
from simkit.present.wording import listed
from simkit.stats.differences import (
    beyond_noise,
    negated,
)
from simkit.stats.differences import difference as difference
from simkit.stats.differences import pairs_among as pairs_among
from simkit.stats.differences import places as places
from simkit.stats.differences import sure_part as sure_part
from simkit.stats.differences import told_apart as told_apart
from simkit.stats.differences import widened as widened
from simkit.stats.estimate import Estimate
from simkit.text import spelt
from simkit.views.scope import with_setting

MORE, LESS, WITHOUT = "one more", "one less", "without the member"
_MOST_BARS = 16
_RATES_TOLD, _MOST_ROAMING = 3, 4
_TRIALS_TO_CHOOSE = 2000
_SOBOL = Parameter(False).declared("sobol", bool)


@runtime_checkable
class _Roster(Protocol):
    """A parameter's value that is made of named members."""

    members: Sequence[Any]

    def without(self, name: str) -> Self: ...


@dataclass(frozen=True)
class _Step:
    """A change of `parameter` to `value`. `name` is the parameter, or the member who leaves."""

    name: str
    way: str
    parameter: str
    value: Any
    words: str


@dataclass(repr=False, eq=False, kw_only=True)
class Sensitivity(WordedFinding):
    """`worth` is the change from one more of each number; `members`, what each member adds by being there."""

    worth: dict[str, Estimate]
    members: dict[str, Estimate]

    def exchange(self, name: str, per: str) -> Estimate:
        """How many steps of `per` one step of `name` is worth, such as a Coin in Clout dice."""
        return _rate(self.worth, name, per)


def sensitivity(
    model: Model,
    measure: str | None = None,
    parameters: Sequence[str] | str | None = None,
    *,
    given: str | None = None,
    per: str | None = None,
    ranges: Mapping[str, Any] | None = None,
    sobol: bool = False,
    samples: int | None = None,
    **options: Unpack[RunOptions],
) -> Sensitivity | Shares:
    """What one more and one less of each number does to a measure, and what each member of a roster adds.

    `per` gives every worth in steps of that parameter. With `ranges` (name -> values), or `sobol=True` for the usual
    ranges of `parameters`, it gives Sobol indices instead, from `samples` settings. Takes `run`'s options.
    """
    model = checked_model(model)
    about = quantity(model, measure, given)
    names = None if parameters is None else names_of(model, parameters)
    if isinstance(parameters, Mapping) or not isinstance(ranges, Mapping | None):
        raise InputError("Give names as parameters=['lv', 'pool'], and their values as ranges={'lv': range(5, 41)}.")
    if _SOBOL.checked(sobol) or ranges:
        if per is not None:
            raise InputError("per= gives exchange rates for single steps, and Sobol indices have none. Leave one out.")
        if ranges or names:
            return shares(model, about, names or [], ranges or {}, samples, options)
        rough: RunOptions = {"trials": _TRIALS_TO_CHOOSE, **options}
        names = _weightiest(sensitivity(model, measure, given=given, **rough))[: _MOST_ROAMING - is_heavy(model)]
        spread = shares(model, about, names, {}, samples, options)
        spread.notes = [
            *spread.notes,
            "These are the numbers whose step is worth most. You can name others.",
        ]
        return spread
    if samples is not None:
        raise InputError("samples= belongs to Sobol indices. Add sobol=True or ranges, or leave it out.")
    if per is not None:
        per = parameter(model, per).name
        names = names and names_of(model, [*names, per])
    steps = [step for name in names or model.parameters() for step in _steps(model, name, asked=bool(names))]
    effort, every = Effort.of(model), len(steps)
    if not names and len(steps) > effort.variants:  # a step down only stands in for a step up that is refused
        rising = {s.name for s in steps if s.way == MORE and legal(model, {s.parameter: s.value}) is not None}
        steps = [step for step in steps if step.way != LESS or step.name not in rising]
    checked = effort.options(len(steps) + 1, options)
    changes, notes = changes_in(about, model, [{step.parameter: step.value} for step in steps], checked)
    found = {step: change for step, change in zip(steps, changes, strict=True) if change}
    if not found:
        raise InputError(f"{model!r} has no number that can go up or down by a step. Try sk.rulings or sk.compare.")
    if not math.isfinite(next(iter(found.values())).base):
        raise InputError(
            f"As set, {about.words} has no value, so no step can move it. "
            "Ask about something that always happens, or about a condition such as 'days <= 14'."
        )
    if len(steps) < every:
        notes.append("Steps down were left out, to save time. Name the parameters (--vary) to have both ways.")
    return _answer(model, about, found, per, notes)


def _weightiest(found: Any) -> list[str]:
    """Those that move the figure, if there are enough to compare."""
    moving = [name for name, change in found.worth.items() if beyond_noise(change, among=len(found.worth))]
    return moving if len(moving) > 1 else list(found.worth)


def _steps(model: Model, name: str, asked: bool) -> Iterator[_Step]:
    declared, now = model.parameters()[name], model.setting(name)
    if isinstance(now, _Roster):
        for member in now.members if len(now.members) > 1 else ():
            who = f"{member.name} ({name})"
            yield _Step(who, WITHOUT, name, now.without(member.name), f"without {who}")
    elif is_ordered(declared) and is_number(now) and (asked or not declared.is_ruling):
        for way, value in ((MORE, stepped(declared, now, 1)), (LESS, stepped(declared, now, -1))):
            if value is not None and value != now:
                yield _Step(name, way, name, value, f"{declared.label} {spelt(now)} to {spelt(tidy(value))}")
    elif asked:
        raise InputError(f"{name}={spelt(now)} is not a number, so there is no one more of it. Try sk.compare.")


def _rate(worth: Mapping[str, Estimate], name: str, per: str) -> Estimate:
    for asked in (name, per):
        if asked not in worth:
            raise unknown("number", asked, worth, "among those that can take a step")
    if not beyond_noise(unit := worth[per], among=1):
        raise InputError(f"One more {per} has no clear effect here, so nothing can be priced in it. Choose another.")
    if name == per:
        return Estimate(1, 1, 1)
    ends = [top / bottom for top in (worth[name].low, worth[name].high) for bottom in (unit.low, unit.high)]
    return Estimate(worth[name] / unit + 0, min(ends) + 0, max(ends) + 0)


def _answer(
    model: Model, about: Quantity, found: dict[_Step, Difference], per: str | None, notes: list[str]
) -> Sensitivity:
    ranked = sorted(found, key=lambda step: -size(found[step].change))
    names = list(dict.fromkeys(step.name for step in ranked))
    steps = sorted(found, key=lambda step: names.index(step.name))
    clear = [step for step in ranked if beyond_noise(found[step].change, among=len(found))]
    # A number at its ceiling has no step up, so its last step stands in.
    worth = {step.name: negated(found[step].change) for step in steps if step.way == LESS}
    worth |= {step.name: found[step].change for step in steps if step.way == MORE}
    worth = dict(sorted(worth.items(), key=lambda item: -size(item[1])))
    members = {step.name: negated(found[step].change) for step in steps if step.way == WITHOUT}

    rows: list[dict[str, Any]] = []
    shown = []
    for step in steps:
        change = found[step].change
        rows.append(
            {"parameter": step.name, "step": step.way, "value": spelt(step.value), "result": found[step].variant}
        )
        rows[-1] |= {"mean": change} | ({"rate": _rate({"": change, **worth}, "", per)} if per else {})
        if per and step.name == per and step.way == MORE:
            rows[-1]["rate"] = Estimate(1, 1, 1)
        if any(other.name == step.name for other in clear):
            rate = [rows[-1]["rate"]] if per else []
            shown.append((step.words, found[step].variant, about.change(change), *rate))
    table, active = frame(rows), list(dict.fromkeys(step.name for step in clear))

    def draw(ax: Axes) -> None:
        part = table[table["parameter"].isin((active or names)[:_MOST_BARS])]
        less = f"{LESS}, or without" if members else LESS  # a third series would leave most of each row empty
        part = part.assign(step=[way if way == MORE else less for way in part["step"]])
        words = {"title": f"What a step does to {about.words}", "xlabel": about.axis}
        charts.bars(_in_order(part, names), "parameter", "step", percent=about.is_chance, signed=True, ax=ax, **words)
        widen(ax)

    if idle := [name for name in names if name not in active]:
        sampled = " that stands out from noise" if any(d.differing for s, d in found.items() if s.name in idle) else ""
        notes.insert(0, f"A single step has no effect{sampled} for {listed(idle, 12)}.")
    told = [name for name in worth if name in active and beyond_noise(worth[name], among=len(found))]
    return Sensitivity(
        with_setting(model, _verdict(about, found, clear)),
        table,
        draw,
        [*_rate_notes(worth, told, per), *_member_notes(about, members), *notes],
        shown=Table(["step", about.title, "change", *([f"in {per}"] if per else [])], shown),
        worth=worth,
        members=members,
    )


def _in_order(table: Any, names: list[str]) -> Any:
    return table.sort_values("parameter", key=lambda column: column.map(names.index), kind="stable")


def _verdict(about: Quantity, found: dict[_Step, Difference], clear: list[_Step]) -> str:
    if not clear:
        base = next(iter(found.values())).base
        return f"No single step clearly moves {about.words}, which is {base}."
    top, changes = clear[0], [found[step].change for step in clear]
    move = f"{about.change(changes[0])}, {about.span(found[top].base, found[top].variant, found[top].trials > 0)}"
    rivals = [step.words for step, place in zip(clear[1:], places_by_size(changes)[1:], strict=True) if place == 1]
    tie = f"; {tied_with(rivals, found[top].trials)}" if rivals else ""
    return f"The step that most moves {about.words} is {top.words}: {move}{tie}."


def _rate_notes(worth: dict[str, Estimate], told: list[str], per: str | None) -> list[str]:
    if per:
        rates = [f"{name} {_rate(worth, name, per)}" for name in told if name != per]
        return [f"One step of each, in steps of {per}: {listed(rates, 6)}."] if rates else []
    rates = [_in_steps(_rate(worth, told[0], name), name) for name in told[1 : 1 + _RATES_TOLD]]
    return [f"A step up in {told[0]} does as much as {listed(rates, joiner='or')}."] if rates else []


def _in_steps(rate: Estimate, name: str) -> str:
    steps = "step" if rate.low == rate.high and round(abs(rate), 9) == 1 else "steps"
    return f"{rate} {steps} up in {name}" if rate > 0 else f"{negated(rate)} {steps} down in {name}"


def _member_notes(about: Quantity, members: dict[str, Estimate]) -> list[str]:
    each = [f"{who} {about.change(worth)}" for who, worth in members.items() if not math.isnan(worth)]
    return [f"What each member adds by being there: {listed(each, 12)}."] if each else []
