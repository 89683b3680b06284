"""Plans, mixes and policy functions."""

import pickle
from itertools import product

import numpy as np
import pytest
from pytest import approx

import simkit as sk
from simkit.games.territory.purse import Bid, Bids
from tests.games.territory.scripts import pools, script
from tests.support import assert_within_error


def bids(plan, rounds, side="attacker", **settings):
    model = sk.Takeover(**{"lv": 15, f"{side}_clout": 12, f"{side}_spread": plan} | settings)
    return [dice - 6 for dice in pools(sk.replay(model, script(rounds)), side)]


def taken(plan, **settings):
    return sk.solve(sk.Takeover(lv=15, attacker_clout=9, attacker_spread=plan, **settings)).mean("taken").value


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (2, [6, 6, 0, 0, 0, 0]),
        ("rolls 2-4", [0, 4, 4, 4, 0, 0]),
        ("roll 6", [0, 0, 0, 0, 0, 12]),
        ("needed", [4, 3, 2, 1, 1, 1]),
        ("longest", [3, 3, 2, 2, 1, 1]),
        ("last stand", [0, 0, 0, 4, 4, 4]),
    ],
)
def test_plans(plan, expected):
    assert bids(plan, "LTLWWW") == expected
    assert bids(plan, "WTWLLL", "defender") == expected


def test_longest_heeds_the_roll_limit_and_a_claims_pool():
    assert bids("longest", "TTTTTT", lv=40, roll_limit="attacker_pool") == [2] * 6
    assert pools(sk.replay(sk.Claim(30, 3, 6, spread="longest"), {"successes": [1, 1, 1]})) == [5, 5, 5]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" 3 ", 3),
        (3.0, 3),
        ("Rounds 1 to 3", 3),
        ("rolls_2–4", "rolls 2-4"),
        ("Last-Stand", "last stand"),
        ("100% 2", 2),
        ({"2": 0.25, "needed": 0.75, 5: 0}, "25% 2 + 75% needed"),
        ("10% 2 + 15 % rolls 1-2+75% needed", "25% 2 + 75% needed"),
    ],
)
def test_ways_to_write_a_plan(typed, plain):
    model = sk.Claim(spread=typed)
    assert model == sk.Claim(spread=plain) == eval(f"sk.{model!r}") == pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("longst", "Did you mean 'longest'"),
        ("3-5", "rolls 3-5"),
        ("rolls 5-3", "backwards"),
        ("rolls 0-3", "out of range"),
        (2.5, "whole number"),
        ("60% 2 + 60% 3", "add up to 120%"),
        ("60% 2 + 3", "as a mix"),
        ({2: -1, 3: 2}, "out of range"),
        ({"50% 1 + 50% 2": 1}, "mix inside a mix"),
    ],
)
def test_bad_plans_are_refused(typed, words):
    with pytest.raises(sk.InputError, match=words):
        sk.Takeover(attacker_spread=typed)


def test_a_mix_is_drawn_once_and_kept():
    model = sk.Takeover(lv=15, attacker_clout=12, attacker_spread="50% 1 + 50% rolls 2-3")
    story = sk.replay(model, {"attacker plan": [2], **script("WWW")})
    assert pools(story, "attacker") == [6, 12, 12]
    assert "follows the plan: rolls 2-3" in str(story)


def test_two_mixes_are_drawn_apart():
    ours, theirs = {1: 0.3, "longest": 0.7}, {"roll 2": 0.6, 5: 0.4}
    expected = sum(
        p * q * taken(one, defender_clout=9, defender_spread=other)
        for one, p in ours.items()
        for other, q in theirs.items()
    )
    model = sk.Takeover(lv=15, attacker_clout=9, defender_clout=9, attacker_spread=ours, defender_spread=theirs)
    assert sk.solve(model).mean("taken") == approx(expected)
    assert_within_error(sk.simulate(model, 40_000, workers=1).mean("taken"), expected)


def test_a_function_equals_the_spread_that_it_restates():
    def thirds(purse):
        rolls = np.maximum(3 - purse.rolls, 1)
        return np.ceil(purse.clout / rolls), np.ceil(purse.coins / rolls)

    assert taken(thirds, attacker_coins=2) == approx(taken(3, attacker_coins=2))
    by_function, by_number = (sk.simulate(sk.Claim(15, 6, 8, 2, plan), 2000, workers=1) for plan in (thirds, 3))
    assert by_function.chances("days") == by_number.chances("days")


def test_dice_alone_bid_every_coin():
    story = sk.replay(sk.Claim(4, coins=3, spread=lambda purse: 0), {"successes": [1]})
    assert story.measures["claimed"]


@pytest.mark.parametrize(("side", "sign"), [("attacker", 1), ("defender", -1)])
def test_a_policy_sees_who_won_each_round(side, sign):
    seen = []

    @sk.Purse.remembers(3)
    def watching(purse):
        seen.append((list(purse.history), purse.last, purse.rolls, purse.needed, purse.rival_needs))
        return 0

    bids(watching, "WTLWW", side)
    history = sign * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 1], [1, -1, 0]])
    needs = [(3, 3), (2, 3), (2, 3), (2, 2), (1, 2)]
    assert seen == [(row.tolist(), row[0], at, *needs[at][::sign]) for at, row in enumerate(history)]


def test_a_policy_cannot_tell_what_the_rival_holds_bid_or_rolled():
    def seen_against(rounds, **rival):
        seen = []

        @sk.Purse.remembers(4)
        def watching(purse):
            seen.append({name: np.asarray(value).tolist() for name, value in vars(purse).items()})
            return 1

        bids(watching, rounds, **rival)
        return seen

    rich = {"defender_pool": 9, "defender_clout": 20, "defender_coins": 1, "defender_spread": 2}
    assert seen_against("LWLL") == seen_against([(1, 7), (2, 0), (0, 1), (1, 9)], **rich)


def test_a_policy_with_a_memory_is_solved_and_sampled_alike():
    @sk.Purse.remembers(2)
    def after_two_losses(purse):
        return purse.clout * (purse.history == -1).all(axis=0)

    model = sk.Takeover(lv=15, attacker_clout=9, attacker_spread=after_two_losses)
    assert 0.5 < taken(after_two_losses) < taken("longest")
    assert_within_error(sk.simulate(model, 30_000, workers=1).mean("taken"), taken(after_two_losses))


def test_a_policy_cannot_change_the_game_through_its_purse():
    @sk.Purse.remembers(2)
    def forger(purse):
        purse.history[:] = 1
        return 0

    assert sk.replay(sk.Takeover(lv=10, attacker_spread=forger), script("LL")).turns[-1].state["history"] == [-1, -1]


def test_a_policy_may_use_if():
    assert bids(lambda purse: purse.clout if purse.lost > purse.won else 0, "WLLL") == [0, 0, 0, 12]


@pytest.mark.parametrize("least", [(0, 0), (3, 0), (0, 2)])
@pytest.mark.parametrize("first", [(3, 2), (0, 0), (1, 2), (2, 1)])
def test_the_bids_on_offer_are_every_legal_one_with_the_plans_first(least, first):
    first = Bid(*map(max, first, least, strict=True))
    offered = list(Bids(first, Bid(*least), Bid(3, 2)))
    assert offered[0] == first
    assert sorted(offered) == list(product(range(least[0], 4), range(least[1], 3)))


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        (lambda purse: purse.clout + 1, "bid 10 of its Clout while holding 9"),
        (lambda purse: -1, "bid -1"),
        (lambda purse: purse.clout / 2, "bid 4.5"),
        (lambda purse: np.nan, "bid nan"),
        (lambda purse: (0, 1), "bid 1 of its Coins"),
        (lambda purse: None, "returns dice"),
        (lambda purse: (0, 0, 0), "returns dice"),
        (lambda purse: purse.history[0], "remembers"),
    ],
)
def test_bad_policies_are_explained(policy, words):
    with pytest.raises(sk.InputError, match=words):
        taken(policy)
