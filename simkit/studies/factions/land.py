"""A War on its map: who ends up where, what is fought over, and one war's story."""

from collections.abc import Mapping
from typing import Any, Unpack

lazy import pandas as pd

from simkit import charts
from simkit.batch.bins import share_of
from simkit.batch.options import Options, RunOptions
from simkit.batch.single import narrate, run
from simkit.games.factions import War
from simkit.games.factions.values import NEUTRAL
from simkit.model import Measure
from simkit.model.turns import so_far
from simkit.present.finding import Finding
from simkit.present.wording import listed
from simkit.studies.factions.charts import ownership_map, timeline
from simkit.studies.factions.wars import factions_of, its_map, owners_of, war_for
from simkit.views.cells import FIGURES, cells, table_of
from simkit.views.leaders import foremost, likeliest, with_figures

_MOST_BARS = 30


class _WithOwners(War):
    """The same trials, measured by who holds each node."""

    def measures(self) -> Mapping[str, Measure]:
        def holder(index: int) -> Measure:
            return Measure("The node's owner", lambda s: s.owner[index])

        return {f"owner.{node.name}": holder(index) for index, node in enumerate(self.world.nodes)}


def map_odds(model: War, **options: Unpack[RunOptions]) -> Finding:
    """The map, with each node's chance of ending in each faction's hands."""
    war = war_for("map_odds", model, needs_nodes=True)
    measured = type(type(war).__name__, (_WithOwners, type(war)), {}) if type(war) is not War else _WithOwners
    result, owners = run(measured(**war.given()), **options), owners_of(war)
    rows, kept = [], {}
    for node in war.world.nodes:
        chances = result.chances(f"owner.{node.name}")
        for number, owner in enumerate(owners[: len(owners) - (not war.board.has_neutral)]):
            chance = chances[number] if number in chances else share_of(result, 0)
            rows.append({"node": node.name, "began": node.owner or NEUTRAL, "ends": owner} | cells(chance))
            if owner == node.owner:
                kept[node.name] = chance
    verdict = likeliest(f"be with its first owner after {war.rounds} rounds on {its_map(war)}", kept)
    table, title = pd.DataFrame(rows), f"Who holds each node when the war ends, or after {war.rounds} rounds"
    world = war.world
    drawing: dict[str, Any] = {
        "links": [(node.name, other) for node in world.nodes for other in node.links if node.name < other],
        "walls": {(node.name, side): wall for node in world.nodes for side, wall in node.defences},
        "at": {node.name: node.at for node in world.nodes if node.at},
        "shape": world.shape,
    }
    return Finding(
        verdict,
        table,
        lambda ax: ownership_map(table, ax=ax, title=title, **drawing),
        war.remarks(),
        True,
        heading="chance of holding it at the end",
    )


def contested_nodes(model: War, **options: Unpack[RunOptions]) -> Finding:
    """How often each node changes hands."""
    war = war_for("contested_nodes", model, needs_nodes=True)
    result = run(war, **options)
    changes = {node.name: result.mean(f"changes.{node.name}") for node in war.world.nodes}
    table = table_of("node", dict(sorted(changes.items(), key=lambda item: -round(item[1].value, 10))))
    verdict = f"On {its_map(war)}, nodes change hands {result.mean('changes')} times in up to {war.rounds} rounds"
    verdict += f"; most often {with_figures(foremost(changes), changes)}." if any(changes.values()) else "."
    title = "How often each node changes hands" + (f": the first {_MOST_BARS}" if len(table) > _MOST_BARS else "")

    def draw(ax: Any) -> None:
        charts.bars(table.head(_MOST_BARS), "node", ax=ax, title=title, xlabel="Times per war")

    return Finding(verdict, table, draw, war.remarks(), heading="changes of hands per war")


def war_timeline(model: War, trial: int = 0, **options: Unpack[RunOptions]) -> Finding:
    """One war, the same that `narrate` tells: who holds each node after each round, and at what Strength."""
    war = war_for("war_timeline", model)
    story, factions = narrate(war, Options.of(**options).seed, trial), factions_of(war)
    states, owners = [turn.state for turn in story.turns], owners_of(war)
    first = so_far(war).turns
    held = {node.name: [owners[state["owner"][i]] for state in states] for i, node in enumerate(war.world.nodes)}
    held = dict(sorted(held.items(), key=lambda item: (owners.index(item[1][0]), item[0])))
    rows = [
        {
            "round": first + number,
            "faction": name,
            "holds": ", ".join(node for node in held if held[node][number] == name),
        }
        | dict.fromkeys(FIGURES, strength)
        for number, state in enumerate(states)
        for name, strength in zip(factions, state["strength"], strict=True)
    ]
    table = pd.DataFrame(rows)
    falls = table[table["mean"] == 0].drop_duplicates("faction").query(f"round > {first}")
    routs = [f"{name} in round {number}" for number, name in zip(falls["round"], falls["faction"], strict=True)]
    winner = next((name for name in factions if story.measures[f"wins.{name}"]), None)
    ending = f"the winner is {winner}, after {first + len(states) - 1} rounds" if winner else "the war is undecided"
    if story.measures["stalemate"] and not war.has_house_rules:
        ending += ", in a stalemate"
    verdict = f"On {its_map(war)}, in trial {trial}, {ending}. " + (
        f"Routed: {listed(routs)}." if routs else f"Nobody {'more ' * (table['mean'] == 0).any().item()}is routed."
    )
    return Finding(
        verdict, table, lambda ax: timeline(table, held, ax=ax, title=f"One war: trial {trial}"), heading="Strength"
    )
