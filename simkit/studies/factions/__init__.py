"""Views of faction Clashes and Wars."""

from simkit.studies.factions.balance import map_fairness, optional_rules, wall_worth
from simkit.studies.factions.curves import faction_survival, off_screen, rout_causes, strength_by_round
from simkit.studies.factions.land import contested_nodes, map_odds, war_timeline
from simkit.studies.factions.strengths import strength_grid

__all__ = [
    "contested_nodes",
    "faction_survival",
    "map_fairness",
    "map_odds",
    "off_screen",
    "optional_rules",
    "rout_causes",
    "strength_by_round",
    "strength_grid",
    "wall_worth",
    "war_timeline",
]
