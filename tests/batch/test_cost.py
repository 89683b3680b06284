import simkit as sk
from simkit.batch.cost import played


class Streak(sk.Model):
    length: int = sk.param(1, "Rolls in a turn, at most", 1, 50)

    def start(self):
        return {"total": 0}

    def turn(self, s, roll):
        left = roll("length", sk.dice.d(self.length))
        while left:
            s.total += roll("gain", "d6")
            left -= 1

    def turn_limit(self):
        return 2

    def measures(self):
        return {"total": sk.Measure("Total")}


def test_what_ran_earlier_does_not_change_a_models_weight():
    _, before = played(Streak())
    sk.simulate(Streak(length=30), 200)
    assert played(Streak())[1] == before
