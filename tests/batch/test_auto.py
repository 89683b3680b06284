import pytest

import simkit as sk
from simkit.batch import jobs


class Hoard(sk.Model):
    """Three piles that each grow by a die, so the positions grow with the cube of the rounds."""

    rounds: int = 2
    target: int = 10

    def start(self):
        return {"gold": 0, "gems": 0, "silk": 0}

    def turn(self, s, roll):
        s.gold, s.gems, s.silk = (
            s.gold + roll("gold", "1d3"),
            s.gems + roll("gems", "1d3"),
            s.silk + roll("silk", "1d3"),
        )

    def turn_limit(self):
        return self.rounds

    def measures(self):
        return {"rich": sk.Measure("Rich", lambda s: s.gold + s.gems + s.silk >= self.target)}


@pytest.fixture(autouse=True)
def small_allowance(monkeypatch):
    monkeypatch.setattr(jobs, "CHEAP_WORK", 1.5e6)


def test_a_region_that_will_not_fit_costs_few_solves(computed):
    table = sk.sweep(Hoard(), {"rounds": range(12, 32), "target": range(50, 100)}, trials=10, workers=1)
    assert set(table.method) == {"simulate"}
    assert computed.given_up < 10


def test_a_point_has_the_same_method_alone_and_in_any_sweep(tmp_path):
    table = sk.sweep(Hoard(), {"rounds": range(1, 11), "target": [9, 10, 11, 30]}, trials=10, store=tmp_path)
    assert set(table.method) == {"exact", "simulate"}
    for row in table.itertuples():
        assert sk.run(Hoard(row.rounds, row.target), trials=10).method == row.method


def test_a_stored_exact_answer_does_not_change_the_method(tmp_path, computed):
    assert sk.sweep(Hoard(rounds=12), {}, "exact", store=tmp_path).method[0] == "exact"
    assert sk.sweep(Hoard(rounds=12), {}, trials=10, store=tmp_path).method[0] == "simulate"
    tried = computed.given_up
    assert sk.sweep(Hoard(rounds=12), {}, trials=10, store=tmp_path).method[0] == "simulate"
    assert computed.given_up == tried


def test_the_usual_values_need_no_scout_and_a_bundled_game_has_them_beyond(computed):
    sk.run(sk.Takeover())
    assert computed.solved == 1
    table = sk.sweep(sk.Takeover(), {"lv": range(900, 1000, 5)}, trials=10, workers=1)
    assert set(table.method) == {"simulate"}
    assert computed.given_up < 5


def test_a_scout_that_the_rules_reject_does_no_harm(tmp_path):
    class Named(Hoard):
        def measures(self):
            return {f"over_{self.target}": sk.Measure("Over", lambda s: s.gold > self.target)}

    for _ in range(2):
        assert sk.run(Named(target=3), store=tmp_path).exact
