"""The change in a mean between two models that played the same dice.

Three sets of counts are enough: each model's values, and the differences in the trials that both keep. Unlike the
joint counts of the pair, they are no larger than those of a plain run.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from simkit.engine.counts import POINT, Counts, Group
from simkit.model import Array
from simkit.stats.histograms import Histograms, Triple, Z
from simkit.stats.queries import Query

_BOTH, RARE_BASE = "#both", "#rare base"


def paired_groups(query: Query) -> list[Group]:
    """The groups for the base model's values, the variant's and their differences."""
    words = " if ".join(asked.text for asked in (query.question, *query.conditions))
    return [(f"#base {words}", _BOTH), (f"#variant {words}", _BOTH), (f"#change {words}",)]


def paired_counts(query: Query, base: Mapping[str, Array], variants: Mapping[str, Array]) -> dict[Group, Counts]:
    """From each measure's values by model and trial, for one base model and any number of variants."""
    (base_kept, before), (kept, after) = _answers(query, base), _answers(query, variants)
    point, both = np.arange(len(after), dtype=np.int16)[:, None], base_kept & kept
    with np.errstate(invalid="ignore"):
        change = np.subtract(after, before, dtype=np.result_type(before, after, np.int8))
    if change.dtype.kind == "f":
        change[before == after] = 0  # also where the event came in neither game

    def counted(group: Group, rows: Array, *columns: Array) -> Counts:
        picked = slice(None) if rows.all() else np.broadcast_to(rows, after.shape).ravel().nonzero()[0]
        flat = (np.broadcast_to(column, after.shape).ravel()[picked] for column in (point, *columns))
        return Counts.of(dict(zip((POINT, *group), flat, strict=True)), None)

    parts = (base_kept, before, both), (kept, after, both), (both, change)
    return {group: counted(group, *part) for group, part in zip(paired_groups(query), parts, strict=True)}


def _answers(query: Query, values: Mapping[str, Array]) -> tuple[Array, Array]:
    """Which trials meet the conditions, and the question's value in those."""
    kept = np.ones(values[query.group[0]].shape, bool)
    if not query.conditions:
        return kept, query.question(values)
    for condition in query.conditions:
        kept &= condition.holds(values)
    found = query.question({name: values[name][kept] for name in query.question.names})
    answers = np.zeros(kept.shape, found.dtype)
    answers[kept] = found
    return kept, answers


@dataclass(frozen=True)
class Paired:
    """For each variant: both distributions, the `change` with its 95% interval, and the trials that differed."""

    base: Histograms
    variant: Histograms
    change: Triple
    differing: Array

    @classmethod
    def of(cls, query: Query, counts: Mapping[Group, Counts], points: int) -> Paired:
        groups = paired_groups(query)
        base, variant, changes = (
            Histograms(counts[g].columns[POINT], counts[g].columns[g[0]], counts[g].weight, points, True)
            for g in groups
        )
        with np.errstate(invalid="ignore"):
            change = variant.mean()[0] - base.mean()[0]
            # The variance of a difference of two means, whose covariance comes from the trials that both keep.
            pairs = base.total * variant.total
            variance, unit = changes.sum_of((changes.value - change[changes.owner]) ** 2) / pairs, np.zeros(points)
            for side, group in zip((base, variant), groups, strict=False):
                squares, shared = side.squared_deviations(), counts[group].columns[_BOTH]
                variance += side.sum_of(squares) / side.total**2 - side.sum_of(squares * shared) / pairs
                unit = np.maximum(unit, np.maximum(1, np.sqrt(side.sum_of(squares) / side.total)) / side.total)
            # Trials that all agree do not prove that none could differ: allow for a few that do, as Wilson does.
            half = Z * np.sqrt(variance.clip(min=0) + (Z * unit) ** 2)
        change = np.where(np.isfinite(half), change, np.nan)
        base.rare, variant.rare = query.rare(counts, points, RARE_BASE), query.rare(counts, points)
        unseen = [side.unseen() for side in (base, variant)]
        # What shared dice cancel is left out: a side's rare results count as far as they pass its own sampling error.
        errors = [Z * np.sqrt(side.sum_of(side.squared_deviations())) / side.total for side in (base, variant)]
        (base_below, base_above), (below, above) = (np.where(u > e, u, 0) for u, e in zip(unseen, errors, strict=True))
        low, high = change - np.maximum(half, below + base_above), change + np.maximum(half, above + base_below)
        lone = base.sum_of(1) + variant.sum_of(1) - 2 * changes.sum_of(1)
        differing = (lone + changes.sum_of(changes.value != 0)).astype(np.int64)
        return cls(base, variant, (change, low, high), differing)
