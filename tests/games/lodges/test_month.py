"""The rules of a month, with scripted rolls."""

import numpy as np
import pytest

import simkit as sk
from tests.games.lodges.scripts import BLANK, CLUB, HEART, JOKER, ends, modifiers, month, played

HAND = (CLUB, BLANK, HEART, CLUB, BLANK)


@pytest.mark.parametrize(
    ("total", "threat", "xp", "tally"),
    [
        (0, 7, 8, "disasters"),
        (1, 7, 8, "disasters"),
        (2, 6, 10, "poor_months"),
        (4, 6, 10, "poor_months"),
        (5, 5, 11, "standstills"),
        (6, 4, 12, "successes"),
        (9, 4, 12, "successes"),
        (10, 3, 12, "triumphs"),
        (13, 3, 12, "triumphs"),
        (14, 2, 12, "triumphs"),
    ],
)
def test_both_sides_of_every_band(total, threat, xp, tally):
    assert ends([total], f"threat xp {tally}", xp=10) == (threat, xp, 1)


def test_bands_and_their_effects_are_parameters():
    bands = {"poor_at": 3, "standstill_at": 4, "success_at": 7, "reward_step": 2, "threat": 10, "xp": 10}
    effects = {"disaster_threat": 5, "poor_xp": -1, "standstill_threat": 1, "success_xp": 3, "reward_threat": 2}
    found = [ends([total], "threat xp", **bands, **effects) for total in (2, 3, 6, 8, 9)]
    assert found == [(15, 8), (11, 9), (11, 11), (9, 13), (7, 13)]


@pytest.mark.parametrize(
    ("reward", "after"),
    [
        ("auto", (0, 4, 1)),
        ("threat", (0, 2, 1)),
        ("xp", (1, 5, 1)),
        ("treasury", (1, 2, 4)),
        (lambda books: {"treasury": np.minimum(books.points, 1)}, (0, 3, 2)),
    ],
)
def test_extra_rewards(reward, after):
    assert ends([18], "threat xp treasury", threat=2, reward=reward) == after


def test_threat_and_xp_stop_at_zero():
    assert ends([0], "xp") == (0,)
    assert ends([6], "threat", threat=0) == (0,)


def test_points_dod_and_clubs_change_the_fights():
    story = played([month(5, income=2, research=1, cards=HAND)], dod=2)
    assert modifiers(story) == [-1, 1, 1, -1, 1]
    assert "+3 from Income and Research on every fight\n  -2 DOD on every fight" in str(story)
    assert "-2 from the card on this fight" in str(story)


@pytest.mark.parametrize(
    ("broke", "treasury", "income", "modifier"),
    [("treasury", 0, 0, -2), ("treasury", 0, 1, 0), ("treasury", 1, 0, 0), ("roll", 9, 0, -2), ("roll", 0, 1, 0)],
)
def test_a_lodge_with_no_income_fights_at_a_penalty(broke, treasury, income, modifier):
    assert modifiers(played([month(5, income)], broke=broke, treasury=treasury)) == [modifier] * 5


def test_armory_points_are_spread_evenly_or_offset_clubs():
    armed = {"rank": 1, "dod": 0, "edges": ["armory"] * 2}
    assert modifiers(played([month(5, cards=HAND)], **armed)) == [0, 1, 1, -1, 1]
    script = month(5, cards=HAND)
    assert modifiers(played([script], armory_use="after_cards", **armed)) == [1, 1, 0, 0, 0]
    assert modifiers(played([script], armory_use="after_cards", edges=["armory"])) == [0, 0, 0, -1, 0]


def test_a_joker_bonus_and_a_deck_with_two_jokers():
    assert modifiers(played([month(5, cards=[JOKER] + [BLANK] * 4)], joker_bonus=2)) == [2, 0, 0, 0, 0]
    with pytest.raises(sk.InputError, match="Joker"):
        played([month(5, cards=[JOKER] * 3 + [BLANK] * 2)], joker_bonus=2)


def test_only_a_success_on_a_heart_is_a_treasure():
    script = month([1, 0, 3, 1, 1], cards=[HEART, HEART, HEART, BLANK, CLUB])
    assert ends([script], "treasures treasury") == (2, 3)
    assert ends([script], "treasures treasury", heart_income=0) == (2, 1)


@pytest.mark.parametrize(
    ("income_to", "treasury", "research", "fighting"),
    [
        ("fighting", 2, 0, 3),
        ("research", 2, 3, 0),
        ("treasury", 5, 0, 0),
        (["research", "treasury"], 3, 2, 0),
        (lambda books: {"research": books.points // 2, "treasury": books.points > 0}, 2, 2, 1),
    ],
)
def test_income_fills_the_reserve_and_is_then_spent(income_to, treasury, research, fighting):
    story = played([month([1] * 5, income=4, research=1)], reserve=2, income_to=income_to, research_to="tech")
    assert story.measures["treasury"] == treasury
    assert (modifiers(story, "Research"), modifiers(story)) == ([research], [fighting] * 5)


def test_savings_buy_no_bonus():
    assert modifiers(played([5], treasury=50)) == [0] * 5


@pytest.mark.parametrize(
    ("research_to", "finished", "fighting"),
    [
        ("fighting", {}, 3),
        ("tech", {"common": 3}, 0),
        ("uncommon", {"uncommon": 1}, 1),
        (["uncommon", "topic"], {"uncommon": 1, "topics": 1}, 0),
        (["weapon", "fighting", "technique"], {"weapons": 1, "techniques": 1}, 1),
        (lambda books: {"Uncommon": books.points}, {"uncommon": 1}, 1),
    ],
)
def test_research_projects(research_to, finished, fighting):
    story = played([month(5, research=3)], research_to=research_to)
    kinds = {name[5:]: count for name, count in story.measures.items() if name.startswith("tech.") and count}
    assert (kinds, story.measures["tech"]) == (finished, sum(finished.values()))
    assert modifiers(story) == [fighting] * 5


def test_research_does_not_carry_over():
    assert ends([month(5, research=1)] * 2, "tech", research_to="uncommon") == (0,)


def test_pcs_help_their_phase_when_at_home():
    helpers = {"income_helpers": [6], "research_helpers": [8], "fighting_helpers": [8, 6], "home_chance": 0.5}
    home = month(5, PCs_at_home=1, Income_help=1, Research_help=2, Fighting_help=3)
    story = played([home, month(5, PCs_at_home=0)], **helpers)
    assert (modifiers(story, "Income"), modifiers(story, "Research")) == ([1, 0], [2, 0])
    assert modifiers(story) == [3] * 5 + [0] * 5


def test_edges_add_to_a_helpers_roll():
    lodge = {"research_helpers": [6], "research_help": "arcane", "edges": ["library", "alchemists_lab", "fame"]}
    assert "Research help (d6, +4 from Edges)" in str(played([month(5, Research_help=1)], **lodge))


def test_hindrances_change_their_phase_until_bought_off():
    hindrances = [sk.Hindrance("Watched", "fighting", -2), "Debts: income -1"]
    story = played([6, 5], xp=3, hindrances=hindrances, build=["watched"])
    assert (modifiers(story), modifiers(story, "Income")) == ([-2] * 5 + [0] * 5, [-1, -1])


def test_expenses_and_wages_are_paid_as_far_as_the_treasury_goes():
    story = played([5, 5, 5], treasury=5, expenses=2, wages=1)
    assert [story.measures[name] for name in ("treasury", "dollars", "unpaid")] == [0, 200, 4]
    assert modifiers(story)[::5] == [0, 0, -2]


def test_a_lodge_is_overrun_only_by_that_ruling():
    assert ends([0, 0, 0], "threat overrun") == (11, False)
    assert ends([0, 0], "threat overrun", months=60, overrun_at=9) == (9, True)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda books: {"treasury": books.points + 1}, "add up to at most"),
        (lambda books: {"treasury": -1}, "gave -1 points"),
        (lambda books: {"treasury": books.points / 2}, "whole numbers"),
        (lambda books: {"tresury": 0}, "Did you mean 'treasury'"),
        (lambda books: books.points, "returns a dict"),
    ],
)
def test_a_policy_that_breaks_the_rules_is_refused(policy, message):
    with pytest.raises(sk.InputError, match=message):
        played([month(5, income=1)], income_to=policy)
