import simkit as sk


class Throw(sk.Model):
    need: int = sk.param(4, "The least roll that hits", 1, 20)
    sides: int = sk.param(6, "Sides of the die", 2, 20)
    ties: str = sk.ruling("Whether an equal roll hits", {"hit": "it does", "miss": "it does not"})

    def start(self):
        return {"face": 0}

    def turn(self, s, roll):
        s.face = roll("die", sk.dice.d(self.sides))

    def measures(self):
        hit = sk.Measure("The throw hits", lambda s: s.face >= self.need + (self.ties == "miss"))
        return {"hit": hit, "face": sk.Measure("The face shown")}
