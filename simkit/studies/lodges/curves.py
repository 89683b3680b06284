"""A lodge's progress, month by month."""

from typing import Any, Unpack

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.options import RunOptions
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.games.lodges import Lodge
from simkit.games.lodges.names import RANKS
from simkit.present.finding import Finding
from simkit.present.wording import listed
from simkit.stats.estimate import number
from simkit.studies.lodges.stages import in_its_style, ranks_ahead
from simkit.views.cells import FIGURES, by_turn, estimate
from simkit.views.inputs import model_for
from simkit.views.scope import with_warnings

_FANS = {"Threat": "threat", "XP": "xp", "Treasury": "treasury"}
_SHARE_BY_MONTH: dict[str, Any] = {"xlabel": "Month", "ylabel": "Share of lodges"}


def _overrun_notes(result: Result, lodge: Lodge) -> list[str]:
    if lodge.overrun_at is None:
        return []
    return [f"{result.mean('overrun')} of lodges are overrun; each keeps the figures that it fell with."]


def lodge_progress(model: Lodge, **options: Unpack[RunOptions]) -> Finding:
    """Threat, XP and the treasury by month, as fan charts."""
    lodge = model_for("lodge_progress", model, Lodge)
    result = run(lodge, **options)
    table = by_turn(result, "measure", _FANS)
    last = table[table["month"] == lodge.months].set_index("measure")

    def draw(ax: Axes) -> None:
        for panel, title in zip(panels := charts.panels(ax, len(_FANS), 1, 2.3), _FANS, strict=True):
            charts.fan(table[table["measure"] == title], "month", ax=panel, xlabel="Month", ylabel=title)
        charts.one_legend(panels, panels[0])

    threat, xp, treasury = (estimate(last.loc[title]) for title in _FANS)
    verdict = f"After {lodge.months} months a lodge averages {xp} XP, Threat {threat} and {treasury} Income saved."
    spread = ", ".join(f"{title} {number(row['p10'])} to {number(row['p90'])}" for title, row in last.iterrows())
    return Finding(
        with_warnings(result, in_its_style(lodge, verdict)),
        table,
        draw,
        [f"The middle 80% end with {spread}.", *_overrun_notes(result, lodge)],
    )


def lodge_ranks(model: Lodge, **options: Unpack[RunOptions]) -> Finding:
    """The share of lodges at each Rank, by month."""
    lodge = model_for("lodge_ranks", model, Lodge)
    result = run(lodge, **options)
    shares = {name: f"rank == {rank}" for rank, name in enumerate(RANKS) if rank >= lodge.rank}
    table = by_turn(result, "rank", shares)[["rank", "month", *FIGURES]]
    last = table[table["month"] == lodge.months]
    ends = ", ".join(f"{row['rank']} {estimate(row, True)}" for _, row in last[::-1].iterrows())

    def draw(ax: Axes) -> None:
        charts.stacked(table, "month", "rank", legend_title="", ax=ax, title="Lodges at each Rank", **_SHARE_BY_MONTH)

    verdict = f"After {lodge.months} months the shares of lodges are: {ends}."
    return Finding(
        with_warnings(result, in_its_style(lodge, verdict)),
        table,
        draw,
        _overrun_notes(result, lodge),
        percent=True,
        heading="share of lodges",
    )


def months_to_ranks(model: Lodge, **options: Unpack[RunOptions]) -> Finding:
    """The share of lodges still short of each Rank, by month. Those that never arrive stay in the count."""
    lodge = model_for("months_to_ranks", model, Lodge)
    waiting = {RANKS[rank]: f"rank < {rank}" for rank in ranks_ahead(lodge, "months_to_ranks")}
    result = run(lodge, **options)
    table = by_turn(result, "rank", waiting)[["rank", "month", *FIGURES]]
    medians, notes = [], []
    for name, curve in table.groupby("rank", sort=False):
        medians.append(f"{name} {_halfway(curve, lodge.months)}")
        notes.append(f"Still short of {name} after {lodge.months} months: {estimate(curve.iloc[-1], True)}.")

    def draw(ax: Axes) -> None:
        charts.steps(
            table, "month", "rank", legend_title="", ax=ax, title="Lodges still short of each Rank", **_SHARE_BY_MONTH
        )

    verdict = f"Half of all lodges are {listed(medians)}."
    return Finding(
        with_warnings(result, in_its_style(lodge, verdict)),
        table,
        draw,
        [*notes, *_overrun_notes(result, lodge)],
        percent=True,
        heading="share still short of it",
    )


def _halfway(curve: pd.DataFrame, months: int) -> str:
    """When the curve falls to a half, and the months that its interval allows."""
    first = {end: curve["month"][curve[end] <= 0.5].min() for end in FIGURES}
    month, early, late = (f"{first[end]:.0f}" if first[end] <= months else f"after {months}" for end in FIGURES)
    said = f"by month {month}" if first["mean"] <= months else f"only after month {months}, if ever"
    return said if early == late else f"{said} ({early} to {late})"


def lodge_gate(model: Lodge, **options: Unpack[RunOptions]) -> Finding:
    """The share of lodges stuck behind the Threat gate, by month: they have the XP for a Rank, but Threat above 0."""
    lodge = model_for("lodge_gate", model, Lodge)
    gates = {RANKS[rank]: f"stuck and rank == {rank - 1}" for rank in ranks_ahead(lodge, "lodge_gate")}
    result = run(lodge, **options)
    table = by_turn(result, "waiting for", {"any Rank": "stuck", **gates})[["waiting for", "month", *FIGURES]]
    overall = table[table["waiting for"] == "any Rank"]
    peak = overall.loc[overall["mean"].idxmax()]

    def draw(ax: Axes) -> None:
        words = {"title": "Lodges with the XP for a Rank, but Threat left to clear", **_SHARE_BY_MONTH}
        charts.steps(table, "month", "waiting for", legend_title="Waiting for", ax=ax, **words)

    verdict = (
        f"As many as {estimate(peak, True)} of lodges are stuck behind the Threat gate at once (month {peak['month']}),"
        f" and {estimate(overall.iloc[-1], True)} after {lodge.months} months."
    )
    return Finding(
        with_warnings(result, in_its_style(lodge, verdict)),
        table,
        draw,
        _overrun_notes(result, lodge),
        percent=True,
        heading="share waiting for it",
    )
