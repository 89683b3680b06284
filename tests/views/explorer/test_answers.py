import re
import shlex
from pathlib import Path

import pytest

import simkit as sk
from simkit.batch.loading import load_model
from simkit.cli import main
from simkit.views.explorer import answers
from simkit.views.explorer.screen import Explorer
from tests.views.explorer.games import MISSPELT, ON_A_D12, VAULT, has_chart, said, type_in

QUICK = {"trials": 200, "workers": 1}


@pytest.fixture
def vault(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("vault.py").write_text(VAULT)
    return Explorer(load_model("vault.py")(), None, {}, "vault.py")


def save(explorer, file, text):
    explorer.watch.look()
    Path(file).write_text(text)
    explorer.watch.look()


def test_across_tries_every_value_of_a_short_range():
    explorer = sk.explore(sk.Takeover(lv=15))
    explorer.across.value = "months_held"
    assert "months_held=0..12" in explorer.copied("command") and "from months held 3 on" in said(explorer)


def test_a_range_typed_in_a_box_is_swept_and_values_left_out_are_named():
    explorer = sk.explore(sk.Claim(pool=3), ["rolls_made"])
    type_in(explorer, "rolls_made", "rolls_made=0..4")
    assert explorer.across.value == "rolls_made" and explorer.model == sk.Claim(pool=3)
    assert re.search("Not tried: .*4.*leaves no roll", said(explorer)) and has_chart(explorer)


def test_all_wins_share_a_chart():
    war = sk.War(rounds=20)
    ax = sk.charts.style.new_axes(shown=False)
    answers.alone(war, "", QUICK).draw(ax)
    wins = [name for name in war.measures() if name.startswith("wins.")]
    result = sk.run(war, **QUICK)
    assert [bar.get_width() for bar in ax.patches] == [result.mean(name).value for name in wins]
    assert answers.across(war, None, "recovery", [0, 1], "", QUICK).measures == wins


def test_a_pinned_setting_is_compared_with_the_next(vault):
    vault.pin.value = True
    vault.controls["tools.picks"].value = 1
    assert re.search(r"is 66.7%, against 50.0% pinned: \+16.6?7 points", said(vault))
    vault.across.value = "lock"
    assert re.search("to 33.3% at lock 6.*Pinned: .*to 16.7% at lock 6", said(vault)) and has_chart(vault)
    vault.pin.value = False
    assert "inned" not in said(vault)


@pytest.mark.parametrize(
    ("pinned", "model", "shown", "words"),
    [
        (sk.Takeover(), sk.Takeover(lv=10), "days", "When the attacker takes"),
        (sk.Takeover(), sk.Takeover(roll_days=3), "", "as when pinned"),
        (sk.War(rounds=9), sk.War("hex", 9), "", "Pinned: "),
        (sk.Lodge(months=12), sk.Lodge(months=12, fighting=10), "months_to_seasoned", "Pinned: "),
    ],
)
def test_a_pin_suits_durations_other_maps_and_events_that_may_never_come(pinned, model, shown, words):
    answer = answers.against(model, pinned, shown, QUICK)
    assert words in " ".join([answer.verdict, *answer.notes]) and sk.charts.image(answer.draw)


def test_edits_to_the_file_are_followed_and_a_pin_keeps_the_earlier_rules(vault):
    vault.controls["lock"].value, vault.pin.value = 6, True
    save(vault, "vault.py", ON_A_D12)
    assert "is 58.3%, against 16.7% pinned" in said(vault) and "earlier rules" in said(vault)
    save(vault, "vault.py", VAULT.replace("lock", "latch"))
    assert "latch" in vault.controls and "lock" not in vault.controls and "lock=6" in said(vault)


@pytest.mark.parametrize(("source", "cause"), [(MISSPELT, "line 14.*lokc"), (VAULT + "if", "line 18.*SyntaxError")])
def test_a_broken_file_is_an_error_until_it_is_mended(vault, source, cause):
    save(vault, "vault.py", source)
    assert re.search(f"vault.py.*{cause}", said(vault)) and not has_chart(vault)
    vault.controls["tools.picks"].value = 0
    assert not has_chart(vault)
    save(vault, "vault.py", ON_A_D12)
    assert "75.0%" in said(vault) and has_chart(vault)


def test_edits_to_a_data_file_are_followed(tmp_path):
    (sheet := tmp_path / "lodge.toml").write_text("threat = 3")
    explorer = sk.explore(sk.Lodge(months=2, sheet=str(sheet)), **QUICK)
    save(explorer, sheet, "threat = ")
    assert "lodge.toml" in said(explorer) and not has_chart(explorer)
    save(explorer, sheet, "threat = 11")
    assert explorer.controls["threat"].value == 11 and has_chart(explorer)


def test_a_fault_in_a_class_of_ones_own_is_told_by_its_cause():
    class Fragile(sk.Pool):
        def check(self):
            return 1 / (self.dice - 3)

    explorer = sk.explore(Fragile(dice=4))
    explorer.controls["dice"].value = 3
    assert "ZeroDivisionError" in said(explorer) and not has_chart(explorer)
    explorer.controls["dice"].value, explorer.copy_as.value = 5, "command"
    assert "Only Python" in explorer.copy.value


def assert_copies_give(figure, explorer, capsys):
    *set_up, call = explorer.copied("python").splitlines()
    exec("\n".join(set_up), names := {})
    assert figure in repr(eval(call, names))
    assert main(shlex.split(explorer.copied("command"))[1:]) == 0
    assert figure in capsys.readouterr().out
    Path("copied.toml").write_text(explorer.copied("experiment"), encoding="utf-8")
    assert main(["report", "copied.toml"]) == 0
    assert figure in next(Path().rglob("copied/README.md")).read_text(encoding="utf-8")


def test_copies_give_the_figures_on_screen(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    explorer = sk.explore(sk.War(rounds=9), seed=3, **QUICK)
    explorer.controls["factions.Skull Clan.strength"].value, explorer.measure.value = 6, "wins.Skull Clan"
    assert_copies_give(re.search(r"\d+\.?\d*%", said(explorer))[0], explorer, capsys)


@pytest.mark.parametrize("file", ["copied_vault.py", "my vault's-2.py"])
def test_copies_of_a_sweep_of_ones_own_game(file, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path(file).write_text(VAULT)
    vault = sk.explore(load_model(file))
    vault.controls["tools.picks"].value, vault.across.value = 1, "lock"
    assert_copies_give("33.3% at lock 6", vault, capsys)
