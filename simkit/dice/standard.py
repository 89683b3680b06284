"""Everyday dice."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from simkit.dice.die import Die
from simkit.dice.family import Family, family
from simkit.errors import InputError

MAX_DICE = 200
MAX_SIDES = 1000


@family
def d(sides: int, count: int = 1) -> Die:
    """The sum of `count` dice with faces 1 to `sides`."""
    if not (1 <= sides <= MAX_SIDES and 0 <= count <= MAX_DICE):
        raise InputError(f"Cannot roll {count}d{sides}. Use up to {MAX_DICE} dice of 1 to {MAX_SIDES} sides.")
    single = Die(np.arange(1, sides + 1), np.ones(sides), f"d{sides}")
    return single if count == 1 else single.times(count)


def _chance(probability: float) -> Die:
    """Yes with this probability, else no."""
    if not 0 <= probability <= 1:
        raise InputError(f"A chance lies between 0 and 1, not {probability}. Write 25% as 0.25.")
    return Die([False, True], [1 - probability, probability], f"{100 * probability:.4g}% chance", lambda *_: "")


_chance.__name__ = "chance"
chance = Family(_chance, yes_no=True)


def weighted(weights: Mapping[int, float], name: str = "") -> Die:
    """A die from results and their weights, such as the cards of a deck."""
    return _weighted(tuple(weights.items()), name)


@lru_cache(maxsize=1024)
def _weighted(weights: tuple[tuple[int, float], ...], name: str) -> Die:
    return Die([value for value, _ in weights], [weight for _, weight in weights], name)
