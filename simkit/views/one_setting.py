"""Views of a model at one setting: its measures, and how they are spread."""

from collections.abc import Sequence
from typing import Unpack

lazy import pandas as pd

from simkit.batch.bins import draw_spread, spread_table
from simkit.batch.display import ResultDisplay
from simkit.batch.options import RunOptions
from simkit.batch.outcomes import Ending, endings
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.present.wording import capital, clause, how_often, meaning, when
from simkit.views.cells import cells
from simkit.views.inputs import Measures, names_of, one_measure
from simkit.views.scope import with_setting


def _spread(verdict: str, shown: ResultDisplay, result: Result, name: str, ways: Sequence[Ending] = ()) -> Finding:
    """The chance of each value of a measure, under the measure's own name."""
    table = spread_table(result, name, ways)
    return Finding(
        with_setting(result.model, verdict),
        table if name in table else table.rename(columns={"value": name}),
        lambda ax: draw_spread(result, name, table, ax),
        shown.notes(),
        percent=True,
        words=shown.words,
    )


def _result(model: Model, given: str | None, options: RunOptions) -> Result:
    result = run(model, **options)
    return result.given(given) if given else result


def summary(
    model: Model, measures: Measures = None, given: str | None = None, **options: Unpack[RunOptions]
) -> Finding:
    """The chances, means and medians of one model, with durations for each outcome."""
    result = _result(model, given, options)
    answer, rows, chances = ResultDisplay(result, names_of(measures)), [], []
    for name in answer.shown:
        by_outcome = answer.ways if name in result.measures and result.measures[name].duration else []
        for among, words in [
            (result, "all"),
            *((result.given(w.condition), w.condition) for w in by_outcome if w.happens),
        ]:
            mean = among.mean(name)
            figures = {"chance" if mean.is_chance else "mean": mean} if mean < float("inf") else {}
            if not mean.is_chance:
                figures |= {"median": among.quantile(name, 0.5), "90th percentile": among.quantile(name, 0.9)}
            if mean == float("inf"):
                figures["chance of never"] = among.chances(name)[mean]
            rows += [{"measure": name, "games": words, "statistic": s} | cells(f) for s, f in figures.items()]
            chances += [figure.is_chance for figure in figures.values()]
    table = pd.DataFrame(rows).assign(method=result.method, trials=result.trials)
    verdict = with_setting(result.model, answer.verdict)
    return Finding(verdict, table, answer.draw, answer.notes(), chances, words=answer.words)


def distribution(
    model: Model, measure: str | None = None, given: str | None = None, **options: Unpack[RunOptions]
) -> Finding:
    """The chance of each value of a measure; by default the first that is a number."""
    result = _result(model, given, options)
    name = one_measure(result, measure)
    answer = ResultDisplay(result, [name])
    return _spread(answer.verdict, answer, result, name)


def durations(
    model: Model,
    measure: str | None = None,
    outcome: str | None = None,
    given: str | None = None,
    **options: Unpack[RunOptions],
) -> Finding:
    """How long a game takes, for each winner.

    `outcome` is a yes/no measure or a condition; by default the model's first yes/no measure.
    """
    result = _result(model, given, options)
    timed = [name for name, declared in result.measures.items() if declared.duration]
    if not (measure or timed):
        raise InputError(
            f"{type(result.model).__name__} has no duration. Name a measure, such as {one_measure(result, None)!r}."
        )
    name = one_measure(result, measure or timed[0])
    if outcome:
        result.given(outcome)  # refuses a number
    ways, answer = [way for way in endings(result, outcome) if way.happens], ResultDisplay(result, [name])
    parts = [f"{_ends(way, result)} {how_often(way.chance)}, after {answer.timing(name, way)}" for way in ways]
    said = "; ".join(parts) or answer.timing(name)
    verdict = f"{capital(said)}." if parts and name in timed else f"{meaning(name, result.measures)}: {said}."
    verdict = when(result.conditions, result.measures, verdict) if len(result.chances(name)) > 1 else answer.verdict
    return _spread(verdict, answer, result, name, ways)


def _ends(way: Ending, result: Result) -> str:
    has_words = meaning(way.condition, result.measures) != way.condition
    return clause(way.words) if has_words else f"{way.words!r} holds"
