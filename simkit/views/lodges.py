"""Views of a lodge."""

from simkit.views.lodges_builds import lodge_builds
from simkit.views.lodges_curves import lodge_gate, lodge_progress, lodge_ranks, months_to_ranks
from simkit.views.lodges_wall import lodge_recovery, lodge_wall, month_outcomes
from simkit.views.lodges_worth import help_or_advance, research_cost

__all__ = [
    "help_or_advance",
    "lodge_builds",
    "lodge_gate",
    "lodge_progress",
    "lodge_ranks",
    "lodge_recovery",
    "lodge_wall",
    "month_outcomes",
    "months_to_ranks",
    "research_cost",
]
