"""What each option of a decision leads to, from the middle of a turn."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from simkit.campaigns.table import Decision
from simkit.engine.counts import never_as_infinity
from simkit.engine.program import Program
from simkit.engine.sampling import Sampler
from simkit.errors import InputError
from simkit.model import UNFINISHED, Array, Model
from simkit.model.turns import SoFar, so_far
from simkit.present.page import Page
from simkit.present.tables import Table
from simkit.present.wording import change_words, meaning
from simkit.stats.differences import beyond_noise
from simkit.stats.estimate import Estimate
from simkit.stats.histograms import wilson
from simkit.stats.question import Question

MOST_OPTIONS = 24
_ENDINGS, _GAMES_EACH = 200, 20
"""The turn is finished in this many ways, and each goes on to the end this many times."""
_STUDENT = 1.972  # 95% for the mean of `_ENDINGS` values


def standing_at(rest: Model, where: SoFar) -> Model:
    """The same game elsewhere. Such copies can be played side by side."""
    vars(game := object.__new__(type(rest))).update(vars(rest), _so_far=where)
    return game


def _endings(decision: Decision, option: Any) -> list[Hashable]:
    first, is_open = decision.finished(option, 0)
    return [first, *(decision.finished(option, seed)[0] if is_open else first for seed in range(1, _ENDINGS))]


def _played(program: Program, names: Sequence[str], points: Sequence[int]) -> dict[str, Array]:
    """Each measure of each game. Every option gets the same dice."""
    point, measures = np.repeat(points, _GAMES_EACH), program.first.measures()
    order, values = point.argsort(kind="stable"), {name: np.zeros(len(point)) for name in (*names, UNFINISHED)}
    for ended in Sampler(program, _ENDINGS, names).chosen(order, point[order]):
        for name, column in values.items():
            is_censored = name in measures and measures[name].censored
            column[ended.trial] = never_as_infinity(ended.values[name]) if is_censored else ended.values[name]
    return {name: column != 0 if name in (*program.yes_no, UNFINISHED) else column for name, column in values.items()}


def _mean(values: Array) -> Estimate:
    means = values.reshape(_ENDINGS, _GAMES_EACH).mean(axis=1)
    mean, reach = means.mean(), _STUDENT * means.std(ddof=1) / np.sqrt(_ENDINGS)
    if values.dtype != bool:
        return Estimate(mean, mean - reach, mean + reach)
    low, high = wilson(np.array(mean), len(values))
    return Estimate(mean, max(0, min(float(low), mean - reach)), min(1, max(float(high), mean + reach)), True)


def forecasts(decision: Decision, measure: str | None = None) -> list[tuple[Any, Estimate, Estimate, Estimate]]:
    """The first options, each with the measure's mean, its lead over the first, and the share of unfinished games."""
    measures = decision.rest.measures()
    question = Question(measure or next(iter(measures)), [*measures, UNFINISHED])
    options = [decision.options[place] for place in range(min(len(decision.options), MOST_OPTIONS))]
    numbers: dict[Hashable, int] = {}
    points = [[numbers.setdefault(end, len(numbers)) for end in _endings(decision, option)] for option in options]
    played_by_then = so_far(decision.rest).turns + 1
    program = Program([standing_at(decision.rest, SoFar(played_by_then, position)) for position in numbers])
    played = [_played(program, question.names, these) for these in points]
    values = [np.broadcast_to(question(columns), _ENDINGS * _GAMES_EACH) for columns in played]
    if not np.isfinite(np.array(values)).all():
        raise InputError(f"{question.text!r} may never come, so it has no mean. Use --measure '{question.text} <= 12'.")
    return [
        (option, _mean(these), _mean(these.astype(float) - values[0]), _mean(columns[UNFINISHED]))
        for option, these, columns in zip(options, values, played, strict=True)
    ]


def options_page(decision: Decision, measure: str | None = None) -> Page:
    found, measures = forecasts(decision, measure), decision.rest.measures()
    rows = [(f"{found[0][0]} (default)", str(found[0][1]), "")]
    for option, mean, lead, _ in found[1:]:
        is_clear = beyond_noise(lead, among=len(found) - 1)
        rows.append(
            (str(option), str(mean), str(change_words(lead, mean.is_chance)) if is_clear else "too close to call")
        )
    heading = meaning(measure or next(iter(measures)), measures)
    notes = [
        f"From {_ENDINGS * _GAMES_EACH:,} games each, in which later decisions take the default; intervals are 95%."
    ]
    if more := len(decision.options) - len(found):
        notes.append(f"There are {more:,} more options, which can be given too.")
    if (unfinished := max(row[3] for row in found)) > 0:
        notes.append(f"Up to {unfinished} of games were unfinished, and count as they stood.")
    return Page([Table([decision.label, heading, "against the default"], rows), " ".join(notes)])
