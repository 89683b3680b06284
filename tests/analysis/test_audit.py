import csv
import io
import shlex
from functools import cache

import pytest

import simkit as sk
from simkit.analysis.common.effort import Effort
from simkit.batch.options import Options
from simkit.cli import main
from simkit.views.commands import command
from tests.analysis.models import Leap, Orchard, Poisoner, Pothole, Siege


@cache
def audited(model, **options):
    return sk.audit(model, workers=1, **options)


def finding(audit, kind, parameter):
    return next((f for f in audit.findings if (f.kind, f.parameter) == (kind, parameter)), None)


def test_the_bank_makes_a_takeover_foregone_until_a_ruling_repairs_it():
    found = finding(audited(sk.Takeover(lv=20)), "foregone conclusion", "months_held")
    assert found.marked[0] == 4 and found.figure == 0
    assert "From months_held=4 on" in found.sentence and "bank=capped" in found.sentence
    assert not finding(audited(sk.Takeover(lv=20, bank="capped"), most=100), "foregone conclusion", "months_held")


def test_lv_16_to_20_are_the_same_takeover():
    assert "LV 16 to 20 are the same takeover" in finding(audited(sk.Takeover(lv=20)), "plateau", "lv").sentence


def test_refusing_to_defend_can_beat_defending():
    assert "from 50.0% to 1.6% at lv=20" in finding(audited(sk.Takeover(lv=20)), "reversal", "defended").sentence


def test_a_parameter_that_other_settings_wake_is_not_called_dead():
    assert not [f for f in audited(sk.Takeover(lv=20)).findings if f.kind == "no effect"]


def test_a_parameter_that_waits_for_an_option_is_told_from_a_dead_one():
    found = audited(Poisoner())
    assert [f.parameter for f in found.findings if f.kind == "no effect"] == ["plume"]
    assert "dose and spill with poison=true." in str(found) and "into play: stack and hands." in str(found)


def test_settings_outside_the_scan_can_wake_a_parameter():
    assert not sk.audit(Poisoner(), parameters="dose").findings


@pytest.mark.parametrize("model", [sk.Requisition(), sk.Trait()], ids=repr)
def test_an_unused_option_is_not_called_dead(model):
    assert not [f for f in audited(model, most=100).findings if f.kind == "no effect"]


def test_chances_that_merely_fade_away_are_one_finding():
    never, always = audited(sk.Claim()).findings
    assert (never.parameter, never.figure < 0.001, always.figure > 0.999) == ("lv", True, True)
    assert "Likewise pool=2 to 3" in never.sentence


def test_it_says_what_it_did_not_scan(monkeypatch):
    assert "pay=levy" in next(note for note in audited(sk.Requisition(), most=100).notes if "cannot be played" in note)
    assert "Not scanned, for lack of a range: roster" in str(audited(sk.Claim()))
    monkeypatch.setattr(Effort, "variants", 6)
    found = sk.audit(Siege())
    assert "(2 of its 6 parameters)" in found.verdict
    assert "to save time: troops, gold, banners and truce." in str(found)


def test_careers_on_hex_towns_stall():
    found = audited(sk.Realm(urban_share=0), parameters=("offers", "urban_share", "levies")).findings[0]
    assert (found.kind, found.parameter) == ("stalemate", "offers")
    assert found.figure < 50 and "urban_share=1" in found.sentence


@pytest.mark.parametrize("options", [{}, {"method": "simulate", "trials": 5000}])
def test_it_finds_the_planted_faults_and_no_others(options):
    found = {(f.kind, f.parameter): list(f.marked) for f in audited(Siege(), most=100, **options).findings}
    assert found == {
        ("foregone conclusion", "wall"): [6, 7, 8, 9],
        ("cliff", "rams"): [3, 4],
        ("reversal", "troops"): [5],
        ("plateau", "gold"): [4, 5, 6, 7],
        ("no effect", "banners"): [0, 1, 2, 3, 4, 5],
        ("stalemate", "truce"): [3, 4, 5],
    }


def test_a_ruling_repairs_a_planted_fault():
    assert not finding(audited(Siege(high_walls="hinder"), most=100), "foregone conclusion", "wall")


def test_an_edge_between_scanned_values_is_found_exactly():
    found = sk.audit(Leap(), parameters={"width": range(10, 200, 9)})
    assert finding(found, "foregone conclusion", "width").marked[0] == 23


def test_settings_that_are_already_decided_come_first():
    assert sk.audit(sk.Takeover(lv=20, months_held=6)).findings[0].where == "as set"


def test_a_game_of_fixed_length_stalls_only_under_its_cap():
    assert finding(audited(Orchard()), "stalemate", "")
    assert not finding(audited(Orchard(cap=60)), "stalemate", "")


def test_sound_rules_give_no_finding():
    assert not sk.audit(Leap(), parameters="bonus").findings


@pytest.mark.parametrize(
    ("model", "options"), [(sk.Takeover(lv=20), {}), (Siege(), {"most": 100, "method": "simulate", "trials": 5000})]
)
def test_each_command_shows_its_finding(model, options, capsys):
    for found in audited(model, **options).findings:
        assert main([*shlex.split(found.command)[1:], "--format", "csv"]) == 0, found.command
        rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
        shown = [float(row["mean"]) for row in rows if row["measure"] == found.about.asked.measure]
        for figure in (figure for curve in found.curves.values() for figure in curve.values()):
            assert any(mean == pytest.approx(figure, abs=1e-8) for mean in shown), found.command


def test_a_command_quotes_names_with_spaces(capsys):
    model = sk.War(rounds=3).replace({"factions.Skull Clan.strength": 4})
    line = command(model, {"factions.Spear Clan.strength": [2, 3, 4, 6]}, "wins.Skull Clan", Options(trials=50), True)
    assert main([*shlex.split(line)[1:], "--format", "csv"]) == 0
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [row["factions.Spear Clan.strength"] for row in rows] == ["2", "3", "4", "6"]
    assert '"factions.Skull Clan.strength=4"' in line


def test_a_model_that_cannot_be_typed_gets_a_line_of_python():
    model = sk.Takeover(lv=20, attacker_spread=lambda purse: purse.clout)
    found = sk.audit(model, parameters="months_held").findings[0]
    assert (eval(found.command, {"sk": sk, "model": model}).query("months_held >= 4")["mean"] == 0).all()


def test_a_range_of_up_to_60_is_tried_in_full_however_costly(monkeypatch):
    monkeypatch.setattr(Effort, "variants", 6)
    assert list(finding(sk.audit(Pothole(), parameters="spot"), "foregone conclusion", "spot").marked) == [38]


def test_it_claims_nothing_about_values_that_it_did_not_try():
    found = sk.audit(Pothole(), parameters={"spot": range(1, 51, 7)})
    assert "(at the 8 values tried)" in found.findings[0].sentence and "spot (8 from 1 to 50)" in str(found)
    dead = finding(sk.audit(Leap(), parameters={"hat_size": [1, 5, 9]}), "no effect", "hat_size")
    assert "from 1 to 9 (at the 3 values tried)" in dead.sentence


def test_bad_news_is_told_as_set_and_where_it_begins():
    assert "'doomed' as set" in sk.audit(sk.Lodge(dod=7), parameters={"dod": [7]}, trials=200).verdict
    assert 7 in finding(sk.audit(sk.Lodge(), parameters={"dod": [0, 7]}, trials=200), "doomed", "dod").marked


def test_a_command_names_files_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "pack.csv").write_text("name,attribute,skill\nAda,3,3\n")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    line = command(sk.Claim(roster=tmp_path / "pack.csv"), {"lv": [5, 9]}, "claimed", Options(), False)
    assert line == "simkit run claim roster=../pack.csv lv=5,9 --measure claimed"
