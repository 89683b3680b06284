"""The d10 pools of Chronicles of Darkness."""

from functools import cache
from random import Random

import numpy as np

from simkit.dice.die import Die
from simkit.dice.family import family
from simkit.errors import InputError

SUCCESS_ON = 8
MAX_POOL = 5000
DRAMATIC_FAILURE = -1
_DEEPEST_EXPLOSION = 36  # 8-again gets this far less than once in 1e18 dice


def _chance_die_face(result: int, random: Random) -> str:
    return str({DRAMATIC_FAILURE: 1, 1: 10}.get(result) or random.randint(2, 9))


CHANCE_DIE = Die([DRAMATIC_FAILURE, 0, 1], [1, 8, 1], "a chance die", _chance_die_face)


@cache
def _one_die(again: int, rote: bool) -> Die:
    explodes, fails = (11 - again) / 10, (SUCCESS_ON - 1) / 10
    stops = 1 - explodes - fails
    runs = explodes ** np.arange(_DEEPEST_EXPLOSION)
    chances = np.append(runs * fails, 0) + np.append(0, runs * max(stops, 0))
    first_time = chances.copy()
    if rote:
        chances = chances * fails + np.append(0, chances[1:])

    def faces(successes: int, random: Random) -> str:
        def failure() -> int:
            return random.randrange(1, SUCCESS_ON)

        ends_well = successes > 0 and random.random() * first_time[successes] < runs[successes - 1] * stops
        run = [random.randint(again, 10) for _ in range(successes - ends_well)]
        run.append(random.randrange(SUCCESS_ON, again) if ends_well else failure())
        rerolled = rote and (successes == 0 or random.random() < fails / (1 + fails))
        return (f"({failure()})" if rerolled else "") + ">".join(map(str, run))

    return Die(np.arange(len(chances)), chances, "d10", faces, folded=True)


@family
def pool(dice: int, again: int = 10, rote: bool = False) -> Die:
    """Successes on a pool of d10s: 8 or more succeeds, `again` or more rolls again, `rote` rerolls failures once.

    A pool below 1 is a chance die, which succeeds on a 10 and is never rolled again.
    """
    if again not in (8, 9, 10):
        raise InputError(f"Dice roll again on 10, 9 or 8, not on {again}.")
    if dice > MAX_POOL:
        raise InputError(f"A pool holds at most {MAX_POOL:,} dice, not {dice:,}.")
    if dice < 1:
        return CHANCE_DIE.read_as(CHANCE_DIE.values.clip(min=0))
    return _one_die(again, bool(rote)).times(dice)
