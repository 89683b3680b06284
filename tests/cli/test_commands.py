import io
import json
import os
import re
import signal
import subprocess
import sys

import cloudpickle
import pandas as pd
import pytest

import simkit as sk
from simkit import registry
from simkit.batch.loading import blaming_rules, load_model
from simkit.cli import main
from tests.scratch import succeeds

GAME = """import simkit as sk

class Heist(sk.Model):
    guards: int = sk.param(3, "Guards on duty", 0, 6)

    def start(self):
        return {"away": False}

    def turn(self, s, roll):
        s.away = roll("sneak", "1d6") > self.guards

    def measures(self):
        return {"away": sk.Measure("The thief gets away")}
"""
RULE = 's.away = roll("sneak", "1d6") > self.guards'


@pytest.fixture
def simkit(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(line, *more, code=0, lines=1):
        assert main([*line.split(), *more]) == code
        out, err = capsys.readouterr()
        if code == 0:
            return out
        err = err.rpartition("\r")[2]  # a progress bar wipes itself
        assert not out and err.startswith("simkit: ") and err.count("\n") == lines
        return err

    return call


def test_run_prints_the_results_own_words_and_writes_its_chart(simkit, tmp_path):
    assert simkit("run TakeOver lv=20 --plot out/a.png") == f"{sk.run(sk.Takeover(lv=20))}\n"
    assert (tmp_path / "out/a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("form", "read"), [("csv", pd.read_csv), ("json", pd.read_json)])
def test_data_formats_hold_the_sweeps_figures(simkit, tmp_path, form, read):
    out = simkit(
        f"run claim lv=5..15:5 clout=0,10 --method simulate --trials 1,500 --seed 3 --format {form} --plot a.svg"
    )
    expected = sk.sweep(sk.Claim(), {"lv": [5, 10, 15], "clout": [0, 10]}, "simulate", trials=1500, seed=3)
    pd.testing.assert_frame_equal(read(io.StringIO(out)), expected, check_dtype=False)
    assert ">LV<" in (tmp_path / "a.svg").read_text()


def test_a_sweep_is_a_verdict_and_a_row_for_each_point(simkit):
    out = simkit("run takeover months_held=0,1 bank=literal,capped --given taken --measure days --format markdown")
    days = sk.run(sk.Takeover(months_held=1)).given("taken").mean("days")
    assert out.count("**") == 2 and f"| 1 | literal | {days} |" in out
    assert "ties=none" in out and "| bank=" not in out


def test_a_sweep_gives_durations_for_each_outcome(simkit):
    out = simkit("run takeover lv=10,20 attacker_pool=8 --format markdown")
    result = sk.solve(sk.Takeover(lv=20, attacker_pool=8))
    days = [result.given(outcome).mean("days") for outcome in ("taken", "not taken")]
    assert "takes the territory (chance) | Days when the attacker takes the territory (mean) |" in out
    assert f"| 20 | {result.mean('taken')} | {days[0]} | {days[1]} |" in out


def test_lists_dotted_names_and_conditions(simkit):
    out = simkit("run lodge months=1 fighting_helpers=[8,6] --format json --measure", "xp >= 1")
    expected = sk.run(sk.Lodge(months=1, fighting_helpers=[8, 6])).mean("xp >= 1")
    assert json.loads(out)[0]["mean"] == pytest.approx(expected.value)
    out = simkit("run war --trials 200 --format csv", "factions.Skull Clan.strength=3,4")
    assert out.startswith("factions.Skull Clan.strength,measure") and "\n4,wins.Skull Clan," in out


def test_narrate_tells_that_trial(simkit):
    assert simkit("narrate claim lv=4 --seed 2 --trial 17") == f"{sk.narrate(sk.Claim(lv=4), 2, 17)}\n"


def test_view_passes_the_sweep_and_other_arguments(simkit):
    shown = json.loads(simkit("view lines takeover lv=5,20 --measure days --with statistic=p90 --format json"))
    finding = sk.views.lines(sk.Takeover(), {"lv": [5, 20]}, "days", statistic="p90")
    assert shown == {"verdict": finding.verdict, "notes": finding.notes, "table": finding.table.to_dict("records")}


def test_the_lists_are_complete(simkit):
    assert [row["model"] for row in json.loads(simkit("models --format json"))] == [
        n.lower() for n in registry.models()
    ]
    assert [row["view"] for row in json.loads(simkit("views --format json"))] == list(registry.views())
    assert "narrate" in simkit("") and sk.__version__ in simkit("--version")


def test_help_gives_whole_summaries(simkit):
    commands = " ".join(simkit("--help").partition("Commands:")[2].split())
    assert "..." not in commands and "where each rule comes from." in commands
    assert simkit("help run") == simkit("run --help")


def test_explain_leads_with_the_main_parameters(simkit):
    names = [row["parameter"] for row in json.loads(simkit("explain recapture --format json"))["parameters"]]
    assert tuple(names[: len(sk.Recapture.positional)]) == sk.Recapture.positional


@pytest.mark.parametrize("name", registry.models())
def test_explain_names_every_parameter_reading_and_measure(simkit, name):
    model, out = getattr(sk, name)(), simkit(f"explain {name} --format markdown").replace("\\", "")
    readings = [words for parameter in model.parameters().values() for words in parameter.readings.values()]
    assert all(word in out for word in (*model.parameters(), *model.measures(), *readings))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run takover", "Did you mean 'takeover'"),
        ("run takeover lvl=3", "Did you mean 'lv'"),
        ("run takeover lv=0", "lv=0 is out of range"),
        ("run takeover lv=twenty", "whole number, not 'twenty'"),
        ("run pool dice=1000000000", "out of range"),
        ("run takeover lv=1..1000 attacker_pool=1..1000 defender_pool=1..1000", "1,000,000,000 points"),
        ("run takeover 20", "name=value"),
        ("run takeover lv=1 lv=2", "given twice"),
        ("run takeover --trials many", "whole number"),
        ("run takeover --method simulate --trials 10000000000 --measure dayz", "Did you mean 'days'"),
        ("run takeover --method simulate --trials 10000000000 --plot a.jpg", ".png"),
        ("run war --method exact", "--method simulate"),
        ("run missing.py:Heist", "Cannot read the model file"),
        ("narrate takeover lv=5..6", "one value for lv"),
        ("rn takeover", "Did you mean 'run'"),
        ("takeover lv=20", "simkit run takeover"),
        ("run", "simkit run --help"),
        ("run takeover --trails 5", "Did you mean '--trials'"),
        ("run takeover --lv 20", "no dashes"),
        ("run takeover --trials", "requires an argument"),
        ("run takeover --format jsn", "Did you mean 'json'"),
        ("check --workers many", "whole number"),
        ("run takeover lv=5-40", "lv=5..40"),
        ("run lodge fighting_helpers=[8, 6]", "without spaces"),
        ("run dungeon.toml", "Cannot read the file 'dungeon.toml'"),
        ("view takeover lines", "the view comes first"),
        ("view tune claim", "simkit tune MODEL"),
        ("view lines takeover", "needs its sweep"),
        ("view fan takeover lv=5,6", "one value for lv"),
        ("view fan takeover --with mesure=days", "Did you mean 'measure'"),
    ],
)
def test_bad_input_exits_2_with_one_message(simkit, line, cause):
    assert cause in simkit(line, code=2)


def test_a_map_is_not_taken_for_a_model(simkit, tmp_path):
    (tmp_path / "dungeon.toml").write_text("[nodes.Hall]\n")
    assert "map=FILE" in simkit("run dungeon.toml", code=2)


def test_only_the_named_model_file_runs(simkit, tmp_path):
    (tmp_path / "my game.py").write_text(GAME, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "takeover.py").write_text("raise SystemExit(9)")
    for name in ("my game.py", "my game.py:Heist", "./my game.py:heist"):
        assert "The thief gets away 66.7% of the time" in simkit("run", name, "guards=2")
    assert "Did you mean 'Heist'" in simkit("run", "my game.py:Hiest", code=2)
    assert "whole file name: my game.py" in simkit("run", "my game", code=2)
    assert "The attacker" in simkit("run takeover")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('if roll("sneak", "1d6") > 3: s.away = [][0]', "IndexError"),
        ("s.awya = True", "Did you mean 'away'"),
        ("s.away = 1 // 0", "ZeroDivisionError"),
        ("s.away = np.True_", "import numpy as np"),
        ("s.away = = 1", "SyntaxError"),
    ],
)
def test_a_mistake_in_the_rules_names_the_file_and_line(simkit, tmp_path, rule, cause):
    (tmp_path / "heist.py").write_text(GAME.replace(RULE, rule))
    played = cause != "SyntaxError"
    message, quoted, *where = simkit("run heist.py:Heist", code=2, lines=2 + played).splitlines()
    assert message.startswith("simkit: heist.py, line 10: ") and cause in message and quoted.strip() == rule
    assert not played or re.fullmatch(r"It happens in trial \d+, from the position away=False\.", *where)


def test_a_mistake_on_a_worker_names_the_file_and_line(tmp_path):
    (tmp_path / "heist.py").write_text(GAME.replace(RULE, "1 // 0"))
    with pytest.raises(sk.InputError, match="heist.py, line 10: ZeroDivisionError"), blaming_rules():
        sk.run(cloudpickle.loads(cloudpickle.dumps(load_model("heist.py", tmp_path))))


def test_the_first_answer_imports_nothing_heavy(tmp_path):
    script = "import sys; from simkit.cli import main; main(['run', 'takeover', 'lv=20']); print(*sys.modules)"
    loaded = succeeds(sys.executable, "-c", script, folder=tmp_path).splitlines()[-1].split()
    assert "simkit.batch.display" in loaded
    assert not {"pandas", "matplotlib", "scipy", "joblib", "rich", "simkit.reports", "simkit.analysis"} & set(loaded)


def started(*words, **pipes):
    return subprocess.Popen([sys.executable, "-m", "simkit", *words], stderr=subprocess.PIPE, **pipes)


def test_a_closed_pipe_is_quiet():
    read, write = os.pipe()
    os.close(read)
    with started("run", "pool", stdout=write) as process:
        os.close(write)
        assert process.stderr.read() == b""


def test_ctrl_c_is_quiet():
    words = "run", "takeover", "--method", "simulate", "--trials", "10000000000", "--workers", "1"
    with started(*words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.stderr.read(1)  # the progress bar has appeared
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert b"Traceback" not in said and said.endswith(b"simkit: Stopped.\n")
    assert process.returncode == 130


@pytest.mark.parametrize("trials", ["1000", "1,000", "1e3"])
def test_a_thousand_trials_can_be_typed_in_several_ways(simkit, trials):
    assert "from 1,000 trials" in simkit(f"run pool --method simulate --trials {trials}")


@pytest.mark.parametrize(("trials", "message"), [("10.000", "write 10000"), ("1,5", "whole number")])
def test_trials_that_could_be_misread_are_refused(capsys, trials, message):
    assert main(["run", "pool", "--trials", trials]) == 2
    assert message in capsys.readouterr().err
