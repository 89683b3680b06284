"""Where a rulebook breaks: a short ranked list of findings, each with a command that shows it."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.audit.faults import (
    AS_SET,
    FOREGONE,
    NO_EFFECT,
    PLATEAU,
    STALEMATE,
    Fault,
    faults_as_set,
    faults_of,
)
from simkit.analysis.audit.idleness import idle_parameters
from simkit.analysis.audit.probes import crossovers, stalls, with_repairs
from simkit.analysis.audit.scans import Survey
from simkit.analysis.common import variants as variants
from simkit.analysis.common.effort import Effort
from simkit.analysis.common.findings import WordedFinding, frame, method_note, nothing_to_draw
from simkit.analysis.common.quantities import Quantity, named
from simkit.analysis.common.variants import (
    is_number,
    names_of,
    parameter,
    scannable,
    usual_range,
    usual_values,
    without_range,
)
from simkit.analysis.common.variants import legal as legal
from simkit.batch.grid import grid_axes
from simkit.batch.options import RunOptions, checked_model
from simkit.batch.progress import Progress
from simkit.engine.program import yes_no_measures
from simkit.errors import InputError
from simkit.model import Model, Parameter
from simkit.present.tables import Table
from simkit.present.wording import capital, heading, listed
from simkit.text import spelt
from simkit.views.commands import as_typed, command

MOST_VALUES = 500
_MOST = Parameter(8, "It is how many findings to list", 1, 1000).declared("most", int)
_FEWEST_PLANNED, _MOST_PLANNED = 4, 61
"""A range of up to `_MOST_PLANNED` whole numbers is always tried in full."""
_REPEAT_DISCOUNT = 0.6
"""Each further finding of one kind counts this much less, so that the short list is varied."""
_SECOND_MEASURE_DISCOUNT = 0.6
_MOST_PANELS = 6
_MOST_IN_VERDICT = 3
_STAGES = 3


@dataclass(repr=False, eq=False, kw_only=True)
class Audit(WordedFinding):
    """`findings` are those listed, the weightiest first; each has a `kind`, `parameter`, `sentence` and `command`."""

    findings: list[Fault]


def audit(
    model: Model,
    measures: Sequence[str] | str | None = None,
    parameters: Sequence[str] | str | Mapping[str, Any] | None = None,
    *,
    most: int = 8,
    **options: Unpack[RunOptions],
) -> Audit:
    """Scan each parameter for foregone conclusions, cliffs, plateaus, no effect, reversals and stalemates.

    It watches the headline and the first yes/no measure, unless `measures` are named. `parameters` limits the scan to
    some names, or gives their values; "all" includes those that a heavy model leaves out to save time. The
    rulings stay as they are. Takes `run`'s options.
    """
    model, most = checked_model(model), _MOST.checked(most)
    effort, whole = Effort.of(model), parameters is None or str(parameters) == "all"
    names = scannable(model) if whole else names_of(model, parameters)
    affordable = len(names) if parameters is not None or 2 * len(names) <= effort.variants else effort.variants // 3
    grid, spare = _grid(model, names[:affordable], parameters, effort), effort.variants // 3
    spare = spare if parameters is None else max(spare, len(grid) * _FEWEST_PLANNED)
    checked = effort.options(2 * sum(map(len, grid.values())), options)
    survey = Survey(model, _watched(model, measures), checked)
    survey.scan(grid, spare)
    with Progress(_STAGES, "checks", checked.progress) as progress:  # the scan shows its own progress
        found = [
            *faults_as_set(survey),
            *(fault for scan in survey.scans.values() for fault in faults_of(survey, scan)),
        ]
        found += [*stalls(survey, effort), *crossovers(survey, spare)]
        progress.advance()
        idle = idle_parameters(survey, spare)
        progress.advance()
        ranked = _ranked(survey, _distinct([*found, *idle.faults]))
        findings = [_finished(survey, fault, effort) for fault in ranked[:most]]

    notes = [f"{_numbered(place, fault)}\n   {fault.command}" for place, fault in enumerate(findings, 1)]
    if rest := len(ranked) - len(findings):
        notes.append(f"Lesser findings left out: {rest}. most={len(ranked)} or --most {len(ranked)} lists them all.")
    notes += [*idle.notes, *_not_scanned(survey, names[affordable:], whole)]
    trials = [figures.trials for scan in survey.scans.values() for figures in scan.points.values()]
    scanned = f"{len(grid)} {'parameter was' if len(grid) == 1 else 'parameters were'} scanned, one at a time."
    notes.append(f"{scanned} {method_note([survey.base.trials, *trials], checked)}")
    rows = [_row(place, fault) for place, fault in enumerate(findings, 1)]
    shown = [(place, f.kind, f.where, f.about.title, f.figure) for place, f in enumerate(findings, 1)]
    return Audit(
        _verdict(model, findings, len(ranked), len(grid), len(names)),
        frame(rows, ["place", "kind", "parameter", "where", "finding", "command", "measure"]),
        lambda ax: _draw(ax, model, findings),
        notes,
        [fault.about.is_chance for fault in findings],
        shown=Table(["place", "kind", "where", "measure", "figure"], shown),
        findings=findings,
    )


def _watched(model: Model, measures: Sequence[str] | str | None) -> list[Quantity]:
    return named(model, measures) or named(model, [*list(model.measures())[:1], *yes_no_measures(model)[:1]])


def _not_scanned(survey: Survey, skipped: list[str], whole: bool) -> Iterator[str]:
    if partly := [scan for scan in survey.scans.values() if scan.points and not scan.is_whole(scan.values)]:
        spans = (f"{s.name} ({len(s.values)} from {spelt(s.values[0])} to {spelt(s.values[-1])})" for s in partly)
        yield f"Tried at only some values, so a fault may lie between them: {listed(spans, 12)}."
    if skipped:
        yield f"Not scanned, to save time: {listed(skipped)}. Name them, or add parameters='all' (--vary all)."
    if whole and (rangeless := without_range(survey.model)):
        yield f"Not scanned, for lack of a range: {listed(rangeless, 12)}."
    if refused := [f"{scan.name}={as_typed(sorted(scan.refused))}" for scan in survey.scans.values() if scan.refused]:
        yield f"Left out, as they cannot be played with these settings: {listed(refused, 12)}."


def _grid(model: Model, names: list[str], parameters: Any, effort: Effort) -> dict[str, list[Any]]:
    known = model.parameters()
    planned = min(_MOST_PLANNED, max(_FEWEST_PLANNED, effort.variants // max(1, len(names))))
    grid = {}
    for name in names:
        given, now = parameters[name] if isinstance(parameters, Mapping) else None, model.setting(name)
        if not usual_values(known[name], now, 2):
            raise InputError(
                f"{name} is not a number, a switch or a choice, so it has no range to scan. Try sk.compare."
            )
        grid[name] = _usual(known[name], now, planned) if given is None else grid_axes(model, {name: given})[name]
        grid[name] = [value for value in grid[name] if is_number(value) or value in known[name].choices]
        if len(grid[name]) > MOST_VALUES:
            raise InputError(
                f"An audit scans up to {MOST_VALUES} values of {name}, not {len(grid[name]):,}. Use a step."
            )
    return grid


def _usual(declared: Parameter, now: Any, planned: int) -> list[Any]:
    low, high = usual_range(declared, now) if declared.kind == "int" else (0, math.inf)
    return usual_values(declared, now, _MOST_PLANNED if high - low < _MOST_PLANNED else planned)


def _distinct(faults: list[Fault]) -> list[Fault]:
    """One finding of a kind for each parameter, and one for each thing that several parameters lead to."""
    stalled = {fault.parameter for fault in faults if fault.kind == STALEMATE}
    as_set = {(fault.kind, fault.about) for fault in faults if not fault.parameter}
    kept: dict[Any, Fault] = {}
    twins: dict[Any, Fault] = {}
    for fault in sorted(faults, key=lambda fault: -fault.weight):
        if (fault.kind, fault.parameter or fault.about) in kept or (
            fault.kind == PLATEAU and fault.parameter in stalled
        ):
            continue
        if fault.parameter and (fault.kind, fault.about) in as_set:
            fault.weight *= _REPEAT_DISCOUNT
        if fault.twin and (first := twins.setdefault((fault.kind, fault.twin), fault)) is not fault:
            first.also.append(fault.where)
        else:
            kept[fault.kind, fault.parameter or fault.about] = fault
    return list(kept.values())


def _ranked(survey: Survey, faults: list[Fault]) -> list[Fault]:
    def weight(fault: Fault) -> float:
        return fault.weight * (_SECOND_MEASURE_DISCOUNT if fault.about in survey.watched[1:] else 1)

    seen, scored = Counter[str](), []
    for fault in sorted(faults, key=lambda fault: -round(weight(fault), 6)):
        scored.append((round(weight(fault) * _REPEAT_DISCOUNT ** seen[fault.kind], 6), fault))
        seen[fault.kind] += 1
    return [fault for _, fault in sorted(scored, key=lambda entry: -entry[0])]


def _finished(survey: Survey, fault: Fault, effort: Effort) -> Fault:
    """With its repairs, its twins and its command, which are worth finding only for what is listed."""
    fault = with_repairs(survey, fault) if fault.kind == FOREGONE and not effort.heavy else fault
    also = f" Likewise {listed(fault.also, 6)}." if fault.also else ""
    points = survey.scans[fault.parameter].points.values() if fault.parameter else [survey.base]
    by_turn = bool(fault.curves) and not fault.grid
    sampled = by_turn or any(figures.trials for figures in points)
    line = command(survey.model, fault.grid, None if by_turn else fault.about.asked.measure, survey.options, sampled)
    return replace(fault, sentence=fault.sentence + also, command=line)


def _numbered(place: int, fault: Fault) -> str:
    text = f"{place}. {capital(fault.kind)}. {fault.sentence}"
    return textwrap.fill(text, 100, subsequent_indent="   ", break_long_words=False, break_on_hyphens=False)


def _row(place: int, fault: Fault) -> dict[str, Any]:
    what = {"place": place, "kind": fault.kind, "parameter": fault.parameter, "where": fault.where}
    return what | {
        "finding": fault.sentence,
        "command": fault.command,
        "measure": fault.about.label,
        "mean": fault.figure,
    }


def _verdict(model: Model, findings: list[Fault], count: int, scanned: int, wanted: int) -> str:
    name = heading(model) + (f" ({scanned} of its {wanted} parameters)" if scanned < wanted else "")
    if not findings:
        return f"The audit of {name} found nothing wrong {'at the values tried' if scanned else 'as it is set'}."
    leaders = listed(_in_brief(fault) for fault in findings[:_MOST_IN_VERDICT])
    among = ", led by" if count > min(_MOST_IN_VERDICT, len(findings)) else ":"
    return f"The audit of {name} has {count} {'finding' if count == 1 else 'findings'}{among} {leaders}."


def _in_brief(fault: Fault) -> str:
    if fault.kind == NO_EFFECT:
        return f"no effect from {fault.parameter} at the values tried"
    kind = repr(fault.kind) if fault.kind == fault.about.name else f"a {fault.kind}"
    return f"{kind} {fault.where if fault.where == AS_SET else 'at ' + fault.where}"


def _draw(ax: Axes, model: Model, findings: list[Fault]) -> None:
    drawn = [(place, fault) for place, fault in enumerate(findings, 1) if fault.curves][:_MOST_PANELS]
    if not drawn:
        nothing_to_draw(ax, "No finding has a curve to show." if findings else "The audit found nothing wrong.")
        return
    for panel, (place, fault) in zip(charts.panels(ax, len(drawn)), drawn, strict=True):
        rows = [{"x": x, "line": line, "mean": y} for line, curve in fault.curves.items() for x, y in curve.items()]
        along = (
            charts.parameter_label(parameter(model, next(iter(fault.grid)))) if fault.grid else capital(model.turn_name)
        )
        words: dict[str, Any] = {
            "title": f"{place}. {capital(fault.kind)}",
            "xlabel": along,
            "ylabel": fault.about.level_axis,
        }
        by = "line" if len(fault.curves) > 1 else None
        charts.lines(frame(rows), "x", by, percent=fault.about.is_chance, legend_title="", ax=panel, **words)
        if all(is_number(row["x"]) for row in rows):
            panel.axvspan(fault.marked[0], fault.marked[-1], color=charts.COLOURS[3], alpha=0.25, linewidth=3, zorder=0)
