"""A designer's file that uses the newer parts of Python."""

import os
import sys

import pytest

import simkit as sk
from simkit.batch.loading import load_model
from tests.batch.large import HEIST, players

SOURCE = (
    HEIST
    + """
import dataclasses
from typing import TYPE_CHECKING, NamedTuple

lazy import fractions
lazy from math import isqrt

if TYPE_CHECKING:
    from nowhere import Hidden

type Dots = int
type Tree = int | list[Tree]
type Far = Hidden
UNSET = sentinel("UNSET")


@dataclasses.dataclass
class Gear:
    weight: Hidden
    parts: Tree = 0


class Tool(NamedTuple):
    bonus: Hidden


def helper(gear: Hidden, tool: Far = Tool(1), extra=UNSET) -> Tree:
    return isqrt(gear.weight) + tool.bonus + (0 if extra is UNSET else int(fractions.Fraction(extra)))


class Modern(Watched):
    dots: Dots = sk.param(1, "", 0, 5)
    steps: tuple[Dots, ...] = (1, 2)
    extra: int | UNSET = UNSET
    secret: Hidden = 2

    def start(self) -> Hidden:
        return super().start() | {"loot": helper(Gear(4), extra=self.extra) + self.dots}
"""
)


@pytest.fixture
def modern(tmp_path):
    (tmp_path / "modern.py").write_text(SOURCE)
    return load_model("modern.py:Modern", tmp_path)(folder=str(tmp_path))


def test_it_runs_on_workers_and_with_a_store(modern, tmp_path, small_tasks):
    shared = sk.simulate(modern, 6000, workers=2, store=tmp_path / "kept").mean("loot")
    assert players(tmp_path) > {os.getpid()}
    assert shared == sk.simulate(modern, 6000, workers=1).mean("loot")


def test_its_module_has_a_spec(modern, tmp_path):
    assert sys.modules[type(modern).__module__].__spec__.origin == str(tmp_path / "modern.py")
