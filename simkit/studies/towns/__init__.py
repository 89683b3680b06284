"""Views of the town rules."""

from simkit.studies.towns.careers import career_stalls, influence_by_capture, towns_ruled
from simkit.studies.towns.party import next_town, town_sharing
from simkit.studies.towns.payment import payment_table
from simkit.studies.towns.scam import farming, scam_repairs

__all__ = [
    "career_stalls",
    "farming",
    "influence_by_capture",
    "next_town",
    "payment_table",
    "scam_repairs",
    "town_sharing",
    "towns_ruled",
]
