"""A game of your own. Change the rules, then try: simkit run heist.py:Heist dice=3..9"""

import simkit as sk


class Heist(sk.Model):
    """A crew works at a vault's locks, one roll a turn, while the alarm builds."""

    # Parameters: the default, a line of help, and the lowest and highest legal values.
    dice: int = sk.param(5, "The crew's dice pool", 1, 30)
    locks: int = sk.param(8, "Successes needed to open the vault", 1, 50)
    alarms: int = sk.param(3, "Alarms that bring the guards", 1, 10)

    # A ruling is a gap in the rules. Its first reading is the default.
    photo_finish: str = sk.ruling(
        "Who wins when the last lock and the last alarm come together",
        {"guards": "the crew is caught", "crew": "the crew gets away"},
    )

    def start(self):
        return {"opened": 0, "raised": 0}

    # A rule is ordinary Python about one game. `s` holds the fields of `start`.
    def turn(self, s, roll):
        s.opened += roll("lockpicking", sk.dice.pool(self.dice))
        if roll("patrol", "d6") >= 4:
            s.raised += 1

    def done(self, s):
        return s.opened >= self.locks or s.raised >= self.alarms

    def escaped(self, s):
        if s.opened < self.locks:
            return False
        return s.raised < self.alarms or self.photo_finish == "crew"

    def measures(self):
        return {
            "escaped": sk.Measure("The crew gets away", self.escaped, otherwise="The crew is caught"),
            "turns": sk.Measure("Turns taken", unit="turns", duration=True),
        }
