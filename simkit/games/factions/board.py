"""A War's map and numbers as the arrays that the rules work on. Columns have a row per thing, to meet the trials."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np

from simkit.dice import notation
from simkit.games.factions.combat import opposed
from simkit.games.factions.lanes import banded, narrowest
from simkit.games.factions.monsters import Monsters
from simkit.games.factions.settings import WarSettings
from simkit.model import Array


def _column(values: Iterable[Any], kind: Any) -> Array:
    return np.array(list(values), kind).reshape(-1, 1)


class Board:
    """Owners are numbered: the factions in order of name, then `neutral`.

    A *side* is a node's end of a link. An *approach* is one faction facing another; those of a pair stand half the
    list apart. The *queue* holds what may be pending in a round: an Attack/Flee for each approach and, with neutral
    ground, each faction's attack on it and then each one's hiring of it.
    """

    def __init__(self, rules: WarSettings) -> None:
        self.rules, world = rules, rules.world
        self.factions = world.factions
        self.names = [faction.name for faction in world.factions]
        self.neutral = len(self.names)
        # The best-linked nodes come first, so that "every node's kth side" is a slice.
        self.nodes = sorted(world.nodes, key=lambda node: -len(node.links))
        self.trades = rules.trade_bonus != "none" and bool(self.nodes)
        self.has_neutral = bool(self.nodes) and (
            rules.routed != "absorbed" or rules.fled == "neutral" or any(node.owner is None for node in self.nodes)
        )
        self.richest = max((node.resources for node in self.nodes), default=0) + self.trades * rules.trade_cap
        self.highest_wall = max((abs(wall) for node in self.nodes for _, wall in node.defences), default=0)
        strongest = max(rules.strength_cap, self.richest * self.has_neutral)
        self.monsters = Monsters(rules, strongest) if rules.combat == "monsters" else None
        self.bound = self._bound(strongest)
        self.as_written = not rules._replaced_rules()
        self.small = narrowest(self.bound) if self.as_written else np.dtype(np.int64)

        self.faction = _column(range(self.neutral), np.int8)
        self.flag = _column(1 << np.arange(self.neutral + 1), narrowest(1 << self.neutral))
        self.resources = _column((node.resources for node in self.nodes), self.small)
        self.land_type = np.promote_types(self.small, narrowest(self.richest * len(self.nodes)))
        usual = [rules.strength_cap if self.nodes else faction.strength for faction in self.factions]
        most = (min(rules.strength_cap, f.max_strength or n) for f, n in zip(self.factions, usual, strict=True))
        self.most_strength = _column(most, self.small)
        self._lay_sides()
        self._lay_queue()
        self.safe_bond = self._safe_bond()

    def _bound(self, strongest: int) -> int:
        """No Strength, margin, price, Bond or step on the way to one is larger."""
        rules = self.rules
        action = int(np.abs(notation(rules.action_dice).values).max())
        return max(
            int(opposed(rules.combat_dice).values[-1]) + strongest + self.highest_wall + 1,
            2 * (self.richest + self.highest_wall + 1) + self.trades * rules.trade_gain,
            action + 2 * max(map(abs, rules.bond_modifiers)),
            rules.scale_high + 2 * max(map(abs, rules.bond_changes)),
            rules.strength_cap + max(rules.recovery, rules.capture_cost),
        )

    def _lay_sides(self) -> None:
        number = {node.name: index for index, node in enumerate(self.nodes)}
        ranks = range(len(self.nodes[0].links) if self.nodes else 0)
        layers = [[(node, node.links[rank]) for node in self.nodes if rank < len(node.links)] for rank in ranks]
        sides = [side for layer in layers for side in layer]
        self._layers = [len(layer) for layer in layers]
        self.near = np.array([number[node.name] for node, _ in sides], np.intp)
        self.far = np.array([number[other] for _, other in sides], np.intp)
        defences = _column((dict(node.defences).get(other, 0) for node, other in sides), self.small)
        self.openness = self.highest_wall + 1 - defences
        """By side: at least 1, and the higher the weaker its defence."""

    def _lay_queue(self) -> None:
        pairs = list(combinations(range(self.neutral), 2))
        self.approaches = [*pairs, *((b, a) for a, b in pairs)]
        self.approacher, self.approached = np.array(self.approaches).T
        self.approached_flag = self.flag[self.approached]
        queue = self.approaches + 2 * self.has_neutral * [(faction, self.neutral) for faction in range(self.neutral)]
        self.actor, self.other = (_column(column, np.int8) for column in zip(*queue, strict=True))

    def _safe_bond(self) -> int:
        """The Bond from which no roll can ever lead to an Attack/Flee, or one past the scale."""
        rules = self.rules
        for bond in range(rules.scale_high, rules.scale_low - 1, -1):
            results = notation(rules.action_dice).values + banded(
                np.array([bond]), rules.bond_bands, rules.bond_modifiers
            )
            sours = rules.bond_drift and banded(results, rules.action_bands, rules.bond_changes).min() < 0
            if sours or results[0] < rules.action_bands[0]:
                return bond + 1
        return rules.scale_low

    def over_sides(self, combine: np.ufunc, values: Array) -> Array:
        """From values of 0 or more by side to one by node. It costs one step for each side."""
        result, first = np.zeros((len(self.nodes), values.shape[-1]), values.dtype), 0
        for size in self._layers:
            part = result[:size]
            combine(part, values[first : first + size], out=part)
            first += size
        return result

    def owner_name(self, owner: int) -> str:
        return self.names[owner] if owner < self.neutral else "neutral ground"
