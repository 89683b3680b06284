"""Differences between a model and its variants: exact where that is cheap, else trial by trial on shared dice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simkit.batch.jobs import MOST_TRIALS_IN_ALL, count
from simkit.batch.options import Options
from simkit.batch.progress import Progress
from simkit.batch.stacks import stacks
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.errors import InputError
from simkit.model import UNFINISHED, Array, Model
from simkit.stats.answers import group_for, histograms
from simkit.stats.estimate import FINEST_CHANCE, Estimate
from simkit.stats.histograms import Z, wilson
from simkit.stats.question import Question

_MOST_VALUES = 1 << 22
_LONGEST_SPAN = 1 << 17
_FIRST_SPAN_TO_A_PRECISION, _MOST_TRIALS_TO_A_PRECISION = 1 << 12, 10**8


class Asked(NamedTuple):
    """The mean of a measure or expression, among the trials where `given` holds."""

    measure: str
    given: str | None = None


@dataclass(frozen=True)
class Difference:
    """`change` is `variant` less `base`, with a 95% interval that is narrow because both played the same dice.

    It is NaN where a mean is missing: the condition never held, or a censored measure was not always reached.
    `trials` is 0 if exact. `differing` counts the trials whose values differed.
    """

    base: Estimate
    variant: Estimate
    change: Estimate
    trials: int = 0
    differing: int = 0

    @property
    def clear(self) -> bool:
        """Whether the two can be told apart."""
        return self.change.low > 0 or self.change.high < 0


def differences(
    base: Model, variants: Sequence[Model], measure: str, options: Options, given: str | None = None
) -> list[Difference]:
    """For each variant, how the mean of a measure or expression differs from the base model's."""
    return all_differences(base, variants, [Asked(measure, given)], options)[0]


def all_differences(
    base: Model, variants: Sequence[Model], asked: Sequence[Asked], options: Options
) -> list[list[Difference]]:
    """By question and then by variant. Each model is played once, however many the questions.

    A precision applies to the changes in the first question. The trials are played in this process.
    """
    for names in {tuple(model.measures()) for model in variants}:
        _parsed(asked, names)
    questions = _parsed(asked, tuple(base.measures()))
    found: dict[int, list[Difference]] = {}
    if options.method != "simulate" and (before := _solved([base], questions, options).get(0)):
        for index, after in _solved(variants, questions, options).items():
            found[index] = list(map(_exact_difference, before, after))
    if left := [index for index in range(len(variants)) if index not in found]:
        found |= zip(left, _sampled(base, [variants[index] for index in left], questions, options), strict=True)
    return [[found[index][row] for index in range(len(variants))] for row in range(len(asked))]


def trial_values(
    models: Sequence[Model], names: Sequence[str], seed: int, span: range, grouped: list[list[int]] | None = None
) -> Iterator[tuple[int, dict[str, Array]]]:
    """Each model's index, with its measures trial by trial. `grouped` is `stacks(models)`, if already known."""
    together = max(1, _MOST_VALUES // (len(span) * len(names)))
    for stack in grouped or stacks(models):
        for first in range(0, len(stack), together):
            indices = stack[first : first + together]
            values = each_trial(Program.of([models[index] for index in indices]), seed, span, names)
            for row, index in enumerate(indices):
                yield index, {name: values[name][row] for name in names}


_Parsed = tuple[Question, list[Question]]


def _parsed(asked: Sequence[Asked], measures: tuple[str, ...]) -> list[_Parsed]:
    known = [*measures, UNFINISHED]
    return [(Question(text, known), [Question(given, known)] if given else []) for text, given in asked]


def _solved(models: Sequence[Model], questions: list[_Parsed], options: Options) -> dict[int, list[Estimate]]:
    """The means of those models that are solved. The others play one token trial."""
    tried = [i for i, model in enumerate(models) if options.method == "exact" or model.solve_effort() == "try"]
    if not tried:
        return {}
    groups = [group_for(*question) for question in questions]
    options_for_one = replace(options, trials=1, precision=None, most_trials=None)
    job = count([models[i] for i in tried], list(dict.fromkeys(groups)), options_for_one)
    means: dict[int, list[Estimate]] = {
        index: [] for index, trials in zip(tried, job.trials, strict=True) if not trials
    }
    for group, question in zip(groups, questions, strict=True):
        found = histograms(job.counts[group], *question, len(tried), False, job.truncated)
        for index, value, low, high in zip(tried, *found.mean(), strict=True):
            if index in means:
                means[index].append(Estimate(value, low, high, found.yes_no))
    return means


def _exact_difference(base: Estimate, variant: Estimate) -> Difference:
    change = variant.value - base.value if np.isfinite([base, variant]).all() else np.nan
    if abs(change) <= FINEST_CHANCE * max(1, abs(base)):  # the tails that solving leaves out can move it this far
        change = 0.0
    return Difference(base, variant, Estimate(change, change, change))


def _sampled(
    base: Model, variants: Sequence[Model], questions: list[_Parsed], options: Options
) -> list[list[Difference]]:
    most = (options.most_trials or _MOST_TRIALS_TO_A_PRECISION) if options.precision else options.trials
    total = most * len(variants)
    if total > MOST_TRIALS_IN_ALL and not options.precision:
        raise InputError(f"That is {total:,} trials in all, and the limit is {MOST_TRIALS_IN_ALL:,}. Use fewer trials.")
    names = list(dict.fromkeys(name for question in questions for name in group_for(*question)))
    sums, grouped = [[_Sums() for _ in questions] for _ in variants], stacks(variants)
    span = range(min(most, _FIRST_SPAN_TO_A_PRECISION if options.precision else _LONGEST_SPAN))
    with Progress(total, "trials", options.progress) as progress:
        while True:
            ((_, columns),) = trial_values([base], names, options.seed, span)
            before = [_Side(columns, *question) for question in questions]
            for index, columns in trial_values(variants, names, options.seed, span, grouped):
                for pile, side, question in zip(sums[index], before, questions, strict=True):
                    pile.add(side, _Side(columns, *question))
                progress.advance(len(span))
            found = [[pile.difference(span.stop) for pile in piles] for piles in sums]
            if options.precision:
                excess = max(_width(row[0]) for row in found) / options.precision
                progress.expect((min(most, span.stop * excess**2) - span.stop) * len(variants))
            if span.stop == most or (options.precision and excess <= 1):
                return found
            span = range(span.stop, min(most, span.stop + min(span.stop, _LONGEST_SPAN)))


def _width(found: Difference) -> float:
    """What a precision bounds: the interval of a change in a chance, or of another as a share of the mean."""
    width = (found.change.high - found.change.low) / (1 if found.base.is_chance else max(1, abs(found.base)))
    return width if np.isfinite(width) else 0


class _Side:
    """One model's answers by trial: `kept` is 1 where the condition holds, and `value` is 0 elsewhere."""

    def __init__(self, columns: dict[str, Array], question: Question, given: list[Question]) -> None:
        kept = given[0].holds(columns) if given else np.ones(len(columns[question.names[0]]), bool)
        values = question({name: columns[name][kept] for name in question.names} if given else columns)
        self.yes_no, self.endless = values.dtype == bool, bool(np.isinf(values).any())
        self.kept, self.value = kept.astype(float), np.zeros(len(kept))
        self.value[kept] = np.where(np.isinf(values), 0, values) if self.endless else values


class _Sums:
    """Sums of products of the base's (kept, value) and the variant's changes to them. All else follows from these."""

    def __init__(self) -> None:
        self._products, self._differing = np.zeros((4, 4)), 0
        self._endless, self._negative, self._yes_no = np.zeros(2, bool), False, False

    def add(self, base: _Side, variant: _Side) -> None:
        rows = np.stack([base.kept, base.value, variant.kept - base.kept, variant.value - base.value])
        self._products += np.einsum("it,jt->ij", rows, rows)
        self._differing += int(np.count_nonzero(rows[2:].any(axis=0)))
        self._endless |= (base.endless, variant.endless)
        self._negative |= bool(min(base.value.min(), variant.value.min()) < 0)
        self._yes_no = base.yes_no

    def _mean(self, side: int) -> tuple[Estimate, Array, float]:
        """One side's mean, the weights that give each trial's pull on it, and the pull of one unusual trial."""
        kept, value = np.array([1.0, 0, side, 0]), np.array([0, 1.0, 0, side])
        trials = kept @ self._products @ kept
        if not trials or self._endless[side]:
            missing = np.inf if trials else np.nan
            return Estimate(missing, missing, missing, self._yes_no), kept * np.nan, np.nan
        mean = value @ self._products @ kept / trials
        pull = (value - mean * kept) / trials
        error = np.sqrt(max(0, pull @ self._products @ pull) * trials / max(1, trials - 1))
        half = max(Z * error, Z * Z / (trials + Z * Z))
        low, high = wilson(mean, trials) if self._yes_no else (mean - half, mean + half)
        low = low if self._negative else max(0, low)
        return Estimate(mean, float(low), float(high), self._yes_no), pull, max(1, error * trials**0.5) / trials

    def difference(self, trials: int) -> Difference:
        (base, base_pull, base_unit), (variant, variant_pull, variant_unit) = self._mean(0), self._mean(1)
        pull = variant_pull - base_pull
        # Trials that all agree do not prove that none could differ: allow for a few that do, as Wilson's interval does.
        half = Z * np.sqrt((pull @ self._products @ pull).clip(min=0) + (Z * max(base_unit, variant_unit)) ** 2)
        change = variant.value - base.value if np.isfinite(half) else np.nan
        return Difference(base, variant, Estimate(change, change - half, change + half), trials, self._differing)
