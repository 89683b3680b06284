"""Many models at once, summarised as a tidy table."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from simkit.batch.grid import grid_axes, grid_models
from simkit.batch.jobs import count
from simkit.batch.options import Method, Options, TrialOptions, checked_model
from simkit.engine.counts import POINT
from simkit.model import UNFINISHED, Array, Model
from simkit.stats.histograms import Histograms
from simkit.stats.queries import Query

if TYPE_CHECKING:
    import pandas as pd

PERCENTILES = (10, 50, 90)


def summarise(
    models: Sequence[Model],
    options: Options,
    measures: Sequence[str] | str | None = None,
    given: str | None = None,
    percentiles: Sequence[float] = PERCENTILES,
    percentile_intervals: bool = False,
    parts: Mapping[str, tuple[str, str]] | None = None,
) -> dict[str, Array]:
    """The columns of a sweep for any list of models, with `POINT` for each row's model. See `sweep`.

    `parts` names further rows from the same trials: each is a measure and a condition of its own.
    """
    by_measures: dict[tuple[str, ...], list[int]] = {}
    for index, model in enumerate(models):
        by_measures.setdefault(tuple(model.measures()), []).append(index)
    blocks = []
    for names, indices in by_measures.items():
        asked = list(dict.fromkeys([measures] if isinstance(measures, str) else measures or names))
        queries = {text: Query.of(names, text, given) for text in [*asked, UNFINISHED]}
        precise = list(queries.values())  # not the parts: an outcome that never comes would run to the cap
        queries |= {name: Query.of(names, text, given, condition) for name, (text, condition) in (parts or {}).items()}
        job = count([models[i] for i in indices], [query.group for query in queries.values()], options, precise)
        for order, (label, query) in enumerate(queries.items()):
            block = {POINT: np.array(indices), "order": np.full(len(indices), order)}
            block["measure"] = np.full(len(indices), label, object)
            block |= _columns(job.histograms(query), percentiles, percentile_intervals)
            shown = block["mean"] > 0 if label == UNFINISHED and label not in asked else slice(None)
            blocks.append({name: column[shown] for name, column in block.items()})
    columns = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    rows = np.lexsort((columns.pop("order"), columns[POINT]))
    return {name: column[rows] for name, column in columns.items()}


def _columns(found: Histograms, percentiles: Sequence[float], with_intervals: bool) -> dict[str, Array]:
    columns = dict(zip(("mean", "low", "high"), found.mean(), strict=True))
    for percentile in percentiles:
        name, share = f"p{percentile:g}", percentile / 100
        if with_intervals:
            columns |= zip((name, f"{name}_low", f"{name}_high"), found.quantile_interval(share), strict=True)
        else:
            columns[name] = found.quantile(share)
    columns["method"] = np.array(["exact", "simulate"], object).take(found.sampled)
    columns["trials"] = (np.nan_to_num(found.total) * found.sampled).astype(np.int64)
    return columns


def sweep(
    model: Model,
    grid: Mapping[str, Any],
    method: Method | None = None,
    *,
    measures: Sequence[str] | str | None = None,
    given: str | None = None,
    percentile_intervals: bool = False,
    **options: Unpack[TrialOptions],
) -> pd.DataFrame:
    """Run every combination of the grid's values: a row per point and measure. Takes `simulate`'s options.

    The columns are the swept parameters, measure, mean, low, high (95%), p10, p50, p90, method and trials (0 if
    exact). `measures` picks measures or expressions; `given` keeps the trials where a condition holds, and gives NaN
    at a point where it never does. A point with unfinished trials gets a row for the measure `unfinished`.
    """
    import pandas as pd

    model, checked = checked_model(model), Options.of(method=method, **options)
    axes = grid_axes(model, grid)
    columns = summarise(grid_models(model, axes), checked, measures, given, PERCENTILES, percentile_intervals)
    point, swept = columns.pop(POINT), {}
    for name, values in reversed(axes.items()):
        point, place = np.divmod(point, len(values))
        swept[name] = pd.Series(values, dtype=object if None in values else None).array.take(place)
    return pd.DataFrame({name: swept[name] for name in axes} | columns)
