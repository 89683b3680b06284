from itertools import product

import pytest

import simkit as sk
from simkit import charts
from tests.analysis.models import Dials, Leap

PROMISES = [
    {"measure": "taken", "target": "33%..45%", "at": {"lv": [14, 24]}},
    {"measure": "taken", "target": ">=9%", "at": {"months_held": [6, 18]}},
]
DIALS = [*"abcdefg", "blessed"]


def test_promises_across_situations_agree_with_exhaustive_search():
    def keeps(model):
        fresh = [sk.solve(model.replace(lv=lv)).mean("taken") for lv in (14, 24)]
        return all(0.33 <= x <= 0.45 for x in fresh) and all(
            sk.solve(model.replace(months_held=months)).mean("taken") >= 0.09 for months in (6, 18)
        )

    grid = {"bank": ["literal", "capped"], "ties": ["none", "defender"], "lv_per_victory": [5, 11, 12, 13]}
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    found = sk.tune(sk.Takeover(), grid, targets=PROMISES)
    assert found.settings == next(each for each in settings if keeps(sk.Takeover(**each)))
    assert found.reachable and "the smallest edit" in found.verdict
    assert b"<path" in charts.image(found.draw, "svg")


def test_it_says_how_much_room_there_is():
    found = sk.tune(Leap(), "bonus", range(12), target="42%..58%", at={"width": [14, 15]})
    assert found.edit == {"bonus": 3}  # the chance is 5% for each of 21 + bonus - width
    assert "cleared at width=15 has 3 points to spare" in str(found)
    assert "bonus holds at 3 to 4; at 2, cleared at width=15 is 40.0%; at 5, cleared at width=14 is 60.0%" in str(found)


def test_rules_that_keep_their_promises_need_no_edit():
    found = sk.tune(Leap(), "bonus", target="50%..60%")
    assert found.edit == {} and found.verdict.startswith("No edit is needed")


@pytest.mark.parametrize("options", [{}, {"method": "simulate"}])
def test_a_target_may_bound_a_difference(options):
    worth = {"target": "9..11 points", "at": {"bonus": 3}, "minus": {"bonus": 2}}
    found = sk.tune(Leap(width=6), "sides", [6, 8, 10, 12, 20], targets=[worth], **options)
    assert found.value == 10 and found.reachable and found.achieved.low - 1e-9 <= 0.1 <= found.achieved.high + 1e-9


def test_it_names_only_the_promises_that_conflict_and_what_each_would_cost():
    targets = [
        {"target": ">=10%", "at": {"width": 13}},
        {"target": ">=60%", "at": {"width": 14}},
        {"target": "<=60%", "at": {"width": 10}},
    ]
    found = sk.tune(Leap(), "bonus", range(9), targets=targets)
    assert found.reachable is False and found.conflicts == [["cleared at width=14", "cleared at width=10"]]
    assert "bonus=1 gives up only cleared at width=14" in str(found)
    assert "bonus=5 gives up only cleared at width=10" in str(found)


def test_a_usual_range_that_ends_too_soon_is_doubled():
    found = sk.tune(Leap(), "bonus", target="90%..95%")
    assert found.value == 9 and "went on to bonus 0 to 14" in found.notes[0]
    assert sk.tune(Leap(), "bonus", range(8), target="90%..95%").reachable is False


@pytest.mark.parametrize("options", [{}, {"method": "simulate"}])
def test_a_space_of_millions_is_searched_and_the_claim_is_modest(options):
    targets = {"first": "50%..53%", "second": "28%..31%"}
    found = sk.tune(Dials(), DIALS, targets=targets, most_settings=200, workers=1, **options)
    first, second = found.model.scores()
    assert found.reachable and 50 <= first <= 53 and 28 <= second <= 31
    assert "g" not in found.edit and "the smallest" not in str(found) and "of 20,000,000 settings" in str(found)


def test_a_search_finds_an_edit_of_one_parameter_if_there_is_one():
    assert sk.tune(Dials(), DIALS, targets={"first": ">=20%"}, most_settings=300).edit == {"a": 7}


def test_a_search_that_fails_does_not_call_the_target_unreachable():
    found = sk.tune(Dials(), DIALS, targets={"first": ">=90%"}, most_settings=60)
    assert found.reachable is None and "not reached" in found.verdict and "unreachable" not in str(found)
    assert found.achieved > 0.6
