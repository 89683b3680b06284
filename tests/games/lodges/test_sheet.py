import pytest

import simkit as sk
from tests.support import ROOT

TYPED = """
Name = "<b>Whitechapel</b>"
Rank = "seasoned"
XP = 27
"Threat Level" = "3"
edges = ["Armoury", "Library, Specialized", "Alchemist’s Lab"]
style = "Hoarders"

[Attributes]
Fighting = "D10"

[[hindrances]]
Name = "=1+1"
Phase = "Income"
Modifier = -2
"""


def lodge_from(tmp_path, text, **parameters):
    (path := tmp_path / "lodge.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return sk.Lodge(sheet=path, **parameters)


def test_a_sheet_as_people_type_it(tmp_path):
    lodge = lodge_from(tmp_path, TYPED)
    edges = ["armory", "specialized_library", "alchemists_lab"]
    same = sk.Lodge(rank=1, xp=27, threat=3, fighting=10, edges=edges, style="hoarders", hindrances="=1+1: income -2")
    assert lodge.settings() | {"sheet": None} == same.settings()
    assert (lodge.dod, lodge.advances, lodge.income_to) == (2, 5, "treasury")


def test_parameters_override_the_sheet(tmp_path):
    assert lodge_from(tmp_path, TYPED, threat=9).threat == 9
    assert lodge_from(tmp_path, TYPED).replace(dod_step=3).dod == 3


def test_the_example_sheet_plays():
    lodge = sk.Lodge(months=1, sheet=ROOT / "experiments/data/whitechapel-lodge.toml")
    assert sk.solve(lodge).mean("rank") == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("thraet = 3", "lodge.toml.*Did you mean 'threat'"),
        ("threat = 3\nThreat = 4", "twice"),
        ("threat = 2.5", "lodge.toml: threat needs a whole number"),
        ("fighting = d8", "not valid TOML"),
        ("sheet = 'lodge.toml'", "Unknown parameter 'sheet'"),
        ("", "sets nothing"),
        ("[cabal]\nrank = 2", r"rank stands under \[cabal\]"),
        ("[Cabal.attributes]\nfighting = 8", r"fighting stands under \[cabal\]"),
        ("edges = ['chapel']", "needs the Church"),
        ("[[hindrances]]\nname = 'Debts'\nphase = 'income'\nthreat = 3", "in a Hindrance"),
    ],
)
def test_a_bad_sheet_is_refused(tmp_path, text, message):
    with pytest.raises(sk.InputError, match=message):
        lodge_from(tmp_path, text)
