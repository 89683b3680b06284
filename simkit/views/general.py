"""The views that work for every model."""

from simkit.views.general_curves import fan, survival
from simkit.views.general_single import distribution, durations, summary
from simkit.views.general_sweeps import bars, heat_map, lines, overview

__all__ = ["summary", "durations", "distribution", "overview", "lines", "heat_map", "bars", "fan", "survival"]
