"""What the players do with Income, Research and rewards. The text leaves it to them, so the policies are ours."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simkit.errors import InputError
from simkit.games.lodges.advances import build_starting
from simkit.games.lodges.names import listed, one_of
from simkit.model import Array, State

INCOME_USES = ("fighting", "research", "treasury")
PROJECTS = {
    "tech": "a common Rippertech",
    "uncommon": "an uncommon Rippertech",
    "weapon": "a new weapon",
    "technique": "a new technique",
    "topic": "thorough research on a topic",
}
RESEARCH_USES = ("fighting", *PROJECTS)
REWARDS = ("threat", "xp", "treasury")

STYLES: dict[str, dict[str, Any]] = {
    "fighters": {},
    "researchers": {"income_to": "research", "research_to": "tech", "build": build_starting("research")},
    "hoarders": {"income_to": "treasury", "reward": "treasury", "build": build_starting("income")},
    "balanced": {"reserve": 3, "income_to": ("fighting", "research"), "research_to": ("fighting", "tech")},
}
"""Ways that a table might play. The defaults are the fighters: all-in on fighting."""


@dataclass(frozen=True)
class Books:
    """What a policy function knows, each an array with a row per trial.

    `points` is what there is to share out: this month's Income, its Research, or its extra rewards.
    """

    points: Array
    treasury: Array
    threat: Array
    xp: Array
    rank: Array
    dod: Array
    advances: Array


Policy = Callable[[Books], Mapping[str, Any]]
"""Returns the points for each use, such as {"treasury": 1}. The rest go to fighting; rewards left over are `auto`."""


def use_or_split(name: str, uses: Sequence[str]) -> Callable[[Any], Any]:
    """Reads one use, or a list of uses that take turns."""

    def parse(value: Any) -> str | tuple[str, ...]:
        turns = tuple(one_of(use, uses, "value", f"for {name}") for use in listed(value, name) or [value])
        return turns[0] if len(set(turns)) == 1 else turns

    return parse


def dealt(points: Array, uses: str | Sequence[str], costs: Mapping[str, int]) -> dict[str, Array]:
    """Points dealt to each use in turn, a whole purchase at a time. Those that buy nothing are left out."""
    turns = [uses] if isinstance(uses, str) else uses
    round_cost = sum(costs.get(use, 1) for use in turns)
    rounds = points // round_cost
    left = points - rounds * round_cost
    shares: dict[str, Array] = {}
    for use in turns:
        cost = costs.get(use, 1)
        affordable = (left >= cost).astype(points.dtype)
        left = left - cost * affordable
        shares[use] = shares.get(use, 0) + cost * (rounds + affordable)
    return shares


def asked(policy: Policy, name: str, uses: Sequence[str], points: Array, s: State) -> dict[str, Array]:
    """A policy function's shares, checked."""
    known = (points, s.purse, s.threat, s.xp, s.rank, s.dod, s.advances)
    answer = policy(Books(*(np.array(values, np.int64) for values in known)))
    if not isinstance(answer, Mapping):
        raise InputError(f"A function for {name} returns a dict, such as {{{uses[-1]!r}: books.points}}.")
    shares, left = {}, points.astype(np.int64)
    for use, share in answer.items():
        share = np.asarray(share)
        if share.dtype.kind not in "biuf" or share.shape not in ((), points.shape):
            raise InputError(f"The function for {name} must give {use!r} a number, or one number per trial.")
        share = np.broadcast_to(share, points.shape)
        if (wrong := np.flatnonzero((share < 0) | (share > left) | (share != np.floor(share)))).size:
            raise InputError(
                f"The function for {name} gave {share[wrong[0]]} points to {use} with {left[wrong[0]]} left. "
                "Give whole numbers that add up to at most books.points, as in np.minimum(2, books.points)."
            )
        left = left - share.astype(np.int64)
        shares[one_of(use, uses, "use", f"from the function for {name}")] = share.astype(points.dtype)
    return shares
