"""What the faction views share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from simkit.errors import InputError
from simkit.games.factions import War
from simkit.present.wording import listed
from simkit.stats.estimate import Estimate
from simkit.views.common import cells, model_for

if TYPE_CHECKING:
    import pandas as pd


def war_for(view: str, model: Any, needs_nodes: bool = False) -> War:
    war = model_for(view, model, War)
    if needs_nodes and not war.world.nodes:
        raise InputError(f"{view} needs nodes, and the map {war.world} has none. Use a map with territory.")
    return war


def table_of(label: str, figures: Mapping[str, Estimate]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame([{label: name} | cells(figure) for name, figure in figures.items()])


def foremost(figures: Mapping[str, Estimate], lowest: bool = False) -> list[str]:
    """The name with the highest (or lowest) figure, then those whose intervals reach its own."""
    ranked = sorted(figures, key=lambda name: round(figures[name].value, 10), reverse=not lowest)
    first = figures[ranked[0]]
    return [n for n in ranked if figures[n].high >= first.low - 1e-9 and figures[n].low <= first.high + 1e-9]


def with_figures(names: list[str], figures: Mapping[str, Estimate], most: int = 3) -> str:
    """Such as "Gate at 0.8 and Well at 0.7, too close to rank"."""
    return listed((f"{name} at {figures[name]}" for name in names), most) + ", too close to rank" * (len(names) > 1)
