"""What the engine and the analyses rely on, checked for every bundled model."""

import pickle

import numpy as np
import pytest

import simkit as sk
from simkit import registry
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.engine.slow_lines import slow_lines
from simkit.engine.stacking import stackable_groups

pytestmark = pytest.mark.parametrize("name", registry.models())


def trials_of(models, count=200):
    return each_trial(Program(models), 1, range(count), list(models[0].measures()))


def variants(model):
    """The model with each number at the ends of its usual range, where that is legal."""
    for name, parameter in model._declared.items():
        if parameter.kind in ("int", "float"):
            for value in parameter.usual or (parameter.low, parameter.high):
                try:
                    yield model.replace({name: value})
                except sk.InputError:
                    continue


def test_it_is_documented_and_travels_to_workers(name):
    model = registry.model(name)()
    assert getattr(sk, name) is type(model) and type(model).__doc__
    for parameter in model.parameters().values():
        assert parameter.help, parameter.name
        assert parameter.kind not in ("int", "float") or None not in (parameter.low, parameter.high), parameter.name
    assert all(measure.help for measure in model.measures().values())
    assert pickle.loads(pickle.dumps(model)) == model


def test_narration_replays_the_batch(name):
    model = registry.model(name)()
    batch = trials_of([model], 4000)
    assert sk.narrate(model, 1, 3133).measures == {measure: values[0, 3133] for measure, values in batch.items()}


def test_a_sweep_plays_each_point_as_it_is_played_alone(name):
    model = registry.model(name)()
    model = model.replace(months=2) if name == "City" else model  # it solves each month's contests at every point
    alike = [model, *(other for other in variants(model) if len(stackable_groups([model, other])) == 1)]
    alike = [other for other in alike if name != "Lodge" or other.fights == 5]  # which would put every point apart
    together = trials_of(alike, 50)
    for point in range(0, len(alike), max(1, len(alike) // 3)):
        for measure, values in trials_of([alike[point]], 50).items():
            assert np.array_equal(together[measure][point], values[0]), (alike[point], measure)


def test_every_rule_runs_on_arrays(name):
    assert slow_lines(registry.model(name)()) == []
