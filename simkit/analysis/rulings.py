"""Which gaps in the text change an answer."""

from dataclasses import dataclass
from typing import Any, Unpack

lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.common.effort import Effort
from simkit.analysis.common.findings import WordedFinding, changes_in, frame, nothing_to_draw, widen
from simkit.analysis.common.quantities import Quantity, places_by_size, quantity, size, tied_with
from simkit.analysis.common.variants import other_readings
from simkit.batch.options import RunOptions, checked_model
from simkit.batch.paired import Difference
from simkit.model import Model
from simkit.present.tables import Table
from simkit.present.wording import capital, listed
from simkit.stats.differences import (
    beyond_noise,
)
from simkit.text import spelt
from simkit.views.scope import with_setting


@dataclass(repr=False, eq=False, kw_only=True)
class Rulings(WordedFinding):
    """`matter` names the rulings that change the answer, the weightiest first."""

    matter: list[str]


@dataclass(frozen=True)
class _Reading:
    ruling: str
    value: Any
    meaning: str
    found: Difference

    def __str__(self) -> str:
        return f"{self.ruling}={spelt(self.value)}"


def rulings(
    model: Model, measure: str | None = None, *, given: str | None = None, **options: Unpack[RunOptions]
) -> Rulings:
    """Every other reading of every ruling, ranked by how far it moves a measure (the headline, if none is named).

    The table's `mean` is the change. Readings that cannot be told apart share a place. Takes `run`'s options.
    """
    model = checked_model(model)
    about = quantity(model, measure, given)
    others, known = other_readings(model), model.parameters()
    checked = Effort.of(model).options(len(others) + 1, options)
    found, how = changes_in(about, model, [{name: value} for name, value in others], checked)
    readings = [
        _Reading(name, value, known[name].readings.get(value, ""), change)
        for (name, value), change in zip(others, found, strict=True)
        if change
    ]
    readings.sort(key=lambda reading: -size(reading.found.change))
    clear = [reading for reading in readings if _matters(reading.found, len(readings))]
    ranked = list(zip(places_by_size([reading.found.change for reading in readings]), readings, strict=True))

    notes = _idle_notes(readings, clear)
    if refused := [f"{name}={spelt(value)}" for (name, value), got in zip(others, found, strict=True) if not got]:
        notes.append(f"{listed(refused)} cannot be played with these settings.")
    table = frame([_row(*pair) for pair in ranked], ["place", "ruling", "reading"])
    rows = [
        (place, str(reading), reading.found.variant, about.change(reading.found.change), reading.meaning)
        for place, reading in ranked
    ]

    def draw(ax: Axes) -> None:
        if not readings:
            nothing_to_draw(ax, "There are no other readings to try.")
            return
        labelled = table.assign(label=[str(reading) for reading in readings])
        title = f"What each reading does to {about.words}"
        charts.bars(labelled, "label", percent=about.is_chance, signed=True, ax=ax, title=title, xlabel=about.axis)
        widen(ax)

    return Rulings(
        with_setting(model, _verdict(model, about, ranked, clear)),
        table,
        draw,
        notes + how,
        shown=Table(["place", "reading", about.title, "change", "meaning"], rows),
        matter=list(dict.fromkeys(reading.ruling for reading in clear)),
    )


def _matters(found: Difference, among: int) -> bool:
    """A reading that leaves the figure without a value, or gives it one, matters too."""
    return beyond_noise(found.change, among=among) or (size(found.base) < 0) != (size(found.variant) < 0)


def _row(place: int, reading: _Reading) -> dict[str, Any]:
    what = {"place": place, "ruling": reading.ruling, "reading": spelt(reading.value), "meaning": reading.meaning}
    return what | {"result": reading.found.variant, "mean": reading.found.change}


def _idle_notes(readings: list[_Reading], clear: list[_Reading]) -> list[str]:
    idle = {reading.ruling for reading in readings} - {reading.ruling for reading in clear}
    noisy = {r.ruling for r in readings if r.ruling in idle and (r.found.differing or r.found.change != 0)}
    notes = [f"No reading of {listed(sorted(idle - noisy), 12, 'or')} made any difference."] if idle - noisy else []
    return notes + [f"The effect of {listed(sorted(noisy), 12)} cannot be told apart from none."] * bool(noisy)


def _verdict(model: Model, about: Quantity, ranked: list[tuple[int, _Reading]], clear: list[_Reading]) -> str:
    if not ranked:
        return f"{type(model).__name__} has no other readings to try; sk.ruling declares a gap in a text."
    count = len({reading.ruling for _, reading in ranked})
    if not clear:
        sampled = " by more than noise" if any(reading.found.trials for _, reading in ranked) else ""
        return f"No ruling changes {about.words}{sampled}: it is {ranked[0][1].found.base} under the present ones."
    top, matter = clear[0], len({reading.ruling for reading in clear})
    which = "The one ruling" if count == 1 else f"{matter} of {count} rulings"
    lead = f"{which} {'changes' if matter == 1 else 'change'} {about.words}"
    move = f"from {top.found.base} to {top.found.variant}"
    if rivals := [str(reading) for place, reading in ranked if place == 1 and reading is not top and reading in clear]:
        return capital(f"{lead}: {top} moves it {move}, and {tied_with(rivals, top.found.trials)}.")
    return capital(f"{lead}: {top} moves it most, {move}.")
