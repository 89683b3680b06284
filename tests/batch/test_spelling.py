import pytest

import simkit as sk
from simkit.batch.spelling import model_and_grid, settings, values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("5..8", [5, 6, 7, 8]),
        ("5..21:5", [5, 10, 15, 20]),
        ("-2..-1", [-2, -1]),
        ("0..0.3:0.1", [0.0, 0.1, 0.2, 0.3]),
        ("1..2, 9", [1, 2, 9]),
        ("50,100,200", [50, 100, 200]),
        ("[8,6],[]", [[8, 6], []]),
        ("[Chapel, Ripper Lab]", [["Chapel", "Ripper Lab"]]),
        ('"a,b",c', ["a,b", "c"]),
        ("../maps/a.toml", ["../maps/a.toml"]),
        ("TRUE,1e3,2d6+1", [True, 1000.0, "2d6+1"]),
        ("{a = 1, b = 2}", [{"a": 1, "b": 2}]),
    ],
)
def test_values(text, expected):
    assert repr(values(text)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9..5", "low to high"),
        ("1..5:0", "step above 0"),
        ("5...9", "Cannot read the range"),
        ("5..", "Cannot read the range"),
        ("0..0.5", "needs a step"),
        ("1..1000000000", "1,000,000,000 points"),
        ("1,", "empty place"),
        ("1,000", "as 1000"),
        ("[8,6", "do not match"),
        ("[" * 5000, "too deeply"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(sk.InputError, match=message):
        values(text)


def test_a_range_or_list_sweeps_and_the_rest_is_fixed():
    words = ["lv=5..5", "rote=yes", "bank=capped,buffer", "months_held=2"]
    assert settings(sk.Takeover, words) == ({"rote": True, "months_held": 2}, {"lv": [5], "bank": ["capped", "buffer"]})


def test_fixed_values_need_only_suit_the_swept_ones():
    model, grid = model_and_grid(sk.Claim, ["rolls_made=7", "pool=8..9"])
    assert (model.pool, grid) == (8, {"pool": [8, 9]})
