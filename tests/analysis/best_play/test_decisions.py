import copy
from functools import cache
from types import SimpleNamespace

import cloudpickle
import pytest

import simkit as sk
from simkit.analysis.best_play.playing import playing
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.errors import InputError, TooLarge


class Farm(sk.Model):
    """One decision in mid-turn, on what a die has done to the state."""

    need: int = 4

    def start(self):
        return {"gold": 2, "farms": 0, "season": "spring"}

    def turn(self, s, roll):
        s.gold += s.farms + (roll("harvest", "d4") >= self.need)
        edict = roll.choose("edict", ["wait", "burn", "farm"] if s.gold >= 2 else ["wait", "burn"])
        if edict == "farm":
            s.gold, s.farms = s.gold - 2, s.farms + 1
        elif edict == "burn":
            s.gold -= 1
        if s.season == "autumn" and roll("storm", "d3") == 1:
            s.farms = 0
        s.season = "autumn" if s.season == "spring" else "spring"

    def turn_limit(self):
        return 5

    def measures(self):
        return {"gold": sk.Measure("Gold"), "farms": sk.Measure("Farms")}


class Reroll(sk.Model):
    """Dice held in locals, a loop of decisions, and a counter."""

    def start(self):
        return {"score": 0, "tokens": 2}

    def turn(self, s, roll):
        first, second = roll("first", "d4"), roll("second", "d3")
        while s.tokens and roll.choose("again", [False, True]):
            s.tokens -= 1
            first = roll("first", "d4")
        s.score += first * second

    def turn_limit(self):
        return 3

    def measures(self):
        return {"score": sk.Measure("Score"), "high": sk.Measure("A high score", lambda s: s.score >= 18)}


class Duel(sk.Model):
    """A rival answers within the turn, and lists hold the state."""

    def start(self):
        return {"hits": [0, 0], "tricks": [1, 1]}

    def turn(self, s, roll):
        for side in (0, 1):
            blow = roll("blow", "d4")
            if s.tricks[1 - side] and roll.choose("parry", ["no", "yes"], rival=side == 0) == "yes":
                s.tricks[1 - side] -= 1
                blow //= 2
            s.hits[side] += blow

    def turn_limit(self):
        return 2

    def measures(self):
        return {"ahead": sk.Measure("The first is ahead", lambda s: s.hits[0] > s.hits[1])}


class Pig(sk.Model):
    goal: int = 20

    def start(self):
        return {"score": [0, 0], "mover": 0, "pot": 0}

    def turn(self, s, roll):
        if roll.choose("move", ["hold", "roll"] if s.pot else ["roll"], rival=s.mover == 1) == "hold":
            s.score[s.mover] += s.pot
            s.mover, s.pot = 1 - s.mover, 0
        elif (face := roll("die", "d6")) == 1:
            s.mover, s.pot = 1 - s.mover, 0
        else:
            s.pot += face

    def done(self, s):
        return s.score[s.mover] + s.pot >= self.goal

    def measures(self):
        return {"first": sk.Measure("The first player wins", lambda s: s.mover == 0)}


class Climb(sk.Model):
    """Waiting for ever costs nothing, and a leap may end at the bottom."""

    def start(self):
        return {"height": 0}

    def turn(self, s, roll):
        move = roll.choose("move", ["wait", "step", "leap"])
        if move == "step":
            s.height += roll("step", "d3") == 1
        elif move == "leap":
            s.height = s.height + 2 if roll("leap", "d2") == 1 else 0

    def done(self, s):
        return s.height >= 3

    def measures(self):
        return {
            "top": sk.Measure("The top is reached", self.done),
            "turns": sk.Measure("Turns", lambda s: s.turns, duration=True),
        }


class Fork(Exception):  # noqa: N818
    pass


def expectimax(model, worth, sign):
    """Every face and option in turn, by replaying the rules on plain values."""

    @cache
    def value(state, turn, script):
        s, answers = SimpleNamespace(**copy.deepcopy(states[state])), iter(script)
        if turn == model.turn_limit():
            return worth(s)

        def answer(options, combine):
            if (place := next(answers, None)) is None:
                raise Fork(len(options), combine)
            return options[place]

        def roll(label, die):
            return answer(range(1, int(die[1:]) + 1), lambda values: sum(values) / len(values))

        roll.choose = lambda label, options, rival=False: answer(options, min if rival == (sign > 0) else max)
        try:
            model.turn(s, roll)
        except Fork as fork:
            count, combine = fork.args
            return combine([value(state, turn, (*script, place)) for place in range(count)])
        states[repr(vars(s))] = vars(s)
        return value(repr(vars(s)), turn + 1, ())

    states = {"start": model.start()}
    return value("start", 0, ())


CASES = [
    (Farm(), "gold", "max", lambda s: s.gold),
    (Farm(need=2), "gold", "min", lambda s: s.gold),
    (Farm(), "gold >= 3 and farms >= 1", "max", lambda s: s.gold >= 3 and s.farms >= 1),
    (Reroll(), "score", "max", lambda s: s.score),
    (Reroll(), "score", "min", lambda s: s.score),
    (Reroll(), "high", "max", lambda s: s.score >= 18),
    (Duel(), "ahead", "max", lambda s: s.hits[0] > s.hits[1]),
    (Duel(), "ahead", "min", lambda s: s.hits[0] > s.hits[1]),
]


@pytest.mark.parametrize(("model", "measure", "goal", "worth"), CASES)
def test_the_value_is_that_of_brute_force_and_the_model_gets_it(model, measure, goal, worth):
    best = sk.best_play(model, measure, goal=goal)
    assert best.is_best
    assert best.value == pytest.approx(expectimax(model, worth, 1 if goal == "max" else -1))
    assert sk.solve(best.model).mean(measure) == pytest.approx(best.value)
    assert sk.solve(model).mean(measure) == pytest.approx(best.default)


@pytest.mark.parametrize("method", ["exact", "simulate"])
@pytest.mark.parametrize("model", [Farm(), Reroll(), Duel()])
def test_narration_and_arrays_play_the_same_trials(model, method):
    played, name = sk.best_play(model, method=method, trials=1000).model, next(iter(model.measures()))
    batch = each_trial(Program(played), 3, range(40), [name])[name][0].tolist()
    assert batch == [sk.narrate(played, 3, trial).measures[name] for trial in range(40)]
    assert sk.solve(played).mean(name) != pytest.approx(sk.solve(model).mean(name))


def test_a_script_follows_the_policy_and_may_overrule_it():
    played = sk.best_play(Reroll()).model
    assert sk.replay(played, {"first": [1, 4], "second": [3]}, turns=1).measures["score"] == 12
    assert sk.replay(played, {"first": [1], "second": [3], "again": [False]}, turns=1).measures["score"] == 3


def test_pig_in_which_positions_come_round_again():
    @cache
    def rolled(mine, theirs, pot):
        return 1 - wins[theirs, mine, 0] + sum(won(mine, theirs, pot + face) for face in range(2, 7))

    def won(mine, theirs, pot):
        return 1 if mine + pot >= 10 else wins[mine, theirs, pot]

    wins = {(i, j, k): 0.0 for i in range(10) for j in range(10) for k in range(10 - i)}
    for _ in range(60):
        rolled.cache_clear()
        for i, j, k in reversed(wins):
            wins[i, j, k] = max(rolled(i, j, k) / 6, 1 - wins[j, i + k, 0] if k else 0)
    best = sk.best_play(Pig(goal=10))
    assert best.value == pytest.approx(wins[0, 0, 0])
    assert "Against a rival who plays best" in " ".join(best.notes)


def test_best_play_does_not_wait_for_ever():
    best = sk.best_play(Climb())
    assert best.is_best
    assert (best.value, best.default) == pytest.approx((1, 0))
    assert sk.simulate(best.model, trials=1000).mean("top") == 1


def test_a_duration_is_made_low_and_is_no_part_of_a_position():
    best = sk.best_play(Climb(), "turns")
    assert best.value == pytest.approx(5)  # two turns to land a leap, and three to make a step
    assert list(best.policy.table().columns) == ["decision", "height", "choice"]


def test_it_tells_what_is_never_worth_taking_and_what_the_default_gives_away():
    best = sk.best_play(Farm())
    assert best.policy.never_worth_taking() == [("edict", "burn")]
    assert "gives away" in best.verdict
    assert best.table["times a game"].sum() == pytest.approx(5)
    assert best.plot().get_title(loc="left") or best.plot().get_title()


def test_a_die_in_a_local_shows_in_the_table_by_its_name():
    last = sk.best_play(Reroll()).policy.table().query("turns == 2 and tokens == 1")
    assert set(last.query("choice")["first"]) == {1, 2}


def test_each_setting_of_a_sweep_is_played_best():
    table = sk.sweep(sk.best_play(Farm()).model, {"need": [2, 3]}, measures="gold")
    assert list(table["mean"]) == pytest.approx([expectimax(Farm(need=n), lambda s: s.gold, 1) for n in (2, 3)])


def test_the_policy_travels_with_the_model():
    played = sk.best_play(Reroll(), "high").model
    arrived = cloudpickle.loads(cloudpickle.dumps(played))
    assert "_player" in vars(arrived)
    assert sk.solve(arrived).mean("high") == sk.solve(played).mean("high")


def test_good_play_lies_between_the_default_and_the_best():
    good = sk.best_play(Reroll(), method="simulate", trials=20_000)
    assert not good.is_best
    assert "good play" in good.verdict
    assert good.default.high < good.value.low <= sk.best_play(Reroll()).value
    assert good.policy.table()["when"].str.contains("first this turn").any()


def test_a_game_too_large_for_an_exact_answer_is_refused_only_if_that_was_asked_for():
    class Wide(Farm):
        def turn(self, s, roll):
            s.gold += roll.choose("how much", range(2_000_000))

    with pytest.raises(TooLarge, match="too many options"):
        sk.best_play(Wide(), method="exact")


def test_a_decision_inside_a_compound_is_owned_up_to():
    class Shut(Farm):
        @sk.compound("gain")
        def gain(self, roll):
            return roll("gain", "d4") + roll.choose("bonus", [0, 1])

        def turn(self, s, roll):
            s.gold += roll("gain", self.gain())

    assert "inside a compound" in " ".join(sk.best_play(Shut()).notes)


def test_play_is_spelt_out_or_refused():
    assert playing(playing(Farm, "best"), "default") is Farm
    assert sk.solve(playing(Farm, "min gold")()).mean("gold") == pytest.approx(expectimax(Farm(), lambda s: s.gold, -1))
    with pytest.raises(InputError, match="'best', 'default'"):
        playing(Farm, "bets")


def test_cards_faces_and_growing_lists_are_told_apart_alike_by_every_driver():
    class Cards(sk.Model):
        def start(self):
            return {"deck": sk.Deck([1, 2, 5]), "hand": [], "purse": {"gold": 0}}

        def turn(self, s, roll):
            card, dice = roll("card", s.deck), roll("dice", sk.dice.faces(3, 2))
            if not s.hand and roll.choose("card", ["drop", "keep"]) == "keep":
                s.hand.append(card + dice[0])
            s.purse["gold"] += dice[1]

        def turn_limit(self):
            return 2

        def measures(self):
            return {"sum": sk.Measure("The sum", lambda s: sum(s.hand) + s.purse["gold"])}

    best = sk.best_play(Cards())
    assert sk.solve(best.model).mean("sum") == pytest.approx(best.value)
    batch = each_trial(Program(best.model), 0, range(20), ["sum"])["sum"][0].tolist()
    assert batch == [sk.narrate(best.model, 0, trial).measures["sum"] for trial in range(20)]


def test_a_realm_gains_by_giving_some_towns_away():
    best = sk.best_play(sk.Realm())
    assert best.value > best.default
    assert "give it away" in set(best.policy.table()["choice"])
    assert sk.solve(best.model).mean(next(iter(sk.Realm().measures()))) == pytest.approx(best.value)
