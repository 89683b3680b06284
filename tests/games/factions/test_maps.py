import pickle
import unicodedata
from pathlib import Path

import pytest

import simkit as sk
from simkit.games.factions import maps

CLANS = (Path(maps.__file__).parent / "bundled" / "three-clans.toml").read_text()
TWO = {"A": {"strength": 2}, "B": {"strength": 2}}
KEY = {"a": {"owner": "A", "resources": 2}, "b": {"owner": "B", "resources": 2, "defence": 1}, ".": {"resources": 1}}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "lair.toml").write_text(text, encoding="utf-8")
        return tmp_path / "lair.toml"

    return save


def node(world, name):
    return next(node for node in world.nodes if node.name == name)


@pytest.mark.parametrize("name", maps.BUNDLED)
def test_bundled_maps_load_and_rebuild_from_their_tables(name):
    war = sk.War(name.upper())
    assert repr(war) == f"War(map='{name}')" and sk.Map(**war.map.tables()) == war.map
    war.parameters()
    assert pickle.loads(pickle.dumps(war)).world == war.world


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('["Barracks", "Gate"]', '["Baracks", "Gate"]', ["nodes.Gallery.links", "Did you mean 'Barracks'"]),
        ('owner = "Bandits"', 'owner = "Bandit"', ["nodes.Camp.owner", "Did you mean 'Bandits'"]),
        (
            "strength = 8",
            'strength = 8\nbonds = { "Skull Clan" = 4 }',
            ["factions.Skull Clan.bonds.Bandits", "keep one"],
        ),
        ("strength = 5", "strength = 7", ["factions.Skull Clan.strength", "add up to 6", "Lower it"]),
        ("strength = 5", "strength = ", ["not valid TOML", "line 4"]),
        ("strength = 5", "strenght = 5", ["factions.Skull Clan", "Did you mean 'strength'"]),
        ("strength = 5", "", ["factions.Skull Clan.strength is missing"]),
        ("strength = 5", "strength = 4.5", ["factions.Skull Clan.strength", "whole number"]),
        ("strength = 5", "strength = true", ["factions.Skull Clan.strength", "whole number"]),
        ("strength = 5", "strength = 1", ["factions.Skull Clan.strength", "least_strength=1"]),
        ("strength = 5", "strength = 5\nmax_strength = 4", ["max_strength of 4"]),
        ("strength = 5", 'strength = 5\ndamage = "lots"', ["factions.Skull Clan.damage", "2d6+1"]),
        ("Bandits = 5", "Bandits = 13", ["bonds.Spear Clan", "from 2 to 12"]),
        ("Bandits = 5", '"Spear Clan" = 5', ["factions.Spear Clan.bonds", "itself"]),
        ("{ Bandits = 5 }", "5", ["factions.Spear Clan.bonds needs a table"]),
        ("resources = 4", "resources = -4", ["nodes.Barracks.resources", "from 0 to 100"]),
        ("{ Gallery = 2 }", "{ Crypt = 2 }", ["nodes.Gate.defences", "not linked"]),
        ('["Gallery"]', '["Well"]', ["nodes.Well.links", "itself"]),
        ("[nodes.Camp]", "[nodes.St.Camp]", ["nodes.St.Camp", "quotes"]),
        ("[nodes.Camp]", "[nodes.gate]", ["'Gate'", "'gate'", "Rename"]),
        ("[nodes.Camp]", "[node.Camp]", ["'node'", "Did you mean 'nodes'"]),
        ("[nodes.Camp]", "[nodes.Camp]\nat = [1]", ["nodes.Camp.at", "two numbers"]),
    ],
)
def test_a_bad_map_names_the_file_the_key_and_the_fix(saved, old, new, words):
    assert old in CLANS
    with pytest.raises(sk.InputError) as error:
        sk.War(saved(CLANS.replace(old, new)))
    assert all(word in str(error.value) for word in ["lair.toml", *words]), error.value


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("megadungon", "Did you mean 'megadungeon'"),
        ("absent.toml", "Cannot read the map"),
        (7, "needs a TOML file"),
        ({}, "a war needs 2 to 30"),
        ({"factions": {f"F{n}": {"strength": 2} for n in range(31)}}, "a war needs 2 to 30"),
        ({"factions": TWO | {"Neutral": {"strength": 2}}}, "Rename the faction"),
        ({"factions": TWO, "nodes": {n: {"resources": 1} for n in range(1001)}}, "limit is 1,000"),
        ({"factions": TWO, "grid": {"shape": "hex", "rows": ["ab" * 501], "key": KEY}}, "over 1,000 cells"),
        ({"factions": TWO, "grid": {"shape": "hex", "rows": ["abc"], "key": KEY}}, "'c' in row 1"),
        ({"factions": TWO, "grid": {"shape": "hexes", "rows": ["ab"], "key": KEY}}, "Did you mean 'hex'"),
        ({"factions": TWO, "grid": {"shape": "hex", "rows": ["ab"]}}, "grid.key is missing"),
    ],
)
def test_what_is_not_a_map_is_refused(source, words):
    with pytest.raises(sk.InputError, match=words):
        sk.War(source)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("strength", "Strength"),
        ("[nodes.", "[Nodes."),
        ("defences", "defenses"),
        ('owner = "Skull Clan"', 'owner = " skull  clan"'),
        ('["Gallery"]', '"GALLERY"'),
        ("resources = 3", 'resources = "3"'),
        ('owner = "Bandits"', 'owner = "Ｂａｎｄｉｔｓ"'),
        ("resources = 3", "resources = 3.0"),
        ("# The three", "\ufeff# The three"),
    ],
)
def test_other_ways_to_type_a_map_give_the_same_map(saved, old, new):
    assert sk.Map.load(saved(CLANS.replace(old, new))) == sk.Map.load("three-clans")


def test_names_may_hold_spaces_dots_accents_and_braces(saved):
    name = "Frères St. {Éloi} 👨\u200d🔧"
    text = CLANS.replace('"Skull Clan"]', f'"{unicodedata.normalize("NFD", name)}"]').replace("Skull Clan", name)
    war = sk.War(saved(text.replace("nodes.Camp", 'nodes."A.b c"').replace('"Camp"', '"A.b c"')), 5)
    war = war.replace({f"factions.{name}.strength": 3, "nodes.A.b c.resources": 6})
    assert f"{name} 3 in 2 nodes" in str(sk.narrate(war)) and node(war.world, "A.b c").resources == 6
    assert 0 < sk.simulate(war, trials=300).mean(f"survives.{name} and changes.A.b c == 0") < 1


def test_hexes_have_six_neighbours_and_squares_four():
    rows = "a . .\n . . #\n. . b"
    hexes, squares = (sk.Map(TWO, grid={"shape": shape, "rows": rows, "key": KEY}) for shape in ("hex", "square"))
    assert node(hexes, "A2").links == ("A1", "A3", "B1", "B2", "B3")
    assert node(hexes, "B2").links == ("A2", "B1", "B3", "C1", "C3")
    assert node(squares, "B2").links == ("A2", "B1", "B3")
    assert node(squares, "C3").defences == (("B3", 1),) and node(squares, "B1").owner is None


def test_nodes_amend_and_join_a_grid():
    extra = {"a1": {"resources": 5, "links": ["Cave"]}, "Cave": {"resources": 1}}
    world = sk.Map(TWO, extra, {"shape": "square", "rows": ["ab"], "key": KEY})
    assert (node(world, "A1").owner, node(world, "A1").resources, node(world, "A1").links) == ("A", 5, ("B1", "Cave"))


@pytest.mark.parametrize("cell", [{"owner": "Nobody"}, {"defence": "high"}])
def test_a_bad_kind_of_cell_is_named_as_the_file_has_it(cell):
    with pytest.raises(sk.InputError, match=rf"grid\.key\.a\.{next(iter(cell))}"):
        sk.Map(TWO, grid={"shape": "square", "rows": ["ab"], "key": KEY | {"a": KEY["a"] | cell}})


def test_forgotten_links_are_pointed_out():
    apart = sk.War(sk.Map(TWO, {"Fort": KEY["a"], "Pit": KEY["b"]}))
    assert "no link joins" in apart.remarks()[0] and "Fort is linked to no other node" in apart.remarks()[1]


@pytest.mark.parametrize(
    ("setting", "needs"), [({"trade_cap": 3}, {"trade_bonus": "border"}), ({"hit_points": 6}, {"combat": "monsters"})]
)
def test_a_setting_of_an_unused_optional_rule_is_pointed_out(setting, needs):
    assert f"counts only with {next(iter(needs))}=" in sk.War(**setting).remarks()[0]
    assert not sk.War(**setting, **needs).remarks()


def test_any_value_can_be_overridden():
    changes = {
        "factions.Bandits.strength": 4,
        "factions.Bandits.bonds.Skull Clan": 9,
        "factions.Bandits.stances.Spear Clan": 2,
        "factions.Bandits.damage": "2d4",
        "nodes.Camp.owner": "neutral",
        "nodes.Gate.links": ("Camp", "Crypt"),
        "nodes.Gate.defences.Crypt": 3,
        "nodes.Well.defence": 2,
        "nodes.Well.resources": 7,
    }
    war = sk.War().replace(changes)
    assert {path: war.setting(path) for path in changes} == changes
    assert war.setting("factions.Skull Clan.bonds.Bandits") == 9 and "Gate" not in node(war.world, "Gallery").links
    assert war.map == sk.War().world and war.parameters()["factions.Bandits.strength"].default == 8
    assert sk.War(nodes={"gate": {"Resources": "6"}}).world == sk.War().replace({"nodes.Gate.resources": 6}).world


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"factions.Bandit.strength": 3}, "Did you mean 'factions.Bandits.strength'"),
        ({"factions.Bandits.bonds": 3}, "such as factions.Bandits.bonds.Skull Clan"),
        ({"nodes.Gate.owner": ""}, "Choose from: Bandits"),
        ({"factions.Bandits.strength": 10}, "add up to 9"),
        ({"factions.Bandits.bonds.Skull Clan": 4, "factions.Skull Clan.bonds.Bandits": 5}, "one Bond"),
        ({"nodes.Gate.resources": 4, "nodes.gate.resources": 5}, "same value"),
        ({"action_bands": [3, 9, 6, 12]}, "4 rising numbers"),
        ({"bond_modifiers": [-2, 0, 2]}, "needs 5 numbers"),
        ({"combat": "monsters", "damage": "10d100"}, "smaller damage dice"),
    ],
)
def test_a_bad_override_is_refused(changes, words):
    with pytest.raises(sk.InputError, match=words):
        sk.War().replace(changes)


def test_map_values_and_maps_are_swept():
    table = sk.sweep(sk.War(rounds=10), {"factions.Bandits.strength": [2, 8]}, measures="wins.Bandits", trials=1000)
    assert table["high"][0] < table["low"][1]
    built = [sk.Map({"A": {"strength": strength}, "B": {"strength": 2}}) for strength in (2, 9)]
    table = sk.sweep(sk.War(rounds=10), {"map": built}, measures="decided", trials=200)
    assert table["mean"][0] == 0 < table["mean"][1]


def test_parameters_list_the_values_in_play_and_answer_to_all():
    known = sk.War().parameters()
    assert {"nodes.Gate.defences.Gallery", "factions.Bandits.bonds.Skull Clan"} <= set(known)
    assert "nodes.Gate.defences.Camp" not in set(known) and known["nodes.Gate.defences.Camp"].default == 0
