"""Best play for the decisions that a game marks with `roll.choose`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.best_play.advice import BestPlay
from simkit.analysis.best_play.aim import Aim
from simkit.analysis.best_play.chart import draw_policy
from simkit.analysis.best_play.habits import Advice, Survey, policy_of
from simkit.analysis.best_play.playing import following, played_by, strategy
from simkit.analysis.best_play.policy import Policy, rules_of_thumb, thumbs_in_words
from simkit.analysis.best_play.ranking import no_choices
from simkit.analysis.common.effort import Effort
from simkit.analysis.common.findings import frame, method_note, unfinished_notes
from simkit.analysis.common.quantities import Quantity
from simkit.batch.figures import Asked
from simkit.batch.options import Options, RunOptions
from simkit.batch.paired import all_differences
from simkit.engine.deciding.solving import Solution
from simkit.engine.deciding.values import Values, course
from simkit.engine.outcomes import Budget
from simkit.engine.tracing.decisions import UNPLAYED
from simkit.model import UNFINISHED, Model
from simkit.present.tables import Table
from simkit.present.wording import listed
from simkit.stats.differences import beyond_noise
from simkit.stats.estimate import FINEST_CHANCE, Estimate, number

_MOST_DECISIONS, _MOST_ROWS = 4, 12


@dataclass(repr=False, eq=False, kw_only=True)
class Decided(BestPlay):
    """`default` is the value if each decision takes its first option. `is_best` is false if play is only good."""

    default: Estimate
    policy: Policy | GoodHabits
    is_best: bool
    shown: Table

    def readable(self) -> Table:
        return self.shown


@dataclass(frozen=True)
class GoodHabits:
    advice: Sequence[Advice]

    def table(self) -> pd.DataFrame:
        """The first row that applies decides, and where none does the first option is taken."""
        rows = [(each.label + " (rival)" * each.rival, each.when, each.choice) for each in reversed(self.advice)]
        return pd.DataFrame(rows, columns=["decision", "when", "choice"])


def decided(model: Model, aim: Aim, given: RunOptions) -> Decided:
    found = strategy(model, aim, Options.of(**given))
    if found is None:
        raise no_choices(model)
    played = played_by(model, aim, following(model, found))
    if isinstance(found, Solution):
        return _best(model, aim, found, played)
    return _good(model, aim, found, played, given)


def _exactly(about: Quantity, value: float) -> Estimate:
    value = min(1, max(0, value)) if about.is_chance else value
    return about.figure(value, value, value)


def _bars(ax: Axes, about: Quantity, name: str, value: Estimate, default: Estimate) -> None:
    table = frame([{"play": name, "mean": value}, {"play": "default play", "mean": default}])
    charts.bars(table, "play", percent=about.is_chance, ax=ax, title=f"What {name} gains", xlabel=about.level_axis)


def _best(model: Model, aim: Aim, solution: Solution, played: Model) -> Decided:
    about, game, policy, budget = aim.about(model), solution.game, Policy(solution), Budget(np.inf)
    firsts = [np.zeros_like(picks) for picks in solution.picks]
    usual = course(game, firsts, budget)
    value, default = _exactly(about, solution.played.value), _exactly(about, usual.value)
    uses, usual_uses = policy.uses(solution.picks, solution.played), policy.uses(firsts, usual)
    if not uses:
        (survey := Survey(policy_of([]))).watch(model, 0)
        if not survey.labels and UNPLAYED not in game.program.memory.calls:
            raise no_choices(model)

    pairs = sorted(uses | usual_uses, key=lambda pair: (-uses.get(pair, 0), -usual_uses.get(pair, 0)))
    rows = [(*pair, uses.get(pair, 0.0), usual_uses.get(pair, 0.0)) for pair in pairs]
    columns = ["decision", "choice", "times a game", "by default"]
    shown = [[*row[:2], *(f"{n:.2f}" if n >= 0.005 else "<0.01" if n else "0" for n in row[2:])] for row in rows]
    thumbs = {name: rules_of_thumb(policy.met[name]) for name in list(policy.met)[:_MOST_DECISIONS]}
    notes = [*model.remarks(), *(thumbs_in_words(name, rules) for name, (rules, _) in thumbs.items())]
    has_rival = any(block.rival.any() for block in game.blocks)
    notes += _against_rival(about, solution, value) if has_rival else []
    if never := policy.never_worth_taking():
        notes.append(f"Never worth taking at these settings: {listed([f'{b} for {a}' for a, b in never], 6)}.")
    if len(rows) > _MOST_ROWS:
        notes.append(f"These are the commonest {_MOST_ROWS} of {len(rows):,} choices.")
    if UNPLAYED in game.program.memory.calls:
        notes.append("Decisions inside a compound die keep their first option. Move them into the turn to search them.")
    if not solution.is_best:
        notes.append("This play is good, and may not be best: the game need not end. Give it a turn_limit.")
    if (cut_off := solution.played.unfinished) > FINEST_CHANCE:
        notes += unfinished_notes([Estimate(cut_off, cut_off, cut_off, True)])

    def draw(ax: Axes) -> None:
        for name, (rules, facts) in thumbs.items():
            if len(rules) > 1:
                return draw_policy(ax, name, policy.met[name], facts)
        return _bars(ax, about, "best play", value, default)

    opening = (
        f"With {'best' if solution.is_best else 'good'} play{' on both sides' * has_rival}, {about.words} is {value}"
    )
    if abs(gain := value - default) <= 1e-9 * max(1, abs(value)):
        verdict = f"{opening}, the same as with the default play."
    elif has_rival:
        verdict = f"{opening}, against {default} if both play the default way."
    else:
        verdict = f"{opening}, against {default} by default, which gives away {_size(about, gain)}."
    return Decided(
        verdict,
        pd.DataFrame(rows, columns=columns),
        draw,
        [*notes, f"The choices make {aim.words(model)}. The figures are exact."],
        model=played,
        value=value,
        default=default,
        policy=policy,
        is_best=solution.is_best,
        shown=Table(columns, shown[:_MOST_ROWS]),
    )


def _size(about: Quantity, gain: float) -> str:
    return f"{number(100 * abs(gain))} points" if about.is_chance else number(abs(gain))


def _against_rival(about: Quantity, solution: Solution, value: Estimate) -> list[str]:
    allowed = [block.rival.repeat(block.count) for block in solution.game.blocks]
    for block, options in zip(solution.game.blocks, allowed, strict=True):
        options[block.first] = True
    exploited = _exactly(about, Values(solution.game, 0, allowed, Budget(np.inf), within=1e-8).value)
    lost = _size(about, round(value - exploited, 6))
    return [f"Against a rival who plays best, the default play gets {exploited}, and so gives away {lost}."]


def _good(model: Model, aim: Aim, advice: list[Advice], played: Model, given: RunOptions) -> Decided:
    about, habits = aim.about(model), GoodHabits(advice)
    options = Effort.of(model).options(2, {**given, "method": "simulate"})
    (found,), (cut_off,) = all_differences(model, [played], [about.asked, Asked(UNFINISHED)], options)
    table: Any = habits.table()
    if not advice:
        verdict = f"No habit tried beats the default play, with which {about.words} is {found.base}."
    else:
        change = f"a change of {about.change(found.change)}"
        change = change if beyond_noise(found.change, among=1) else "which the dice cannot tell apart"
        verdict = f"With good play, {about.words} is {found.variant}, against {found.base} by default, {change}."
    notes = [
        *model.remarks(),
        *["The first row that applies decides. Where none does, play goes the default way."] * bool(advice),
        f"This is good play, not best: a search by simulation looked for habits that make {aim.words(model)}. "
        "They were then measured on fresh dice.",
        *unfinished_notes([cut_off.base, cut_off.variant]),
        method_note([found.trials], options),
    ]
    return Decided(
        verdict,
        table,
        lambda ax: _bars(ax, about, "good play", found.variant, found.base),
        notes,
        model=played,
        value=found.variant,
        default=found.base,
        policy=habits,
        is_best=False,
        shown=Table.of(table),
    )
