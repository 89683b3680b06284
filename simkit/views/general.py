"""The views that work for every model."""

from simkit.views.campaigns import luck
from simkit.views.curves import fan, survival
from simkit.views.one_setting import distribution, durations, summary
from simkit.views.sweeps import bars, heat_map, lines, overview

__all__ = ["summary", "durations", "distribution", "overview", "lines", "heat_map", "bars", "fan", "survival", "luck"]
