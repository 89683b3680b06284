"""The recipes of docs/house-rules/lodges.md, against a loop written from their wording."""

import re
from random import Random
from statistics import fmean, stdev

import pytest

import simkit as sk
from simkit.engine.slow_lines import slow_lines
from tests.games.lodges.scripts import modifiers, month, played
from tests.support import ROOT

PAGE = (ROOT / "docs/house-rules/lodges.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"# file: (\S+)\n(.*?)```", PAGE, re.DOTALL))
MONTHS, TRIALS = 4, 4000


def recipe(name, folder, **parameters):
    if name.endswith(".toml"):
        (folder / name).write_text(FILES[name], encoding="utf-8")
        return sk.Lodge(MONTHS, sheet=folder / name, **parameters)
    exec(FILES[name], scope := {"__name__": "recipe"})
    return scope[name.removesuffix(".py").title()](MONTHS, **parameters)


def by_hand(rule, dice, xp=0, dod=0, edges=(), build=("fighting", "armory")):
    """A Novice lodge's first months."""

    def acing(sides):
        face = dice.randint(1, sides)
        return face + acing(sides) if face == sides else face

    def points(sides, modifier):
        return max(0, (max(acing(sides), acing(6)) + modifier) // 4)

    threat, treasury, has, highest = 20, 0, set(edges), xp
    wanted = list(build)
    for number in range(1, MONTHS + 1):
        treasury += 2 * (rule == "restless.py" and dice.randint(1, 6) == 6)
        income = points(6, -(rule == "night-watch.toml"))
        if income and not treasury:
            income, treasury = income - 1, 1
        bonus = income + points(6, 0) - dod - 2 * (not treasury) + ("night watch" in has)
        total = change = 0
        for place, card in enumerate(dice.sample("CHSD" * 13 + "JJ", 5)):
            diamond, spade = (rule == "suits.toml" and card == suit for suit in "DS")
            armory = "armory" in has and place < 3
            earned = points(8 if "fighting" in has else 6, bonus + armory + diamond - 2 * (card == "C"))
            total += earned
            treasury += earned > 0 and (card == "H" or diamond)
            change += spade and not earned
        change += 2 if total < 2 else 1 if total < 5 else 0 if total == 5 else -1 - (total - 6) // 4
        gain = -2 if total < 2 else 0 if total < 5 else 1 if total == 5 else 2
        threat += change + (rule == "restless.py" and number % 3 == 0)
        xp = max(0, xp + (max(gain, 0) if rule == "infirmary.py" else gain))
        if rule == "arson.py" and total < 2 and dice.randint(1, 6) <= 3:
            has.discard("armory")
        if xp // 5 > highest // 5 and wanted:
            has.add(wanted.pop(0))
        highest = max(highest, xp)
    return {"threat": threat, "xp": xp, "treasury": treasury}


@pytest.mark.parametrize(
    ("name", "parameters", "build"),
    [
        ("night-watch.toml", {"xp": 4}, ["armory", "night watch"]),
        ("suits.toml", {"dod": 2}, ["fighting"]),
        ("restless.py", {}, ["fighting"]),
        ("infirmary.py", {"xp": 2, "dod": 5, "edges": ["medical_center"]}, ["fighting", "armory"]),
        ("arson.py", {"dod": 5, "edges": ["armory"]}, ["fighting"]),
    ],
)
def test_a_recipe_does_what_it_says(name, parameters, build, tmp_path):
    lodge, dice = recipe(name, tmp_path, threat=20, **parameters), Random(0)
    result = sk.simulate(lodge, trials=TRIALS)
    games = [by_hand(name, dice, build=build, **parameters) for _ in range(TRIALS)]
    for measure in games[0]:
        values = [game[measure] for game in games]
        assert result.mean(measure).value == pytest.approx(fmean(values), abs=4 * stdev(values) * (2 / TRIALS) ** 0.5)
    assert slow_lines(lodge) == []


def test_a_new_edge_waits_for_its_prerequisites_and_stacks_if_starred():
    rules = {"Night Watch": {"needs": "Fame", "fighting": 1, "starred": True}}
    story = played([6, 6, 6, 6, 5], xp=3, edge_rules=rules, build=["Night Watch", "fame"])
    assert modifiers(story)[::5] == [0, 0, 0, 0, 1]
    assert modifiers(played([5], rank=1, dod=0, edge_rules=rules, edges=["fame", *["night watch"] * 2])) == [2] * 5


def test_a_hindrance_is_bought_off_only_with_its_prerequisites():
    debts = {"hindrance_rules": {"Debts": {"income": -1, "needs": "fame"}}, "hindrances": "Debts", "xp": 3}
    story = played([6, 6, 6, 6, 5], build=["debts", "fame"], **debts)
    assert modifiers(story, "Income") == [-1, -1, -1, -1, 0]


def test_a_cards_xp_joins_the_result():
    story = played([month(5, cards=["Spade"] * 2 + ["blank"] * 3)], suits={"Spade": {"xp": 1, "threat": -1}})
    assert (story.measures["xp"], story.measures["threat"]) == (3, 3)


def test_a_dotted_name_changes_one_cell_of_a_sheets_table(tmp_path):
    lodge = recipe("suits.toml", tmp_path).replace({"suits.diamonds.modifier": 3})
    assert [lodge.setting(f"suits.diamonds.{key}") for key in ("modifier", "income")] == [3, 1]


def test_a_house_rule_has_its_own_fields_for_advances_spent_at_the_start():
    class Counted(sk.Lodge):
        def start(self):
            return {**super().start(), "bought": 0}

        def buy(self, s, roll, name):
            s.bought += 1
            super().buy(s, roll, name)

    assert Counted(rank=1, advances=0).start()["fighting"] == 10


def test_a_misspelt_edge_in_a_rule_is_an_error():
    class Misspelt(sk.Lodge):
        def is_broke(self, s):
            return "libary" in s.edges

    with pytest.raises(sk.InputError, match="Did you mean 'library'"):
        sk.simulate(Misspelt(1), trials=10)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"suits": {"spdes": {"xp": 1}}}, "Did you mean 'spades'"),
        ({"suits": {"spades": {"modifer": 1}}}, "Did you mean 'modifier'"),
        ({"suits": {"spades": 1}}, "needs keys of its own"),
        ({"suits": {"spades": {"xp": 99}}}, "suits.spades.xp=99 is out of range"),
        ({"edge_rules": {"Watch": {"needs": "armry"}}}, "Did you mean 'armory'"),
        ({"edge_rules": {"Watch": {"needs": "Watch"}}}, "can never be bought"),
        ({"edge_rules": {"Income": {"income": 1}}}, "Rename"),
        ({"edge_rules": {"Watch": {"needs": "fame"}}, "build": ["watch"]}, "Watch needs the Fame Edge"),
    ],
)
def test_a_bad_table_is_refused(parameters, message):
    with pytest.raises(sk.InputError, match=message):
        sk.Lodge(**parameters)
