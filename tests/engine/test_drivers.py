import numpy as np
import pytest

import simkit as sk
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from tests.support import assert_within_error
from tests.toys import Brawl, Hand, Race, Rerolls, Stalemate, race_by_hand

TOYS = [Race(), Rerolls(), Stalemate(), Brawl(), Hand()]


def by_hand(read, among=lambda *ending: True):
    endings = {ending: chance for ending, chance in race_by_hand().items() if among(*ending)}
    return sum(read(*ending) * chance for ending, chance in endings.items()) / sum(endings.values())


@pytest.mark.parametrize(
    ("question", "read"),
    [
        ("arrived", lambda arrived, turns, square, sixes: arrived),
        ("turns", lambda arrived, turns, square, sixes: turns),
        ("sixes", lambda arrived, turns, square, sixes: sixes),
        ("sixes >= 1 and turns <= 3", lambda arrived, turns, square, sixes: sixes >= 1 and turns <= 3),
        ("arrival <= 4", lambda arrived, turns, square, sixes: arrived and turns <= 4),
    ],
)
def test_solving_and_simulating_match_plain_enumeration(question, read):
    solved, sampled = sk.solve(Race()), sk.simulate(Race(), 40_000)
    assert solved.mean(question) == pytest.approx(by_hand(read), abs=1e-12)
    assert_within_error(sampled.mean(question), by_hand(read))
    among_losers = by_hand(read, lambda arrived, *_: not arrived)
    assert solved.given("not arrived").mean(question) == pytest.approx(among_losers, abs=1e-12)
    assert_within_error(sampled.given("not arrived").mean(question), among_losers)


def test_a_curve_keeps_the_last_value_of_ended_trials():
    solved, sampled = sk.solve(Race()).curve("arrived"), sk.simulate(Race(), 20_000).curve("arrived")
    for turn in range(9):
        truth = by_hand(lambda arrived, turns, *_, turn=turn: arrived and turns <= turn)
        assert solved.loc[turn, "mean"] == pytest.approx(truth, abs=1e-12)
        assert_within_error(sk.Estimate(*sampled.loc[turn, ["mean", "low", "high"]]), truth)


def test_an_event_that_never_comes_is_infinite_not_dropped():
    result = sk.solve(Race())
    assert result.distribution("arrival")[np.inf] == pytest.approx(1 - result.mean("arrived"))
    assert result.quantile("arrival", 0.999) == np.inf > result.quantile("arrival", 0.5)


def test_fields_per_side_fractions_and_subsets():
    for result in (sk.solve(Brawl()), sk.simulate(Brawl(), 20_000)):
        assert_within_error(result.mean("first"), 4)
        assert_within_error(result.mean("hits"), 1)
        assert_within_error(result.mean("mood"), 0.5 * (2 / 3) ** 3)


def test_a_compound_die_is_its_procedure():
    solved = sk.solve(Hand(bonus=2))
    assert solved.distribution("red").to_dict() == pytest.approx({0: 0.1, 1: 0.6, 2: 0.3})
    assert solved.given("red == 2").mean("pips") == pytest.approx(5 + 6)
    assert sk.replay(Hand(bonus=2), {"card": [1, 4, 1], "pips": [3, 4]}).measures == {"red": 2, "pips": 13}


def test_the_rolls_told_inside_a_compound_give_its_result_and_are_fair():
    first_cards = []
    for trial in range(200):
        story = sk.narrate(Hand(), trial=trial)
        (hand,) = story.turns[1].events
        script = {label: [event.result for event in hand.inside if event.label == label] for label in ("card", "pips")}
        assert sk.replay(Hand(), script).measures == story.measures
        first_cards.append(script["card"][0])
    assert abs(np.mean(first_cards) - 3) < 4.5 * (2 / 200) ** 0.5


def test_unfinished_trials_are_reported_and_kept():
    solved, sampled = sk.solve(Stalemate()), sk.simulate(Stalemate(), 30_000)
    assert solved.unfinished == pytest.approx(0.5)
    assert sampled.unfinished + sampled.mean("over") == pytest.approx(1)
    assert sampled.given("unfinished").quantile("turns", 0) == 20
    assert "unfinished" in sk.sweep(Stalemate(), {}).measure.tolist()
    assert "unfinished" not in sk.sweep(Race(), {}).measure.tolist()


@pytest.mark.parametrize("model", TOYS, ids=repr)
def test_trial_k_is_the_same_in_any_batch_and_in_narration(model):
    names = list(model.measures())
    many = each_trial(Program(model), 5, range(60_000), names)
    few = each_trial(Program(model), 5, range(777, 790), names)
    for name in names:
        assert (many[name][0, 777:790] == few[name][0]).all()
        assert sk.simulate(model, 60_000, seed=5).mean(name) == pytest.approx(many[name].mean())
    for trial in (0, 1, 778, 59_999):
        assert sk.narrate(model, 5, trial).measures == {name: many[name][0, trial] for name in names}


def test_variants_share_their_dice():
    near, far = (each_trial(Program(Race(goal=goal)), 0, range(3000), ["arrived"])["arrived"] for goal in (12, 13))
    assert (near >= far).all() and (near > far).any()


def test_a_rare_event_is_not_shown_as_impossible():
    hopeless = sk.Claim(lv=400, pool=2)
    for result in (sk.solve(hopeless), sk.simulate(hopeless, 1000)):
        assert result.mean("claimed").high > 0
        assert str(result.mean("claimed")).startswith(("under", "0%, or too rare"))
    assert sk.solve(Brawl()).mean("first > 5").high == 0


def test_scripts_are_checked():
    for script, cause in [
        ({"step": [1]}, "ran out"),
        ({"step": [7]}, "cannot show"),
        ({"stpe": [1]}, "step"),
        ({"step": [2, 2, 2]}, "left over"),
    ]:
        with pytest.raises(sk.InputError, match=cause):
            sk.replay(Race(goal=3), script)


class Sprawl(sk.Model):
    def start(self):
        return {"digits": 0}

    def turn(self, s, roll):
        for _ in range(4):
            s.digits = s.digits * 1000 + roll("digit", "d1000")

    def measures(self):
        return {"big": sk.Measure("Big", lambda s: s.digits > 5e11)}


def test_what_cannot_be_solved_is_refused_and_run_simulates_it():
    with pytest.raises(sk.TooLarge, match="simulate"):
        sk.solve(Sprawl())
    assert sk.run(Sprawl(), trials=1000).method == "simulate"
    assert sk.run(Race()).method == "exact"
