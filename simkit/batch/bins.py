"""How a measure is spread over its values, whole or by outcome, in few enough bins to read."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from simkit.batch.bare_result import BareResult
from simkit.batch.outcomes import Ending
from simkit.model import Array, Measure
from simkit.present.wording import meaning, when
from simkit.stats.estimate import Estimate, number
from simkit.stats.histograms import chance_interval

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_BARS = 40
_THIN_TAIL = 0.002


def share_of(result: BareResult, share: float) -> Estimate:
    """A share of the result's trials, with its interval."""
    share = min(1.0, max(0.0, share))
    low, high = chance_interval(np.array(share), result.trials or None)
    return Estimate(share, float(low), float(high), True)


def binned(
    result: BareResult, measure: str, ways: Sequence[Ending] = (), most: int = MOST_BARS
) -> tuple[list[str], list[list[Estimate]]]:
    """The bins' names, and each bin's share of all trials: one list, or one for each of the `ways`."""
    whole = result.chances(measure)
    values, weights = np.array(list(whole), float), np.array(list(whole.values()), float)
    if isinstance(next(iter(whole)), bool):
        edges, names = np.array([0, 1]), ["no", "yes"]
    else:
        edges, names = _bins(values, weights, result.measures.get(measure), most)
    shares = []
    for chances, part in [(result.given(w.condition).chances(measure), w.chance.value) for w in ways] or [(whole, 1)]:
        place = (edges.searchsorted(np.array(list(chances), float), "right") - 1).clip(min=0)
        totals = np.bincount(place, np.array(list(chances.values()), float) * part, len(names))
        shares.append([share_of(result, round(total, 14)) for total in totals.tolist()])
    return names, shares


def _bins(values: Array, weights: Array, measure: Measure | None, most: int) -> tuple[Array, list[str]]:
    """Each bin's lowest value and its name. Thin tails join the outer bins, and "never" has its own."""
    finite = np.isfinite(values)
    never = ([math.inf], ["never"]) if values[-1] == math.inf else ([], [])
    values, weights = values[finite], weights[finite]
    if not len(values):
        return np.array([math.inf]), [number(math.inf if never[0] else -math.inf)]
    if measure and measure.names and set(values) <= set(range(len(measure.names))):
        return np.array([*range(len(measure.names)), *never[0]]), [*measure.names, *never[1]]
    whole = bool((values == values.round()).all()) and np.abs(values).max() < 2**53
    step = max(1, int(np.gcd.reduce(np.diff(values).astype(np.int64)))) if whole else 0
    if len(values) <= min(most, 12) and np.ptp(values) >= step * most:  # a few values, far apart
        return np.array([*values, *never[0]]), [*(number(value) for value in values), *never[1]]
    usual = values[(weights.cumsum() / weights[:-1].sum()).searchsorted(1 - _THIN_TAIL)] if len(values) > 1 else 0
    if weights[-1] > _THIN_TAIL and values[-1] - usual > 2 * (usual - values[0]) > 0 and most > 2:
        # Games cut off at a far limit get their own bin, and leave the rest readable.
        edges, names = _bins(values[:-1], weights[:-1], measure, most - 1)
        if names[-1].endswith("+"):
            names[-1] = f"{names[-1][:-1]} to {number(values[-2])}"
        return np.array([*edges, values[-1], *never[0]]), [*names, number(values[-1]), *never[1]]
    first, last = values[[0, -1]]
    if last - first >= step * min(most, 12):
        first, last = values[(weights.cumsum() / weights.sum()).searchsorted([_THIN_TAIL, 1 - _THIN_TAIL])]
    width = _round_width((last - first + step or values[-1] - values[0]) / most / (step or 1), whole) * (step or 1)
    start = first if width == step else math.floor(first / width) * width + (first % step if step else 0)
    edges = start + width * np.arange(int((last - start) / width) + 1)
    tops = np.minimum(edges + width - step, values[-1])
    names = [number(a, width) + ("" if a == b else f" to {number(b, width)}") for a, b in zip(edges, tops, strict=True)]
    if values[0] < edges[0]:
        names[0] = f"up to {number(tops[0], width)}"
    if values[-1] > tops[-1]:
        names[-1] = f"{number(edges[-1], width)}+" if len(names) > 1 or values[0] >= edges[0] else "any"
    return np.array([*edges, *never[0]]), [*names, *never[1]]


def _round_width(least: float, whole: bool) -> float:
    power = 10 ** max(math.floor(math.log10(least)), 0 if whole else -300)
    return next(power * factor for factor in (1, 2, 3, 5, 10) if power * factor >= least)


def spread_table(result: BareResult, measure: str, ways: Sequence[Ending] = ()) -> pd.DataFrame:
    """`binned` as a tidy table: [outcome,] value, mean, low, high."""
    import pandas as pd

    names, shares = binned(result, measure, ways)
    rows = [
        ({"outcome": ways[index].words} if ways else {})
        | {"value": name, "mean": share.value, "low": share.low, "high": share.high}
        for index, column in enumerate(shares)
        for name, share in zip(names, column, strict=True)
    ]
    return pd.DataFrame(rows)


def draw_spread(result: BareResult, measure: str, table: pd.DataFrame, ax: Axes | None) -> Axes:
    from simkit import charts

    return charts.histogram(
        table,
        "value",
        "outcome" if "outcome" in table else None,
        ax=ax,
        title=when(result.conditions, result.measures, meaning(measure, result.measures)),
        xlabel=charts.measure_label(measure, result.measures.get(measure)),
    )


def draw_chances(chances: dict[str, Estimate], title: str, ax: Axes | None) -> Axes:
    import pandas as pd

    from simkit import charts

    rows = [(words, chance.value, chance.low, chance.high) for words, chance in chances.items()]
    table = pd.DataFrame(rows, columns=["what", "mean", "low", "high"])
    return charts.bars(table, "what", percent=True, ax=ax, title=title, xlabel="Chance")
