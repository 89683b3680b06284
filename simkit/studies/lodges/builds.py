"""Builds and spending policies for a lodge, ranked on shared dice."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.options import Options, RunOptions
from simkit.batch.paired import Difference, differences
from simkit.errors import InputError
from simkit.games.lodges import Lodge
from simkit.games.lodges.choices import INCOME_USES, REWARDS, STYLES, build_starting
from simkit.games.lodges.hindrances import ANY_HINDRANCE
from simkit.games.lodges.names import ATTRIBUTES
from simkit.present.finding import Finding
from simkit.present.wording import listed, subject, typed
from simkit.stats.differences import beyond_noise, places
from simkit.stats.estimate import Estimate
from simkit.views.cells import as_figures, cells
from simkit.views.inputs import model_for, one_name

Settings = dict[str, Any]
_CHOSEN = ("build", "reserve", "income_to", "research_to", "reward")
_UNWANTED = ("threat", "months_to_", "stuck", "overrun", "disasters", "poor_months", "unpaid")
_TRIALS = 20_000
_MOST_ROUNDS = 8
_WINNER = "the best found"


@dataclass(repr=False, eq=False)
class Ranking(Finding):
    """`model.replace(settings)` plays the winner, and `model.replace(choices[name])` any row of the table."""

    settings: Settings = field(default_factory=dict)
    choices: dict[str, Settings] = field(default_factory=dict)


def lodge_builds(
    model: Lodge,
    measure: str = "rank",
    lower_is_better: bool | None = None,
    alternatives: Mapping[str, Mapping[str, Any]] | None = None,
    **options: Unpack[RunOptions],
) -> Ranking:
    """Find the build and policies that do best on a measure, and rank every alternative against them.

    From the model's own choices, the search takes whichever one change helps most, on fresh dice each round, until
    none clearly helps. `alternatives` names changes to try instead of the usual ones, each as parameter values.
    """
    lodge, measure = model_for("lodge_builds", model, Lodge), one_name(measure)
    if options.get("trials") is None and options.get("precision") is None:
        options["trials"] = _TRIALS
    checked = Options.of(**options)
    changes = _usual_changes(lodge) if alternatives is None else _checked(alternatives)
    sign = -1 if (_is_unwanted(lodge, measure) if lower_is_better is None else lower_is_better) else 1
    given = {name: lodge.setting(name) for name in dict.fromkeys([*_CHOSEN, *(n for c in changes.values() for n in c)])}

    best, taken = given, list[str]()
    for round_number in range(_MOST_ROUNDS):
        rivals = _rivals(lodge, best, {"as given": given, **changes})
        fresh = replace(checked, seed=(checked.seed + round_number) % 2**64)
        found = _compared(lodge, best, rivals, measure, fresh)
        leader = max(found, key=lambda name: sign * found[name].change)
        tied = [name for name in found if not beyond_noise(found[name].change, among=len(found))]
        settled = leader in tied or sign * found[leader].change <= 0
        if settled or round_number == _MOST_ROUNDS - 1:
            break
        best, taken = rivals[leader], [*taken, leader]

    score = next(iter(found.values())).base
    order = sorted(found, key=lambda name: -sign * found[name].change)
    gaps = {_WINNER: Estimate(0, 0, 0)} | {name: found[name].change for name in order}
    scores = {_WINNER: score} | {name: found[name].variant for name in order}
    table = pd.DataFrame(
        {"place": place, "choice": name, **cells(scores[name]), **cells(gaps[name], "gap")}
        for name, place in zip(gaps, places(list(gaps.values())), strict=True)
    )

    def draw(ax: Axes) -> None:
        words = f"Change in {subject(measure, lodge.measures(), score.is_chance)}"
        charts.bars(
            as_figures(table[1:], "gap"),
            "choice",
            signed=True,
            percent=score.is_chance,
            ax=ax,
            title=f"Each choice against {_WINNER}",
            xlabel=words,
        )

    verdict = _verdict(
        f"{measure} after {lodge.months} months", sign, score, taken, [name for name in order if name in tied], settled
    )
    winning = typed({name: value for name, value in best.items() if value != given[name]})
    notes = [
        "Each other row changes the best found in one way; its gap is measured on the same dice. "
        "Rows that cannot be told apart share a place.",
        *([f"To play the winner: {winning}"] if winning else []),
        *_edge_notes(lodge),
    ]
    return Ranking(verdict, table, draw, notes, score.is_chance, best, {_WINNER: best, **rivals}, heading=measure)


def _is_unwanted(lodge: Lodge, measure: str) -> bool:
    declared = lodge.measures().get(measure)
    return bool(declared and (declared.warning or measure.startswith(_UNWANTED)))


def _checked(alternatives: Any) -> dict[str, Settings]:
    if not (isinstance(alternatives, Mapping) and all(isinstance(one, Mapping) for one in alternatives.values())):
        raise InputError("alternatives names sets of parameter values, as in {'save up': {'reserve': 5}}.")
    return {str(name): dict(settings) for name, settings in alternatives.items()}


def _helping_edges(lodge: Lodge) -> list[str]:
    """The Edges that add to a phase, or to a roll which one of this lodge's PCs makes."""
    kinds = {lodge.help_kind(phase) for phase in ATTRIBUTES if getattr(lodge, f"{phase}_helpers")}
    return [name for name, edge in lodge.edge_table.items() if edge.changes_a_phase or kinds.intersection(edge.helps)]


def _usual_changes(lodge: Lodge) -> dict[str, Settings]:
    helping = _helping_edges(lodge)
    wanted = [*lodge.hindrance_table.values(), *(lodge.edge_table[name] for name in helping)]
    needed = [name for entry in wanted for name in entry.needs]
    for name in needed:  # it grows by what those need in turn
        needed += [more for more in lodge.edge_table[name].needs if more not in needed]
    useful = [*([ANY_HINDRANCE] if lodge.hindrance_table else []), *needed, *helping]
    # Edges that help a PC, and losing Hindrances, come right after Fighting and the Armory.
    early = ", extras early" if useful else ""
    usual = build_starting("fighting", "armory", *useful)
    builds = {
        f"build {first.capitalize()} first{early}": build_starting(first, *usual)
        for first in ("fighting", "armory", "research", "income")
    }
    builds[f"build no Armory{early}"] = tuple(entry for entry in usual if entry != "armory")
    builds[f"build no attributes{early}"] = tuple(entry for entry in usual if entry not in ATTRIBUTES)
    if useful:
        builds["build extras first"] = build_starting(*useful)
    changes: dict[str, Settings] = {name: {"build": build} for name, build in builds.items()}
    changes |= {f"keep a reserve of {size}": {"reserve": size} for size in sorted({0, 1, 2, lodge.expenses + 1})}
    changes |= {f"Income to {use}": {"income_to": use} for use in INCOME_USES}
    changes |= {f"Research to {use}": {"research_to": use} for use in ("fighting", "tech")}
    changes |= {f"rewards: {kind}": {"reward": kind} for kind in ("auto", *REWARDS)}
    return changes | {f"play as {style}": {n: Lodge(style=style).setting(n) for n in _CHOSEN} for style in STYLES}


def _rivals(lodge: Lodge, best: Settings, changes: Mapping[str, Settings]) -> dict[str, Settings]:
    """The best so far with each change, but for those that are no change or repeat another."""
    rivals, seen = {}, [lodge.replace(best)]
    for name, change in changes.items():
        if (rival := lodge.replace(best | change)) not in seen:
            rivals[name] = best | change
            seen.append(rival)
    if not rivals:
        raise InputError("None of the alternatives changes the lodge, so there is nothing to rank. Add one that does.")
    return rivals


def _compared(
    lodge: Lodge, best: Settings, rivals: Mapping[str, Settings], measure: str, options: Options
) -> dict[str, Difference]:
    found = differences(lodge.replace(best), [lodge.replace(rival) for rival in rivals.values()], measure, options)
    if any(np.isnan(difference.change) for difference in found):
        raise InputError(
            f"{measure} has no mean, since some lodges never get there. "
            f"Rank by a condition instead, such as '{measure} <= {max(1, lodge.months // 2)}'."
        )
    return dict(zip(rivals, found, strict=True))


def _verdict(measure: str, sign: int, score: Estimate, taken: list[str], tied: list[str], settled: bool) -> str:
    goal = f"the {'highest' if sign > 0 else 'lowest'} {measure}"
    play = (
        f"the best found is {', then '.join(map(repr, taken))}" if taken else "no change tried beats the lodge as given"
    )
    ties = f"; {listed(map(repr, tied), 4)} cannot be told apart from it" if tied else ""
    unsettled = "" if settled else f"; the search stopped after {_MOST_ROUNDS} rounds, still improving"
    return f"For {goal}, {play}, at {score}{ties}{unsettled}."


def _edge_notes(lodge: Lodge) -> list[str]:
    edges, helping = lodge.edge_table, _helping_edges(lodge)
    story = ", ".join(f"{it.title} ({it.permits})" for name, it in edges.items() if it.permits and name not in helping)
    personal = ", ".join(edge.title for name, edge in edges.items() if edge.helps and name not in helping)
    extras = [
        *(f"losing {it.title}" for it in lodge.hindrance_table.values()),
        *(edges[name].title for name in helping),
    ]
    return [
        *([f"A build's extras are: {', '.join(extras)}."] if extras else []),
        f"Story Edges change no roll of the lodge turn, so their worth is not ranked here: {story}.",
        f"These Edges help a Ripper's own rolls, which this lodge's turn does not make: {personal}.",
    ]
