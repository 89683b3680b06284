import math

import numpy as np
import pytest

import simkit as sk
from tests.analysis.models import Leap, Orchard
from tests.support import assert_within_error

BASE = sk.Takeover(lv=20, attacker_pool=7)


def test_a_paired_interval_is_narrower_than_an_unpaired_one():
    other = BASE.replace(attacker_clout=2)
    paired = sk.compare(BASE, other, method="simulate", trials=20_000).change
    apart = [sk.simulate(model, 20_000, seed).mean("taken") for seed, model in enumerate((BASE, other))]
    assert paired.high - paired.low < 0.5 * math.hypot(*(side.high - side.low for side in apart))
    assert_within_error(paired, sk.compare(BASE, other).change)


def test_durations_are_compared_for_each_outcome():
    table = sk.compare(BASE, {"ties": "defender"}).table.set_index(["measure", "given"])
    before, after = (sk.solve(model).given("not taken").mean("days") for model in (BASE, BASE.replace(ties="defender")))
    assert table.loc[("days", "not taken"), "mean"] == pytest.approx(after - before)


def test_the_flipped_trial_is_told_up_to_where_the_rulebooks_part():
    other = BASE.replace(ties="defender")
    flip = sk.compare(BASE, other, seed=5).flip
    before, after = (sk.narrate(model, seed=5, trial=flip.trial) for model in (BASE, other))
    assert before.measures["taken"] and not after.measures["taken"]
    first_tie = next(i for i, turn in enumerate(before.turns) if any(event.text == "a tie" for event in turn.events))
    assert flip.turn == first_tie
    assert "a tie" in flip.text and f"Round {first_tie + 1}" not in flip.text


def test_a_game_that_never_starts_is_told_too():
    assert "It ends at the start" in sk.compare(BASE, {"months_held": 4}).flip.text


def test_that_many_plays_show_the_change_four_times_in_five():
    plays = sk.compare(Leap(), {"bonus": 5}).plays
    random = np.random.default_rng(0)
    before, after = (random.binomial(plays, chance, 20_000) / plays for chance in (0.55, 0.7))
    error = np.sqrt((before * (1 - before) + after * (1 - after)) / plays)
    assert np.mean(after - before > 1.96 * error) == pytest.approx(0.8, abs=0.03)


def test_no_change_is_said_so():
    exact, played = (sk.compare(Leap(), {"hat_size": 9}, method=method) for method in ("exact", "simulate"))
    assert "leaves" in exact.verdict and "cannot be told apart" in played.verdict
    assert (played.plays, played.flip) == (math.inf, None)


def test_a_censored_measure_is_split_into_whether_and_when():
    table = sk.compare(Orchard(cap=40), {"cap": 20}).table
    assert list(table["measure"]) == ["trees", "first reached", "first"]
    assert table["after"][1] == 0 and math.isnan(table["mean"][2])


def test_a_house_rule_may_be_another_class():
    class Advantage(Leap):
        def turn(self, s, roll):
            s.cleared = np.maximum(roll("leap", "1d20"), roll("again", "1d20")) + self.bonus >= self.width

    assert sk.compare(Leap(), Advantage()).change == pytest.approx(1 - 0.45**2 - 0.55)
    with pytest.raises(sk.InputError, match="no measure in common"):
        sk.compare(Leap(), BASE)


def test_players_who_are_numbered_differently_are_not_compared():
    class Draw(Leap):
        first: str = "Ada"

        def measures(self):
            who = sk.Measure("Who", lambda s: int(s.cleared), names=(self.first, "Bo"), ordered=False)
            return super().measures() | {"who": who}

    assert list(sk.compare(Draw(), {"bonus": 5}).table["mean"]) == pytest.approx([0.15, -0.15, 0.15])
    assert list(sk.compare(Draw(), {"first": "Cy"}).table["measure"]) == ["cleared"]
    with pytest.raises(sk.InputError, match="different names in who"):
        sk.compare(Draw(), {"first": "Cy"}, "who")


def test_a_model_against_its_best_play_names_the_play():
    claim = sk.Claim(lv=8, clout=4, failed_roll="abandon")
    assert "playing well raises the chance" in sk.compare(claim, sk.best_play(claim).model).verdict
