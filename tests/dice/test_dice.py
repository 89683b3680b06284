from collections import Counter
from functools import cache
from itertools import product
from random import Random

import icepool
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simkit as sk
from simkit.dice import Die, chance, d, pool, weighted
from tests.dice.oracles import assert_same, from_icepool


@given(st.integers(1, 8), st.integers(1, 8), st.integers(0, 6))
def test_algebra_matches_icepool(a, b, count):
    assert_same(d(a).highest(d(b)), from_icepool(icepool.highest(icepool.d(a), icepool.d(b))))
    assert_same(d(a).lowest(d(b)), from_icepool(icepool.lowest(icepool.d(a), icepool.d(b))))
    assert_same(d(a, count) - d(b), from_icepool(count @ icepool.d(a) - icepool.d(b)))
    assert_same(d(a).map(lambda v: v // 2), from_icepool(icepool.d(a) // 2))


@cache
def face_by_face(again, rote, depth):
    """Successes on one d10, following every face."""
    chances = Counter()
    for face in range(1, 11):
        rolls_on = depth and (face >= again or (rote and face < 8))
        for more, share in (face_by_face(again, False, depth - 1) if rolls_on else {0: 1}).items():
            chances[(face >= 8) + more] += share / 10
    return chances


@pytest.mark.parametrize("again", [10, 9, 8])
@pytest.mark.parametrize("rote", [False, True])
def test_pools_match_brute_force_and_icepool(again, rote):
    one, chances = face_by_face(again, rote, 30), Counter()
    for results in product(one.items(), repeat=2):
        chances[sum(value for value, _ in results)] += np.prod([share for _, share in results])
    assert_same(pool(2, again, rote), chances)

    plain = icepool.Die(
        [(face >= 8) + (icepool.Again if face >= again else 0) for face in range(1, 11)], again_depth=24
    )
    theirs = plain.map({0: plain}) if rote else plain
    assert_same(pool(7, again, rote), from_icepool(7 @ theirs))


def test_a_chance_die_succeeds_on_ten_alone():
    assert_same(pool(0, 8, True), {0: 0.9, 1: 0.1})
    assert_same(pool(-3), {0: 0.9, 1: 0.1})


def test_a_huge_pool_keeps_its_mean_and_folds_under_1e_12():
    assert pool(3000).mean() == pytest.approx(1000, abs=1e-7)
    assert pool(3000).folded and not d(6, 3).folded
    assert pool(1).values[-1] >= 12


@pytest.mark.parametrize(("again", "rote"), [(10, False), (9, True), (8, True)])
def test_made_up_faces_are_fair_and_add_up(again, rote):
    die, random, first_faces, rolls = pool(3, again, rote), Random(1), Counter(), 1500
    for _ in range(rolls):
        successes = die.pick(np.ones(1), random)
        dice = [text.replace("(", "").replace(")", ">").split(">") for text in die.faces(successes, random).split()]
        assert len(dice) == 3
        assert sum(int(face) >= 8 for faces in dice for face in faces) == successes
        first_faces.update(int(faces[0]) for faces in dice)
    error = (0.1 * 0.9 / (3 * rolls)) ** 0.5
    assert all(abs(first_faces[face] / (3 * rolls) - 0.1) < 4.5 * error for face in range(1, 11))


def test_weights_and_chances():
    assert_same(weighted({1: 3, 5: 1, 9: 0}), {1: 0.75, 5: 0.25})
    assert chance(0.3).at_least(1) == pytest.approx(0.3)
    for bad in (lambda: chance(25), lambda: Die([0.5], [1]), lambda: weighted({1: -1}), lambda: pool(10**9)):
        with pytest.raises(sk.InputError):
            bad()


@pytest.mark.parametrize(
    ("rule", "results"),
    [
        (lambda x: 1 if x > 4 else 0, [0, 0, 0, 0, 1, 1]),
        (lambda x: max(x - 3, 0), [0, 0, 0, 1, 2, 3]),
        (lambda x: {1: -1, 6: 2}.get(x, 0), [-1, 0, 0, 0, 0, 2]),
        (lambda x: [5, 7][x % 2], [7, 5, 7, 5, 7, 5]),
        (lambda x: 2 < x < 5 or x in (6,), [False, False, True, True, False, True]),
        (lambda x: (x > 3) + (x > 5), [0, 0, 0, 1, 1, 2]),
        (lambda x: 2**64 * x // 2**64, [1, 2, 3, 4, 5, 6]),
        (lambda x: np.where(x > 4, x, 0), [0, 0, 0, 0, 5, 6]),
        (lambda x: np.maximum(x, 3), [3, 3, 3, 4, 5, 6]),
        (lambda x: (x > 1) & ~(x > 4), [False, True, True, True, False, False]),
        (lambda x: ~(x > 4), [True, True, True, True, False, False]),
        (lambda x: 9 if (x > 5).any() else 0, [0, 0, 0, 0, 0, 9]),
        (lambda x: x.clip(2, 5), [2, 2, 3, 4, 5, 5]),
        (lambda x: (x > 3).astype(int), [0, 0, 0, 1, 1, 1]),
    ],
)
def test_map_means_what_python_does_with_one_result(rule, results):
    die = d(6).map(rule)
    assert_same(die, {int(value): count / 6 for value, count in Counter(results).items()})
    assert die.yes_no == isinstance(results[0], bool)


def test_map_gives_a_yes_or_no_as_one():
    assert_same(chance(0.25).map(lambda yes: ~yes), {0: 0.25, 1: 0.75})
    assert_same(chance(0.25).map(lambda yes: 3 * yes), {0: 0.75, 3: 0.25})


@pytest.mark.parametrize("rule", [lambda x: x / 2, lambda x: None, lambda x: "hit", lambda x: [x, x], lambda x: 2**63])
def test_map_names_a_result_that_is_no_whole_number(rule):
    with pytest.raises(sk.InputError, match="turns 1 into"):
        d(6).map(rule)


def test_a_pool_is_the_same_whichever_were_made_before_it():
    fresh = [Die([0, 1, 2], [7, 2, 1]) for _ in range(2)]
    for count in range(40):
        fresh[0].times(count)
    assert fresh[0].times(37).chances.tolist() == fresh[1].times(37).chances.tolist()
