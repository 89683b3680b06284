"""What decides a Clash or a War: Strength, the map, walls and the optional rules."""

from collections.abc import Mapping, Sequence
from math import comb, sqrt
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

from simkit import charts
from simkit.batch.grid import grid_axes
from simkit.batch.options import Options
from simkit.batch.paired import Difference, differences
from simkit.batch.single import run
from simkit.batch.sweep import sweep
from simkit.errors import InputError
from simkit.games.factions import Clash, War
from simkit.games.factions.values import Names
from simkit.present.finding import Finding
from simkit.present.wording import change_words, clause, how_often, listed, opposite, setting_words, subject, typed
from simkit.stats.estimate import Estimate
from simkit.studies.factions.common import foremost, table_of, war_for, with_figures
from simkit.views.common import as_figures, cells, estimate, model_for, one_name

if TYPE_CHECKING:
    import pandas as pd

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


def strength_grid(
    model: Clash | War,
    strengths: Sequence[int] | None = None,
    faction: str | None = None,
    rival: str | None = None,
    **options: Any,
) -> Finding:
    """Heat maps of winning and of being routed, by both sides' Strength.

    In a War the sides are `faction` and `rival`: by default the first two by name, at each Strength that they can hold.
    """
    game: Any = model_for("strength_grid", model, Clash, War)
    scale = range(game.least_strength, game.strength_cap + 1)
    if isinstance(game, Clash):
        sides, grid = ["attacker", "defender"], dict.fromkeys(("attacker", "defender"), strengths or scale)
        measures = ["won", "captured", "defender_routed", "attacker_routed"]
        titles = [game.measures()[name].help for name in measures]
    else:
        sides = _two_factions(game, faction, rival)
        grid = {
            f"factions.{side}.strength": strengths or [n for n in scale if n <= _most(game, side)] for side in sides
        }
        measures = [f"wins.{sides[0]}", f"not survives.{sides[0]}"]
        titles = [f"The winner is {sides[0]}", f"The routed include {sides[0]}"]
    ours, theirs = grid
    table = sweep(game, grid, measures=measures, **options)[[ours, theirs, "measure", "mean", "low", "high"]]

    def chance(measure: str, own: int, other: int) -> Estimate:
        row = table[(table["measure"] == measure) & (table[ours] == own) & (table[theirs] == other)].iloc[0]
        return estimate(row, True)

    best, worst = (table[ours].max(), table[theirs].min()), (table[ours].min(), table[theirs].max())
    middle = table[theirs].median()
    edge = min(
        zip(table[ours], table[theirs], strict=True), key=lambda at: (abs(at[0] - at[1] - 1.1), abs(at[1] - middle))
    )
    verdict = (
        f"{titles[0]} {how_often(chance(measures[0], *best))} at Strength {best[0]} against {best[1]}, and "
        f"{chance(measures[0], *worst)} at {worst[0]} against {worst[1]}. At {edge[0]} against {edge[1]} it is "
        f"{chance(measures[0], *edge)}, and {clause(titles[-1])} {how_often(chance(measures[-1], *edge))}."
    )

    def draw(ax: Any) -> None:
        labels = {"xlabel": f"Strength: {sides[0]}", "ylabel": f"Strength: {sides[1]}"}
        panels = charts.panels(ax, len(measures), height=4)
        charts.resize(ax, 10, 2 * len(measures))
        for panel, measure, title in zip(panels, measures, titles, strict=True):
            rows = table[table["measure"] == measure]
            charts.heat_map(rows, ours, theirs, percent=True, key=False, ax=panel, title=title, **labels)

    return Finding(verdict, table, draw, percent=True)


def _two_factions(war: War, *asked: str | None) -> list[str]:
    find = Names("faction", war.board.names)
    named = [name and find(name, f"the map {war.world}") for name in asked]
    if named[0] and named[0] == named[1]:
        raise InputError(f"faction and rival are both {named[0]}. Name two different factions.")
    others = (name for name in war.board.names if name not in named)
    return [name or next(others) for name in named]


def _most(war: War, name: str) -> int:
    """The highest Strength that a faction can start with."""
    own = war.world.factions[war.board.names.index(name)].max_strength or war.strength_cap
    return min(own, war.world.land(name)) if war.world.nodes else own


def map_fairness(model: War, **options: Any) -> Finding:
    """Each faction's chance of winning, and whether those chances differ by more than luck."""
    war = war_for("map_fairness", model)
    result = run(war, **options)
    wins = {name: result.mean(f"wins.{name}") for name in war.board.names}
    undecided = opposite(result.mean("decided"))
    most, least = max(wins.values()), min(wins.values())
    # Wins exclude one another, and the widest of many gaps is wide by luck alone.
    error = sqrt((most + least - (most - least) ** 2) / result.trials) if result.trials else 0
    luck = NormalDist().inv_cdf(1 - 0.025 / comb(len(wins), 2)) * error
    if not most:
        verdict = f"No faction wins within {war.rounds} rounds: each one's chance is {most}."
    elif most - least <= luck + 1e-9:
        spread = f"cannot be told apart, lying between {least} and {most}" if result.trials else f"are all {most}"
        verdict = f"The map looks fair: the chances of winning {spread}."
    else:
        ahead, behind = foremost(wins), foremost(wins, lowest=True)
        verdict = f"The map is not even. Likeliest to win: {with_figures(ahead, wins)}."
        verdict += "" if set(ahead) & set(behind) else f" Least likely: {with_figures(behind, wins)}."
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
    import pandas as pd

    return pd.DataFrame({label: name} | cells(d.variant) | cells(d.change, "change") for name, d in found.items())


def _by(difference: Difference) -> str:
    return change_words(difference.change, difference.base.is_chance)


def wall_worth(
    model: War,
    node: str | None = None,
    heights: Sequence[int] = (1, 2, 4, 6),
    measure: str | None = None,
    **options: Any,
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
    effect = "moves" if highest.clear else "cannot be seen to move"
    verdict = (
        f"A defence of {walls[-1]:+} at {site.name} {effect} {what}: {_by(highest)}, from {highest.base} with none."
    )
    table = _changes("defence", found)
    named = table.assign(defence=[f"defence {wall:+}" for wall in walls])
    draw = _tornado(named, "defence", f"Walls at {site.name}", what, highest.base.is_chance)
    return Finding(verdict, table, draw, (), highest.base.is_chance)


def _tornado(table: pd.DataFrame, label: str, title: str, what: str, is_chance: bool) -> Any:
    words: dict[str, Any] = {"title": title, "xlabel": f"Change in {what}"}
    return lambda ax: charts.bars(as_figures(table, "change"), label, percent=is_chance, signed=True, ax=ax, **words)


def optional_rules(model: War, measure: str = "decided", **options: Any) -> Finding:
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
    steadier = {name: difference.change for name, difference in found.items() if difference.change.high < 0}
    verdict = f"Over {war.rounds} rounds {what} is {first.base}. "
    if steadier:
        best = foremost(steadier, lowest=True)
        verdict += f"It falls most with {listed(f'{name}, {_by(found[name])}' for name in best)}"
        verdict += ", which are too close to rank." if len(best) > 1 else "."
    else:
        verdict += "No optional rule can be seen to lower it."
    groups = {
        "Lower with": list(steadier),
        "Higher with": [name for name, difference in found.items() if difference.change.low > 0],
        "No clear change with": [name for name, difference in found.items() if not difference.clear],
    }
    notes = [f"{words}: {', '.join(names)}." for words, names in groups.items() if names]
    known = war.parameters()
    about = {typed({n: v}): (known[n].origin, setting_words(known[n], v)) for c in _OPTIONS for n, v in c.items()}
    about[typed(_NARROW_DICE)] = "ours", "Narrower dice for a Clash"
    origins, meanings = zip(*(about.get(name, ("ours", "A wall around every node")) for name in found), strict=True)
    table = _changes("rule", found).assign(origin=origins, meaning=meanings)
    draw = _tornado(table, "rule", "Which rules steady the map", what, first.base.is_chance)
    return Finding(verdict, table, draw, notes, first.base.is_chance)
