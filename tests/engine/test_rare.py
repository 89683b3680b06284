import pytest

import simkit as sk


class Lottery(sk.Model):
    prize: int = 1_000_000
    ticket: int = 0
    weeks: int = 1

    def start(self):
        return {"gold": 0}

    def wins(self, roll):
        return roll("draw", sk.dice.chance(1e-5))

    def turn(self, s, roll):
        s.gold -= self.ticket
        if self.wins(roll):
            s.gold += self.prize

    def turn_limit(self):
        return self.weeks

    def measures(self):
        return {"gold": sk.Measure("Gold")}


class TwoDice(Lottery):
    def wins(self, roll):
        return roll("first", "d1000") == 1000 and roll("second", "d100") == 1


@pytest.mark.parametrize("model", [Lottery(), TwoDice(), Lottery(weeks=20), Lottery(prize=-1_000_000)], ids=repr)
def test_a_prize_that_no_trial_won_is_inside_the_interval(model):
    mean = sk.simulate(model, trials=200).mean("gold")
    assert mean == 0
    assert mean.low <= model.prize * model.weeks * 1e-5 <= mean.high
    assert mean.high - mean.low < 30 * abs(model.prize) * model.weeks * 1e-5


def test_a_sweep_gives_each_point_the_interval_that_it_has_alone():
    table = sk.sweep(Lottery(), {"prize": [10, 1_000_000]}, method="simulate", trials=200)
    alone = [sk.simulate(Lottery(prize), trials=200).mean("gold").high for prize in (10, 1_000_000)]
    assert table["high"].tolist() == pytest.approx(alone)


def test_a_comparison_does_not_claim_the_wrong_sign():
    from simkit.batch.options import Options
    from simkit.batch.paired import differences

    (found,) = differences(Lottery(prize=0), [Lottery(ticket=1)], "gold", Options.of(method="simulate", trials=200))
    assert found.change == -1
    assert found.change.high >= 9


def test_a_precision_is_not_reached_before_the_prize_is_seen():
    with pytest.warns(UserWarning, match="cap"):
        assert sk.simulate(Lottery(), precision=0.001, trials=50_000).trials == 50_000
