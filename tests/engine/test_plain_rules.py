"""A rule means what Python does with it for one trial, however it is written and wherever it runs."""

import random
import runpy
import time
from contextlib import nullcontext
from fractions import Fraction

import numpy as np
import pytest

import simkit as sk
from benchmarks import shapes
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.engine.slow_lines import slow_lines
from tests.engine import array_slips, natural_games
from tests.support import assert_within_error


def game(turn, start=None, turns=1, read=None, **more):
    members = {
        "start": lambda self: start or {"x": 0},
        "turn": turn,
        "turn_limit": lambda self: turns,
        "measures": lambda self: {"x": sk.Measure("x", read)},
    }
    return type("Game", (sk.Model,), {"__module__": __name__} | members | more)()


@pytest.mark.parametrize(("kind", "parameters", "rights"), natural_games.CASES + array_slips.CASES)
def test_known_answers(kind, parameters, rights):
    model = kind(**parameters)
    sampled = sk.simulate(model, 20_000)
    for measure, right in rights.items():
        (mean, error), got = right if isinstance(right, tuple) else (right, 0), sampled.mean(measure)
        assert abs(got - mean) <= 4.5 * np.hypot((got.high - got.low) / 3.92, error)
        if not isinstance(right, tuple):
            assert sk.solve(model).mean(measure) == pytest.approx(mean, rel=1e-5, abs=1e-6)
    assert slow_lines(model) == []


@pytest.mark.parametrize("kind", shapes.GAMES)
def test_games_of_other_shapes_agree_with_their_own_loops(kind):
    model = kind()
    name, theirs = next(iter(model.measures())), np.array(shapes.plain_loop(model, 4000), float)
    ours = each_trial(Program(model), 0, range(20_000), [name])[name][0]
    assert abs(ours.mean() - theirs.mean()) <= 4.5 * ours.std() * (1 / 4000 + 1 / 20_000) ** 0.5
    assert [sk.narrate(model, trial=trial).measures[name] for trial in range(5)] == ours[:5].tolist()
    assert slow_lines(model) == []


def test_a_loop_with_no_last_round_is_solved():
    assert sk.solve(shapes.Craps()).mean("won") == pytest.approx(244 / 495, abs=1e-12)


def test_a_deck_is_drawn_without_replacement_and_reshuffled_on_demand():
    def turn(self, s, roll):
        if not s.deck:
            s.deck.reshuffle()
        s.x += roll("card", s.deck)

    model = game(turn, {"x": 0, "deck": sk.Deck([1, 2, 3])}, turns=4)
    assert sk.solve(model).distribution("x").to_dict() == pytest.approx({7: 1 / 3, 8: 1 / 3, 9: 1 / 3})
    assert sk.replay(model, {"card": [3, 1, 2, 3]}).measures == {"x": 9}
    with pytest.raises(sk.InputError, match="no such card"):
        sk.replay(model, {"card": [3, 3]})
    with pytest.raises(sk.InputError, match="reshuffle"):
        sk.simulate(game(lambda self, s, roll: roll("card", s.deck), {"x": 0, "deck": sk.Deck([1])}, turns=2))


def test_whole_numbers_never_wrap():
    def turn(self, s, roll):
        s.x = s.x * 1000 + roll("digit", "d2")

    model = game(turn, turns=9, read=lambda s: s.x % 7)
    right = np.mean([int("".join(f"00{1 + int(bit)}" for bit in f"{n:09b}")) % 7 for n in range(512)])
    assert sk.solve(model).mean("x") == pytest.approx(right)
    assert_within_error(sk.simulate(model, 3000).mean("x"), right)


def test_a_branch_that_is_not_taken_cannot_hurt():
    def turn(self, s, roll):
        face = roll("die", "d4") - 1
        s.x = (12 // face if face else 0) + ([5, 6][face] if face < 2 else 0) + np.where(face > 0, 6 // face, 0)

    assert sk.solve(game(turn)).distribution("x").index.tolist() == [5, 6, 9, 24]


def test_a_list_changed_through_an_alias():
    def turn(self, s, roll):
        fresh = [roll("die", "d2")]
        s.hand = fresh
        fresh.append(10)
        s.hand[0] += 1
        s.x = sum(fresh) + sum(s.hand)

    assert sk.solve(game(turn, {"x": 0, "hand": [0]})).mean("x") == 25


def test_a_list_assigned_under_many_branches_is_read_quickly_enough_to_run_on_arrays():
    def turn(self, s, roll):
        for _ in range(25):
            if roll("die", "d2") == 1:
                s.hp = np.maximum(s.hp - 1, 0)

    model = game(turn, {"hp": [30, 30]}, read=lambda s: s.hp.sum())
    assert slow_lines(model) == []
    assert_within_error(sk.simulate(model, 2000).mean("x"), 35)


def unfollowable(self, s, roll):
    if (face := roll("die", "d6")) == 6:
        with nullcontext(10) as face:
            pass
    s.x += face


def test_what_cannot_go_on_arrays_is_still_right_and_its_line_is_named():
    model = game(unfollowable, turns=2)
    assert sk.solve(model).mean("x") == pytest.approx(25 / 3)
    trials = each_trial(Program(model), 0, range(200), ["x"])["x"][0]
    assert trials.tolist() == [sk.narrate(model, trial=trial).measures["x"] for trial in range(200)]
    assert sk.simulate(model, 200).curve("x")["mean"].iloc[-1] == pytest.approx(trials.mean())
    assert "with nullcontext(10) as face:" in str(sk.explain(model))


def test_a_librarys_function_is_called_once_for_each_case():
    model = game(lambda self, s, roll: setattr(s, "x", Fraction(roll("die", "d6"), 4).denominator))
    assert sk.solve(model).mean("x") == pytest.approx(17 / 6)
    assert "once for each distinct case" in slow_lines(model)[0][1]


def test_rules_run_as_they_were_loaded_whatever_the_file_says_now(tmp_path):
    source = (
        "import simkit as sk\nlow, high = lambda n: n, lambda n: n + {}\n"
        "class G(sk.Model):\n start = lambda self: {{'x': 0}}\n measures = lambda self: {{'x': sk.Measure('x')}}\n"
        " def turn(self, s, roll): s.x = high(0) if roll('coin', 'd2') == 2 else low(0)\n"
    )
    (file := tmp_path / "g.py").write_text(source.format(10))
    model = runpy.run_path(file)["G"]()
    file.write_text(source.format(70))
    assert sk.solve(model).mean("x") == 5


BONUS = [0]


@sk.dice.family
def boosted(sides):
    return sk.dice.d(sides) + BONUS[0]


@sk.compound("total")
def pair(roll):
    return roll("a", boosted(2)) + roll("b", "d2") + BONUS[0]


def test_families_and_compounds_follow_a_changed_global(monkeypatch):
    model = game(lambda self, s, roll: s.add(x=roll("one", boosted(4)) + roll("two", pair())))
    assert sk.solve(model).mean("x") == 5.5
    monkeypatch.setitem(globals(), "BONUS", [10])
    assert (sk.solve(model).mean("x"), boosted(4).mean()) == (35.5, 12.5)
    BONUS[0] = 20
    assert sk.solve(model).mean("x") == 65.5


@pytest.mark.parametrize("reserve", [0, 1, 3, 40])
def test_a_treasury_past_its_reserve_changes_no_answer(reserve):
    def turn(self, s, roll):
        s.x += s.gold < reserve or s.gold == 9
        s.gold += roll("income", "d3") - 1

    both = sk.solve(game(turn, {"x": 0, "gold": 0}, 12, lambda s: s.x + 0.0 * s.gold)).mean("x")
    assert sk.solve(game(turn, {"x": 0, "gold": 0}, 12)).mean("x") == pytest.approx(both)


def test_an_error_shows_the_line_the_trial_and_the_position():
    def turn(self, s, roll):
        s.x += 60 // (roll("die", "d100") - 1)

    for run in (sk.simulate, sk.solve):
        with pytest.raises(sk.InputError) as caught:
            run(game(turn, turns=3))
        message = str(caught.value)
        assert f"line {turn.__code__.co_firstlineno + 1}: ZeroDivisionError" in message
        assert "s.x += 60 //" in message and "in trial " in message and "position x=" in message
        assert "simkit/engine" not in message


def test_print_shows_one_trials_values_when_it_is_narrated(capsys):
    model = game(lambda self, s, roll: print("rolled", roll("die", "d1")))
    sk.simulate(model, 100)
    sk.narrate(model)
    assert capsys.readouterr().out == "rolled 1\n"


def third_argument(self, s, roll):
    s.x = np.maximum(roll("a", "d6"), 2, 3)


def fraction_in_a_list(self, s, roll):
    s.hp[0] -= roll("a", "d6") / 2


def inverted_number(self, s, roll):
    s.x = roll("hit", "d6", when=~s.x)


def missing_brackets(self, s, roll):
    s.x = (roll("a", "d6") == 6) | roll("b", "d6") == 6


def rare_and_late_chance(self, s, roll):
    s.x += s.turns == 29 and roll("a", "d1000") == 1 and random.random() < 0.5


def numpys_chance(self, s, roll):
    s.x = np.random.default_rng(int(time.time())).integers(6)


@pytest.mark.parametrize("run", [sk.simulate, sk.solve])
@pytest.mark.parametrize(
    ("turn", "way_out"),
    [
        (third_argument, "max(a, b, c)"),
        (fraction_in_a_list, "Divide with //"),
        (inverted_number, "when=not x"),
        (missing_brackets, "brackets"),
        (rare_and_late_chance, "must come from roll"),
        (numpys_chance, "must come from roll"),
    ],
)
def test_a_slip_with_no_one_reading_is_refused_at_its_line(run, turn, way_out):
    with pytest.raises(sk.InputError) as caught:
        run(game(turn, {"x": 0, "hp": [9, 9]}, turns=30))
    assert way_out in str(caught.value) and f"line {turn.__code__.co_firstlineno + 1}:" in str(caught.value)


def test_chance_at_one_point_of_a_sweep_is_refused():
    model = game(lambda self, s, roll: s.add(x=self.level == 37 and random.randint(1, 6)), level=sk.param(1))
    assert sk.run(model).mean("x") == 0
    with pytest.raises(sk.InputError, match="must come from roll"):
        sk.sweep(model, {"level": range(50)})
