"""Views of one model: its measures, and how they are spread."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from simkit.batch.display import Answer
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.batch.spread import draw_spread, endings, spread_table
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.present.wording import capital, clause, how_often, meaning, when
from simkit.views.common import cells, one_name

if TYPE_CHECKING:
    import pandas as pd

Measures = str | Sequence[str] | None


def names_of(measures: Measures) -> list[str]:
    """One measure, several or none, as a list."""
    names = measures if isinstance(measures, list | tuple) else [measures] if measures else []
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"A measure is a name or a condition, such as 'days <= 14', not {measures!r}.")
    return list(dict.fromkeys(map(str, names)))


def _by_value(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """A `spread_table` whose values stand under the measure's own name."""
    return table if name in table else table.rename(columns={"value": name})


def _result(model: Model, given: str | None, options: dict[str, Any]) -> Result:
    result = run(model, **options)
    return result.given(given) if given else result


def one_measure(result: Result, measure: str | None) -> str:
    """The measure asked for, or else the first that is a number."""
    if measure:
        return one_name(measure)
    return next((name for name in result.measures if name not in result.yes_no), next(iter(result.measures)))


def summary(model: Model, measures: Measures = None, given: str | None = None, **options: Any) -> Finding:
    """The chances, means and medians of one model, with durations for each outcome."""
    import pandas as pd

    result = _result(model, given, options)
    answer, rows, chances = Answer(result, names_of(measures)), [], []
    for name in answer.shown:
        by_outcome = answer.ways if name in result.measures and result.measures[name].duration else []
        for among, words in [(result, "all"), *((result.given(w.condition), w.short) for w in by_outcome if w.happens)]:
            mean = among.mean(name)
            figures = {"chance" if mean.is_chance else "mean": mean} if mean < float("inf") else {}
            if not mean.is_chance:
                figures |= {"median": among.quantile(name, 0.5), "90th percentile": among.quantile(name, 0.9)}
            if mean == float("inf"):
                figures["chance of never"] = among.chances(name)[mean]
            rows += [{"measure": name, "games": words, "statistic": s} | cells(f) for s, f in figures.items()]
            chances += [figure.is_chance for figure in figures.values()]
    table = pd.DataFrame(rows).assign(method=result.method, trials=result.trials)
    return Finding(answer.verdict, table, answer.draw, answer.notes(), chances)


def distribution(model: Model, measure: str | None = None, given: str | None = None, **options: Any) -> Finding:
    """The chance of each value of a measure; by default the first that is a number."""
    result = _result(model, given, options)
    name = one_measure(result, measure)
    answer, table = Answer(result, [name]), spread_table(result, name)
    return Finding(
        answer.verdict,
        _by_value(table, name),
        lambda ax: draw_spread(result, name, table, ax),
        answer.notes(),
        percent=True,
    )


def durations(
    model: Model, measure: str | None = None, outcome: str | None = None, given: str | None = None, **options: Any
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
    ways, answer = [way for way in endings(result, outcome) if way.happens], Answer(result, [name])
    table = spread_table(result, name, ways)
    parts = [
        f"{clause(way.words) if way.words != way.short else repr(way.short) + ' holds'} {how_often(way.chance)}, "
        f"after {answer.timing(name, way)}"
        for way in ways
        if way.short != "unfinished"
    ]
    said = "; ".join(parts) or answer.timing(name)
    verdict = f"{capital(said)}." if parts and name in timed else f"{meaning(name, result.measures)}: {said}."
    verdict = when(result.conditions, result.measures, verdict) if len(result.chances(name)) > 1 else answer.verdict
    return Finding(
        verdict, _by_value(table, name), lambda ax: draw_spread(result, name, table, ax), answer.notes(), percent=True
    )
