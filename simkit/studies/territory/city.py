"""A City: who holds what, how often that changes, and whether one Cadre runs away with it."""

from dataclasses import dataclass
from typing import Any, Unpack

lazy import pandas as pd

from simkit import charts
from simkit.batch.options import RunOptions
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.charts.blocks import cell_words
from simkit.games.territory import City
from simkit.games.territory.city_map import NOBODY
from simkit.games.territory.words import amount
from simkit.present.finding import Finding
from simkit.present.tables import Figure, Table
from simkit.present.wording import listed
from simkit.studies.territory.city_chart import holders_by_month
from simkit.views.cells import FIGURES, by_turn, table_of
from simkit.views.inputs import model_for
from simkit.views.leaders import foremost, with_figures

_TRIALS = 10_000
_FOREGONE = 0.9


def _played(view: str, model: Any, options: RunOptions) -> tuple[City, Result, str]:
    """The city, its result, and how a verdict on it opens. A city is costly, so it gets fewer trials by default."""
    city = model_for(view, model, City)
    if not (options.get("trials") or options.get("precision")):
        options = {**options, "trials": _TRIALS}
    return city, run(city, **options), f"After {amount(city.months, 'month')} in the city {city.world}"


@dataclass(repr=False, eq=False, kw_only=True)
class Holders(Finding):
    """`table` has every month. `grid` has the last: a row for each territory and a column for each holder."""

    grid: pd.DataFrame

    def readable(self) -> Table:
        last = self.table[self.table["month"] == self.table["month"].max()]
        rows = [
            [name, *(Figure(cell_words(mean, low, high, True)) for mean, low, high in held[FIGURES].to_numpy())]
            for name, held in last.groupby("territory", sort=False)
        ]
        return Table(["territory", *self.grid.columns], rows)


def city_holders(model: City, **options: Unpack[RunOptions]) -> Holders:
    """Who holds each territory: month by month in the chart, and at the end in the table."""
    city, result, opening = _played("city_holders", model, options)
    names = sorted(city.lv, key=lambda name: -city.lv[name])
    asked = {(name, holder): f"holder.{name} == {n}" for name in names for n, holder in enumerate(city.holders)}
    curves = result.curves(list(asked.values()))
    table = pd.concat(
        {key: curves[text][FIGURES] for key, text in asked.items()}, names=["territory", "holder", "month"]
    )
    table = table.reset_index()
    last = table[table["month"] == table["month"].max()]
    likeliest = last.loc[last.groupby("territory", sort=False)["mean"].idxmax()]
    settled = likeliest[likeliest["low"] >= _FOREGONE]
    verdict = (
        f"{opening}, {len(settled)} of {amount(len(names), 'territory')} can be told in advance: "
        f"they end the same way in at least {_FOREGONE:.0%} of games."
    )
    if unheld := list(settled["territory"][settled["holder"] == NOBODY]):
        verdict += f" Left to nobody: {listed(unheld, 3)}."
    reach = 100 * max((table["high"] - table["mean"]).max(), (table["mean"] - table["low"]).max())
    doubt = "exact" if result.exact else f"sampled, each 95% interval within ±{reach:.2g} points"
    labels = {name: f"{name} ({city.lv[name]})" for name in names}
    words: dict[str, Any] = {
        "title": "Who holds each territory: a colour's height is its chance",
        "xlabel": f"After month (chances are {doubt})",
        "ylabel": "Territory (LV)",
    }
    return Holders(
        verdict,
        table,
        lambda ax: holders_by_month(table, labels, ax=ax, **words),
        [f"In each cell: the chance of holding it at the end ({doubt}).", *city.remarks()],
        True,
        grid=last.pivot(index="territory", columns="holder", values="mean").loc[names, list(city.holders)],
    )


def city_changes(model: City, **options: Unpack[RunOptions]) -> Finding:
    """How often each territory changes hands, and when the map freezes."""
    city, result, opening = _played("city_changes", model, options)
    changes = {name: result.mean(f"changes.{name}") for name in city.lv}
    table = table_of("territory", dict(sorted(changes.items(), key=lambda item: -round(item[1].value, 10))))
    frozen, median = by_turn(result, "measure", {"frozen": "frozen"}), result.quantile("frozen_at", 0.5)
    verdict = f"{opening}, territories have changed hands {result.mean('changes')} times"
    verdict += f", most often {with_figures(foremost(changes), changes)}." if any(changes.values()) else "."
    verdict += f" The map has frozen in {result.mean('frozen')} of games"
    verdict += f", in half of all by month {median}." if median < float("inf") else "."

    def draw(ax: Any) -> None:
        left, right = charts.panels(ax, 2, height=min(12, 1.3 + 0.25 * len(table)))
        charts.bars(table, "territory", ax=left, title="Changes of hands", xlabel="Times per game")
        words: dict[str, Any] = {"title": "Every Cadre stays home", "xlabel": "Month", "ylabel": "Share of games"}
        charts.lines(frozen, "month", percent=True, ax=right, **words).set_ylim(-0.02, 1.02)

    notes = [f"Of the changes, {result.mean('takeovers')} are takeovers; the rest are first claims.", *city.remarks()]
    return Finding(verdict, table, draw, notes, heading="changes of hands per game")


def city_leaders(model: City, **options: Unpack[RunOptions]) -> Finding:
    """Each Cadre's LV month by month, and the chance that it ends with over half of the city's."""
    city, result, opening = _played("city_leaders", model, options)
    total = sum(city.lv.values())
    curves = by_turn(result, "Cadre", {name: f"lv.{name}" for name in city.cadre_names})
    held = {name: result.mean(f"lv.{name}") for name in city.cadre_names}
    asked = {"territories": "territories.{}", "LV": "lv.{}", "over half": f"lv.{{}} > {total / 2}"}
    tables = [
        table_of("Cadre", {name: result.mean(text.format(name)) for name in held}).assign(measure=what)
        for what, text in asked.items()
    ]
    table = pd.concat(tables, ignore_index=True)[["Cadre", "measure", *FIGURES]]
    verdict = (
        f"{opening}, one Cadre has over half of the {total:,} LV in {result.mean('runaway')} of games. "
        f"Most LV on average: {with_figures(foremost(held), held)}."
    )
    words: dict[str, Any] = {"title": f"LV held, of the city's {total:,}", "xlabel": "After month", "ylabel": "Mean LV"}
    return Finding(
        verdict,
        table,
        lambda ax: charts.lines(curves, "month", "Cadre", legend_title="", ax=ax, **words),
        city.remarks(),
        (table["measure"] == "over half").tolist(),
    )
