"""A War round by round, and how its factions fall."""

from collections.abc import Mapping
from typing import Any, Unpack

lazy import pandas as pd

from simkit import charts
from simkit.batch.options import RunOptions
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.errors import InputError
from simkit.games.factions import War
from simkit.model import Parameter
from simkit.model.turns import so_far
from simkit.present.finding import Finding
from simkit.present.wording import clause, listed
from simkit.stats.estimate import Estimate
from simkit.studies.factions.wars import factions_of, its_map, war_for
from simkit.views.cells import FIGURES, by_turn, table_of
from simkit.views.leaders import foremost, likeliest, with_figures

_CAUSES = {
    "routs.defending": "by an attack on them",
    "routs.attacking": "by their own attack",
    "routs.fleeing": "by fleeing their last land",
}


def _by_round(result: Result, label: str, measures: Mapping[str, str]) -> pd.DataFrame:
    return by_turn(result, label, measures)[[label, "round", *FIGURES]]


def _in_round(table: pd.DataFrame, number: int, is_chance: bool) -> dict[str, Estimate]:
    rows = table[table["round"] == number].itertuples(index=False)
    return {name: Estimate(mean, low, high, is_chance) for name, _, mean, low, high in rows}


def faction_survival(model: War, **options: Unpack[RunOptions]) -> Finding:
    """Each faction's chance of still standing, round by round."""
    war = war_for("faction_survival", model)
    result = run(war, **options)
    table = _by_round(result, "faction", {name: f"survives.{name}" for name in factions_of(war)})
    last, first_rout = _in_round(table, war.rounds, True), result.quantile("first_rout", 0.5)
    verdict = likeliest(f"stand after {war.rounds} rounds on {its_map(war)}", last)
    if first_rout < float("inf"):
        verdict += f" Half of all wars see a rout by round {first_rout}."
    words: dict[str, Any] = {"title": "Who is still standing", "xlabel": "Round", "ylabel": "Share of wars"}
    return Finding(
        verdict,
        table,
        lambda ax: charts.steps(table, "round", "faction", legend_title="", ax=ax, **words),
        war.remarks(),
        True,
        heading="chance of still standing",
    )


def strength_by_round(model: War, **options: Unpack[RunOptions]) -> Finding:
    """Each faction's mean Strength round by round. The routed count as 0, and a war that has ended stays as it was."""
    war = war_for("strength_by_round", model)
    table = _by_round(run(war, **options), "faction", {name: f"strength.{name}" for name in factions_of(war)})
    last = _in_round(table, war.rounds, False)
    first = _in_round(table, so_far(war).turns, False)
    moves = [f"{name} from {first[name].value:g} to {last[name]}" for name in factions_of(war)]
    verdict = (
        f"On {its_map(war)}, over {war.rounds} rounds, mean Strength goes: {listed(moves)}. The routed count as 0."
    )
    words: dict[str, Any] = {"title": "Strength by round", "xlabel": "Round", "ylabel": "Mean Strength (routed: 0)"}

    def draw(ax: Any) -> None:
        charts.lines(table, "round", "faction", legend_title="", ax=ax, **words).set_ylim(bottom=0)

    return Finding(verdict, table, draw, war.remarks(), heading="mean Strength")


def off_screen(model: War, after: int | None = None, **options: Unpack[RunOptions]) -> Finding:
    """The chance that something has happened by each round. The verdict is on round `after`: by default the fifth."""
    war = war_for("off_screen", model)
    after = (
        min(so_far(war).turns + 5, war.rounds)
        if after is None
        else Parameter(0, low=0).declared("after", int).checked(after)
    )
    if after > war.rounds:
        raise InputError(f"after={after} is past the war's last round. Set rounds={after} too.")
    if after < so_far(war).turns:
        raise InputError(f"after={after} is a round that the campaign has played. Name a later one.")
    events = {
        "a fight or a flight": "fights > 0 or flights > 0",
        **({"a node has changed hands": "changes > 0"} if war.world.nodes else {}),
        "a faction is routed": "routs > 0",
        "one faction is left": "decided",
    }
    table = _by_round(run(war, **options), "event", events)
    said = [f"{event} {chance}" for event, chance in _in_round(table, after, True).items()]
    verdict = f"On {its_map(war)}, the chances by round {after}: {'; '.join(said)}."
    words: dict[str, Any] = {"title": "What has happened off screen", "xlabel": "Round", "ylabel": "Share of wars"}

    def draw(ax: Any) -> None:
        charts.steps(table, "round", "event", legend_title="", ax=ax, **words)
        charts.mark(ax, f"round {after}", x=after)
        ax.set_ylim(top=1.07 * ax.get_ylim()[1])  # room for that label

    return Finding(verdict, table, draw, war.remarks(), True, heading="chance by that round")


def rout_causes(model: War, **options: Unpack[RunOptions]) -> Finding:
    """How factions come to be routed: under attack, by their own attack, or in flight."""
    war = war_for("rout_causes", model)
    result = run(war, **options)
    causes = {words: result.mean(name) for name, words in _CAUSES.items()}
    table, routs = table_of("routed", causes), result.mean("routs")
    verdict = f"On {its_map(war)}, a war of up to {war.rounds} rounds routs {routs} factions on average"
    verdict += f", most often {with_figures(foremost(causes), causes)}." if routs > 0 else "."
    notes = list(war.remarks())
    if war.world.nodes:
        notes.append(f"The chance that {clause(result.measures['split'].help)} is {result.mean('split')}.")
    words: dict[str, Any] = {"title": "How factions are routed", "xlabel": "Routs per war"}
    return Finding(
        verdict, table, lambda ax: charts.bars(table, "routed", ax=ax, **words), notes, heading="routs per war"
    )
