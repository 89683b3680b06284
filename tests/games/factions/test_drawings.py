"""Hex and square maps, as people draw them."""

from itertools import combinations
from math import dist

import pytest

import simkit as sk

FACTIONS = {"A": {"strength": 2}, "B": {"strength": 2}}
KEY = {"a": {"owner": "A", "resources": 2}, "b": {"owner": "B", "resources": 2}, ".": {"resources": 1}}
BLOCK = ["a . .", ". . .", ". . b"]


def drawn(rows, shape="hex", **layout):
    return sk.Map(FACTIONS, grid={"shape": shape, "rows": rows, "key": KEY, **layout})


def links(world):
    return {node.name: " ".join(node.links) for node in world.nodes}


@pytest.mark.parametrize(
    ("layout", "around_the_middle", "staggered"),
    [
        ("odd-r", "A2 B1 B3 C1 C2 C3", ["a . .", " . . .", ". . b"]),
        ("even-r", "A1 A2 A3 B1 B3 C2", [" a . .", ". . .", " . . b"]),
        ("odd-q", "A2 A3 B1 B3 C2 C3", ["a   .", "  .", ".   .", "  .", ".   b", "  ."]),
        ("even-q", "A1 A2 B1 B3 C1 C2", ["  .", "a   .", "  .", ".   .", "  .", ".   b"]),
    ],
)
def test_each_layout_as_a_block_and_staggered(layout, around_the_middle, staggered):
    world = drawn(BLOCK, layout=layout)
    assert links(world)["B2"] == around_the_middle
    assert drawn(staggered, layout=layout) == world
    for one, other in combinations(world.nodes, 2):
        assert (other.name in one.links) == (dist(one.at, other.at) == pytest.approx(1))


@pytest.mark.parametrize(
    ("rows", "layout"),
    [
        (BLOCK, "odd-r"),
        (["    " + row for row in BLOCK], "odd-r"),
        (["a..", " ...", "..b"], "odd-r"),
        (["a . .", "\t. . .", ". . b"], "odd-r"),
        (["   a . .", "  . . .", "   . . b"], "even-r"),
    ],
)
def test_the_indents_show_the_layout(rows, layout):
    assert drawn(rows) == drawn(BLOCK, layout=layout)


def test_deeper_indents_leave_cells_out():
    assert drawn(["  a .", " . . .", ". . . b"]) == drawn(["# a .", " . . .", ". . . b"])
    assert drawn(["a . .", "  . b"], "square") == drawn(["a . .", "# . b"], "square")


@pytest.mark.parametrize(
    ("rows", "more", "words"),
    [
        (["a   .", "  .", ".   b"], {}, 'pointed or flat tops.*"odd-r".*"odd-q"'),
        ([" a .", ". b"], {"layout": "odd-r"}, 'indented as in "even-r"'),
        (["a .", " . .", " . b"], {}, "row 3 is not half a cell"),
        (["a . .", " .   b"], {}, "inside row 2"),
        (BLOCK, {"layout": "oddq"}, "Did you mean 'odd-q'"),
        (BLOCK, {"layout": "odd-q", "shape": "square"}, "is for hexes"),
    ],
)
def test_a_doubtful_drawing_is_refused(rows, more, words):
    with pytest.raises(sk.InputError, match=words):
        drawn(rows, **more)


def test_a_map_made_in_python_prints_as_python():
    world = drawn(BLOCK)
    assert eval(repr(world), {"Map": sk.Map}) == world
