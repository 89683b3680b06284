"""Acquisition and Patronage against the text's own figures."""

from collections import Counter
from itertools import product

import icepool
import pytest

import simkit as sk
from tests.support import assert_known, known_answers

NO_CUTOFFS = {"hex_cutoff": 1000, "urban_cutoff": 1000}


def gains(**values):
    return sk.solve(sk.Acquisition(**values)).distribution("gain").to_dict()


def by_hand(dice, sides, less, floor):
    rolls = [max(floor, sum(faces) - less) for faces in product(range(1, sides + 1), repeat=dice)]
    return pytest.approx({gain: count / len(rolls) for gain, count in Counter(rolls).items()})


@pytest.mark.parametrize("case", known_answers("Acquisition", "Requisition", "Realm", "Recapture"), ids=str)
def test_known_answers(case):
    assert_known(case)


def test_no_town_at_influence_29():
    refused = sk.solve(sk.Acquisition(29))
    assert (refused.mean("allowed"), refused.mean("gain")) == (0, 0)
    assert "Influence 29 supports no town" in refused.model.remarks()[0]
    assert sk.solve(sk.Acquisition(30)).mean("allowed") == 1


@pytest.mark.parametrize("ruled", range(8))
def test_each_town_needs_ten_more_influence(ruled):
    needed = 30 + 10 * ruled
    assert [sk.solve(sk.Acquisition(i, ruled=ruled)).mean("allowed") for i in (needed - 1, needed)] == [0, 1]


def test_the_five_town_example():
    assert gains(influence=80, ruled=5, **NO_CUTOFFS) == by_hand(1, 10, 5, 1)
    assert gains(influence=80, town="urban", ruled=5, **NO_CUTOFFS) == by_hand(2, 10, 5, 2)
    assert gains(influence=80, town="urban", ruled=5) == {0: 1}


@pytest.mark.parametrize("allied", [0, 2, 5, 9, 10])
def test_an_associates_town_can_give_nothing(allied):
    assert gains(influence=20, ruler="ally", allied=allied) == by_hand(1, 5, allied, 0)
    assert gains(influence=20, town="urban", ruler="ally", allied=allied) == by_hand(2, 5, allied, 0)


def test_ruled_and_associated_towns_are_counted_apart():
    assert gains(influence=35, allied=4) == by_hand(1, 10, 0, 1)
    assert gains(influence=35, ruler="ally", ruled=1) == by_hand(1, 5, 0, 0)


@pytest.mark.parametrize(
    ("cutoff", "town", "ruler", "dice", "sides"),
    [(40, "hex", "ally", 1, 5), (40, "urban", "ally", 2, 5), (60, "hex", "self", 1, 10), (80, "urban", "self", 2, 10)],
)
def test_both_sides_of_each_cutoff(cutoff, town, ruler, dice, sides):
    assert gains(influence=cutoff - 1, town=town, ruler=ruler) == by_hand(dice, sides, 0, 0)
    assert gains(influence=cutoff, town=town, ruler=ruler) == {0: 1}
    assert gains(influence=cutoff - 1, town=town, ruler=ruler, cutoff="ceiling") == pytest.approx({1: 1})
    assert f"nothing from Influence {cutoff}" in sk.Acquisition(cutoff, town, ruler).remarks()[0]


def test_79_can_become_99_but_influence_stops_at_100():
    assert sk.replay(sk.Acquisition(79, "urban"), {"gain": [20]}).measures["influence"] == 99
    assert sk.replay(sk.Acquisition(95, "urban", **NO_CUTOFFS), {"gain": [20]}).measures["influence"] == 100


def test_a_past_peak_counts_only_under_its_ruling():
    assert gains(influence=50, peak=60) == by_hand(1, 10, 0, 1)
    assert gains(influence=50, peak=59, cutoff_on="peak") == by_hand(1, 10, 0, 1)
    assert gains(influence=50, peak=60, cutoff_on="peak") == {0: 1}


@pytest.mark.parametrize(
    ("imperial", "highborn", "ruler"), list(product([False, True], [False, True], ["self", "ally"]))
)
def test_only_a_highborn_rules_inside_the_imperium(imperial, highborn, ruler):
    result = sk.solve(sk.Acquisition(35, ruler=ruler, imperial=imperial, highborn=highborn))
    assert result.mean("allowed") == (ruler == "ally" or highborn or not imperial)


def test_house_ruled_numbers_agree_with_icepool():
    house = {"urban_dice": "3d6+1", "ruled_penalty": 3, "urban_floor": 4, "limit_offset": 0, "influence_per_bonus": 5}
    die = (3 @ icepool.d6 + 1 - 9).map(lambda gain: max(gain, 4))
    expected = {gain: float(die.probability(gain)) for gain in die.outcomes()}
    assert gains(influence=20, town="urban", ruled=3, **house) == pytest.approx(expected)


@pytest.mark.parametrize(("dice", "words"), [("ten", "Cannot read"), ("2d1000", "stay within")])
def test_bad_dice_are_refused(dice, words):
    with pytest.raises(sk.InputError, match=words):
        sk.Acquisition(hex_dice=dice)


def test_one_character_finds_a_friend_on_an_influence_check():
    result = sk.solve(sk.Patronage(35))
    assert [result.mean(m) for m in ("found", "mutual", "gain")] == pytest.approx([0.35, 0, 0.35 * 3])


def test_two_characters_share_a_friend_when_both_pass():
    result = sk.solve(sk.Patronage(35, 45, penalty=10, town="urban", allied=1))
    means = [result.mean(m) for m in ("found", "mutual", "gain", "partner_gain")]
    assert means == pytest.approx([1 - 0.75 * 0.65, 0.25 * 0.35, 0.25 * 5, 0])


def test_a_friend_of_one_rewards_only_that_one():
    rolls = {"check": [36, 38], "partner's gain": [4]}
    assert sk.replay(sk.Patronage(35, 38), rolls).measures == {
        "found": True,
        "mutual": False,
        "gain": 0,
        "partner_gain": 4,
        "cost": 0,
        "partner_cost": 0,
    }


def test_a_friendly_town_helps_the_search():
    assert sk.solve(sk.Patronage(35, penalty=5, in_town=True)).mean("found") == pytest.approx(0.40)


def test_a_sacrifice_finds_a_friend_and_is_paid_before_the_cut_off_is_checked():
    result = sk.solve(sk.Patronage(42, pay="sacrifice"))
    assert [result.mean(m) for m in ("found", "cost", "gain")] == pytest.approx([1, 3, 3 / 5 * 3])
    assert sk.solve(sk.Patronage(42, pay="sacrifice", cutoff_on="peak")).mean("gain") == 0
    with pytest.raises(sk.InputError, match="needs the Influence to pay"):
        sk.Patronage(30, 4, pay="sacrifice")


def test_a_shared_group_needs_no_check():
    story = sk.replay(sk.Patronage(5, 20, shared_group=True), {"gain": [2], "partner's gain": [5]})
    assert story.measures == {"found": True, "mutual": True, "gain": 2, "partner_gain": 5, "cost": 0, "partner_cost": 0}
