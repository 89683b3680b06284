"""A designer's own games."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import simkit as sk


class Weather(Enum):
    fair = 1
    foul = 2


class Spot(NamedTuple):
    x: int
    y: int


@dataclass
class Guard:
    name: str
    hp: int


class Caravan(sk.Model):
    """Its state has a value of every kind."""

    def start(self):
        return {
            "gold": 0,
            "omen": None,
            "season": "spring",
            "weather": Weather.fair,
            "at": Spot(0, 0),
            "route": [],
            "guards": [Guard("Ada", 3)],
            "hired": [],
            "stock": {"salt": 1},
            "prices": {},
            "seen": set(),
            "deck": sk.Deck({"ambush": 2, "oasis": 3, (1, 2): 1}),
            "grid": [[0, 0], [0, 0]],
            "rule": max,
        }

    def turn(self, s, roll):
        card, die = roll("card", s.deck), roll("road", "1d4")
        s.gold += die / 2
        s.omen = [None, "none", (die, "x"), 7][die - 1]
        s.season = None if die == 4 else 'sum"mer #1'
        s.weather = Weather.foul if die > 2 else Weather.fair
        s.at = Spot(s.at.x + die, 0)
        s.route.append((s.turns, card))
        s.guards[0].hp -= die == 1
        s.hired.append(Guard("Bo", die))
        s.stock[f"no. {die}"] = die
        s.prices[die] = Weather.foul
        s.seen.add(die)
        s.grid[die % 2][0] += 1

    def turn_limit(self):
        return 5

    def measures(self):
        return {"gold": sk.Measure("Gold")}


class Bets(sk.Model):
    """A rule reads the turn, the turn limit and the start; a die and a card come before the decision."""

    purse: int = sk.param(4, "Coins at first", 0, 50)
    bonus: int = sk.param(0, "Coins each night", 0, 5)
    nights: int = sk.param(3, "Nights", 1, 400)
    turn_name = "night"

    def start(self):
        return {"purse": self.purse, "deck": sk.Deck([0, 0, 1, 5])}

    def turn(self, s, roll):
        if not s.deck:
            s.deck.reshuffle()
        offer = roll("offer", "1d4") + roll("card", s.deck)
        s.purse += offer if roll.choose("bet", ["take", "gamble"]) == "take" else roll("gamble", "1d10")
        s.purse += self.bonus + s.turns + 10 * (s.turns == self.turn_limit() - 1)

    def turn_limit(self):
        return self.nights

    def measures(self):
        return {
            "won": sk.Measure("Coins won", lambda s: s.purse - self.start()["purse"]),
            "nights": sk.Measure("Nights", lambda s: s.turns),
        }
