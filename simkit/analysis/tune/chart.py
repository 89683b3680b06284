"""Each target's figure along each parameter, with the others at their chosen values."""

import math
from collections import defaultdict
from itertools import product
from typing import Any

lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.common.findings import frame
from simkit.analysis.common.variants import parameter
from simkit.analysis.tune.outcome import Outcome
from simkit.analysis.tune.space import moved
from simkit.analysis.tune.targets import Target
from simkit.model import Model
from simkit.present.wording import typed

_MOST_LINES, _MOST_PANELS = 6, 6


def draw(ax: Axes, model: Model, outcome: Outcome) -> None:
    """Targets that differ only in their situation share a panel. The edited parameters come first."""
    space, point, tightest = outcome.search.space, outcome.point, outcome.achieved.tightest()[:_MOST_LINES]
    groups: dict[Any, list[Target]] = defaultdict(list)
    for target in (target for target in outcome.targets if target in tightest):
        groups[target.about, str(target)].append(target)
    axes = sorted(enumerate(space.axes), key=lambda pair: not space.steps[pair[0]][point[pair[0]]])
    cells = list(product(axes[: max(1, _MOST_PANELS // len(groups))], groups.values()))
    panels = [ax] if len(cells) == 1 else charts.panels(ax, len(cells))
    for panel, ((axis, name), targets) in zip(panels, cells, strict=True):
        along = [c for place in range(space.shape[axis]) if (c := outcome.search.tried.get(moved(point, axis, place)))]
        rows = [{"x": c.settings[name], "line": t.where.strip(), "mean": c.figures[t]} for t in targets for c in along]
        first, chosen = targets[0], outcome.best.settings[name]
        words: dict[str, Any] = {
            "title": f"Target {first}; chosen {typed({name: chosen})}",
            "xlabel": charts.parameter_label(parameter(model, name)),
            "ylabel": first.about.axis if first.minus else first.about.level_axis,
            "legend_title": "",
        }
        by = "line" if any(target.where for target in targets) else None
        charts.lines(frame(rows), "x", by, percent=first.about.is_chance, ax=panel, **words)
        charts.mark(panel, "", x=chosen if space.ordered[axis] else along.index(outcome.best))
        for end in filter(math.isfinite, {first.low, first.high} if first.is_loose else set(first.band)):
            charts.mark(panel, "", y=end)
