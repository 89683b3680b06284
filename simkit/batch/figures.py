"""The same figures for many models: exact where that is cheap, else on shared dice."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from simkit.batch.jobs import count
from simkit.batch.options import Options
from simkit.model import UNFINISHED, Model
from simkit.stats.estimate import Estimate
from simkit.stats.queries import Query


class Asked(NamedTuple):
    """A measure or expression, among the trials where `given` holds."""

    measure: str
    given: str | None = None


@dataclass(frozen=True)
class Figures:
    """One model's value of each figure, its share of unfinished trials, and its trials (0 if exact)."""

    values: list[Estimate]
    unfinished: Estimate
    trials: int


def figures(
    models: Sequence[Model], asked: Sequence[Asked], options: Options, quantiles: Sequence[float | None] = ()
) -> list[Figures]:
    """For each model, the mean of each thing asked, or its quantile where `quantiles` has a share in that place."""
    queries = [Query.of(models[0].measures(), *each) for each in (*asked, Asked(UNFINISHED))]
    job = count(models, [query.group for query in queries], options, queries)
    columns = [job.histograms(query).estimates(share) for query, share in zip_longest(queries, quantiles)]
    return [Figures(row[:-1], row[-1], trials) for trials, *row in zip(job.trials.tolist(), *columns, strict=True)]
