"""How a Clash or a War turns on both sides' Strength."""

from collections.abc import Sequence
from typing import Any, Unpack

from simkit import charts
from simkit.batch.options import RunOptions
from simkit.batch.sweep import sweep
from simkit.errors import InputError
from simkit.games.factions import Clash, War
from simkit.model.names import Names
from simkit.present.finding import Finding
from simkit.present.wording import clause, how_often
from simkit.stats.estimate import Estimate
from simkit.studies.factions.wars import factions_of, its_map
from simkit.views.cells import estimate
from simkit.views.inputs import model_for
from simkit.views.scope import changes


def strength_grid(
    model: Clash | War,
    strengths: Sequence[int] | None = None,
    faction: str | None = None,
    rival: str | None = None,
    **options: Unpack[RunOptions],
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
    if isinstance(game, War):
        lead = f"On {its_map(game, *grid)}, over {game.rounds} rounds of {sides[0]} against {sides[1]}"
    else:
        lead = f"Rolling {game.combat_dice}{changes(game, 'combat_dice', *grid)}"
    words = dict(zip([*measures, *grid], [*titles, *(f"Strength: {side}" for side in sides)], strict=True))

    def draw(ax: Any) -> None:
        labels = {"xlabel": words[ours], "ylabel": words[theirs]}
        panels = charts.panels(ax, len(measures), height=4)
        charts.resize(ax, 10, 2 * len(measures))
        for panel, measure, title in zip(panels, measures, titles, strict=True):
            rows = table[table["measure"] == measure]
            charts.heat_map(rows, ours, theirs, percent=True, key=False, ax=panel, title=title, **labels)

    return Finding(f"{lead}, {clause(verdict)}.", table, draw, percent=True, words=words)


def _two_factions(war: War, *asked: str | None) -> list[str]:
    find = Names("faction", factions_of(war))
    named = [name and find(name, f"the map {war.world}") for name in asked]
    if named[0] and named[0] == named[1]:
        raise InputError(f"faction and rival are both {named[0]}. Name two different factions.")
    others = (name for name in factions_of(war) if name not in named)
    return [name or next(others) for name in named]


def _most(war: War, name: str) -> int:
    """The highest Strength that a faction can start with."""
    own = war.world.factions[factions_of(war).index(name)].max_strength or war.strength_cap
    return min(own, war.world.land(name)) if war.world.nodes else own
