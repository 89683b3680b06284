"""The map's bookkeeping, for all trials at once. It holds no rule. In these arrays the last axis is the trial."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, permutations

import numpy as np

from simkit.games.factions.maps import Map
from simkit.games.factions.values import MOST
from simkit.model import Array, batched

type Sides = tuple[tuple[tuple[int, int], ...], ...]
"""By node: each node linked to it, with its own defence against that one."""
_FEW_TRIALS = 200


@dataclass(frozen=True, eq=False)
class Board:
    """Factions and nodes are numbered in order of name. As an owner, neutral ground comes after the last faction."""

    neutral: int
    sides: Sides
    has_neutral: bool

    @cached_property
    def approaches(self) -> tuple[tuple[int, int], ...]:
        """Each faction toward each other one, then toward neutral ground."""
        factions = range(self.neutral)
        return (*permutations(factions, 2), *((faction, self.neutral) for faction in factions if self.has_neutral))

    @batched(narrow=True)
    def neighbours(self, owner: Array) -> Array:
        """By approach: whether the two hold linked nodes."""
        flags = np.left_shift(self._flags[0, 0], owner, dtype=self._flags.dtype)
        beside = self._over_sides(np.bitwise_or, flags.take(self._far, axis=0))
        met = np.array([np.bitwise_or.reduce(_where(owner == faction, beside)) for faction in range(self.neutral)])
        actors, others = self._ends
        return (met.take(actors, axis=0) & self._flags.take(others, axis=0)) != 0

    @batched(narrow=True)
    def border(self, owner: Array, holder: Array, rival: Array) -> Array:
        """By node: whether it is the holder's, and linked to one of the rival's."""
        return (owner == holder) & self._over_sides(np.bitwise_or, (owner == rival).take(self._far, axis=0))

    @batched(narrow=True)
    def shared_borders(self, owner: Array, pairs: Array) -> Array:
        """By node: whether it faces a partner of its holder. `pairs` marks approaches, in either direction."""
        actors, others = self._ends
        partners = np.zeros((len(self._flags), owner.shape[-1]), self._flags.dtype)
        for actor, other, marked in zip(actors, others, pairs, strict=True):
            partners[actor] |= _where(marked, self._flags[other])
            partners[other] |= _where(marked, self._flags[actor])
        beside = self._over_sides(np.bitwise_or, self._flags[:, 0].take(owner).take(self._far, axis=0))
        return (np.take_along_axis(partners, owner, 0) & beside) != 0

    @batched(narrow=True)
    def defences(self, owner: Array, rival: Array) -> Array:
        """By node: the defence of its weakest side that faces the rival, or 0 if none does."""
        if not self._walls.any():
            return np.zeros(owner.shape, np.int8)
        openness = _where((owner == rival).take(self._far, axis=0), MOST + 1 - self._walls)
        openness = self._over_sides(np.maximum, openness)
        return _where(openness > 0, MOST + 1 - openness)

    @batched(narrow=True)
    def is_split(self, owner: Array, first_owner: Array) -> Array:
        """Whether some faction's land is in more pieces than it first was."""
        return (self._pieces(owner) > self._pieces(first_owner[:, :1])).any(axis=0)

    @batched(narrow=True)
    def still_waiting(self, waiting: Array, played: Array, strength: Array) -> Array:
        """The marked approaches, without the one just played and those of the routed."""
        standing = np.concatenate([strength > 0, np.ones((1, len(played)), bool)])
        actors, others = self._ends
        return waiting & (_numbers(waiting) != played) & standing.take(actors, axis=0) & standing.take(others, axis=0)

    def _pieces(self, owner: Array) -> Array:
        """By faction: the separate stretches of land that it holds."""
        joined, numbers = owner.take(self._near, axis=0) == owner.take(self._far, axis=0), _numbers(owner)
        highest = numbers.repeat(owner.shape[-1], axis=-1)
        while True:  # each stretch's highest number spreads through it
            heard = self._over_sides(np.maximum, _where(joined, highest.take(self._far, axis=0)))
            if not (heard > highest).any():
                break
            np.maximum(highest, heard, out=highest)
        heads = highest == numbers
        return np.array([_count(heads & (owner == faction)) for faction in range(self.neutral)])

    def _over_sides(self, combine: np.ufunc, values: Array) -> Array:
        """From values of 0 or more by side to one by node. It costs one step for each side."""
        result, first = np.zeros((len(self.sides), values.shape[-1]), values.dtype), 0
        for layer in self._layers:
            part = result[: len(layer)]
            combine(part, values[first : first + len(layer)], out=part)
            first += len(layer)
        return result.take(self._ranks, axis=0)

    @cached_property
    def _best_linked(self) -> list[int]:
        return sorted(range(len(self.sides)), key=lambda node: -len(self.sides[node]))

    @cached_property
    def _ranks(self) -> Array:
        return np.argsort(self._best_linked)

    @cached_property
    def _layers(self) -> list[list[tuple[int, int, int]]]:
        """Every node's first side, every node's second, and so on. With the best linked first, each is a slice."""
        return [
            [(node, *self.sides[node][rank]) for node in self._best_linked if rank < len(self.sides[node])]
            for rank in range(max(map(len, self.sides)))
        ]

    def _by_side(self, part: int) -> Array:
        return np.array([side[part] for layer in self._layers for side in layer], np.intp)

    @cached_property
    def _near(self) -> Array:
        return self._by_side(0)

    @cached_property
    def _far(self) -> Array:
        return self._by_side(1)

    @cached_property
    def _walls(self) -> Array:
        return self._by_side(2).astype(np.int16)[:, None]

    @cached_property
    def _ends(self) -> Array:
        return np.array(self.approaches).T

    @cached_property
    def _flags(self) -> Array:
        """A bit for each owner. The last is for the players of a campaign."""
        return (1 << np.arange(self.neutral + 2)).astype(np.min_scalar_type(-2 << self.neutral))[:, None]


def board_of(world: Map, has_neutral: bool) -> Board:
    number = {node.name: place for place, node in enumerate(world.nodes)}
    sides = (tuple((number[far], dict(node.defences).get(far, 0)) for far in node.links) for node in world.nodes)
    return _shared_board(len(world.factions), tuple(sides), has_neutral)


_shared_board = lru_cache(maxsize=64)(Board)  # so that the points of a sweep can be played side by side


@batched(narrow=True)
def count(marks: Array) -> Array:
    """How many are marked."""
    return _count(marks)


@batched(narrow=True)
def nth(marks: Array, wanted: Array) -> Array:
    """The place of the `wanted` mark, counting marks from 1."""
    seen = marks.astype(_numbers(marks).dtype)
    if marks.shape[-1] < _FEW_TRIALS:
        seen.cumsum(axis=0, out=seen)
    else:  # cumsum is slow down the columns
        for before, line in pairwise(seen):
            line += before
    return _count(seen < wanted)


@batched(narrow=True)
def lowest(marks: Array, *costs: Array) -> Array:
    """Those of the marked whose costs add up to the least."""
    cost = sum(part.astype(np.promote_types(part.dtype, np.int16)) for part in costs) + np.zeros(marks.shape, np.int8)
    gap = _where(marks, cost.max() + 1 - cost)
    return marks & (gap == gap.max(axis=0))


@batched(narrow=True)
def held_by(owner: Array, holder: Array) -> Array:
    """By node: whether it is the holder's."""
    return owner == holder


@batched(narrow=True)
def resources_of(owner: Array, holder: Array, resources: Array) -> Array:
    return np.add.reduce(_where(owner == holder, resources), dtype=np.promote_types(resources.dtype, np.int32))


@batched(narrow=True)
def changed(values: Array, marks: Array, new: Array) -> Array:
    """The values, with the marked ones replaced."""
    return np.where(marks, new, values)


@batched(narrow=True)
def raised(counts: Array, marks: Array) -> Array:
    """The counts, with 1 more for the marked ones."""
    return counts.astype(np.promote_types(counts.dtype, np.int32)) + marks


@batched(narrow=True)
def differ(first: Array, second: Array) -> Array:
    return (first != second).any(axis=0)


def _where(marks: Array, values: Array) -> Array:
    """The marked values, and 0 for the rest. Many times quicker than `np.where`."""
    return marks.view(np.int8) * values


def _numbers(things: Array) -> Array:
    return np.arange(len(things), dtype=np.min_scalar_type(-len(things) - 1))[:, None]


def _count(marks: Array) -> Array:
    return np.add.reduce(marks.view(np.int8), dtype=np.min_scalar_type(-len(marks) - 1))
