"""The recipes of docs/house-rules/towns.md, each against a loop written from its wording."""

import random
import re
import statistics
from pathlib import Path

import pytest

import simkit as sk

PAGE = (Path(__file__).parents[3] / "docs/house-rules/towns.md").read_text(encoding="utf-8")
RECIPES = {"__name__": __name__}
for code in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
    exec(code, RECIPES)
Revolts, Title, Suspicion = (RECIPES[name] for name in ("Revolts", "Title", "Suspicion"))


def career(d, revolts=False, title=False, levy=None, loss=None):
    def limit():
        return max(0, influence // 10 - 2) + (title and influence >= 45)

    influence, ruled, allied = 38, 0, 0
    for _ in range(6):
        if ruled < limit():
            influence, ruled = influence + max(1, d(10) - ruled) * (influence < 60), ruled + 1
        else:
            influence, allied = influence + max(0, d(5) - allied) * (influence < 40), allied + 1
        if levy and influence >= levy:
            influence -= d(levy)
        if revolts and ruled and d(10) == 1:
            influence, ruled = influence - d(5), ruled - 1
        while ruled > limit():
            influence, ruled, allied = influence - (d(loss) if loss else 0), ruled - 1, allied + 1
    return {"influence": influence, "squads": ruled, "allied": allied}


def scam(d, loss=None, reward=None, suspicion=False):
    influence, captures = 35, 0
    while captures < 6 and 30 <= influence < (100 if reward else 60):
        if captures and loss and (influence := influence - d(loss)) < 30:
            break
        influence += d(10) * (influence < 60) + (d(reward) if captures and reward else 0)
        captures += 1
        if suspicion and captures > 1 and d(6) <= captures:
            influence -= d(10)
    return {"influence": min(influence, 100), "captures": captures}


@pytest.mark.parametrize(
    ("model", "loop", "rules"),
    [
        (Revolts(38, 6), career, {"revolts": True}),
        (Title(38, 6), career, {"title": True}),
        (sk.Realm(38, 6, levies=1, levy_cost="1d6", loss_cost="1d12"), career, {"levy": 6, "loss": 12}),
        (sk.Recapture(35, cycles=6, loss_cost="1d10"), scam, {"loss": 10}),
        (sk.Recapture(35, cycles=6, occupier_reward="1d4"), scam, {"reward": 4}),
        (Suspicion(35, cycles=6), scam, {"suspicion": True}),
    ],
)
def test_a_house_rule_agrees_with_its_wording(model, loop, rules):
    dice, solved = random.Random(0), sk.solve(model)
    games = [loop(lambda sides: dice.randint(1, sides), **rules) for _ in range(8000)]
    for measure in games[0]:
        values = [game[measure] for game in games]
        error = statistics.stdev(values) / len(values) ** 0.5
        assert solved.mean(measure) == pytest.approx(statistics.fmean(values), abs=4 * error + 1e-9), measure


def test_a_revolt_keeps_squads_and_the_limit_right():
    model = Revolts(50, 1, ruled=3, ruled_urban=2, allies="none", urban_share=0)
    end = sk.replay(model, {"revolt": [1], "disgrace": [5]}).measures
    assert [end[name] for name in ("influence", "ruled", "squads", "towns_lost", "passed_up")] == [45, 2, 12, 1, 1]


def test_a_change_of_influence_gives_up_towns_at_once():
    class Scandal(sk.Realm):
        def turn(self, s, roll):
            self.change_influence(s, roll, -200)
            self.lose_town(s, roll)

    end = sk.replay(Scandal(50, 1, ruled=3, ruled_urban=1), {}).measures
    assert [end[name] for name in ("influence", "ruled", "squads", "allied", "towns_lost")] == [0, 0, 0, 3, 3]


def test_levies_go_through_change_influence():
    class Resilient(sk.Realm):
        def change_influence(self, s, roll, amount, member=0):
            super().change_influence(s, roll, max(0, amount), member)

    assert sk.solve(Resilient(30, 1, levies=3)).mean("influence") == pytest.approx(35.5)


def test_a_character_can_give_away_a_town_that_there_is_room_for():
    end = sk.replay(sk.Realm(30, 1), {"town": ["give it away"], "gain": [5]}).measures
    assert (end["influence"], end["ruled"], end["allied"]) == (35, 0, 1)


def test_a_rolled_levy_needs_the_most_that_it_can_cost():
    end = sk.replay(sk.Recapture(30, cycles=1, levy_to=30, levy_cost="1d4"), {"gain": [8], "levy": [1, 3, 1]}).measures
    assert (end["influence"], end["goods"], end["profit"]) == (33, 3, 8)
    assert sk.solve(sk.Requisition(in_town=True, pay="levy", levy_cost="1d4")).mean("cost") == pytest.approx(2.5)
    with pytest.raises(sk.InputError, match="pay for it: 4"):
        sk.Requisition(3, in_town=True, pay="levy", levy_cost="1d4")


@pytest.mark.parametrize(
    ("cost", "words"), [("1d6-2", "stay within 0"), (-1, "out of range"), ("lots", "number or dice"), ("d", "as dice")]
)
def test_a_bad_cost_is_refused(cost, words):
    with pytest.raises(sk.InputError, match=words):
        sk.Recapture(loss_cost=cost)


def test_numbers_and_dice_share_a_sweep():
    table = sk.sweep(sk.Recapture(50, cycles=2, hex_cutoff=100), {"loss_cost": [0, "2", "1d6"]}, measures="profit")
    assert table["mean"].tolist() == pytest.approx([11, 9, 7.5])
    assert sk.Recapture(loss_cost="3").parameters()["loss_cost"].kind == "int"


def test_views_follow_a_house_rule():
    assert "Influence 40 to 49 with room for 2 to 3 towns" in sk.views.career_stalls(Title(offers=12)).verdict
    assert "ruling 3 needs Influence 45" in Title().why_not(3, 44)
    rolled = sk.Recapture(cycles=10, occupier_reward="1d3", loss_cost="1d2")
    assert "ends it is loss_cost=8" in sk.views.scam_repairs(rolled).verdict
    assert any(note.startswith("With loss_cost=8:") for note in sk.views.farming(rolled).notes)
