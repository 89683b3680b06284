import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import simkit as sk
from simkit.engine.program import new_memory
from simkit.engine.trial import DrawnRoll, Referee
from simkit.model.turns import so_far
from tests.campaigns.games import Bets, Caravan
from tests.support import DATA

SAMPLE = DATA / "saved" / "campaign-1.toml"


@pytest.fixture
def file(tmp_path):
    return Path(shutil.copy(SAMPLE, tmp_path / "march.toml"))


def edit(file, old, new):
    text = file.read_text()
    file.write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def test_a_file_of_format_1_opens_whole(file):
    campaign = sk.Campaign.open(file)
    assert [entry.title for entry in campaign.log] == ["Start", "Round 1", "Edit"]
    assert (campaign.seed, campaign.played, campaign.model.rounds, campaign.model.equal) == (2, 1, 12, "attack")
    assert campaign.position["owner"]["Gate"] == "players" and campaign.position["strength"]["Bandits"] == 1
    assert campaign.save(file).read_text() == SAMPLE.read_text()
    campaign.undo()
    assert campaign.position["owner"]["Gate"] == "Bandits"


@pytest.mark.parametrize("seed", range(4))
def test_every_kind_of_value_survives_a_save_after_each_turn(seed, tmp_path):
    file, referee = sk.Campaign(Caravan(), seed).save(tmp_path / "c.toml"), Referee(Caravan(), new_memory())
    unsaved = referee.start()
    for turn in range(5):
        with sk.Campaign.editing(file, Caravan) as campaign:
            campaign.advance()
        unsaved = referee.turn(unsaved, turn, DrawnRoll(referee.memory, seed, 0, turn))
        assert so_far((opened := sk.Campaign.open(file, Caravan)).model).position == unsaved
    assert len(opened.log) == 6


def test_comments_survive(file):
    edit(file, "\n[position]", "\n# after the siege\n[position]")
    edit(file, "fights = 0", "fights = 0  # so far")
    file.write_text(file.read_text() + "# about that edit\n")
    with sk.Campaign.editing(file) as campaign:
        campaign.undo()
        campaign.set(fights=3)
        campaign.advance(rolls={f"action of {name}": 12 for name in ("Bandits", "Skull Clan", "Spear Clan")})
    text = file.read_text()
    assert "# after the siege\n[position]" in text and "fights = 3  # so far" in text
    assert text.count("# about that edit") == 1 and not list(file.parent.glob("*kept*"))


def test_an_edit_by_hand_is_logged_and_can_be_undone(file):
    edit(file, 'Well = "Spear Clan"', 'Well = "bandits"')
    with sk.Campaign.editing(file) as campaign:
        assert "owner.Well: Spear Clan -> Bandits" in campaign.log[-1].told
    with sk.Campaign.editing(file) as campaign:
        assert len(campaign.log) == 4
        campaign.undo()
    assert file.read_text() == SAMPLE.read_text()


def test_a_dotted_parameter_can_be_typed_without_quotes(file):
    edit(file, "rounds = 12", "rounds = 12\nfactions.Bandits.max_strength = 9  # for now")
    with sk.Campaign.editing(file) as campaign:
        campaign.advance()
    assert sk.Campaign.open(file).model.setting("factions.Bandits.max_strength") == 9
    assert "# for now" in file.read_text()


def test_a_file_saved_on_windows_opens(file):
    file.write_bytes(b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"\n", b"\r\n"))
    with sk.Campaign.editing(file) as campaign:
        campaign.advance()
    assert sk.Campaign.open(file).played == 2 and not list(file.parent.glob("*kept*"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Bandits = 1,", "Bandits = -1,", "strength.Bandits needs a whole number from 0"),
        ("Bandits = 1,", "Bandit = 1,", "Did you mean 'Bandits'"),
        ('Gate = "players"', 'Gate = "playrs"', "Did you mean 'players'"),
        ("fights = 0", "fihgts = 0", "Did you mean 'fights'"),
        ("fights = 0", "fights = 2027-01-05", "needs a number"),
        ("fights = 0", "fights = none", "not valid TOML"),
        ("[position.owner]\nBarracks", "[position.owner]\n#Barracks", "lacks 'Barracks'"),
        ("rounds = 12", "rounds = -1", "out of range"),
        ('equal = "attack"', 'equal = "atack"', "Did you mean 'attack'"),
        ('model = "war"', 'model = "wor"', "Did you mean 'war'"),
        ("seed = 2", 'seed = "x"', "whole number"),
        ("played = 1", "month = 1", "Unknown name 'month'"),
        ("campaign_format = 1", "campaign_format = 2", "newer simkit"),
        ('[[log]]\ntitle = "Edit"', '[[log]]\ntitel = "Edit"', "log is damaged"),
    ],
)
def test_a_bad_edit_is_named_by_its_line(file, old, new, message):
    line = edit(file, old, new)
    with pytest.raises(sk.InputError, match=message) as caught:
        sk.Campaign.open(file)
    assert f"line {line}" in str(caught.value)


def test_a_save_never_replaces_what_it_has_not_seen(file):
    with pytest.raises(sk.InputError, match="there already"):
        sk.Campaign(sk.War()).save(file)
    first, second = sk.Campaign.open(file), sk.Campaign.open(file)
    first.advance()
    first.save(file)
    with pytest.raises(sk.InputError, match="changed meanwhile"):
        second.save(file)
    assert sk.Campaign.open(file).played == 2


def test_threads_take_turns(tmp_path):
    file = sk.Campaign(Bets(nights=9), 1).save(tmp_path / "c.toml")

    def advance(_):
        with sk.Campaign.editing(file, Bets) as campaign:
            campaign.advance()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(advance, range(6)))
    assert sk.Campaign.open(file, Bets).played == 6


def test_a_campaign_moves_with_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old").mkdir()
    Path("old/sheet.toml").write_text("fighting = 8\nexpenses = 1\n")
    sk.Campaign(sk.Lodge(sheet="old/sheet.toml"), 1).save("old/games/c.toml")
    Path("old").rename("new")
    with sk.Campaign.editing("new/games/c.toml") as campaign:
        campaign.advance()
    assert campaign.model.expenses == 1 and 'sheet = "../sheet.toml"' in Path("new/games/c.toml").read_text()


def test_settings_made_in_python_are_saved_or_refused(tmp_path):
    war = sk.War(map=sk.Map({"A": {"strength": 5}, "B": {"strength": 4}}), **{"factions.A.strength": 6})
    assert sk.Campaign.open(sk.Campaign(war).save(tmp_path / "war.toml")).model.world == war.world
    with pytest.raises(sk.InputError, match="cannot hold reward"):
        sk.Campaign(sk.Lodge(reward=lambda *_: {})).save(tmp_path / "lodge.toml")
