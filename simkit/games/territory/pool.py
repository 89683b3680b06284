"""One roll of a dice pool, and the dice settings that every Territory model shares."""

from collections.abc import Mapping
from typing import Any, Literal

from simkit.dice import Die, family, pool
from simkit.dice.chronicles import CHANCE_DIE, DRAMATIC_FAILURE
from simkit.model import Measure, Model, Parameter, Roll, State, param

MOST_DICE = 1000


class PoolDice(Model):
    """Settings that hold for every pool of a model: both sides', and their Clout dice."""

    again: Literal[10, 9, 8] = param(10, "A die showing this or more rolls again", origin="base")
    rote: bool = param(False, "Each failed die of the original pool is rerolled once", origin="base")

    def parameters(self) -> dict[str, Parameter]:
        """A model's main numbers come first, and the settings that it inherits last."""
        declared = list(super().parameters().items())
        first = [name for name, _ in declared].index(self.positional[0]) if self.positional else 0
        return dict(declared[first:] + declared[:first])


def exceptional_param() -> Any:
    return param(5, "Successes on the dice that make a roll exceptional", 1, 1000, usual=(3, 7), origin="base")


@family
def _pool_or_chance_die(dice: int, again: int, rote: bool) -> Die:
    return CHANCE_DIE if dice < 1 else pool(dice, again, rote)


class Pool(PoolDice):
    """One roll of d10s: each 8, 9 or 10 is a success.

    A pool below 1 is a chance die: only a 10 succeeds, nothing is rolled again, and a 1 is a dramatic failure.
    """

    turn_name = "roll"
    positional = ("dice", "again", "rote")

    dice: int = param(6, "Dice in the pool", -MOST_DICE, MOST_DICE, usual=(0, 20), origin="base", unit="dice")
    exceptional_at: int = exceptional_param()

    def start(self) -> Mapping[str, Any]:
        return {"successes": 0, "dramatic": False}

    def turn(self, s: State, roll: Roll) -> None:
        result = roll("pool", _pool_or_chance_die(self.dice, self.again, self.rote))
        s.successes, s.dramatic = max(result, 0), result == DRAMATIC_FAILURE

    def measures(self) -> Mapping[str, Measure]:
        return {
            "successes": Measure("Successes rolled", unit="successes"),
            "succeeded": Measure("The roll succeeds", lambda s: s.successes > 0, otherwise="The roll fails"),
            "exceptional": Measure("The success is exceptional", lambda s: s.successes >= self.exceptional_at),
            "dramatic": Measure("The roll is a dramatic failure"),
        }
