"""What can be read off one parameter's scan: foregone conclusions, cliffs, plateaus, reversals and endless games."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from simkit.analysis.audit.scans import SETTLED, STEEP, Scan, Survey, gap, scale, settled
from simkit.analysis.common.quantities import Quantity
from simkit.batch.figures import Asked
from simkit.model import UNFINISHED
from simkit.present.wording import capital
from simkit.stats.estimate import Estimate, percent
from simkit.text import spelt

FOREGONE, CLIFF, PLATEAU, NO_EFFECT = "foregone conclusion", "cliff", "plateau", "no effect"
REVERSAL, STALEMATE = "reversal", "stalemate"
AS_SET = "as set"
UNENDING = Quantity(Asked(UNFINISHED), UNFINISHED, "the share of unfinished games", True)
_MANY_UNFINISHED, _LIKELY = 0.01, 0.5
_SUDDEN, _SUDDEN_IF_SAMPLED = 1e-6, 0.05
"""The step that parts a certainty made by a rule from a chance that merely fades away."""
_STANDS_OUT = 3
"""A cliff is this many times as high as the steps beside it."""
_LEAST_REVERSAL = 0.02


@dataclass
class Fault:
    """One finding of an audit. `figure` is the value of `about` at `where`, and `command` shows it again.

    `curves` are the figures behind it, by a line's label and then by the parameter's value. `weight`, from 0 to 1,
    is for ranking. Findings with the same `twin` are one thing reached in two ways, and `also` lists the others.
    """

    kind: str
    parameter: str
    where: str
    sentence: str
    about: Quantity = field(repr=False)
    figure: Estimate
    weight: float = field(repr=False)
    grid: dict[str, list[Any]] = field(repr=False)
    curves: dict[str, dict[Any, Estimate]] = field(repr=False)
    marked: Sequence[Any] = field(default=(), repr=False)
    twin: Any = field(default=None, repr=False)
    also: list[str] = field(default_factory=list, repr=False)
    command: str = ""


def fault_in(
    scan: Scan, index: int, about: Quantity, kind: str, values: Sequence[Any], sentence: str, weight: float, **more: Any
) -> Fault:
    """A finding at some values of a scan. `index` is the quantity's place among the figures; -1 for the unfinished."""
    curve = {v: scan.points[v].unfinished if index < 0 else scan.points[v].values[index] for v in scan.values}
    where = f"{scan.name}={spelt(values[0])}" + (f" to {spelt(values[-1])}" if len(values) > 1 else "")
    grid = {scan.name: scan.values}
    return Fault(kind, scan.name, where, sentence, about, curve[values[-1]], weight, grid, {"": curve}, values, **more)


def stretch_words(scan: Scan, values: Sequence[Any]) -> str:
    first = f"{scan.name}={spelt(values[0])}"
    if len(values) == 1 or not scan.ordered:
        return f"at {scan.name}={','.join(map(spelt, values))}"
    if values[-1] == scan.values[-1] and scan.is_whole(values):
        return f"from {first} on (tried up to {spelt(values[-1])})"
    return f"from {first} to {spelt(values[-1])}{scan.gaps_in(values)}"


def faults_of(survey: Survey, scan: Scan) -> Iterator[Fault]:
    yield from _unending(survey, scan)
    for index, about in survey.warnings.items():
        yield from _warnings(scan, index, about)
    for index, about in enumerate(survey.watched):
        if about.is_chance:
            yield from _foregone(scan, index, about)
        if scan.ordered:
            yield from _cliffs(scan, index, about)
            yield from _reversals(scan, index, about)
    if scan.ordered:
        yield from _plateaus(survey, scan)


def _foregone(scan: Scan, index: int, about: Quantity) -> Iterator[Fault]:
    values, chances = scan.values, dict(zip(scan.values, scan.along(index), strict=True))
    for side, run in scan.runs(lambda figures: settled(figures.values[index])):
        if len(run) == len(values):
            continue
        end = float(side == "always")
        certain = [value for value in run if chances[value] == end]
        ends_it = bool(certain) and certain in (run[: len(certain)], run[-len(certain) :])
        sampled = bool(scan.points[run[0]].trials)
        least = _SUDDEN_IF_SAMPLED if sampled else _SUDDEN
        sudden = ends_it and abs(chances[_beside(values, certain)] - end) > least
        run = certain if sudden else run
        beside = _beside(values, run)
        step = abs(chances[beside] - end)
        if sudden:
            level = str(chances[run[0]]) if sampled else f"{end:.0%}"
        else:
            worst = min(chances[value].low for value in run) if end else max(chances[value].high for value in run)
            bound = min(worst, 1 - SETTLED) if end else max(worst, SETTLED)
            level = f"{'over' if end else 'under'} {percent(bound)}"
            outward = (
                value for value in values if value not in run and gap(chances[run[0]], chances[value], scan.among)
            )
            beside = min(outward, key=lambda value: abs(values.index(value) - values.index(beside)), default=beside)
        nearby = f"at {scan.name}={spelt(beside)} it is {chances[beside]}"
        sentence = capital(f"{stretch_words(scan, run)}, {about.words} is {level}; {nearby}.")
        weight = (0.5 + 0.4 * min(1, 20 * step) if sudden else 0.3) * (1 if len(run) > 1 and scan.ordered else 0.6)
        # Enough of any number makes a chance fade away, so all that do so are one finding.
        twin = (about.name, side) if not sudden else None if sampled else (about.name, side, round(step, 7))
        yield fault_in(scan, index, about, FOREGONE, run, sentence, weight + 0.1 * (scan.now in run), twin=twin)


def _beside(values: list[Any], run: list[Any]) -> Any:
    """The value next to a run."""
    first = values.index(run[0])
    return values[first - 1] if first else values[len(run)]


def _cliffs(scan: Scan, index: int, about: Quantity) -> Iterator[Fault]:
    figures, pairs = scan.along(index), list(pairwise(scan.values))
    slopes = [abs(b - a) / (high - low) for (low, high), (a, b) in zip(pairs, pairwise(figures), strict=True)]
    for place, ((low, high), (before, after)) in enumerate(zip(pairs, pairwise(figures), strict=True)):
        height = abs(gap(before, after, scan.among)) / scale(about, figures)
        around = slopes[max(0, place - 1) : place] + slopes[place + 1 : place + 2]
        if height < STEEP or not around or not slopes[place] >= _STANDS_OUT * max(around):
            continue
        if about.is_chance and (settled(before) or settled(after)):
            continue  # it is the edge of a foregone conclusion
        sentence = (
            f"From {scan.name}={spelt(low)} to {spelt(high)}, {about.words} {'jumps' if after > before else 'drops'} "
            f"from {before} to {after}, far more than in the steps beside it."
        )
        weight = 0.3 + 0.5 * min(1, height) + 0.1 * (scan.now in (low, high))
        twin = (about.name, round(min(before, after), 7), round(max(before, after), 7))
        yield fault_in(scan, index, about, CLIFF, (low, high), sentence, weight, twin=twin)


def _reversals(scan: Scan, index: int, about: Quantity) -> Iterator[Fault]:
    """The sharpest peak or trough."""
    figures, values = scan.along(index), scan.values
    rises = [[gap(before, after, scan.among) for before in figures] for after in figures]
    turns = []
    for middle in range(1, len(values) - 1):
        for sign in (1, -1):
            up, start = max((sign * rises[middle][at], at) for at in range(middle))
            down, stop = max((sign * rises[middle][at], -at) for at in range(middle + 1, len(values)))
            turns.append((round(min(up, down) / scale(about, figures), 9), -middle, start, -stop, sign))
    if not turns or max(turns)[0] < _LEAST_REVERSAL:
        return
    depth, middle, start, stop, sign = max(turns)
    first, peak, last = (f"{figures[at]} at {scan.name}={spelt(values[at])}" for at in (start, -middle, stop))
    ways = ("rises", "falls")[::sign]
    sentence = (
        f"More {scan.name} cuts both ways: {about.words} {ways[0]} from {first} to {peak}, then {ways[1]} to {last}."
    )
    yield fault_in(scan, index, about, REVERSAL, [values[-middle]], sentence, 0.45 + 0.5 * min(1, 3 * depth))


def _plateaus(survey: Survey, scan: Scan) -> Iterator[Fault]:
    def decided(stretch: list[Any]) -> bool:
        return survey.watched[0].is_chance and bool(settled(scan.points[stretch[0]].values[0]))

    stretches = scan.stretches()
    flats = [stretch for stretch in stretches if len(stretch) >= 3 and not decided(stretch)]
    if len(stretches) == 1 or not flats:
        return
    flat = max(flats, key=lambda stretch: (scan.now in stretch, len(stretch)))
    others = f"; {len(flats) - 1} more such {'stretches lie' if len(flats) > 2 else 'stretch lies'} in its range"
    sentence = (
        f"{capital(scan.parameter.label)} {spelt(flat[0])} to {spelt(flat[-1])} are the same "
        f"{type(survey.model).__name__.lower()}: no measure changes{scan.gaps_in(flat)}{others * (len(flats) > 1)}."
    )
    inside = flat[0] != scan.values[0] and flat[-1] != scan.values[-1]  # at an end it is more often a mere cap
    weight = 0.25 + 0.1 * (scan.now in flat) + 0.15 * inside + 0.05 * min(3, len(flats) - 1)
    # The chart and the command need a figure that does change elsewhere.
    moving = (i for i in range(len(survey.abouts)) if len({round(x, 7) for x in scan.along(i)}) > 1)
    index = next(moving, 0)
    yield fault_in(scan, index, survey.abouts[index], PLATEAU, flat, sentence, weight)


def _unending(survey: Survey, scan: Scan) -> Iterator[Fault]:
    for _, run in scan.runs(lambda figures: figures.unfinished.low >= _MANY_UNFINISHED):
        if len(run) < len(scan.values):
            worst = max(scan.points[value].unfinished for value in run)
            varies = any(scan.points[value].unfinished != worst for value in run)
            sentence = capital(
                f"{stretch_words(scan, run)}, {'at worst ' if varies else ''}{worst} of the games never end: "
                f"they are cut off after {survey.model.turn_cap():,} {survey.model.turn_name}s."
            )
            yield fault_in(scan, -1, UNENDING, STALEMATE, run, sentence, 0.7 + 0.25 * worst)


def _warnings(scan: Scan, index: int, about: Quantity) -> Iterator[Fault]:
    """A finding whose kind is the measure's own name."""
    for _, run in scan.runs(lambda figures: figures.values[index].low >= _LIKELY):
        if len(run) < len(scan.values):
            least, *more = sorted({scan.points[value].values[index] for value in run})
            sentence = capital(f"{stretch_words(scan, run)}, {about.words} is {'at best ' * bool(more)}{least}.")
            yield fault_in(scan, index, about, about.name, run, sentence, 0.7 + 0.25 * least)


def faults_as_set(survey: Survey) -> Iterator[Fault]:
    """What is wrong with the settings as they stand."""
    model, base = survey.model, survey.base
    for index, about in survey.warnings.items():
        if (figure := base.values[index]).low >= _LIKELY:
            yield Fault(about.name, "", AS_SET, f"As set, {about.words} is {figure}.", about, figure, 1.1, {}, {})
    for about, figure in zip(survey.watched, base.values, strict=False):
        if about.is_chance and settled(figure):
            sentence = f"As set, {about.words} is {figure}."
            yield Fault(FOREGONE, "", AS_SET, sentence, about, figure, 1.0, {}, {})
    if base.unfinished.low >= _MANY_UNFINISHED:
        sentence = (
            f"As set, {base.unfinished} of the games are still going after {model.turn_cap():,} {model.turn_name}s."
        )
        yield Fault(STALEMATE, "", AS_SET, sentence, UNENDING, base.unfinished, 1.0, {}, {})
