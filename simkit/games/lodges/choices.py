"""What the players do with their points and advances. The text leaves it to them, so the policies are ours."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simkit.errors import InputError
from simkit.games.lodges.edges import EDGES, Held, spelt
from simkit.games.lodges.hindrances import Hindrance
from simkit.games.lodges.names import NOTHING, listed, one_of
from simkit.model import Roll, State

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


def build_starting(*first: str) -> tuple[str, ...]:
    """These entries, then all the others in their default order."""
    return tuple(dict.fromkeys((*first, "fighting", "armory", "research", "income", *EDGES)))


STYLES: dict[str, dict[str, Any]] = {
    "fighters": {},
    "researchers": {"income_to": "research", "research_to": "tech", "build": build_starting("research")},
    "hoarders": {"income_to": "treasury", "reward": "treasury", "build": build_starting("income")},
    "balanced": {"reserve": 3, "income_to": ("fighting", "research"), "research_to": ("fighting", "tech")},
}
"""Ways that a table might play. The defaults are the fighters: all-in on fighting."""


@dataclass(frozen=True)
class Books:
    """What a policy function knows.

    `points` is what there is to share out: this month's Income, its Research, or its extra rewards.
    """

    points: int
    treasury: int
    threat: int
    xp: int
    rank: int
    dod: int
    advances: int


Policy = Callable[[Books], Mapping[str, Any]]
"""Returns the points for each use, such as {"treasury": 1}. The rest go to fighting; rewards left over are `auto`."""


@dataclass(frozen=True)
class Standing:
    """What a build function knows: the lodge before an advance, the `rank` it counts against, and its `options`."""

    advances: int
    income: int
    research: int
    fighting: int
    edges: Held
    hindrances: tuple[Hindrance | str, ...]
    rank: int
    options: tuple[str, ...]


BuildPolicy = Callable[[Standing], str | None]
"""Returns one of `standing.options`, or None to buy nothing."""


def use_or_split(name: str, uses: Sequence[str]) -> Callable[[Any], Any]:
    """Reads one use, or a list of uses that take turns."""

    def parse(value: Any) -> str | tuple[str, ...]:
        turns = tuple(one_of(use, uses, "value", f"for {name}") for use in listed(value, name) or [value])
        return turns[0] if len(set(turns)) == 1 else turns

    return parse


def dealt(points: int, uses: str | Sequence[str], costs: Mapping[str, int]) -> dict[str, int]:
    """Points dealt to each use in turn, a whole purchase at a time. Those that buy nothing are left out."""
    turns = [uses] if isinstance(uses, str) else uses
    rounds, left = divmod(points, sum(costs.get(use, 1) for use in turns))
    shares = dict.fromkeys(turns, 0)
    for use in turns:
        cost = costs.get(use, 1)
        extra = cost if left >= cost else 0
        shares[use] += cost * rounds + extra
        left -= extra
    return shares


def asked(policy: Policy, name: str, uses: Sequence[str], points: int, s: State) -> dict[str, int]:
    """A policy function's shares, checked."""
    answer = policy(Books(points, s.treasury, s.threat, s.xp, s.rank, s.dod, s.advances))
    if not isinstance(answer, Mapping):
        raise InputError(f"A function for {name} returns a dict, such as {{{uses[-1]!r}: books.points}}.")
    shares = {}
    for use, share in answer.items():
        if not (isinstance(share, (int, float)) and 0 <= share <= points and share == int(share)):
            raise InputError(
                f"The function for {name} gave {share} points to {use} with {points} left. "
                "Give whole numbers that add up to at most books.points, as in min(2, books.points)."
            )
        shares[one_of(use, uses, "use", f"from the function for {name}")] = int(share)
        points -= int(share)
    return shares


def asked_to_buy(build: BuildPolicy, standing: Standing) -> str:
    """A build function's choice, checked."""
    choice = build(standing)
    if choice is None:
        return NOTHING
    if (name := choice if choice in standing.options else spelt(choice)) not in standing.options:
        raise InputError(
            f"The build function chose {choice!r} for advance {standing.advances + 1}, which is not legal then. "
            f"Return one of standing.options ({', '.join(standing.options)}), or None."
        )
    return name


@dataclass(frozen=True)
class Amounts(Sequence[int]):
    """0 to `most`, with the `planned` amount first."""

    planned: int
    most: int

    def __len__(self) -> int:
        return self.most + 1

    def __getitem__(self, place: Any) -> Any:
        if place and not 0 < place <= self.most:
            raise IndexError(place)
        return place - (place <= self.planned) if place else self.planned


def share_out(roll: Roll, what: str, points: int, plan: Mapping[str, int], costs: Mapping[str, int]) -> dict[str, int]:
    """The players decide how many to buy of each use in `costs`. The `plan` gives the points that they would spend."""
    bought = {}
    for use, cost in costs.items():
        most = points // cost
        bought[use] = roll.choose(f"{what} to {use}", Amounts(min(plan.get(use, 0) // cost, most), most))
        points -= bought[use] * cost
    return bought
