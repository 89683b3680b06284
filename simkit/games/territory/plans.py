"""Spending plans that can be written as text. The source leaves spending to the players, so all are ours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simkit.dice import Die, weighted
from simkit.errors import InputError, unknown
from simkit.games.territory.pool import MOST_DICE
from simkit.games.territory.purse import Bid, Purse, Remembering, policy_bid
from simkit.model import Parameter

MOST_MIXED = 100
_WAYS = "a number of rolls, 'rolls 3-5', 'needed', 'longest', 'last stand', or a mix such as '60% 4 + 40% longest'"


def _evenly(purse: Purse, rolls: int) -> Bid:
    """One roll's share of what is left, rounded up."""
    rolls = max(rolls, 1)
    return Bid((purse.clout + rolls - 1) // rolls, (purse.coins + rolls - 1) // rolls)


class _Written:
    """Shown as it is typed."""

    def __repr__(self) -> str:
        return repr(str(self))


@dataclass(frozen=True, repr=False)
class Window(_Written):
    """Holds everything until roll `first`, then spreads it evenly up to roll `last`."""

    first: int
    last: int

    def __str__(self) -> str:
        return f"roll {self.last}" if self.first == self.last else f"rolls {self.first}-{self.last}"


BY_SCORE = {
    "needed": lambda purse: _evenly(purse, purse.needed),
    "longest": lambda purse: _evenly(purse, purse.rolls_left),
    "last stand": lambda purse: _evenly(purse, purse.rolls_left) if purse.rival_needs <= 1 else Bid(0, 0),
}


@dataclass(frozen=True, repr=False)
class ByScore(_Written):
    """Spreads what is left anew before each roll, by the score."""

    name: str

    def __str__(self) -> str:
        return self.name


NEEDED = ByScore("needed")


@dataclass(frozen=True, repr=False)
class Mix(_Written):
    """One of several plans, drawn in secret before the first roll and kept to the end."""

    plans: tuple[Any, ...]
    shares: tuple[float, ...]

    @property
    def die(self) -> Die:
        """Shows the number of the plan, from 1."""
        return weighted(dict(enumerate(self.shares, 1)), str(self))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(named, self.plans))

    def __str__(self) -> str:
        return " + ".join(f"{100 * s:.6g}% {named(plan)}" for plan, s in zip(self.plans, self.shares, strict=True))


def named(plan: Any) -> str:
    """A plan as it is typed. A function goes by its name."""
    if isinstance(plan, Remembering):
        return named(plan.policy)
    return str(Window(1, plan) if isinstance(plan, int) else getattr(plan, "__name__", plan))


def planned_bid(plan: Any, purse: Purse) -> Bid:
    """What a number of rolls, a written plan or a function bids."""
    if isinstance(plan, ByScore):
        return BY_SCORE[plan.name](purse)
    if isinstance(plan, Window):
        return _evenly(purse, plan.last - purse.rolls) if purse.rolls + 1 >= plan.first else Bid(0, 0)
    return policy_bid(plan, purse) if callable(plan) else _evenly(purse, plan - purse.rolls)


def rounds_remembered(plan: Any) -> int:
    """How far back a plan reads `purse.history`."""
    if isinstance(plan, Mix):
        return max(rounds_remembered(part) for part in plan.plans)
    return plan.rounds if isinstance(plan, Remembering) else 0


def read_plan(name: str, value: Any) -> Any:
    """The checked value of the parameter `name`: a number of rolls, a plan, a function or a mix."""
    if isinstance(value, _Written) or callable(value):
        return value
    if isinstance(value, Mapping):
        return _mix(name, list(value.items()))
    if not isinstance(value, str) or re.fullmatch(r"\s*[-+]?[\d.]+\s*", value):
        return _roll_number(name, value)
    if "%" in value:
        parts = [re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%([^%]+)", part) for part in value.split("+")]
        if not all(parts):
            raise InputError(f"Cannot read {name}={value!r} as a mix. Write it like '60% 4 + 40% longest'.")
        return _mix(name, [(part[2], float(part[1]) / 100) for part in parts if part])
    words = " ".join(re.findall(r"\d+|[^\W\d_]+", value.casefold()))
    if window := re.fullmatch(r"(?:roll|round)s? (\d+)(?: (?:to )?(\d+))?", words):
        first, last = _roll_number(name, window[1]), _roll_number(name, window[2] or window[1])
        if first > last:
            raise InputError(f"{name}={value!r} runs backwards. Write 'rolls {last}-{first}'.")
        return last if first == 1 else Window(first, last)
    if words not in BY_SCORE:
        raise InputError(f"{unknown('plan', value, BY_SCORE, f'for {name}')} A plan is {_WAYS}.")
    return ByScore(words)


def _roll_number(name: str, value: Any) -> int:
    return int(Parameter(1, f"A plan is {_WAYS}", 1, MOST_DICE).declared(name, int).checked(value))


def _mix(name: str, parts: list[tuple[Any, Any]]) -> Any:
    if len(parts) > MOST_MIXED:
        raise InputError(f"{name} mixes {len(parts):,} plans, and the limit is {MOST_MIXED}. Drop the rare ones.")
    a_share = Parameter(1.0, "", 0, 1).declared(f"a share of {name}", float)
    shares: dict[Any, float] = {}
    for written, share in parts:
        plan = read_plan(name, written)
        if isinstance(plan, Mix):
            raise InputError(f"{name} has a mix inside a mix. List each plan once, with its share.")
        shares[plan] = shares.get(plan, 0) + a_share.checked(share)
    if abs(sum(shares.values()) - 1) > 0.011:  # three thirds may be typed as 33% each
        raise InputError(f"The shares in {name} add up to {100 * sum(shares.values()):.6g}%. Make them 100%.")
    used = {plan: share for plan, share in shares.items() if share}
    return Mix(tuple(used), tuple(used.values())) if len(used) > 1 else next(iter(used))
