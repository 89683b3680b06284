"""What the analyses' results share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.common.quantities import Quantity
from simkit.analysis.common.variants import for_playable, legal
from simkit.batch.figures import Asked
from simkit.batch.options import Options
from simkit.batch.paired import Difference, all_differences
from simkit.charts.style import longest_y_label
from simkit.model import UNFINISHED, Model
from simkit.present.finding import Finding
from simkit.present.tables import Table
from simkit.stats.estimate import Estimate
from simkit.views.cells import cells


@dataclass(repr=False, eq=False, kw_only=True)
class WordedFinding(Finding):
    """A finding whose table mixes chances, numbers and changes, and so comes with its own wording for people."""

    shown: Table

    def readable(self) -> Table:
        return self.shown


def frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> pd.DataFrame:
    """A tidy table. An `Estimate` under `mean` adds `low` and `high`; under X, it adds X_low and X_high."""

    def spread(name: str, value: Any) -> Mapping[str, Any]:
        return cells(value, name) if isinstance(value, Estimate) else {name: value}

    plain = [{key: cell for name, value in row.items() for key, cell in spread(name, value).items()} for row in rows]
    return pd.DataFrame(plain) if plain else pd.DataFrame(columns=[*columns, "mean", "low", "high"])


def widen(ax: Axes) -> None:
    """Make room for long names beside bars, such as dotted ones."""
    figure: Any = ax.figure
    charts.resize(ax, max(7.5, 6 + 0.1 * longest_y_label(ax)), figure.figure.get_figheight())


def nothing_to_draw(ax: Axes, words: str) -> None:
    ax.set_axis_off()
    ax.text(0.5, 0.5, words, ha="center", va="center", transform=ax.transAxes)


def method_note(trials: Sequence[int], options: Options) -> str:
    """How the figures were found, from the trials behind each; 0 means exact."""
    if not any(trials):
        return "The figures are exact."
    which = "The figures come" if all(trials) else "Figures with an interval come"
    each = f"{'up to ' * (len(set(trials) - {0}) > 1)}{max(trials):,} trials each"
    return f"{which} from {each} on shared dice (seed {options.seed}); intervals are 95%."


def unfinished_notes(shares: Sequence[Estimate]) -> list[str]:
    if not max(shares, default=0) > 0:
        return []
    cut_off = f"At worst, {max(shares)} of the trials hit the turn cap unfinished."
    return [f"{cut_off} They count with the values that they had then."]


def changes_in(
    about: Quantity, model: Model, changes: Sequence[Mapping[str, Any]], options: Options
) -> tuple[list[Difference | None], list[str]]:
    """What each edit does to a quantity, or None if it cannot be played; and notes on how that was found."""

    def run(variants: list[Model]) -> list[tuple[Difference, ...]]:
        return list(zip(*all_differences(model, variants, [about.asked, Asked(UNFINISHED)], options), strict=True))

    found = for_playable([legal(model, change) for change in changes], set(about.reads), run)
    played = [pair for pair in found if pair]
    notes = unfinished_notes([share for _, cut in played for share in (cut.base, cut.variant)])
    notes += [method_note([change.trials for change, _ in played], options)] if played else []
    return [pair[0] if pair else None for pair in found], notes
