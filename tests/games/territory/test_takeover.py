"""Each rule and ruling of a Takeover and a Tenure, on scripted rolls."""

import pytest

import simkit as sk
from tests.games.territory.scripts import pools, script


def play(rounds, turns=None, **settings):
    return sk.replay(sk.Takeover(**settings), script(rounds), turns)


@pytest.mark.parametrize(("lv", "victories"), [(1, 1), (5, 1), (6, 2), (15, 3), (16, 4), (20, 4), (21, 5)])
def test_victories_are_a_fifth_of_the_lv_rounded_up(lv, victories):
    assert play("W" * victories, lv=lv).measures == {"taken": True, "days": 2 * victories, "rolls": victories}
    assert play("L" * victories, lv=lv).measures == {"taken": False, "days": 2 * victories, "rolls": victories}


def test_a_wide_margin_is_one_victory_and_halves_no_wait():
    assert play([(9, 0), (9, 0)], lv=10).measures == {"taken": True, "days": 4, "rolls": 2}


def test_the_numbers_of_the_text_are_parameters():
    assert play("WW", lv=20, lv_per_victory=10, roll_days=7).measures["days"] == 14
    assert not play("LL", lv=20, months_held=1, victories_per_month=2).unfinished


@pytest.mark.parametrize(
    ("ties", "rounds", "taken"), [("none", "T0W", True), ("attacker", "T", True), ("defender", "0", False)]
)
def test_ties(ties, rounds, taken):
    assert play(rounds, lv=5, ties=ties).measures == {"taken": taken, "days": 2 * len(rounds), "rolls": len(rounds)}


@pytest.mark.parametrize(
    ("bank", "months", "rounds", "taken"),
    [
        ("literal", 3, "L", False),
        ("literal", 3, "WWWW", True),
        ("literal", 4, "", False),
        ("capped", 9, "L", False),
        ("capped", 9, "WWWW", True),
        ("capped", 1, "LLL", False),
        ("buffer", 2, "LLLWWWWWW", True),
        ("buffer", 2, "WWWWWLLLL", False),
    ],
)
def test_the_bank(bank, months, rounds, taken):
    story = play(rounds, lv=20, months_held=months, bank=bank)
    assert story.measures == {"taken": taken, "days": 2 * len(rounds), "rolls": len(rounds)}


def test_a_bank_that_has_won_says_so():
    (remark,) = sk.Takeover(lv=5, months_held=1).remarks()
    assert "already won: it holds 1 victory after 1 month," in remark
    assert not sk.Takeover(lv=5, months_held=1, bank="capped").remarks()


def test_the_roll_limit():
    limited = {"lv": 10, "attacker_pool": 3, "roll_limit": "attacker_pool"}
    assert play("WTT", **limited).measures == {"taken": False, "days": 6, "rolls": 3}
    assert play("WTW", **limited).measures["taken"]
    assert "cannot reach 4 victories" in sk.Takeover(**limited | {"lv": 20}).remarks()[0]


def test_a_defender_who_needs_one_victory_bids_everything():
    model = {"lv": 20, "months_held": 3, "attacker_clout": 28, "defender_clout": 28}
    story = play("WL", **model)
    assert (pools(story, "attacker"), pools(story, "defender")) == ([13, 13], [34, 6])
    assert sk.solve(sk.Takeover(**model, attacker_spread=None)).mean("taken") == pytest.approx(0.0183098, abs=1e-6)


def test_clout_is_spread_over_the_victories_still_needed_with_any_buffer():
    story = play("TWLWWW", lv=15, months_held=1, bank="buffer", attacker_clout=7, defender_clout=4, defender_spread=2)
    assert (pools(story, "attacker"), pools(story, "defender")) == ([8, 8, 7, 7, 7, 6], [8, 8, 6, 6, 6, 6])


def test_clout_on_each_roll():
    assert pools(play("WW", lv=10, defender_clout=3, clout_refresh="each_roll"), "defender") == [9, 9]


def test_coins_count_and_are_spent_only_on_a_success_even_in_a_lost_round():
    story = play([(0, 1), (1, 4), (1, 2)], lv=15, attacker_coins=2, attacker_spread=1)
    assert [turn.state["attacker_coins"] for turn in story.turns] == [2, 2, 0, 0]
    assert play([(1, 2)], lv=5, attacker_coins=2).measures["taken"]
    assert not play([(2, 1)], lv=5, defender_coins=2).measures["taken"]


def test_coins_on_every_roll():
    assert play("LL", lv=10, attacker_coins=2, coin_use="every_roll").measures["taken"]


def test_a_pool_of_zero_rolls_a_chance_die():
    with pytest.raises(sk.InputError, match="cannot show"):
        play("W", lv=5, attacker_pool=0)


def test_a_mid_contest_start_adds_to_the_bank_and_carries_on_the_spread():
    started = {
        "attacker_spread": 4,
        "lv": 20,
        "months_held": 1,
        "attacker_victories": 1,
        "defender_victories": 1,
        "attacker_clout": 6,
    }
    story = play("LL", **started)
    assert (pools(story, "attacker"), story.measures) == ([9, 9], {"taken": False, "days": 4, "rolls": 2})
    assert pools(play("LL", **started, rolls_made=3), "attacker") == [12, 6]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"attacker_victories": 4, "months_held": 4}, "Both sides already"),
        ({"defended": False, "attacker_victories": 1}, "Start a Claim"),
        ({"defended": False, "attacker_pool": 0}, "allows no roll"),
    ],
)
def test_impossible_starts_are_refused(settings, words):
    with pytest.raises(sk.InputError, match=words):
        sk.Takeover(**settings)


def test_undefended_it_is_the_attackers_claim_whatever_the_bank():
    shared = {"lv": 14, "failed_roll": "abandon", "attempts": 2}
    takeover = sk.solve(sk.Takeover(defended=False, months_held=9, attacker_clout=5, attacker_coins=1, **shared))
    claim = sk.solve(sk.Claim(clout=5, coins=1, **shared))
    assert takeover.mean("taken") == pytest.approx(claim.mean("claimed"))
    assert takeover.mean("days") == pytest.approx(claim.mean("days"))


def test_each_month_of_a_tenure_adds_to_the_bank_and_each_challenge_has_fresh_clout():
    model = sk.Tenure(lv=15, months=6, attacker_clout=3, attacker_spread=1)
    story = sk.replay(model, {"challenger": [0, 1, 1], **script("LL" + "WWW")})
    assert story.measures == {"held": False, "months_held": 2}
    assert pools(story, "attacker") == [9, 6, 9, 6, 6]


def test_a_full_bank_wins_a_challenge_without_a_roll():
    story = sk.replay(sk.Tenure(lv=5, months=3), {"challenger": [0, 1, 1]})
    assert story.measures == {"held": True, "months_held": 3}
    assert "After 1 month held" in str(story)
