"""XP, Ranks, and what each advance buys."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

from simkit.errors import InputError, unknown
from simkit.games.lodges.edges import EDGES, check_prerequisites, spelt
from simkit.games.lodges.hindrances import ANY_HINDRANCE, Hindrance, hindrance_list
from simkit.games.lodges.names import ATTRIBUTES, DIE_SIZES, LEGENDARY, key, listed
from simkit.games.lodges.trait import DieSize, TraitDice, die_param
from simkit.model import param

MOST_XP = 10_000
_DIE_STEP = 2


@dataclass(frozen=True)
class Standing:
    """A lodge's dice, Edges and Hindrances after so many `advances`, the last of which `bought` something or nothing.

    A build function gets the standing before an advance, with the `rank` that the advance counts against and the
    `options` that it could legally buy.
    """

    advances: int
    income: int
    research: int
    fighting: int
    edges: tuple[str, ...]
    hindrances: tuple[Hindrance, ...]
    bought: str = ""
    rank: int = 0
    options: tuple[str, ...] = ()

    def hindered(self, phase: str) -> int:
        return sum(hindrance.modifier for hindrance in self.hindrances if hindrance.phase == phase)

    def after(self, choice: str | None) -> Standing:
        """The standing once one more advance has bought this."""
        now = replace(self, advances=self.advances + 1, bought="", options=())
        if choice is None:
            return now
        if choice in ATTRIBUTES:
            die: Any = getattr(self, choice) + _DIE_STEP
            return replace(now, bought=f"{choice.capitalize()} d{die}", **{choice: die})
        if choice in EDGES:
            return replace(now, bought=EDGES[choice].title, edges=(*self.edges, choice))
        left = tuple(hindrance for hindrance in self.hindrances if hindrance.name != choice)
        return replace(now, bought=f"freedom from {choice}", hindrances=left)


BuildPolicy = Callable[[Standing], str | None]
"""Returns one of `standing.options`, or None to buy nothing."""


def build_starting(*first: str) -> tuple[str, ...]:
    """These entries, then all the others in their default order."""
    return tuple(dict.fromkeys((*first, "fighting", "armory", "research", "income", *EDGES)))


def _entries(what: str) -> Callable[[Any], tuple[str, ...]]:
    def entry(name: Any) -> str:
        return key(name) if key(name) in (*ATTRIBUTES, ANY_HINDRANCE) else spelt(name)

    return lambda value: tuple(map(entry, listed(value, what)))


def _xp_param(default: int, words: str, usual: tuple[int, int], label: str) -> Any:
    return param(default, words, 1, 1000, usual=usual, origin="text", unit="XP", label=label)


class Advancement(TraitDice):
    """A lodge's sheet and its build. The build does not depend on the dice, so the sheet follows from the advances."""

    income: DieSize = die_param("income", "Sides of the Income die", "ours", "Income die")
    research: DieSize = die_param("research", "Sides of the Research die", "ours", "Research die")
    fighting: DieSize = die_param("fighting", "Sides of the Fighting die", "ours", "Fighting die")
    hindrances: tuple[Hindrance, ...] = param((), 'Hindrances, each like "Debts: income -1"', parse=hindrance_list)
    build: tuple[str, ...] | BuildPolicy = param(
        build_starting(),
        "Each advance buys the first legal entry: an attribute, an Edge, or a Hindrance to lose",
        parse=_entries("build"),
    )
    advances: int = param(
        0, "Advances already spent on this sheet; by default all that its XP earned", 0, MOST_XP, usual=(0, 0)
    )
    bought_this_rank: tuple[str, ...] = param(
        (), "Attributes and starred Edges already bought at the present Rank", parse=_entries("bought_this_rank")
    )
    xp_per_advance: int = _xp_param(5, "XP between advances", (3, 10), "XP per advance")
    xp_per_rank: int = _xp_param(20, "XP between Ranks", (10, 40), "XP per Rank")
    legendary_xp_per_advance: int = param(
        10, "XP between advances once Legendary", 1, 1000, usual=(5, 20), origin="base", unit="XP"
    )

    def advances_for(self, xp: Any) -> Any:
        """One advance for each 5 XP, and for each 10 past the Legendary line."""
        early = xp.clip(0, LEGENDARY * self.xp_per_rank)
        return early // self.xp_per_advance + (xp - early) // self.legendary_xp_per_advance

    def rank_of_advance(self, number: int) -> int:
        return min(LEGENDARY, number * self.xp_per_advance // self.xp_per_rank)

    def check_build(self) -> None:
        entries = () if callable(self.build) else self.build
        known = [*ATTRIBUTES, *EDGES, ANY_HINDRANCE, *(hindrance.name for hindrance in self.hindrances)]
        for where, names in (("build", entries), ("bought_this_rank", self.bought_this_rank)):
            for name in names:
                if key(name) not in map(key, known):
                    raise unknown("attribute, Edge or Hindrance", name, known, f"in {where}")
        check_prerequisites(entries, (*entries, *self.edges), "build or edges")
        if callable(self.build):
            self.standing(self.advances)  # runs the function, which refuses an illegal choice

    @cached_property
    def ladder(self) -> tuple[Standing, ...]:
        """The standing now and after each further advance, up to the last one that buys anything."""
        ladder = list(self._climb())
        while len(ladder) > 1 and not ladder[-1].bought:
            ladder.pop()
        return tuple(ladder)

    def standing(self, advances: int) -> Standing:
        """The lodge once it has this many advances in all."""
        last = self.ladder[-1]
        if advances > last.advances:
            return replace(last, advances=advances, bought="")
        return self.ladder[max(0, advances - self.advances)]

    def _climb(self) -> Iterator[Standing]:
        now = Standing(self.advances, self.income, self.research, self.fighting, self.edges, self.hindrances)
        now = replace(now, rank=self.rank_of_advance(self.advances))
        yield now
        this_rank, idle = set(self.bought_this_rank), 0
        first_legendary = -(-LEGENDARY * self.xp_per_rank // self.xp_per_advance)
        for number in count(self.advances + 1):
            rank = self.rank_of_advance(number)
            this_rank = this_rank if rank == now.rank else set()
            # One attribute step per Rank; at Legendary, one on every other advance.
            may_step = (number - first_legendary) % 2 == 0 if rank == LEGENDARY else this_rank.isdisjoint(ATTRIBUTES)
            choice = self._choice(replace(now, rank=rank, options=tuple(_options(now, rank, may_step, this_rank))))
            now = replace(now.after(choice), rank=rank)
            yield now
            this_rank.add(choice or "")
            idle = 0 if choice or rank < LEGENDARY else idle + 1
            if idle == 2:
                return

    def _choice(self, now: Standing) -> str | None:
        legal = {key(option): option for option in now.options}
        if now.hindrances:
            legal[ANY_HINDRANCE] = now.hindrances[0].name
        if not callable(self.build):
            return next((legal[key(entry)] for entry in self.build if key(entry) in legal), None)
        choice = self.build(now)
        if choice is not None and key(spelt(choice)) not in legal:
            check_prerequisites([spelt(choice)], now.edges, "the build")
            raise InputError(
                f"The build function chose {choice!r} for advance {now.advances + 1}, which is not legal then. "
                f"Return one of standing.options ({', '.join(now.options)}), or None."
            )
        return None if choice is None else legal[key(spelt(choice))]


def _options(now: Standing, rank: int, may_step: bool, this_rank: set[str]) -> Iterator[str]:
    """What an advance that counts against this Rank may buy."""
    yield from (name for name in ATTRIBUTES if may_step and getattr(now, name) < DIE_SIZES[-1])
    for name, edge in EDGES.items():
        owned = now.edges.count(name)
        has_room = owned <= rank and name not in this_rank if edge.starred else not owned
        if has_room and rank >= edge.rank and (not edge.needs or edge.needs in now.edges):
            yield name
    yield from (hindrance.name for hindrance in now.hindrances)
