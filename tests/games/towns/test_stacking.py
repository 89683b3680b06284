"""The town models promise that sweep points can share a batch."""

import pytest

import simkit as sk
from simkit.batch.options import Options
from simkit.batch.stacks import stacks
from simkit.batch.sweep import summarise

MODELS = [
    sk.Acquisition(55, "urban", ruled=1, cutoff="ceiling", cutoff_on="peak"),
    sk.Patronage(35, 30),
    sk.Requisition(52, in_town=True, ruled=2, fellowship_bonus=3),
    sk.Requisition(52, in_town=True, ruled=2, pay="levy"),
    sk.Recapture(45, cycles=5, loss_chance=0.1, loss_cost=1, levy_to=50, cutoff_on="peak"),
    sk.Realm(45, 4, 0.3, 2, "check", ruled=1, next_to=1, cutoff_on="peak"),
    sk.Realm(offers=3, levies=1, new_character=True, ally_from="backstory", cutoff="ceiling"),
]


def variants(model):
    for name, parameter in model.parameters().items():
        for value in (parameter.usual or (parameter.low, parameter.high)) if parameter.kind in ("int", "float") else ():
            try:
                yield model.replace({name: value})
            except sk.InputError:
                continue


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_points_play_the_same_side_by_side_as_alone(model):
    models, options = list(variants(model)), Options.of(method="simulate", trials=64, workers=1)
    assert max(map(len, stacks(models))) > len(models) / 2
    alone = [mean for one in models for mean in summarise([one], options, percentiles=())["mean"]]
    assert summarise(models, options, percentiles=())["mean"].tolist() == alone
