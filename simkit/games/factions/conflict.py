"""Attack, flight and the taking of neutral ground: a round's pending actions, one at a time in random order."""

from typing import Any

import numpy as np

from simkit.games.factions import telling
from simkit.games.factions.board import Board
from simkit.games.factions.combat import opposed
from simkit.games.factions.land import land_of, resources_of
from simkit.games.factions.lanes import either, masked, one_at_random, one_of_the_best, picked, some
from simkit.model import Array, Roll, State

_FEW_TRIALS = 1000
_WORTH_GATHERING = 4  # copying a trial out and back costs about as much as this many idle passes over it


def play_pending(board: Board, s: State, roll: Roll, step: int = 1) -> None:
    """Empty every trial's queue. Trials with nothing pending pass through an action unchanged."""
    while count := np.count_nonzero(waiting := some(s.pending)):
        if roll.size > max(_FEW_TRIALS, _WORTH_GATHERING * count):
            rows = waiting.nonzero()[0]
            part = s.only(rows)
            play_pending(board, part, roll.only(rows), step)
            s.put(rows, part)
            return
        Action(board, s, roll, step, waiting).play()
        step += 1


class Action:
    """Each trial's next action: `actor` toward `other`, at the Strengths and borders that they have by now."""

    def __init__(self, board: Board, s: State, roll: Roll, step: int, waiting: Array) -> None:
        self.board, self.rules, self.s, self.roll = board, board.rules, s, roll
        self.suffix = f" #{step}" if step > 1 else ""
        chosen = one_at_random(s.pending, roll, f"next action{self.suffix}")
        s.pending ^= chosen
        self.actor, self.other = picked(chosen, board.actor), picked(chosen, board.other)
        self.is_actor, self.is_other = board.faction == self.actor, board.faction == self.other
        self.ours, self.theirs = picked(self.is_actor, s.strength), picked(self.is_other, s.strength)

        standing = waiting & (self.ours > 0) & (self.theirs > 0)
        self.attacks, self.flees = standing & self._dares(), standing & (self.ours < self.theirs)
        self.on_neutral: Any = waiting & (self.other == board.neutral) if board.has_neutral else False
        self.hires = some(chosen[-board.neutral :]) if board.has_neutral else None
        self.walks_in: Any = False
        self.node: Any = None
        self.resources: Any = None
        self.defence = np.zeros_like(self.ours)

    def _dares(self) -> Array:
        return self.ours >= self.theirs if self.rules.equal == "attack" else self.ours > self.theirs

    def play(self) -> None:
        board, s = self.board, self.s
        if board.nodes:
            self._find_node()
        if board.has_neutral:
            self._size_up_neutral_ground()
        if self.roll.watched:
            telling.intent(self)

        margin = self._margin()
        ours, theirs, captured = self.rules.aftermath(margin, self.ours, self.theirs, self.resources, self.on_neutral)
        if board.nodes:
            ours = self._move_border(captured, ours)
        s.strength += masked(self.is_actor, ours - self.ours) + masked(self.is_other, theirs - self.theirs)
        s.busy |= (self.is_actor & (self.attacks | self.flees)) | (self.is_other & self.attacks)
        s.add(fights=self.attacks, flights=self.flees)
        if self.roll.watched:
            telling.outcome(self, margin, ours, theirs, captured)

        beaten = self.attacks & (theirs == 0)
        self._rout(beaten & ~self.on_neutral if board.has_neutral else beaten, ours == 0)

    def _find_node(self) -> None:
        """An attack is for the cheapest bordering node, counting its weakest facing side. A flight gives up the
        poorest, and of neutral nodes the weakest is approached. With no border left, the action lapses."""
        board, s = self.board, self.s
        holder = either(self.flees, self.actor, self.other)
        rival = self.actor + self.other - holder
        facing = (s.owner == rival).take(board.far, axis=0)
        openness = board.over_sides(np.maximum, masked(facing, board.openness))
        resources = resources_of(board, s)
        cheapness = board.richest + 1 - resources + masked(self.attacks, openness)
        if self.rules.routed == "destroyed":
            cheapness += masked(s.empty, resources)
        acting = self.attacks | self.flees | self.on_neutral if board.has_neutral else self.attacks | self.flees
        at_stake = (s.owner == holder) & (openness > 0) & acting
        self.node = one_of_the_best(masked(at_stake, cheapness), self.roll, f"tied nodes{self.suffix}")
        self.resources, weakest_side = picked(self.node, resources), picked(self.node, openness)
        self.defence = board.highest_wall + 1 - weakest_side
        borders = weakest_side > 0
        self.attacks &= borders
        self.flees &= borders
        if board.has_neutral:
            self.on_neutral &= borders

    def _size_up_neutral_ground(self) -> None:
        """A neutral node has its resources for Strength. A weaker faction leaves it be; hiring it needs no fight."""
        garrison = masked(self.on_neutral, self.resources)
        if self.rules.routed == "destroyed":
            garrison = masked(~some(self.node & self.s.empty), garrison)
        self.theirs += garrison
        self.walks_in = self.on_neutral & (self.hires | (garrison == 0))
        self.attacks |= self.on_neutral & ~self.walks_in & self._dares()

    def _margin(self) -> Array:
        """By how much the attacker wins: below 0 it loses, and with no attack it is 0."""
        margin, rows = np.zeros_like(self.ours), self.attacks.nonzero()[0]
        if not len(rows):
            return margin
        roll = self.roll.only(rows)
        if self.board.monsters:
            owners, bands = np.array([self.actor, self.other]), np.array([self.ours, self.theirs])
            margin[rows] = self.board.monsters.margin(
                roll, self.suffix, owners[:, rows], bands[:, rows], self.defence[rows]
            )
            return margin
        margin[rows] = roll(f"combat{self.suffix}", opposed(self.rules.combat_dice))
        return margin + masked(self.attacks, self.ours - self.theirs - self.defence)

    def _move_border(self, captured: Array, ours: Array) -> Array:
        """Hand over the node. Returns the actor's Strength, which after a flight is cut to the land that is left."""
        board, s = self.board, self.s
        heir = either(self.flees, board.neutral if self.rules.fled == "neutral" else self.other, self.actor)
        taken = captured | self.walks_in if board.has_neutral else captured
        self._hand_over(self.node & (taken | self.flees), heir)
        left = land_of(board, s.owner == self.actor, resources_of(board, s))
        return either(self.flees, np.minimum(ours, left).astype(ours.dtype, copy=False), ours)

    def _rout(self, defender: Array, spent: Array) -> None:
        """A faction at Strength 0 is out for good, and its land goes as the ruling says."""
        attacker, runaway = self.attacks & spent, self.flees & spent
        routed = defender | attacker | runaway
        if not np.count_nonzero(routed):
            return
        self.s.add(routs=np.array([defender, attacker, runaway]))
        loser = either(defender, self.other, self.actor)
        if self.roll.watched:
            telling.rout(self, loser)
        if self.board.nodes:
            land = (self.s.owner == loser) & routed
            absorbed = self.rules.routed == "absorbed"
            self._hand_over(land, self.actor + self.other - loser if absorbed else self.board.neutral)
            if self.rules.routed == "destroyed":
                self.s.empty |= land

    def _hand_over(self, nodes: Array, heir: Any) -> None:
        self.s.owner += masked(nodes, heir - self.s.owner)
        self.s.add(changes=nodes.view(np.int8))
        if self.rules.routed == "destroyed":
            self.s.empty &= ~nodes
