"""How a lodge fares as the DOD climbs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from simkit import charts
from simkit.games.lodges import Lodge
from simkit.games.lodges.advances import MOST_XP
from simkit.games.lodges.names import DIE_SIZES, LEGENDARY, RANKS
from simkit.games.lodges.results import MONTH_TALLIES
from simkit.present.finding import Finding
from simkit.present.wording import listed
from simkit.studies.lodges.common import HIGH_THREAT, grown, means, one_month, ranks_ahead, values_of
from simkit.views.common import estimate, model_for, negated

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_OUTCOMES = dict(zip(MONTH_TALLIES, ("disaster", "poor", "standstill", "success", "extra rewards"), strict=True))
_BAD_TO_GOOD = ("#A84300", "#F0A868", "#CCCCCC", "#7DBBE0", "#0072B2")
_GOOD_MONTH = "successes + triumphs > 0"
_MOST_STEPS_IN_A_RANK = 30


def month_outcomes(
    model: Lodge, fighting: Sequence[int] = DIE_SIZES, dod: Sequence[int] = range(9), **options: Any
) -> Finding:
    """The chances of a month's five outcomes, by Fighting die and DOD, for a lodge with its reserve in hand."""
    lodge = model_for("month_outcomes", model, Lodge)
    dice, dods = values_of(lodge, "fighting", fighting), sorted(values_of(lodge, "dod", dod))
    labels = [{"fighting": die, "dod": level} for die in dice for level in dods]
    month = grown(lodge, lodge.rank).replace(months=1, overrun_at=None)
    found = means(
        [month.replace(label) for label in labels], labels, [*(f"{n} > 0" for n in _OUTCOMES), _GOOD_MONTH], options
    )
    good = found[found["measure"] == _GOOD_MONTH]
    table = found.drop(good.index).rename(columns={"measure": "outcome"}).reset_index(drop=True)
    table["outcome"] = [_OUTCOMES[text.split()[0]] for text in table["outcome"]]

    def draw(ax: Axes) -> None:
        for die, panel in zip(dice, panels := charts.panels(ax, len(dice), 3), strict=True):
            words: dict[str, Any] = {"title": f"Fighting d{die}", "xlabel": "DOD", "ylabel": "Chance"}
            rows = table[table["fighting"] == die]
            charts.stacked(rows, "dod", "outcome", paints=_BAD_TO_GOOD, legend_title="Month", ax=panel, **words)
        charts.one_legend(panels, panels[:3][-1])
        charts.resize(ax, 2.0 + 2.7 * min(3, len(dice)), 2.9 * -(-len(dice) // 3))

    limits = []
    for die in dice:
        likely = good["dod"][(good["fighting"] == die) & (good["low"] > 0.5)]
        limits.append(f"d{die} " + (f"up to DOD {likely.max()}" if len(likely) else "at none of these DODs"))
    tried = "Of the DODs tried, a" if dods[-1] - dods[0] >= len(dods) else "A"
    verdict = f"{tried} success or better is more likely than not with Fighting {listed(limits)}."
    return Finding(verdict, table, draw, percent=True)


def lodge_wall(model: Lodge, dod_step: Sequence[int] = (1, 2, 3), **options: Any) -> Finding:
    """The mean change of Threat in a month, at each stage of a lodge's build.

    The wall is the first Rank at which Threat does not fall on average, even after that Rank's advances; failing
    that, the first at which it rises for a while. The verdict is for the model's own DOD step.
    """
    lodge = model_for("lodge_wall", model, Lodge)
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

    said = {step: _wall(step, table[table["dod_step"] == step]) for step in steps}
    verdict = said.pop(lodge.dod_step)
    notes = [*said.values(), "A Legendary lodge is followed until its build is spent."]
    return Finding(verdict, table, draw, notes, heading="mean change of Threat in a month")


def _xps(lodge: Lodge, rank: int) -> list[int]:
    """The XP at which a lodge enters this Rank, and at its advances within it."""
    first, stride = rank * lodge.xp_per_rank, lodge.xp_per_advance
    last = max(first, (first + lodge.xp_per_rank - 1) // stride * stride)
    if rank == LEGENDARY:
        stride = lodge.legendary_xp_per_advance
        last = min(MOST_XP, first + stride * max(0, lodge.ladder[-1].advances - first // lodge.xp_per_advance))
    stride = max(stride, (last - first) // _MOST_STEPS_IN_A_RANK)
    return sorted({max(xp, lodge.xp) for xp in (*range(first, last, stride), last)})


def _wall(step: int, rows: pd.DataFrame) -> str:
    by_rank = [stages for _, stages in rows.groupby("rank", sort=False) if (stages["high"] >= 0).any()]
    if not by_rank:
        hardest = rows.loc[rows["mean"].idxmax()]
        where = f"{hardest['rank']}, {hardest['advances']} advances"
        return f"With a DOD step of {step} the lodge meets no wall: at its hardest stage ({where}), {_trend(hardest)}."
    stages = next((stages for stages in by_rank if (stages["high"] >= 0).all()), by_rank[0])
    worst, best = stages.loc[stages["mean"].idxmax()], stages.loc[stages["mean"].idxmin()]
    past = stages[(stages["advances"] > worst["advances"]) & (stages["high"] < 0)]
    if len(past):
        shown, then = worst, f"{_trend(worst)}, and falls again only from advance {past['advances'].min()}"
    else:
        shown = best if best["high"] >= 0 else worst
        then = f"{_trend(shown)}, and no advance at that Rank turns it"
    claim = "hits the wall" if shown["low"] >= 0 else "may hit the wall (too close to call)"
    return f"With a DOD step of {step} the lodge {claim} at {shown['rank']}, DOD {shown['dod']}: {then}."


def _trend(row: Any) -> str:
    drift = estimate(row)
    return f"Threat rises by {drift} a month" if drift >= 0 else f"Threat falls by {negated(drift)} a month"


def lodge_recovery(model: Lodge, threat: Sequence[int] = (5, 10, 15, 20), within: int = 24, **options: Any) -> Finding:
    """The chance of gaining the next Rank `within` so many months, from the start of each Rank at each Threat."""
    import pandas as pd

    lodge = model_for("lodge_recovery", model, Lodge)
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
    return Finding(verdict, table, draw, percent=True, heading="chance of the next Rank")
