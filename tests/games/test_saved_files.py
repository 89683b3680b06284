"""Users' files keep their meaning. `as-read.json` holds what the first release made of each."""

import json

import pytest

import simkit as sk
from tests.support import DATA

SAVED = DATA / "saved"
AS_READ = json.loads((SAVED / "as-read.json").read_text())


@pytest.mark.parametrize("name", ["hexes.toml", "unindented-hexes.toml", "squares.toml"])
def test_a_map(name):
    assert sk.Map.load(SAVED / name) == sk.Map(**AS_READ[name])


def test_a_lodge_sheet():
    lodge, same = sk.Lodge(sheet=SAVED / "lodge.toml"), sk.Lodge(**AS_READ["lodge.toml"])
    assert lodge.settings() | {"sheet": None} == same.settings()


def test_a_roster():
    members = sk.Cadre.read(SAVED / "cadre.csv").members
    assert [[m.name, m.attribute, m.skill, m.clout, m.coins] for m in members] == AS_READ["cadre.csv"]


@pytest.mark.parametrize(
    ("kind", "name", "path"),
    [
        (sk.War, "map", "saved/hexes.toml"),
        (sk.Lodge, "sheet", "saved/lodge.toml"),
        (sk.Claim, "roster", "saved/cadre.csv"),
    ],
)
def test_a_path_stays_as_it_was_written(monkeypatch, kind, name, path):
    monkeypatch.chdir(DATA)
    model = kind(**{name: path})
    assert (str(model.setting(name)), repr(model)) == (path, f"{kind.__name__}({name}={path!r})")
