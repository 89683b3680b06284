"""Views of the town rules."""

from simkit.views.towns_careers import career_stalls, influence_by_capture, towns_ruled
from simkit.views.towns_party import next_town, town_sharing
from simkit.views.towns_payment import payment_table
from simkit.views.towns_scam import farming, scam_repairs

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
