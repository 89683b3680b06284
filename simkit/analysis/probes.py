"""The findings that take more play than the scans: switches that cut both ways, stalls and idle parameters."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from simkit.analysis.effort import Effort
from simkit.analysis.faults import NO_EFFECT, REVERSAL, STALEMATE, Fault, fault_in
from simkit.analysis.figures import figures_of
from simkit.analysis.quantities import Quantity
from simkit.analysis.scans import Scan, Survey, gap, same, scale, settled
from simkit.analysis.variants import legal, other_readings
from simkit.batch.result import result_of
from simkit.batch.wording import listed
from simkit.model import Model
from simkit.stats.estimate import Estimate
from simkit.tables import spelt

_LEAST_EFFECT = 0.05
_MOST_SWITCHES, _MOST_CROSSED = 3, 12
_STALL_LEFT, _STALL_BY, _STILL_PLAYING = 0.02, 0.6, 0.25
"""In a stall, at most 2% of a figure's movement is left after 60% of the turns, while a quarter of games go on."""
_FEWEST_OTHER_SETTINGS, _OTHER_SETTINGS = 4, 32
_TRIALS_TO_WAKE = 300
_MOST_LEVERS = 3


def _movement(survey: Survey, scan: Scan) -> float:
    """How far the parameter moves any figure, as a share of that figure's scale."""
    lines = ((about, scan.along(index)) for index, about in enumerate(survey.abouts))
    return max(gap(min(figures), max(figures)) / scale(about, figures) for about, figures in lines)


def crossovers(survey: Survey, spare: int) -> Iterator[Fault]:
    """A switch that helps at the present settings and hurts elsewhere along some number, or the other way about."""
    about, base = survey.watched[0], survey.base.values[0]
    effects = {
        (scan.name, value): gap(base, figure) / scale(about, [base, figure])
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
                    (gap(before, after) / scale(about, [before, after]) * (-1 if effect > 0 else 1), scan, at)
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
    movement = max(abs(gap(figure, figures[-1])) for figure in figures)
    if movement < _LEAST_EFFECT * scale(about, figures):
        return []
    moving = [index for index, figure in enumerate(figures) if abs(figure - figures[-1]) > _STALL_LEFT * movement]
    flat = places[moving[-1] + 1 :]
    return flat if len(flat) >= 3 and flat[0] <= _STALL_BY * places[-1] else []


def _stall_words(survey: Survey, curve: dict[Any, Estimate], flat: list[Any], place: str, length: str) -> str:
    about, sign = survey.watched[0], 1 if curve[flat[-1]] > next(iter(curve.values())) else -1
    levers = []
    for scan in survey.scans.values():
        reach = [(sign * gap(survey.base.values[0], figures.values[0]), at) for at, figures in scan.points.items()]
        further, at = max(reach, key=lambda entry: round(entry[0], 9), default=(0, None))
        if scan.name != length and further > _LEAST_EFFECT * scale(about, list(curve.values())):
            levers.append((further, f"{scan.name}={spelt(at)} ({about.level(scan.points[at].values[0])})"))
    furthest = [words for _, words in sorted(levers, reverse=True)[:_MOST_LEVERS]]
    return (
        f"Play stalls: {about.words} is {curve[flat[0]]} at {place}{spelt(flat[0])} and still {curve[flat[-1]]} at "
        f"{place}{spelt(flat[-1])}." + (f" It gets furthest with {listed(furthest, joiner='or')}." if furthest else "")
    )


def idle_parameters(survey: Survey, spare: int) -> tuple[list[Fault], list[str]]:
    """Of the parameters that change nothing here: findings for those idle at other settings too, and the others."""
    idle = [scan for scan in survey.scans.values() if len(scan.points) > 1 and len(scan.stretches()) == 1]
    dead, tried = idle, 0
    options = survey.options.replaying(_TRIALS_TO_WAKE)
    for attempt in range(_OTHER_SETTINGS):
        if not dead or (spare := spare - len(dead) - 1) < 0:
            break
        elsewhere = _elsewhere(survey, Random(attempt))
        pairs = [(scan, _far_from(scan, elsewhere.setting(scan.name), attempt)) for scan in dead]
        variants = [elsewhere, *(legal(elsewhere, {scan.name: value}) for scan, value in pairs)]
        there, *found = figures_of(variants, survey.abouts, options)
        if there:
            woken = {
                scan.name
                for (scan, _), figures in zip(pairs, found, strict=True)
                if figures and not same(there, figures)
            }
            dead, tried = [scan for scan in dead if scan.name not in woken], tried + 1
    faults, dead = [], dead if tried >= _FEWEST_OTHER_SETTINGS else []
    for scan in dead:
        span = f"from {spelt(scan.values[0])} to {spelt(scan.values[-1])}"
        sentence = f"{scan.name} changes no measure {span}, here or at {tried} other settings of the rest."
        weight = 0.5 * tried / _OTHER_SETTINGS / len(dead)
        faults.append(fault_in(scan, 0, survey.watched[0], NO_EFFECT, scan.values, sentence, weight))
    return faults, [scan.name for scan in idle if scan not in dead]


def _far_from(scan: Scan, value: Any, attempt: int) -> Any:
    """Each end of the scan by turns, unless the parameter already stands there."""
    ends = [end for end in (scan.values[-1], scan.values[0]) if end != value]
    return ends[attempt % len(ends)]


def _elsewhere(survey: Survey, random: Random) -> Model:
    """The model with some of its settings moved, rulings too: few or many, a little or far."""
    model, choices = survey.model, dict[str, list[Any]]()
    share, reach = 0.15 + 0.5 * random.random(), 1 + int(8 * random.random())
    for scan in survey.scans.values():
        place = scan.values.index(scan.now) if scan.ordered and scan.now in scan.points else None
        near = scan.values if place is None else scan.values[max(0, place - reach) : place + reach + 1]
        # Where the outcome is foregone, nothing has an effect.
        foregone = [v for v in near if survey.watched[0].is_chance and settled(scan.points[v].values[0])]
        choices[scan.name] = [value for value in near if value != scan.now and value not in foregone]
    for name, value in other_readings(model):
        choices.setdefault(name, []).append(value)
    for name, values in choices.items():
        # Only random() gives the same numbers in every version of Python.
        if values and random.random() < share:
            model = legal(model, {name: values[int(random.random() * len(values))]}) or model
    return model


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
