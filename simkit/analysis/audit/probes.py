"""The findings that take more play than the scans: switches that cut both ways, stalls and repairs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from simkit.analysis.audit.faults import REVERSAL, STALEMATE, Fault, fault_in
from simkit.analysis.audit.scans import Scan, Survey, gap, scale, settled
from simkit.analysis.common.effort import Effort
from simkit.analysis.common.quantities import Quantity
from simkit.analysis.common.variants import legal, other_readings
from simkit.batch.result import result_of
from simkit.present.wording import listed
from simkit.stats.estimate import Estimate
from simkit.text import spelt

_LEAST_EFFECT = 0.05
_MOST_SWITCHES, _MOST_CROSSED = 3, 12
_STALL_LEFT, _STALL_BY, _STILL_PLAYING = 0.02, 0.6, 0.25
"""In a stall, at most 2% of a figure's movement is left after 60% of the turns, while a quarter of games go on."""
_MOST_LEVERS = 3


def _movement(survey: Survey, scan: Scan) -> float:
    """How far the parameter moves any figure, as a share of that figure's scale."""
    lines = ((about, scan.along(index)) for index, about in enumerate(survey.abouts))
    return max(gap(min(figures), max(figures), survey.among) / scale(about, figures) for about, figures in lines)


def crossovers(survey: Survey, spare: int) -> Iterator[Fault]:
    """A switch that helps at the present settings and hurts elsewhere along some number, or the other way about."""
    about, base = survey.watched[0], survey.base.values[0]
    effects = {
        (scan.name, value): gap(base, figure, survey.among) / scale(about, [base, figure])
        for scan in survey.scans.values()
        if not scan.ordered
        for value, figure in zip(scan.values, scan.along(0), strict=True)
    }
    switches = sorted(
        (key for key in effects if abs(effects[key]) >= _LEAST_EFFECT), key=lambda key: -abs(effects[key])
    )
    numbers = [scan for scan in survey.scans.values() if scan.ordered and scan.now in scan.points]
    numbers = sorted(numbers, key=lambda scan: -_movement(survey, scan))[:_MOST_CROSSED]
    ends = [(scan, at) for scan in numbers for at in dict.fromkeys((scan.values[0], scan.values[-1])) if at != scan.now]
    ends = ends[: max(4, spare // _MOST_SWITCHES)]
    for name, value in switches[:_MOST_SWITCHES]:
        effect, opposite = effects[name, value], []
        for (scan, at), found in zip(ends, survey.play([{name: value, s.name: at} for s, at in ends]), strict=True):
            if found:
                before, after = scan.points[at].values[0], found.values[0]
                opposite.append(
                    (
                        gap(before, after, survey.among) / scale(about, [before, after]) * (-1 if effect > 0 else 1),
                        scan,
                        at,
                    )
                )
        if opposite and (deepest := max(opposite, key=lambda entry: entry[0]))[0] >= _LEAST_EFFECT:
            depth, scan, at = deepest
            yield _crossover(survey, name, value, scan, at, 0.5 + 0.45 * min(1, 2 * min(depth, abs(effect))))


def _crossover(survey: Survey, name: str, value: Any, scan: Scan, at: Any, weight: float) -> Fault:
    about, switch = survey.watched[0], survey.scans[name]
    played = survey.play([{name: value, scan.name: along} for along in scan.values])
    switched = {along: found.values[0] for along, found in zip(scan.values, played, strict=True) if found}
    standing = {along: scan.points[along].values[0] for along in switched}
    ways = ("raises", "lowers")[:: 1 if switched[scan.now] > standing[scan.now] else -1]
    here, there = (f"from {standing[x]} to {switched[x]} at {scan.name}={spelt(x)}" for x in (scan.now, at))
    label = f"{name}={spelt(value)}"
    sentence = f"{label} cuts both ways: it {ways[0]} {about.words} {here}, but {ways[1]} it {there}."
    grid = {scan.name: list(switched), name: [switch.now, value]}
    curves = {f"{name}={spelt(switch.now)}": standing, label: switched}
    return Fault(REVERSAL, name, label, sentence, about, switched[scan.now], weight, grid, curves, [scan.now])


def stalls(survey: Survey, effort: Effort) -> Iterator[Fault]:
    """The headline figure stops moving, though play goes on: along the parameter that sets the length, or by turn."""
    model, about = survey.model, survey.watched[0]
    if model.turn_limit() is None:
        return
    for scan in survey.scans.values():
        longest = legal(model, {scan.name: scan.values[-1]}) if scan.ordered and scan.values else None
        shortest = legal(model, {scan.name: scan.values[0]}) if longest else None
        if not (longest and shortest and (longest.turn_limit() or 0) > (shortest.turn_limit() or 0)):
            continue
        curve = dict(zip(scan.values, scan.along(0), strict=True))
        if (flat := _levelled(about, curve)) and Effort.of(longest).at_limit >= _STILL_PLAYING:
            sentence = _stall_words(survey, curve, flat, f"{scan.name}=", scan.name)
            yield fault_in(scan, 0, about, STALEMATE, flat, sentence, 0.85)
        return
    if effort.at_limit >= _STILL_PLAYING:
        turns = result_of(model, survey.options.replaying(survey.options.trials)).curve(about.asked.measure)
        curve = {
            turn: about.figure(*row) for turn, row in enumerate(turns[["mean", "low", "high"]].to_numpy().tolist())
        }
        if flat := _levelled(about, curve):
            sentence = _stall_words(survey, curve, flat, f"{model.turn_name} ", "")
            where = f"{model.turn_name} {flat[0]} to {flat[-1]}"
            yield Fault(STALEMATE, "", where, sentence, about, curve[flat[-1]], 0.85, {}, {"": curve}, flat)


def _levelled(about: Quantity, curve: dict[Any, Estimate]) -> list[Any]:
    """The last places of the curve, if it has stopped moving there."""
    places, figures = list(curve), list(curve.values())
    movement = max(abs(gap(figure, figures[-1], len(figures))) for figure in figures)
    if movement < _LEAST_EFFECT * scale(about, figures):
        return []
    moving = [index for index, figure in enumerate(figures) if abs(figure - figures[-1]) > _STALL_LEFT * movement]
    flat = places[moving[-1] + 1 :]
    return flat if len(flat) >= 3 and flat[0] <= _STALL_BY * places[-1] else []


def _stall_words(survey: Survey, curve: dict[Any, Estimate], flat: list[Any], place: str, length: str) -> str:
    about, sign = survey.watched[0], 1 if curve[flat[-1]] > next(iter(curve.values())) else -1
    levers = []
    for scan in survey.scans.values():
        reach = [
            (sign * gap(survey.base.values[0], figures.values[0], survey.among), at)
            for at, figures in scan.points.items()
        ]
        further, at = max(reach, key=lambda entry: round(entry[0], 9), default=(0, None))
        if scan.name != length and further > _LEAST_EFFECT * scale(about, list(curve.values())):
            levers.append((further, f"{scan.points[at].values[0]} with {scan.name}={spelt(at)}"))
    furthest = [words for _, words in sorted(levers, reverse=True)[:_MOST_LEVERS]]
    return (
        f"Play stalls: {about.words} is {curve[flat[0]]} at {place}{spelt(flat[0])} and still {curve[flat[-1]]} at "
        f"{place}{spelt(flat[-1])}." + (f" It gets as far as {listed(furthest, joiner='or')}." if furthest else "")
    )


def with_repairs(survey: Survey, fault: Fault) -> Fault:
    """A foregone conclusion, told with the other readings under which it is open."""
    readings = other_readings(survey.model)
    if not readings or (fault.marked and fault.figure not in (0, 1)):
        return fault
    index = survey.watched.index(fault.about)
    ends = [{fault.parameter: value} for value in (fault.marked[0], fault.marked[-1])] if fault.marked else [{}]
    for end in ends:
        played = survey.play([end | {name: value} for name, value in readings])
        readings = [r for r, found in zip(readings, played, strict=True) if found and not settled(found.values[index])]
    if not readings:
        return fault
    repairs = listed((f"{name}={spelt(value)}" for name, value in readings), 3, "or")
    return replace(fault, sentence=f"{fault.sentence} The reading {repairs} opens it again.")
