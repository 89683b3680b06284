"""The values of a map as dotted parameters, such as `factions.Bandits.strength` or `nodes.Gate.defences.Camp`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from simkit.errors import InputError
from simkit.games.factions.maps import Map
from simkit.games.factions.reading import listed
from simkit.games.factions.values import MONSTER_KEYS, NEUTRAL, declared
from simkit.model import Parameter, param
from simkit.model.names import Names, folded


class Slot(NamedTuple):
    """Where a value stands in a map's tables. `other` is the key within its bonds, stances or defences."""

    table: str
    name: str
    key: str
    other: str = ""

    @property
    def path(self) -> str:
        return ".".join(filter(None, self))


def slots(world: Map) -> Iterator[Slot]:
    """Every value that this map has or could have."""
    for faction in world.factions:
        for key in ("strength", "max_strength", "capital", *MONSTER_KEYS):
            yield Slot("factions", faction.name, key)
        for key in ("bonds", "stances"):
            yield from (Slot("factions", faction.name, key, o.name) for o in world.factions if o is not faction)
    for node in world.nodes:
        yield from (Slot("nodes", node.name, key) for key in ("resources", "owner", "links", "defence"))
        yield from (Slot("nodes", node.name, "defences", other) for other in node.links)


def located(world: Map, paths: Mapping[str, Any]) -> dict[str, Slot]:
    """The slot that each dotted name means. Whole names are matched, as a faction's or node's may hold dots."""
    known = {slot.path: slot for slot in slots(world)}
    spellings = {path.replace(".defence", ".defense").replace(".armour", ".armor"): s for path, s in known.items()}
    loose = {folded(path): slot for path, slot in (spellings | known).items()}
    for path in paths:
        if folded(path) not in loose and (inside := [p for p in known if folded(p).startswith(folded(path) + ".")]):
            raise InputError(f"{path} is a table. Set a value inside it, such as {inside[0]}.")
    find = Names("parameter", known)
    return {path: loose.get(folded(path)) or known[find(path, f"the map {world}")] for path in paths}


def changed(world: Map, values: Mapping[str, Any]) -> Map:
    """The map with these dotted values in place of its own."""
    if relinked := {path: value for path, value in values.items() if folded(path).endswith(".links")}:
        world = _rebuilt(world, relinked)  # first, so that a new side can be given a defence
    rest = {path: value for path, value in values.items() if path not in relinked}
    return _rebuilt(world, rest) if rest else world


def _rebuilt(world: Map, values: Mapping[str, Any]) -> Map:
    tables, places = world.tables(), located(world, values)
    if len(set(places.values())) < len(places):
        raise InputError(f"Two of {', '.join(places)} name the same value. Spell it one way.")
    # What a map states on both sides is cleared first, so that the new value does not meet the old.
    for table, name, key, other in places.values():
        entry = tables[table][name]
        if key == "bonds":
            tables[table][other][key].pop(name, None)
        elif key == "defence":
            entry["defences"] = {}
        elif key == "links":
            for neighbour in entry["links"]:
                tables[table][neighbour]["links"].remove(name)
            entry["links"] = []
    for path, (table, name, key, other) in places.items():
        entry = tables[table][name]
        (entry[key] if other else entry)[other or key] = values[path]
    if any(slot.key == "links" for slot in places.values()):
        _drop_defences_of_lost_sides(tables["nodes"])
    rebuilt = Map(**tables, name=world.name)
    vars(rebuilt).update(shape=world.shape, _is_named=world._is_named)
    return rebuilt


def _drop_defences_of_lost_sides(nodes: dict[str, dict[str, Any]]) -> None:
    links = {(folded(name), folded(other)) for name, entry in nodes.items() for other in listed(entry["links"], name)}
    links |= {(other, name) for name, other in links}
    for name, entry in nodes.items():
        entry["defences"] = {side: n for side, n in entry["defences"].items() if (folded(name), folded(side)) in links}


def parameter(world: Map, slot: Slot, value: Any) -> Parameter:
    """The declaration of one slot, with `value` as its default."""
    if slot.key in ("owner", "capital"):
        owners = [*(faction.name for faction in world.factions), NEUTRAL]
        choices = tuple(owners if slot.key == "owner" else (node.name for node in world.nodes))
        plain = param(value, f"The {slot.key} of {slot.name}").declared(slot.path, str)
        return replace(plain, kind="choice", choices=choices, label=f"{slot.key} of {slot.name}")
    if slot.key == "links":
        return param(value, f"The nodes linked to {slot.name}").declared(slot.path, tuple[str, ...])
    found = declared("defences" if slot.key == "defence" else slot.key, slot.path)
    toward = {
        "bonds": "Bond of {} with {}",
        "stances": "stance of {} toward {}",
        "defences": "defence of {} against {}",
    }
    words = toward.get(slot.key, slot.key.replace("_", " ").replace("strength", "Strength") + " of {}")
    label = words.format(slot.name, slot.other)
    if slot.key == "strength" and world.nodes:
        found = replace(found, usual=(2, max(2, min(12, world.land(slot.name)))))
    return replace(found, default=value, label=label, help=f"{found.help} ({label})")
