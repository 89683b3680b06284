import math
import re
from functools import partial

import numpy as np
import pytest
from matplotlib.figure import Figure

import simkit as sk
from simkit import registry
from simkit.batch import display
from simkit.batch.bins import binned
from simkit.batch.outcomes import endings
from tests.toys import Race, race_by_hand


class Waiting(sk.Model):
    sides: int = 100

    def start(self):
        return {"seen": False}

    def turn(self, s, roll):
        s.seen = roll("look", sk.dice.d(self.sides)) == 1

    def done(self, s):
        return s.seen

    def turn_cap(self):
        return 50

    def measures(self):
        return {
            "seen": sk.Measure("<b>$x$</b> is seen"),
            "turns": sk.Measure("Turns", unit="turns", duration=True),
            "share": sk.Measure("A fraction", lambda s: s.turns / 7),
            "when": sk.Measure("Seen at", lambda s: np.where(s.seen, s.turns, sk.NEVER), censored=True),
        }


def row(text, start):
    return re.split(r" {2,}", next(line for line in text.splitlines() if line.startswith(f"  {start}")).strip())


def test_a_takeover_gives_the_chance_and_durations_of_each_winner_a_histogram_and_the_rulings():
    result = sk.run(sk.Takeover(lv=20, months_held=2, ties="defender"))
    text = str(result)
    for words, condition in (("The attacker takes", "taken"), ("The defender holds", "not taken")):
        days = [str(result.given(condition).quantile("days", share)) for share in (0.5, 0.9)]
        assert row(text, words)[1:4] == [f"{result.mean(condition).value:.1%}", *days]
    assert "(exact)" in text and "####" in text and "ties=defender " in text and "bank=literal" in text


def test_a_sampled_answer_says_so_and_gives_intervals():
    result = sk.simulate(sk.Takeover(), trials=2000, seed=4)
    assert "sampled from 2,000 trials with seed 4" in str(result)
    assert f"({result.mean('taken').low:.1%} to {result.mean('taken').high:.1%})" in str(result)


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_a_bank_that_has_already_won_is_the_verdict(method):
    verdict = str(sk.run(sk.Takeover(lv=20, months_held=4), method=method, trials=100)).split("\n\n")[1]
    assert "bank has already won" in verdict and " 0%" not in verdict


def test_unfinished_games_count_under_the_outcome_they_stood_at():
    text = str(sk.solve(Waiting()))
    assert f"Unfinished: {0.99**50:.1%} of games were still going after 50 turns" in text
    words = endings(sk.solve(Waiting()))[1].words
    assert words.endswith("(or unfinished)") and row(text, words)[1:] == [f"{0.99**50:.1%}", "50", "50"]
    assert f"never in {0.99**50:.1%}" in text


def test_a_sweep_counts_unfinished_games_in_the_same_durations():
    found = sk.views.lines(Waiting(), {"sides": [50, 100]}, "turns")
    assert found.table.query("measure == 'turns if not seen'")["mean"].tolist() == [50, 50]
    assert "Unfinished" in " ".join(found.notes)


def test_an_impossible_condition_is_not_given_a_rate():
    text = str(sk.views.summary(sk.Takeover(), "days < 0"))
    assert "too rare" in text and "billion" not in text


def test_a_notebook_gets_the_same_words_as_text_with_one_picture():
    page = sk.solve(Waiting())._repr_html_()
    assert page.count("<img") == 1 and "<b>" not in page and "&lt;b&gt;" in page and "still going" in page


def test_a_condition_leads_the_verdict():
    assert "When the Cadre claims the territory, days" in str(sk.run(sk.Claim()).given("claimed"))


@pytest.mark.parametrize("name", registry.models())
def test_every_model_reads_well(name):
    result = sk.simulate(getattr(sk, name)(), trials=1000, workers=1)
    text = str(result)
    assert len(text.splitlines()) < 100 and not re.search(r"\b(nan|inf|None)\b|np\.", text)
    assert result.plot(ax=Figure().add_subplot()).patches


def test_an_exact_answer_leaves_costly_measures_until_all_is_asked_for(monkeypatch):
    class Longest(Race):
        def start(self):
            return super().start() | {"longest": 0}

        def move(self, s, roll):
            s.longest = max(s.longest, s.step)
            super().move(s, roll)

        def measures(self):
            return {"arrived": super().measures()["arrived"], "longest": sk.Measure("Longest step")}

    assert "There is more" not in str(sk.solve(Longest()))
    monkeypatch.setattr(display, "is_cheap_to_solve", partial(display.is_cheap_to_solve, work=1))
    result = sk.solve(Longest())
    assert "There is more" in str(result) and not result.is_counted("longest")
    assert "Longest step" in str(result.page())


def test_bins_by_outcome_hold_the_joint_chances():
    result, by_hand = sk.solve(Race()), race_by_hand()
    names, shares = binned(result, "turns", endings(result))
    for arrived, column in zip((True, False), shares, strict=True):
        for name, share in zip(names, column, strict=True):
            last = math.inf if name.endswith("+") else int(name)
            turns = [c for (a, t, *_), c in by_hand.items() if a == arrived and int(name.rstrip("+")) <= t <= last]
            assert share == pytest.approx(sum(turns), abs=1e-9)


@pytest.mark.parametrize("measure", ["turns", "share", "when", "0 - turns", "turns * 1000000", "seen"])
@pytest.mark.parametrize("sides", [1, 2, 7, 1000])
def test_bins_are_few_distinct_and_drop_nothing(measure, sides):
    names, (shares,) = binned(sk.solve(Waiting(sides)), measure, most=12)
    assert len(set(names)) == len(names) <= 15
    assert sum(shares) == pytest.approx(1)


def test_a_verdict_tells_of_a_warning_only_when_it_is_likely():
    assert "The lodge is doomed over 9" in repr(sk.simulate(sk.Lodge(dod=7), 500)).split("\n\n")[1]
    assert "doomed" not in repr(sk.simulate(sk.Lodge(), 500)).split("\n\n")[1]
