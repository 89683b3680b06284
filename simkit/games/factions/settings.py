"""The parameters and rulings of a War, the map as they leave it, and how its factions and nodes are numbered."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise, permutations
from typing import Any, Literal, NamedTuple

from simkit.dice import notation
from simkit.errors import InputError, unknown
from simkit.games.factions.board import Board, board_of
from simkit.games.factions.combat import Combat
from simkit.games.factions.maps import BUNDLED, Map
from simkit.games.factions.overrides import Slot, changed, located, parameter, slots
from simkit.games.factions.values import MONSTER_KEYS, MOST, NEUTRAL, dice_text
from simkit.model import Parameter, param, ruling
from simkit.model.names import Listing

ACTIONS = ("Attack/Flee", "Threaten", "Converse", "Trade", "Hire/Ally")
ATTACK_OR_FLEE, _, _, TRADE, HIRE = ACTIONS
NO_ACTION = -1
"""The result toward a faction that is no neighbour."""
_MOST_DAMAGE = 5000
_NEED_NODES = ("loss", "capture_cost", "routed", "fled", "trade_bonus")
_FOR_MONSTERS = (*MONSTER_KEYS, "hit_points", "strike_dice")
_FOR_TRADE = ("trade_gain", "trade_cap")
_UNSTATED = "for neutral ground and any faction that gives none"


class Action(NamedTuple):
    name: str
    bond_change: int


class Monster(NamedTuple):
    hit_dice: int
    armour: int
    damage: str
    exchanges: int


class WarSettings(Combat):
    """Everything about a War that a designer can set."""

    map: Map = param(
        Map.load("three-clans"), f"A TOML map, or one of: {', '.join(BUNDLED)}", parse=Map.load, is_file=True
    )
    rounds: int = param(100, "Rounds after which the war is undecided", 0, 10_000, usual=(1, 100), unit="rounds")
    factions: dict[str, Any] = param({}, "Changes to the map's factions, such as factions.Bandits.strength=6")
    nodes: dict[str, Any] = param({}, "Changes to the map's nodes, such as nodes.Gate.resources=5")

    action_dice: str = param("2d6", "Each faction's one roll a round", origin="text", parse=dice_text("action_dice"))
    action_bands: tuple[int, ...] = param(
        (3, 6, 9, 12), "The lowest results that read as Threaten, Converse, Trade and Hire/Ally", origin="text"
    )
    bond_changes: tuple[int, ...] = param(
        (-2, -1, 0, 1, 2), "What each action, from Attack/Flee to Hire/Ally, does to the Bond", origin="text"
    )
    bond_bands: tuple[int, ...] = param((3, 6, 9, 12), "The Bonds at which each modifier but the first begins")
    bond_modifiers: tuple[int, ...] = param(
        (-4, -2, 0, 2, 4), "Added to the action roll, by band of Bond; the -2 and the 0 are the text's"
    )
    default_bond: int = param(7, "The Bond of a pair for which the map gives none", 0, MOST, usual=(2, 12))
    scale_low: int = param(2, "The lowest Bond and action result", 0, MOST, usual=(1, 2), origin="text")
    scale_high: int = param(12, "The highest Bond and action result", 0, MOST, usual=(12, 14), origin="text")
    recovery: int = param(
        1, "Strength regained in a round without fight or flight", 0, MOST, usual=(0, 3), origin="text"
    )

    equal: Literal["standoff", "attack"] = ruling(
        "What Attack/Flee means between equal Strengths",
        {"standoff": "nobody fights or flees", "attack": "the actor attacks"},
    )
    routed: Literal["absorbed", "scattered", "destroyed"] = ruling(
        "What becomes of a routed faction's nodes",
        {
            "absorbed": "the winner takes them all",
            "scattered": "they turn neutral, but for a node just captured",
            "destroyed": "as scattered, and any Attack/Flee takes them without a fight",
        },
    )
    bond_drift: bool = ruling("Whether actions move Bonds", {True: "they do", False: "Bonds stay as they began"})

    fled: Literal["claimed", "neutral"] = param(
        "claimed", "Whether an abandoned node goes to the rival or turns neutral", origin="text"
    )
    trade_bonus: Literal["none", "border", "capital"] = param(
        "none", "Where Trade raises both sides' resources", origin="text"
    )
    trade_gain: int = param(1, "Resources that a node gains from Trade", 0, MOST, usual=(1, 3), origin="text")
    trade_cap: int = param(1, "The most resources that one node can gain from Trade", 0, MOST, usual=(1, 4))
    stances: bool = param(False, "Two one-way stances replace each Bond", origin="text")
    combat: Literal["strength", "monsters"] = param(
        "strength", "Whether a Clash is one opposed roll or a fight between monsters", origin="text"
    )
    hit_dice: int = param(1, f"Monsters: hit dice, {_UNSTATED}", 1, 30, usual=(1, 6))
    armour: int = param(12, f"Monsters: what a strike must reach, {_UNSTATED}", 0, MOST, usual=(10, 18))
    damage: str = param("1d6", f"Monsters: damage of a hit, {_UNSTATED}", parse=dice_text("damage"))
    exchanges: int = param(3, f"Monsters: exchanges in a Clash, {_UNSTATED}", 1, 10, usual=(1, 5))
    hit_points: int = param(4, "Monsters: hit points for each hit die", 1, MOST, usual=(3, 8))
    strike_dice: str = param("1d20", "Monsters: rolled with hit dice against armour", parse=dice_text("strike_dice"))

    @cached_property
    def world(self) -> Map:
        """The map with the dotted changes made."""
        return changed(self.map, self._changes())

    @cached_property
    def board(self) -> Board:
        return board_of(self.world, bool(self.world.nodes) and (self.has_house_rules or self._leaves_neutral_ground))

    @cached_property
    def _leaves_neutral_ground(self) -> bool:
        if hasattr(type(self), "_so_far"):  # a campaign's position can be edited
            return True
        return self.routed != "absorbed" or self.fled == "neutral" or self.neutral in self.first_owners

    @cached_property
    def everyone(self) -> range:
        return range(len(self.world.factions))

    @cached_property
    def neutral(self) -> int:
        return len(self.world.factions)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (*(faction.name for faction in self.world.factions), "neutral ground")

    @cached_property
    def node_names(self) -> tuple[str, ...]:
        return tuple(node.name for node in self.world.nodes)

    def faction(self, name: str) -> int:
        if name not in self.names:
            raise unknown("faction", name, self.names[:-1])
        return self.names.index(name)

    def node(self, name: str) -> int:
        if name not in self.node_names:
            raise unknown("node", name, self.node_names)
        return self.node_names.index(name)

    def pair(self, actor: int, other: int) -> int:
        return self._pairs[actor * self.neutral + other]

    def on_scale(self, value: int) -> int:
        return min(self.scale_high, max(self.scale_low, value))

    @cached_property
    def bonded(self) -> list[tuple[int, int]]:
        """A Bond serves both directions; stances take one each."""
        return list(permutations(self.everyone, 2) if self.stances else combinations(self.everyone, 2))

    @cached_property
    def _pairs(self) -> tuple[int, ...]:
        places = {pair: place for place, pair in enumerate(self.bonded)}
        return tuple(places.get((a, b), places.get((b, a), len(places))) for a in self.everyone for b in self.everyone)

    @cached_property
    def first_bonds(self) -> tuple[int, ...]:
        known = [dict(faction.bonds + faction.stances * self.stances) for faction in self.world.factions]
        return tuple(known[actor].get(self.names[other], self.default_bond) for actor, other in self.bonded)

    @cached_property
    def first_owners(self) -> tuple[int, ...]:
        return tuple(self.neutral if node.owner is None else self.faction(node.owner) for node in self.world.nodes)

    @cached_property
    def capitals(self) -> tuple[int, ...]:
        return tuple(self.node(faction.capital) if faction.capital else -1 for faction in self.world.factions)

    @cached_property
    def most_strength(self) -> tuple[int, ...]:
        cap, factions = self.strength_cap, self.world.factions
        return tuple(min(cap, f.max_strength or (cap if self.world.nodes else f.strength)) for f in factions)

    @cached_property
    def monsters(self) -> tuple[Monster, ...]:
        """By owner, neutral ground's last."""
        usual = Monster(*(getattr(self, key) for key in Monster._fields))
        own = ({key: getattr(faction, key) for key in Monster._fields} for faction in self.world.factions)
        return (*(usual._replace(**{k: v for k, v in stats.items() if v is not None}) for stats in own), usual)

    @cached_property
    def most_exchanges(self) -> int:
        return max(monster.exchanges for monster in self.monsters)

    @cached_property
    def safe_bond(self) -> int:
        """The Bond from which no roll can ever lead to an Attack/Flee, or one past the scale."""
        for bond in range(self.scale_high, self.scale_low - 1, -1):
            results = notation(self.action_dice).values + self.bond_modifiers[bisect_right(self.bond_bands, bond)]
            rows = {bisect_right(self.action_bands, result) for result in results}
            if 0 in rows or (self.bond_drift and any(self.bond_changes[row] < 0 for row in rows)):
                return bond + 1
        return self.scale_low

    @cached_property
    def has_house_rules(self) -> bool:
        theirs = [kind for kind in type(self).__mro__ if not kind.__module__.startswith(("simkit.", "builtins"))]
        methods = {name for kind in theirs for name, value in vars(kind).items() if callable(value) and name[0] != "_"}
        return bool(methods - {"measures", "describe", "remarks"})

    def checked_actions(self, table: Mapping[int, Any]) -> tuple[Action, ...]:
        for result in dict.fromkeys((*table, *range(self.scale_low, self.scale_high + 1))):
            match table.get(result):
                case (str(), int()) if result in range(self.scale_low, self.scale_high + 1):
                    continue
            raise InputError(
                f"actions() gives {table.get(result)!r} for the result {result!r}. Give each result from "
                f"{self.scale_low} to {self.scale_high} a name and a change of Bond, as in {{3: ('Raid', -2)}}."
            )
        return tuple(Action(*table.get(result, ("", 0))) for result in range(NO_ACTION, self.scale_high + 1))

    def __getstate__(self) -> dict[str, Any]:
        """What is worked out from the settings stays behind; a worker works it out again."""
        return {**self.settings(), "_given": self._given}

    def _changes(self) -> dict[str, Any]:
        return {
            f"{table}.{key}": value for table in ("factions", "nodes") for key, value in getattr(self, table).items()
        }

    def check(self) -> None:
        self._check_table("action_bands", "bond_changes", len(ACTIONS))
        self._check_table("bond_bands", "bond_modifiers", len(self.bond_bands) + 1)
        self._check_bond("default_bond", self.default_bond)
        for faction in self.world.factions:
            path = f"{self.world}: factions.{faction.name}"
            self.check_strength(f"{path}.strength", faction.strength)
            for key in ("bonds", "stances"):
                for other, bond in getattr(faction, key):
                    self._check_bond(f"{path}.{key}.{other}", bond)
        if self.combat == "monsters":
            self._check_damage()

    def _check_damage(self) -> None:
        trade = self.trade_cap * (self.trade_bonus != "none")
        bands = max(
            [self.strength_cap, *(n.resources + trade for n in self.world.nodes if self._leaves_neutral_ground)]
        )
        most = bands * max(int(notation(monster.damage).values[-1]) for monster in self.monsters)
        if most > _MOST_DAMAGE:
            raise InputError(
                f"One exchange could deal {most:,} damage, and the limit is {_MOST_DAMAGE:,}. Use smaller damage dice."
            )

    def _check_table(self, bands_name: str, entries_name: str, size: int) -> None:
        bands, entries = getattr(self, bands_name), getattr(self, entries_name)
        rising = all(a <= b for a, b in pairwise((self.scale_low + 1, *bands, self.scale_high)))
        if len(bands) != size - 1 or not rising:
            raise InputError(
                f"{bands_name}={list(bands)} needs {size - 1} rising numbers, above scale_low={self.scale_low} and "
                f"up to scale_high={self.scale_high}, such as [3,6,9,12]."
            )
        if len(entries) != size or max(map(abs, entries)) > MOST:
            raise InputError(
                f"{entries_name}={list(entries)} needs {size} numbers from -{MOST} to {MOST}: "
                f"one more than {bands_name} has."
            )

    def _check_bond(self, name: str, bond: int) -> None:
        if not self.scale_low <= bond <= self.scale_high:
            raise InputError(f"{name}={bond} is off the scale. Use a value from {self.scale_low} to {self.scale_high}.")

    def parameters(self) -> dict[str, Parameter]:
        return Listing(super().parameters() | self._dotted[True], self._dotted[False])

    @cached_property
    def _dotted(self) -> dict[bool, dict[str, Parameter]]:
        """The map's values as parameters, by whether they are in play. Their defaults are the unchanged map's."""
        tables, given = self.map.tables(), set(located(self.world, self._changes()).values())
        found: dict[bool, dict[str, Parameter]] = {True: {}, False: {}}
        for slot in slots(self.world):
            value = self._value(tables, slot)
            found[slot in given or self._in_play(slot, value)][slot.path] = parameter(self.world, slot, value)
        return found

    def _in_play(self, slot: Slot, value: Any) -> bool:
        in_play = {
            "strength": True,
            "resources": True,
            "max_strength": not self.world.nodes,
            "bonds": slot.name < slot.other and not self.stances,
            "stances": self.stances,
            "defences": bool(value),
        }
        return in_play.get(slot.key, slot.key in MONSTER_KEYS and self.combat == "monsters")

    def _value(self, tables: dict[str, Any], slot: Slot) -> Any:
        entry = tables[slot.table][slot.name]
        match slot.key:
            case "bonds" | "stances":
                return entry[slot.key].get(slot.other, entry["bonds"].get(slot.other, self.default_bond))
            case "defences":
                return entry["defences"].get(slot.other, 0)
            case "defence":
                return min((entry["defences"].get(side, 0) for side in entry["links"]), default=0)
            case "max_strength":
                return entry.get(slot.key, self.strength_cap if tables["nodes"] else entry["strength"])
            case "owner":
                return entry.get("owner", NEUTRAL)
            case "links":
                return tuple(entry["links"])
        return entry.get(slot.key, getattr(self, slot.key, None))

    def setting(self, name: str) -> Any:
        if not name.startswith(("factions.", "nodes.")):
            return super().setting(name)
        return self._value(self._tables, located(self.world, {name: None})[name])

    @cached_property
    def _tables(self) -> dict[str, Any]:
        return self.world.tables()

    def remarks(self) -> Sequence[str]:
        factions, said = self.world.factions, []
        if not self.stances and any(faction.stances for faction in factions):
            said.append("The map's stances count only with stances=true.")
        if not self.world.nodes:
            said += [f"Without nodes, {name} changes nothing." for name in _NEED_NODES if name in self.given()]
        if cut_off := [node.name for node in self.world.nodes if not node.links]:
            said.append(f"{cut_off[0]} is linked to no other node, so nobody can reach it. Give it links.")
        moved = [name for name, value in self.given().items() if value != self._defaults.get(name)]
        if self.combat != "monsters" and (idle := [name for name in moved if name.endswith(_FOR_MONSTERS)]):
            said.append(f"{idle[0]} counts only with combat=monsters.")
        if self.trade_bonus == "none" and (idle := [name for name in moved if name.endswith(_FOR_TRADE)]):
            said.append(f"{idle[0]} counts only with trade_bonus=border or capital.")
        return said
