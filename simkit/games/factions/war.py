"""The rules of a war between factions. Factions and nodes are numbers: see `War.faction` and `War.node`."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from simkit.dice import d
from simkit.games.factions import board, monsters, reporting
from simkit.games.factions.combat import opposed
from simkit.games.factions.settings import ACTIONS, ATTACK_OR_FLEE, HIRE, NO_ACTION, TRADE, Action, WarSettings
from simkit.model import NEVER, Measure, Roll, State, Words

type Results = Sequence[int]
"""A round's action results, in the order of `board.approaches`."""
type Nodes = Sequence[bool]
"""A yes or no for each node."""


class War(WarSettings):
    """Factions on a map of nodes deal with their neighbours, round after round, until one is left.

    Each rolls once a round and reads the roll toward each neighbour, modified by their Bond. On Attack/Flee the
    stronger attacks and the weaker gives up a node. Actions move the Bonds, and whoever neither fought nor fled
    recovers Strength. Any value in the map is a parameter too, such as factions.Bandits.strength.
    """

    turn_name = "round"
    positional = ("map", "rounds")

    def start(self) -> Mapping[str, Any]:
        nodes = self.world.nodes
        land = {
            "owner": list(self.first_owners),
            "resources": [node.resources for node in nodes],
            "empty": [False for _ in nodes],
            "changes": [0 for _ in nodes],
            "split": False,
        }
        return {
            "strength": [faction.strength for faction in self.world.factions],
            "bond": list(self.first_bonds),
            "busy": [False for _ in self.everyone],
            "routed": [False for _ in self.everyone],
            **(land if nodes else {}),
            **dict.fromkeys(("fights", "flights", "routs_defending", "routs_attacking", "routs_fleeing"), 0),
            "first_rout": NEVER,
        }

    def turn(self, s: State, roll: Roll) -> None:
        """One round: roll for actions, trade, act in random order, move the Bonds, recover."""
        owners = s.owner.copy() if self.world.nodes else None
        s.routed = [out and left <= 0 for out, left in zip(s.routed, s.strength, strict=True)]  # an edit can revive
        results = self.roll_actions(s, roll)
        if self.trade_bonus != "none" and self.world.nodes:
            self.trade(s, roll, results)
        self.take_turns(s, roll, results)
        if self.bond_drift:
            self.move_bonds(s, results)
        for faction in self.everyone:
            if s.strength[faction] > 0:
                self.recover(s, faction)
                self.upkeep(s, roll, faction)
        for faction in self.everyone:
            if s.strength[faction] <= 0 and not s.routed[faction]:
                self.rout(s, roll, faction, self.neutral)
        s.busy = False
        reporting.record_round(self, s, owners)

    def done(self, s: State) -> bool:
        return reporting.standing(s) < 2

    def turn_limit(self) -> int:
        return self.rounds

    # The action roll

    def roll_actions(self, s: State, roll: Roll) -> Results:
        """Each faction rolls once, and reads that roll toward each neighbour. Neutral ground has no modifier."""
        rolled = [roll(f"action of {self.names[f]}", self.action_dice, when=s.strength[f] > 0) for f in self.everyone]
        results = []
        for (actor, other), meet in zip(self.board.approaches, reporting.neighbours(self, s), strict=True):
            result = NO_ACTION
            if meet:
                result = self.on_scale(rolled[actor] + (0 if other == self.neutral else self.modifier(s, actor, other)))
                roll.note("{}: {} toward {} ({})", self.names[actor], result, self.names[other], self.action(result))
            results.append(result)
        return results

    def modifier(self, s: State, actor: int, other: int) -> int:
        """What the actor adds to its roll toward a neighbour: the modifier for their Bond."""
        return self.bond_modifiers[bisect_right(self.bond_bands, s.bond[self.pair(actor, other)])]

    def actions(self) -> dict[int, tuple[str, int]]:
        """The action table: for each result, the action's name and what it does to the Bond."""
        rows = list(zip(ACTIONS, self.bond_changes, strict=True))
        return {n: rows[bisect_right(self.action_bands, n)] for n in range(self.scale_low, self.scale_high + 1)}

    def action(self, result: int) -> str:
        return self._action_table[result + 1].name

    @cached_property
    def _action_table(self) -> tuple[Action, ...]:
        return self.checked_actions(self.actions())

    def move_bonds(self, s: State, results: Results) -> None:
        """A Bond moves by the sum of both sides' actions, lapsed or not. A stance moves by the other side's alone."""
        changes = [0 for _ in self.first_bonds]
        for (actor, other), result in zip(self.board.approaches, results, strict=True):
            if other != self.neutral:
                changes[self.pair(other, actor)] += self._action_table[result + 1].bond_change
        s.bond = [self.on_scale(bond + change) for bond, change in zip(s.bond, changes, strict=True)]

    def trade(self, s: State, roll: Roll, results: Results) -> None:
        """When either of two factions reads Trade, both gain resources: along their border, or in their capitals."""
        pairs = zip(self.board.approaches, results, strict=True)
        trading = [other != self.neutral and self.action(result) == TRADE for (_, other), result in pairs]
        gaining = self.board.shared_borders(s.owner, trading)
        if self.trade_bonus == "capital":
            traders = [f for f in self.everyone if board.resources_of(s.owner, f, gaining)]
            gaining = board.held_by(s.owner, -1)
            for faction in traders:
                gaining[self.capital(s, roll, faction)] = True
        s.resources = [self.enriched(s, roll, n) if gains else s.resources[n] for n, gains in enumerate(gaining)]

    def capital(self, s: State, roll: Roll, faction: int) -> int:
        """The capital that the map names while the faction holds it, and otherwise its richest node."""
        named = self.capitals[faction]
        if named >= 0 and s.owner[named] == faction:
            return named
        return self.cheapest(roll, board.held_by(s.owner, faction), -s.resources)

    def enriched(self, s: State, roll: Roll, node: int) -> int:
        """A node's resources after trade. It gains once a round, and no more than `trade_cap` in all."""
        gain = max(0, min(self.trade_gain, self.world.nodes[node].resources + self.trade_cap - s.resources[node]))
        roll.note("trade raises the resources of {}", self.node_names[node], when=gain > 0)
        return s.resources[node] + gain

    # Acting

    def take_turns(self, s: State, roll: Roll, results: Results) -> None:
        """Actions happen one at a time, in random order. One lapses if a side is routed or the two no longer border."""
        approaches = self.board.approaches
        waiting = [self._has_effect(other, result) for (_, other), result in zip(approaches, results, strict=True)]
        while left := board.count(waiting):
            place = board.nth(waiting, roll("next action", d(left)) if left > 1 else 1)
            actor, other = approaches[place]
            if self.world.nodes and not board.count(self.border(s, other, actor)):
                roll.note("the action of {} toward {} lapses", self.names[actor], self.names[other])
            else:
                if self.board.has_neutral and other == self.neutral:
                    self.approach_neutral_ground(s, roll, actor, results[place])
                else:
                    self.act(s, roll, actor, other, results[place])
                loser, winner = (actor, other) if s.strength[actor] <= 0 else (other, actor)
                if loser != self.neutral and s.strength[loser] <= 0 and not s.routed[loser]:
                    self.rout(s, roll, loser, winner)
            waiting = self.board.still_waiting(waiting, place, s.strength)

    def _has_effect(self, other: int, result: int) -> bool:
        """An action that does nothing needs no place in the order. A replaced step may give any action an effect."""
        if other == self.neutral:
            as_written = type(self).approach_neutral_ground is War.approach_neutral_ground
            return self.action(result) in (ATTACK_OR_FLEE, HIRE) if as_written else result != NO_ACTION
        return self.action(result) == ATTACK_OR_FLEE if type(self).act is War.act else result != NO_ACTION

    def act(self, s: State, roll: Roll, actor: int, other: int, result: int) -> None:
        """One faction's action toward another. On Attack/Flee the stronger attacks and the weaker flees."""
        if self.action(result) != ATTACK_OR_FLEE:
            return
        ours, theirs = s.strength[actor], s.strength[other]
        if self.dares(ours, theirs):
            self.attack(s, roll, actor, other, self.node_to_attack(s, roll, actor, other) if self.world.nodes else None)
        elif ours < theirs:
            self.flee(s, roll, actor, other)
        else:
            roll.note("{} and {} stand off at Strength {}", self.names[actor], self.names[other], ours)

    def dares(self, ours: int, theirs: int) -> bool:
        """Whether a faction of our Strength attacks one of theirs: if it is stronger, and equals by the ruling."""
        return ours >= theirs if self.equal == "attack" else ours > theirs

    def node_to_attack(self, s: State, roll: Roll, attacker: int, defender: int) -> int:
        """The bordering node with the lowest resources plus defence, on its weakest side that faces the attacker."""
        return self.cheapest(roll, self.border(s, defender, attacker), s.resources, self.defences(s, attacker))

    def attack(self, s: State, roll: Roll, attacker: int, defender: int, node: int | None) -> None:
        """The loser of the Clash loses Strength, and the node falls if the attacker wins by its resources."""
        resources, defence = (None, 0) if node is None else (s.resources[node], self.defences(s, attacker)[node])
        ours, theirs = s.strength[attacker], s.strength[defender]
        reporting.tell_attack(self, roll, (attacker, defender), (ours, theirs), node, resources, defence)
        margin = self.clash(s, roll, attacker, defender, theirs, defence)
        s.busy[attacker] = s.busy[defender] = True
        if margin:
            self.weaken(s, roll, defender if margin > 0 else attacker, self.strength_lost(abs(margin), resources))
        if node is not None and resources is not None and self.falls(margin, resources):
            self.capture(s, roll, attacker, node)
            if s.strength[defender] > 0 and not board.count(board.held_by(s.owner, defender)):
                self.weaken(s, roll, defender, s.strength[defender])
        s.routs_defending += s.strength[defender] <= 0
        s.routs_attacking += s.strength[attacker] <= 0

    def clash(self, s: State, roll: Roll, attacker: int, defender: int, theirs: int, defence: int) -> int:
        """The attacker's margin. Each side rolls and adds its Strength and bonus, and the defender its defence."""
        ours, bonus = s.strength[attacker], self.clash_bonus(s, attacker)
        defence += 0 if defender == self.neutral else self.clash_bonus(s, defender)
        if self.combat == "monsters":
            margin = monsters.fight(self, roll, (attacker, defender), (ours, theirs), (bonus, defence))
        else:
            margin = roll("combat", opposed(self.combat_dice)) + ours + bonus - theirs - defence
        roll.note("{} wins by {}", self.names[attacker if margin > 0 else defender], abs(margin), when=margin != 0)
        roll.note("a tie", when=margin == 0)
        s.fights += 1
        return margin

    def clash_bonus(self, s: State, faction: int) -> int:
        """What a faction adds to its combat rolls besides its Strength, in attack and in defence: nothing."""
        return 0

    def capture(self, s: State, roll: Roll, attacker: int, node: int) -> None:
        """The attacker takes the node, and spends what the ruling `capture_cost` asks."""
        roll.note("{} falls", self.node_names[node])
        self.hand_over(s, node, attacker)
        if self.capture_cost:
            self.weaken(s, roll, attacker, self.strength_spent(s.strength[attacker], s.resources[node]))

    def flee(self, s: State, roll: Roll, actor: int, other: int) -> None:
        """The faction abandons a node to the other, and its Strength is cut to the resources that it has left."""
        names, strength = self.names, s.strength
        roll.note(
            "{} (Strength {}) flees from {} (Strength {})", names[actor], strength[actor], names[other], strength[other]
        )
        if self.world.nodes:
            node = self.node_to_abandon(s, roll, actor, other)
            roll.note("{} abandons {}", names[actor], self.node_names[node])
            self.hand_over(s, node, self.neutral if self.fled == "neutral" else other)
            self.weaken(s, roll, actor, max(0, s.strength[actor] - self.land(s, actor)))
        s.busy[actor] = True
        s.flights += 1
        s.routs_fleeing += s.strength[actor] <= 0

    def node_to_abandon(self, s: State, roll: Roll, actor: int, other: int) -> int:
        """The fleeing faction's poorest node that borders the other."""
        return self.cheapest(roll, self.border(s, actor, other), s.resources)

    def approach_neutral_ground(self, s: State, roll: Roll, actor: int, result: int) -> None:
        """The weakest neutral neighbour has its resources for Strength. It can be hired, or falls to any win."""
        if (action := self.action(result)) not in (ATTACK_OR_FLEE, HIRE):
            return
        garrisons = board.changed(s.resources, s.empty, 0)
        node = self.cheapest(roll, self.border(s, self.neutral, actor), garrisons)
        ours, theirs = s.strength[actor], garrisons[node]
        if action == HIRE or theirs == 0:
            roll.note("{} {} {}", self.names[actor], "hires" if action == HIRE else "walks into", self.node_names[node])
            self.hand_over(s, node, actor)
        elif self.dares(ours, theirs):
            defence = self.defences(s, actor)[node]
            reporting.tell_attack(self, roll, (actor, self.neutral), (ours, theirs), node, theirs, defence)
            margin = self.clash(s, roll, actor, self.neutral, theirs, defence)
            s.busy[actor] = True
            if margin > 0:
                self.capture(s, roll, actor, node)
            elif margin < 0:
                self.weaken(s, roll, actor, self.strength_lost(-margin, theirs))
            s.routs_attacking += s.strength[actor] <= 0
        else:
            roll.note("{} is too weak to attack {} (Strength {})", self.names[actor], self.node_names[node], theirs)

    def weaken(self, s: State, roll: Roll, faction: int, loss: int) -> None:
        """A faction loses Strength, down to 0."""
        s.strength[faction] = left = max(0, s.strength[faction] - loss)
        roll.note("{} drops to Strength {}", self.names[faction], left, when=loss > 0)

    def hand_over(self, s: State, node: int, heir: int) -> None:
        """One node is taken, abandoned or hired."""
        s.owner[node] = heir
        s.changes[node] += 1
        if self.routed == "destroyed":
            s.empty[node] = False

    def rout(self, s: State, roll: Roll, loser: int, winner: int) -> None:
        """A faction at Strength 0 is out for good. Its land goes as the ruling `routed` says."""
        s.strength[loser], s.routed[loser] = 0, True
        roll.note("{} is routed", self.names[loser])
        if self.world.nodes:
            land, heir = board.held_by(s.owner, loser), winner if self.routed == "absorbed" else self.neutral
            roll.note("its land goes to {}", self.names[heir], when=board.count(land) > 0)
            s.owner[:], s.changes[:] = board.changed(s.owner, land, heir), board.raised(s.changes, land)
            if self.routed == "destroyed":
                s.empty[:] = board.changed(s.empty, land, True)

    # The end of the round

    def recover(self, s: State, faction: int) -> None:
        """A faction that neither fought nor fled regains Strength, as far as it can support."""
        if not s.busy[faction]:
            s.strength[faction] += max(0, min(self.recovery, self.support(s, faction) - s.strength[faction]))

    def support(self, s: State, faction: int) -> int:
        """The most Strength that a faction recovers to: its resources, within its `max_strength` and the cap."""
        return (
            min(self.most_strength[faction], self.land(s, faction)) if self.world.nodes else self.most_strength[faction]
        )

    def upkeep(self, s: State, roll: Roll, faction: int) -> None:
        """What else happens to a standing faction after each round: nothing."""

    # Questions about the map

    def land(self, s: State, faction: int) -> int:
        return board.resources_of(s.owner, faction, s.resources) if self.world.nodes else 0

    def border(self, s: State, holder: int, rival: int) -> Nodes:
        return self.board.border(s.owner, holder, rival)

    def defences(self, s: State, attacker: int) -> Sequence[int]:
        return self.board.defences(s.owner, attacker)

    def cheapest(self, roll: Roll, nodes: Nodes, *costs: Sequence[int]) -> int:
        tied = board.lowest(nodes, *costs)
        return board.nth(tied, roll("tied nodes", d(ties)) if (ties := board.count(tied)) > 1 else 1)

    # What is reported

    def measures(self) -> Mapping[str, Measure]:
        return reporting.measures(self)

    def remarks(self) -> Sequence[str]:
        return [*reporting.never_fighting(self), *super().remarks()]

    def describe(self, s: State) -> str:
        return reporting.position(self, s)

    def field_words(self) -> Mapping[str, Words]:
        return reporting.field_words(self)
