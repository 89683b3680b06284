"""Whether a map is fair, and what walls and the optional rules do to it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Unpack

lazy import pandas as pd

from simkit import charts
from simkit.batch.grid import grid_axes
from simkit.batch.options import Options, RunOptions
from simkit.batch.paired import Difference, differences
from simkit.batch.single import run
from simkit.games.factions import War
from simkit.model.names import Names
from simkit.present.finding import Finding
from simkit.present.wording import change_words, listed, opposite, setting_words, subject, typed
from simkit.stats.differences import beyond_noise, rival_difference, sure_part
from simkit.studies.factions.wars import factions_of, its_map, war_for
from simkit.views.cells import as_figures, cells, table_of
from simkit.views.inputs import one_name
from simkit.views.leaders import foremost, likeliest

_WALL = 2
_NARROW_DICE = {"combat_dice": "2d6"}
_OPTIONS: tuple[dict[str, Any], ...] = (
    {"fled": "neutral"},
    {"trade_bonus": "border"},
    {"trade_bonus": "capital"},
    {"stances": True},
    {"combat": "monsters"},
    _NARROW_DICE,
    {"loss": "capped"},
    {"routed": "scattered"},
    {"equal": "attack"},
    {"bond_drift": False},
)


def map_fairness(model: War, **options: Unpack[RunOptions]) -> Finding:
    """Each faction's chance of winning, and whether those chances differ by more than luck."""
    war = war_for("map_fairness", model)
    result = run(war, **options)
    wins = {name: result.mean(f"wins.{name}") for name in factions_of(war)}
    undecided = opposite(result.mean("decided"))
    most, least = max(wins.values()), min(wins.values())
    gap = partial(rival_difference, trials=result.trials)  # wins exclude one another
    verdict = f"On {its_map(war)}, within {war.rounds} rounds, "
    if not most:
        verdict += f"no faction {'was seen to win' if result.trials else 'wins'}: each one's chance is {most}."
    elif len(foremost(wins, gap=gap)) < len(wins):
        verdict += f"the chances are not even. {likeliest('win', wins, gap)}"
    elif result.trials:
        verdict += f"the chances of winning cannot be told apart: they lie between {least} and {most}."
    else:
        verdict += f"the chances of winning are even: {most} each."
    table = table_of("winner", wins | {"(undecided)": undecided})
    words: dict[str, Any] = {
        "title": f"Who wins within {war.rounds} rounds",
        "xlabel": "Share of wars",
        "percent": True,
    }
    verdict += f" Undecided: {undecided}."
    return Finding(verdict, table, lambda ax: charts.bars(table, "winner", ax=ax, **words), war.remarks(), True)


def _changes(label: str, found: Mapping[Any, Difference]) -> pd.DataFrame:
    """A row for each variant: its figure, and its change from the base."""
    return pd.DataFrame({label: name} | cells(d.variant) | cells(d.change, "change") for name, d in found.items())


def _by(difference: Difference) -> str:
    return change_words(difference.change, difference.base.is_chance)


def wall_worth(
    model: War,
    node: str | None = None,
    heights: Sequence[int] = (1, 2, 4, 6),
    measure: str | None = None,
    **options: Unpack[RunOptions],
) -> Finding:
    """What a defence on every side of one node buys, against none, on shared dice.

    By default the node is the weakest faction's most exposed one, and the measure is its owner's survival.
    """
    war = war_for("wall_worth", model, needs_nodes=True)
    nodes = {place.name: place for place in war.world.nodes}
    if node is None:
        weakest = min(war.world.factions, key=lambda faction: faction.strength).name
        owned = [place for place in nodes.values() if place.owner == weakest]
        site = max(owned, key=lambda place: sum(nodes[other].owner != place.owner for other in place.links))
    else:
        site = nodes[Names("node", nodes)(node, f"the map {war.world}")]
    measure, path = measure or (f"survives.{site.owner}" if site.owner else "decided"), f"nodes.{site.name}.defence"
    war = war.replace({f"nodes.{site.name}.defences.{side}": 0 for side in site.links})
    walls = sorted(grid_axes(war, {path: heights})[path])
    walled = [war.replace({f"nodes.{site.name}.defences.{side}": wall for side in site.links}) for wall in walls]
    found = dict(zip(walls, differences(war, walled, one_name(measure), Options.of(**options)), strict=True))
    highest = found[walls[-1]]
    what = subject(measure, war.measures(), highest.base.is_chance)
    effect = "moves" if beyond_noise(highest.change, among=1) else "cannot be seen to move"
    verdict = (
        f"On {its_map(model)}, a defence of {walls[-1]:+} at {site.name} {effect} {what}: {_by(highest)}, "
        f"from {highest.base} with none."
    )
    table = _changes("defence", found)
    named = table.assign(defence=[f"defence {wall:+}" for wall in walls])
    draw = _tornado(named, "defence", f"Walls at {site.name}", what, highest.base.is_chance)
    return Finding(verdict, table, draw, (), highest.base.is_chance)


def _tornado(table: pd.DataFrame, label: str, title: str, what: str, is_chance: bool) -> Any:
    words: dict[str, Any] = {"title": title, "xlabel": f"Change in {what}"}
    return lambda ax: charts.bars(as_figures(table, "change"), label, percent=is_chance, signed=True, ax=ax, **words)


def optional_rules(model: War, measure: str = "decided", **options: Unpack[RunOptions]) -> Finding:
    """Each optional rule and repair, tried alone on shared dice. A map is steadier when `measure` falls."""
    war = war_for("optional_rules", model)
    variants = {typed(change): war.replace(change) for change in _OPTIONS}
    if war.world.nodes:
        raised = {
            f"nodes.{node.name}.defences.{side}": dict(node.defences).get(side, 0) + _WALL
            for node in war.world.nodes
            for side in node.links
        }
        variants[f"defence +{_WALL} on every side"] = war.replace(raised)
    variants = {name: variant for name, variant in variants.items() if variant != war}
    found = dict(
        zip(variants, differences(war, list(variants.values()), one_name(measure), Options.of(**options)), strict=True)
    )
    found = dict(sorted(found.items(), key=lambda item: round(item[1].change.value, 10)))
    first = next(iter(found.values()))
    what = subject(measure, war.measures(), first.base.is_chance)
    sure = {name: sure_part(difference.change, among=len(found)) for name, difference in found.items()}
    steadier = {name: found[name].change for name in found if sure[name] < 0}
    verdict = f"On {its_map(war)}, over {war.rounds} rounds, {what} is {first.base}. "
    if steadier:
        best = foremost(steadier, lowest=True)
        verdict += f"Of the {len(found)} rules tried, "
        verdict += f"it falls most with {listed(f'{name}, {_by(found[name])}' for name in best)}"
        verdict += ", which are too close to rank." if len(best) > 1 else "."
    else:
        verdict += f"None of the {len(found)} rules tried can be seen to lower it."
    groups = {
        "Lower with": list(steadier),
        "Higher with": [name for name in found if sure[name] > 0],
        "No clear change with": [name for name in found if not sure[name]],
    }
    notes = [f"{words}: {', '.join(names)}." for words, names in groups.items() if names]
    known = war.parameters()
    about = {typed({n: v}): (known[n].origin, setting_words(known[n], v)) for c in _OPTIONS for n, v in c.items()}
    about[typed(_NARROW_DICE)] = "ours", "Narrower dice for a Clash"
    origins, meanings = zip(*(about.get(name, ("ours", "A wall around every node")) for name in found), strict=True)
    table = _changes("rule", found).assign(origin=origins, meaning=meanings)
    draw = _tornado(table, "rule", "Which rules steady the map", what, first.base.is_chance)
    return Finding(verdict, table, draw, notes, first.base.is_chance)
