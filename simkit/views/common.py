from simkit.stats.differences import negated as negated
from simkit.views.cells import cells as cells
