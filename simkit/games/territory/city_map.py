"""A city's file: its Cadres and territories, and their values under dotted names such as `territories.Docks.lv`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from simkit.errors import InputError, unknown
from simkit.files import read_toml
from simkit.games.territory.bonuses import Territory
from simkit.games.territory.cadre import Cadre, rolled_param, roster_param
from simkit.games.territory.settings import MOST_MONTHS, clout_param, coins_param, lv_param, pool_param
from simkit.model import Parameter, param
from simkit.model.names import Names, folded, keyed, named

NOBODY = "nobody"
MOST = {"cadres": 12, "territories": 60}
_FOLDER = Path(__file__).with_name("bundled")
BUNDLED = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))
_UNHELD = (NOBODY, "none", "neutral", "unclaimed", "")
_PURSE = ("pool", "clout", "coins")
_EXAMPLES = {
    "cadres": "[cadres.Rooks], with pool = 6 on the next line.",
    "territories": "[territories.Docks], with lv = 15 on the next line.",
}
_SPELLINGS = {"owner": "holder", "location_value": "lv", "speciality": "specialty", "cost_reduction": "merits"}
_VALUES: dict[str, dict[str, tuple[Parameter, Any]]] = {
    "cadres": {
        "pool": (pool_param("The Cadre's", 1, "pool"), int),
        "clout": (clout_param("The Cadre's", "Clout"), int),
        "coins": (coins_param("The Cadre's", "Coins"), int),
        "roster": (roster_param("the Cadre's"), Cadre | None),
        "attribute": (rolled_param("the", "attribute"), str | None),
        "skill": (rolled_param("the", "skill"), str | None),
    },
    "territories": {
        "lv": (lv_param(10), int),
        "holder": (param(NOBODY, "The Cadre that holds it at the start"), str),
        "months_held": (param(0, "Months that it has been held", 0, MOST_MONTHS, usual=(0, 12), origin="text"), int),
        "unique_bonus": (param("", "Its unique bonus", origin="text"), str),
        "merits": (param((), "The three Merits that refund a beat", origin="text"), tuple[str, ...]),
        "specialty": (param("", "Its specialty", origin="text"), str),
        "superiority": (param(2, "Dice that Superiority adds", 0, 100, origin="text"), int),
    },
}


class Slot(NamedTuple):
    """Where a value stands in the file."""

    table: str
    name: str
    key: str

    def __str__(self) -> str:
        return ".".join(self)

    @property
    def parameter(self) -> Parameter:
        plain, kind = _VALUES[self.table][self.key]
        label = f"{plain.label or self.key.replace('_', ' ')} of {self.name}"
        return replace(plain, label=label, help=f"{plain.help} ({self.name})").declared(str(self), kind)


@dataclass(frozen=True)
class Contender:
    """A Cadre, as far as territory goes."""

    name: str
    pool: int
    clout: int = 0
    coins: int = 0

    @property
    def purse(self) -> tuple[int, int, int]:
        return self.pool, self.clout, self.coins


@dataclass(frozen=True)
class Holding(Territory):
    """A territory, and who holds it at the start."""

    holder: str = NOBODY
    months_held: int = 0


@dataclass(frozen=True, repr=False)
class CityMap:
    """Cadres and territories are kept in order of name, so their order in the file never changes the odds."""

    cadres: tuple[Contender, ...]
    territories: tuple[Holding, ...]
    written: dict[str, dict[str, dict[str, Any]]] = field(hash=False)
    source: str = field(compare=False)

    @classmethod
    def load(cls, source: Any) -> CityMap:
        """The city in a TOML file or a dict, or the bundled one of this name."""
        if isinstance(source, CityMap):
            return source
        if isinstance(source, Mapping):
            return cls._of(source, "", Path())
        if not isinstance(source, str | PathLike):
            raise InputError(f"city needs a TOML file or one of: {', '.join(BUNDLED)}; not {source!r:.60}.")
        path = fspath(source)
        if isinstance(source, str) and folded(source) in BUNDLED:
            return cls._of(read_toml(_FOLDER / f"{folded(source)}.toml", "city"), folded(source), _FOLDER)
        if Path(path).stem == path and not Path(path).exists():
            raise InputError(
                f"{unknown('city', path, BUNDLED)} For a city of your own, give its file: city={path}.toml"
            )
        return cls._of(read_toml(path, "city"), path, Path(path).parent)

    @classmethod
    def _of(cls, tables: Mapping[str, Any], source: str, folder: Path) -> CityMap:
        try:
            tables = keyed(tables, "the city", MOST, _EXAMPLES["cadres"])
            written = {table: _entries(table, tables.get(table, {}), folder) for table in MOST}
            if reserved := [name for name in written["cadres"] if folded(name) in _UNHELD]:
                raise InputError(f"cadres.{reserved[0]}: that word marks a territory with no holder. Rename the Cadre.")
            cadres = tuple(_contender(name, entry) for name, entry in written["cadres"].items())
            find = Names("holder", [*written["cadres"], NOBODY])
            places = tuple(_holding(name, entry, find) for name, entry in written["territories"].items())
        except InputError as error:
            raise InputError(f"{source or 'The city'}: {error}") from None
        return cls(cadres, places, written, source)

    @cached_property
    def slots(self) -> dict[str, Slot]:
        found = (
            Slot(table, name, key) for table, names in self.written.items() for name in names for key in _VALUES[table]
        )
        return {str(slot): slot for slot in found}

    def slot(self, path: str) -> Slot:
        """What a dotted name means. Whole names are matched, since a Cadre's or a territory's may hold dots."""
        if path in self.slots:
            return self.slots[path]
        if inside := [known for known in self.slots if folded(known).startswith(folded(path) + ".")]:
            raise InputError(f"{path} is a table. Set a value inside it, such as {inside[0]}.")
        return self.slots[Names("parameter", self.slots)(path, f"the city {self}")]

    def value(self, slot: Slot) -> Any:
        thing = next(thing for thing in getattr(self, slot.table) if thing.name == slot.name)
        written = self.written[slot.table][slot.name].get(slot.key, _VALUES[slot.table][slot.key][0].default)
        return getattr(thing, slot.key, written)

    def changed(self, values: Mapping[str, Any]) -> CityMap:
        """The city with these dotted values in place of its own."""
        changes = {self.slot(path): value for path, value in values.items()}
        if len(changes) < len(values):
            raise InputError(f"Two of {', '.join(values)} name the same value. Spell it one way.")
        tables = {table: {name: dict(entry) for name, entry in names.items()} for table, names in self.written.items()}
        for (table, name, key), value in changes.items():
            outdated = _PURSE if key == "roster" else ("months_held",) * (key == "holder" and folded(value) in _UNHELD)
            tables[table][name] = {old: kept for old, kept in tables[table][name].items() if old not in outdated}
        for (table, name, key), value in changes.items():
            tables[table][name][key] = value
        return self._of(tables, self.source, Path()) if changes else self

    def __str__(self) -> str:
        return self.source or f"of {', '.join(cadre.name for cadre in self.cadres)}"

    def __repr__(self) -> str:
        return repr(self.source or self.written)


def _entries(table: str, given: Any, folder: Path) -> dict[str, dict[str, Any]]:
    """One table of the file, with each value checked and each roster read."""
    entries = named(given, table, _EXAMPLES[table])
    if not 1 <= len(entries) <= MOST[table]:
        raise InputError(
            f"{table} lists {len(entries):,}, and a city has 1 to {MOST[table]}. Each is like {_EXAMPLES[table]}"
        )
    for name, typed in entries.items():
        entry = keyed(typed, f"{table}.{name}", _VALUES[table], _EXAMPLES[table], _SPELLINGS)
        if isinstance(roster := entry.get("roster"), str) and folded(roster) != "none":
            entry["roster"] = folder / Path(roster.replace("\\", "/")).expanduser()
        entries[name] = {key: Slot(table, name, key).parameter.checked(value) for key, value in entry.items()}
    return entries


def _contender(name: str, entry: Mapping[str, Any]) -> Contender:
    """A roster gives whichever of pool, Clout and Coins are not written beside it."""
    purse = {key: entry[key] for key in _PURSE if key in entry}
    if roster := entry.get("roster"):
        cadre = roster.rolling(entry.get("attribute"), entry.get("skill"))
        if "pool" not in purse and (request := cadre.members[0].what_to_name(f"cadres.{name}.")):
            raise InputError(f"{cadre}: {request}")
        for key in _PURSE:
            purse[key] = Slot("cadres", name, key).parameter.checked(
                purse[key] if key in purse else getattr(cadre, key)
            )
    elif entry.get("attribute") or entry.get("skill"):
        raise InputError(f"cadres.{name} names a column to roll, but no roster. Give it a roster, or a pool instead.")
    if "pool" not in purse:
        raise InputError(f'cadres.{name}.pool is missing. Add a line such as pool = 6, or roster = "members.csv".')
    return Contender(name, **purse)


def _holding(name: str, entry: Mapping[str, Any], find: Names) -> Holding:
    path, typed = f"territories.{name}", entry.get("holder", NOBODY)
    if "lv" not in entry:
        raise InputError(f"{path}.lv is missing. Add a line such as lv = 15.")
    holder = NOBODY if folded(typed) in _UNHELD else find(typed, f"{path}.holder")
    if holder == NOBODY and entry.get("months_held"):
        raise InputError(f"{path} has months_held, but nobody holds it. Give it a holder, or leave the months out.")
    if len({folded(merit) for merit in entry.get("merits", ())}) not in (0, Territory.merit_count):
        raise InputError(f'{path}.merits needs three different Merits, such as ["Allies", "Contacts", "Status"].')
    values = {"superiority_dice" if key == "superiority" else key: value for key, value in entry.items()}
    values["holder"] = holder
    return Holding(name, **values)
