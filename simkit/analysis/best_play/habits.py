"""Good play for a game too large to solve: simple habits, each kept only if it wins on shared dice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, product
from random import Random
from typing import Any

import numpy as np

from simkit.batch.cost import played
from simkit.batch.progress import Progress
from simkit.engine.deciding.aims import Objective
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.engine.tracing.decisions import fact_name
from simkit.engine.trial import DrawnRoll, Referee
from simkit.model import UNFINISHED, Array, Model, State
from simkit.model.players import PLAIN_LISTS, Following, Habit, HabitPlayer, Habits
from simkit.model.state import fields
from simkit.plain.digests import digest, parts_of
from simkit.plain.rows import Row

_SEARCH_SEEDS = 0xB357 << 48  # far from any seed that people type, so that their dice are fresh
_WORK, _FEWEST_ROWS, _MOST_ROWS = 6e9, 12_000, 400_000
_WATCHED_TURNS, _WATCHED_TRIALS = 300, 100
_MOST_FACTS, _MOST_OPTIONS, _MOST_CANDIDATES, _FINALISTS, _FEWEST_TRIALS = 16, 12, 300, 3, 250
_CLEAR = 3
"""Standard errors by which a habit must win."""
type Key = tuple[str, bool]
type Path = tuple[Any, ...]


@dataclass
class Survey:
    """What a few plain trials meet at each decision. A die's total this turn has the path (None, label)."""

    policy: Habits
    options: dict[Key, Counter[float]] = field(default_factory=lambda: defaultdict(Counter))
    facts: dict[Key, dict[Path, list[Any]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    names: dict[tuple[str, float], str] = field(default_factory=dict)
    labels: set[str] = field(default_factory=set)

    def player(self, s: State) -> HabitPlayer:
        return _Surveyor(self, s)

    def watch(self, model: Model, seed: int) -> None:
        program, turns = Program(Following(model, self)), 0
        referee = Referee(program.first, program.memory)
        for trial in range(_WATCHED_TRIALS):
            position, turn = referee.start(), 0
            while turn < min(program.length.last_turn, _WATCHED_TURNS) and not referee.is_done(position, turn):
                position, turn = referee.turn(position, turn, DrawnRoll(program.memory, seed, trial, turn)), turn + 1
            if (turns := turns + turn) >= _WATCHED_TURNS:
                return


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, int | float | str):
        yield path, value
    for step, part in parts_of(value.tolist() if isinstance(value, Row) else value) or ():
        yield from _leaves(part, (*path, step))


class _Surveyor(HabitPlayer):
    def __init__(self, survey: Survey, s: State) -> None:
        super().__init__(survey.policy, s)
        self._survey, self._dice = survey, Counter[str]()

    def saw(self, label: str, value: Any) -> None:
        super().saw(label, value)
        if isinstance(value, int):
            self._dice[label] += value

    def place(self, label: str, options: Sequence[Any], rival: bool) -> int:
        self._survey.labels.add(label)
        if len(options) > 1:
            key, is_list = (label, bool(rival)), isinstance(options, PLAIN_LISTS)
            named = {float(digest(o)): str(o) for o in options} if is_list else {1.0: "the most", -1.0: "the least"}
            if is_list or isinstance(options[0], int | float | tuple):
                self._survey.options[key].update(named.keys())
            self._survey.names |= {(label, option): name for option, name in named.items()}
            dice = (((None, name), total) for name, total in self._dice.items())
            for path, value in (*_leaves(fields(self.s) | {"turns": self.s.turns}, ()), *dice):
                self._survey.facts[key][path].append(value)
        return super().place(label, options, rival)


@dataclass(frozen=True)
class Advice:
    """A habit with its words. The condition is a fact's path and its bounds."""

    label: str
    rival: bool
    option: float
    path: Path
    low: float
    high: float
    when: str
    choice: str


def policy_of(advice: Sequence[Advice], among: Sequence[Advice] = ()) -> Habits:
    """Policies made `among` the same advice number their facts alike, so that they can be played side by side."""
    wanted = dict.fromkeys(each.path for each in among or advice if each.path)
    paths, dice = [path for path in wanted if path[0] is not None], [path for path in wanted if path[0] is None]
    facts = [(), *paths, *dice]
    habits = (Habit(a.label, a.rival, a.option, facts.index(a.path), float(a.low), float(a.high)) for a in advice)
    return Habits(tuple(habits), tuple(paths), tuple(label for _, label in dice))


def _conditions(path: Path, values: Sequence[Any]) -> Iterator[tuple[Path, float, float, str]]:
    name = f"{path[1]} this turn" if path[0] is None else path[0]
    for step in path[1:] if path[0] is not None else ():
        name = fact_name(name, step)
    if any(isinstance(value, str | bool) for value in values):
        for value, _ in Counter(values).most_common(4):
            words = {True: name, False: f"not {name}"}[value] if isinstance(value, bool) else f"{name} is {value}"
            yield path, digest(value), digest(value), words
        return
    for cut in np.unique(np.quantile(values, [0.1, 0.3, 0.5, 0.7, 0.9], method="lower")).tolist():
        yield path, -np.inf, cut, f"{name} <= {cut:g}"
        yield path, np.nextafter(cut, np.inf), np.inf, f"{name} > {cut:g}"


def _candidates(survey: Survey, key: Key, most: int, random: Random) -> list[Advice]:
    options = [option for option, _ in survey.options[key].most_common(_MOST_OPTIONS)]
    varied = sorted(survey.facts[key].items(), key=lambda fact: -len(set(fact[1])))[:_MOST_FACTS]
    conditions = [each for path, values in varied if len(set(values)) > 1 for each in _conditions(path, values)]
    pairs = list(product(options, conditions))
    always = [(option, ((), 0, 0, "always")) for option in options]
    pairs = always + random.sample(pairs, min(len(pairs), max(0, most - len(always))))
    return [Advice(key[0], key[1], option, *when, survey.names[key[0], option]) for option, when in pairs]


def _gains(model: Model, aim: Objective, kept: list[Advice], new: list[Advice], seed: int, trials: int) -> Array:
    """By new habit and trial, what it adds for its side."""
    idle = Advice(new[0].label, new[0].rival, new[0].option, (), 1, 0, "never", "")
    games = [Following(model, policy_of([*kept, each], [*kept, *new])) for each in (idle, *new)]
    worth = aim.worth(each_trial(Program(games), seed, range(trials), [*aim.names, UNFINISHED])).astype(float)
    return (worth[1:] - worth[0]) * aim.sign * (-1 if new[0].rival else 1)


def improved(model: Model, aim: Objective, show: bool) -> list[Advice] | None:
    """Later advice overrules earlier. None if no decision is met. It is the same whatever the run's seed."""
    turns, weight = played(model)
    rows = int(np.clip(_WORK / (max(1, turns.mean()) * max(300, weight)), _FEWEST_ROWS, _MOST_ROWS))
    passes = 2 if rows < _MOST_ROWS / 8 else 8
    kept: list[Advice] = []
    seeds, random, survey = count(_SEARCH_SEEDS), Random(0), Survey(policy_of([]))
    with Progress(passes, "passes", show) as progress:
        for _ in range(passes):
            before, survey.policy = len(kept), policy_of(kept)
            survey.watch(model, next(seeds))
            for key in survey.options:
                new = _candidates(survey, key, min(_MOST_CANDIDATES, rows // _FEWEST_TRIALS), random)
                means = _gains(model, aim, kept, new, next(seeds), rows // len(new)).mean(axis=1)
                if new := [new[at] for at in np.argsort(-means, kind="stable")[:_FINALISTS] if means[at] > 0]:
                    gains = _gains(model, aim, kept, new, next(seeds), rows // (2 * _FINALISTS))
                    best = gains[at := gains.mean(axis=1).argmax()]
                    if best.mean() > _CLEAR * best.std() / np.sqrt(len(best)):
                        kept.append(new[at])
                progress.advance(1 / len(survey.options))
            if len(kept) == before:
                break
    return kept if survey.labels else None
