"""What the engine and the analyses rely on, checked for every bundled model."""

import pickle

import numpy as np
import pytest

import simkit as sk
from simkit import registry
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.engine.stacking import stackable_groups

pytestmark = pytest.mark.parametrize("name", registry.models())


def trials_of(models, count=200):
    return each_trial(Program.of(models), 1, range(count), list(models[0].measures()))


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
    batch = trials_of([model], 40_000)
    assert sk.narrate(model, 1, 31_337).measures == {measure: values[0, 31_337] for measure, values in batch.items()}


def test_models_that_promise_to_stack_do(name):
    model = registry.model(name)()
    alike = [other for other in variants(model) if len(stackable_groups([model, other])) == 1]
    assert bool(alike) == (model.stackable is not False)
    if model.stackable:
        together = trials_of(alike)
        for point, other in enumerate(alike):
            for measure, values in trials_of([other]).items():
                assert np.array_equal(together[measure][point], values[0]), (other, measure)
