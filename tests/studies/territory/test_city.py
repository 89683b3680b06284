"""The views of a City, and tuning its LVs."""

import pytest
from pytest import approx

import simkit as sk
from tests.games.territory.test_city import TOWN, by_hand

CITY = sk.City(TOWN, 2)


def test_holders():
    found = sk.views.city_holders(CITY, method="exact")
    assert list(found.grid.columns) == ["Owls", "Rats", "Wrens", "nobody"]
    assert found.grid.sum(axis=1).tolist() == approx([1, 1, 1])
    assert found.grid["Owls"].sum() == approx(by_hand(2)["territories.Owls"])
    assert found.table.query("month == 0 and mean > 0.5")["holder"].tolist() == ["Rats", "nobody", "nobody"]
    assert [row[0] for row in found.readable().rows] == ["Docks", "Hill", "Park"]


def test_changes():
    found = sk.views.city_changes(CITY, method="exact")
    assert found.table["mean"].sum() == approx(by_hand(2)["changes"])
    assert "most often Docks" in found.verdict and found.table["territory"][0] == "Docks"


def test_leaders():
    table = sk.views.city_leaders(CITY, method="exact").table
    assert table.query("measure == 'over half'")["mean"].sum() == approx(by_hand(2)["runaway"])


@pytest.mark.parametrize("view", ["city_holders", "city_changes", "city_leaders"])
@pytest.mark.parametrize("months", [0, 2])
def test_each_is_drawn(view, months, tmp_path):
    found = getattr(sk.views, view)(CITY.replace(months=months), trials=200, method="simulate", workers=1)
    assert found.save(tmp_path / "chart.png").stat().st_size
    assert f"After {months} months" in repr(found)


def test_tune_sets_an_lv_to_a_promise():
    grid = {"territories.Docks.lv": [5, 11, 16, 21]}
    tuned = sk.tune(CITY.replace({"territories.Docks.lv": 5}), grid, targets={"changes.Docks >= 1": ">=20%"}, workers=1)
    assert tuned.reachable and tuned.settings["territories.Docks.lv"] > 5
    assert sk.solve(tuned.model).mean("changes.Docks >= 1") >= 0.2


def test_holders_are_compared_by_the_chance_of_each():
    longer, options = CITY.replace(months=3), {"method": "simulate", "trials": 300, "workers": 1}
    everything = sk.compare(CITY, longer, **options)
    assert "holder.Docks" not in list(everything.table["measure"])
    docks = sk.compare(CITY, longer, "holder.Docks", **options)
    assert set(docks.table["measure"]) <= set(everything.table["measure"])
    assert [row[0] for row in docks.readable().rows] == [f"'Who holds Docks' is {name}" for name in CITY.holders]
    assert docks.table["after"].sum() == approx(1)
    assert abs(docks.change) == docks.table["mean"].abs().max()


def test_a_holder_has_no_mean():
    shown = str(sk.simulate(CITY, 300, workers=1))
    assert "'Who holds Docks' is Rats" in shown and "Who holds Docks  " not in shown
    swept = sk.views.lines(CITY, {"months": [1, 2]}, "holder.Docks", method="simulate", trials=300, workers=1)
    assert swept.table.groupby("months")["mean"].sum().tolist() == approx([1, 1])
    assert "the chance that 'Who holds Docks' is Owls" in swept.verdict
    with pytest.raises(sk.InputError, match="no mean.*'holder.Docks == 0' for Owls"):
        sk.sensitivity(CITY, "holder.Docks")
