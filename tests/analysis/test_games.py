"""Every analysis on every game, with its chart and its page."""

import pytest

import simkit as sk
from simkit import charts

CASES = [
    (sk.Tenure(months=6), "held", "attacker_pool", 8),
    (sk.War(rounds=6), "wins.Bandits", "factions.Bandits.strength", 6),
    (sk.Requisition(), "obtained", "modifier", 10),
    (sk.Lodge(months=9), "months_to_seasoned", "threat", 3),  # by month 14 nearly every lodge is there
]


@pytest.mark.parametrize(("model", "measure", "name", "value"), CASES, ids=lambda case: type(case).__name__)
def test_each_analysis_answers(model, measure, name, value):
    options = {"trials": 400, "workers": 1, "progress": False}
    findings = [
        sk.tune(model, name, [value, model.setting(name)], measure, "50%", **options),
        sk.compare(model, {name: value}, **options),
        sk.sensitivity(model, measure, name, **options),
        sk.audit(model, measure, name, **options),
        *([] if isinstance(model, sk.Lodge) else [sk.rulings(model, measure, **options)]),
    ]
    for finding in findings:
        assert isinstance(finding, sk.Finding) and finding.verdict in " ".join(repr(finding).split())
        assert {"mean", "low", "high"} <= set(finding.table)
    assert findings[2].worth[name] != 0


def test_each_analysis_draws():
    model = sk.Takeover(lv=20)
    for finding in (
        sk.tune(model, ["bank", "attacker_pool"], target=0.6),
        sk.compare(model, {"months_held": 4}, ["taken", "days"]),
        sk.rulings(model),
        sk.sensitivity(model, parameters=["lv", "attacker_pool"]),
        sk.sensitivity(model, ranges={"lv": [5, 20], "attacker_pool": [5, 7]}, samples=16),
        sk.audit(model, parameters=["lv", "defended"]),
    ):
        assert b"<path" in charts.image(finding.draw, "svg")
