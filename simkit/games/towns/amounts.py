"""Costs and rewards, each a number or dice."""

from typing import Any

from simkit.dice import notation
from simkit.errors import InputError
from simkit.model import Parameter, Roll, param
from simkit.model.parameters import Origin

MOST_INFLUENCE = 100
LARGEST_ROLL = 1000
type Amount = int | str


def rolled(roll: Roll, label: str, amount: Amount) -> int:
    return roll(label, amount) if isinstance(amount, str) else amount


def highest(amount: Amount) -> int:
    return int(notation(amount).values[-1]) if isinstance(amount, str) else amount


def average(amount: Amount) -> float:
    return notation(amount).mean() if isinstance(amount, str) else amount


def levies_within(roll: Roll, label: str, cost: Amount, budget: int, wanted: int = MOST_INFLUENCE) -> tuple[int, int]:
    """How many levies are made, and what they cost in all. Each needs the most that it can cost."""
    if not isinstance(cost, str):
        made = max(0, min(wanted, budget // cost))
        return made, made * cost
    made = spent = 0
    while made < wanted and spent + highest(cost) <= budget:
        made, spent = made + 1, spent + roll(label, cost)
    return made, spent


def _dice_within(text: str, least: int, example: str) -> str:
    die = notation(text)
    if die.values[0] < least or die.values[-1] > LARGEST_ROLL:
        raise InputError(
            f"{text} gives {die.values[0]:,} to {die.values[-1]:,}. "
            f"Use dice that stay within {least:,} to {LARGEST_ROLL:,}, such as {example}."
        )
    return die.name


def dice_param(default: str, words: str, least: int = -LARGEST_ROLL, origin: Origin = "text") -> Any:
    return param(default, words, origin=origin, parse=lambda value: _dice_within(str(value), least, default))


def amount_param(name: str, default: int, words: str, usual: tuple[int, int], origin: Origin, least: int = 0) -> Any:
    """Influence as a whole number, or as dice."""
    words += "; a number or dice"
    number = Parameter(default, words, least, MOST_INFLUENCE).declared(name, int)

    def parse(value: Any) -> Amount:
        is_dice = isinstance(value, str) and "d" in value.casefold()
        return _dice_within(value, least, "1d6") if is_dice else number.checked(value)

    return param(default, words, least, MOST_INFLUENCE, usual=usual, origin=origin, unit="Influence", parse=parse)


def levy_cost_param() -> Any:
    return amount_param("levy_cost", 2, "Influence that a levy costs", (1, 5), "text", least=1)


def loss_cost_param() -> Any:
    return amount_param("loss_cost", 0, "Influence lost with a town, as a repair", (0, 12), "ours")
