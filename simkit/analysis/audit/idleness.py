"""Of the parameters that change nothing as set: which are dead, and which only wait for another setting."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from simkit.analysis.audit.faults import NO_EFFECT, Fault, fault_in
from simkit.analysis.audit.scans import Scan, Survey, same, settled
from simkit.analysis.common.figures import figures_of
from simkit.analysis.common.variants import (
    is_ordered,
    legal,
    other_readings,
    parameter,
    scannable,
    usual_values,
    without_range,
)
from simkit.model import Model
from simkit.present.wording import listed, typed
from simkit.text import spelt

_FEWEST_OTHER_SETTINGS, _USUAL_SETTINGS, _MOST_SETTINGS = 4, 32, 128
_SPARE_PER_SETTING = 30
"""Only a game that is quick to play gets more than the usual number of other settings."""
_TRIALS_TO_WAKE = 300
_MOST_VALUES = 36
_MOST_TOLD_APART = 3
"""More dead parameters than this are one finding, and most likely one unused option."""


@dataclass(frozen=True)
class Idleness:
    faults: list[Fault]
    notes: list[str]


def idle_parameters(survey: Survey, spare: int) -> Idleness:
    """Plays up to about `spare` more variants: each switch thrown alone, then many settings moved at random."""
    model = survey.model
    idle = [scan for scan in survey.scans.values() if len(scan.points) > 1 and len(scan.stretches()) == 1]
    asleep = [scan for scan in idle if not scan.refused]  # the others set a limit on what may be played
    waking: dict[str, list[str]] = defaultdict(list)
    choices = _other_values(survey)
    numbers = {name for name in choices if is_ordered(parameter(model, name))}
    switches = [{name: value} for name, values in choices.items() if name not in numbers for value in values]
    if asleep and (len(switches) + _FEWEST_OTHER_SETTINGS) * _cost(asleep) <= spare:
        spare -= len(switches) * _cost(asleep)
        for switch, woken in zip(switches, _woken(survey, [legal(model, s) for s in switches], asleep), strict=True):
            for scan in (scan for scan in woken or () if scan in asleep):
                waking[typed(switch)].append(scan.name)
                asleep.remove(scan)

    seeds, tried = range(min(max(_USUAL_SETTINGS, spare // _SPARE_PER_SETTING), _MOST_SETTINGS)), 0
    while asleep and (batch := min(len(seeds), spare // _cost(asleep), max(tried, _FEWEST_OTHER_SETTINGS))):
        if tried + batch < _FEWEST_OTHER_SETTINGS:
            break
        moved = [_moved(model, choices, numbers, Random(seed)) for seed in seeds[:batch]]
        seeds, spare = seeds[batch:], spare - batch * _cost(asleep)
        played = [woken for woken in _woken(survey, moved, asleep) if woken is not None]
        asleep, tried = [scan for scan in asleep if not any(scan in woken for woken in played)], tried + len(played)

    unset = any(_is_unset(model, name) for name in without_range(model))
    doubtful = tried < _FEWEST_OTHER_SETTINGS or (unset and len(asleep) > _MOST_TOLD_APART)
    dead = [] if doubtful else asleep
    told = {*(scan.name for scan in dead), *(name for names in waking.values() for name in names)}
    options = [f"{listed(names, 12)} with {switch}" for switch, names in waking.items()]
    notes = [f"Idle as set, but in play under another option: {'; '.join(options)}."] if options else []
    if dormant := [scan.name for scan in idle if scan.name not in told]:
        notes.append(f"Idle as set, though other settings may bring them into play: {listed(dormant, 12)}.")
    return Idleness([_no_effect(survey, scan, tried, len(dead), unset) for scan in dead], notes)


def _cost(asleep: list[Scan]) -> int:
    return len(asleep) + 1


def _is_unset(model: Model, name: str) -> bool:
    default = parameter(model, name).default
    return name not in model.given() and (default is None or (isinstance(default, tuple) and not default))


def _no_effect(survey: Survey, scan: Scan, tried: int, among: int, unset: bool) -> Fault:
    span = f"from {spelt(scan.values[0])} to {spelt(scan.values[-1])}"
    sampled = " in any trial played" * any(figures.trials for figures in scan.points.values())
    sentence = (
        f"{scan.name} changes no measure{sampled} {span}{scan.gaps_in(scan.values)}. "
        f"Nor does moving it to an end of that range at {tried} other settings of the rest."
    )
    sentence += " It may need one of the parameters that were not scanned." if unset else ""
    weight = (0.3 if unset else 0.5) * min(1, tried / _USUAL_SETTINGS) / min(among, _MOST_TOLD_APART)
    twin = NO_EFFECT if among > _MOST_TOLD_APART else None
    return fault_in(scan, 0, survey.watched[0], NO_EFFECT, scan.values, sentence, weight, twin=twin)


def _woken(survey: Survey, places: Sequence[Model | None], asleep: list[Scan]) -> list[list[Scan] | None]:
    """At each of these settings, those that change a figure or forbid play. None where it cannot be played anyway."""
    variants = [
        place and (legal(place, {scan.name: _far_from(scan, place.setting(scan.name), turn)}) if scan else place)
        for turn, place in enumerate(places)
        for scan in (None, *asleep)
    ]
    found = iter(figures_of(variants, survey.abouts, survey.options.replaying(_TRIALS_TO_WAKE)))
    woken: list[list[Scan] | None] = []
    for _ in places:
        there, *changed = islice(found, _cost(asleep))
        pairs = zip(asleep, changed, strict=True)
        woken.append(None if there is None else [scan for scan, got in pairs if not (got and same(there, got))])
    return woken


def _far_from(scan: Scan, value: Any, turn: int) -> Any:
    """Each end of the scan by turns, unless the parameter already stands there."""
    ends = [end for end in (scan.values[-1], scan.values[0]) if end != value]
    return ends[turn % len(ends)]


def _other_values(survey: Survey) -> dict[str, list[Any]]:
    """Where each parameter and ruling can be moved, whether it was scanned or not. Numbers go nearest first."""
    model, choices = survey.model, defaultdict[str, list[Any]](list)
    for name in scannable(model):
        declared, now = parameter(model, name), model.setting(name)
        values = usual_values(declared, now, _MOST_VALUES)
        if is_ordered(declared) and now in values:
            values.sort(key=lambda value: abs(value - now))
        # Where the outcome is foregone, nothing has an effect.
        points = survey.scans[name].points if name in survey.scans and survey.watched[0].is_chance else {}
        foregone = [value for value, figures in points.items() if settled(figures.values[0]) and is_ordered(declared)]
        choices[name] = [value for value in values if value != now and value not in foregone]
    for name, value in other_readings(model):
        choices[name].append(value)
    return choices


def _moved(model: Model, choices: dict[str, list[Any]], numbers: set[str], random: Random) -> Model:
    """The model with some of its settings moved: few or many, a little or far."""
    share, reach = 0.15 + 0.5 * random.random(), random.random()
    for name, values in choices.items():
        # Only random() gives the same numbers in every version of Python.
        if values and random.random() < (share if name in numbers else 0.4):
            within = min(len(values), 2 + 2 * reach**2 * len(values)) if name in numbers else len(values)
            model = legal(model, {name: values[int(random.random() * within)]}) or model
    return model
