"""The action roll: what each faction does toward its neighbours, and what that does to Bonds and trade."""

import numpy as np

from simkit.games.factions import telling
from simkit.games.factions.board import Board
from simkit.games.factions.land import around, resurvey
from simkit.games.factions.lanes import banded, counted, masked, one_of_the_best, some
from simkit.model import Array, Roll, State


def bordering(board: Board, s: State) -> Array:
    """By pair: whether the two are neighbours."""
    half = len(board.approaches) // 2
    return (s.neighbours.take(board.approacher[:half], axis=0) & board.approached_flag[:half]) != 0


def both_sides(board: Board, values: Array) -> Array:
    """From values by faction to the approaching side's, by direction and pair."""
    return values.take(board.approacher, axis=0).reshape(2, len(board.approaches) // 2, -1)


def beside_neutral(board: Board, s: State) -> Array:
    return (s.neighbours & board.flag[-1]) != 0


def roll_actions(board: Board, s: State, roll: Roll) -> None:
    """Each faction rolls once, and reads that roll toward each neighbour with the modifier for their Bond."""
    rules, rolled = board.rules, np.empty_like(s.strength)
    for faction, name in enumerate(board.names):
        # The roll of a routed faction is never read; skipping it is worth the trouble only in a narration.
        rolled[faction] = roll(
            f"action of {name}", rules.action_dice, s.strength[faction] > 0 if roll.watched else None
        )

    borders = bordering(board, s)
    results = both_sides(board, rolled)
    results += banded(s.bond, rules.bond_bands, rules.bond_modifiers)
    threaten, _, trade, hire = rules.action_bands
    pending = [*((results < threaten) & borders)]
    if board.has_neutral:
        beside = beside_neutral(board, s)
        pending += [beside & (rolled < threaten), beside & (rolled >= hire)]
    np.concatenate(pending, out=s.pending)
    if roll.watched:
        telling.actions(board, s, roll, results, borders)

    if rules.bond_drift:  # no fight reads a Bond, so they can move before the fights as well as after
        changes = banded(results, rules.action_bands, rules.bond_changes)
        s.bond += masked(borders, changes[::-1] if rules.stances else changes[0] + changes[1])
        np.clip(s.bond, board.small.type(rules.scale_low), board.small.type(rules.scale_high), out=s.bond)
    if board.trades:
        _trade(board, s, roll, some((results >= trade) & (results < hire)) & borders)


def _trade(board: Board, s: State, roll: Roll, trading: Array) -> None:
    """Both sides of each `trading` pair gain resources. A node gains once a round, and keeps it under any owner."""
    rules, both_ways = board.rules, np.concatenate([trading, trading])
    gains = np.zeros(s.owner.shape, bool)
    beside = around(board, s.owner) if rules.trade_bonus == "border" else None
    for number, faction in enumerate(board.factions):
        own = board.approacher == number
        partners, held = np.bitwise_or.reduce(masked(both_ways[own], board.approached_flag[own])), s.owner == number
        if beside is not None:
            gains |= held & ((beside & partners) != 0)
            continue
        named = np.array([[node.name == faction.capital] for node in board.nodes])
        rank = masked(held & (partners != 0), s.resources + 1 + masked(named, board.small.type(board.richest + 1)))
        gains |= one_of_the_best(rank, roll, f"capital of {faction.name}")
    room = board.resources + rules.trade_cap - s.resources
    gains &= room > 0
    s.resources += np.minimum(room, masked(gains, board.small.type(rules.trade_gain)))
    if roll.watched:
        telling.trade(board, s, roll, gains)
    resurvey(board, s, some(gains))


def in_stalemate(board: Board, s: State) -> Array:
    """Whether rivals are left, but no roll can ever again start a fight or move a border.

    Neighbours are past fighting when their Bond is too high for any roll to sour it, or when they are equals who
    stand off and recover in step.
    """
    uneasy = some(s.bond < board.safe_bond) & bordering(board, s)
    if board.rules.equal == "standoff":
        strength, support = (both_sides(board, field) for field in (s.strength, s.support))
        unequal = (strength[0] != strength[1]) | (support[0] != support[1])
        uneasy &= unequal | some(both_sides(board, s.support < board.most_strength)) if board.trades else unequal
    calm = ~some(uneasy) & (counted(s.strength > 0) > 1)
    return calm & ~some(beside_neutral(board, s)) if board.has_neutral else calm
