"""What follows from who holds which node: neighbours, the Strength that the land supports, and split territories."""

import numpy as np

from simkit.games.factions.board import Board
from simkit.games.factions.lanes import counted, masked, some
from simkit.model import Array, State


def resources_of(board: Board, s: State) -> Array:
    """By node. Only trade makes them differ between trials."""
    return s.resources if board.trades else board.resources


def land_of(board: Board, held: Array, resources: Array) -> Array:
    """The resources of the marked nodes."""
    return np.add.reduce(masked(held, resources), axis=-2, dtype=board.land_type)


def around(board: Board, owner: Array) -> Array:
    """By node: the flags of those who hold a node linked to it."""
    flags = np.left_shift(board.flag[0], owner)
    return board.over_sides(np.bitwise_or, flags.take(board.far, axis=0))


def surveyed(board: Board, owner: Array, resources: Array) -> tuple[Array, Array]:
    """By faction: the flags of its neighbours, and the Strength that it can recover to."""
    beside, neighbours, land = around(board, owner), [], []
    for faction in range(board.neutral):
        held = owner == faction
        neighbours.append(np.bitwise_or.reduce(masked(held, beside)))
        land.append(land_of(board, held, resources))
    return np.array(neighbours), np.minimum(land, board.most_strength)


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


def resurvey(board: Board, s: State, changed: Array, pieces_at_start: Array | None = None) -> None:
    """Bring up to date the trials whose land has changed. Given `pieces_at_start`, look for split territories too."""
    rows = changed.nonzero()[0]
    if not len(rows):
        return
    owner = s.owner.take(rows, axis=-1)
    resources = s.resources.take(rows, axis=-1) if board.trades else board.resources
    for field, values in zip((s.neighbours, s.support), surveyed(board, owner, resources), strict=True):
        for faction, theirs in zip(field, values.astype(field.dtype), strict=True):
            faction[rows] = theirs
    if pieces_at_start is not None and len(whole := (~s.split.take(rows)).nonzero()[0]):
        s.split[rows.take(whole)] = some(pieces(board, owner.take(whole, axis=-1)) > pieces_at_start)
