import pytest

import simkit as sk
from simkit import registry
from simkit.views.explorer.groups import arranged
from simkit.views.explorer.values import adjustable, in_force, read, stops, written
from tests.support import ROOT
from tests.views.explorer.games import has_chart, said, type_in

each_model = pytest.mark.parametrize("kind", registry.models().values(), ids=registry.models())


def explore(model, *names):
    return sk.explore(model, names or None, trials=100, workers=1)


def assert_shows_what_is_played(explorer):
    for name, control in explorer.controls.items():
        value = explorer.model.setting(name)
        assert (control.value, control.box.value) == (value, written(value)), name
        if control.parameter.choices:
            assert control.picker.label == written(value), name


@each_model
def test_every_model_follows_its_first_control(kind):
    explorer = explore(kind)
    before, control = explorer.model, next((c for c in explorer.controls.values() if c.parameter.kind == "int"), None)
    if control:
        control.picker.value += 1 if control.picker.value < control.picker.max else -1
    else:
        type_in(explorer, next(iter(explorer.controls)), "3d4")
    assert explorer.model != before and has_chart(explorer), said(explorer)


@each_model
def test_every_parameter_has_one_place_and_what_its_box_shows_can_be_typed_back(kind):
    model = kind()
    first, groups = arranged(model, known := adjustable(model), ())
    assert sorted(sum(groups.values(), first)) == sorted(known) and len(first) <= 10
    for name in known:
        meant, (value,) = read(model, name, written(in_force(model, name)))
        assert model.replace({meant: value}).setting(name) == model.setting(name), name


def test_values_that_follow_from_others_are_shown_until_they_are_set():
    explorer = explore(sk.Lodge(months=3))
    dod = explorer.controls["dod"]
    assert_shows_what_is_played(explorer)
    explorer.controls["rank"].picker.value = 2
    assert (dod.value, dod.picker.value) == (4, 4)
    explorer.controls["style"].picker.index = 1
    assert_shows_what_is_played(explorer)
    dod.picker.value = 0  # where it stood at first
    assert explorer.model.dod == 0
    dod.reset.click()
    assert explorer.model.dod == 4 and dod.reset.disabled
    explorer.restart.click()
    assert explorer.model == sk.Lodge(months=3)
    assert_shows_what_is_played(explorer)


def test_a_roster_moves_the_sliders():
    explorer, roster = explore(sk.Takeover()), str(ROOT / "examples/cadre.csv")
    assert_shows_what_is_played(explorer)
    type_in(explorer, "attacker_roster", roster)
    assert explorer.model == sk.Takeover(attacker_roster=roster) and explorer.model.attacker_clout > 0
    assert_shows_what_is_played(explorer)


@pytest.mark.parametrize(("text", "lv"), [("77", 77), (" lv=30 ", 30), ("lv+=2", 12), ("-=2", 8), ("", 20)])
def test_a_typed_number_is_applied(text, lv):
    explorer = explore(sk.Takeover(lv=10), "lv")
    type_in(explorer, "lv", text)
    assert explorer.model.lv == lv and explorer.controls["lv"].box.value == str(lv)


@pytest.mark.parametrize(
    ("text", "cause"), [("5000", "out of range"), ("<b>", "not '<b>'"), ("2.5", "whole number"), ("5-9", "lv=5..9")]
)
def test_a_refused_value_is_told_and_clears_the_chart_until_the_next_change(text, cause):
    explorer = explore(sk.Takeover(), "lv", "months_held")
    type_in(explorer, "lv", text)
    assert cause in said(explorer) and "<b>" not in explorer.words.value and not has_chart(explorer)
    assert explorer.controls["lv"].box.value == text
    explorer.controls["months_held"].value = 1
    assert explorer.model == sk.Takeover(months_held=1) and has_chart(explorer)
    assert_shows_what_is_played(explorer)


def test_values_that_only_work_together_can_be_typed_in_turn():
    explorer = explore(sk.War(rounds=2))
    type_in(explorer, "bond_bands", "4,9")
    assert not has_chart(explorer)
    type_in(explorer, "bond_modifiers", "-1,0,1")
    assert explorer.model == sk.War(rounds=2, bond_bands=[4, 9], bond_modifiers=[-1, 0, 1])


@pytest.mark.parametrize("text", ["8,6", "8, 6", "[8,6]", "fighting_helpers=[8,6]"])
def test_a_list_is_taken_however_it_is_hinted(text):
    assert read(sk.Lodge(), "fighting_helpers", text) == ("fighting_helpers", [[8, 6]])


def test_lists_of_words_can_be_typed():
    explorer = explore(sk.Lodge(months=2))
    type_in(explorer, "income_to", "fighting,research")
    type_in(explorer, "hindrances", '"Debts: income -1"')
    assert explorer.model == sk.Lodge(months=2, income_to=["fighting", "research"], hindrances=["Debts: income -1"])
    assert "income_to=[fighting,research]" in explorer.copied("command")
    for name in ("income_to", "hindrances"):
        type_in(explorer, name, explorer.controls[name].box.value + " ")
        assert has_chart(explorer), said(explorer)


def test_a_war_leads_with_its_strengths_and_another_map_rebuilds_the_controls():
    explorer = explore(sk.War(rounds=5))
    assert explorer.controls.first[:3] == ["map", "rounds", "factions.Bandits.strength"]
    explorer.controls["factions.Bandits.strength"].value = 4
    type_in(explorer, "map", "hex")
    assert explorer.model == sk.War("hex", 5) and "factions.Bandits.strength=4" in said(explorer)
    assert "factions.Highlanders.strength" in explorer.controls.first
    assert not [name for name in explorer.controls if "Bandits" in name]
    explorer.controls.search.value = "marchers STRENGTH"
    assert explorer.controls.found()[0] == "factions.Marchers.strength"


def test_a_subclass_leads_with_what_it_adds():
    class Bribed(sk.Takeover):
        bribe: int = sk.param(1, "Successes bought", 0, 3)

    first, groups = arranged(Bribed(), adjustable(Bribed()), ["ties"])
    assert first == ["bribe", "lv", "attacker_pool", "defender_pool", "months_held", "ties"]
    assert "attacker_clout" in groups["Attacker"] and "bank" in groups["Rulings: gaps in the text"]


def test_only_the_named_parameters_get_controls():
    assert list(explore(sk.Claim(), "pool", "lv").controls) == ["pool", "lv"]
    with pytest.raises(sk.InputError, match="Did you mean 'lv'"):
        explore(sk.Claim(), "lvl")


@pytest.mark.parametrize(
    ("parameter", "value", "offered"),
    [
        (sk.param(0, "", 0, 1200, usual=(0, 12)).declared("x", int), 14, list(range(15))),
        (sk.param(5, "", 1, 100).declared("x", int), 7, [1, 5, 7, *range(10, 101, 5)]),
        (sk.param(0.5, "", 0, 1).declared("x", float), 0.5, [step / 20 for step in range(21)]),
        (sk.param(-3, "", high=-1).declared("x", int), -3, list(range(-11, 0))),
    ],
)
def test_a_short_range_is_whole_and_a_long_one_takes_round_steps(parameter, value, offered):
    assert stops(parameter, value, 41) == offered
