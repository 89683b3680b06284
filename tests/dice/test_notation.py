import re
from collections import Counter
from contextlib import suppress
from itertools import product
from random import Random

import cloudpickle
import icepool
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simkit as sk
from simkit.dice import in_words, notation
from tests.dice.oracles import assert_same, from_icepool


@pytest.mark.parametrize(
    ("text", "sides", "read"),
    [
        ("d20", [20], sum),
        ("3D6 + 2", [6] * 3, lambda f: sum(f) + 2),
        ("1d8-1d4−1", [8, 4], lambda f: f[0] - f[1] - 1),
        ("2 d 6\N{NO-BREAK SPACE}+ –1", [6] * 2, lambda f: sum(f) - 1),
        ("10 - -d4", [4], lambda f: 10 + f[0]),
        ("d%", [100], sum),
        ("d66", [6, 6], lambda f: 10 * f[0] + f[1]),
        ("1d66", [66], sum),
        ("4dF+1", [3] * 4, lambda f: sum(f) - 7),
        ("4dFkh2", [3] * 4, lambda f: sum(sorted(f)[2:]) - 4),
        ("7", [], lambda f: 7),
        *(
            (text, [6] * 4, lambda f: sum(f) - min(f))
            for text in ("4d6kh3", "4d6K3", "4d6dl1", "4d6 DL", "4d6d1", "4d6 drop lowest", "4d6, drop the lowest 1")
        ),
        ("4d6 keep 3 best", [6] * 4, lambda f: sum(f) - min(f)),
        ("4d6dh1", [6] * 4, lambda f: sum(f) - max(f)),
        ("5d4KL2", [4] * 5, lambda f: sum(sorted(f)[:2])),
        ("5d4dl1dh2", [4] * 5, lambda f: sum(sorted(f)[1:3])),
        ("2d20k+3", [20] * 2, lambda f: max(f) + 3),
        ("3d6r1", [5] * 3, lambda f: sum(f) + 3),
        ("3d6r1r2kh2", [4] * 3, lambda f: sum(sorted(f)[1:]) + 4),
        ("2d6ro<=2", [6] * 4, lambda f: sum(f[i] if f[i] > 2 else f[i + 2] for i in range(2))),
        ("4d10cs>=7", [10] * 4, lambda f: sum(x >= 7 for x in f)),
        ("3d10cs>7", [10] * 3, lambda f: sum(x > 7 for x in f)),
        ("4d6kl3cs=2", [6] * 4, lambda f: sorted(f)[:3].count(2)),
        ("1+2d6*3", [6] * 2, lambda f: 1 + sum(f) * 3),
        ("(d6+1)×d4", [6, 4], lambda f: (f[0] + 1) * f[1]),
        ("(d6-4)/2", [6], lambda f: (f[0] - 4) // 2),
        ("20/d6/2", [6], lambda f: 20 // f[0] // 2),
        ("d6*100000+d6", [6, 6], lambda f: f[0] * 100000 + f[1]),
        ("MAX(d8, d6, 3) - min(d4, 2d4)", [8, 6, 4, 4, 4], lambda f: max(*f[:2], 3) - min(f[2], f[3] + f[4])),
        ("(2d6+1) ≥ 8", [6] * 2, lambda f: sum(f) >= 7),
        ("(d6)>d8", [6, 8], lambda f: f[0] > f[1]),
        ("(d6)!=2", [6], lambda f: f[0] != 2),
        ("d20+5>=15", [20], lambda f: f[0] >= 10),
        ("((d20)>=11)*d8", [20, 8], lambda f: f[1] if f[0] >= 11 else 0),
        ("((d4)>1)+((d4)>2)", [4, 4], lambda f: (f[0] > 1) + (f[1] > 2)),
    ],
)
def test_notation_matches_brute_force(text, sides, read):
    rolls = Counter(map(read, product(*(range(1, n + 1) for n in sides))))
    assert_same(notation(text), {int(value): count / rolls.total() for value, count in rolls.items()})
    assert notation(text).yes_no == isinstance(next(iter(rolls)), bool)


def test_exploding_matches_icepool():
    compounded = icepool.d6.explode(depth=17)
    for text in ("2d6!", "2d6!!"):
        assert_same(notation(text), from_icepool(2 @ compounded))
    assert_same(notation("3d6!!kh2"), from_icepool(compounded.highest(3, 2)))
    assert_same(notation("3d6!!cs>=8"), from_icepool(3 @ compounded.map(lambda total: int(total >= 8))))
    assert_same(notation("d6 explode>=5"), from_icepool(icepool.d6.explode([5, 6], depth=26)))
    assert_same(notation("d6r1!"), from_icepool(icepool.Die(range(2, 7)).explode(depth=18)))
    assert_same(notation("7d10!>=9cs>=8"), dict(enumerate(sk.dice.pool(7, 9).chances)))


def test_the_two_kinds_of_explosion_differ_when_dice_are_kept():
    assert notation("6d10!k3").mean() == pytest.approx(23.302, abs=5e-4)
    assert notation("6d10!!k3").mean() == pytest.approx(26.542, abs=5e-4)


def exploding_hands(count, sides, least):
    """Every set of faces that exploding dice can end with, rolled a die at a time."""
    hands, rolling = Counter(), {((), count): 1.0}
    while rolling:
        later = Counter()
        for ((faces, left), chance), face in product(rolling.items(), range(1, sides + 1)):
            later[tuple(sorted((*faces, face))), left - (face < least)] += chance / sides
        hands.update({faces: chance for (faces, left), chance in later.items() if not left})
        rolling = {key: chance for key, chance in later.items() if key[1] and chance > 1e-15}
    return hands


@pytest.mark.parametrize(
    ("cut", "read"),
    [
        ("kh2", lambda f: sum(f[-2:])),
        ("kl2", lambda f: sum(f[:2])),
        ("dl1", lambda f: sum(f[1:])),
        ("dh1", lambda f: sum(f[:-1])),
        ("dh1dl1", lambda f: sum(f[1:-1])),
        ("dl1cs>=3", lambda f: sum(x >= 3 for x in f[1:])),
    ],
)
@pytest.mark.parametrize("least", [5, 4])
def test_further_dice_are_kept_and_dropped_like_any(cut, read, least):
    chances = Counter()
    for faces, chance in exploding_hands(3, 5, least).items():
        chances[read(faces)] += chance
    assert_same(notation(f"3d5!>={least}{cut}"), chances)


@given(st.integers(1, 12), st.integers(2, 10), st.integers(0, 5), st.integers(0, 5), st.booleans())
def test_dropping_matches_icepool(kept, sides, low, high, reroll):
    count, die = kept + low + high, icepool.d(sides).reroll([1], depth=int(reroll))
    theirs = die.pool(count)[low : count - high].sum()
    assert_same(notation(f"{count}d{sides}{'ro1' * reroll}dl{low}dh{high}"), from_icepool(theirs))


def test_the_largest_keep_is_right():
    assert notation("20d200kh19").mean() + notation("20d200kl1").mean() == pytest.approx(20 * 100.5)
    assert notation("200d6dl1").mean() == pytest.approx(699)


def numbers(faces):
    """The faces that stand: not the rerolled ones, and not the dropped ones."""
    return [int(face) for face in re.findall(r"-?\d+", re.sub(r"\(\d+\)|, dropping.*", "", faces))]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        *((text, sum) for text in ("4d6dl1", "4d6kl3", "5d6dl1dh1", "3d4!", "4d4!k3", "4d4!!k3", "3d4!>=3dh1", "d66")),
        *((text, sum) for text in ("4dFkh2", "3d6r1", "3d6ro<=2kh2", "2d4r1!")),
        ("4d6!cs>=5", lambda f: sum(x >= 5 for x in f)),
        ("4d6!dl1cs<=3", lambda f: sum(x <= 3 for x in f)),
        ("2d6*d4+1", lambda f: (f[0] + f[1]) * f[2] + 1),
        ("d20/d4", lambda f: f[0] // f[1]),
        ("min(d8,d6)", min),
        ("max(d8,3)", lambda f: max(f[0], 3)),
        ("(2d6)>d12", lambda f: f[0] + f[1] > f[2]),
    ],
)
def test_made_up_faces_give_every_result(text, read):
    die, random = notation(text), Random(1)
    for result in [*die.values[:12].tolist() * 3, int(die.values[-1])]:
        assert read(numbers(die.faces(result, random))) == result


@pytest.mark.parametrize("text", ["4d6kh3", "4d6kl3", "4d6!k2", "4d6!cs>=5", "4d6ro1", "4d6r<=2"])
def test_made_up_faces_are_fair(text):
    die, random, seen = notation(text), Random(1), Counter()
    for _ in range(400):
        seen.update(re.findall(r"\d", die.faces(die.pick(np.ones(1), random), random)))
    error = (1 / 6 * 5 / 6 / seen.total()) ** 0.5
    assert all(abs(seen[face] / seen.total() - 1 / 6) < 4.5 * error for face in "123456")


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        ("6d10>=7", ["(6d10)>=7", "6d10cs>=7"]),
        ("d20>15", ["(d20)>15", "d20cs>15"]),
        ("1+(2d6+1 >= 8)", ["1+((2d6+1)>=8)"]),
        ("2d6ro<2+1", ["2d6ro<=2+1", "2d6ro<=1+1"]),
        ("2d6r>4", ["2d6r>=4", "2d6r>=5"]),
        ("d6!>=4", ["(d6!)>=4", "d6!cs>=4", "d6 explode>=4"]),
        ("6d10!>8k3", ["6d10!>=8k3", "6d10!>=9k3"]),
        ("4d6kh3r1", ["4d6r1kh3"]),
        ("6d10k3!", ["6d10!k3"]),
        ("3d6x10", ["3d6*10"]),
    ],
)
def test_where_rollers_disagree_each_spelling_is_offered(text, offers):
    with pytest.raises(sk.InputError, match="disagree") as refusal:
        notation(text)
    assert all(f" {offer} " in str(refusal.value) for offer in offers)
    assert len(set(map(in_words, offers))) == len(offers)


@pytest.mark.parametrize(
    ("cause", "texts"),
    {
        "It needs": ["", "d", "2d", "two dice", "1 0d6", "1d6+", "(d6", "d6)", "10d6 d4", "d6²", "1.5*d6", "2(d6)"],
        "Use up to 200 dice": ["1d0", "201d6", "d1001", "999dF"],
        "too large": ["1d6+9999999", "1000000000d6"],
        "must be kept": ["2d6kh3", "2d6kh0", "2d6dl2", "4d6kh2dl2"],
        "explode": ["d1!", "dF!", "d6!1", "d6!!!", "d6r6!", "d6 explode>=1"],
        "reroll": ["d6r<=6", "d6r7", "d6r1ro2"],
        "divide by 0": ["d6/0", "d6/(d4-1)"],
        "two or more": ["max(2d6)"],
        "limit": [
            *("200d1000", "200d1000kh100", "d1000*d1000", "20d100*20d100", "d6*1000000*1000000", "+".join(["d6"] * 21)),
            *("(" * 21 + "d6" + ")" * 21, "9" * 10_000, "20d200kh19+20d200kh19", "200d10!>=2kh1"),
        ],
    }.items(),
)
def test_bad_notation_is_refused_with_its_cause(cause, texts):
    for text in texts:
        with pytest.raises(sk.InputError, match=cause):
            notation(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("4d6dl1", "the total of 4 dice with 6 sides (drop the lowest)"),
        ("d66", "two dice with 6 sides read as tens and units (11 to 66)"),
        ("1d66", "a die with 66 sides"),
        ("6d10cs>7", "the count of faces that show 8 or more on 6 dice with 10 sides"),
        ("(d4+1)/2", "[a die with 4 sides plus 1] divided by 2, rounded down"),
        ("d4+1/2", "a die with 4 sides plus [1 divided by 2, rounded down]"),
        ("(d4)<3", "whether a die with 4 sides is less than 3"),
    ],
)
def test_the_reading_is_given_in_words(text, words):
    assert in_words(text) == words


def test_a_die_travels_to_workers():
    die = cloudpickle.loads(cloudpickle.dumps(notation("4d6r1!dl1+2d6")))
    assert die.faces(8, Random(0)) == notation("4d6r1!dl1+2d6").faces(8, Random(0))


PIECES = "d d 2d6 d4 3dF d66 0 1 2 3 20 1000 % ! !! k kh kl dl dh r ro cs < > >= <= = + - − * / ( ) max( min( , x"
MODIFIERS = ["", "!", "!!", "r1", "ro<=2", "!>=3", "kh2", "kl1", "dl1", "dh1", " drop lowest", "cs>=3", "cs=1"]
GROUPS = st.builds(
    lambda count, sides, more: f"{count}d{sides}{''.join(more)}",
    st.sampled_from(["", 0, 1, 3, 7]),
    st.sampled_from([1, 2, 6, 20, 66, "F"]),
    st.lists(st.sampled_from(MODIFIERS), max_size=3),
)
FORMS = st.sampled_from(["{}+{}", "{} - {}", "{}*{}", "({})/{}", "max({},{})", "min({},-{})", "(({})>={})", "{}<={}"])
EXPRESSIONS = st.recursive(
    GROUPS | st.sampled_from([0, 1, 7, 10**6]).map(str), lambda e: st.builds(str.format, FORMS, e, e), max_leaves=5
)


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=9).map("".join) | EXPRESSIONS)
def test_any_text_is_read_or_refused(text):
    die = None
    with suppress(sk.InputError):
        die = notation(text)
    if die:
        again = notation(die.name)  # the games store a die's name in place of what was typed
        assert (again.name, in_words(die.name)) == (die.name, in_words(text))
        assert np.array_equal(again.values, die.values) and np.array_equal(again.chances, die.chances)
        assert die.chances.sum() == pytest.approx(1) and (np.diff(die.values) > 0).all()
        assert all(isinstance(die.faces(int(end), Random(0)), str) for end in die.values[[0, -1]])
