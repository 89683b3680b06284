"""What a War reports."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simkit.games.factions.board import Board
from simkit.games.factions.conflict import ROUTS
from simkit.games.factions.diplomacy import in_stalemate
from simkit.games.factions.lanes import counted, either, some
from simkit.model import NEVER, Array, Measure, State


def _left(s: State) -> Array:
    return counted(s.strength > 0)


def _entry(field: str, index: int, s: State) -> Array:
    return getattr(s, field)[index]


def _survives(faction: int, s: State) -> Array:
    return s.strength[faction] > 0


def _wins(faction: int, s: State) -> Array:
    return _survives(faction, s) & (_left(s) == 1)


def _nodes(faction: int, s: State) -> Array:
    return counted(s.owner == faction)


def _first_rout(s: State) -> Array:
    return either(~some(s.strength == 0), NEVER, s.rounds_unrouted.astype(np.int16))


def _rounds(board: Board, s: State) -> Array:
    """A stalemate is not played out, unless a house rule might break it."""
    played = s.turns.astype(np.int16)
    return either(in_stalemate(board, s), board.rules.rounds, played) if board.as_written else played


def war_measures(board: Board) -> dict[str, Measure]:
    measures = {
        "decided": Measure("One faction is left", lambda s: _left(s) == 1, otherwise="The war is undecided"),
        "rounds": Measure(
            "Rounds that the war lasts",
            partial(_rounds, board),
            "rounds",
            duration=True,
        ),
        "fights": Measure("Clashes fought", unit="Clashes"),
    }
    by_faction: dict[str, tuple[str, Callable[[int, State], Any], str]] = {
        "wins": ("The winner is {}", _wins, ""),
        "survives": ("The survivors include {}", _survives, ""),
        "strength": ("Strength of {}", partial(_entry, "strength"), "Strength"),
        "nodes": ("Nodes held by {}", _nodes if board.nodes else lambda _, s: 0, "nodes"),
    }
    for kind, (words, read, unit) in by_faction.items():
        for faction, name in enumerate(board.names):
            measures[f"{kind}.{name}"] = Measure(words.format(name), partial(read, faction), unit)
    never_again = "can never fight again" if board.as_written else "could never fight again without the house rules"
    measures |= {
        "stalemate": Measure(f"The factions left {never_again}", partial(in_stalemate, board)),
        "flights": Measure("Times that a faction flees", unit="flights"),
        "first_rout": Measure("The round of the first rout", _first_rout, "rounds", censored=True),
        "routs": Measure("Factions routed", lambda s: counted(s.strength == 0), "factions"),
    }
    for index, (cause, words) in enumerate(ROUTS.items()):
        measures[f"routs.{cause}"] = Measure(words, partial(_entry, "routs", index), "factions")
    if board.nodes:
        measures["split"] = Measure("Some faction's land is split during the war")
        measures["changes"] = Measure("Times that any node changes hands", lambda s: s.changes.sum(axis=0), "times")
    for name, index in sorted((node.name, index) for index, node in enumerate(board.nodes)):
        read = partial(_entry, "changes", index)
        measures[f"changes.{name}"] = Measure(f"Times that {name} changes hands", read, "times")
    return measures
