"""Each rule and ruling of a Claim, on scripted rolls."""

import pytest

import simkit as sk
from tests.games.territory.scripts import pools


def play(rolls, turns=None, **settings):
    return sk.replay(sk.Claim(**settings), {"successes": rolls}, turns)


def after_each(story, field):
    return [turn.state[field] for turn in story.turns[1:]]


def test_successes_must_reach_the_lv():
    assert play([4, 4, 2], lv=10, pool=3).measures == {"claimed": True, "days": 6, "rolls": 3}
    assert play([4, 4, 1], lv=10, pool=3).measures == {"claimed": False, "days": 6, "rolls": 3}


def test_it_stops_once_claimed():
    assert play([3], lv=3).measures == {"claimed": True, "days": 2, "rolls": 1}


def test_clout_adds_dice_but_no_rolls():
    story = play([1, 1], lv=10, pool=2, clout=30)
    assert (pools(story), story.measures["rolls"], story.unfinished) == ([32, 2], 2, False)


def test_spread_rounds_each_bid_up():
    story = play([1, 1, 1, 1], lv=30, pool=4, clout=7, coins=2, spread=3)
    assert pools(story) == [7, 6, 6, 4]
    assert after_each(story, "successes") == [2, 4, 5, 6]


def test_coins_add_and_are_spent_only_on_a_success():
    story = play([0, 1, 1], lv=30, pool=3, coins=2)
    assert (after_each(story, "successes"), after_each(story, "coins")) == ([0, 3, 4], [2, 0, 0])


def test_coins_on_every_roll():
    story = play([1, 0, 1], lv=30, pool=3, coins=2, spread=3, coin_use="every_roll")
    assert after_each(story, "successes") == [3, 3, 6]


def test_clout_on_each_roll():
    assert pools(play([1, 1, 1], lv=30, pool=3, clout=4, spread=3, clout_refresh="each_roll")) == [7, 7, 7]


@pytest.mark.parametrize(
    ("ruling", "days"), [("next", [2, 4, 5, 7, 8]), ("rest", [2, 4, 5, 6, 7]), ("never", [2, 4, 6, 8, 10])]
)
def test_an_exceptional_success_halves_the_wait(ruling, days):
    assert after_each(play([4, 5, 1, 5, 1], lv=30, pool=5, exceptional_halves=ruling), "days") == days


def test_coins_do_not_make_a_roll_exceptional():
    assert play([4, 1], lv=30, pool=2, coins=3).measures["days"] == 4


def test_the_numbers_of_the_text_are_parameters():
    assert after_each(play([3, 1, 1], lv=30, pool=3, roll_days=7, exceptional_at=3), "days") == [7, 11, 18]
    assert after_each(play([5, 1], lv=30, pool=2, exceptional_days=0), "days") == [2, 2]


def test_a_failed_roll():
    assert play([3, 0, 3], lv=6).measures["claimed"]
    assert play([3, 0], lv=6, failed_roll="abandon").measures == {"claimed": False, "days": 4, "rolls": 2}


def test_a_new_attempt_starts_from_zero_with_a_full_purse_and_the_days_add_up():
    story = play([1, 5, 4, 4], lv=9, pool=2, clout=3, coins=1, attempts=2)
    assert (pools(story), after_each(story, "successes")) == ([5, 2, 5, 2], [2, 0, 5, 9])
    assert story.measures == {"claimed": True, "days": 8, "rolls": 4}


def test_a_mid_claim_start():
    story = play([1, 1], lv=10, pool=6, successes=7, rolls_made=4, hastened=True, clout=4, spread=6)
    assert (pools(story), story.measures) == ([8, 8], {"claimed": False, "days": 3, "rolls": 2})


def test_no_wait_is_halved_at_the_start_under_the_ruling_never():
    assert play([1, 1], pool=2, hastened=True, exceptional_halves="never").measures["days"] == 4


def test_a_claim_already_made_rolls_nothing():
    story = play([], lv=5, successes=6)
    assert story.measures == {"claimed": True, "days": 0, "rolls": 0}
    assert "already met" in str(story)


def test_a_start_with_no_roll_left_is_refused():
    with pytest.raises(sk.InputError, match="leaves no roll"):
        sk.Claim(pool=4, rolls_made=4)


def test_one_of_a_thing_is_singular():
    text = str(play([1], lv=1, clout=1, coins=1))
    assert "bids 1 Clout die and 1 Coin\n" in text
    assert "0 of 1 success;" in text
