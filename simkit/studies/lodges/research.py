"""What Rippertech projects cost a lodge."""

from typing import Any, Unpack

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.options import Options, RunOptions
from simkit.batch.paired import Asked, Difference, all_differences
from simkit.games.lodges import Lodge
from simkit.present.finding import Finding
from simkit.stats.differences import beyond_noise, negated
from simkit.stats.estimate import Estimate
from simkit.studies.lodges.stages import in_its_style
from simkit.views.cells import as_figures, cells
from simkit.views.inputs import model_for

_RESEARCH_PLANS: dict[str, dict[str, Any]] = {
    "no projects": {"research_to": "fighting"},
    "every third point": {"research_to": ("fighting", "fighting", "tech")},
    "every even point": {"research_to": ("fighting", "tech")},
    "every odd point": {"research_to": ("tech", "fighting")},
    "all Research": {"research_to": "tech"},
    "Income as well": {"research_to": "tech", "income_to": "research"},
}


def research_cost(model: Lodge, **options: Unpack[RunOptions]) -> Finding:
    """The Rank that a lodge gives up, and the projects that it gains, as more of its Research goes to Rippertech."""
    lodge = model_for("research_cost", model, Lodge)
    none, *plans = (lodge.replace(settings) for settings in _RESEARCH_PLANS.values())
    ranks, projects = all_differences(none, plans, [Asked("rank"), Asked("tech")], Options.of(**options))
    rows = [(projects[0].base, ranks[0].base, Estimate(0, 0, 0))]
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
        in_its_style(lodge, verdict, "research_to"),
        table,
        draw,
        ["Points are counted afresh each month, so the odd ones include a month's first."],
        heading="mean Rank",
        words={"lost": "Ranks lost"},
    )


def _cost(rank: Difference, tech: Difference) -> str:
    clear = beyond_noise(rank.change, among=len(_RESEARCH_PLANS) - 1)
    cost = f"costs {negated(rank.change)} Ranks" if clear else "has no cost in Rank that can be told from 0"
    return f"finishes {tech.variant} projects and {cost}"
