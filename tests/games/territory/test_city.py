"""A City against a loop written from its rules alone, and its file."""

import pickle
from collections import Counter
from functools import cache
from itertools import permutations

import pytest
from pytest import approx

import simkit as sk
from simkit.engine.slow_lines import slow_lines
from tests.games.territory import oracles
from tests.games.territory.test_house_rules import Allies, under_each_ruling
from tests.support import assert_within_error

TOWN = {
    "cadres": {"Owls": {"pool": 4, "clout": 2}, "Rats": {"pool": 3, "coins": 1}, "Wrens": {"pool": 4, "clout": 2}},
    "territories": {"Docks": {"lv": 11, "holder": "Rats", "months_held": 1}, "Hill": {"lv": 6}, "Park": {"lv": 6}},
}
FILE = """[cadres.Owls]
roster = "sheets/owls.csv"

[cadres."Grey Rats"]
pool = 3

[territories."St. Ives"]
lv = 11
holder = "Grey Rats"
months_held = 1
merits = ["Allies", "Contacts", "Status"]
"""


def by_hand(months, nerve=0.25, aim="value", **rulings):
    """The mean of each measure, by following every way that the months can go."""
    cadres, lvs = TOWN["cadres"], [place["lv"] for place in TOWN["territories"].values()]

    @cache
    def odds(cadre, lv, holder, held):
        if not holder:
            return oracles.claim(lv, **cadres[cadre], **rulings)[0]
        sides = {
            f"{side}_{k}": v
            for side, who in (("attacker", cadre), ("defender", holder))
            for k, v in cadres[who].items()
        }
        return oracles.takeover(lv, months_held=held, **sides, **rulings)[0]

    def act(cadre, city, changes, moved):
        chances = {i: odds(cadre, lvs[i], *city[i]) for i in range(3) if city[i][0] != cadre}
        worth = {i: p * (lvs[i] if aim == "value" else 1) for i, p in chances.items() if p >= nerve}
        best = [i for i in worth if worth[i] > max(worth.values()) - 1e-9]
        if not best:
            yield (city, changes, moved), 1
        for i in best:
            yield ((*city[:i], (cadre, 0), *city[i + 1 :]), changes + 1, True), chances[i] / len(best)
            yield (city, changes, True), (1 - chances[i]) / len(best)

    ways = {((("Rats", 1), (None, 0), (None, 0)), 0, True): 1}
    for _ in range(months):
        later = Counter()
        for order in permutations(cadres):
            now = Counter()
            for (city, changes, _), p in ways.items():
                now[city, changes, False] += p / 6
            for cadre in order:
                before, now = now, Counter()
                for position, p in before.items():
                    for after, q in act(cadre, *position):
                        now[after] += p * q
            for (city, *rest), p in now.items():
                later[tuple((who, held + bool(who)) for who, held in city), *rest] += p
        ways = later
    means = Counter()
    for (city, changes, moved), p in ways.items():
        held = [sum(lv for lv, (who, _) in zip(lvs, city, strict=True) if who == cadre) for cadre in cadres]
        found = {"changes": changes, "frozen": not moved, "runaway": max(held) > 11.5, "largest_share": max(held) / 23}
        found |= {"lv.Rats": held[1], "territories.Owls": sum(who == "Owls" for who, _ in city)}
        means.update({name: p * value for name, value in (found | {"holder.Park == 3": not city[2][0]}).items()})
    return means


@pytest.mark.parametrize(
    "settings",
    [{}, {"aim": "odds", "nerve": 0.1}, {"bank": "capped", "ties": "attacker"}, {"bank": "buffer", "again": 8}],
    ids=str,
)
def test_it_agrees_with_a_plain_loop(settings):
    result = sk.simulate(sk.City(TOWN, 3, **settings), 20_000, workers=1)
    for measure, mean in by_hand(3, **settings).items():
        assert_within_error(result.mean(measure), mean)


def test_a_small_city_is_solved_exactly():
    result, expected = sk.solve(sk.City(TOWN, 2)), by_hand(2)
    assert [result.mean(name).value for name in expected] == approx(list(expected.values()), abs=1e-8)


def duel(lv, months_held, **settings):
    place = {"lv": lv, "holder": "A", "months_held": months_held}
    return sk.City({"cadres": {"A": {"pool": 6}, "B": {"pool": 6}}, "territories": {"X": place}}, **settings)


def test_a_chance_equal_to_the_nerve_is_taken():
    assert sk.solve(duel(10, 1, months=1)).mean("changes >= 1") == approx(0.25)
    assert sk.solve(duel(10, 1, months=1, nerve=0.26)).mean("changes") == 0


def test_the_map_freezes_in_the_first_month_that_nobody_moves():
    assert sk.solve(duel(10, 2, months=3)).chances("frozen_at") == {1: 1}
    assert sk.solve(duel(10, 1, months=2)).given("changes == 0").chances("frozen_at") == {2: approx(1)}


def test_contests_follow_a_house_rule_that_reads_the_lv():
    class Big(Allies):
        def extra_dice(self, s, roll, side):
            return self.lent * (side == "defender" and self.lv == 10)

    class Helped(sk.City):
        takeover_rules = Big

    for lv, pool in ((9, 6), (10, 8)):
        taken = sk.solve(Helped(**duel(lv, 1, months=1, nerve=0).given())).mean("changes >= 1")
        assert taken == approx(oracles.takeover(lv, 6, pool, 1)[0])


def test_months_past_those_foreseen():
    class Entrenched(sk.City):
        def add_month(self, s, roll):
            s.months_held["X"] += 50

    capped = Entrenched(**duel(10, 1, months=2, bank="capped", nerve=0.2).given())
    assert sk.solve(capped).mean("changes == 0") == approx(0.75**2)
    with pytest.raises(sk.InputError, match="up to 3 months held"):
        sk.solve(capped.replace(bank="buffer"))


def test_a_step_can_be_overridden():
    class Feud(sk.City):
        def worth(self, s, cadre, territory, chance):
            return chance if territory == "Docks" else 0.0

    result = sk.simulate(Feud(TOWN, 2), 500, workers=1)
    assert result.mean("changes.Hill") == 0 < result.mean("changes.Docks")


@pytest.mark.parametrize(
    "model", under_each_ruling(sk.City(TOWN, 2)), ids=lambda model: str(list(model.given().items())[2:])
)
def test_nothing_takes_the_slow_way(model):
    assert slow_lines(model) == []


def test_points_swept_together_equal_each_alone():
    model, grid = sk.City(TOWN, 2), {"territories.Docks.lv": [5, 11], "cadres.Rats.pool": [3, 7]}
    for row in sk.sweep(model, grid, "simulate", trials=300, workers=1, measures=["changes"]).to_dict("records"):
        alone = sk.simulate(model.replace({name: row[name] for name in grid}), 300, workers=1)
        assert row["mean"] == approx(alone.mean("changes").value)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "sheets").mkdir()
    (tmp_path / "sheets/owls.csv").write_text("name,attribute,skill,clout,coins\nAda,3,2,4,1\nBo,4,2,3,0\n")
    (tmp_path / "city.toml").write_text(FILE)
    return tmp_path / "city.toml"


def test_a_roster_is_found_beside_the_file(path):
    city = sk.City(path)
    assert [city.setting(f"cadres.Owls.{name}") for name in ("pool", "clout", "coins")] == [6, 7, 1]
    assert pickle.loads(pickle.dumps(city)).world == city.world


def test_overrides(path):
    roster = str(path.parent / "sheets/owls.csv")
    city = sk.City(
        path, **{"cadres.grey rats.roster": roster, "cadres.Owls.clout": "2", "territories.St. Ives.holder": "none"}
    )
    assert [cadre.purse for cadre in city.world.cadres] == [(6, 7, 1), (6, 2, 1)]
    assert (city.start()["holder"], city.start()["months_held"]) == ({"St. Ives": "nobody"}, {"St. Ives": 0})
    assert city.parameters()["cadres.Owls.clout"].default == 7


def test_the_store_sees_an_edited_roster(path, tmp_path):
    def changes():
        return sk.simulate(sk.City(path, 1), 200, workers=1, store=tmp_path / "store").mean("changes")

    before = changes()
    (tmp_path / "sheets/owls.csv").write_text("name,attribute,skill\nAda,1,0\n")
    assert before > 0 == changes()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("[cadres.Owls]", "\ufeff[cadres.Owls]"),
        ("[cadres.", "[Cadres."),
        ("sheets/", "sheets\\\\"),
        ("lv = 11", 'LV = "11"'),
        ('holder = "Grey Rats"', 'Owner = " grey  rats"'),
        ("months_held = 1", '"Months held" = 1.0'),
    ],
)
def test_files_as_people_type_them(path, old, new):
    clean = sk.City(path)
    path.write_text(FILE.replace(old, new), "utf-8", newline="")
    assert (sk.City(path).world.cadres, sk.City(path).world.territories) == (
        clean.world.cadres,
        clean.world.territories,
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('holder = "Grey Rats"', 'holder = "Gray Rats"', "Did you mean 'Grey Rats'"),
        ('holder = "Grey Rats"', "", "nobody holds it"),
        ("lv = 11", "", r"St. Ives.lv is missing"),
        ("lv = 11", "lv = 0", r"territories.St. Ives.lv=0 is out of range"),
        ("pool = 3", "pol = 3", "Did you mean 'pool'"),
        ("pool = 3", "clout = 3", "pool is missing"),
        ("pool = 3", 'pool = 3\nskill = "Politics"', "no roster"),
        ('"St. Ives"', "St.Ives", "dot in its name"),
        ("owls.csv", "owl.csv", "Cannot read the roster"),
        (', "Status"', "", "three different Merits"),
        ("cadres.Owls", "cadres.Nobody", "Rename the Cadre"),
        ("territories.", "territory.", "Did you mean 'territories'"),
    ],
)
def test_bad_files_are_explained(path, old, new, words):
    path.write_text(FILE.replace(old, new))
    with pytest.raises(sk.InputError, match=words):
        sk.City(path)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"city": "saltmire"}, "Did you mean 'saltmere'"),
        ({"territories.Dock.lv": 3}, "Did you mean 'territories.Docks.lv'"),
        ({"territories.Docks": 3}, "is a table"),
        ({"territories.Docks.lv": 3, "territories.docks.LV": 4}, "same value"),
    ],
)
def test_bad_settings_are_explained(settings, words):
    with pytest.raises(sk.InputError, match=words):
        sk.City(**settings)
