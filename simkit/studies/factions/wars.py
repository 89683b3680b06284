"""The War that a view is given."""

from typing import Any

from simkit.errors import InputError
from simkit.games.factions import War
from simkit.model.turns import starting_state
from simkit.views.inputs import model_for
from simkit.views.scope import changes


def war_for(view: str, model: Any, needs_nodes: bool = False) -> War:
    war = model_for(view, model, War)
    if needs_nodes and not war.world.nodes:
        raise InputError(f"{view} needs nodes, and the map {war.world} has none. Use a map with territory.")
    return war


def factions_of(war: War) -> list[str]:
    return [faction.name for faction in war.world.factions]


def owners_of(war: War) -> list[str]:
    """By number. The players are among them only where a campaign gives them a node."""
    owners = list(war.field_words()["owner"].values)
    return owners if war.world.nodes and len(owners) - 1 in starting_state(war).owner else owners[:-1]


def its_map(war: War, *said: str) -> str:
    """For a verdict, since most of a War's figures turn on its map and on the rules that were changed."""
    return f"the map {war.world}{changes(war, 'map', 'rounds', *said)}"
