import pytest

import simkit as sk
from simkit import views
from simkit.studies import towns

PARTY = sk.Realm(party=[32, 38, 47], party_ruled=[0, 0, 1], offers=1)
CASES = {
    "influence_by_capture": sk.Realm(new_character=True, offers=4),
    "towns_ruled": PARTY,
    "career_stalls": sk.Realm(party=2, offers=3, urban_share=0.5),
    "next_town": sk.Realm(party=2, offers=2, new_character=True),
    "town_sharing": PARTY,
    "payment_table": sk.Requisition(3, in_town=True),
    "scam_repairs": sk.Recapture(cycles=5),
    "farming": sk.Recapture(town="urban", cycles=10),
}


def texts(finding):
    return [text.get_text() for text in finding.plot().texts]


@pytest.mark.parametrize("name", towns.__all__)
def test_a_sampled_view_has_intervals_and_a_chart(name, tmp_path):
    finding = getattr(views, name)(CASES[name], method="simulate", trials=500, workers=1)
    table = finding.table
    assert ((table.low <= table["mean"]) & (table["mean"] <= table.high)).all()
    assert (table.low < table.high).any()
    assert finding.save(tmp_path / "chart.svg").stat().st_size > 5000


@pytest.mark.parametrize("name", CASES)
def test_a_view_refuses_another_games_model(name):
    with pytest.raises(sk.InputError, match=f"{name} needs a Re"):
        getattr(views, name)(sk.Acquisition())


def test_influence_by_capture_marks_the_cutoffs_in_force():
    finding = views.influence_by_capture(sk.Recapture(cycles=3))
    assert finding.table["mean"].tolist() == pytest.approx([30, 35.5, 41, 46.5])
    assert texts(finding) == ["associate cut-off, 40", "hex cut-off, 60", "urban cut-off, 80"]
    moved = views.influence_by_capture(sk.Realm(offers=2, hex_cutoff=40, urban_cutoff=500))
    assert texts(moved) == ["associate and hex cut-off, 40"]


def test_towns_ruled_gives_a_distribution_for_each_share():
    table = views.towns_ruled(sk.Realm(offers=2), [0, 1]).table
    assert table.ruled.tolist() == [1, 2, 1, 2]
    assert table["mean"].tolist() == pytest.approx([0.9, 0.1, 0.36, 0.64])


def test_the_stall_goes_away_with_the_town_limit():
    finding = views.career_stalls(sk.Realm(offers=30))
    assert finding.table["mean"].sum() == pytest.approx(1)
    assert "99.88% of careers have stalled" in finding.verdict
    assert "at Influence 40 to 49 with room for 2 towns" in finding.verdict
    assert " 0% of careers" in views.career_stalls(sk.Realm(offers=30, influence_per_bonus=1)).verdict


def test_the_next_town_goes_to_whoever_gains_nothing_as_an_associate():
    finding = views.next_town(PARTY)
    assert finding.verdict.startswith("Give the next town to member 3 (Influence 47, 1 town):")
    assert finding.table.behind.tolist() == pytest.approx([0, 1.1 / 3, 1.1 / 3])


def test_equal_members_are_not_ranked():
    assert "come to the same" in views.next_town(sk.Realm(party=2, offers=1)).verdict
    sampled = views.next_town(sk.Realm(party=[60, 60], offers=2), method="simulate", trials=500)
    assert "cannot be told apart" in sampled.verdict


def test_members_without_room_are_named():
    finding = views.next_town(sk.Realm(party=[20, 25], offers=1))
    assert "none has room" in finding.verdict
    assert finding.notes[1].startswith("Member 2 cannot take it.")
    with pytest.raises(sk.InputError, match="needs a party"):
        views.town_sharing(sk.Realm())


def test_the_payment_table():
    finding = views.payment_table(sk.Requisition(42, in_town=True, ruled=2))
    assert "roll for abundant to common goods and levy for average to unique goods" in finding.verdict
    table = finding.table
    best = {(row.influence, row.availability): row.best for row in table.itertuples()}
    assert [best[41, "rare"], best[42, "rare"], best[42, "common"]] == ["roll", "levy", "roll"]
    risks = table[table.chance_that == "a sacrifice loses a town"]
    assert risks["mean"].tolist() == pytest.approx([1, 0.8, 0.6, 0.4, 0.2, 0, 0, 0, 0, 0])


def test_outside_a_town_the_table_has_no_levy():
    finding = views.payment_table(sk.Requisition(), [40])
    assert finding.table.best.tolist() == ["roll"] * 3 + ["toss-up"] + ["sacrifice"] * 6 + [""]
    assert "A levy needs a town" in finding.notes[-1]


@pytest.mark.parametrize(
    ("values", "cost"), [({}, 6), ({"town": "urban"}, 11), ({"occupier_reward": 2}, 8), ({"loss_chance": 0.25}, 5)]
)
def test_the_smallest_cost_that_ends_the_scam_cancels_a_mean_capture(values, cost):
    assert f"ends it is loss_cost={cost}" in views.scam_repairs(sk.Recapture(**values)).verdict


def test_a_cost_is_called_the_smallest_only_if_those_below_it_are_ruled_out():
    verdict = views.scam_repairs(sk.Recapture(), [1, 10]).verdict
    assert "loss_cost=10 ends it, and a smaller cost may" in verdict and "smallest" not in verdict


def test_the_scams_verdict_names_its_town_and_agrees_with_its_table():
    finding = views.scam_repairs(sk.Recapture())
    first_loss = finding.table[finding.table["mean"] < 0].rule.iloc[0]
    assert finding.verdict.startswith("With a hex town, from Influence 30,")
    assert f"({first_loss} stops this scammer" in finding.verdict


def test_the_end_of_a_range_is_not_given_as_the_end_of_a_risk():
    model = sk.Requisition(42, in_town=True, ruled=2)
    assert "a sacrifice risks a town up to Influence 44, with" in views.payment_table(model).verdict
    assert (
        "a sacrifice risks a town at every Influence tried (41 to 43)"
        in views.payment_table(model, [41, 42, 43]).verdict
    )


def test_the_scams_verdict_follows_the_rules():
    assert "27.50 Influence more" in views.scam_repairs(sk.Recapture()).verdict
    assert "no loss_cost tried" in views.scam_repairs(sk.Recapture(), [1, 2]).verdict
    assert "does not pay" in views.scam_repairs(sk.Recapture(recapture_pays=False)).verdict


def test_the_peak_ruling_stops_only_a_careless_farmer():
    assert "cutoff=ceiling or cutoff_on=peak does not stop it" in (verdict := views.farming(sk.Recapture()).verdict)
    assert f"loss_cost=6 leaves {sk.solve(sk.Recapture(levy_to=48, loss_cost=6)).mean('running')} of farms" in verdict
    assert "; cutoff_on=peak or recapture_pays=false stops it" in views.farming(sk.Recapture(levy_to=58)).verdict
    assert "does not always last" in views.farming(sk.Recapture(loss_chance=0.1)).verdict
    assert "never starts" in views.farming(sk.Recapture(20)).verdict
    assert "yields nothing" in views.farming(sk.Recapture(recapture_pays=False)).verdict
