"""A campaign so far, inside the forecast that it began with."""

from typing import Any, Unpack

import numpy as np

from simkit import charts
from simkit.batch.options import RunOptions, checked_model
from simkit.batch.single import run
from simkit.charts.style import ink, legend
from simkit.engine.program import new_memory
from simkit.engine.trial import Referee
from simkit.errors import InputError
from simkit.model import Model
from simkit.present.finding import Finding
from simkit.present.wording import amount, capital, meaning
from simkit.stats.estimate import Estimate
from simkit.stats.question import Question
from simkit.views.cells import FIGURES, by_turn, estimate
lazy from simkit.campaigns import log, positions, resuming

_UNUSUAL = 0.1


def _history(model: Any) -> dict[int, dict[str, Any]]:
    """Every measure after each turn, and after the edits that followed it."""
    game = resuming.unplayed(model)
    words, referee, names = positions.Positions(game), Referee(game, new_memory()), list(game.measures())
    turns, changes = zip(*model._course, strict=True)
    return {
        turn: dict(zip(names, referee.measured(names, words.lenient(position), turn), strict=True))
        for turn, position in dict(zip(turns, log.positions(changes), strict=True)).items()
    }


def _moving(model: Model, history: dict[int, dict[str, Any]]) -> str:
    """The first amount that play has changed, or else the headline."""
    amounts = (name for name, m in model.measures().items() if not (m.duration or m.censored))
    moved = (name for name in amounts if len({now[name] for now in history.values()} - {True, False}) > 1)
    return next(moved, next(iter(model.measures())))


def _standing(above: Estimate, below: Estimate) -> str:
    """From the shares of games that are higher, and lower."""
    word = "high" if 1 - below.low < _UNUSUAL else "low" if 1 - above.low < _UNUSUAL else ""
    return (
        f"{f'unusually {word}' if word else 'nothing unusual'}: {above} of games are higher by then, and {below} lower"
    )


def luck(model: Model, measure: str | None = None, **options: Unpack[RunOptions]) -> Finding:
    """A campaign so far inside the forecast from its start, with how lucky it has been and where it is heading."""
    rest: Any = checked_model(model)
    if not isinstance(rest, resuming.Resumed):
        raise InputError("The luck view needs a campaign. Begin one with `simkit start FILE MODEL`, and name its file.")
    history, measures, turn, now = _history(rest), model.measures(), model.turn_name, rest._played
    question = Question(name := measure or _moving(model, history), measures)
    if any(measures[used].censored for used in question.names):
        raise InputError(f"{name!r} needs the time of an event that may never come. Choose another measure.")
    values = question({used: np.array([then[used] for then in history.values()]) for used in question.names})
    value, is_chance, (first, began) = values[-1].item(), values.dtype == bool, rest._course[0]
    start = run(resuming.resumed(resuming.unplayed(model), first, dict(began), ())(), **options)
    asked = (
        {"then": name} if is_chance else {"then": name, "above": f"({name}) > {value}", "below": f"({name}) < {value}"}
    )
    curves = by_turn(start, "curve", asked)
    shares = {key: estimate(rows[rows[turn] <= now].iloc[-1], True) for key, rows in curves.groupby("curve")}
    table = curves[curves["curve"] == "then"].drop(columns="curve")
    ahead = by_turn(run(model, **options), "curve", {"now": name})
    words = meaning(name, measures) if is_chance else charts.measure_label(name, measures.get(name))
    if is_chance:
        verdict = (
            f"{words}: {'yes' if value else 'no'} after {turn} {now}. It is so in {shares['then']} of games by then."
        )
    else:
        shown = amount(Estimate(value, value, value), measures.get(name), unit=False)
        verdict = f"{words} is {shown} after {turn} {now}, which is {_standing(shares['above'], shares['below'])}."
    ends = [estimate(curve.iloc[-1], is_chance) for curve in (table, ahead)]
    verdict += f" The forecast for the end was {ends[0]}, and is now {ends[1]}."
    notes = ["The games are those of the default policy, so the players' choices and any edits count as luck here."]

    def draw(ax: Any) -> None:
        shown = table[[turn, *FIGURES]] if is_chance else table
        charts.fan(
            shown, turn, ax=ax, title=f"{words}: the campaign in its first forecast", xlabel=capital(turn), ylabel=words
        )
        drawn = {
            text.get_text(): it for text, it in zip(ax.get_legend().texts, ax.get_legend().legend_handles, strict=True)
        }
        (so_far,) = ax.plot(list(history), values, color=ink(), marker="o", markersize=3, clip_on=False)
        (onward,) = ax.plot(ahead[turn], ahead["mean"], color=ink(), linestyle=":")
        ax.fill_between(ahead[turn], ahead["low"], ahead["high"], color=ink(), alpha=0.2, linewidth=0)
        legend(ax, {"the campaign": so_far, "mean from now": onward, **drawn})

    lived = table[table[turn] <= now][[turn, *FIGURES]]
    lived.insert(1, "campaign", lived[turn].map(dict(zip(history, values.tolist(), strict=True))))
    return Finding(verdict, lived, draw, notes, is_chance)
