import io
import json

import pandas as pd
import pytest
from matplotlib.figure import Figure

import simkit as sk
from simkit.cli import main


@pytest.fixture
def dice(capsys):
    def call(*words, code=0):
        assert main(["dice", *words]) == code
        return capsys.readouterr()

    return call


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_one_expression_gets_its_reading_summary_and_table(dice):
    text = dice("4D6 dl1").out
    assert "4 dice with 6 sides (drop the lowest)" in text
    assert ["4d6", "dl1", "12.245", "2.847", "12", "7", "to", "17", "3", "18"] in rows(text)
    assert ["18", "1.62%", "1.62%", "100%", "████"] in rows(text)


def test_two_are_set_side_by_side(dice):
    text = dice("2d6", "d12", "--chance", "at-most").out
    assert ["1", "0%", "8.33%"] in rows(text) and ["7", "58.33%", "58.33%"] in rows(text)
    assert "2d6 is higher 50.00% of the time and d12 41.67%; they tie 8.33%" in text


@pytest.mark.parametrize("texts", [["d1000"], ["200d6"], ["d6!"], ["7"], ["d66", "3d6*10", "d6!-d6!", "(d6)>2"]])
def test_the_answer_fits_a_terminal_and_has_a_chart(texts):
    odds = sk.dice_odds(*texts)
    tables = [line for line in str(odds).splitlines() if line.startswith("  ")]
    assert len(tables) < 50 and max(map(len, tables)) <= 80
    assert sum(len(ax.lines) for ax in odds.plot(Figure().add_subplot()).figure.axes) == 2 * len(texts)


def test_what_is_rare_is_not_shown_as_impossible():
    assert ["(20d6)>=120", "<0.01%"] in rows(str(sk.dice_odds("(20d6)>=120")))
    assert ["(2d6)>=13", "0%"] in rows(str(sk.dice_odds("(2d6)>=13")))
    assert "or more" in str(sk.dice_odds("d6!")) and "or less" not in str(sk.dice_odds("d6!"))


def test_csv_and_json_hold_every_result(dice, tmp_path):
    printed = dice("d100", "2d6", "--format", "csv", "--plot", str(tmp_path / "odds.png"))
    table = pd.read_csv(io.StringIO(printed.out)).set_index(["dice", "result"])
    assert len(table) == 111 and table.loc["d100", 91].tolist() == pytest.approx([0.01, 0.1, 0.91])
    assert "d100 is a die with 100 sides" in printed.err and (tmp_path / "odds.png").exists()
    answer = json.loads(dice("d66", "--format", "json").out)
    assert answer["dice"][0]["mean"] == pytest.approx(38.5) and "tens" in answer["dice"][0]["read_as"]
    assert len(answer["table"]) == 36


def test_slips_get_a_way_out(dice):
    assert 'simkit dice "4d6 drop lowest"' in dice("4d6", "drop", "lowest", code=2).err
    assert "6d10cs>=7" in dice("6d10>=7", code=2).err
    assert "'exactly'" in dice("d6", "--chance", "exact", code=2).err


def test_the_model_is_solved_sampled_and_swept():
    model = sk.Dice("4d6 drop lowest")
    sampled = sk.simulate(model, 4000).mean("result")
    assert sk.solve(model).mean("result") == pytest.approx(15869 / 1296)
    assert abs(sampled - 15869 / 1296) < 4.5 * 2.847 / 4000**0.5
    assert "is read as the total of 4 dice" in str(sk.run(model))
    assert sk.run(sk.Dice("(2d6)>=7")).mean("result") == pytest.approx(21 / 36)
    table = sk.sweep(model, {"text": ["d66", "1d66", "d6*1000000"]})
    assert table[table.measure == "result"]["mean"].tolist() == pytest.approx([38.5, 33.5, 3.5e6])


@pytest.mark.parametrize(
    ("kind", "name"),
    [(sk.Clash, "combat_dice"), (sk.War, "action_dice"), (sk.Realm, "hex_dice"), (sk.Patronage, "sacrifice_dice")],
)
def test_the_games_take_the_same_notation(kind, name):
    for plain, spelt in (("2d6kh1", "MAX(d6, d6)"), ("d2-1", "(d2) > 1")):
        first, second = (sk.simulate(kind(**{name: text}), 50, workers=1) for text in (plain, spelt))
        assert [first.mean(m) for m in first.measures] == [second.mean(m) for m in second.measures]
