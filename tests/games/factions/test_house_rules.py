"""The recipes of docs/house-rules/factions.md, each against a referee who knows only its wording."""

import re
from pathlib import Path
from random import Random

import numpy as np
import pytest

import simkit as sk
from simkit.batch.fingerprint import rules_now
from simkit.engine.slow_lines import slow_lines
from tests.games.factions import by_hand
from tests.support import STANDARD_ERRORS

PAGE = Path(__file__).parents[3] / "docs" / "house-rules" / "factions.md"
RECIPES = {"__name__": __name__}
for block in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
    exec(block, RECIPES)


class Raids(by_hand.Table):
    def queued(self, read):
        return super().queued(read) + [(a, b, "raid") for (a, b), result in read.items() if result == 3]

    def drift(self, result):
        return -2 if result == 3 else super().drift(result)

    def act(self, actor, other, kind):
        if kind != "raid":
            super().act(actor, other, kind)
        elif self.border(other, actor) and self.random.randint(1, 6) >= 4:
            self.strength[other] -= 1
            if not self.strength[other]:
                self.rout(other, actor)


class Mercenaries(by_hand.Table):
    def __init__(self, war, random):
        super().__init__(war, random)
        self.gold = dict.fromkeys(self.factions, 0)

    def bonus(self, faction):
        return 3 * (self.gold[faction] >= 5)

    def round(self):
        super().round()
        for name, gold in self.gold.items():
            self.gold[name] += (self.land(name) // 3) - 5 * (name in self.busy and gold >= 5)


class Greedy(by_hand.Table):
    def price(self, actor, node, wall):
        return -self.resources[node] if actor == "Bandits" else super().price(actor, node, wall)


class Plague(by_hand.Table):
    def round(self):
        super().round()
        for name in self.factions:
            if self.strength[name] and self.random.randint(1, 12) == 1:
                self.strength[name] = max(0, self.strength[name] - self.random.randint(1, 6))
                if not self.strength[name]:
                    self.rout(name, None)


@pytest.mark.parametrize("referee", [Raids, Mercenaries, Greedy, Plague])
def test_a_recipe_does_what_its_wording_says(referee):
    war, random = RECIPES[referee.__name__](rounds=8), Random(0)
    result, wars = sk.simulate(war, trials=9000, workers=1), [by_hand.play(war, random, referee) for _ in range(3000)]
    for name in wars[0]:
        values, ours = np.array([one[name] for one in wars]), result.mean(name)
        error = (ours.high - ours.low) / (2 * 1.96) * (1 + 9000 / 3000) ** 0.5
        assert abs(ours - values.mean()) <= STANDARD_ERRORS * error, name
    assert slow_lines(war) == []


def test_a_raid_is_narrated_and_can_rout():
    war = RECIPES["Raids"]("duel", least_strength=1, factions={"Temple": {"strength": 1}})
    story = sk.replay(war, {"action of Guild": [5], "action of Temple": [9], "next action": [1], "raid": [4]})
    assert "Guild: 3 toward Temple (Raid)" in str(story) and story.measures["wins.Guild"]


def test_mercenaries_add_to_the_clash_and_are_then_paid():
    war = RECIPES["Mercenaries"](factions={"Bandits": {"bonds": {"Skull Clan": 7, "Spear Clan": 12}}})
    actions = {"action of Bandits": [7, 7, 2], "action of Skull Clan": [7] * 3, "action of Spear Clan": [7] * 3}
    story = sk.replay(war, actions | {"combat": [-3]}, 3)
    assert "Bandits wins by 2" in str(story)
    assert [turn.state["gold"][0] for turn in story.turns] == [0, 3, 6, 4]


def test_a_step_that_only_calls_its_parent_changes_no_exact_answer():
    class Same(sk.War):
        def act(self, s, roll, actor, other, result):
            super().act(s, roll, actor, other, result)

    ours, theirs = (sk.solve(kind("duel", 3)).mean("wins.Guild").value for kind in (Same, sk.War))
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("row", [{3: "Raid"}, {13: ("Raid", 0)}], ids=str)
def test_a_faulty_action_table_is_explained(row):
    class Faulty(sk.War):
        def actions(self):
            return super().actions() | row

    with pytest.raises(sk.InputError, match="a name and a change of Bond"):
        sk.simulate(Faulty(), trials=10)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(sk.InputError, match="Bandits"):
        sk.War().faction("Bandit")
    with pytest.raises(sk.InputError, match="Gate"):
        sk.War().node("Gaet")


def test_the_store_can_tell_house_rules_apart():
    raids, plague = (rules_now(RECIPES[name]()) for name in ("Raids", "Plague"))
    assert None not in (raids, plague) and raids != plague
