"""What help and research are worth to a lodge."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from simkit import charts
from simkit.batch.options import Options
from simkit.batch.paired import Asked, Difference, all_differences, differences
from simkit.games.lodges import Lodge
from simkit.games.lodges.names import ATTRIBUTES, DIE_SIZES, RANKS
from simkit.present.finding import Finding
from simkit.stats.estimate import Estimate, number
from simkit.studies.lodges.common import grown, one_month, values_of
from simkit.views.common import as_figures, cells, model_for, negated

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RESEARCH_PLANS: dict[str, dict[str, Any]] = {
    "no projects": {"research_to": "fighting"},
    "every third point": {"research_to": ("fighting", "fighting", "tech")},
    "every even point": {"research_to": ("fighting", "tech")},
    "every odd point": {"research_to": ("tech", "fighting")},
    "all Research": {"research_to": "tech"},
    "Income as well": {"research_to": "tech", "income_to": "research"},
}


def help_or_advance(model: Lodge, dice: Sequence[int] = (6, 8, 12), **options: Any) -> Finding:
    """The Threat that one more helping PC clears in a month, for each phase and die, beside what an advance clears."""
    import pandas as pd

    lodge = model_for("help_or_advance", model, Lodge)
    month = _written_out(one_month(grown(lodge, lodge.rank)))
    helpers = {
        f"d{die} PC helps {phase.capitalize()}": month.replace({f"{phase}_helpers": (*held, die)})
        for phase in reversed(ATTRIBUTES)
        for held in [getattr(month, f"{phase}_helpers")]
        for die in sorted(values_of(lodge, "fighting", dice), reverse=True)
    }
    advances = dict(_advances(month))
    variants = helpers | advances
    found = differences(month, list(variants.values()), "threat", Options.of(**options))
    worth = {name: negated(difference.change) for name, difference in zip(variants, found, strict=True)}
    kinds = dict.fromkeys(helpers, "a PC's help") | dict.fromkeys(advances, "an advance")
    table = pd.DataFrame([{"gain": name, "kind": kinds[name], **cells(worth[name])} for name in variants])

    def draw(ax: Axes) -> None:
        named = table.assign(gain=[*helpers, *(f"advance: {name}" for name in advances)])
        charts.bars(
            named, "gain", ax=ax, title="A PC's help against an advance", xlabel="More Threat cleared in a month"
        )
        for bar in ax.patches[len(helpers) : len(variants)]:
            bar.set_facecolor(charts.COLOURS[1])

    helper = max(helpers, key=worth.__getitem__)
    verdict = f"A {helper.replace('helps', 'helping')} clears {worth[helper]} more Threat a month"
    best = max(advances, key=worth.__getitem__, default=None)
    if best and worth[best].low > 0:
        verdict += f": {number(worth[helper] / worth[best])} times the {worth[best]} of the advance '{best}'"
    notes = [f"The lodge is {RANKS[month.rank]}, at DOD {month.dod}, with its reserve in hand and Threat to spare."]
    return Finding(verdict + ".", table, draw, notes, heading="more Threat cleared in a month")


def _written_out(lodge: Lodge) -> Lodge:
    """The same lodge, with any advances that it is owed already on its sheet."""
    now = lodge.standing(int(lodge.start()["advances"]))
    sheet = {name: getattr(now, name) for name in (*ATTRIBUTES, "edges", "hindrances", "advances")}
    return lodge.replace(sheet, build=(), bought_this_rank=())


def _advances(lodge: Lodge) -> Iterator[tuple[str, Lodge]]:
    """The advances that change a roll of the lodge itself."""
    for name in reversed(ATTRIBUTES):
        for larger in [die for die in DIE_SIZES if die > getattr(lodge, name)][:1]:
            yield f"{name.capitalize()} d{larger}", lodge.replace({name: larger})
    if lodge.edges.count("armory") <= lodge.rank:
        yield "an Armory", lodge.replace(edges=(*lodge.edges, "armory"))
    for lost in lodge.hindrances:
        yield f"lose {lost.name}", lodge.replace(hindrances=[other for other in lodge.hindrances if other is not lost])


def research_cost(model: Lodge, **options: Any) -> Finding:
    """The Rank that a lodge gives up, and the projects that it gains, as more of its Research goes to Rippertech."""
    import pandas as pd

    lodge = model_for("research_cost", model, Lodge)
    none, *plans = (lodge.replace(settings) for settings in _RESEARCH_PLANS.values())
    ranks, projects = all_differences(none, plans, [Asked("rank"), Asked("tech")], Options.of(**options))
    rows = [(Estimate(0, 0, 0), ranks[0].base, Estimate(0, 0, 0))]
    rows += [(tech.variant, rank.variant, negated(rank.change)) for rank, tech in zip(ranks, projects, strict=True)]
    table = pd.DataFrame(
        {"to projects": name, **cells(rank), **cells(lost, "lost"), **cells(tech, "projects")}
        for name, (tech, rank, lost) in zip(_RESEARCH_PLANS, rows, strict=True)
    )

    def draw(ax: Axes) -> None:
        named = table.assign(
            plan=[f"{row['to projects']}: {row['projects']:.0f} projects" for _, row in table.iterrows()]
        )
        charts.bars(
            as_figures(named[1:], "lost"),
            "plan",
            ax=ax,
            title="What projects cost",
            xlabel=f"Ranks lost in {lodge.months} months",
        )

    said = {
        name: _cost(rank, tech) for name, rank, tech in zip(list(_RESEARCH_PLANS)[1:], ranks, projects, strict=True)
    }
    verdict = (
        f"Over {lodge.months} months, giving all Research to Rippertech {said['all Research']}; "
        f"giving every second point {said['every even point']}."
    )
    return Finding(
        verdict,
        table,
        draw,
        ["Points are counted afresh each month, so the odd ones include a month's first."],
        heading="mean Rank",
    )


def _cost(rank: Difference, tech: Difference) -> str:
    cost = f"costs {negated(rank.change)} Ranks" if rank.clear else "has no cost in Rank that can be told from 0"
    return f"finishes {tech.variant} projects and {cost}"
