import csv
import io
import json
import ntpath
import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import simkit as sk
from simkit.present import page as pages
from simkit.reports import folders
from tests.reports.samples import HEAD, SWEEP, throwing

AWKWARD = ["<script>alert(1)</script>", "=1+1", "$x$", "[bold]", "a|b"]


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_report_leads_with_the_answer_and_holds_figures_chart_page_and_recipe(project):
    throwing(project)
    project.simkit("report")
    title, answer = project.read("reports/duel/README.md").split("\n\n")[:2]
    assert title == "# How often does it hit?" and "83.3%" in answer and "33.3%" in answer
    hits = {r["need"]: float(r["mean"]) for r in rows(project.read("reports/duel/sweep.csv")) if r["measure"] == "hit"}
    assert hits == pytest.approx({str(need): (7 - need) / 6 for need in range(2, 6)})
    recipe = json.loads(project.read("reports/duel/recipe.json"))
    assert (recipe["parameters"]["sides"], recipe["rulings"]) == (6, {"ties": "hit"})
    assert (recipe["seed"], recipe["version"]) == (0, sk.__version__)
    picture, *links = Parsed(project.read("reports/duel/report.html")).addresses
    assert links == ["sweep.csv", "../../experiments/duel.toml", "recipe.json", "../reports.html"]
    assert Parsed(project.read("reports/reports.html")).addresses == ["duel/report.html"]
    assert "The throw hits" in ElementTree.fromstring(unquote(picture.removeprefix("data:image/svg+xml,"))).itertext()
    assert "[How often does it hit?](duel/README.md)" in project.read("reports/README.md")
    for link in re.findall(r"\]\((.+?)\)", project.read("reports/duel/README.md")):
        assert Path("reports/duel", link).is_file()


def test_the_same_small_files_come_from_any_folder(project, monkeypatch):
    path = throwing(project)
    project.simkit("report")
    before = project.files()
    monkeypatch.chdir(path.parent)
    project.simkit("report", "duel.toml")
    assert project.files() == before
    assert sum(map(len, before.values())) < 30_000
    assert not any(str(project.root).encode() in content for content in before.values())


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
@pytest.mark.parametrize("step", ["chart", "first rename", "second rename"])
def test_an_interrupted_or_failed_run_leaves_the_old_report_whole(project, monkeypatch, step, failure):
    throwing(project)
    monkeypatch.setattr(pages, "small_svg", lambda *_: b"<svg/>")
    project.simkit("report")
    before, rename = project.files("reports"), Path.rename
    project.edit("experiments/duel.toml", "2..5", "1..6")

    def failing_rename(path, target):
        if path.name == ("duel" if step == "first rename" else "new"):
            raise failure
        return rename(path, target)

    def failing_chart(*_):
        raise failure if isinstance(failure, KeyboardInterrupt) else sk.InputError("No chart.")

    monkeypatch.setattr(*((pages, "small_svg", failing_chart) if step == "chart" else (Path, "rename", failing_rename)))
    project.simkit("report", exits=130 if isinstance(failure, KeyboardInterrupt) else 2)
    assert project.files("reports") == before
    assert sorted(path.name for path in Path("reports").iterdir()) == ["README.md", "duel", "reports.html"]


@pytest.mark.parametrize(
    "theirs", ["reports/duel/notes.md", "reports/duel/recipe.json", "reports/duel", "reports/README.md"]
)
def test_what_simkit_did_not_write_is_never_overwritten(project, theirs):
    throwing(project)
    project.write("{}", theirs)
    before = project.files()
    assert "in the way" in project.simkit("report", exits=2)
    assert project.files() == before


def test_old_files_go_and_files_that_people_added_stay(project):
    throwing(project)
    project.simkit("report")
    project.write("mine", "reports/duel/drafts/sweep.csv")
    project.write("mine", "reports/duel/outcome.csv")
    project.write(HEAD)
    assert "was not written by simkit" in project.simkit("report", exits=2)
    Path("reports/duel/outcome.csv").rename("reports/duel/mine.csv")
    project.simkit("report")
    assert not Path("reports/duel/sweep.csv").exists()
    assert project.read("reports/duel/drafts/sweep.csv") == project.read("reports/duel/mine.csv") == "mine"
    project.simkit("check")


@pytest.mark.parametrize("link", ["reports", "reports/duel"])
def test_a_link_does_not_lead_the_report_elsewhere(project, link):
    throwing(project)
    Path("elsewhere").mkdir()
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(project.root / "elsewhere")
    project.simkit("report", exits=2)
    assert not project.files("elsewhere")


def test_no_name_in_a_file_leads_outside_the_report(project):
    throwing(project, HEAD + '[[sections]]\nview = "summary"\ntitle = "../../kept"')
    project.write("mine", "kept.csv")
    project.simkit("report")
    project.edit("reports/duel/recipe.json", '"files": {', '"files": {"../../kept.csv": "",')
    project.simkit("report")
    assert project.read("kept.csv") == "mine" and Path("reports/duel/kept.csv").exists()
    for name in ("...toml", "README.md.toml", "con.toml", "COM1.x.toml"):
        assert "Rename" in project.simkit("report", str(project.write(SWEEP, f"experiments/{name}")), exits=2)


@pytest.fixture
def reported(project, monkeypatch):
    monkeypatch.setattr(pages, "small_svg", lambda *_: b"<svg/>")
    throwing(project)
    project.simkit("report")
    return project


@pytest.mark.parametrize("name", ["README.md", "reports.html", "duel/README.md", "duel/sweep.csv", "duel/recipe.json"])
def test_an_edit_is_kept_under_another_name_and_that_is_said(reported, name):
    path = Path("reports", name)
    for number in (1, 2):
        reported.edit(path, "hit", f"my word {number}")
        edited, copy = path.read_bytes(), path.with_stem(f"{path.stem}.kept-{number}")
        assert f"kept as {copy}" in " ".join(reported.simkit("report").split())
        assert copy.read_bytes() == edited != path.read_bytes()
    assert "kept" not in reported.simkit("report")
    reported.simkit("check")


def test_an_unedited_index_is_replaced_after_a_report_was_deleted(reported):
    shutil.rmtree("reports/duel")
    assert "kept" not in reported.simkit("report")


def test_the_report_of_another_experiment_is_not_replaced_but_a_moved_ones_is(reported):
    reported.write(SWEEP.replace("How often", "Why"), "drafts/duel.toml")
    before = reported.files()
    assert "report of experiments/duel.toml" in reported.simkit("report", "drafts", "--out", "reports", exits=2)
    assert reported.files() == before
    Path("experiments").rename("moved")
    reported.simkit("report", "drafts", "--out", "reports", exits=2)
    reported.simkit("report", "moved", "--out", "reports")


@pytest.mark.parametrize("written_anew", [False, True])
def test_notes_that_a_kill_left_in_the_hidden_folder_come_back(reported, written_anew):
    shutil.copytree("reports/duel", "reports/.simkit-x/old")
    reported.write("mine", "reports/.simkit-x/old/notes.md")
    if not written_anew:
        shutil.rmtree("reports/duel")
    assert "Restored" in reported.simkit("report")
    assert reported.read("reports/duel/notes.md") == "mine" and not Path("reports/.simkit-x").exists()


def test_notes_outlive_a_failure_to_put_the_old_report_back(reported, monkeypatch):
    reported.write("mine", "reports/duel/notes.md")
    rename = Path.rename
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", lambda path, to: rename(path, to if path.name == "duel" else "no/such/folder"))
        reported.simkit("report", exits=2)
    reported.simkit("report")
    assert reported.read("reports/duel/notes.md") == "mine"


def test_a_csv_that_is_open_in_a_spreadsheet_is_named_as_the_likely_cause(reported, monkeypatch):
    def in_use(path, target):
        raise PermissionError(13, "Access is denied")

    before = reported.files()
    monkeypatch.setattr(Path, "rename", in_use)
    assert "spreadsheet" in reported.simkit("report", exits=2)
    assert reported.files() == before


def test_a_section_is_not_named_after_a_windows_device(reported):
    reported.write(HEAD + "".join(f'[[sections]]\nview = "summary"\ntitle = "{t}"\n' for t in ("COM1", "con", "lpt9")))
    reported.simkit("report")
    assert not any(map(ntpath.isreserved, os.listdir("reports/duel")))


def test_a_report_on_another_drive_is_refused(monkeypatch):
    monkeypatch.setattr(folders, "os", SimpleNamespace(path=ntpath))
    monkeypatch.setattr(folders, "_experiments", lambda path: [Path("C:/game/duel.toml")])
    with pytest.raises(sk.InputError, match="another drive"):
        folders.places([Path("game")], Path("D:/reports"))


def test_where_reports_go(project):
    throwing(project)
    project.write(SWEEP, "drafts/duel.toml")
    project.simkit("report", "drafts/duel.toml")
    assert Path("drafts/reports/duel/README.md").exists()
    assert "would share" in project.simkit("report", "drafts", "experiments", "--out", "site", exits=2)
    assert "duel.toml" in project.simkit("report", "duel", exits=2)
    assert not Path("site").exists() and not Path("reports").exists()


def test_awkward_names_stay_text(project):
    factions = "".join(f"[factions.'{name}']\nstrength = {4 + i}\n" for i, name in enumerate(AWKWARD))
    project.write(factions, "map.toml")
    project.write("name,attribute,skill\nAda,3,3\n", "experiments/=1+1.csv")
    project.write("name,attribute,skill\nAda,3,4\n", "experiments/$x$ [bold] a|b.csv")
    words = " ".join(AWKWARD)
    project.write(f"""question = '{words}'\nabout = '{words}'\nmodel = "war"\ntrials = 200
        fixed = {{ map = "../map.toml", rounds = 5 }}
        [[sections]]\nview = "lines"\nmeasure = {[f"wins.{name}" for name in AWKWARD]}\nsweep.recovery = [0, 1]
        [[sections]]\ntitle = '{words}'\nview = "bars"\nmodel = "takeover"\nmeasure = "taken"
        sweep.attacker_roster = ["=1+1.csv", "$x$ [bold] a|b.csv"]
        [[expectations]]\nmeasure = 'wins.{AWKWARD[0]}'\nat_least = 1""")
    assert AWKWARD[0] in project.simkit("report")
    page = Parsed(project.read("reports/duel/report.html"))
    assert "script" not in page.tags and words in page.text
    for markdown in (project.read("reports/duel/README.md"), project.read("reports/README.md")):
        assert not re.search(r"<script|(?<!\\)\$x|(?<!\\)\[bold|a\|b", markdown)
    chart = "".join(ElementTree.parse("reports/duel/lines.svg").getroot().itertext())
    assert all(name in "".join(chart.split()) for name in AWKWARD)  # a legend folds long names
    (rosters,) = Path("reports/duel").glob("script*.csv")
    assert rows(rosters.read_text())[0]["attacker_roster"] == "'=1+1.csv"
    assert AWKWARD[0] in project.simkit("check", "--junit", "check.xml", exits=1)
    assert any(AWKWARD[0] in case.get("name") for case in ElementTree.parse("check.xml").iter("testcase"))
