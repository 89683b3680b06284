import math
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import simkit as sk
from simkit.present import page as pages
from simkit.present.tables import Table
from simkit.reports.differences import moved_figures, same_words
from tests.reports.samples import HEAD, SWEEP, THROW, throwing
from tests.scratch import command


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(pages, "small_svg", lambda *_: b"<svg>\n</svg>")


@pytest.fixture
def reported(project):
    throwing(project)
    project.simkit("report")
    return project


def test_a_fresh_report_passes_without_a_chart_drawn_or_a_file_written(reported):
    before = reported.files()
    done = command("simkit", "check", folder=reported.root, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0 and done.stdout.startswith("OK")
    assert "simkit.reports.checking" in done.stderr and "matplotlib" not in done.stderr
    assert reported.files() == before


def test_a_changed_rule_shows_what_moved_and_by_how_much(reported):
    reported.edit("throw.py", "s.face >= self.need", "s.face > self.need")
    assert re.search(
        r"moved +sweep.csv +need=4, hit\S* .*0\.5 +0\.333333333 +-0\.167", reported.simkit("check", exits=1)
    )
    reported.simkit("report")
    reported.simkit("check")


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("experiments/duel.toml", "does it", "will it", "stale +recipe.json +question"),
        ("experiments/duel.toml", "[sweep]", "seed = 1\n[sweep]", "stale +recipe.json +seed +0 +1"),
        ("experiments/duel.toml", "[sweep]", "about = 'Why'\n[sweep]", "stale .*has been edited"),
        ("throw.py", "The throw hits", "The throw lands", "stale +README.md"),
        ("experiments/duel.toml", "2..5", "1..5", r"moved +sweep.csv +need=1, hit.*\(absent\)"),
        ("throw.py", "param(6,", "param(8,", "stale +recipe.json +parameters.sides +6 +8"),
        ("reports/duel/sweep.csv", "0.5,", "0.51,", r"(?s)edited +sweep.csv.*moved.*-0\.01"),
        ("reports/duel/README.md", "83.3%", "83.4%", "edited +README.md"),
        ("reports/duel/report.html", "83.3%", "93.3%", "edited +report.html"),
        ("reports/duel/sweep.svg", "svg", "SVG", "edited +sweep.svg"),
        ("reports/duel/recipe.json", "83.3%", "93.3%", "edited +recipe.json"),
        ("reports/duel/recipe.json", '"files"', "<<<<<<< HEAD", "missing +recipe.json"),
        ("reports/README.md", "83.3%", "93.3%", r"(?s)\(index\):.*stale"),
    ],
)
def test_a_change_is_caught(reported, file, old, new, words):
    reported.edit(file, old, new)
    assert re.search(words, reported.simkit("check", exits=1))


@pytest.mark.parametrize("gone", ["duel", "duel/sweep.csv", "duel/sweep.svg", "duel/README.md", "README.md"])
def test_a_missing_part_is_caught(reported, gone):
    shutil.move(Path("reports", gone), "gone")
    assert "missing" in reported.simkit("check", exits=1)


def test_an_orphan_is_caught_and_never_deleted(reported):
    Path("experiments/duel.toml").rename("experiments/throw.toml")
    reported.simkit("report")
    assert re.search("(?s)duel:.*orphaned", reported.simkit("check", exits=1))
    reported.simkit("check", "experiments/throw.toml")


def test_comments_line_endings_and_a_new_version_change_nothing(reported, monkeypatch):
    reported.write(f"# A comment\n{SWEEP}")
    for name, content in reported.files("reports").items():
        Path(name).write_bytes(content.replace(b"\n", b"\r\n"))
    monkeypatch.setattr(sk, "__version__", "99.0", raising=False)
    reported.simkit("check")


def test_any_worker_count_agrees_and_a_store_is_not_consulted(project):
    throwing(project, "method = 'simulate'\ntrials = 300_000\n" + SWEEP)
    project.simkit("report", "--workers", "1", "--store", "store")
    shutil.rmtree("store")
    project.simkit("check", "--workers", "2")
    assert not Path("store").exists()
    project.simkit("check", "--store", "store", exits=2)


def test_junit_replaces_only_its_own_file(reported):
    before = reported.files()
    assert "--junit check.xml" in reported.simkit("check", "--junit", "experiments/duel.toml", exits=2)
    assert reported.files() == before
    reported.write("<mine/>", "check.xml")
    assert "kept" in reported.simkit("check", "--junit", "check.xml")
    assert "kept" not in reported.simkit("check", "--junit", "check.xml")
    assert reported.read("check.kept-1.xml") == "<mine/>"


def test_an_expectation_that_the_sweep_breaks_fails(project):
    throwing(project, f'{HEAD}sweep.need = [5, 6]\n[[expectations]]\nmeasure = "hit"\nat_least = 0.5')
    project.simkit("report")
    assert "hit at need=6 is at least 50%" in project.simkit("check", exits=1)


def test_expectations_decide_the_exit_code_and_fill_the_junit_file(project):
    expect = '[[expectations]]\nmeasure = "hit"\n'
    throwing(project, f"{HEAD}{expect}at_least = 0.4\n{expect}at_least = 0.5\nmethod = 'simulate'\ntrials = 10\n")
    project.simkit("report")
    assert "too close to call" in project.simkit("check")
    project.write(f"{HEAD}{expect}at_most = 0.4", "experiments/wrong.toml")
    project.simkit("report")
    assert "1 not met" in project.read("reports/wrong/README.md").split("##")[0]
    assert re.search(r"fail .*hit is at most 40% +50\.0%", project.simkit("check", exits=1))
    project.write("oops = 1", "experiments/broken.toml")
    assert "oops" in project.simkit("check", "--junit", "out/check.xml", exits=2)
    suite = ElementTree.parse("out/check.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["6", "1", "1", "1"]


@pytest.mark.parametrize(
    ("committed", "fresh", "moved"),
    [
        ("0.123456789", 0.12345679, False),
        ("0", 1e-12, False),
        ("inf", math.inf, False),
        ("", math.nan, False),
        ("0.5", 0.5000001, True),  # one trial in ten million
        ("0", 1e-8, True),
        ("inf", 1e300, True),
        ("", 0.0, True),
        ("0.5", math.nan, True),
    ],
)
def test_only_noise_is_forgiven(committed, fresh, moved):
    assert bool(moved_figures(f"lv,mean\n5,{committed}\n", Table(["lv", "mean"], [[5, fresh]]))) == moved


@pytest.mark.parametrize(
    ("committed", "fresh", "cause"),
    [
        ("5,0.5,0.49,0.51,7", [5, 0.51, 0.5, 0.52, 8], "resampled"),
        ("5,0.5,0.49,0.51,7", [5, 0.505, 0.505, 0.505, 7], "resampled"),
        ("5,0.5,0.49,0.51,7", [5, 0.53, 0.52, 0.54, 7], "moved"),
        ("5,0.5,0.5,0.5,7", [5, 0.5001, 0.5001, 0.5001, 7], "moved"),
        ("5,0.5,0.5,0.5,7", [5, 0.5, 0.5, 0.5, 8], "moved"),
        ("5,0.5,0.5,0.5,7\n6,0.001,0.0002,0.0056,7", [5, 0.5, 0.5, 0.5, 7], "resampled"),
        ("5,0.5,0.5,0.5,7\n6,0.5,0.49,0.51,7", [5, 0.5, 0.5, 0.5, 7], "reshaped"),
    ],
)
def test_a_move_is_set_against_its_sampling_error(committed, fresh, cause):
    columns = ["lv", "mean", "low", "high", "p50"]
    (difference,) = moved_figures(f"{','.join(columns)}\n{committed}\n", Table(columns, [fresh]))
    assert difference.cause == cause


def test_a_curve_may_lose_a_small_step_but_not_a_large_one():
    committed = "time,mean,low,high\n1,0.9,0.89,0.91\n2,0.899,0.889,0.909\n3,0.5,0.49,0.51\n"
    found = moved_figures(committed, Table(["time", "mean", "low", "high"], [[1, 0.9, 0.89, 0.91]]))
    assert [difference.cause for difference in found] == ["resampled", "reshaped"]


def test_an_audit_of_a_model_that_opens_a_file_still_holds_when_the_folder_moves(project, monkeypatch):
    declared = THROW.replace("    def start", '    die: str = sk.param("", "A file", is_file=True)\n\n    def start')
    project.write(declared, "here/throw.py")
    project.write("8", "here/my sides.txt")
    project.write(f'{HEAD}fixed.die = "../my sides.txt"\n[[sections]]\nview = "audit"', "here/experiments/duel.toml")
    project.simkit("report", "here")
    assert 'simkit run ../throw.py:Throw "die=../my sides.txt"' in project.read("here/reports/duel/README.md")
    Path("here").rename("there")
    project.simkit("check", "there")


def test_a_sentence_may_only_tip_its_last_decimal():
    assert same_words("6.2% at LV 5", "6.3% at LV 5")
    assert not any(same_words("6.2% at LV 5", other) for other in ("6.4% at LV 5", "6.2% at LV 6", "6.2% by LV 5"))
