"""Tables into figures.

A plotter takes a tidy table (figures in `mean`, their interval in `low` and `high`) and the names of its columns. It
draws on `ax`, or on a new figure, and returns the axes. All take the words `title`, `xlabel` and `ylabel`.
"""

from simkit.charts.blocks import bars, heat_map, histogram
from simkit.charts.curves import fan, lines, stacked, steps
from simkit.charts.labels import measure_label, parameter_label
from simkit.charts.output import image, save
from simkit.charts.style import COLOURS, GREY, chart, colours, legend, mark, one_legend, panels, resize, styled

__all__ = [
    "COLOURS",
    "GREY",
    "bars",
    "chart",
    "colours",
    "fan",
    "heat_map",
    "histogram",
    "image",
    "legend",
    "lines",
    "mark",
    "measure_label",
    "one_legend",
    "panels",
    "parameter_label",
    "resize",
    "save",
    "stacked",
    "steps",
    "styled",
]
