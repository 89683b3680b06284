"""What the analyses' results share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from simkit.analysis.quantities import Quantity
from simkit.batch.options import Options
from simkit.batch.paired import Asked, Difference, all_differences
from simkit.model import UNFINISHED, Model
from simkit.stats.estimate import Estimate
from simkit.tables import Table, spelt
from simkit.views.finding import Finding

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False, eq=False, kw_only=True)
class Answer(Finding):
    """A finding whose table mixes chances, numbers and changes, and so comes with its own wording for people."""

    shown: Table

    def readable(self) -> Table:
        return self.shown


def frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> "pd.DataFrame":
    """A tidy table. An `Estimate` under `mean` adds `low` and `high`; under X, it adds X_low and X_high."""
    import pandas as pd

    def cells(name: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, Estimate):
            return {name: value}
        prefix = "" if name == "mean" else f"{name}_"
        return {name: value.value, f"{prefix}low": value.low, f"{prefix}high": value.high}

    plain = [{key: cell for name, value in row.items() for key, cell in cells(name, value).items()} for row in rows]
    return pd.DataFrame(plain) if plain else pd.DataFrame(columns=[*columns, "mean", "low", "high"])


def settings_text(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={spelt(value)}" for name, value in settings.items())


def method_note(trials: Sequence[int], options: Options) -> str:
    """How the figures were found, from the trials behind each; 0 means exact."""
    if not any(trials):
        return "The figures are exact."
    which = "The figures come" if all(trials) else "Figures with an interval come"
    return f"{which} from {options.trials:,} trials each on shared dice (seed {options.seed}); intervals are 95%."


def unfinished_notes(shares: Sequence[float]) -> list[str]:
    if not max(shares, default=0) > 0:
        return []
    share = Estimate(max(shares), max(shares), max(shares), True)
    return [f"Up to {share} of the trials hit the turn cap unfinished. They count with the values that they had then."]


def changes_in(
    about: Quantity, model: Model, variants: Sequence[Model], options: Options
) -> list[tuple[Difference, float]]:
    """For each variant the change in a quantity, and the larger share of unfinished trials, its own or the model's."""
    found, unfinished = all_differences(model, variants, [about.asked, Asked(UNFINISHED)], options)
    return [(change, max(cut.base, cut.variant)) for change, cut in zip(found, unfinished, strict=True)]
