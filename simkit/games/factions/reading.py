"""From the tables of a map file to checked factions and nodes, in order of name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any

from simkit.errors import InputError
from simkit.games.factions.grids import grid_nodes
from simkit.games.factions.values import (
    MONSTER_KEYS,
    MOST_FACTIONS,
    MOST_LINKS,
    MOST_NODES,
    NEUTRAL,
    declared,
    keyed,
    owner_of,
)
from simkit.model.names import Names, folded, named

Pairs = tuple[tuple[str, int], ...]
FACTION_KEYS = ("strength", "max_strength", "bonds", "stances", "capital", *MONSTER_KEYS)
NODE_KEYS = ("owner", "resources", "links", "defence", "defences", "at")
_FACTION = "[factions.Bandits], with strength = 8 on the next line."
_NODE = '[nodes.Gate], with owner = "Bandits" and resources = 4 on the next lines.'


@dataclass(frozen=True)
class Faction:
    """A faction as the war begins. Each Bond is listed on both sides. None leaves a value to the rules."""

    name: str
    strength: int
    bonds: Pairs = ()
    stances: Pairs = ()
    max_strength: int | None = None
    capital: str | None = None
    hit_dice: int | None = None
    armour: int | None = None
    damage: str | None = None
    exchanges: int | None = None


@dataclass(frozen=True)
class Node:
    """A place. No `owner` makes it neutral ground. Each link is listed on both sides; `at` is where it is drawn."""

    name: str
    owner: str | None
    resources: int
    links: tuple[str, ...]
    defences: Pairs
    at: tuple[float, float] | None


def read_tables(factions: Any, nodes: Any, grid: Any) -> tuple[tuple[Faction, ...], tuple[Node, ...], str]:
    """The factions, the nodes and the grid's shape. Entries of `nodes` add to the grid's cells, or amend them."""
    factions, nodes = named(factions, "factions", _FACTION), named(nodes, "nodes", _NODE)
    if not 2 <= len(factions) <= MOST_FACTIONS:
        raise InputError(
            f"factions lists {len(factions)}, and a war needs 2 to {MOST_FACTIONS}. Each is like {_FACTION}"
        )
    if reserved := [name for name in factions if folded(name) in (NEUTRAL, "none")]:
        raise InputError(f"factions.{reserved[0]}: that word marks a node with no owner. Rename the faction.")
    if len(nodes) > MOST_NODES:
        raise InputError(f"nodes lists {len(nodes):,}, and the limit is {MOST_NODES:,}. Merge some.")
    find_owner = Names("owner", [*factions, NEUTRAL])
    shape, cells = ("", {}) if grid is None else grid_nodes(grid, find_owner)
    merged = dict(cells)
    for name, entry in nodes.items():
        name = name.upper() if name.upper() in cells else name
        cell, entry = cells.get(name, {}), keyed(entry, f"nodes.{name}", NODE_KEYS, _NODE)
        merged[name] = cell | entry | {"links": [*cell.get("links", ()), *listed(entry.get("links", ()), name)]}
    if len(merged) > MOST_NODES:
        raise InputError(f"nodes and grid hold {len(merged):,} nodes, and the limit is {MOST_NODES:,}. Merge some.")
    land = _nodes(named(merged, "nodes", _NODE), find_owner)
    sides = _factions(factions, Names("node", merged))
    for faction in sides:
        _check_support(faction, land)
    return sides, land, shape


def listed(links: Any, name: str) -> list[Any]:
    """A node's links, of which a lone one needs no brackets."""
    if isinstance(links, str | int):
        return [links]
    if not isinstance(links, list | tuple | set):
        raise InputError(f'nodes.{name}.links needs a list of nodes, such as ["Camp", "Well"], not {links!r:.60}.')
    return list(links)


def _required(entry: Mapping[str, Any], key: str, path: str) -> Any:
    if key not in entry:
        raise InputError(f"{path}.{key} is missing. Add a line such as {key} = 3.")
    return declared(key, f"{path}.{key}").checked(entry[key])


def _by_name(entry: Mapping[str, Any], key: str, path: str, find: Callable[[Any, str], str]) -> dict[str, int]:
    path = f"{path}.{key}"
    given = named(entry.get(key, {}), path, f'{key} = {{ "Some Name" = 3 }}.')
    return {find(name, path): declared(key, f"{path}.{name}").checked(value) for name, value in given.items()}


def _in_order(values: Mapping[str, int]) -> Pairs:
    return tuple((name, values[name]) for name in sorted(values, key=folded))


def _factions(entries: Mapping[str, Any], find_node: Names) -> tuple[Faction, ...]:
    find = Names("faction", entries)
    bonds: dict[str, dict[str, int]] = {name: {} for name in entries}
    values: dict[str, dict[str, Any]] = {}
    for name, entry in entries.items():
        path = f"factions.{name}"
        entry = keyed(entry, path, FACTION_KEYS, _FACTION)
        ties = {key: _by_name(entry, key, path, find) for key in ("bonds", "stances")}
        if own := [key for key in ties if name in ties[key]]:
            raise InputError(f"{path}.{own[0]} names {name} itself. Remove that entry.")
        for other, bond in ties["bonds"].items():
            if bonds[name].setdefault(other, bond) != bond:
                raise InputError(
                    f"{path}.bonds.{other} is {bond}, but factions.{other}.bonds.{name} is {bonds[name][other]}. "
                    "A pair has one Bond: keep one, or write stances = {...} and run with stances=true."
                )
            bonds[other][name] = bond
        numbers = ["strength", *(key for key in ("max_strength", *MONSTER_KEYS) if key in entry)]
        values[name] = {key: _required(entry, key, path) for key in numbers} | {"stances": _in_order(ties["stances"])}
        if "capital" in entry:
            values[name]["capital"] = find_node(entry["capital"], f"{path}.capital")
    return tuple(Faction(name, bonds=_in_order(bonds[name]), **values[name]) for name in entries)


def _nodes(entries: Mapping[str, Mapping[str, Any]], find_owner: Names) -> tuple[Node, ...]:
    find = Names("node", entries)
    if sum(len(entry["links"]) for entry in entries.values()) > 2 * MOST_LINKS:
        raise InputError(f"nodes has over {MOST_LINKS:,} links, which is the limit. Link only nodes that touch.")
    links: dict[str, set[str]] = {name: set() for name in entries}
    for name, entry in entries.items():
        for other in (find(typed, f"nodes.{name}.links") for typed in entry["links"]):
            if other == name:
                raise InputError(f"nodes.{name}.links names {name} itself. Remove that link.")
            links[name].add(other)
            links[other].add(name)
    nodes = []
    for name, entry in entries.items():
        path = f"nodes.{name}"
        defences = _by_name(entry, "defences", path, find)
        if apart := sorted(defences.keys() - links[name]):
            raise InputError(f"{path}.defences faces {apart[0]}, which is not linked to it. Link them, or remove it.")
        if "defence" in entry:
            defences = (
                dict.fromkeys(links[name], declared("defences", f"{path}.defence").checked(entry["defence"])) | defences
            )
        nodes.append(
            Node(
                name,
                owner_of(entry, path, find_owner),
                _required(entry, "resources", path),
                tuple(sorted(links[name], key=folded)),
                _in_order({side: defence for side, defence in defences.items() if defence}),
                _place(entry.get("at"), path),
            )
        )
    return tuple(nodes)


def _place(at: Any, path: str) -> tuple[float, float] | None:
    match at:
        case None:
            return None
        case [int() | float() as x, int() | float() as y] if abs(x) + abs(y) < 1e9 and isfinite(x + y):
            return float(x), float(y)
    raise InputError(f"{path}.at needs two numbers, across and up, such as at = [2, 0.5], not {at!r:.60}.")


def _check_support(faction: Faction, nodes: tuple[Node, ...]) -> None:
    problem = f"factions.{faction.name}.strength is {faction.strength}"
    land = sum(node.resources for node in nodes if node.owner == faction.name)
    if nodes and faction.strength > land:
        raise InputError(f"{problem}, but its nodes' resources add up to {land}. Lower it, or give it more resources.")
    if faction.max_strength is not None and faction.strength > faction.max_strength:
        raise InputError(f"{problem}, above its max_strength of {faction.max_strength}. Lower it, or raise that.")
