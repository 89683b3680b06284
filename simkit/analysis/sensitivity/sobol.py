"""Sobol indices: each parameter's share of the variation in a figure, when all roam their ranges at once."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log2, prod, sqrt
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.common.effort import Effort
from simkit.analysis.common.figures import figures_of
from simkit.analysis.common.findings import WordedFinding, frame, method_note, unfinished_notes, widen
from simkit.analysis.common.quantities import Quantity
from simkit.analysis.common.variants import legal, parameter, usual_range, usual_values
from simkit.batch.grid import grid_axes
from simkit.batch.options import Options, RunOptions
from simkit.errors import InputError
from simkit.model import Array, Model, Parameter
from simkit.present.tables import Table
from simkit.present.wording import listed
from simkit.stats.differences import places, widened
from simkit.stats.estimate import Estimate, percent
from simkit.text import spelt

MOST_PARAMETERS = 24
_SAMPLES = Parameter(256, "", 16, 1 << 16).declared("samples", int)
_MOST_SETTINGS = 3000
_FEWEST_SAMPLES, _SAMPLES_IF_FEW_SETTINGS = 32, 4096
_MOST_LEVELS = 41
_RESAMPLES = 200
_PILOT_SAMPLES = 16
_SPARES = 8
"""Candidates drawn for each sample, as the model may refuse some."""


@dataclass(repr=False, eq=False, kw_only=True)
class Shares(WordedFinding):
    """`first` is each parameter's share alone; `total` adds what it does together with the others."""

    first: dict[str, Estimate]
    total: dict[str, Estimate]


def shares(
    model: Model,
    about: Quantity,
    names: Sequence[str],
    ranges: Mapping[str, Any],
    samples: int | None,
    options: RunOptions,
) -> Shares:
    """Every value of a range is equally likely. Parameters in `names` without a range take their usual one."""
    axes = _axes(model, names, ranges)
    seed = Options.of(**options).seed
    effort = Effort.of(model, *_design(model, axes, _PILOT_SAMPLES, seed)[0])
    affordable = min(_MOST_SETTINGS, effort.variants)
    if samples is None:
        few = prod(map(len, axes.values())) <= affordable
        fitting = max(_FEWEST_SAMPLES * (1 if effort.heavy else 2), affordable / (len(axes) + 2))
        samples = _SAMPLES_IF_FEW_SETTINGS if few else 1 << int(log2(fitting))
    samples = _SAMPLES.checked(samples)
    if samples & (samples - 1):
        raise InputError(f"samples={samples} must be a power of two, such as {1 << samples.bit_length()}.")
    models, which, refused = _design(model, axes, samples, seed)
    # Beside the error of so few samples, a heavy model's dice are a small matter.
    checked = effort.options(len(models) * (4 if effort.heavy else 1), options)
    found = figures_of(models, [about], checked)
    estimates = [figures.values[0] if figures else Estimate(np.nan, np.nan, np.nan) for figures in found]
    values, low, high = np.array([(figure.value, figure.low, figure.high) for figure in estimates]).T[:, which]
    if not np.isfinite(values).all():
        raise InputError(
            f"At some of these settings {about.words} has no value, or the rules cannot be played. Narrow the ranges."
        )
    blur = _blur(values, low, high)
    first, total = (
        dict(zip(axes, map(_allowing_for, indices, blur, strict=True), strict=True))
        for indices in _indices(values, seed)
    )
    order = sorted(axes, key=lambda name: -total[name])
    spans = {name: _span(values) for name, values in axes.items()}
    rows = [{"parameter": name, "range": spans[name], "alone": first[name], "mean": total[name]} for name in order]

    def draw(ax: Axes) -> None:
        kinds = {"with the others": total, "alone": first}
        bars = frame([{"name": name, "share": kind, "mean": kinds[kind][name]} for name in order for kind in kinds])
        words: dict[str, Any] = {
            "title": f"What drives {about.words}",
            "xlabel": "Share of the variation (Sobol index)",
        }
        charts.bars(bars, "name", "share", percent=True, ax=ax, **words)
        widen(ax)

    played = [figures for figures in found if figures]
    trials = [figures.trials for figures in played]
    notes = [
        f"Over these ranges it runs {about.span(values.min(), values.max(), any(trials))}.",
        f"The indices rest on {samples:,} samples ({len(models):,} settings); intervals are 95%, by resampling. "
        "More samples narrow them.",
        *(["Combinations that the model refuses were left out, which skews the indices."] if refused else []),
        *unfinished_notes([figures.unfinished for figures in played]),
    ]
    if any(trials):
        notes.append(f"{method_note([max(trials)], checked)} The indices' intervals allow for those dice too.")
    shown = [(name, spans[name], _share(first[name]), _share(total[name])) for name in order]
    return Shares(
        _verdict(about, order, total),
        frame(rows),
        draw,
        notes,
        True,
        shown=Table(["parameter", "range", "alone", "with the others"], shown),
        first=first,
        total=total,
    )


def _axes(model: Model, names: Sequence[str], ranges: Mapping[str, Any]) -> dict[str, list[Any]]:
    axes = {name: _usual(model, name) for name in names}
    for name, values in ranges.items():
        parameter(model, name)
        axes |= grid_axes(model, {name: values})
    if lone := [name for name, values in axes.items() if len(values) < 2]:
        raise InputError(f"{lone[0]} has no range to roam. Give it at least two values.")
    if not 0 < len(axes) <= MOST_PARAMETERS:
        raise InputError(f"Sobol indices need from 1 to {MOST_PARAMETERS} parameters with ranges, not {len(axes)}.")
    return axes


def _usual(model: Model, name: str) -> list[Any]:
    """Evenly spaced, so the value in force guides a guessed range but does not join it."""
    declared = parameter(model, name)
    if declared.kind in ("int", "float"):
        declared = replace(declared, usual=usual_range(declared, model.setting(name)))
    return usual_values(declared, None, _MOST_LEVELS)


def _design(model: Model, axes: dict[str, list[Any]], samples: int, seed: int) -> tuple[list[Model], Array, bool]:
    """Saltelli's design: the distinct models, which one stands in each of A, B and AB by sample, and any refusals."""
    from scipy.stats import qmc

    count, sizes = len(axes), np.array([len(values) for values in axes.values()])
    points = qmc.Sobol(2 * count, rng=seed).random(samples * _SPARES)
    a, b = (points[:, :count] * sizes).astype(int), (points[:, count:] * sizes).astype(int)
    design = np.stack([a, b, *(np.where(np.arange(count) == column, b, a) for column in range(count))], axis=1)
    variants: dict[tuple[int, ...], Model | None] = {}
    places: dict[tuple[int, ...], int] = {}
    kept = []
    for sample in design:
        keys = list(map(tuple, sample.tolist()))
        for key in keys:
            if key not in variants:
                variants[key] = legal(model, {name: axes[name][at] for name, at in zip(axes, key, strict=True)})
        if all(variants[key] is not None for key in keys):
            kept.append([places.setdefault(key, len(places)) for key in keys])
        if len(kept) == samples:
            models = [variant for key in places if (variant := variants[key]) is not None]
            return models, np.array(kept).T, any(variant is None for variant in variants.values())
    raise InputError("The model refuses most combinations of these ranges. Narrow them to values that go together.")


def _indices(values: Array, seed: int) -> list[list[Estimate]]:
    """First-order and total indices. The resamples go through SciPy as further outputs of one function."""
    from scipy.stats import sobol_indices

    samples = values.shape[1]
    picks = np.vstack([np.arange(samples), np.random.PCG64(seed).random_raw((_RESAMPLES, samples)) % samples])
    picked = values.round(9)[:, picks.astype(np.intp)]
    with warnings.catch_warnings(action="ignore"):  # a figure that never varies has no shares
        found = sobol_indices(func={"f_A": picked[0], "f_B": picked[1], "f_AB": picked[2:]}, n=samples)
    answers = []
    for indices in (found.first_order, found.total_order):
        indices = np.nan_to_num(indices).reshape(len(picks), -1).clip(0, 1)
        low, high = np.quantile(indices[1:], [0.025, 0.975], axis=0)
        answers.append([Estimate(x, min(x, a), max(x, b)) for x, a, b in zip(indices[0], low, high, strict=True)])
    return answers


def _blur(values: Array, low: Array, high: Array) -> Array:
    """For each parameter, how far the dice alone may have moved the root of its indices.

    An index is a squared distance between figures, as a share of their variance, and noise adds at most its own length.
    """
    least, most = widened(values, low, high, among=len(values) - 2)
    squared = np.where(low < high, (most - least) / 2, 0) ** 2
    noise = ((squared[0] + squared[2:]) / 2 * (values[0] != values[2:])).mean(axis=1)
    return np.sqrt(noise / (values[:2].var() or 1))


def _allowing_for(index: Estimate, blur: float) -> Estimate:
    """The index with the dice's share of doubt. What the dice could have made by themselves earns no credit."""
    if not blur:
        return index
    low, high = max(0, sqrt(index.low) - blur) ** 2, min(1, (sqrt(index.high) + blur) ** 2)
    return Estimate(index if sqrt(index) > blur else 0, low, high)


def _span(values: list[Any]) -> str:
    return ",".join(map(spelt, values)) if len(values) <= 4 else f"{spelt(values[0])} to {spelt(values[-1])}"


def _share(index: Estimate) -> str:
    return (
        percent(index)
        if index.low == index.high
        else "{} ({} to {})".format(*map(percent, (index, index.low, index.high)))
    )


def _verdict(about: Quantity, order: list[str], total: dict[str, Estimate]) -> str:
    if not total[order[0]]:
        noise = " by more than noise. More trials may show an effect" * any(index.high for index in total.values())
        return f"At the settings tried, nothing moves {about.words}{noise}."
    leaders = [name for name, place in zip(order, places([total[name] for name in order]), strict=True) if place == 1]
    idle = [name for name in order if total[name].high == 0]
    rest = f"; {listed(idle)} {'has' if len(idle) == 1 else 'have'} none at the settings tried" if idle else ""
    if len(leaders) > 1:
        return f"{listed(leaders)} have the largest parts in {about.words}, and cannot be told apart{rest}."
    return (
        f"{order[0]} has a part in {_share(total[order[0]])} of the variation in {about.words}, the most of any{rest}."
    )
