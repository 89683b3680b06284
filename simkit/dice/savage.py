"""The acing dice of Savage Worlds."""

from functools import cache
from typing import NamedTuple

import numpy as np

from simkit.dice.die import Die
from simkit.dice.family import family
from simkit.dice.rerolls import exploded
from simkit.dice.standard import d
from simkit.errors import InputError

MAX_SIDES = 100


class Reading(NamedTuple):
    """How a Trait roll is made and read. `wild_die` is that die's sides, or 0 to roll without one."""

    wild_die: int = 6
    target: int = 4
    raise_step: int = 4
    double_ones_fail: bool = False


@family
def acing(sides: int) -> Die:
    """A die whose top face rolls again and adds, without limit."""
    if not 2 <= sides <= MAX_SIDES:
        raise InputError(f"An acing die has 2 to {MAX_SIDES} sides, not {sides}.")
    return exploded(d(sides), sides)


@cache
def trait(sides: int, wild_die: int = 6) -> Die:
    """The total of a Trait roll before modifiers: the higher of the Trait die and the Wild Die, both acing."""
    return acing(sides).highest(acing(wild_die)).named(f"d{sides} and Wild Die") if wild_die else acing(sides)


def count_successes(rolled: np.ndarray, modifier: np.ndarray | int, reading: Reading) -> np.ndarray:
    """The success and raises that an unmodified total earns."""
    earned = np.maximum((rolled + modifier - reading.target) // reading.raise_step + 1, 0)
    # The higher of two dice is 1 only when both are.
    return earned * (rolled > 1) if reading.double_ones_fail and reading.wild_die else earned


@family
def successes(sides: int, modifier: int = 0, reading: Reading = Reading()) -> Die:  # noqa: B008
    """The success and raises of a Trait roll."""
    die = trait(sides, reading.wild_die)
    counted = die.read_as(count_successes(die.values, modifier, reading))
    return counted.named(f"{die.name}, {modifier:+}") if modifier else counted
