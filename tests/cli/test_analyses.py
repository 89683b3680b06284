import json
import shlex

import pytest

import simkit as sk
from simkit.cli import main


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("tune claim lv=5..20 --target 60%", lambda: sk.tune(sk.Claim(), "lv", range(5, 21), target=0.6)),
        (
            "tune claim lv=18 --vary lv=5..20 --vary pool --target 'claimed: >=70%' --target 'days: <=9'",
            lambda: sk.tune(
                sk.Claim(lv=18), {"lv": range(5, 21), "pool": None}, targets={"claimed": ">=70%", "days": "<=9"}
            ),
        ),
        (
            "tune claim --vary lv --measure days --quantile 0.9 --target 10",
            lambda: sk.tune(sk.Claim(), "lv", measure="days", target=10, quantile=0.9),
        ),
        (
            "tune takeover --vary lv --target 'at least 50% at attacker_pool=7,8'"
            " --target 'taken: 5..12 points at attacker_pool=7 minus attacker_pool=6'",
            lambda: sk.tune(
                sk.Takeover(),
                "lv",
                targets=[
                    {"target": ">=0.5", "at": {"attacker_pool": [7, 8]}},
                    {"target": (0.05, 0.12), "at": {"attacker_pool": 7}, "minus": {"attacker_pool": 6}},
                ],
            ),
        ),
        ("compare takeover ties=none,defender", lambda: sk.compare(sk.Takeover(), {"ties": "defender"})),
        ("compare takeover lv=20 --to lv=30", lambda: sk.compare(sk.Takeover(lv=20), {"lv": 30})),
        ("compare takeover lv=20 --to lv+=10", lambda: sk.compare(sk.Takeover(lv=20), {"lv": 30})),
        (
            "tune claim pool=8 clout=2 --vary clout+=4 --target '50% at pool+=1'",
            lambda: sk.tune(sk.Claim(pool=8, clout=2), "clout", [6], target=0.5, at={"pool": 9}),
        ),
        ("rulings takeover --measure days --given taken", lambda: sk.rulings(sk.Takeover(), "days", given="taken")),
        ("sensitivity claim --per clout", lambda: sk.sensitivity(sk.Claim(), per="clout")),
        (
            "sensitivity claim lv=5..9 pool=4,6",
            lambda: sk.sensitivity(sk.Claim(), ranges={"lv": range(5, 10), "pool": [4, 6]}),
        ),
        ("audit takeover lv=20", lambda: sk.audit(sk.Takeover(lv=20))),
        ("best-play claim lv=12 clout=3", lambda: sk.best_play(sk.Claim(lv=12, clout=3))),
        ("best-play claim clout=6 spread=1,3", lambda: sk.best_play(sk.Claim(clout=6), choices={"spread": [1, 3]})),
    ],
)
def test_a_command_answers_as_python_does(line, call, capsys):
    assert main([*shlex.split(line), "--format", "json"]) == 0
    printed, found = json.loads(capsys.readouterr().out), call()
    assert printed["verdict"] == found.verdict
    assert len(printed["table"]) == len(found.table)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tune claim --target 60%", "Nothing is varied"),
        ("tune claim lv=5..20", "needs a target"),
        ("tune claim --vary lvl --target 60%", "Did you mean 'lv'"),
        ("tune claim --vary lv --target '50% at lv+=1'", "cannot count from it"),
        ("compare takeover lv=20", "Nothing differs"),
        ("compare takeover lv=5..40", "two rulebooks"),
        ("rulings takeover --measure takn", "Did you mean 'taken'"),
        ("audit takeover --most 0", "out of range"),
    ],
)
def test_bad_input_exits_2_with_one_message(line, words, capsys):
    assert main(shlex.split(line)) == 2
    assert words in capsys.readouterr().err
