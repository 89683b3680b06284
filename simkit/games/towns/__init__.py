"""Ruling towns for Influence, after the town rules of the Vestitas hexcrawl (Dark Heresy 2e)."""

from simkit.games.towns.acquisition import Acquisition, Patronage
from simkit.games.towns.realm import Realm
from simkit.games.towns.recapture import Recapture
from simkit.games.towns.requisition import Requisition

__all__ = ["Acquisition", "Patronage", "Realm", "Recapture", "Requisition"]
