"""How a lodge fares as the DOD climbs."""

from collections.abc import Sequence
from itertools import starmap
from typing import Any, Unpack

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.options import RunOptions
from simkit.games.lodges import Lodge
from simkit.games.lodges.names import DIE_SIZES, LEGENDARY, RANKS
from simkit.games.lodges.settings import MOST_XP
from simkit.present.finding import Finding
from simkit.present.wording import capital, listed
from simkit.stats.differences import negated, widened
from simkit.studies.lodges.stages import (
    HIGH_THREAT,
    as_it_stands,
    grown,
    in_its_style,
    last_purchase,
    means,
    one_month,
    ranks_ahead,
    values_of,
)
from simkit.views.cells import estimate
from simkit.views.inputs import model_for
from simkit.views.scope import changes, where_it_holds

_OUTCOMES = {
    "disasters > 0": "disaster",
    "poor_months > 0": "poor",
    "standstills > 0": "standstill",
    "successes > 0": "success",
    "triumphs > 0": "extra rewards",
}
_BAD_TO_GOOD = ("#A84300", "#F0A868", "#CCCCCC", "#7DBBE0", "#0072B2")
_WORDS = {"fighting": "Fighting die", "dod": "DOD", "dod_step": "DOD step", "rank": "Rank", "threat": "Threat"}
_GOOD_MONTH = "successes + triumphs > 0"
_MOST_STEPS_IN_A_RANK = 30


def month_outcomes(
    model: Lodge, fighting: Sequence[int] = DIE_SIZES, dod: Sequence[int] = range(9), **options: Unpack[RunOptions]
) -> Finding:
    """The chances of a month's five outcomes, by Fighting die and DOD, for a lodge with its reserve in hand."""
    lodge = as_it_stands(model_for("month_outcomes", model, Lodge))
    dice, dods = values_of(lodge, "fighting", fighting), sorted(values_of(lodge, "dod", dod))
    labels = [{"fighting": die, "dod": level} for die in dice for level in dods]
    month = grown(lodge, lodge.rank).replace(months=1, overrun_at=None)
    found = means([month.replace(label) for label in labels], labels, [*_OUTCOMES, _GOOD_MONTH], options)
    good = found[found["measure"] == _GOOD_MONTH]
    table = found.drop(good.index).rename(columns={"measure": "outcome"}).reset_index(drop=True)
    table["outcome"] = table["outcome"].map(_OUTCOMES)

    def draw(ax: Axes) -> None:
        for die, panel in zip(dice, panels := charts.panels(ax, len(dice), 3), strict=True):
            words: dict[str, Any] = {"title": f"Fighting d{die}", "xlabel": "DOD", "ylabel": "Chance"}
            rows = table[table["fighting"] == die]
            charts.stacked(rows, "dod", "outcome", paints=_BAD_TO_GOOD, legend_title="Month", ax=panel, **words)
        charts.one_legend(panels, panels[:3][-1])
        charts.resize(ax, 2.0 + 2.7 * min(3, len(dice)), 2.9 * -(-len(dice) // 3))

    least, most = widened(good["mean"], good["low"], good["high"], among=len(good))
    likely = np.array(
        [True if low > 0.5 else False if high < 0.5 else None for low, high in zip(least, most, strict=True)]
    ).reshape(len(dice), -1)
    limits = [
        f"d{die} {where_it_holds('DOD', dict(zip(dods, holds.tolist(), strict=True)))}"
        for die, holds in zip(dice, likely, strict=True)
    ]
    month_words = f"In one month{changes(lodge, 'fighting', 'dod', 'months')}"
    verdict = f"{month_words}, a success or better is more likely than not with Fighting {listed(limits)}."
    return Finding(verdict, table, draw, percent=True, words=_WORDS)


def lodge_wall(model: Lodge, dod_step: Sequence[int] = (1, 2, 3), **options: Unpack[RunOptions]) -> Finding:
    """The mean change of Threat in a month, at each stage of a lodge's build.

    The wall is the first Rank at which Threat stops falling on average. The verdict leads with the model's own DOD
    step, and says whether the lodge's advances get it past.
    """
    lodge = as_it_stands(model_for("lodge_wall", model, Lodge))
    steps = sorted({lodge.dod_step, *values_of(lodge, "dod_step", dod_step)})
    stages = [(step, rank, xp) for step in steps for rank in range(lodge.rank, len(RANKS)) for xp in _xps(lodge, rank)]
    months = [one_month(grown(lodge.replace(dod_step=step, dod=lodge.dod), rank, xp)) for step, rank, xp in stages]
    labels = [
        {"dod_step": m.dod_step, "rank": RANKS[m.rank], "dod": m.dod, "advances": int(m.start()["advances"])}
        for m in months
    ]
    table = means(months, labels, [f"threat - {HIGH_THREAT}"], options).drop(columns="measure")

    def draw(ax: Axes) -> None:
        words: dict[str, Any] = {"xlabel": "Advances", "ylabel": "Mean change of Threat in a month"}
        charts.lines(
            table,
            "advances",
            "dod_step",
            legend_title="DOD step",
            ax=ax,
            title="Above 0, the Cabal gains ground",
            **words,
        )
        bottom, top = ax.get_ylim()
        ax.set_ylim(bottom, max(top, 0) + 0.1 * (top - bottom))
        ax.axhline(0, color=charts.GREY, linewidth=1)
        for rank, first in table.groupby("rank", sort=False)["advances"].min().items():
            charts.mark(ax, str(rank), x=first)

    least, most = widened(table["mean"], table["low"], table["high"], among=len(table))
    judged = table.assign(rises=least > 0, falls=most < 0)
    by_step = {step: judged[judged["dod_step"] == step] for step in steps}
    verdict = _wall(lodge.dod_step, by_step.pop(lodge.dod_step))
    if others := [f"with a step of {step} {_where(stages)}" for step, stages in by_step.items()]:
        verdict += f" {capital(listed(others))}."
    notes = [*starmap(_wall, by_step.items()), "A Legendary lodge is followed until its build is spent."]
    verdict = in_its_style(lodge, verdict, "dod_step")
    return Finding(verdict, table, draw, notes, heading="mean change of Threat in a month", words=_WORDS)


def _xps(lodge: Lodge, rank: int) -> list[int]:
    """The XP at which a lodge enters this Rank, and at its advances within it."""
    first, stride = rank * lodge.xp_per_rank, lodge.xp_per_advance
    last = max(first, (first + lodge.xp_per_rank - 1) // stride * stride)
    if rank == LEGENDARY:
        stride = lodge.legendary_xp_per_advance
        last = min(MOST_XP, first + stride * max(0, last_purchase(lodge) - first // lodge.xp_per_advance))
    stride = max(stride, (last - first) // _MOST_STEPS_IN_A_RANK)
    return sorted({max(xp, lodge.xp) for xp in (*range(first, last, stride), last)})


def _where(stages: pd.DataFrame) -> str:
    stalled = stages[~stages["falls"]]
    if stalled.empty:
        return "there is none"
    return f"it {'is' if stalled['rises'].iloc[0] else 'may be'} at {stalled['rank'].iloc[0]}"


def _wall(step: int, stages: pd.DataFrame) -> str:
    """Where Threat first stops falling, where it falls again, and where it stops for the rest of the build."""
    lead, stalled = f"With a DOD step of {step} the lodge", stages[~stages["falls"]]
    if stalled.empty:
        hardest = stages.loc[stages["mean"].idxmax()]
        where = f"{hardest['rank']}, {hardest['advances']} advances"
        return f"{lead} meets no wall: at its hardest stage ({where}), {_trend(hardest)}."
    first = stalled.iloc[0]
    claim = "hits the wall" if first["rises"] else "may hit the wall (too close to call)"
    words = f"{lead} {claim} at {first['rank']}, DOD {first['dod']}: {_trend(first)}"
    past = stages[stages["falls"] & (stages.index > stalled.index[0])]
    if past.empty:
        return f"{words}, and no later advance of its build is seen to turn it."
    words += f", and falls again from advance {past['advances'].iloc[0]}"
    for _, last in stalled[stalled.index > past.index[-1]].head(1).iterrows():
        words += f"; from {last['rank']}, DOD {last['dod']}, it is not seen to fall again"
    return words + "."


def _trend(row: Any) -> str:
    drift = estimate(row)
    return f"Threat rises by {drift} a month" if drift >= 0 else f"Threat falls by {negated(drift)} a month"


def lodge_recovery(
    model: Lodge, threat: Sequence[int] = (5, 10, 15, 20), within: int = 24, **options: Unpack[RunOptions]
) -> Finding:
    """The chance of gaining the next Rank `within` so many months, from the start of each Rank at each Threat."""
    lodge = as_it_stands(model_for("lodge_recovery", model, Lodge))
    threats, (within,) = sorted(values_of(lodge, "threat", threat)), values_of(lodge, "months", [within])
    blocks = []
    for goal in ranks_ahead(lodge, "lodge_recovery"):
        lodges = [grown(lodge, goal - 1).replace(threat=level, months=within) for level in threats]
        labels = [{"rank": RANKS[goal - 1], "threat": level} for level in threats]
        blocks.append(means(lodges, labels, [RANKS[goal].lower()], options).drop(columns="measure"))
    table = pd.concat(blocks, ignore_index=True)

    def draw(ax: Axes) -> None:
        words: dict[str, Any] = {
            "title": f"The next Rank within {within} months",
            "xlabel": "Threat at the start",
            "ylabel": "Chance",
        }
        charts.lines(table, "threat", "rank", percent=True, legend_title="Starting as", ax=ax, **words)

    worst = table[table["threat"] == threats[-1]]
    chances = listed(f"{estimate(row, True)} for a {row['rank']} lodge" for _, row in worst.iterrows())
    verdict = f"From Threat {threats[-1]}, the chance of the next Rank within {within} months is {chances}."
    verdict = in_its_style(lodge, verdict, "threat")
    return Finding(verdict, table, draw, percent=True, heading="chance of the next Rank", words=_WORDS)
