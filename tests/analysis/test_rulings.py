import pytest

import simkit as sk
from simkit.analysis.common.quantities import places_by_size
from tests.analysis.models import Leap

MODEL = sk.Takeover(lv=20, attacker_pool=8, months_held=1)


def test_every_other_reading_is_ranked_by_its_effect():
    found, base = sk.rulings(MODEL, "taken"), sk.solve(MODEL).mean("taken")
    declared = [parameter for parameter in MODEL.parameters().values() if parameter.is_ruling]
    assert len(found.table) == sum(len(parameter.readings) - 1 for parameter in declared)
    for row in found.table.itertuples():
        changed = sk.solve(MODEL.replace({row.ruling: row.reading})).mean("taken")
        assert row.mean == pytest.approx(changed - base, abs=1e-8)
    assert found.table["mean"].abs().is_monotonic_decreasing
    assert set(found.matter) == {"ties", "roll_limit", "bank"}


def test_sampling_names_no_idle_ruling():
    assert set(sk.rulings(MODEL, method="simulate", trials=5000).matter) == {"ties", "roll_limit", "bank"}


def test_changes_that_cannot_be_told_apart_share_a_place():
    changes = [sk.Estimate(value, value - 0.02, value + 0.02) for value in (0.3, -0.29, 0.1, 0.09)]
    assert places_by_size(changes) == [1, 1, 3, 3]


def test_a_model_without_rulings_says_so():
    found = sk.rulings(Leap())
    assert "no other readings" in found.verdict and found.table.empty
