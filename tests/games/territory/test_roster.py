"""Cadres, and their rosters as spreadsheets save them."""

import pytest

import simkit as sk
from tests.support import DATA, ROOT

SAMPLE = ROOT / "examples" / "cadre.csv"
HEADER = "name,attribute,skill,rites,coins\n"
TWO = HEADER + "Ann Lee,3,2,4,1\nBo,4,4,0,0\n"
SHEETS = DATA / "rosters/character-sheet.csv"
PAIR = sk.Cadre([sk.Member("Ann Lee", 3, 2, rites=4, coins=1), sk.Member("Bo", 4, 4)])


@pytest.fixture
def read(tmp_path):
    def saved_and_read(text):
        (tmp_path / "roster.csv").write_bytes(text.encode())
        return sk.Cadre.read(tmp_path / "roster.csv")

    return saved_and_read


def test_the_sample_adds_up_every_source_of_clout():
    cadre = sk.Cadre.read(SAMPLE)
    assert (cadre.pool, cadre.clout, cadre.coins) == (6, 16, 2)
    assert [member.clout for member in cadre.members] == [6, 4, 3, 3]


def test_the_mean_is_rounded_up_once():
    assert PAIR.pool == 7
    assert sk.Cadre([sk.Member("a", 3, 2), sk.Member("b", 2, 3)]).pool == 5  # 6 if each trait were rounded


def test_a_weak_member_lowers_the_pool():
    assert PAIR.without("Ann Lee").pool == 8
    with pytest.raises(sk.InputError, match="Did you mean 'Ann Lee'"):
        PAIR.without("Anne Lee")


def test_a_roster_gives_what_is_not_set():
    claim = sk.Claim(roster=SAMPLE, coins=0)
    assert (claim.pool, claim.clout, claim.coins) == (6, 16, 0)
    assert claim.replace(roster=PAIR).pool == 7
    by_roster = sk.Takeover(attacker_roster=str(SAMPLE), defender_roster=PAIR)
    by_numbers = sk.Takeover(20, 6, 7, attacker_clout=16, attacker_coins=2, defender_clout=4, defender_coins=1)
    assert sk.solve(by_roster).mean("taken") == sk.solve(by_numbers).mean("taken")
    assert sk.Tenure(defender_roster=PAIR).defender_pool == 7


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "Ann Lee,3,2,4,1\nBo,4,4,0,0",
        "\ufeffName;Attribute;Skill;Rites;Coins\r\nAnn\xa0Lee;3,0;2;4;1\r\nBo;4;4;;\r\n",
        "COINS\tRite dots\tSkills\tAttribute\tCharacter\n1\t●●●●○\t2\t3\tAnn Lee\n-\tn/a\t4\t4\tBo\n",
        "Our Cadre,,,,\n,,,,\n" + HEADER + '"Ann Lee", 3.0 ,2E+00,+4,\'1\n\n# away,,,,\nBo,4,4\nTotal,7,6,4,1\n',
        ",name,attribute,skill,rites,coins,Remarks,#Health,Pool,Clout\n0,Ann Lee,3,2,4,1,2nd in line,7,5,5\n1,Bo,4,4\n",
    ],
    ids=["plain", "european", "typed", "titled", "extra columns"],
)
def test_spreadsheet_forms_give_the_same_cadre(read, text):
    assert read(text) == PAIR


def test_clout_can_be_one_column(read):
    assert read("name,attribute,skill,clout\nAnn,3,2,9\nBo,4,4,2\n").clout == 11


def test_names_stay_text_and_repeats_are_numbered(read):
    names = ["=1+1", "<script>", "a|b", "#1", "Ghoul", "Ghoul"]
    cadre = read(HEADER + "".join(f"{name},1,1,0,0\n" for name in names))
    assert [member.name for member in cadre.members] == [*names[:-1], "Ghoul 2"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no header row"),
        (HEADER, "0 members"),
        (HEADER + "x,1,1,0,0\n" * 1001, "1,001 members"),
        ("name,attribute,rites\nAnn,3,1", "no 'skill' column"),
        ("name,attribute,skill,renwon\nAnn,3,1,2", "Did you mean 'renown'"),
        ("name,attribute,skill,gifts\nAnn,3,1,2", "Unknown column 'gifts'"),
        ("name,attribute,skill,\nAnn,3,1,2", "column 4 has no heading"),
        ("name,attribute,skill,Skill\nAnn,3,1,2", "appears twice"),
        ("name,attribute,skill,rites,clout\nAnn,3,1,2,7", "clout is 7, but its sources add up to 2"),
        (HEADER + "Ann,3,,0,0", "line 2: skill is empty"),
        (HEADER + "Ann,3,2.5,0,0", "skill is '2.5'"),
        (HEADER + "Ann,3,-1,0,0", "skill is '-1'"),
        (HEADER + "Ann,3,2,1.000,0", "rites is '1.000'"),
        (HEADER + "Ann,3,2,1e999,0", "rites is '1e999'"),
        (HEADER + "Lee, Ann,3,2,4,1", "more cells than the header"),
        (HEADER + "Ann,3,2,4,1\nBo,4,4,0,0\n,7,6,4,1", "line 4: the row '' adds up"),
        (HEADER + "Ann,3,2,4,1\n,4,4,0,0", "line 3: the name is empty"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_doubtful_roster_is_refused_with_its_cause(read, text, words):
    with pytest.raises(sk.InputError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: sk.Claim(roster="nowhere.csv"), "Cannot read the roster"),
        (lambda: sk.Claim(roster=3), "path of a CSV"),
        (lambda: sk.Cadre("cadre.csv"), "Cadre.read"),
        (lambda: sk.Member("Ann", -1, 2), "Ann's attribute"),
    ],
)
def test_bad_cadres_are_refused(build, words):
    with pytest.raises(sk.InputError, match=words):
        build()


def test_a_total_past_the_limits_names_the_roster():
    giants = sk.Cadre([sk.Member(name, 3, 2, rites=600) for name in ("Ann", "Bo")])
    with pytest.raises(sk.InputError, match="roster Ann, Bo: attacker_clout=1200"):
        sk.Takeover(attacker_roster=giants)
    assert sk.Takeover(attacker_roster=giants, attacker_clout=9).attacker_pool == 5


def totals(cadre):
    return len(cadre.members), cadre.pool, cadre.clout, cadre.coins


@pytest.mark.parametrize("name", ["clean", "commented-out", "member-named-mean", "total-row"])
def test_only_members_count(name):
    assert totals(sk.Cadre.read(DATA / f"rosters/{name}.csv")) == (2, 6, 3, 1)


def test_an_open_quote_is_named():
    with pytest.raises(sk.InputError, match=r"line 2: a quote"):
        sk.Cadre.read(DATA / "rosters/open-quote.csv")


@pytest.mark.parametrize(
    "row", ["Sum of all,7,6,4,1", "Average,3.5,3,2,0.5", "Mean,,,4,1", "TOTAL:,9,9,9,9", "#Cy,1,1,5,3", "// Cy,1,1,5,3"]
)
def test_a_row_that_is_no_member_is_skipped(read, row):
    assert read(TWO + row) == PAIR


@pytest.mark.parametrize("row", ["Mean,1,1,0,0", "Total Eclipse,2,1,0,0", "Mean Jo,5,1,0,0", "#3,1,1,0,0"])
def test_a_member_may_have_any_name(read, row):
    assert len(read(TWO + row).members) == 3


def test_a_member_who_equals_the_sum_can_be_listed_between_the_others(read):
    assert len(read(HEADER + "A,1,1,0,0\nC,2,2,0,0\nB,1,1,0,0").members) == 3


def test_a_commented_row_need_not_start_with_its_name(read):
    assert totals(read("attribute,skill,name\n3,2,A\n#4,4,B")) == (1, 5, 0, 0)


def test_a_note_may_run_over_two_lines(read):
    assert len(read('name,attribute,skill,notes\nA,3,2,"owes Bo,\nsince chapter 2"\nB,1,1,Room 12').members) == 2


def test_rated_entries_add_up(read):
    sheet = "name,attribute,skill,Allies,Status,Contracts: Smoke\nA,3,2,Police 2,away,1\nB,3,2,Press ●●; Mob (1),,0"
    assert [member.clout for member in read(sheet).members] == [3, 3]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TWO + "Gesamt,7,6,4,1", "line 4: the row 'Gesamt' adds up"),
        (TWO + "The Cadre,4,3,4,1", "'The Cadre' adds up"),
        (HEADER + "All,7,6,4,1\n" + TWO.removeprefix(HEADER), "line 2: the row 'All' adds up"),
        ("attribute,skill\n3,2\n4,4\n7,6", "line 4.*adds up"),
        (TWO + "Sum,9,9,4,1", "may sum up"),
        (TWO + "\nRivals\n" + HEADER + "Cy,1,1,0,0", "line 6: a second header"),
        (HEADER + '"Ann,3,2,4,1\nBo",4,4,0,0', "line 2: a quote"),
        ("name,attribute,skill,Friends\nA,3,2,Police 2", "'Friends', which holds 'Police 2'"),
        ("name,attribute,skill,Allies\nA,3,2,Police 2\nB,3,2,Press", "Allies is 'Press'"),
        ("name,attribute,skill,disciplines,Majesty\nA,3,2,2,2", "may already be counted"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_could_be_miscounted_is_refused(read, text, words):
    with pytest.raises(sk.InputError, match=words):
        read(text)


def test_a_character_sheet_rolls_the_named_traits():
    assert totals(sk.Cadre.read(SHEETS, attribute="presence", skill="Politics")) == (2, 6, 4, 0)
    claim = sk.Claim(roster=SHEETS, attribute="Wits", skill="Streetwise")
    assert (claim.pool, claim.replace(skill="Politics").pool, claim.clout) == (3, 5, 4)
    assert sk.Tenure(defender_roster=SHEETS, defender_attribute="Strength", defender_skill="Brawl").defender_pool == 4
    assert sk.Claim(roster=SHEETS, pool=9).clout == 4


def test_a_sheet_with_one_attribute_and_skill_needs_no_names(read):
    assert read("Name,Presence,Politics\nA,3,2\nB,4,").pool == 5


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"attacker_roster": SHEETS}, "attacker_attribute=Strength attacker_skill=Brawl.*Politics"),
        ({"attacker_roster": SHEETS, "attacker_skill": "Politcs"}, "Did you mean 'Politics'"),
        ({"attacker_skill": "Politics"}, "Give attacker_roster too"),
    ],
)
def test_the_traits_to_roll_are_asked_for(settings, words):
    with pytest.raises(sk.InputError, match=words):
        sk.Takeover(**settings)
