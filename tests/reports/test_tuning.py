import pytest

import simkit as sk
from simkit.cli import main
from simkit.reports.experiment import read_experiment
from simkit.reports.tuning import tune_experiment

PROMISES = """
question = "Can a holding be taken?"
model = "takeover"

[sweep]
months_held = [6, 18]

[[expectations]]
measure = "taken"
at_least = 0.09

[[expectations]]
measure = "taken"
at = { months_held = 0, lv = [14, 24] }
between = [0.33, 0.45]

[[expectations]]
model = "claim"
measure = "claimed"
at_least = 0

[fixed]
ties = "defender"
"""


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "promises.toml").write_text(PROMISES)
    return path


def statuses(path):
    return {judged.status for expectation in read_experiment(path).expectations for judged in expectation.judge()}


def test_the_printed_lines_make_every_expectation_pass(file, capsys):
    assert "fail" in statuses(file)
    assert main(["tune", str(file), "--vary", "bank", "--vary", "lv_per_victory=5,11,12,13"]) == 0
    printed = capsys.readouterr().out
    lines = [line for line in printed.splitlines() if "  # " in line]
    assert file.read_text() == PROMISES and len(lines) == 2 and "left out: 1" in printed
    file.write_text(PROMISES + "\n".join(lines))
    assert statuses(file) == {"pass"}


def test_no_lines_are_offered_when_the_promises_conflict(file):
    found = tune_experiment(read_experiment(file), {"bank": None})
    assert found.reachable is False and "[fixed], write" not in str(found)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--vary", "months_held"], "sweeps months_held"),
        (["--vary", "bnk"], "Did you mean 'bank'"),
        (["--vary", "bank", "--target", "50%"], "gives the settings and the targets"),
        ([], "Nothing is varied"),
    ],
)
def test_bad_input_names_the_cause(file, words, message, capsys):
    assert main(["tune", str(file), *words]) == 2
    assert message in capsys.readouterr().err


def test_an_expectation_of_a_difference_is_judged_and_tuned(file):
    worth = """
        question = "What is a die worth?"
        model = "takeover"
        [[expectations]]
        measure = "taken"
        at = { attacker_pool = 7 }
        minus = { attacker_pool = 6 }
        between = [0.05, 0.12]
    """
    file.write_text(worth)
    (judged,) = read_experiment(file).expectations[0].judge()
    assert judged.status == "fail"
    assert judged.found == pytest.approx(sk.solve(sk.Takeover(attacker_pool=7)).mean("taken") - 0.5)
    found = tune_experiment(read_experiment(file), {"lv": None})
    file.write_text(f"{worth}[fixed]\nlv = {found.edit['lv']}")
    assert statuses(file) == {"pass"}
