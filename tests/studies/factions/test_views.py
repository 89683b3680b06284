import pytest

import simkit as sk
from simkit import charts
from simkit.studies import factions

WAR = sk.War(rounds=8)
QUICK = {"trials": 2000, "workers": 1, "progress": False}
ODD = sk.Map(
    {"$x$": {"strength": 3, "bonds": {"<script>": 3}}, "<script>": {"strength": 2}},
    {"_a|b": {"owner": "$x$", "resources": 3, "links": ["=1+1"]}, "=1+1": {"owner": "<script>", "resources": 2}}
    | {"island": {"resources": 1}},
)


@pytest.mark.parametrize("name", factions.__all__)
def test_each_view_draws_names_as_text_and_refuses_another_game(name):
    view = getattr(factions, name)
    finding = view(sk.War(ODD, 3), trials=100, progress=False)
    table = finding.table
    assert (table["low"] <= table["mean"] + 1e-12).all() and (table["mean"] <= table["high"] + 1e-12).all()
    assert f"the map {ODD}" in finding.verdict
    assert finding.verdict.endswith(".") and b"<script>" not in charts.image(finding.draw, "svg")
    with pytest.raises(sk.InputError, match="needs a"):
        view(sk.Pool())


def test_the_clash_grid_holds_the_exact_odds():
    finding = factions.strength_grid(sk.Clash(), [6, 7])
    cells = finding.table.set_index(["attacker", "defender", "measure"])["mean"]
    assert cells[7, 6, "won"] == pytest.approx(0.525) and cells[7, 6, "attacker_routed"] == pytest.approx(0.195)
    assert "At 7 against 6 it is 52.5%, and the attacker is routed 19.5%" in finding.verdict


def test_curves_start_at_the_map_and_end_at_the_result():
    result = sk.simulate(WAR, **QUICK)
    strength = factions.strength_by_round(WAR, **QUICK).table.set_index(["faction", "round"])["mean"]
    assert (strength["Bandits", 0], strength["Bandits", 8]) == (8, pytest.approx(result.mean("strength.Bandits")))
    survival = factions.faction_survival(WAR, **QUICK)
    assert survival.table.groupby("faction")["mean"].is_monotonic_decreasing.all()
    assert "Least likely: Skull Clan" in survival.verdict
    events = factions.off_screen(WAR, 3, **QUICK)
    assert f"a faction is routed {result.mean('first_rout <= 3')}" in events.verdict


def test_the_map_of_odds_adds_up_to_the_nodes_held():
    war = sk.War("hex", 6, fled="neutral")
    finding = factions.map_odds(war, **QUICK)
    assert finding.table.groupby("node")["mean"].sum().tolist() == pytest.approx([1] * 26)
    held = finding.table.groupby("ends")["mean"].sum()
    assert held["Marchers"] == pytest.approx(sk.simulate(war, **QUICK).mean("nodes.Marchers"))
    assert b"F5" in charts.image(finding.draw, "svg")
    with pytest.raises(sk.InputError, match="needs nodes"):
        factions.map_odds(sk.War("duel"))


def test_the_timeline_is_the_narrated_war():
    story, table = sk.narrate(WAR, 4, 9), factions.war_timeline(WAR, 9, seed=4).table
    for row in table[table["round"] == len(story.turns) - 1].itertuples():
        assert row.mean == story.measures[f"strength.{row.faction}"]
        assert len(row.holds.replace(",", "").split()) == story.measures[f"nodes.{row.faction}"]


def test_fairness_is_judged_from_the_figures():
    assert "not even. Likeliest to win: Bandits" in factions.map_fairness(WAR, **QUICK).verdict
    equals = sk.War("duel", 5, equal="attack", factions={"Guild": {"strength": 6}})
    assert (
        "factions.Guild.strength=6), within 5 rounds, the chances of winning are even"
        in factions.map_fairness(equals, method="exact").verdict
    )
    assert "no faction wins" in factions.map_fairness(equals.replace(equal="standoff"), method="exact").verdict
    assert "cannot be told apart" in factions.map_fairness(equals, method="simulate", **QUICK).verdict


def test_a_wall_helps_only_where_there_is_fighting():
    assert (
        " moves the chance that the survivors include Spear Clan: +"
        in factions.wall_worth(WAR, "gallery", [9], **QUICK).verdict
    )
    assert "cannot be seen to move" in factions.wall_worth(WAR.replace(rounds=1), "Camp", [9], **QUICK).verdict


def test_optional_rules_leave_out_those_in_force():
    assert "falls most with" in (finding := factions.optional_rules(WAR.replace(stances=True), **QUICK)).verdict
    assert "fled=neutral" in finding.notes[0] and "stances=true" not in set(finding.table["rule"])
    origins = finding.table.set_index("rule")["origin"]
    assert (origins["fled=neutral"], origins["loss=capped"]) == ("text", "ours")
    assert " points (" in finding.readable().records()[0]["change"]
