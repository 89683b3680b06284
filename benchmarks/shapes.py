"""Games of many shapes, written as a designer would. Tests hold them to `plain_loop`, and the benchmarks race it."""

import math
import random
import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from itertools import accumulate, combinations
from types import SimpleNamespace
from typing import NamedTuple

import simkit as sk


class Craps(sk.Model):
    """A loop with no last round."""

    def start(self):
        return {"won": False}

    def turn(self, s, roll):
        match point := roll("come out", "2d6"):
            case 7 | 11:
                s.won = True
            case 2 | 3 | 12:
                s.won = False
            case _:
                while (total := roll("again", "2d6")) not in (7, point):
                    pass
                s.won = total == point

    def measures(self):
        return {"won": sk.Measure("The shooter wins")}


class Yacht(sk.Model):
    """Counting faces, and rerolling all but the commonest."""

    def start(self):
        return {"best": 0}

    def turn(self, s, roll):
        kept = []
        for _ in range(3):
            dice = kept + [roll("die", "d6") for _ in range(5 - len(kept))]
            face, s.best = Counter(dice).most_common(1)[0]
            kept = [die for die in dice if die == face]

    def measures(self):
        return {"yacht": sk.Measure("Five alike", lambda s: s.best == 5)}


class Blackjack(sk.Model):
    """A hand that grows in the state, from a deck."""

    stand: int = sk.param(17, "The total at which to stand", 12, 21)

    def start(self):
        return {"deck": sk.Deck({**dict.fromkeys(range(1, 10), 4), 10: 16}), "hand": []}

    def total(self, hand):
        hard = sum(hand)
        return hard + 10 if 1 in hand and hard <= 11 else hard

    def turn(self, s, roll):
        s.hand.append(roll("card", s.deck))

    def done(self, s):
        return self.total(s.hand) >= self.stand

    def measures(self):
        return {"bust": sk.Measure("The hand goes bust", lambda s: self.total(s.hand) > 21)}


JUMPS = {1: 38, 4: 14, 9: 31, 16: 6, 21: 42, 28: 84, 36: 44, 47: 26, 49: 11, 51: 67, 56: 53, 62: 19, 87: 24, 98: 78}


class Snakes(sk.Model):
    """A dict as the board, and positions that come round again."""

    def start(self):
        return {"square": 0}

    def turn(self, s, roll):
        if (square := s.square + roll("move", "d6")) <= 100:
            s.square = JUMPS.get(square, square)

    def done(self, s):
        return s.square == 100

    def measures(self):
        return {"moves": sk.Measure("Moves", lambda s: s.turns)}


@dataclass
class Fighter:
    hp: int
    armour: int
    poisoned: bool = False

    @property
    def standing(self):
        return self.hp > 0

    def hurt(self, damage):
        self.hp = max(0, self.hp - damage)


class Skirmish(sk.Model):
    """Objects in the state, sorted by initiative."""

    def start(self):
        return {"heroes": [Fighter(14, 13), Fighter(9, 11)], "wolves": [Fighter(8, 12), Fighter(8, 12)]}

    def turn(self, s, roll):
        sides = [(s.heroes, s.wolves), (s.wolves, s.heroes)]
        for ours, theirs in sides if roll("initiative", "d2") == 1 else reversed(sides):
            for fighter in ours:
                fighter.hurt(fighter.poisoned)
                foes = [foe for foe in theirs if foe.standing]
                if fighter.standing and foes:
                    target = min(foes, key=lambda foe: foe.hp)
                    if (attack := roll("attack", "d20")) + 3 >= target.armour:
                        target.hurt(roll("damage", "d6"))
                        target.poisoned |= attack == 20

    def done(self, s):
        return not all(any(fighter.standing for fighter in side) for side in (s.heroes, s.wolves))

    def measures(self):
        return {"won": sk.Measure("The heroes win", lambda s: any(hero.standing for hero in s.heroes))}


class Market(sk.Model):
    """Fractions, math, and a dict in the state."""

    def start(self):
        return {"gold": 100.0, "stock": {"silk": 0, "salt": 0}}

    def turn(self, s, roll):
        for good, base in (("silk", 20), ("salt", 5)):
            price = base * (0.5 + roll(good, "2d6") / 14)
            if price < 0.9 * base:
                bought = math.floor(s.gold / 2 / price)
                s.stock[good] += bought
                s.gold -= bought * price
            elif price > 1.1 * base and s.stock[good]:
                s.gold += s.stock[good] * price - math.sqrt(s.stock[good])
                s.stock[good] = 0

    def turn_limit(self):
        return 12

    def measures(self):
        return {"gold": sk.Measure("Gold at the end")}


class Terrain(Enum):
    PLAIN = 1
    FOREST = 2
    SWAMP = 3


class Leg(NamedTuple):
    terrain: Terrain
    days: int


class Hexcrawl(sk.Model):
    """An enum as state, named tuples, and a generator of the designer's own."""

    def start(self):
        return {"terrain": Terrain.PLAIN, "food": 20, "hexes": 0}

    def legs(self, s, roll):
        for _ in range(2):
            shift = roll("terrain", "d6")
            terrain = s.terrain if shift <= 3 else Terrain(s.terrain.value % 3 + 1)
            yield Leg(terrain, terrain.value + (roll("lost", "d6") <= terrain.value))

    def turn(self, s, roll):
        for leg in self.legs(s, roll):
            s.terrain, s.food = leg.terrain, s.food - leg.days
            if s.food < 0:
                break
            s.hexes += 1
        else:
            s.food += roll("forage", "d4" if s.terrain is Terrain.FOREST else "d2")

    def done(self, s):
        return s.food < 0

    def measures(self):
        return {"hexes": sk.Measure("Hexes crossed")}


class Plague(sk.Model):
    """A grid, and a rule that calls itself."""

    def start(self):
        return {"cubes": [[0, 0, 0] for _ in range(2)], "outbreaks": 0}

    def infect(self, s, row, column):
        if s.cubes[row][column] < 2:
            s.cubes[row][column] += 1
        else:
            s.outbreaks += 1
            if column < 2:
                self.infect(s, row, column + 1)

    def turn(self, s, roll):
        self.infect(s, *divmod(roll("city", "d6") - 1, 3))

    def turn_limit(self):
        return 12

    def measures(self):
        return {"outbreaks": sk.Measure("Outbreaks")}


class Mountains(sk.Model):
    """Pairs of dice from itertools, and a set in the state."""

    def start(self):
        return {"columns": set(), "bust": False}

    def turn(self, s, roll):
        dice = roll("dice", sk.dice.faces(6, 4))
        sums = [a + b for a, b in combinations(dice, 2)]
        if len(s.columns) < 3:
            s.columns.add(min(sums, key=lambda total: abs(total - 7)))
        else:
            s.bust = not any(total in s.columns for total in sums)

    def done(self, s):
        return s.bust

    def turn_limit(self):
        return 10

    def measures(self):
        return {"bust": sk.Measure("The climber falls")}


class Projects(sk.Model):
    """A queue of tuples, and a step die named by an f-string."""

    def start(self):
        return {"queue": [("wall", 6), ("mill", 9)], "die": 4, "built": 0}

    def turn(self, s, roll):
        if roll("petition", "d6") == 6 and len(s.queue) < 3:
            s.queue.append(("shrine", 5))
        if not s.queue:
            return
        name, left = s.queue[0]
        if (left := left - roll("work", f"d{s.die}")) > 0:
            s.queue[0] = (name, left)
        else:
            s.queue.pop(0)
            s.built, s.die = s.built + 1, min(12, s.die + 2 * (name == "mill"))

    def turn_limit(self):
        return 10

    def measures(self):
        return {"built": sk.Measure("Projects finished")}


GAMES = [Craps, Yacht, Blackjack, Snakes, Skirmish, Market, Hexcrawl, Plague, Mountains, Projects]


def plain_loop(model, trials, seed=0):
    """Each trial's first measure, from the rules as they stand and Python's own dice. No driver of ours takes part."""
    uniform, shapes = random.Random(seed).random, {}
    (name, measure), *_ = model.measures().items()

    def roll(_, die):
        if isinstance(die, sk.Deck):
            place = bisect(list(accumulate(die.left)), uniform() * sum(die.left))
            die.left[place] -= 1
            return die.cards[place]
        if not isinstance(die, str):
            return sorted((int(uniform() * die.sides) + 1 for _ in range(die.count)), reverse=True)
        if die not in shapes:
            shapes[die] = [int(part or 1) for part in re.fullmatch(r"(\d*)d(\d+)", die).groups()]
        count, sides = shapes[die]
        return int(uniform() * sides) + 1 if count == 1 else sum(int(uniform() * sides) + 1 for _ in range(count))

    values, last = [], model.turn_limit() or model.turn_cap()
    for _ in range(trials):
        s = SimpleNamespace(**model.start(), turns=0)
        while s.turns < last and not model.done(s):
            model.turn(s, roll)
            s.turns += 1
        values.append(measure.read(s) if measure.read else getattr(s, name))
    return values
