"""Faction wars on a map of nodes, after Off Screen Factions (parts I and II, on Blessings of the Dice Gods)."""

from simkit.games.factions.combat import Clash
from simkit.games.factions.maps import Map
from simkit.games.factions.war import War

__all__ = ["Clash", "Map", "War"]
