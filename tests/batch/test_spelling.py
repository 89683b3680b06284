import pytest

import simkit as sk
from simkit.batch.spelling import model_and_grid, settings, values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5..8", [5, 6, 7, 8]),
        ("5..21:5", [5, 10, 15, 20]),
        ("-2..-1", [-2, -1]),
        ("0..0.3:0.1", [0.0, 0.1, 0.2, 0.3]),
        ("1..2, 9", [1, 2, 9]),
        ("50,100,200", [50, 100, 200]),
        ("[8,6],[]", [[8, 6], []]),
        ("[Chapel, Ripper Lab]", [["Chapel", "Ripper Lab"]]),
        ('"a,b",c', ["a,b", "c"]),
        ("../maps/a.toml", ["../maps/a.toml"]),
        ("TRUE,1e3,2d6+1", [True, 1000.0, "2d6+1"]),
        ("{a = 1, b = 2}", [{"a": 1, "b": 2}]),
    ],
)
def test_values(text, expected):
    assert repr(values(text)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9..5", "low to high"),
        ("1..5:0", "step above 0"),
        ("5...9", "Cannot read the range"),
        ("5..", "Cannot read the range"),
        ("0..0.5", "needs a step"),
        ("1..1000000000", "1,000,000,000 points"),
        ("1,", "empty place"),
        ("1,000", "as 1000"),
        ("[8,6", "do not match"),
        ("[" * 5000, "too deeply"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(sk.InputError, match=message):
        values(text)


def test_a_range_or_list_sweeps_and_the_rest_is_fixed():
    words = ["lv=5..5", "rote=yes", "bank=capped,buffer", "months_held=2"]
    assert settings(sk.Takeover, words) == ({"rote": True, "months_held": 2}, {"lv": [5], "bank": ["capped", "buffer"]})


def test_fixed_values_need_only_suit_the_swept_ones():
    model, grid = model_and_grid(sk.Claim, ["rolls_made=7", "pool=8..9"])
    assert (model.pool, grid) == (8, {"pool": [8, 9]})


@pytest.mark.parametrize(
    ("kind", "word", "offer"),
    [
        (sk.Clash, "combat_dice=2-12", "mean 2d6"),
        (sk.Clash, "combat_dice=1..20", "mean 1d20"),
        (sk.Clash, "combat_dice=1d20,3-18", "mean 3d6"),
        (sk.Realm, "hex_dice=2-7", r"mean 1d6\+1"),
        (sk.War, "factions.Bandits.damage=1..6", "mean 1d6"),
        (sk.War, "factions.Bandits.strength=2-8", r"strength=2\.\.8"),
        (sk.War, "factions.Bandits.strength=+1", r"strength\+=1"),
        (sk.Takeover, "attacker_pool=+2", r"attacker_pool=2, or attacker_pool\+=2"),
        (sk.Takeover, "attacker_pool=+1..3", r"attacker_pool\+=1\.\.3"),
        (sk.Takeover, "attacker_pool=-2", "attacker_pool-=2"),
        (sk.Takeover, "bank+=1", "changes a number"),
        (sk.Takeover, "lv+=many", "Put a number"),
        (sk.Takeover, "lv+=", "name=value"),
        (sk.Takeover, "lvv+=1", "Did you mean 'lv'"),
        (sk.Takeover, "lv-=20", "lv=0 is out of range"),
        (sk.Takeover, "lv=10 lv+=1", r"Give it once\.$"),
        (sk.Lodge, "treasury=10.000", "10000 or 10"),
        (sk.Lodge, "rank=1 dod=+2", r"dod\+=2"),
        (sk.Lodge, "rank=0..2 dod+=1", "dod follows from rank"),
    ],
)
def test_a_likely_slip_is_refused_with_its_meaning(kind, word, offer):
    with pytest.raises(sk.InputError, match=offer):
        model_and_grid(kind, word.split())


@pytest.mark.parametrize("build", [lambda: sk.Clash(combat_dice="2-12"), lambda: sk.Realm(urban_dice="2-12")])
def test_a_span_is_no_dice_from_python_either(build):
    with pytest.raises(sk.InputError, match="mean 2d6"):
        build()


def test_dotted_thousands_are_refused_where_they_could_be_meant():
    with pytest.raises(sk.InputError, match="10000 or 10"):
        values("10.000")
    assert settings(sk.Tenure, ["challenge_chance=1.000"])[0] == {"challenge_chance": 1}


@pytest.mark.parametrize(
    ("kind", "words", "fixed", "grid"),
    [
        (sk.Takeover, "attacker_pool+=2 lv-=5", {"attacker_pool": 8, "lv": 15}, {}),
        (sk.Takeover, "attacker_pool+=-1..1 lv=5,10", {}, {"attacker_pool": [5, 6, 7], "lv": [5, 10]}),
        (sk.Takeover, "lv-=0..10:5", {}, {"lv": [20, 15, 10]}),
        (sk.Tenure, "challenge_chance+=0.1,0.05", {}, {"challenge_chance": [0.35, 0.3]}),
        (sk.Lodge, "dod+=1 rank=2", {"dod": 5, "rank": 2}, {}),
        (sk.War, "factions.Bandits.strength-=1", {"factions.Bandits.strength": 7}, {}),
        (sk.Requisition, "modifier=-10,+10", {}, {"modifier": [-10, 10]}),
    ],
)
def test_a_change_starts_from_the_value_in_force(kind, words, fixed, grid):
    found = settings(kind, words.split())
    assert found == (fixed, grid) and list(found[1]) == list(grid)


def test_a_change_amends_earlier_settings():
    assert settings(sk.Takeover, ["attacker_pool+=2"], {"attacker_pool": 9})[0] == {"attacker_pool": 11}


def test_a_name_in_a_map_may_hold_signs():
    nodes = {"x=1": {"owner": "E=mc2", "resources": 4, "links": ["Pit"]}, "Pit": {"owner": "B+", "resources": 4}}
    world = {"map": sk.Map({"E=mc2": {"strength": 3}, "B+": {"strength": 3}}, nodes)}
    words = ["factions.E=mc2.strength+=1", "factions.E=mc2.bonds.B+=5", "nodes.x=1.owner=E=mc2"]
    fixed = {"factions.E=mc2.strength": 4, "factions.E=mc2.bonds.B+": 5, "nodes.x=1.owner": "E=mc2"}
    assert settings(sk.War, words, world) == (fixed, {})
