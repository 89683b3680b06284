"""The figures for one model. `Result` adds how they are shown."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from simkit.batch.fingerprint import rules_now
from simkit.batch.jobs import count
from simkit.batch.options import Options
from simkit.engine.counts import OVER, TURN, Counts, Group
from simkit.engine.program import yes_no_measures
from simkit.engine.rare import RARE
from simkit.errors import InputError, TooLarge
from simkit.model import UNFINISHED, Measure, Model
from simkit.model.turns import so_far, turns_left
from simkit.stats.estimate import FINEST_CHANCE, Estimate
from simkit.stats.histograms import Histograms, chance_interval
from simkit.stats.queries import CURVE_PERCENTILES, Query, by_turn
from simkit.stats.question import Question

if TYPE_CHECKING:
    import pandas as pd


class Source:
    """The counts made so far. Others are made on demand, by solving again or by replaying the same trials."""

    def __init__(self, model: Model, groups: Sequence[Group], options: Options) -> None:
        names = dict.fromkeys(name for group in groups for name in group)
        job = count([model], groups, options, [Query.of(names, name) for name in names])
        self.model, self.counts, self.truncated = model, job.counts, bool(job.truncated[0])
        self.trials = int(job.trials[0])
        self.options = options.replaying(self.trials)
        self._rules = rules_now(model)

    def held(self, group: Group) -> Counts | None:
        wanted, is_curve = set(group), TURN in group
        return next(
            (
                c
                for held, c in self.counts.items()
                if wanted.issubset(held) and RARE not in held and (TURN in held) == is_curve
            ),
            None,
        )

    def joint(self, groups: Sequence[Group]) -> list[Counts]:
        if missing := [group for group in dict.fromkeys(groups) if self.held(group) is None]:
            self._check_rules()
            try:
                self.counts |= count([self.model], missing, self.options).counts
            except TooLarge as error:
                names = ", ".join(
                    dict.fromkeys(name for group in missing for name in group if name not in (TURN, OVER))
                )
                raise TooLarge(f"For {names}, {error}") from None
        return [counts for group in groups if (counts := self.held(group)) is not None]

    def _check_rules(self) -> None:
        """A replay uses the rules as they are now. If they may have changed, they must still give the counts held."""
        if self._rules is not None and self._rules == rules_now(self.model):
            return
        again = count([self.model], self.counts, self.options).counts
        if not all(_same(counts, again[group]) for group, counts in self.counts.items() if RARE not in group):
            raise InputError(
                f"The rules of {type(self.model).__name__}, or something that they read, changed after this result "
                "was made, and this question needs them. Run the model again."
            )
        self._rules = rules_now(self.model)


def _same(one: Counts, other: Counts) -> bool:
    """An exact answer leaves out other negligible rows when it is solved beside other measures."""
    difference = Counts.total([one, Counts(other.columns, -other.weight)])
    return bool(np.all(abs(difference.weight) < FINEST_CHANCE / 100))


class BareResult:
    def __init__(self, source: Source, conditions: tuple[Question, ...] = ()) -> None:
        self._source, self._conditions = source, conditions
        self.model = source.model
        self.method = source.options.method
        """"exact" or "simulate"."""
        self.exact = self.method == "exact"
        self.seed = source.options.seed
        self.all_trials = source.trials
        """The trials played, before any conditions."""
        self.conditions = tuple(condition.text for condition in conditions)

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return dict(self.model.measures())

    @cached_property
    def yes_no(self) -> list[str]:
        """The yes/no measures. The first is the outcome by which durations are reported."""
        return yes_no_measures(self.model)

    @property
    def trials(self) -> int:
        """The trials behind the figures, after any conditions; 0 for an exact result."""
        if self.exact or not self._conditions:
            return self._source.trials
        return int(self._histogram(self.conditions[0]).weight.sum())

    @property
    def unfinished(self) -> Estimate:
        return self.mean(UNFINISHED)

    def _question(self, text: str) -> Question:
        return Question(text, [*self.measures, UNFINISHED])

    def _query(self, text: str) -> Query:
        return Query(self._question(text), self._conditions)

    def _histogram(self, text: str) -> Histograms:
        query, source = self._query(text), self._source
        (counts,) = source.joint([query.group])
        found = query.histograms(counts, np.array([source.trials]), np.array([source.truncated]))
        found.rare = query.rare(source.counts, 1)
        if not len(found.weight):
            condition = " and ".join(self.conditions)
            seen = (
                "does not happen, or too rarely to compute"
                if self.exact
                else f"held in none of {self._source.trials:,} trials"
            )
            raise InputError(f"{condition!r} {seen}, so nothing can be said given it. Ask for its chance instead.")
        return found

    def prepare(self, measures: Iterable[str]) -> None:
        """Count for several expressions in one replay, before asking about them one by one."""
        self._source.joint([self._query(text).group for text in measures])

    def is_counted(self, measure: str) -> bool:
        """Whether asking about it is free, with no further solve or replay."""
        return self._source.held(self._query(measure).group) is not None

    def mean(self, measure: str) -> Estimate:
        """The mean with its 95% interval. For a yes/no measure or a condition it is the chance."""
        return self._histogram(measure).estimates()[0]

    def quantile(self, measure: str, share: float) -> Estimate:
        """The smallest value that `share` of the trials do not exceed, with its 95% interval. 0.5 is the median."""
        if not (isinstance(share, int | float) and 0 <= share <= 1):
            raise InputError(f"A quantile lies between 0 and 1, not {share!r}. Write the 90th percentile as 0.9.")
        return self._histogram(measure).estimates(share)[0]

    def chances(self, measure: str) -> dict[Any, Estimate]:
        """Each value in rising order, with its chance. Infinity stands for an event that never came."""
        histogram = self._histogram(measure)
        share = histogram.weight / histogram.total
        low, high = chance_interval(share, None if self.exact else histogram.total, self._source.truncated)
        plain = bool if histogram.yes_no else lambda value: int(value) if value.is_integer() else value
        rows = zip(histogram.value.tolist(), share, low, high, strict=True)
        return {plain(value): Estimate(chance, least, most, True) for value, chance, least, most in rows}

    def distribution(self, measure: str) -> pd.Series:
        """Value -> chance. `histogram` adds the intervals."""
        return self.histogram(measure)["chance"]

    def histogram(self, measure: str) -> pd.DataFrame:
        """By value: its chance, and that chance's interval."""
        import pandas as pd

        chances = self.chances(measure)
        rows = [(chance.value, chance.low, chance.high) for chance in chances.values()]
        return pd.DataFrame(rows, pd.Index(list(chances), name=measure), ["chance", "low", "high"])

    def given(self, condition: str) -> Self:
        """The same questions, among the trials where a yes/no measure or a condition holds."""
        question = self._question(condition)
        question.holds(
            {name: np.zeros(0, bool if name in (*self.yes_no, UNFINISHED) else int) for name in question.names}
        )
        return type(self)(self._source, (*self._conditions, question))

    def curve(self, measure: str) -> pd.DataFrame:
        """By turn: the mean with its interval, and percentiles. A trial that has ended keeps its last value."""
        return self.curves([measure])[measure]

    def curves(self, measures: Sequence[str]) -> dict[str, pd.DataFrame]:
        """Several curves from one replay."""
        import pandas as pd

        if self._conditions:
            raise InputError(
                "A curve cannot be conditioned on how a trial ends. Put the condition in the measure instead, "
                f"as in result.curve({self.conditions[0]!r})."
            )
        questions = [self._question(text) for text in measures]
        frames, before = {}, so_far(self.model).turns
        for question, counts in zip(
            questions, self._source.joint([(TURN, OVER, *q.names) for q in questions]), strict=True
        ):
            turns = by_turn(counts, question, not self.exact, self._source.truncated, turns_left(self.model))
            mean, low, high = turns.mean()
            low[0] = high[0] = mean[0]  # no die has been rolled at the start, so there is no doubt
            columns = {"mean": mean, "low": low, "high": high}
            columns |= {f"p{percentile}": turns.quantile(percentile / 100) for percentile in CURVE_PERCENTILES}
            frames[question.text] = pd.DataFrame(columns, pd.RangeIndex(len(mean), name="turn") + before)
        return frames
