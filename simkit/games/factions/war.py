"""A whole war between factions, round by round."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simkit.games.factions import telling
from simkit.games.factions.board import Board
from simkit.games.factions.conflict import ROUTS, field_of, play_pending
from simkit.games.factions.diplomacy import bordering, in_stalemate, roll_actions
from simkit.games.factions.land import Splits, resurvey, surveyed, surveyed_without_nodes
from simkit.games.factions.lanes import counted, masked, narrowest, some
from simkit.games.factions.measures import war_measures
from simkit.games.factions.settings import WarSettings
from simkit.model import Array, Effort, Measure, Phase, Roll, State, Tally
from simkit.model.bundled import PhasedGame


class War(WarSettings, PhasedGame):
    """Factions on a map of nodes deal with their neighbours, round after round, until one is left.

    Each rolls once a round and reads the roll toward each neighbour, modified by their Bond. On Attack/Flee the
    stronger attacks and the weaker gives up a node. Actions move the Bonds, and whoever neither fought nor fled
    recovers Strength. Any value in the map is a parameter too, such as factions.Bandits.strength.
    """

    turn_name = "round"
    positional = ("map", "rounds")
    stackable = False

    @cached_property
    def board(self) -> Board:
        return Board(self)

    def check(self) -> None:
        super().check()
        if self.combat == "monsters":
            self.board  # noqa: B018 - laying it out refuses monsters that are too large

    def start(self) -> Mapping[str, Any]:
        board = self.board
        strength = np.array([[faction.strength] for faction in board.factions], board.small)
        events = narrowest(self.rounds * len(board.actor))
        land: dict[str, Any] = {}
        if board.nodes:
            neighbours, support = surveyed(board, self._owners, board.resources)
            land = {"owner": self._owners[:, 0], "split": False, "changes": Tally(np.zeros(len(board.nodes), events))}
        else:
            neighbours, support = surveyed_without_nodes(board, strength)
        if board.trades:
            land["resources"] = board.resources[:, 0]
        if board.nodes and self.routed == "destroyed":
            land["empty"] = np.zeros(len(board.nodes), bool)
        return {
            "strength": strength[:, 0],
            "bond": self._bonds(),
            "neighbours": neighbours[:, 0],
            "support": support[:, 0].astype(board.small),
            "pending": np.zeros(len(board.actor), bool),
            "fights": Tally(events.type(0)),
            "flights": Tally(events.type(0)),
            "routs": Tally(np.zeros(len(ROUTS), np.int8)),
            "rounds_unrouted": Tally(narrowest(self.rounds).type(0)),
            **land,
        }

    @cached_property
    def _owners(self) -> Array:
        board = self.board
        return np.array([[[*board.names, None].index(node.owner)] for node in board.nodes], np.int8)

    @cached_property
    def _splits(self) -> Splits:
        return Splits(self.board, self._owners)

    def _bonds(self) -> Array:
        """By direction and pair. A Bond serves both directions; stances take one each."""
        board, values = self.board, []
        for actor, other in board.approaches:
            faction = board.factions[actor]
            known = dict(faction.bonds + (faction.stances if self.stances else ()))
            values.append(known.get(board.names[other], self.default_bond))
        return np.array(values, board.small).reshape(2, -1)[: 1 + self.stances]

    def _steps(self) -> Sequence[Phase]:
        return self.talk, self.fight

    def talk(self, s: State, roll: Roll) -> None:
        s.add(rounds_unrouted=~some(s.strength == 0))
        roll_actions(self.board, s, roll)

    def fight(self, s: State, roll: Roll) -> None:
        board, field = self.board, field_of(self.board, s)
        play_pending(board, field, roll)
        s.add(fights=field.fights, flights=field.flights, routs=field.routs)
        if board.nodes:
            s.add(changes=field.changes)
            moved = np.bitwise_or.reduce(field.changes) != 0
            resurvey(board, s, moved)
            self._splits.note(s, moved)
        else:
            s.neighbours, s.support = surveyed_without_nodes(board, s.strength)
        # Whoever neither fought nor fled recovers, as far as its land supports. The routed have no support.
        s.strength += masked(~field.busy, board.small.type(self.recovery))
        np.minimum(s.strength, s.support, out=s.strength)

    def done(self, s: State) -> Any:
        return (counted(s.strength > 0) < 2) | self._frozen(s)

    def _frozen(self, s: State) -> Array:
        """A stalemate at full Strength. Its remaining rounds can change no measure, so they are not rolled."""
        if self.board.trades or not self.board.as_written:
            return np.zeros(s.strength.shape[-1], bool)
        stalemate = in_stalemate(self.board, s)
        return stalemate & ~some(s.strength < s.support) if self.recovery else stalemate

    def turn_limit(self) -> int:
        return self.rounds

    def largest(self) -> int:
        board = self.board
        return max(board.bound, len(board.nodes), len(board.actor), board.monsters.most_damage if board.monsters else 0)

    def solve_effort(self) -> Effort:
        small = len(self.world.factions) == 2 and len(self.world.nodes) <= 4 and self.combat == "strength"
        return "slow" if small or not self.rounds else "never"

    def measures(self) -> Mapping[str, Measure]:
        return war_measures(self.board)

    def remarks(self) -> Sequence[str]:
        start = _one_trial(self.start())
        if not (self.board.as_written and in_stalemate(self.board, start)[0]):
            return super().remarks()
        why = "all neighbours are firm friends, or equals who stand off (see the ruling equal)"
        if not bordering(self.board, start).any():
            why = "no link joins the nodes of two factions"
        return [f"Nobody can ever fight: {why}.", *super().remarks()]

    def describe(self, s: State) -> str:
        cut_short = s.turns < self.rounds and self._frozen(_one_trial(vars(s)))[0]
        stalemate = f". A stalemate: nothing changes up to round {self.rounds}" if cut_short else ""
        return telling.position(self.board, s) + stalemate


def _one_trial(values: Mapping[str, Any]) -> State:
    return State({name: np.asarray(values[name])[..., None] for name in ("strength", "support", "bond", "neighbours")})
