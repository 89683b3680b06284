"""Attack, flight and the taking of neutral ground: a round's pending actions, one at a time in random order."""

from typing import Any

import numpy as np

from simkit.games.factions import telling
from simkit.games.factions.board import Board
from simkit.games.factions.combat import opposed
from simkit.games.factions.diplomacy import both_sides
from simkit.games.factions.land import land_of, resources_of
from simkit.games.factions.lanes import either, masked, narrowest, one_at_random, one_of_the_best, picked, some
from simkit.model import Array, Roll, State

ROUTS = {
    "defending": "Factions routed by an attack on them",
    "attacking": "Factions routed by their own attack",
    "fleeing": "Factions routed by fleeing their last land",
}
_FOUGHT_OVER = ("pending", "strength", "owner", "resources", "empty")
_FEW_TRIALS = 500
_WORTH_GATHERING = 3  # copying a trial out and back costs about as much as this many idle passes over it


def field_of(board: Board, s: State) -> State:
    """The part of the state that actions touch, and a blank record of what they do this round.

    The arrays are those of `s` itself, so actions change them in place.
    """
    shared = {name: array for name, array in vars(s).items() if name in _FOUGHT_OVER}
    counts = {"fights": (), "flights": (), "routs": (len(ROUTS),), "changes": (len(board.nodes),)}
    record = {
        name: np.zeros((*shape, s.strength.shape[-1]), narrowest(len(board.actor))) for name, shape in counts.items()
    }
    return State({**shared, **record, "busy": np.zeros(s.strength.shape, bool)})


def play_pending(board: Board, s: State, roll: Roll, step: int = 1) -> None:
    """Empty every trial's queue. Trials with nothing pending pass through an action unchanged."""
    while count := int(np.count_nonzero(waiting := _waiting(board, s, roll))):
        if roll.size > max(_FEW_TRIALS, _WORTH_GATHERING * count):
            rows = waiting.nonzero()[0]
            part, theirs = s.only(rows), roll.only(rows)
            Action(board, part, theirs, step).play()
            play_pending(board, part, theirs, step + 1)
            s.put(rows, part)
            break
        s.pending &= waiting
        Action(board, s, roll, step).play()
        step += 1
    s.pending.fill(False)


def _waiting(board: Board, s: State, roll: Roll) -> Array:
    """The trials whose queue can still change something. Stand-offs alone cannot, and only a narration tells them."""
    if board.rules.equal == "attack" or roll.watched:
        return some(s.pending)
    strength = both_sides(board, s.strength)
    between_factions = s.pending[: len(board.approaches)].reshape(strength.shape)
    waiting = some(some(between_factions) & (strength[0] != strength[1]))
    return waiting | some(s.pending[len(board.approaches) :]) if board.has_neutral else waiting


class Action:
    """Each trial's next action: `actor` toward `other`, at the Strengths and borders that they have by now."""

    def __init__(self, board: Board, s: State, roll: Roll, step: int) -> None:
        self.board, self.rules, self.s, self.roll = board, board.rules, s, roll
        self.suffix = f" #{step}" if step > 1 else ""
        chosen = one_at_random(s.pending, roll, f"next action{self.suffix}")
        self.actor, self.other = picked(chosen, board.actor), picked(chosen, board.other)
        self.is_actor, self.is_other = board.faction == self.actor, board.faction == self.other
        self.ours, self.theirs = picked(self.is_actor, s.strength), picked(self.is_other, s.strength)

        self.attacks = (self.theirs > 0) & (self.actor != self.other) & self._dares()  # an empty queue picks 0 and 0
        self.flees = self.ours < self.theirs
        self.on_neutral: Any = self.other == board.neutral if board.has_neutral else False
        self.hires: Any = some(chosen[-board.neutral :]) if board.has_neutral else False
        s.pending ^= chosen
        self.walks_in: Any = False
        self.node: Any = None
        self.resources: Any = None
        self.defence: Any = 0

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
        s.fights += self.attacks.view(np.int8)
        s.flights += self.flees.view(np.int8)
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
            defence = self.defence[rows] if self.board.nodes else 0
            margin[rows] = self.board.monsters.margin(roll, self.suffix, owners[:, rows], bands[:, rows], defence)
            return margin
        margin[rows] = roll(f"combat{self.suffix}", opposed(self.rules.combat_dice))
        return margin + masked(self.attacks, self.ours - self.theirs - self.defence)

    def _move_border(self, captured: Array, ours: Array) -> Array:
        """Hand over the node. Returns the actor's Strength, which after a flight is cut to the land that is left."""
        board, s = self.board, self.s
        heir = either(self.flees, board.neutral if self.rules.fled == "neutral" else self.other, self.actor)
        taken = captured | self.walks_in if board.has_neutral else captured
        self._hand_over(self.node & (taken | self.flees), heir)
        if not np.count_nonzero(self.flees):
            return ours
        left = land_of(board, s.owner == self.actor, resources_of(board, s))
        return either(self.flees, np.minimum(ours, left).astype(ours.dtype, copy=False), ours)

    def _rout(self, defender: Array, spent: Array) -> None:
        """A faction at Strength 0 is out for good: its actions lapse, and its land goes as the ruling says."""
        attacker, runaway = self.attacks & spent, self.flees & spent
        routed = defender | attacker | runaway
        if not np.count_nonzero(routed):
            return
        self.s.routs += np.array([defender, attacker, runaway]).view(np.int8)
        loser = either(routed, either(defender, self.other, self.actor), np.int8(-1))
        self.s.pending &= (self.board.actor != loser) & (self.board.other != loser)
        if self.roll.watched:
            telling.rout(self, loser)
        if self.board.nodes:
            land = self.s.owner == loser
            absorbed = self.rules.routed == "absorbed"
            self._hand_over(land, self.actor + self.other - loser if absorbed else self.board.neutral)
            if self.rules.routed == "destroyed":
                self.s.empty |= land

    def _hand_over(self, nodes: Array, heir: Any) -> None:
        self.s.owner += masked(nodes, heir - self.s.owner)
        self.s.changes += nodes.view(np.int8)
        if self.rules.routed == "destroyed":
            self.s.empty &= ~nodes
