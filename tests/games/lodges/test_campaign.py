"""Ranks, advances and builds."""

import tracemalloc
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simkit as sk
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.engine.slow_lines import slow_lines
from simkit.games.lodges.choices import STYLES
from simkit.games.lodges.edges import EDGES
from simkit.model import Roll, State
from tests.games.lodges.scripts import ends, modifiers, month, played


class Noting(Roll):
    def __init__(self):
        self.notes = []

    def note(self, text, *values):
        self.notes.append(text.format(*values))


def bought(**parameters):
    """What each further advance buys, up to the last that buys anything."""
    lodge, roll = sk.Lodge(**parameters), Noting()
    s = State(lodge.start())
    for _ in range(50):
        lodge.advance(s, roll)
    names = [note.partition(" buys ")[2].removeprefix("nothing") for note in roll.notes]
    return "|".join(names).rstrip("|").split("|")


def test_a_rank_needs_the_xp_and_threat_zero():
    assert ends([6], "rank xp threat advances stuck", xp=18, threat=2) == (0, 20, 1, 3, True)
    assert ends([6], "rank xp threat advances stuck", xp=18, threat=1) == (1, 20, 5, 4, False)
    assert ends([6], "rank xp threat", xp=17, threat=1) == (0, 19, 0)


def test_behind_the_gate_no_xp_is_earned_until_threat_is_zero():
    assert ends([5], "rank xp stuck_months", xp=20, threat=1) == (0, 20, 1)
    assert ends([6], "rank xp stuck_months", xp=20, threat=1) == (1, 22, 0)
    assert ends([0], "xp stuck", xp=20, threat=1) == (18, False)


def test_a_new_rank_resets_threat_and_raises_dod():
    story = played([6, 5], xp=19, threat=1, threat_reset=7, dod_step=3)
    assert (story.measures["threat"], modifiers(story)[::5]) == (7, [0, -3])
    assert (story.measures["months_to_seasoned"], story.measures["months_to_veteran"]) == (1, np.inf)


def test_xp_lost_and_regained_takes_back_nothing_and_pays_once():
    story = played([6, 0, 6, 0], xp=3)
    assert [(turn.state["xp"], turn.state["advances"]) for turn in story.turns] == [
        (3, 0),
        (5, 1),
        (3, 1),
        (5, 1),
        (3, 1),
    ]
    assert "Fighting (d8" in str(story).split("Month 3")[1]
    assert ends([0], "rank xp advances", rank=1) == (1, 18, 4)
    assert sk.Lodge(rank=1, xp=18).advances == 4


def test_advances_past_the_line_wait_for_the_rank():
    story = played([22, 6], xp=19, threat=2, reward="xp")
    assert [(turn.state["xp"], turn.state["advances"]) for turn in story.turns[1:]] == [(25, 3), (27, 5)]


def test_an_advance_that_waits_for_a_rank_outlasts_lost_xp():
    waited = played([22, 0, 0, 6, 6, 6, 6, 6], xp=19, threat=2, reward="xp").measures
    assert (waited["rank"], waited["xp"], waited["advances"]) == (1, 23, 5)
    assert ends([6], "rank xp advances", xp=20, highest_xp=25, threat=1) == (1, 22, 5)
    assert sk.Lodge(xp=3, highest_xp=11).advances == 2


def test_a_lodge_is_doomed_by_high_threat_below_legendary_or_by_its_fall():
    assert ends([0], "doomed", threat=17) == (False,)
    assert ends([0], "doomed overrun", threat=18) == (True, False)
    assert ends([0], "doomed", threat=8, doomed_at=10) == (True,)
    assert ends([0], "doomed", threat=30, rank=4) == (False,)
    assert ends([0], "doomed overrun", threat=8, rank=4, overrun_at=10) == (True, True)


def test_fame_helps_with_income_only_among_rippers():
    assert "from Edges" not in str(played([month(5, Income_help=1)], edges=["fame"], income_helpers=[6]))
    famous = played([month(5, Income_help=1)], edges=["fame"], income_helpers=[6], income_help="charisma")
    assert "+2 from Edges" in str(famous)


def test_legendary_has_no_gate_and_an_advance_each_ten_xp():
    assert ends([6], "xp advances", rank=4, xp=87, dod=0) == (89, 16)
    assert ends([6], "xp advances", rank=4, xp=88, dod=0) == (90, 17)
    assert ends([6], "rank xp threat stuck", rank=4, xp=120, threat=1, dod=0) == (4, 122, 0, False)


def test_xp_steps_are_parameters():
    assert ends([6], "rank advances", xp=7, threat=1, xp_per_rank=9, xp_per_advance=3) == (1, 3)


def test_the_default_build():
    ladder = bought()
    assert ladder[:7] == [
        "Fighting d8",
        "Armory",
        "Alchemist's Lab",
        "Fighting d10",
        "Armory",
        "Alchemist's Lab",
        "Church",
    ]
    steps = {number: name for number, name in enumerate(ladder, 1) if name[-1].isdigit()}
    assert list(steps) == [1, 4, 8, 13, 18, 20, 22, 24, 26]  # with Fighting at d12, an Armory comes first
    assert set(ladder) >= {edge.title for edge in EDGES.values()}
    assert len(EDGES) == 15


def test_starred_edges_stack_once_a_rank_and_others_come_once():
    numbers = [number for number, name in enumerate(bought(build=["library"]), 1) if name]
    assert numbers == [1, 4, 8, 12, 16]
    assert bought(build=["fame"]) == ["Fame"]


def test_prerequisites_are_bought_first():
    assert bought(build=["foundry", "training_room", "workshop"]) == ["Workshop", "Foundry", "", "Training Room"]


def test_what_was_bought_this_rank_is_not_bought_again():
    lodge = {"xp": 5, "fighting": 8, "build": ["fighting", "fame"]}
    assert bought(**lodge, bought_this_rank=["fighting"])[:3] == ["Fame", "", "Fighting d10"]


def test_advances_not_yet_spent_are_bought_at_the_start():
    assert "Fighting d12; Alchemist's Lab x2, Armory x2" in str(played([], rank="Veteran", advances=0))
    assert "advances=0" in sk.Lodge(rank=2).remarks()[0]


def test_a_function_can_be_the_build():
    def libraries(standing):
        return "Library" if "library" in standing.options else None

    assert bought(build=libraries) == bought(build=["library"])


def test_story_edges_show_in_the_results():
    lodge = {"xp": 3, "edges": ["church", "workshop"], "build": ["chapel"], "home_chance": 0.5}
    months = [month(total, PCs_at_home=home) for total, home in ((6, 1), (5, 1), (5, 0), (5, 1))]
    assert ends(months, "holy_water can_build can_forge", **lodge) == (2, True, False)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"build": ["chapel"]}, "Chapel needs the Church"),
        ({"build": ["reliquary"]}, "Reliquary needs the Church"),
        ({"edges": ["foundry"]}, "Foundry needs the Workshop"),
        ({"edges": ["Operating Theatre"]}, "needs the Medical Center"),
        ({"edges": ["training_room"]}, "needs a Seasoned lodge"),
        ({"edges": ["armory"] * 2}, "once per Rank"),
        ({"edges": ["fame"] * 2, "rank": 3}, "only once"),
        ({"build": ["fihgting"]}, "Did you mean 'fighting'"),
        ({"fighting": 7}, "4, 6, 8, 10 or 12"),
        ({"fighting_helpers": [6] * 500}, "limit"),
        ({"advances": 4}, "higher Rank"),
        ({"standstill_at": 7}, "out of order"),
        ({"hindrances": ["Debts"]}, "Debts: income -1"),
        ({"hindrances": ["Debts: incmoe -1"]}, "Did you mean 'income'"),
        ({"hindrances": ["Fame: income -1"]}, "Rename"),
        ({"income_to": "tech"}, "for income_to"),
        ({"edges": "Armory, Library"}, r"edges = \['Armory', 'Library'\]"),
        ({"income_to": {"fighting": 1}}, "needs a list"),
        ({"rank": "Seasond"}, "Did you mean 'Seasoned'"),
    ],
)
def test_an_illegal_lodge_is_refused(parameters, message):
    with pytest.raises(sk.InputError, match=message):
        sk.Lodge(**parameters)


def test_a_lone_name_may_hold_a_comma():
    lodge = sk.Lodge(edges="Library, Specialized", hindrances="Debts, old: income -1")
    assert lodge.edges == ("specialized_library",) and lodge.hindrances[0].name == "Debts, old"


def test_styles_are_presets_that_can_be_overridden():
    results = {style: sk.simulate(sk.Lodge(12, style=style), trials=2000) for style in STYLES}
    for measure, style in {"xp": "fighters", "tech": "researchers", "treasury": "hoarders"}.items():
        assert all(results[style].mean(measure).low > r.mean(measure).high for s, r in results.items() if s != style)
    assert sk.Lodge(style="hoarders", reward="xp").reward == "xp"


@settings(max_examples=10)
@given(st.sampled_from(list(STYLES)), st.integers(0, 90), st.integers(0, 6), st.integers(0, 2), st.integers(0, 99))
def test_invariants(style, xp, threat, expenses, seed):
    lodge = sk.Lodge(15, style=style, xp=xp, rank=min(4, xp // 20), advances=0, threat=threat, expenses=expenses)
    end = {n: v[0] for n, v in each_trial(Program(lodge), seed, range(200), list(lodge.measures())).items()}
    assert all((values >= 0).all() for values in end.values())
    assert (sum(end[n] for n in ("disasters", "poor_months", "standstills", "successes", "triumphs")) == 15).all()
    assert (end["advances"] >= 4 * end["rank"]).all()
    assert ((end["advances"] < 4 * end["rank"] + 4) | end["legendary"]).all()
    assert ((end["months_to_veteran"] <= 15) == (end["rank"] >= 2)).all()
    assert (end["months_to_seasoned"] <= end["months_to_veteran"]).all()


@pytest.mark.parametrize("parameters", [{}, {"style": "balanced", "fighting_helpers": [8], "home_chance": 0.5}])
def test_a_narrated_campaign_is_that_trial_of_the_batch(parameters):
    lodge = sk.Lodge(8, xp=12, dod=-3, threat=3, **parameters)
    batch = each_trial(Program(lodge), 0, range(3), list(lodge.measures()))
    for trial in range(3):
        story = sk.narrate(lodge, trial=trial)
        assert story.measures == {name: values[0, trial] for name, values in batch.items()}
        assert str(story).count("card:") == 40
        assert "advance 3 buys" in str(story)


@pytest.mark.parametrize(("choice", "message"), [("foundry", "'foundry' for advance 1"), ("fighting", "for advance 2")])
def test_a_build_function_must_choose_what_is_legal(choice, message):
    with pytest.raises(sk.InputError, match=message):
        sk.solve(sk.Lodge(1, xp=10, advances=0, build=lambda standing: choice))


def test_the_players_can_decide_otherwise():
    choices = {"Income to treasury": [2], "Research to projects": [2], "Research to tech": [0], "advance": ["fame"]}
    choices |= {"Research to uncommon": [1], "rewards to threat": [0], "rewards to treasury": [1]}
    story = played([month(10, income=3, research=3) | choices], xp=3)
    assert [story.measures[name] for name in ("treasury", "tech.uncommon", "threat", "xp")] == [4, 1, 4, 5]
    assert modifiers(story) == [2] * 5 and "advance 1 buys Fame" in str(story)


@pytest.mark.parametrize(
    "parameters",
    [
        {"research_to": lambda books: {"tech": books.points * (books.threat <= 2)}, "reward": "xp"},
        {"style": "balanced", "research_helpers": [6], "home_chance": 0.5, "wages": 1, "hindrances": "D: income -1"},
        *(
            {name: reading}
            for name, ruling in sk.Lodge().parameters().items()
            if ruling.is_ruling
            for reading in list(ruling.readings)[1:2]
        ),
    ],
    ids=lambda parameters: next(iter(parameters)),
)
def test_no_ruling_takes_the_slow_way(parameters):
    assert slow_lines(sk.Lodge(2, xp=3, **parameters)) == []


@pytest.mark.parametrize(
    "grid",
    [
        {"threat": [1, 5], "dod": [0, 1], "xp_per_rank": [4, 20], "armory_points": [1, 3]},
        {"club_penalty": [0, 2], "joker_bonus": [0, 2]},
        {"xp": [0, 9, 19], "fighting": [6, 12]},
    ],
    ids=lambda grid: next(iter(grid)),
)
def test_a_sweep_of_numbers_is_one_batch(grid):
    lodge = sk.Lodge(3, xp=3, advances=0, edges=["armory"])
    points = [lodge.replace(dict(zip(grid, values, strict=True))) for values in product(*grid.values())]
    program = Program(points)
    batch = each_trial(program, 0, range(40), ["xp"])["xp"]
    assert not program._alone
    for point in (0, -1):
        assert batch[point].tolist() == each_trial(Program(points[point]), 0, range(40), ["xp"])["xp"][0].tolist()


def test_a_sweep_gives_each_point_its_own_trials():
    lodge = sk.Lodge(12)
    for grid in ({"threat": range(1, 6), "dod_step": [1, 2]}, {"xp": range(0, 20, 2)}, {"poor_xp": range(-4, 5)}):
        row = sk.sweep(lodge, grid, "simulate", measures="xp", trials=300).iloc[-1]
        alone = sk.simulate(lodge.replace({name: int(row[name]) for name in grid}), trials=300)
        assert row["mean"] == pytest.approx(alone.mean("xp"))


def test_curves_take_no_memory_by_trial_and_month():
    lodge, trials = sk.Lodge(600, dod_step=0, build=[]), 8000
    result = sk.simulate(lodge, trials=trials, workers=1)
    sk.simulate(lodge.replace(months=1), trials=10).curve("threat")  # loads pandas
    tracemalloc.start()
    curve = result.curve("threat")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(curve) == 601
    assert peak < 600 * trials * 2  # what the trials' Threats alone would take
