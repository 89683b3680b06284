import numpy as np
import pytest
from matplotlib.figure import Figure

import simkit as sk
from simkit import registry, views
from tests.toys import Race, race_by_hand


class Coin(sk.Model):
    """Its chance is known at every setting."""

    heads: float = sk.param(0.5, "Chance of heads", 0, 1)
    hump: int = sk.param(0, "Adds most at 2", 0, 4)
    idle: int = sk.param(1, "Changes the luck, not the odds", 1, 100)
    side: str = sk.ruling("Which side wins", {"heads": "heads", "tails": "tails", "also": "tails too"})

    def start(self):
        return {"won": False}

    def turn(self, s, roll):
        heads = roll(f"toss {self.idle}", sk.dice.chance(self.heads + self.hump * (4 - self.hump) / 10))
        s.won = heads == (self.side == "heads")

    def measures(self):
        return {"won": sk.Measure("The call wins")}


def drawn(finding):
    return finding.plot(Figure().add_subplot())


@pytest.mark.parametrize(
    ("sweep", "words"),
    [
        (
            {"heads": [0.9, 0.1, 0.4, 0.6]},
            "rises from 10.0% at heads 0.1 to 90.0% at heads 0.9, passing 50% between heads 0.4 and 0.6.",
        ),
        ({"hump": range(5)}, "going as high as 70.0% at hump 2."),
        ({"idle": [1, 2, 3]}, "is 30.0% at every idle tried (1 to 3)."),
        ({"side": ["heads", "tails", "also"]}, "to 70.0% at side=tails, which side=also may equal."),
        ({"hump": [0, 1], "idle": [1, 2]}, "it rises with hump and shows no change at any idle tried (1 and 2)."),
        ({"hump": [1]}, "is 60.0% at hump 1."),
    ],
)
def test_the_verdict_follows_the_figures(sweep, words):
    finding = views.overview(Coin(heads=0.3), sweep)
    assert finding.verdict.startswith("The chance that the call wins") and finding.verdict.endswith(words)
    assert drawn(finding).has_data()


def test_noise_is_not_a_trend():
    finding = views.lines(Coin(), {"idle": range(1, 41)}, method="simulate", trials=400)
    assert finding.table["mean"].nunique() > 10
    assert "told from noise" in finding.verdict


def test_a_plateau_and_the_models_remark_are_reported():
    finding = views.lines(sk.Takeover(lv=20), {"months_held": range(8)})
    assert "the same at each value tried from months held 4 on" in finding.verdict
    (note,) = finding.notes
    assert note.startswith("At months_held=4: The defender's bank has already won")


@pytest.mark.parametrize(("statistic", "share"), [("median", 0.5), ("P75", 0.75), (0.9, 0.9)])
def test_a_percentile_given_a_condition_is_the_results_own(statistic, share):
    table = views.bars(Race(), {"goal": [8, 20]}, "turns", "arrived", statistic, method="simulate", trials=300).table
    for goal, *figures in table[["goal", "mean", "low", "high"]].itertuples(index=False):
        expected = sk.simulate(Race(goal), trials=300).given("arrived").quantile("turns", share)
        assert figures == [expected.value, expected.low, expected.high]


def test_the_median_stands_in_for_an_endless_mean():
    table = views.overview(Race(), {"goal": [8, 12]}).table.set_index("measure")
    assert set(table.loc["arrival", "statistic"]) == {"median"} and np.isfinite(table["mean"]).all()


def test_a_point_where_the_condition_never_holds_is_noted():
    finding = views.lines(sk.Takeover(), {"months_held": [0, 1, 4]}, "days", "taken")
    assert finding.table["mean"].isna().tolist() == [False, False, True]
    assert "months_held=4" in finding.notes[0]


def test_a_sweep_splits_a_duration_by_outcome():
    model = sk.Takeover(attacker_pool=8)
    finding = views.lines(model, {"months_held": [0, 4, 5]}, "days")
    days = finding.table.set_index(["measure", "months_held"])["mean"]
    for outcome in ("taken", "not taken"):
        assert days[f"days if {outcome}", 0] == pytest.approx(sk.solve(model).given(outcome).mean("days"))
    assert np.isnan(days["days if taken", 4]) and days["days if not taken", 4] == 0
    assert finding.verdict.startswith("With attacker_pool=8, days when the attacker takes the territory")
    assert len(drawn(finding).lines) == 2
    assert sum("bank has already won" in note for note in finding.notes) == 1
    assert set(views.lines(model, {"months_held": [4, 5]}, "days").table["measure"]) == {"days if not taken"}


def test_a_flat_sweep_claims_only_the_values_tried():
    verdict = views.lines(sk.Takeover(), {"lv": range(16, 21)}).verdict
    assert verdict.endswith("at every LV tried (16 to 20).")


class Endless(sk.Model):
    """Half of its games are won at once, and the rest never end."""

    cap: int = sk.param(5, "Turns before a game is cut off", 1, 20)

    def start(self):
        return {"won": False, "tossed": False}

    def turn(self, s, roll):
        s.won = roll("toss", sk.dice.chance(0.5), when=~s.tossed)
        s.tossed = True

    def done(self, s):
        return s.won

    def turn_cap(self):
        return self.cap

    def measures(self):
        return {"won": sk.Measure("The game is won"), "turns": sk.Measure("Turns", unit="turns", duration=True)}


def test_a_sweeps_durations_count_unfinished_games_as_its_note_says():
    finding = views.lines(Endless(), {"cap": [5, 9]}, "turns")
    assert finding.table[finding.table["measure"] == "turns if not won"]["mean"].tolist() == [5, 9]
    assert any("50.0% of games were still going" in note for note in finding.notes)


def test_a_verdict_names_the_leading_parameters_that_were_set():
    assert views.durations(sk.War("hex", 3), trials=50).verdict.startswith("With map=hex rounds=3, ")


def test_swept_readings_are_explained_and_called_ours():
    assert (
        "side=also (our reading). Which side wins: tails too." in views.bars(Coin(), {"side": ["heads", "also"]}).notes
    )


def test_a_long_table_is_shown_as_a_grid():
    (table,), method = views.lines(Coin(), {"idle": range(1, 11), "heads": [0.2, 0.7]}).condensed()
    assert table.columns == ["idle", "0.2", "0.7"] and list(map(str, table.rows[9])) == [
        "10",
        "20.0%",
        "70.0%",
    ]
    assert table.caption == "In each cell: The call wins (chance). Across: heads."
    assert method == "These figures are exact."


def test_the_start_of_a_sampled_curve_is_not_in_doubt():
    table = views.fan(Race(), "square", method="simulate", trials=200).table
    assert (table["low"] < table["high"]).tolist()[:2] == [False, True]


def test_a_fan_is_labelled_in_the_games_words():
    assert drawn(views.fan(sk.Lodge(months=2), "xp")).get_ylabel() == "XP"


def test_axes_are_in_game_units():
    ax = drawn(views.heat_map(sk.Takeover(), {"lv": [5, 10], "attacker_pool": [4, 8]}))
    assert (ax.get_xlabel(), ax.get_ylabel(), len(ax.texts)) == ("LV", "Attacker pool (dice)", 4)


def test_measures_of_a_kind_share_a_chart_and_others_get_panels():
    assert len(drawn(views.lines(Race(), {"goal": [8, 12]}, ["arrived", "turns < 4"])).lines) == 2
    assert (
        sum(ax.has_data() for ax in drawn(views.lines(Race(), {"goal": [8, 12]}, ["arrived", "square"])).figure.axes)
        == 2
    )


@pytest.mark.parametrize("model", [None, Race()])
def test_plot_charts_a_sweeps_table(model):
    table = sk.sweep(Race(), {"goal": [8, 12, 16]})
    for measure, column, label in (("arrived", "mean", "Chance"), ("arrival", "p50", "median")):
        ax = sk.plot(table, measure, model, Figure().add_subplot())
        assert ax.lines[0].get_ydata().tolist() == table[table["measure"] == measure][column].tolist()
        assert ax.get_ylabel().endswith(label)


def test_durations_and_summary_split_by_outcome():
    arrives = sum(chance for (arrived, *_), chance in race_by_hand().items() if arrived)
    turns = sum(chance * t for (arrived, t, *_), chance in race_by_hand().items() if arrived) / arrives
    finding = views.durations(Race())
    assert finding.table.groupby("outcome", sort=False)["mean"].sum().tolist() == pytest.approx([arrives, 1 - arrives])
    assert f"The runner arrives {arrives:.1%} of the time" in finding.verdict
    table = views.summary(Race()).table.set_index(["measure", "games", "statistic"])["mean"]
    assert table["turns", "arrived", "mean"] == pytest.approx(turns)
    assert table["arrival", "all", "chance of never"] == pytest.approx(1 - arrives)


def test_distribution():
    table = views.distribution(sk.Pool(1)).table
    assert table[["successes", "mean"]].values.tolist()[:2] == [["0", pytest.approx(0.7)], ["1", pytest.approx(0.27)]]


def test_survival_keeps_those_that_never_arrive():
    finding = views.survival(Race())
    for time, waiting in finding.table[["time", "mean"]].itertuples(index=False):
        assert waiting == pytest.approx(sum(c for (a, t, *_), c in race_by_hand().items() if not a or t > time))
    assert "never in" in finding.verdict
    assert "not by month 8 in" in views.survival(sk.Lodge(months=8), trials=200, method="simulate").verdict


def test_survival_follows_a_yes_no_for_each_point():
    finding = views.survival(sk.Tenure(months=3, lv=40), "held", {"challenge_chance": [0, 0.5]})
    ends = finding.table.groupby("curve")["mean"].last().tolist()
    assert ends == pytest.approx([1, sk.solve(sk.Tenure(months=3, lv=40, challenge_chance=0.5)).mean("held")])
    assert len(drawn(finding).lines) == 2


def test_a_fan_is_the_results_curve_until_it_settles():
    finding, curve = views.fan(Race(), "square"), sk.solve(Race()).curve("square")
    assert finding.table["mean"].tolist() == pytest.approx(curve["mean"].tolist()[: len(finding.table)])
    assert finding.table["mean"].iloc[-1] == pytest.approx(curve["mean"].iloc[-1], rel=0.002)
    assert "rises from 0 at turn 0" in finding.verdict and drawn(finding).collections


def test_a_finding_shows_its_verdict_chart_and_table():
    finding = views.lines(Coin(), {"idle": range(1, 51)})
    assert str(finding).startswith(finding.verdict) and "26 of 50 rows" in str(finding)
    page = finding._repr_html_()
    assert page.index("<strong>") < page.index("<img") < page.index("<table>") and page.count("<img") == 1


def test_views_are_found_by_name():
    assert registry.view("Heat-Map") is views.heat_map
    assert registry.arguments(views.fan) == {"measure": False}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: registry.view("line"), "Did you mean 'lines'"),
        (lambda: views.lines(Race(), {}), "sweep is empty"),
        (lambda: views.lines(Race(), {"goal": [8]}, statistic="mode"), "Unknown statistic"),
        (lambda: views.lines(Race(), {"goal": [8]}, 5), "A measure is a name"),
        (lambda: views.fan(Race(), "arrival"), "survival view"),
        (lambda: views.fan(Race(), ["turns", "square"]), "one measure at a time"),
        (lambda: views.durations(Coin()), "has no duration"),
        (lambda: views.durations(Race(), outcome="square"), "not a yes or no"),
        (lambda: views.survival(Race(), sweep={"goal": range(1, 100)}), "Sweep fewer"),
        (lambda: sk.plot(sk.run(Coin())), "result.plot"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sk.InputError, match=message):
        call()
