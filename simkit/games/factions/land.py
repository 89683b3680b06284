"""What follows from who holds which node: neighbours, the Strength that the land supports, and split territories."""

import numpy as np

from simkit.games.factions.board import Board
from simkit.games.factions.lanes import counted, either, masked, picked, some
from simkit.model import Array, State

_WORTH_GATHERING = 3
_MOST_LAYOUTS = 20_000


def resources_of(board: Board, s: State) -> Array:
    """By node. Only trade makes them differ between trials."""
    return s.resources if board.trades else board.resources


def land_of(board: Board, held: Array, resources: Array) -> Array:
    """The resources of the marked nodes."""
    return np.add.reduce(masked(held, resources), axis=-2, dtype=board.land_type)


def around(board: Board, owner: Array) -> Array:
    """By node: the flags of those who hold a node linked to it."""
    flags = np.left_shift(board.flag[0, 0], owner)
    return board.over_sides(np.bitwise_or, flags.take(board.far, axis=0))


def surveyed(board: Board, owner: Array, resources: Array) -> tuple[Array, Array]:
    """By faction: the flags of its neighbours, and the Strength that it can recover to."""
    beside = around(board, owner)
    neighbours, land = (np.empty((board.neutral, owner.shape[-1]), kind) for kind in (beside.dtype, board.land_type))
    for faction in range(board.neutral):
        held = owner == faction
        neighbours[faction], land[faction] = picked(held, beside), land_of(board, held, resources)
    return neighbours, either(land > board.most_strength, board.most_strength, land)


def surveyed_without_nodes(board: Board, strength: Array) -> tuple[Array, Array]:
    """Without territory, everyone still standing borders everyone."""
    alive = strength > 0
    return masked(alive, np.bitwise_or.reduce(masked(alive, board.flag[:-1]))), masked(alive, board.most_strength)


def pieces(board: Board, owner: Array) -> Array:
    """By faction: the separate stretches of land that it holds."""
    number = np.arange(1, len(owner) + 1, dtype=np.min_scalar_type(len(owner)))[:, None]
    joined = (owner.take(board.near, axis=0) == owner.take(board.far, axis=0)).view(np.uint8)
    highest = number.repeat(owner.shape[-1], axis=-1)
    while True:  # each stretch's highest number spreads through it
        heard = board.over_sides(np.maximum, highest.take(board.far, axis=0) * joined)
        if not (heard > highest).any():
            break
        np.maximum(highest, heard, out=highest)
    heads = highest == number
    return np.array([counted(heads & (owner == faction)) for faction in range(board.neutral)])


def resurvey(board: Board, s: State, changed: Array) -> None:
    """Bring neighbours and support up to date, in the trials whose land has changed."""
    if (count := np.count_nonzero(changed)) * _WORTH_GATHERING > len(changed):
        s.neighbours, s.support = surveyed(board, s.owner, resources_of(board, s))
    elif count:
        rows = changed.nonzero()[0]
        resources = s.resources.take(rows, axis=-1) if board.trades else board.resources
        s.neighbours[:, rows], s.support[:, rows] = surveyed(board, s.owner.take(rows, axis=-1), resources)


class Splits:
    """Watches for a faction's land in more pieces than it began. A small map's layouts are all judged beforehand."""

    def __init__(self, board: Board, first_owners: Array) -> None:
        self._board, self._at_start = board, pieces(board, first_owners)
        owners, nodes = board.neutral + board.has_neutral, len(board.nodes)
        self._by_layout = None
        if owners**nodes <= _MOST_LAYOUTS:
            self._by_layout = self._split(np.indices([owners] * nodes, np.int8).reshape(nodes, -1))
            self._digits = (owners ** np.arange(nodes, dtype=np.int16))[::-1, None]

    def _split(self, owner: Array) -> Array:
        return some(pieces(self._board, owner) > self._at_start)

    def note(self, s: State, changed: Array) -> None:
        """Mark the trials in which the war goes on with some land split."""
        unsure = changed & ~s.split & (counted(s.strength > 0) > 1)
        if self._by_layout is not None:
            s.split |= unsure & self._by_layout.take(np.add.reduce(s.owner * self._digits, dtype=np.int16))
        elif len(rows := unsure.nonzero()[0]):
            s.split[rows] = self._split(s.owner.take(rows, axis=-1))
