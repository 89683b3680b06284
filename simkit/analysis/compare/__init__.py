"""Two rulebooks on the same dice."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.common.effort import Effort
from simkit.analysis.common.findings import WordedFinding, frame, method_note, unfinished_notes
from simkit.analysis.common.quantities import Quantity, every_measure, named, size
from simkit.analysis.compare.flipped_trial import Flip, flipped
from simkit.batch.figures import Asked
from simkit.batch.options import RunOptions, checked_model
from simkit.batch.paired import Difference, all_differences
from simkit.errors import InputError
from simkit.model import UNFINISHED, Measure, Model
from simkit.present.tables import Table
from simkit.present.wording import capital, clause, listed, typed
from simkit.present.wording import change_words as change_words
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
from simkit.stats.histograms import Z
from simkit.views.scope import with_setting

_POWER_Z = 0.8416  # four tables in five notice
_MOST_PANELS, _MOST_ROWS = 6, 12
_SEARCH_WORK = 4
"""Looking for a flipped trial and telling it take about as long as this many variants."""


@dataclass(repr=False, eq=False, kw_only=True)
class Comparison(WordedFinding):
    """`change` and `plays` are about the first measure. `flip` is a trial that ends differently, if one was found.

    `plays` is how many games under each rulebook a table needs to tell them apart; infinite if no change shows.
    """

    change: Estimate
    plays: float
    flip: Flip | None


def compare(
    model: Model,
    other: Model | Mapping[str, Any],
    measures: Sequence[str] | str | None = None,
    *,
    given: str | None = None,
    **options: Unpack[RunOptions],
) -> Comparison:
    """What changes from `model` to `other`: a model, or the parameters to change. Takes `run`'s options.

    The table's `mean` is the change in each measure, with a paired interval. Durations are given for each outcome.
    """
    model = checked_model(model)
    other = model.replace(other) if isinstance(other, Mapping) else checked_model(other)
    abouts = _quantities(model, other, measures, given)
    lead = abouts[0]
    checked = Effort.of(model).options(2 + _SEARCH_WORK, options)
    squared = lead.asked if lead.is_chance else Asked(f"({lead.asked.measure}) * ({lead.asked.measure})", lead.asked[1])
    asked = [*(about.asked for about in abouts), squared, Asked(UNFINISHED)]
    *found, squares, unfinished = (row[0] for row in all_differences(model, [other], asked, checked))
    pairs = list(zip(abouts, found, strict=True))
    # The first measure was chosen beforehand. If it has a chance for each name, the one that moves most leads.
    rivals = [pair for pair in pairs if lead.one_of and pair[0].one_of == lead.one_of] or pairs[:1]
    lead, first = leading = max(rivals, key=lambda pair: size(pair[1].change))
    clear = beyond_noise(first.change, among=len(rivals))
    others = [pair for pair in pairs if pair is not leading and beyond_noise(pair[1].change, among=len(pairs))]
    moved = [leading] * clear + others

    plays, notes = math.inf, []
    if clear:
        plays, note = _plays(first, first if lead.is_chance else squares, lead)
        notes.append(note)
    if titles := [clause(about.title) for about, _ in others]:
        notes.append(f"{'It also changes' if clear else 'It does change'}: {listed(titles, 3)}.")
    notes += unfinished_notes([unfinished.base, unfinished.variant])
    notes += [f"After the change: {remark}" for remark in other.remarks() if remark not in model.remarks()]
    notes.append(method_note([first.trials], checked))
    told = (moved or [leading])[0][0].asked.measure
    flip = flipped(model, other, told, checked.seed, checked.trials) if moved or first.differing else None
    if flip or moved:
        notes.append(flip.text if flip else f"None of {checked.trials:,} trials differs in {told}, so none is told.")

    rows = [
        {"measure": about.name, "given": about.when, "before": d.base, "after": d.variant, "mean": d.change}
        for about, d in pairs
    ]
    told_of = [leading, *others]
    listed_rows = pairs if measures or len(pairs) <= _MOST_ROWS else told_of
    shown = [(about.title, d.base, d.variant, about.change(d.change)) for about, d in listed_rows]
    if still := [pair[0].title for pair in pairs if pair not in listed_rows]:
        notes.insert(0, f"No clear change in: {listed(map(clause, still), 3)}.")
    edited = [name for name, value in model.given().items() if other.given().get(name) != value]
    return Comparison(
        with_setting(model, _verdict(_edit(model, other), lead, first, clear), edited),
        frame(rows),
        lambda ax: _draw(ax, told_of[:_MOST_PANELS]),
        notes,
        shown=Table(["measure", "before", "after", "change"], shown),
        change=first.change,
        plays=plays,
        flip=flip,
    )


def _quantities(model: Model, other: Model, measures: Sequence[str] | str | None, given: str | None) -> list[Quantity]:
    ours, theirs = model.measures(), other.measures()
    renumbered = {name for name in ours if name in theirs and not _numbered_alike(ours[name], theirs[name])}
    if asked := named(model, measures, given):
        if unlike := sorted(renumbered & {name for about in asked for name in about.reads}):
            raise InputError(f"The two rulebooks have different names in {unlike[0]}. Compare another measure.")
        return asked
    shared = [name for name in ours if name in theirs and name not in renumbered]
    if not shared:
        raise InputError(f"{model!r} and {other!r} have no measure in common. Compare two versions of one game.")
    return every_measure(model, shared, by_outcome=True) if given is None else named(model, shared, given)


def _numbered_alike(one: Measure, other: Measure) -> bool:
    return one.ordered or one.names == other.names


def _edit(model: Model, other: Model) -> str:
    if getattr(other, "_unplayed", None) is type(model) and other.given() == model.given():
        return "Playing well"
    if type(model) is not type(other):
        return f"Playing {type(other).__name__} instead of {type(model).__name__}"
    names = dict.fromkeys([*other.given(), *model.given()])
    known = model.parameters().keys() & other.parameters().keys()
    edits = {
        name: other.setting(name) for name in names if name in known and other.setting(name) != model.setting(name)
    }
    return typed(edits) or "The second rulebook"


def _verdict(edit: str, lead: Quantity, found: Difference, clear: bool) -> str:
    if clear:
        way, change = ("raises", found.change) if found.change > 0 else ("lowers", negated(found.change))
        by = lead.change(change, signed=False)
        return f"{edit} {way} {lead.words} by {by}, {lead.span(found.base, found.variant, found.trials > 0)}."
    if math.isnan(found.change):
        return f"{capital(lead.words)} goes from {found.base} to {found.variant}, so its change has no size."
    if not found.trials:
        return f"{edit} leaves {lead.words} at {found.base}."
    return f"The two cannot be told apart in {lead.words}: the change is {lead.change(found.change)}."


def _plays(found: Difference, squares: Difference, lead: Quantity) -> tuple[float, str]:
    """The usual two-sample test at 5%. Real tables cannot share their dice, so each side's whole spread counts."""
    spread = max(0, squares.base - found.base**2) + max(0, squares.variant - found.variant**2)
    most, plays, fewest = (
        max(1, math.ceil((Z + _POWER_Z) ** 2 * spread / change**2))
        for change in sorted(map(abs, (found.change.low, found.change.value, found.change.high)))
    )
    between = f" ({fewest:,} to {most:,})" if fewest < most else ""
    given = lead.asked.given
    games = f"{'play' if plays == 1 else 'plays'}{between}{f' with {given}' if given else ''}"
    return plays, f"To feel the change in {lead.words}, a table needs about {plays:,} {games} under each rulebook."


def _draw(ax: Axes, pairs: list[tuple[Quantity, Difference]]) -> None:
    """Each measure has its own units, and so its own panel."""
    panels = charts.panels(ax, len(pairs), height=1.7)
    for panel, (about, found) in zip(panels, pairs, strict=True):
        sides = frame([{"rules": "before", "mean": found.base}, {"rules": "after", "mean": found.variant}])
        title = f"{about.title}: {about.change(found.change)}"
        charts.bars(sides, "rules", percent=about.is_chance, ax=panel, title=title)
