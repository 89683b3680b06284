"""Dice that are rolled again: in place of a bad face, or on top of a good one."""

from collections.abc import Callable
from math import ceil, log
from random import Random

import numpy as np

from simkit.dice.die import Array, Die, check_span, from_dense
from simkit.errors import InputError

Score = Callable[[Array], Array]
"""What each face adds to the result: itself, or 1 for a success and 0 otherwise."""

RAREST_RUN = 1e-18
MOST_EXPLODING = 0.9
_MOST_REROLLS_SHOWN = 10


def face_value(faces: Array) -> Array:
    return faces


def rerolled(die: Die, bad: Array, once: bool) -> Die:
    """The die whose `bad` results (a mask) are rolled again: `once`, or until they are gone."""
    if bad.all() and not once:
        raise InputError("Every face is rerolled, so the roll never ends. Leave at least one face standing.")
    again = die.chances[bad].sum()

    def faces(value: int, random: Random) -> str:
        if once:
            rerolls = int(bad[die.values == value][0] or random.random() < again / (1 + again))
        else:
            rerolls = next((n for n in range(_MOST_REROLLS_SHOWN) if random.random() >= again), _MOST_REROLLS_SHOWN)
        return "".join(f"({die.pick(bad, random)})" for _ in range(rerolls)) + die.faces(value, random)

    return Die(die.values, die.chances * (~bad + again * once), die.name, faces)


def exploding_chance(die: Die, least: int) -> float:
    """The chance that a die explodes, if it does so on `least` or more."""
    chance = die.at_least(least)
    if not 0 < chance <= MOST_EXPLODING + 1e-12:
        raise InputError(
            f"These dice would explode {chance:.0%} of the time. "
            f"Let at least one face explode, and at most {MOST_EXPLODING:.0%} of them."
        )
    return chance


def exploded(die: Die, least: int, score: Score = face_value) -> Die:
    """The die on which `least` or more rolls again and adds, without limit. No face may score below 0."""
    depth = ceil(log(RAREST_RUN, exploding_chance(die, least)))
    scores, explodes = score(die.values), die.values >= least
    check_span(depth * scores.max())
    step, run = (np.bincount(scores[which], die.chances[which]) for which in (explodes, ~explodes))
    chances = np.zeros(len(run) + depth * (len(step) - 1))
    for _ in range(depth):
        chances[: len(run)] += run
        run = np.convolve(run, step)

    def faces(total: int, random: Random) -> str:
        shown: list[str] = []
        while True:
            left = total - scores
            face = die.pick(np.where(explodes, chances[left.clip(min=0)] * (left >= 0), left == 0), random)
            shown.append(die.faces(face, random))
            if face < least:
                return ">".join(shown)
            total = left[die.values == face][0]

    return from_dense(0, chances, die.name, faces, folded=True)
