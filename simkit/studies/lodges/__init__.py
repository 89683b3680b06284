"""Views of a lodge."""

from simkit.studies.lodges.builds import lodge_builds
from simkit.studies.lodges.curves import lodge_gate, lodge_progress, lodge_ranks, months_to_ranks
from simkit.studies.lodges.help import help_or_advance
from simkit.studies.lodges.research import research_cost
from simkit.studies.lodges.wall import lodge_recovery, lodge_wall, month_outcomes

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
