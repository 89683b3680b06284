import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import simkit as sk
from simkit.campaigns.loading import load_model
from simkit.cli import main
from simkit.views.explorer.screen import Explorer
from tests.support import ROOT

HOUSE = """from tests.campaigns.games import Bets

class Mine(Bets):
    pass

class Generous(Bets):
    def start(self):
        return super().start() | {"tips": 2}

    def turn(self, s, roll):
        super().turn(s, roll)
        s.purse += s.tips
"""


@pytest.fixture
def simkit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("house.py").write_text(HOUSE)

    def call(*words, typed="", status=0):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        found, (out, err) = main(list(words)), capsys.readouterr()
        assert found == status, err
        return out + err

    call("start", "c.toml", "house.py:Mine", "--seed", "1")
    return call


def test_a_decision_is_never_made_unasked(simkit):
    before = Path("c.toml").read_text()
    said = simkit("advance", "c.toml", status=2)
    assert "take (default)" in said and "gamble" in said and "--choose bet=take" in said
    assert Path("c.toml").read_text() == before
    assert "no option" in simkit("advance", "c.toml", typed="fold\ngamble\n")
    simkit("advance", "c.toml", "--choose", "bet=gamble")
    assert "The game is over" in simkit("advance", "c.toml", "--default")
    assert [entry.choices["bet"] for entry in sk.Campaign.open("c.toml").log[1:]] == [["gamble"], ["gamble"], ["take"]]


def test_dice_from_the_table_edits_and_undo(simkit):
    simkit("advance", "c.toml", "--default", "--ask-dice", "--roll", "card=5", typed="9\n4\n")
    assert "purse: 13 -> 15" in simkit("set", "c.toml", "purse+=2")
    assert "nights is now 5" in simkit("set", "c.toml", "nights=5")
    assert "nights is now 5" in simkit("undo", "c.toml")
    assert "there already" in simkit("start", "c.toml", "war", status=2)
    campaign = sk.Campaign.open("c.toml")
    assert (campaign.position["purse"], campaign.model.nights) == (15, 3)


def test_edges_come_and_go(simkit):
    simkit("start", "l.toml", "lodge")
    assert "[] -> [chapel]" in simkit("set", "l.toml", "edges+=Chapel")
    assert "[chapel] -> []" in simkit("set", "l.toml", "edges-=Chapel")


def test_a_campaign_goes_wherever_a_model_does(simkit):
    simkit("advance", "c.toml", "2", "--default", "--roll", "offer=1,1", "--roll", "card=5,1")

    def table(*words):
        found = json.JSONDecoder().raw_decode(simkit(*words, "--measure", "won", "--format", "json"))[0]
        return found["table"] if isinstance(found, dict) else found

    assert [row["mean"] for row in table("run", "c.toml", "bonus=0,2")] == pytest.approx([23.5, 25.5])
    assert table("view", "fan", "c.toml")[0]["night"] == 2
    assert "25.5" in simkit("compare", "c.toml", "--against", "house.py:Generous")
    assert "bonus=3" in simkit("tune", "c.toml", "bonus=0..5", "--target", "26.5")
    Path("e.toml").write_text('question = "Ahead"\nmodel = "c.toml"\n[[sections]]\ntitle = "Luck"\nview = "luck"\n')
    simkit("report", "e.toml")
    assert "is 9 after night 2" in next(Path().rglob("README.md")).read_text()


def test_the_explorer_follows_a_campaign_and_copies_its_name(simkit):
    simkit("advance", "c.toml", "--default", "--roll", "offer=4", "--roll", "card=5")
    explorer = Explorer(load_model("c.toml")(bonus=2), None, {}, "c.toml")
    assert explorer.copied("command").startswith("simkit run c.toml bonus=2")
    exec(explorer.copied("python"), copied := {})
    assert sk.solve(copied["model"]).mean("won") == sk.solve(explorer.model).mean("won")
    explorer.watch.look()
    simkit("advance", "c.toml", "--default")
    explorer.watch.look()
    assert "after night 2" in explorer.model.remarks()[0] and explorer.model.bonus == 2


def test_a_sheet_with_a_month_points_to_campaigns(simkit):
    Path("sheet.toml").write_text("xp = 7\nmonth = 17\n")
    assert "lodge sheet=sheet.toml --played 17" in simkit("run", "lodge", "sheet=sheet.toml", status=2)


def test_commands_at_once_lose_no_turn(tmp_path):
    file = sk.Campaign(sk.Claim(lv=40), 1).save(tmp_path / "c.toml")
    words = [sys.executable, "-m", "simkit", "advance", file, "--default"]
    running = [subprocess.Popen(words, cwd=ROOT, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [each.wait() for each in running] == [0, 0, 0]
    assert sk.Campaign.open(file).played == 3
