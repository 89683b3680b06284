"""Differences between a model and its variants: exact where that is cheap, else trial by trial on shared dice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from simkit.batch.backlog import Backlog, Lot, Pace
from simkit.batch.figures import Asked
from simkit.batch.jobs import MOST_TRIALS_IN_ALL, SAMPLING_SECONDS, count
from simkit.batch.options import Options
from simkit.batch.progress import Progress
from simkit.batch.stacks import stacks
from simkit.batch.tasks import Counted, Sampling
from simkit.batch.workers import Workers
from simkit.engine.counts import POINT, Counts
from simkit.engine.program import Program
from simkit.engine.purity import check_purity
from simkit.engine.sampling import each_trial
from simkit.errors import InputError
from simkit.model import UNFINISHED, Array, Model
from simkit.stats.answers import group_for, histograms
from simkit.stats.estimate import FINEST_CHANCE, Estimate
from simkit.stats.histograms import Z, wilson
from simkit.stats.question import Question

_MOST_VALUES = 1 << 22
_LONGEST_SPAN, _MOST_LOTS = 1 << 17, 4096
_TERMS = 21
_FIRST_SPAN_TO_A_PRECISION, _MOST_TRIALS_TO_A_PRECISION = 1 << 12, 10**8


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

    A precision applies to the changes in the first question. Sampled changes are not kept in a store.
    """
    for names in {tuple(model.measures()) for model in variants}:
        _parsed(asked, names)
    questions = _parsed(asked, tuple(base.measures()))
    found: dict[int, list[Difference]] = {}
    if options.method != "simulate" and (before := _solved([base], questions, options).get(0)):
        for index, after in _solved(variants, questions, options).items():
            found[index] = list(map(_exact_difference, before, after, strict=True))
    if left := [index for index in range(len(variants)) if index not in found]:
        found |= zip(left, _sampled(base, [variants[index] for index in left], questions, options), strict=True)
    return [[found[index][row] for index in range(len(variants))] for row in range(len(asked))]


def trial_values(stack: Sequence[Model], names: Sequence[str], seed: int, span: range) -> Iterator[dict[str, Array]]:
    """Each model's measures, trial by trial. The models are one of `stacks`."""
    together = max(1, _MOST_VALUES // (len(span) * len(names)))
    for first in range(0, len(stack), together):
        program = Program.of(stack[first : first + together])
        values = each_trial(program, seed, span, names)
        yield from ({name: values[name][row] for name in names} for row in range(program.points))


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
    check_purity(base)
    most = (options.most_trials or _MOST_TRIALS_TO_A_PRECISION) if options.precision else options.trials
    total = most * len(variants)
    if total > MOST_TRIALS_IN_ALL and not options.precision:
        raise InputError(f"That is {total:,} trials in all, and the limit is {MOST_TRIALS_IN_ALL:,}. Use fewer trials.")
    groups = [group_for(*question) for question in questions]
    way, grouped = _Pairing(groups, options.seed, base, questions), stacks(variants)
    totals = np.zeros((len(variants), len(questions), _TERMS))
    longest_round = _LONGEST_SPAN * max(1, _MOST_LOTS // len(variants))
    trials = range(min(most, _FIRST_SPAN_TO_A_PRECISION if options.precision else longest_round))
    with Workers([*variants, base], options) as workers, Progress(total, "trials", options.progress) as progress:
        while True:
            totals += _round(workers, way, grouped, trials, progress)
            found = [[_Sums(terms).difference(trials.stop) for terms in row] for row in totals]
            if options.precision:
                excess = max(_width(row[0]) for row in found) / options.precision
                progress.expect((min(most, trials.stop * excess**2) - trials.stop) * len(variants))
            if trials.stop == most or (options.precision and excess <= 1):
                return found
            more = min(trials.stop, _LONGEST_SPAN) if options.precision else longest_round
            trials = range(trials.stop, min(most, trials.stop + more))


def _round(workers: Workers, way: _Pairing, grouped: list[list[int]], trials: range, progress: Progress) -> Array:
    """The sums of these trials, by variant and question. Fixed spans, added in order, leave workers no say in them."""
    spans = [trials[first : first + _LONGEST_SPAN] for first in range(0, len(trials), _LONGEST_SPAN)]
    sums = np.zeros((len(spans), sum(map(len, grouped)), len(way.questions), _TERMS))

    def receive(counted: Counted) -> None:
        sums[(counted.span.start - trials.start) // _LONGEST_SPAN, counted.points] = counted.counts[()].weight

    backlog = Backlog((Lot(stack, span) for span in spans for stack in grouped), way.most_together)
    workers.run(way, backlog, Pace(_MOST_VALUES, len(spans[0]), SAMPLING_SECONDS), receive, progress)
    return np.asarray(sums.sum(axis=0))


@dataclass(frozen=True)
class _Pairing(Sampling):
    """Plays a lot beside the base model. It gives each variant's sums for each question, in place of counts."""

    base: Model
    questions: list[_Parsed]
    _latest: dict[range, list[_Side]] = field(default_factory=dict, init=False)
    """The base's side of the last span, which the next lot mostly shares."""

    def __call__(self, lot: Lot, models: Sequence[Model]) -> Counted:
        if lot.span not in self._latest:
            self._latest.clear()
            self._latest[lot.span] = next(self._sides([self.base], lot.span))
        sums = [
            list(map(_Sums.terms, self._latest[lot.span], sides, strict=True))
            for sides in self._sides(models, lot.span)
        ]
        return Counted.of(lot, {(): Counts({POINT: np.arange(len(models))}, np.array(sums))})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.groups, self.seed, self.base, self.questions)  # the trials stay at home

    def _sides(self, stack: Sequence[Model], span: range) -> Iterator[list[_Side]]:
        names = list(dict.fromkeys(name for group in self.groups for name in group))
        for columns in trial_values(stack, names, self.seed, span):
            yield [_Side(columns, *question) for question in self.questions]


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

    def __init__(self, terms: Array) -> None:
        self._products, self._endless = terms[:16].reshape(4, 4), terms[16:18]
        self._differing, self._negative, self._yes_no = int(terms[18]), bool(terms[19]), bool(terms[20])

    @staticmethod
    def terms(base: _Side, variant: _Side) -> Array:
        """One span's part. Parts add, and a yes in any of them stays a yes."""
        rows = np.stack([base.kept, base.value, variant.kept - base.kept, variant.value - base.value])
        differing, negative = np.count_nonzero(rows[2:].any(axis=0)), min(base.value.min(), variant.value.min()) < 0
        products = np.einsum("it,jt->ij", rows, rows)
        return np.append(products, [base.endless, variant.endless, differing, negative, base.yes_no])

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
