"""Small models in the array style of the first release, which keeps its meaning."""

import numpy as np

import simkit as sk


class Race(sk.Model):
    """Reach the goal before three stumbles."""

    goal: int = sk.param(12, "Squares to cover", 1, 200)
    sides: int = sk.param(6, "Sides of the die", 2, 20)
    risk: float = sk.param(0.25, "Chance of a stumble", 0, 1)

    def start(self):
        return {"square": 0, "stumbles": 0, "step": 0, "sixes": sk.Tally()}

    def phases(self):
        return self.throw, self.move

    def throw(self, s, roll):
        s.step = roll("step", sk.dice.d(self.sides))
        s.add(sixes=s.step == 6)

    def move(self, s, roll):
        stumbled = roll("stumble", sk.dice.chance(self.risk), when=s.step > 2)
        s.square += s.step * ~stumbled
        s.stumbles += stumbled
        s.step = 0

    def done(self, s):
        return (s.square >= self.goal) | (s.stumbles >= 3)

    def measures(self):
        return {
            "arrived": sk.Measure("The runner arrives", lambda s: s.square >= self.goal),
            "turns": sk.Measure("Turns taken", duration=True),
            "square": sk.Measure("Square reached"),
            "sixes": sk.Measure("Sixes thrown"),
            "arrival": sk.Measure(
                "Turn of arrival", lambda s: np.where(s.square >= self.goal, s.turns, sk.NEVER), censored=True
            ),
        }


def race_by_hand(goal=12, sides=6, risk=0.25):
    """Each ending (arrived, turns, square, sixes) of a Race with its chance, by plain enumeration."""
    playing, endings, turns = {(0, 0, 0): 1.0}, {}, 0
    while playing:
        turns, following = turns + 1, {}
        for (square, stumbles, sixes), chance in playing.items():
            for step in range(1, sides + 1):
                for stumbled, share in [(True, risk), (False, 1 - risk)] if step > 2 else [(False, 1)]:
                    after = (square + step * (not stumbled), stumbles + stumbled, sixes + (step == 6))
                    over = after[0] >= goal or after[1] >= 3
                    pile, key = (endings, (after[0] >= goal, turns, after[0], after[2])) if over else (following, after)
                    pile[key] = pile.get(key, 0) + chance * share / sides
        playing = following
    return endings


class Rerolls(sk.Model):
    """Rolls a label once in some trials and twice in others."""

    def start(self):
        return {"total": 0}

    def turn(self, s, roll):
        lucky = roll("luck", "d100") == 100
        if lucky.any():
            s.total += roll("die", "d20", when=lucky)
        s.total += roll("die", "d20")

    def turn_limit(self):
        return 2

    def measures(self):
        return {"total": sk.Measure("Total")}


class Stalemate(sk.Model):
    """Half of all trials never end."""

    def start(self):
        return {"stuck": False, "over": False}

    def turn(self, s, roll):
        s.stuck |= roll("coin", "d2") == 1
        s.over = ~s.stuck

    def done(self, s):
        return s.over

    def turn_cap(self):
        return 20

    def measures(self):
        return {"over": sk.Measure("It ends"), "turns": sk.Measure("Turns", duration=True)}


class Brawl(sk.Model):
    """A field per fighter, a fraction, and a rule on a subset of the trials."""

    rounds: int = sk.param(3, "Rounds", 0, 50)

    def start(self):
        return {"health": [5, 7], "mood": 0.5, "hits": sk.Tally([0, 0])}

    @sk.batched
    def turn(self, s, roll):
        rows = np.flatnonzero(roll("clash", "d3") > 1)
        part = s.only(rows)
        first_is_hit = roll.only(rows)("who", "d2") == 1
        hit = np.array([first_is_hit, ~first_is_hit])
        part.health -= hit
        part.mood = part.mood / 2
        part.add(hits=hit)
        s.put(rows, part)

    def turn_limit(self):
        return self.rounds

    def measures(self):
        return {
            "first": sk.Measure("First fighter's health", lambda s: s.health[0]),
            "hits": sk.Measure("Hits on the second", lambda s: s.hits[1]),
            "mood": sk.Measure("Mood"),
        }


@sk.series("red", "pips", reds=2, cards=5)
def draws(s, roll, bonus):
    red = roll("card", sk.dice.d(s.cards)) <= s.reds
    s.reds -= red
    s.cards -= 1
    return red, roll("pips", "d4", when=red) + bonus


class Hand(sk.Model):
    """Three of five cards, two of them red, without replacement."""

    bonus: int = sk.param(0, "Added for each card", 0, 9)

    def start(self):
        return {"red": 0, "pips": 0}

    def turn(self, s, roll):
        hand = roll("hand", draws(3, self.bonus))
        s.red, s.pips = hand.red, hand.pips

    def measures(self):
        return {"red": sk.Measure("Red cards"), "pips": sk.Measure("Pips")}
