"""Rolling several dice and keeping the best or the worst."""

from math import comb
from random import Random

import numpy as np

from simkit.dice.die import Array, Die
from simkit.errors import InputError

MAX_DICE = 20
MAX_SPAN = 200


def keep_highest(die: Die, count: int, keep: int) -> Die:
    """The sum of the `keep` highest of `count` rolls."""
    steps = (die.values - die.values[0]).tolist()
    if not 1 <= keep <= count <= MAX_DICE or steps[-1] > MAX_SPAN:
        raise InputError(
            f"Cannot keep {keep} of {count} dice. Keep from 1 to all of up to {MAX_DICE} dice, "
            f"each with at most {MAX_SPAN} results."
        )

    def options(face: int, left: int) -> list[tuple[int, int, float]]:
        """With the higher faces dealt out: how many of the dice left show this one, what they add, and its weight."""
        room, chance = max(0, keep - (count - left)), die.chances[face]
        return [(n, min(n, room) * steps[face], comb(left, n) * chance**n) for n in range(left + 1)]

    # below[face][left, total]: the chance that the last `left` dice all lie below this face, and add that total.
    below: list[Array] = [np.zeros((count + 1, keep * steps[-1] + 1))]
    below[0][0, 0] = 1
    for face in range(len(steps)):
        sums = np.zeros_like(below[0])
        for left in range(count + 1):
            for showing, added, weight in options(face, left):
                sums[left, added:] += weight * below[face][left - showing, : sums.shape[1] - added]
        below.append(sums)
    lowest = keep * int(die.values[0])

    def faces(value: int, random: Random) -> str:
        total, shown = value - lowest, list[str]()
        for face in reversed(range(len(steps))):
            left = count - len(shown)
            ways = [way for way in options(face, left) if way[1] <= total]
            weights = [weight * below[face][left - showing, total - added] for showing, added, weight in ways]
            showing, added, _ = random.choices(ways, weights)[0]
            shown += [die.faces(int(die.values[face]), random) for _ in range(showing)]
            total -= added
        return " ".join(shown[:keep]) + (f", dropping {' '.join(shown[keep:])}" if keep < count else "")

    totals = below[-1][count]
    return Die(np.arange(len(totals)) + lowest, totals, f"{count}{die.name}kh{keep}", faces, die.folded)


def keep_lowest(die: Die, count: int, keep: int) -> Die:
    """The sum of the `keep` lowest of `count` rolls."""
    return keep_highest(die.map(np.negative), count, keep).map(np.negative).named(f"{count}{die.name}kl{keep}")
