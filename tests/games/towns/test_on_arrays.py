"""The town rules run on arrays, alone and side by side in a sweep."""

import pytest

import simkit as sk
from simkit.batch.options import Options
from simkit.batch.sweep import summarise
from simkit.engine.slow_lines import slow_lines

MODELS = [
    sk.Acquisition(55, "urban", ruled=1),
    sk.Patronage(35, 30),
    sk.Requisition(52, in_town=True, ruled=2, fellowship_bonus=3),
    sk.Requisition(52, in_town=True, ruled=2, pay="levy"),
    sk.Recapture(45, cycles=5, loss_chance=0.1, loss_cost="1d3", levy_to=50),
    sk.Realm(45, 4, 0.3, 2, "check", ruled=1, loss_cost=1),
    sk.Realm(party=2, offers=3, levies=1, new_character=True, ally_from="backstory", next_to=2),
]


@pytest.mark.parametrize("model", [*MODELS, sk.Realm(party=2, give_to=lambda influence, _: influence % 10)])
def test_no_ruling_takes_the_slow_way(model):
    rulings = [{name: reading} for name, it in model.parameters().items() for reading in list(it.readings)[1:]]
    for ruling in [{}, *rulings]:
        assert slow_lines(model.replace(ruling)) == []


def variants(model):
    for name, parameter in model.parameters().items():
        if parameter.kind in ("int", "float") and name not in ("offers", "cycles"):
            try:
                yield model.replace({name: parameter.usual[1] if parameter.usual else parameter.high})
            except sk.InputError:
                continue


@pytest.mark.parametrize("model", MODELS[:-1], ids=repr)
def test_points_play_the_same_side_by_side_as_alone(model):
    models, options = list(variants(model)), Options.of(method="simulate", trials=64, workers=1)
    alone = [mean for one in models for mean in summarise([one], options, percentiles=())["mean"]]
    assert summarise(models, options, percentiles=())["mean"].tolist() == alone
