"""Every driver is held to the plain one on random games. SIMKIT_GAMES=5000 makes it a long run."""

import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simkit.engine.outcomes import Budget
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.engine.trial import DrawnRoll, Referee
from simkit.errors import RuleError, TooLarge
from tests.engine.programs import random_game

TRIALS = range(40)


def plain_trials(model):
    referee, found = Referee(model, Program(model).memory), []
    for trial in TRIALS:
        position, played = referee.start(), 0
        while played < model.turn_limit() and not referee.is_done(position, played):
            position, played = referee.turn(position, played, DrawnRoll(referee.memory, 3, trial, played)), played + 1
        found.append([float(value) for value in referee.measured(list(model.measures()), position, played)])
    return found


def batch_trials(models, names):
    values = each_trial(Program(models), 3, TRIALS, names)
    return [[[float(values[name][point, n]) for name in names] for n in TRIALS] for point in range(len(models))]


def exact_means(model, names, plain):
    program = Program(model)
    vars(program).update({"traced": None} if plain else {})
    ends, _ = program.solved(names, Budget(1e7))
    return [sum(end.values[name].astype(float) @ end.weight for end in ends) for name in names]


def check(seed):
    game, source = random_game(seed)
    models, names = [game(), game(p=3, q=0), game(p=-1, q=4)], list(game().measures())
    try:
        right = list(map(plain_trials, models))
    except RuleError:
        with pytest.raises(RuleError):
            batch_trials(models, names)
        return
    assert batch_trials(models[:1], names) == right[:1], source
    assert batch_trials(models, names) == right, source
    assert Program(models).traced is not None, source
    assert batch_trials(models[:1], names[3:4]) == [[line[3:4] for line in right[0]]], source
    with suppress(TooLarge, RuleError):
        means = exact_means(models[0], names, plain=True)
        assert exact_means(models[0], names, plain=False) == pytest.approx(means, rel=1e-9, abs=1e-9), source
        for name, mean in zip(names, means, strict=True):
            assert exact_means(models[0], [name], plain=False) == pytest.approx([mean], rel=1e-9, abs=1e-9), source


@settings(max_examples=int(os.environ.get("SIMKIT_GAMES", 30)), derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32))
def test_every_driver_plays_what_python_plays(seed):
    check(seed)
