"""What a PC's help is worth to a lodge, beside an advance."""

from collections.abc import Iterator, Sequence
from typing import Unpack

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.options import Options, RunOptions
from simkit.batch.paired import differences
from simkit.games.lodges import Lodge
from simkit.games.lodges.hindrances import name_of
from simkit.games.lodges.names import ATTRIBUTES, DIE_SIZES, RANKS
from simkit.model import State
from simkit.present.finding import Finding
from simkit.stats.differences import negated, sure_part
from simkit.stats.estimate import number
from simkit.studies.lodges.stages import as_it_stands, grown, one_month, sheet_of, values_of
from simkit.views.cells import cells
from simkit.views.inputs import model_for
from simkit.views.scope import changes


def help_or_advance(model: Lodge, dice: Sequence[int] = (6, 8, 12), **options: Unpack[RunOptions]) -> Finding:
    """The Threat that one more helping PC clears in a month, for each phase and die, beside what an advance clears."""
    lodge = as_it_stands(model_for("help_or_advance", model, Lodge))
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
    verdict = f"For a {RANKS[month.rank]} lodge at DOD {month.dod}{changes(lodge, 'rank', 'dod')}, "
    verdict += f"'{helper}' clears {worth[helper]} more Threat a month"
    best = max(advances, key=worth.__getitem__, default=None)
    if best and sure_part(worth[best], among=len(advances)) > 0:
        times = "against" if any(d.trials for d in found) else f"{number(worth[helper] / worth[best])} times"
        verdict += f", {times} the {worth[best]} of the advance '{best}'"
    notes = ["The lodge has its reserve in hand, and Threat to spare."]
    return Finding(verdict + ".", table, draw, notes, heading="more Threat cleared in a month")


def _written_out(lodge: Lodge) -> Lodge:
    """The same lodge, with any advances that it is owed already on its sheet."""
    s = State(Lodge.start(lodge))  # a house rule's own start is still to come on top
    return lodge.replace(sheet_of(lodge, s), advances=s.advances, build=(), bought_this_rank=())


def _advances(lodge: Lodge) -> Iterator[tuple[str, Lodge]]:
    """The advances that change a roll of the lodge itself."""
    for name in reversed(ATTRIBUTES):
        for larger in [die for die in DIE_SIZES if die > getattr(lodge, name)][:1]:
            yield f"{name.capitalize()} d{larger}", lodge.replace({name: larger})
    if lodge.edges.count("armory") <= lodge.rank:
        yield "an Armory", lodge.replace(edges=(*lodge.edges, "armory"))
    for name, edge in lodge.edge_table.items():
        has_room = lodge.edges.count(name) <= (lodge.rank if edge.starred else 0)
        if edge.changes_a_phase and has_room and edge.rank <= lodge.rank and {*edge.needs} <= {*lodge.edges}:
            yield edge.title, lodge.replace(edges=(*lodge.edges, name))
    for lost in lodge.hindrances:
        yield (
            f"lose {lodge.hindrance_table[name_of(lost)].title}",
            lodge.replace(hindrances=[other for other in lodge.hindrances if other is not lost]),
        )
