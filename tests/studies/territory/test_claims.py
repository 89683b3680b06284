import io
from functools import cache
from itertools import product

import pandas as pd
import pytest

import simkit as sk
from simkit.cli import main
from simkit.reports.experiment import read_experiment


def by_hand(lv, pool, clout, coins):
    """The best chance where a roll with no success ends the attempt."""

    @cache
    def chance(needed, rolls, clout, coins):
        if needed <= 0 or not rolls:
            return float(needed <= 0)
        return max(
            sum(
                sk.dice.pool(pool + dice).chance(rolled)
                * chance(needed - rolled - bid, rolls - 1, clout - dice, coins - bid)
                for rolled in range(1, 40)
            )
            for dice, bid in product(range(clout + 1), range(coins + 1))
        )

    return chance(lv, pool, clout, coins)


@pytest.mark.parametrize("settings", [(6, 3, 4, 1), (8, 4, 3, 2), (3, 2, 5, 0)])
def test_the_best_bids_get_the_chance_of_a_search_by_hand(settings):
    best = sk.best_play(sk.Claim(*settings, failed_roll="abandon"))
    assert best.value == pytest.approx(by_hand(*settings))
    assert sk.solve(best.model).mean("claimed") == pytest.approx(best.value)


def test_among_equal_chances_it_takes_the_fewest_days():
    claim = sk.Claim(lv=12, pool=5, clout=8, spread=5)
    best, given = sk.solve(sk.best_play(claim).model), sk.solve(claim)
    assert best.mean("claimed") == pytest.approx(given.mean("claimed"), abs=1e-7)
    assert best.mean("days") < given.mean("days") - 0.1


def test_the_table_speaks_of_a_purse():
    table = sk.best_play(sk.Claim(lv=8, pool=4, clout=6, coins=1, failed_roll="abandon")).policy.table()
    rows = table.query("rolls == 1 and clout == 4 and coins == 0 and not hastened")
    assert len(rows) > 1
    assert rows["needed"].is_unique
    assert rows["bid_clout"].between(0, 4).all()


def test_a_subclass_is_searched_under_its_own_rules():
    class Lucky(sk.Claim):
        def extra_dice(self, s, roll, side):
            return 1

    settings = {"lv": 6, "pool": 3, "clout": 4, "failed_roll": "abandon"}
    best = sk.best_play(Lucky(**settings))
    assert best.value > sk.best_play(sk.Claim(**settings)).value + 0.05
    assert sk.solve(best.model).mean("claimed") == pytest.approx(best.value)


def test_an_undefended_takeover_is_a_claim():
    takeover = sk.Takeover(lv=6, attacker_pool=3, attacker_clout=4, defended=False, failed_roll="abandon")
    assert sk.best_play(takeover).value == pytest.approx(by_hand(6, 3, 4, 0))


def test_plans_are_set_beside_best_play():
    chance = sk.solve(sk.Claim(clout=4, spread=2)).mean("claimed")
    assert f": {chance}, in" in sk.best_play(sk.Claim(clout=4), plans=[2]).notes[-1]


def test_with_nothing_to_ration_best_play_is_the_default():
    assert "the same as with the default play" in sk.best_play(sk.Claim()).verdict


def test_the_command_line_plays_each_setting_best(capsys):
    main(["run", "claim", "lv=5,6", "pool=3", "clout=4", "failed_roll=abandon", "--play", "best", "--format", "csv"])
    table = pd.read_csv(io.StringIO(capsys.readouterr().out)).query("measure == 'claimed'")
    assert list(table["mean"]) == pytest.approx([by_hand(lv, 3, 4, 0) for lv in (5, 6)], abs=1e-5)


def test_a_store_tells_best_play_from_the_default(tmp_path):
    claim = sk.Claim(6, 3, 4, failed_roll="abandon")
    chances = [sk.run(model, store=tmp_path).mean("claimed") for model in (claim, sk.best_play(claim).model)]
    assert chances[0] < chances[1] == pytest.approx(by_hand(6, 3, 4, 0))


def test_an_experiment_plays_best_where_it_says_so(tmp_path):
    (path := tmp_path / "claim.toml").write_text(
        'question = "Q?"\nmodel = "claim"\nplay = "best"\n'
        'fixed = { lv = 6, pool = 3, clout = 4, failed_roll = "abandon" }\n'
        '[[sections]]\nview = "summary"\n[[sections]]\nview = "summary"\nplay = "default"\n'
    )
    best, default = (section.setup.model for section in read_experiment(path).sections)
    assert sk.solve(best).mean("claimed") == pytest.approx(by_hand(6, 3, 4, 0))
    assert default == sk.Claim(6, 3, 4, failed_roll="abandon")
