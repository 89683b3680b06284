"""The same figures for many models: exact where that is cheap, else on shared dice."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from simkit.batch.jobs import count
from simkit.batch.options import Options
from simkit.model import UNFINISHED, Model
from simkit.stats.answers import group_for, histograms
from simkit.stats.estimate import Estimate
from simkit.stats.question import Question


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
    known = [*models[0].measures(), UNFINISHED]
    questions = [(Question(t, known), [Question(g, known)] if g else []) for t, g in [*asked, Asked(UNFINISHED)]]
    job = count(models, list(dict.fromkeys(group_for(*question) for question in questions)), options, questions)
    columns = []
    for question, share in zip_longest(questions, quantiles):
        found = histograms(job.counts[group_for(*question)], *question, len(models), job.trials > 0, job.truncated)
        columns.append(found.estimates(share))
    return [Figures(row[:-1], row[-1], trials) for trials, *row in zip(job.trials.tolist(), *columns, strict=True)]
