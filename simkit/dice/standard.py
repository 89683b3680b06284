"""Everyday dice, and their notation."""

import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from simkit.dice.die import Die
from simkit.dice.family import Family, family
from simkit.dice.keeping import keep_highest, keep_lowest
from simkit.dice.savage import acing
from simkit.errors import InputError

MAX_DICE = 200
MAX_SIDES = 1000
MAX_MODIFIER = 1_000_000
MAX_TERMS = 20
_TERM = re.compile(r"([+-])(?:(\d{0,18})d(\d{1,18}|%|f)(!?)(?:(kh|kl|k)(\d{0,18}))?|(\d{1,18}))")
_FUDGE = Die([-1, 0, 1], [1, 1, 1], "dF")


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


@lru_cache(maxsize=1024)
def notation(text: str) -> Die:
    """The die written as `d20`, `1d8+1d4-2`, `d%`, `4dF`, `2d6!` (exploding), `4d6kh3` or `2d20kl1` (keeping some)."""
    packed = re.sub(r"\s*([+-])\s*", r"\1", text.strip().casefold().replace("−", "-"))
    signed = packed if packed.startswith(("+", "-")) else "+" + packed
    terms = _TERM.findall(signed)
    if _TERM.sub("", signed) or len(terms) > MAX_TERMS:
        raise InputError(
            f"Cannot read {text!r} as dice. Write them like 1d20, 2d6+1, 1d8-1d4, 4d6kh3, 2d20kl1, d6! or 4dF."
        )
    modifier = sum(int(sign + number) for sign, *_, number in terms if number)
    if abs(modifier) > MAX_MODIFIER:
        raise InputError(f"The modifier in {text!r} is too large. Keep it within {MAX_MODIFIER:,}.")
    total = None
    for sign, count, sides, explodes, keeping, kept, _ in terms:
        if sides:
            dice = _term(int(count or 1), sides, bool(explodes), keeping, int(kept or 1))
            dice = -dice if sign == "-" else dice
            total = dice if total is None else total + dice
    return (Die([modifier], [1]) if total is None else total + modifier).named(packed)


def _term(count: int, sides: str, explodes: bool, keeping: str, kept: int) -> Die:
    if sides == "f":
        if explodes or count > MAX_DICE:
            raise InputError(f"Roll up to {MAX_DICE} Fudge dice, without '!': they have no top face that explodes.")
        single = _FUDGE
    else:
        faces = 100 if sides == "%" else int(sides)
        plain = d(faces, count)
        if not (explodes or keeping):
            return plain
        single = acing(faces) if explodes else d(faces)
    if keeping:
        return (keep_lowest if keeping == "kl" else keep_highest)(single, count, kept)
    return single.times(count)
