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
from simkit.dice import Die, chance, d, notation, pool, weighted


def assert_same(die, chances, tolerance=1e-11):
    for value in {*die.values.tolist(), *chances}:
        assert die.chance(value) == pytest.approx(chances.get(value, 0), abs=tolerance), value


def from_icepool(die):
    return {value: float(die.probability(value)) for value in die.outcomes()}


@pytest.mark.parametrize(
    ("text", "sides", "read"),
    [
        ("d20", [20], sum),
        ("3D6 + 2", [6, 6, 6], lambda faces: sum(faces) + 2),
        ("1d8-1d4−1", [8, 4], lambda faces: faces[0] - faces[1] - 1),
        ("d%", [100], sum),
        ("4d6kh3", [6] * 4, lambda faces: sum(sorted(faces)[1:])),
        ("2d20k+3", [20] * 2, lambda faces: max(faces) + 3),
        ("5d4KL2", [4] * 5, lambda faces: sum(sorted(faces)[:2])),
        ("4dF+1", [3] * 4, lambda faces: sum(faces) - 7),
        ("7", [], lambda faces: 7),
    ],
)
def test_notation_matches_brute_force(text, sides, read):
    rolls = Counter(map(read, product(*(range(1, n + 1) for n in sides))))
    assert_same(notation(text), {value: count / rolls.total() for value, count in rolls.items()})


def test_exploding_notation_matches_icepool():
    exploding = icepool.d6.explode(depth=17)
    assert_same(notation("2d6!"), from_icepool(2 @ exploding))
    assert_same(notation("3d6!kh2"), from_icepool(exploding.highest(3, 2)))


@pytest.mark.parametrize(("text", "order"), [("4d6kh3", -1), ("4d6kl3", 1)])
def test_kept_and_dropped_faces_are_fair_and_add_up(text, order):
    die, random, seen, rolls = notation(text), Random(1), Counter(), 1000
    for _ in range(rolls):
        total = die.pick(np.ones(1), random)
        faces = [int(face) for face in die.faces(total, random).replace(", dropping", "").split()]
        assert faces == sorted(faces)[::order] and sum(faces[:3]) == total
        seen.update(faces)
    error = (1 / 6 * 5 / 6 / (4 * rolls)) ** 0.5
    assert all(abs(seen[face] / (4 * rolls) - 1 / 6) < 4.5 * error for face in range(1, 7))


@pytest.mark.parametrize(
    "text",
    [
        *("", "d", "2d", "two dice", "1d6*2", "1 0d6", "1d0", "1000000000d6", "1d6+", "1d6+9999999", "200d1000"),
        *("2d6kh3", "2d6kh0", "100d6kh3", "2d1000kh1", "d1!", "dF!", "1000000000dF"),
    ],
)
def test_bad_notation_is_refused(text):
    with pytest.raises(sk.InputError):
        notation(text)


@given(st.integers(1, 8), st.integers(1, 8), st.integers(0, 6))
def test_algebra_matches_icepool(a, b, count):
    assert_same(d(a).highest(d(b)), from_icepool(icepool.highest(icepool.d(a), icepool.d(b))))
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
