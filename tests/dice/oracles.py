import pytest


def assert_same(die, chances, tolerance=1e-11):
    for value in {*die.values.tolist(), *chances}:
        assert die.chance(value) == pytest.approx(chances.get(value, 0), abs=tolerance), value


def from_icepool(die):
    return {value: float(die.probability(value)) for value in die.outcomes()}
