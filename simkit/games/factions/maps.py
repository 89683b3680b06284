"""A map: the factions, and the nodes that they hold."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from hashlib import blake2b
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from simkit.errors import InputError, unknown
from simkit.files import read_toml
from simkit.games.factions.reading import Faction, Node, read_tables
from simkit.games.factions.values import keyed
from simkit.model.names import folded

_FOLDER = Path(__file__).with_name("bundled")
BUNDLED = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


@dataclass(frozen=True, init=False, repr=False)
class Map:
    """`Map(factions, nodes, grid)` takes the tables of a map file as dicts; `Map.load` reads a file or a bundled map.

    Factions and nodes are kept in order of name, so maps that differ only in their order are equal.
    """

    factions: tuple[Faction, ...]
    nodes: tuple[Node, ...]
    shape: str = field(compare=False)
    """"hex", "flat hex" or "square" for a grid, else empty."""
    name: str = field(compare=False)
    _is_named: bool = field(compare=False)

    def __init__(
        self,
        factions: Mapping[str, Any],
        nodes: Mapping[str, Any] | None = None,
        grid: Mapping[str, Any] | None = None,
        name: str = "",
    ) -> None:
        try:
            sides, land, shape = read_tables(factions, {} if nodes is None else nodes, grid)
        except InputError as error:
            raise InputError(f"{name or 'The map'}: {error}") from None
        vars(self)["_is_named"] = bool(name)
        name = name or f"map-{blake2b(repr((sides, land)).encode(), digest_size=4).hexdigest()}"
        vars(self).update(factions=sides, nodes=land, shape=shape, name=name)

    @classmethod
    def load(cls, source: Map | str | PathLike[str] | Mapping[str, Any]) -> Map:
        """The map in a TOML file or a dict, or the bundled one of this name."""
        if isinstance(source, Map):
            return source
        if isinstance(source, Mapping):
            return _from_tables(source, "")
        if not isinstance(source, str | PathLike):
            raise InputError(f"map needs a TOML file, a Map, or one of {', '.join(BUNDLED)}; not {source!r:.60}.")
        path = fspath(source)
        if isinstance(source, str) and (name := folded(source).replace("_", "-").replace(" ", "-")) in BUNDLED:
            return _bundled(name)
        if Path(path).stem == path and not Path(path).exists():
            raise InputError(f"{unknown('map', path, BUNDLED)} For a map of your own, give its file: map={path}.toml")
        return _from_tables(read_toml(path, "map"), path)

    def tables(self) -> dict[str, dict[str, dict[str, Any]]]:
        """The factions and nodes as fresh dicts, to edit and pass back: `Map(**tables)`."""
        return {
            "factions": {faction.name: _entry(faction) for faction in self.factions},
            "nodes": {node.name: _entry(node) for node in self.nodes},
        }

    def land(self, faction: str) -> int:
        """The resources that a faction starts with."""
        return sum(node.resources for node in self.nodes if node.owner == faction)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return repr(self.name) if self._is_named else f"Map(**{self.tables()!r})"


def _entry(thing: Faction | Node) -> dict[str, Any]:
    values = {key: value for key, value in asdict(thing).items() if key != "name" and value is not None}
    return {
        key: dict(value) if key in ("bonds", "stances", "defences") else list(value) if key == "links" else value
        for key, value in values.items()
    }


def _from_tables(tables: Mapping[str, Any], name: str) -> Map:
    tables = keyed(tables, name or "the map", ("factions", "nodes", "grid"), "[factions.Bandits].")
    return Map(**{"factions": {}, **tables}, name=name)


@cache
def _bundled(name: str) -> Map:
    return _from_tables(read_toml(_FOLDER / f"{name}.toml", "map"), name)
