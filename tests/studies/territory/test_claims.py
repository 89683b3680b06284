"""Best play for a Claim against exhaustive search."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import simkit as sk
from simkit.cli import main
from simkit.studies.territory import BestPlayedClaim, induction
from tests.games.territory import oracles
from tests.support import assert_within_error

SMALL = {"lv": 9, "pool": 3, "clout": 6, "coins": 2}


def every_bid(clout, coins):
    return product(range(clout + 1), range(coins + 1))


def outcome(model):
    result = sk.solve(model)
    return result.mean("claimed").value, result.mean("days").value


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"failed_roll": "abandon"},
        {"failed_roll": "abandon", "attempts": 2},
        {"exceptional_halves": "rest", "coins": 0, "lv": 12, "pool": 4},
        {"exceptional_halves": "never", "again": 9, "rote": True, "lv": 12},
        {"clout_refresh": "each_roll"},
        {"coin_use": "every_roll"},
    ],
    ids=str,
)
def test_it_equals_a_search_of_every_bid_at_every_roll(settings):
    best = sk.best_play(sk.Claim(**SMALL | settings))
    assert outcome(best.model) == approx(oracles.claim(**SMALL | settings, bids=every_bid), abs=1e-7)
    chance, days_if_claimed, days_if_not = best.table["mean"][:3]
    assert (chance, chance * days_if_claimed + (1 - chance) * days_if_not) == approx(outcome(best.model))


def test_no_policy_at_all_does_better():
    """With two rolls, a policy is a first bid and a second one for each number of successes still needed."""
    model, chances = sk.Claim(3, 2, 2, failed_roll="abandon"), []
    for first in range(3):
        for second in product(range(3 - first), repeat=2):

            def policy(purse, first=first, second=second):
                return np.where(purse.rolls == 0, first, np.take(second, purse.needed - 1, mode="clip"))

            chances.append(outcome(model.replace(spread=policy))[0])
    assert outcome(sk.best_play(model).model)[0] == approx(max(chances))
    assert max(chances) > min(chances) + 0.1


def test_it_follows_a_house_rule_that_it_has_never_seen():
    class LastRollTriples(sk.Claim):
        def turn(self, s, roll):
            before, last = s.successes.copy(), s.made == self.pool - 1
            super().turn(s, roll)
            s.successes = np.minimum(s.successes + 2 * (s.successes - before) * last, self.lv)

    best = sk.best_play(LastRollTriples(14, 3, 6))
    assert outcome(best.model)[0] == approx(outcome(LastRollTriples(14, 3, 6, spread="roll 3"))[0], abs=0.002)
    assert "opens by bidding nothing" in best.notes[0]


def test_a_mid_claim_start_is_the_smaller_claim_that_is_left():
    started = sk.best_play(sk.Claim(**SMALL, successes=4, rolls_made=2))
    assert outcome(started.model)[0] == approx(sum(p for n, p in oracles.successes(9) if n >= 3))


def test_bidding_all_coins_or_none_loses_nothing(monkeypatch):
    model = sk.Claim(**SMALL | {"coins": 3}, failed_roll="abandon")
    every = sk.best_play(model)
    monkeypatch.setattr(induction, "QUICK_WORK", 0)
    coarse = sk.best_play(model)
    assert "every number of Coins" in every.notes[1] and "all Coins or none" in coarse.notes[1]
    assert outcome(coarse.model) == approx(outcome(every.model))


def test_much_clout_is_bid_in_blocks_and_says_so(monkeypatch):
    monkeypatch.setattr(induction, "QUICK_WORK", 0)
    monkeypatch.setattr(induction, "MOST_WORK", 1e5)
    model = sk.Claim(12, 3, 22, failed_roll="abandon")
    best = sk.best_play(model)
    assert "in blocks of" in best.notes[1]
    assert outcome(best.model)[0] > outcome(model)[0]


def test_too_many_positions_are_refused_at_once():
    with pytest.raises(sk.InputError, match="too many positions"):
        sk.best_play(sk.Claim(1000, 1000, 1000))


def test_the_policy_plugs_into_sampling_other_claims_and_an_undefended_takeover():
    model = sk.Claim(**SMALL, failed_roll="abandon")
    best = sk.best_play(model)
    chance = outcome(best.model)[0]
    assert_within_error(sk.simulate(best.model, 30_000, workers=1).mean("claimed"), chance)
    assert outcome(best.model.replace(clout=9, pool=4))[0] > chance > outcome(best.model.replace(lv=12, coins=1))[0]
    undefended = sk.Takeover(9, 3, defended=False, attacker_clout=6, attacker_coins=2, failed_roll="abandon")
    assert sk.solve(sk.best_play(undefended).model).mean("taken") == approx(chance)


def test_the_policy_stays_best_at_a_lower_lv():
    lower = sk.best_play(sk.Claim(**SMALL, failed_roll="abandon")).model.replace(lv=6)
    assert outcome(lower) == approx(outcome(sk.best_play(lower).model))


def test_a_store_tells_two_policies_apart(tmp_path):
    model = sk.Claim(**SMALL, failed_roll="abandon")
    variants = [
        model.replace(spread=sk.best_play(model.replace(failed_roll=r)).policy) for r in ("abandon", "continue")
    ]
    stored = [sk.solve(variant, store=tmp_path).mean("claimed") for variant in variants]
    assert stored == approx([outcome(variant)[0] for variant in variants])
    assert stored[0] > stored[1]


def test_the_policy_lists_legal_bids_and_saves_no_clout_past_the_last_roll():
    table = sk.best_play(sk.Claim(**SMALL)).policy.table()
    assert table.eval("0 <= bid_clout <= clout and 0 <= bid_coins <= coins").all()
    assert table.query("rolls == 2").eval("bid_clout == clout").all()


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (sk.Claim(), "nothing to ration"),
        (sk.Claim(**SMALL, failed_roll="abandon"), "against"),
        (sk.Claim(25, 6, 24), "days on average instead of"),
        (sk.Claim(3, 1, 4), "no clear gain"),
    ],
)
def test_the_verdict_follows_the_figures(model, words):
    best = sk.best_play(model, plans=["longest"])
    assert words in best.verdict
    assert str(sk.solve(best.model).mean("claimed")) in best.verdict


def test_the_chart_has_a_bar_for_each_plan():
    best = sk.best_play(sk.Claim(**SMALL), plans=[2, "roll 3"])
    assert [len(ax.patches) for ax in best.plot().figure.axes[1:]] == [4, 4]


def test_a_best_played_claim_plans_anew_for_each_setting_from_the_command_line(tmp_path, capsys):
    file = tmp_path / "careful.py"
    file.write_text("from simkit.studies.territory import BestPlayedClaim\nclass Careful(BestPlayedClaim): pass\n")
    line = ["run", str(file), "lv=8,14", "clout=6", "failed_roll=abandon", "--measure", "claimed", "--format", "csv"]
    assert main(line) == 0
    shown = pd.read_csv(io.StringIO(capsys.readouterr().out))["mean"].tolist()
    plain = [sk.Claim(lv=lv, clout=6, failed_roll="abandon") for lv in (8, 14)]
    assert shown == pytest.approx([sk.solve(sk.best_play(claim).model).mean("claimed") for claim in plain])
    assert shown[1] > sk.solve(plain[1]).mean("claimed")
    assert main([*line, "spread=3"]) == 2


class Patient(sk.Claim):
    """Clout that is still held after the first roll earns a bonus in the last."""

    def start(self):
        return {**super().start(), "saved": 0}

    def turn(self, s, roll):
        s.successes = np.minimum(s.successes + s.saved * (s.made == self.pool - 1), self.lv)
        super().turn(s, roll)
        s.saved = np.where(s.made == 1, s.clout, s.saved)


def test_a_house_rule_with_a_field_of_its_own_gets_the_best_of_the_plans_and_no_claim_to_more():
    model, plans = Patient(12, 3, 6), [1, 3, "roll 2"]
    best = sk.best_play(model, plans=plans)
    assert outcome(best.model)[0] >= max(outcome(model.replace(spread=plan))[0] for plan in plans) - 1e-9
    assert "another may do better" in best.verdict
    with pytest.raises(sk.InputError, match="changes the rules"):
        type("Both", (BestPlayedClaim, Patient), {})()
