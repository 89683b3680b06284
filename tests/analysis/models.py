"""Small games with known answers and planted faults, which the analyses have never seen."""

import numpy as np

import simkit as sk


class Leap(sk.Model):
    """As few declarations as a model can have: no ranges, no rulings, and one number that nothing reads."""

    bonus: int = 2
    width: int = 12
    sides: int = 20
    hat_size: int = 3

    def start(self):
        return {"cleared": False}

    def turn(self, s, roll):
        s.cleared = roll("leap", f"1d{self.sides}") + self.bonus >= self.width

    def measures(self):
        return {"cleared": sk.Measure("Made it")}


class Siege(sk.Model):
    """A d100 roll under a score that has one planted fault for each parameter."""

    wall: int = sk.param(1, "From 6 on nothing gets in", 0, 9)
    rams: int = sk.param(1, "The fourth adds 40", 0, 8)
    troops: int = sk.param(2, "Past 5 they starve", 0, 9)
    gold: int = sk.param(5, "Only whole fours count", 0, 15)
    banners: int = sk.param(1, "Nothing reads it", 0, 5)
    truce: int = sk.param(0, "From 3 on nobody rolls", 0, 5)
    high_walls: str = sk.ruling("What a wall of 6 does", {"stop": "it stops all", "hinder": "it is like any other"})

    def start(self):
        return {"fell": False, "over": False}

    def turn(self, s, roll):
        score = 30 - self.wall + self.rams + 40 * (self.rams >= 4) + self.gold // 4
        score = score + 5 * (3 - np.abs(self.troops - 5))
        shut = (self.wall >= 6) & (self.high_walls == "stop")
        s.fell = (roll("assault", "1d100") <= score) & np.logical_not(shut)
        s.over = s.over | (self.truce < 3)

    def done(self, s):
        return s.over

    def turn_cap(self):
        return 5

    def measures(self):
        return {"fell": sk.Measure("The castle falls")}


class Orchard(sk.Model):
    """It grows for ten turns or until the cap, and the first big harvest may never come."""

    cap: int = sk.param(8, "The most trees", 1, 60, usual=(4, 60))

    def start(self):
        return {"trees": 0, "age": 0, "first": sk.NEVER}

    def turn(self, s, roll):
        planted = roll("planting", "1d6")
        s.trees, s.age = np.minimum(s.trees + planted, self.cap), s.age + 1
        s.first = np.where((s.first == sk.NEVER) & (s.trees >= 30), s.age, s.first)

    def turn_limit(self):
        return 10

    def measures(self):
        return {"trees": sk.Measure("Trees"), "first": sk.Measure("The turn of the thirtieth tree", censored=True)}


class Poisoner(sk.Model):
    """`dose` and `spill` need the poison, `stack` needs `hands` too, and `plume` cancels out."""

    dose: int = sk.param(1, "Added by poison", 1, 4)
    spill: int = sk.param(1, "Taken off by poison", 0, 3)
    plume: int = sk.param(1, "On both sides", 0, 4)
    stack: int = sk.param(0, "Added for each spare hand", 0, 3)
    hands: int = sk.param(0, "Spare hands", 0, 2)
    poison: bool = sk.param(False, "Whether the blade is poisoned")
    blessed: bool = sk.param(False, "Adds 2")

    def start(self):
        return {"hit": False}

    def turn(self, s, roll):
        bonus = self.poison * (3 * self.dose - self.spill) + self.stack * self.hands + 2 * self.blessed
        s.hit = roll("stab", "1d20") + bonus + self.plume >= 12 + self.plume

    def measures(self):
        return {"hit": sk.Measure("It lands")}


class Gamble(sk.Model):
    """The chance to win is `odds`."""

    odds: float = sk.param(0.5, "The chance", 0, 1)

    def start(self):
        return {"won": False}

    def turn(self, s, roll):
        s.won = roll("bet", sk.dice.chance(self.odds)) > 0

    def measures(self):
        return {"won": sk.Measure("The bet is won")}


class Pothole(sk.Model):
    """An even chance, but for one value of `spot`. `shuffle` changes which faces win and nothing else."""

    spot: int = sk.param(1, "38 always loses", 1, 50)
    shuffle: int = sk.param(0, "Turns the die", 0, 9)

    def start(self):
        return {"won": False}

    def turn(self, s, roll):
        s.won = ((roll("bet", "1d10") + self.shuffle) % 10 < 5) & (self.spot != 38)

    def measures(self):
        return {"won": sk.Measure("The bet is won")}


class Dials(sk.Model):
    """Two d100 rolls under scores that seven numbers and a choice add up to, in 20 million settings."""

    a: int = sk.param(0, "", 0, 9)
    b: int = sk.param(0, "", 0, 9)
    c: int = sk.param(0, "", 0, 9)
    d: int = sk.param(0, "", 0, 9)
    e: int = sk.param(0, "", 0, 9)
    f: int = sk.param(0, "", 0, 9)
    g: int = sk.param(0, "", 0, 9)
    blessed: bool = sk.param(False, "Adds to the second")

    def scores(self):
        return 3 * self.a + 2 * self.b + 2 * self.c + self.d, 60 - 2 * self.a - 2 * self.e - self.f + 5 * self.blessed

    def start(self):
        return {"first": False, "second": False}

    def turn(self, s, roll):
        first, second = self.scores()
        s.first, s.second = roll("first", "1d100") <= first, roll("second", "1d100") <= second

    def measures(self):
        return {"first": sk.Measure("The first hits"), "second": sk.Measure("The second hits")}
