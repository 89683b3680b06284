"""By default every answer fits a screen, and says how to get the rest."""

import io
import os
import re
import sys

import pytest

import simkit as sk
from simkit import registry
from simkit.cli import main
from tests.scratch import succeeds

OWN = """import simkit as sk

class Siege(sk.Model):
    wall_height: int = sk.param(3, "The height of the wall, which " + "is long in the telling and " * 9, 0, 200)
    ties: str = sk.ruling("Who wins a tie", {"wall": "the wall " * 30, "ram": "the ram"})

    def start(self):
        return {"harm": 0}

    def turn(self, s, roll):
        s.harm += roll("ram", "1d6") + (self.ties == "ram")

    def done(self, s):
        return s.harm >= self.wall_height + 5

    def measures(self):
        fell = sk.Measure("The wall falls", lambda s: s.harm > self.wall_height + 8)
        told = "Stones that lie in the moat beside tower {}, counted by the castellan on the morning after"
        return {"fell": fell} | {f"tower_{n}": sk.Measure(told.format(n), lambda s, n=n: s.harm + n) for n in range(60)}
"""
SMALL = "--method simulate --trials 60 --workers 1"
MODELS = {"factions": "war", "lodges": "lodge"}
PLAYED_BY = {
    "overview": "lodge months=9 dod=0..9",
    "lines": "claim lv=1..60",
    "heat_map": "claim lv=5..25:2 clout=0..12:3",
    "bars": "takeover bank=literal,capped ties=none,defender",
    "durations": "war",
    "strength_grid": "clash",
    "farming": "recapture",
    "scam_repairs": "recapture",
    "payment_table": "requisition",
    "next_town": "realm party=[30,35,42]",
    "town_sharing": "realm party=[30,35,42]",
    "lodge_builds": "lodge months=2",
    "lodge_recovery": "lodge --with within=3",
    "research_cost": "lodge months=6",
    "optional_rules": "war rounds=3",
    "luck": "march.toml",
} | dict.fromkeys(["city_changes", "city_holders", "city_leaders"], "city months=3")
ANALYSES = {
    "tune": "siege.py wall_height=0..20 --target 50%",
    "compare": "siege.py ties=wall,ram",
    "rulings": "siege.py",
    "sensitivity": "claim",
    "audit": "takeover months_held=1 --vary lv --vary months_held",
    "best_play": "siege.py wall_height=0..60",
}


def commands():
    yield from (f"run {name}" for name in (*registry.models(), "siege.py", "war map=megadungeon"))
    yield from (
        "run siege.py wall_height=0..60",
        "run siege.py wall_height=0..9 ties=wall,ram",
        "view summary siege.py",
    )
    for name, view in registry.views().items():
        game = view.__module__.split(".")[2]
        yield f"view {name} {PLAYED_BY.get(name) or MODELS.get(game, 'realm' if game == 'towns' else 'lodge')}"
    yield from (f"{name.replace('_', '-')} {ANALYSES.get(name, 'siege.py')}" for name in registry.analyses())


@pytest.fixture
def simkit(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "siege.py").write_text(OWN)

    def call(line):
        code = main(line.split())
        out, err = capsys.readouterr()
        assert code == 0, err
        return out

    return call


def assert_fits(text, width=120):
    lines = text.splitlines()
    assert len(lines) <= 45 and max(map(len, lines)) <= width, text


@pytest.mark.parametrize("line", [f"{line} {SMALL}" for line in commands()] + ["dice d100", "dice 30d10 20d20 d100"])
def test_every_answer_fits_a_screen(simkit, line):
    if "march.toml" in line:
        simkit("start march.toml siege.py wall_height=30 --seed 1")
        simkit("advance march.toml")
    assert_fits(out := simkit(line))
    assert re.search(r"(?m)^  .*\S  +\S", out), "the main table is there"
    assert not re.search(r"(?<![\d.])[1-8]\d?\.\d{3,}%", out)


@pytest.mark.parametrize("line", ["run lodge", "run war", "run siege.py wall_height=0..9", "view lodge_ranks lodge"])
def test_a_narrow_terminal_is_fitted_too(simkit, monkeypatch, line):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", screen := Terminal())
    monkeypatch.setattr("shutil.get_terminal_size", lambda: os.terminal_size((72, 24)))
    simkit(f"{line} {SMALL}")
    assert_fits(screen.getvalue(), 72)


@pytest.mark.parametrize("line", ["models", "views", "explain lodge", "explain war", "explain siege.py"])
def test_listings_are_whole_but_no_wider_than_a_screen(simkit, line):
    out = simkit(line)
    assert max(map(len, out.splitlines())) <= 120 and "There is more" not in out


@pytest.mark.parametrize("line", ["run siege.py", "view summary siege.py", "run siege.py wall_height=1,2"])
def test_all_gives_what_the_screen_leaves_out(simkit, line):
    brief, whole = simkit(line), simkit(f"{line} --all")
    assert brief.endswith("add --all, or --format csv for a spreadsheet.\n") and "There is more" not in whole
    assert "59," not in brief and "59," in whole and "tower_" not in whole
    assert "tower_59" in simkit(f"{line} --format csv")


def test_a_long_scale_is_shown_at_round_steps_with_both_ends(simkit):
    rows = re.findall(r"(?m)^ +(\d+) ", simkit("view lines pool dice=1..99"))
    assert list(map(int, rows)) == [1, *range(5, 99, 5), 99]


def test_a_two_way_sweep_is_a_grid(simkit):
    rows = [line.split() for line in simkit("run takeover lv=10,20,30 attacker_pool=5,7").splitlines()]
    chances = [str(sk.solve(sk.Takeover(lv=20, attacker_pool=pool)).mean("taken")) for pool in (5, 7)]
    assert ["LV", "5", "7"] in rows and ["20", *chances] in rows


def test_a_war_leads_with_its_map_and_who_wins(simkit):
    result = sk.simulate(sk.War(), trials=400)
    heading, verdict, *_ = (" ".join(part.split()) for part in simkit("run war --trials 400").split("\n\n"))
    assert heading.startswith("War map=three-clans") and verdict.startswith("The winner is Bandits")
    assert f"Skull Clan {result.mean('wins.Skull Clan')}" in verdict


def test_a_sweep_gives_every_points_own_remark(simkit):
    assert simkit("run dice text=2d6,3d6,4d6dl1").count("is read as") == 3


def test_a_sweep_tells_of_doom_whatever_it_was_asked():
    finding = sk.views.lines(sk.Lodge(months=30), {"dod": [0, 9]}, "xp", trials=60)
    assert "doomed" in finding.verdict and set(finding.table["measure"]) == {"xp"}


def test_in_python_an_answer_fits_and_its_page_holds_everything():
    for answer in (
        sk.simulate(sk.Lodge(), trials=60),
        sk.views.lodge_ranks(sk.Lodge(), trials=60),
        sk.dice_odds("d100"),
    ):
        assert_fits(repr(answer))
        assert ".page()" in repr(answer) and ".page()" in answer._repr_html_()
        assert len(repr(answer.page()).splitlines()) > 45


def test_ipython_ends_a_bad_value_and_a_stopped_cell_in_a_line_or_two(tmp_path):
    script = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance(colors="nocolor")
shell.run_cell("import simkit as sk\\nsk.run(sk.Takeover(lv=0))")
shell.run_cell('''
class Stopped(sk.Pool):
    def turn(self, s, roll):
        raise KeyboardInterrupt
sk.simulate(Stopped(), workers=1)''')
"""
    where, bad, stopped = succeeds(
        "env", f"IPYTHONDIR={tmp_path}", sys.executable, "-c", script, folder=tmp_path
    ).splitlines()
    assert where == "Line 2: sk.run(sk.Takeover(lv=0))" and bad.startswith("InputError: lv=0") and stopped == "Stopped."
