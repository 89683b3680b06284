import pytest

import simkit as sk
from simkit import charts
from simkit.studies import lodges

SHORT = sk.Lodge(months=14)


def test_curves_end_at_the_exact_answers_and_count_those_who_never_arrive():
    exact = sk.solve(SHORT)

    def last(view, column, value):
        table = view(SHORT, method="exact").table
        return table[table[column] == value]["mean"].iloc[-1]

    assert last(lodges.lodge_ranks, "rank", "Seasoned") == pytest.approx(exact.mean("rank == 1"))
    assert last(lodges.months_to_ranks, "rank", "Seasoned") == pytest.approx(exact.mean("rank < 1"))
    assert last(lodges.lodge_gate, "waiting for", "any Rank") == pytest.approx(exact.mean("stuck"))
    verdict = lodges.months_to_ranks(SHORT, method="exact").verdict
    assert f"Seasoned by month {exact.quantile('months_to_seasoned', 0.5):.0f}," in verdict
    assert "Heroic only after month 14, if ever" in verdict


@pytest.mark.parametrize("name", ["lodge_ranks", "lodge_progress", "months_to_ranks", "lodge_gate", "fan"])
def test_a_verdict_says_when_the_lodge_is_doomed(name):
    view = getattr(sk.views, name)
    assert "doomed" in view(SHORT.replace(dod=7), trials=200, method="simulate").verdict
    assert "doomed" in view(sk.Lodge(months=2, dod=7, threat=25), method="exact").verdict
    assert "doomed" not in view(SHORT, trials=200, method="simulate").verdict


def test_a_sweep_says_where_the_lodge_is_doomed():
    assert "doomed" in sk.views.overview(SHORT, {"dod": [0, 7]}, trials=200, method="simulate").verdict


def test_the_five_outcomes_add_up_and_worsen_with_dod():
    table = lodges.month_outcomes(SHORT, fighting=[6, 8], dod=[0, 2]).table
    assert table.groupby(["fighting", "dod"])["mean"].sum().tolist() == pytest.approx([1] * 4)
    disasters = table[table["outcome"] == "disaster"].set_index(["fighting", "dod"])["mean"]
    assert disasters[8, 0] < disasters[6, 0] < disasters[6, 2]


def test_the_wall_moves_with_the_rules():
    assert "hits the wall at Legendary" in lodges.lodge_wall(SHORT, dod_step=[2]).verdict
    assert "meets no wall" in lodges.lodge_wall(SHORT.replace(dod_step=0, build=[]), dod_step=[0]).verdict
    unbuilt = lodges.lodge_wall(SHORT.replace(build=[]), dod_step=[2]).verdict
    assert "at Seasoned, DOD 2" in unbuilt
    assert "no later advance of its build is seen to turn it" in unbuilt


def test_the_wall_is_where_its_table_first_turns():
    finding = lodges.lodge_wall(SHORT.replace(dod_step=3), dod_step=[2])
    stages = finding.table[finding.table["dod_step"] == 3]
    assert stages[stages["mean"] > 0]["rank"].iloc[0] == "Veteran"
    assert "hits the wall at Veteran, DOD 6" in finding.verdict and "from Heroic, DOD 9, it is not" in finding.verdict
    assert finding.verdict.endswith("With a step of 2 it is at Legendary.")


def test_the_end_of_the_dods_tried_is_not_given_as_a_threshold():
    verdict = lodges.month_outcomes(SHORT, fighting=[4, 12], dod=[0, 1, 2]).verdict
    assert verdict.endswith("d4 up to DOD 0 and d12 at every DOD tried (0 to 2).")


def test_recovery_is_the_chance_of_the_next_rank():
    table = lodges.lodge_recovery(SHORT, threat=[8], within=10, method="exact").table
    veteran = sk.Lodge(10, threat=8, rank=2, advances=0, treasury=1)
    assert table.set_index("rank")["mean"]["Veteran"] == pytest.approx(sk.solve(veteran).mean("heroic"))


def test_help_and_advances_are_valued_alike():
    worth = lodges.help_or_advance(SHORT, dice=[8]).table.set_index("gain")["mean"]

    def threat(**parameters):
        return sk.solve(sk.Lodge(1, threat=99, treasury=1, **parameters)).mean("threat")

    assert worth["d8 PC helps Fighting"] == pytest.approx(threat() - threat(fighting_helpers=[8]))
    assert worth["an Armory"] == pytest.approx(threat() - threat(edges=["armory"]))


def test_research_costs_rank():
    table = lodges.research_cost(SHORT, trials=3000).table.set_index("to projects")
    assert table["lost_low"]["all Research"] > table["lost_high"]["every even point"] > 0
    assert table["projects"].is_monotonic_increasing


ALTERNATIVES = {
    "fight": {"income_to": "fighting"},
    "study the Cabal": {"research_to": "fighting"},
    "loot": {"reward": "treasury"},
    "chapel first": {"build": ["fighting", "armory", "chapel", "church"]},
}


def test_the_search_finds_the_best_of_all_combinations_and_plugs_back_in():
    lodge = sk.Lodge(months=2, income_to="treasury", research_to="tech")
    found = lodges.lodge_builds(lodge, "xp", alternatives=ALTERNATIVES, method="exact")
    every = sk.sweep(
        lodge,
        {"income_to": ["treasury", "fighting"], "research_to": ["tech", "fighting"], "reward": ["auto", "treasury"]},
        "exact",
        measures="xp",
    )
    assert sk.solve(lodge.replace(found.settings)).mean("xp") == pytest.approx(every["mean"].max())
    assert lodge.replace(found.choices["as given"]) == lodge


def test_choices_that_change_no_roll_share_first_place():
    found = lodges.lodge_builds(sk.Lodge(months=8), "threat", alternatives=ALTERNATIVES, trials=3000)
    places = found.table.set_index("choice")["place"]
    assert (places["chapel first"], places["loot"]) == (1, 3)
    assert "lowest threat" in found.verdict
    assert "cannot be told apart" in found.verdict
    assert any(note.startswith("Story Edges") and "Chapel" in note for note in found.notes)


def test_bad_requests_are_explained():
    with pytest.raises(sk.InputError, match="months_to_veteran <= 7"):
        lodges.lodge_builds(SHORT, "months_to_veteran", alternatives=ALTERNATIVES, trials=50)
    with pytest.raises(sk.InputError, match="one measure at a time"):
        lodges.lodge_builds(SHORT, ["rank", "xp"])
    with pytest.raises(sk.InputError, match="needs a Lodge"):
        lodges.lodge_wall(sk.Trait())
    with pytest.raises(sk.InputError, match="Legendary lodge has none"):
        lodges.lodge_gate(sk.Lodge(rank=4))


SMALL = {"month_outcomes": {"fighting": [6], "dod": [0]}, "lodge_builds": {"alternatives": ALTERNATIVES}}


@pytest.mark.parametrize("name", lodges.__all__)
def test_every_view_draws(name):
    found = getattr(lodges, name)(sk.Lodge(months=4), trials=200, **SMALL.get(name, {}))
    assert {"mean", "low", "high"} <= set(found.table)
    assert (found.table["low"] <= found.table["high"]).all()
    assert b"<svg" in charts.image(found.draw, "svg")
