import pickle
from typing import Literal

import numpy as np
import pytest

import simkit as sk
from tests.toys import Race


class Settings(Race):
    surface: Literal["grass", "ice"] = sk.ruling("What they run on", {"grass": "firm", "ice": "slippery"})
    limit: int | None = sk.param(None, "A limit", 1, 9)
    dice: tuple[int, ...] = sk.param((), "Helpers")
    runners: dict[str, int] = sk.param({}, "By name")
    shod: bool = False
    goal = 20


def test_values_are_read_as_people_type_them():
    model = Settings(goal="30", sides=np.int8(8), risk=1, surface="ICE", limit="None", dice=["8", 6], shod="yes")
    assert model == Settings(30, 8, 1.0, "ice", None, (8, 6), shod=True)
    assert type(model.sides) is int
    assert Settings().goal == 20 and Settings().parameters()["goal"].high == 200
    assert pickle.loads(pickle.dumps(model)) == model


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"gaol": 3}, "Did you mean 'goal'"),
        ({"goal": 0}, "from 1 to 200"),
        ({"goal": "far"}, "whole number, not 'far'"),
        ({"goal": 2.5}, "whole number"),
        ({"goal": True}, "whole number"),
        ({"goal": [1, 2]}, "whole number"),
        ({"risk": float("nan")}, "out of range"),
        ({"surface": "gras"}, "Did you mean 'grass'"),
        ({"dice": ["big"]}, "a list"),
        ({"runners": 3}, "dotted"),
        ({"goal.far": 3}, "Unknown parameter"),
    ],
)
def test_bad_values_name_the_cause(values, message):
    with pytest.raises(sk.InputError, match=message):
        Settings(**values)


def test_tables_take_dotted_or_nested_names():
    nested = Settings(runners={"Dr. No": {"speed": 2}}).replace({"runners.Ann.speed": 3})
    assert nested.given() == {"goal": 20, "runners.Dr. No.speed": 2, "runners.Ann.speed": 3}
    assert Settings().runners == {}


def test_models_do_not_change():
    model = Race(goal=5)
    assert model.replace(sides=4) == Race(5, 4) and model == Race(5)
    with pytest.raises(sk.InputError, match="replace"):
        model.goal = 6


def test_the_sweep_columns_are_reserved():
    with pytest.raises(sk.InputError, match="'trials'"):

        class Clashing(sk.Model):
            trials: int = 3


def model_with(rule):
    class Draft(sk.Model):
        def start(self):
            return {"gold": 1, "copy": 0, "days": sk.Tally()}

        def turn(self, s, roll):
            rule(s, roll)

        def turn_limit(self):
            return 80

        def measures(self):
            return {"gold": sk.Measure("Gold"), "copy": sk.Measure("Copy")}

    return Draft()


@pytest.mark.parametrize("run", [sk.solve, sk.simulate, sk.narrate])
@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda s, roll: setattr(s, "glod", 1), "Did you mean 'gold'"),
        (lambda s, roll: s.add(dyas=1), "Did you mean 'days'"),
        (lambda s, roll: s.only([0]), "@sk.batched"),
        (lambda s, roll: roll("die", 6), "a label and then a die"),
        (lambda s, roll: roll("2d6"), "a label and then a die"),
    ],
)
def test_slips_in_rules_get_a_message_not_a_wrong_answer(run, rule, message):
    with pytest.raises(sk.InputError, match=message):
        run(model_with(rule))


def test_a_policy_with_the_wrong_arguments_is_refused():
    with pytest.raises(sk.InputError, match=r"spread must take one argument, and this one takes \(clout, coins\)"):
        sk.Claim(spread=lambda clout, coins: 1)
    with pytest.raises(sk.InputError, match="give_to must take 2 arguments"):
        sk.Realm(give_to=lambda influence: influence)


def test_yes_and_no_can_be_counted():
    def rule(s, roll):
        s.gold = (roll("a", "d6") > 3) + (roll("b", "d6") > 3)
        s.copy = sum([s.gold > 0, s.gold > 1])

    result = sk.solve(model_with(rule))
    assert [result.mean("gold"), result.mean("copy")] == pytest.approx([1, 1])


def test_fields_never_share_an_array():
    def rule(s, roll):
        s.copy = s.gold
        s.gold += 1

    result = sk.simulate(model_with(rule), 10)
    assert (result.mean("gold"), result.mean("copy")) == (81, 80)
