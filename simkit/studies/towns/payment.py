"""Roll, levy or sacrifice?"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, Unpack

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit.batch.grid import grid_axes
from simkit.batch.options import Options, RunOptions
from simkit.batch.sweep import summarise
from simkit.games.towns import Requisition
from simkit.games.towns.amounts import MOST_INFLUENCE
from simkit.games.towns.influence import towns_in_words
from simkit.games.towns.requisition import AVAILABILITY
from simkit.model import Parameter
from simkit.present.finding import Finding
from simkit.present.wording import listed
from simkit.stats.differences import told_apart
from simkit.stats.estimate import FINEST_CHANCE, Estimate
from simkit.studies.towns.charts import decisions
from simkit.views.cells import cells
from simkit.views.inputs import model_for, not_under_way
from simkit.views.scope import changes, where_it_holds

PAYMENTS = ("levy", "sacrifice")
TOSS_UP = "toss-up"
_Case = tuple[int, str, str]  # Influence, how it is paid for, availability


def payment_table(
    model: Requisition,
    influences: Sequence[int] | None = None,
    goods_worth: float = 5,
    town_worth: float = 10,
    **options: Unpack[RunOptions],
) -> Finding:
    """The best way to get goods by Influence and availability, and the chance that paying loses a town.

    The best way has the highest expected profit, with the goods and a lost town priced in Influence by `goods_worth`
    and `town_worth`. `influences` defaults to all those with the character's Influence bonus.
    """
    model = not_under_way("payment_table", model_for("payment_table", model, Requisition)).replace(pay="roll")
    goods_worth = Parameter(0, "", 0, 1000).declared("goods_worth", float).checked(goods_worth)
    town_worth = Parameter(0, "", 0, 1000).declared("town_worth", float).checked(town_worth)
    if influences is None:
        least = model.influence - model.influence % model.influence_per_bonus
        influences = range(least, min(least + model.influence_per_bonus, MOST_INFLUENCE + 1))
    levels = sorted(grid_axes(model, {"influence": influences})["influence"])

    cases: dict[_Case, Requisition] = {}
    for level in levels:
        here = model.replace(influence=level)
        cases |= {(level, "roll", name): here.replace(availability=name) for name in AVAILABILITY}
        cases |= {(level, pay, "any"): here.replace(pay=pay) for pay in PAYMENTS if not here.why_not_pay(pay)}
    profit = f"obtained * {goods_worth:f} - cost - towns_lost * {town_worth:f}"
    asked = ["obtained", "loses_town", profit]
    found = summarise(list(cases.values()), Options.of(**options), asked)
    figures = map(Estimate, found["mean"], found["low"], found["high"], found["measure"] != profit, strict=True)
    answers = {case: {measure: next(figures) for measure in asked} for case in cases}

    rows = []
    for (level, pay, name), answer in answers.items():
        if pay == "roll":
            ways = {"roll": answer} | {way: answers.get((level, way, "any"), {}) for way in PAYMENTS}
            best = _best({way: figure[profit] for way, figure in ways.items() if figure}, len(cases) * len(PAYMENTS))
            row = {"availability": name, "best": best, "chance_that": "a roll succeeds", **cells(answer["obtained"])}
        else:
            row = {"availability": name, "best": "", "chance_that": f"a {pay} loses a town"}
            row |= cells(answer["loses_town"])
        rows.append({"influence": level, **row})
    table = pd.DataFrame(rows)

    def draw(ax: Axes) -> None:
        title = f"Roll, levy or sacrifice, ruling {towns_in_words(model.ruled)}"
        decisions(table, ["roll", *PAYMENTS, TOSS_UP], ax=ax, title=title)

    level = min(levels, key=lambda level: abs(level - model.influence))
    ruling = f"ruling {towns_in_words(model.ruled)}{changes(model, 'influence', 'ruled', 'pay')}"
    prices = f"goods worth {goods_worth:g} Influence and a town {town_worth:g}"
    verdict = f"At Influence {level}, {ruling}, with {prices}, {_advice(rows, level)}"
    risks = [_risk(pay, answers) for pay in PAYMENTS]
    notes = ["Both prices are ours: set goods_worth and town_worth."]
    notes += [rule for pay in PAYMENTS if (rule := model.replace(influence=levels[-1]).why_not_pay(pay))]
    verdict = "; ".join([verdict, *filter(None, risks)]) + "."
    return Finding(verdict, table, draw, notes, percent=True, words={"influence": "Influence"})


def _advice(rows: list[dict[str, Any]], level: int) -> str:
    """The best way at this Influence, for each run of availabilities."""
    runs = []
    for way, run in groupby((row for row in rows if row["influence"] == level and row["best"]), lambda r: r["best"]):
        names = [row["availability"].replace("_", " ") for row in run]
        goods = names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}"
        runs.append(f"{'it is a ' * (way == TOSS_UP)}{way} for {goods} goods")
    return listed(runs)


def _best(profits: dict[str, Estimate], among: int) -> str:
    best = max(profits, key=profits.__getitem__)
    clear = all(told_apart(profits[best], profits[way], among=among) for way in profits if way != best)
    return best if clear else TOSS_UP


def _risk(pay: str, answers: dict[_Case, dict[str, Estimate]]) -> str:
    """At what Influence paying this way can lose a town, in words."""
    chances = {level: answer["loses_town"] for (level, way, _), answer in answers.items() if way == pay}
    risky = {level: chance > 0 or (None if chance.high > FINEST_CHANCE else False) for level, chance in chances.items()}
    if not any(risky.values()):
        return ""
    last = max(level for level in risky if risky[level])
    return f"a {pay} risks a town {where_it_holds('Influence', risky)}, with a chance of {chances[last]} at {last}"
