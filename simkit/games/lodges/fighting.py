"""The five fights of a month: a card and a roll for each."""

from math import comb
from typing import Any, NamedTuple

import numpy as np

from simkit.dice import Die, family
from simkit.dice.savage import Reading, successes
from simkit.model import Array, Roll, State, series

BLANK, CLUB, HEART, JOKER = range(4)
SUIT = 13
ROLLS = "rolls"
"""The label of the fights, and of a whole month rolled as one die, so that either way has the same luck."""
_NO_CARDS_YET = dict.fromkeys(("fought", "clubs", "hearts", "jokers", "hand_clubs"), 0)
_CARDS = ("no Club or Heart", "Club", "Heart", "Joker")


class FightRules(NamedTuple):
    reading: Reading
    fights: int
    jokers: int
    club_penalty: int
    joker_bonus: int
    clubs_first: bool

    def sure_modifier(self) -> int:
        """From this modifier up, a Heart always succeeds and every further `raise_step` is one more raise."""
        return self.reading.target - 1 + max(0, self.club_penalty - self.reading.raise_step)

    def work(self) -> float:
        """Roughly what it takes to work out a month's fights beforehand, as a multiple of the default rules' cost."""
        cards = (self.fights / 5) ** 3 * (2 if self.clubs_first else 1) * (2 if self.joker_bonus else 1)
        return cards * (4 / self.reading.raise_step) ** 2 * (4 if self.reading.double_ones_fail else 1)


@family
def _card(clubs: float, hearts: float, jokers: float, blanks: float) -> Die:
    return Die([CLUB, HEART, JOKER, BLANK], [clubs, hearts, jokers, blanks], faces=lambda card, _: _CARDS[card])


@family
def _clubs_in_hand(hand: int, deck: int) -> Die:
    return Die(range(hand + 1), [comb(SUIT, clubs) * comb(deck - SUIT, hand - clubs) for clubs in range(hand + 1)])


def _drawn_card(s: State, roll: Roll, rules: FightRules) -> Array:
    """The next card off the deck. Jokers count as blanks unless they give a bonus."""
    deck = 4 * SUIT + rules.jokers
    clubs, hearts, jokers = SUIT - s.clubs, SUIT - s.hearts, rules.jokers - s.jokers if rules.joker_bonus else 0
    others = deck - s.fought - clubs
    if rules.clubs_first:
        # The Armory needs the hand's Clubs before any roll, so they are counted first and the cards drawn to match.
        s.hand_clubs += roll("Clubs in the hand", _clubs_in_hand(rules.fights, deck), when=s.fought == 0)
        to_come = s.hand_clubs - s.clubs
        rest = rules.fights - s.fought - to_come
        card = roll("card", _card(to_come * others, rest * hearts, rest * jokers, rest * (others - hearts - jokers)))
    else:
        card = roll("card", _card(clubs, hearts, jokers, others - hearts - jokers))
    return card


def _armory_share(s: State, club: Array, armory: Any, rules: FightRules) -> Array:
    """This fight's Armory points: an even share, after any that offset Clubs."""
    offset = 0
    if rules.clubs_first:
        offset = club * (armory - rules.club_penalty * s.clubs).clip(0, rules.club_penalty)
        armory = np.maximum(armory - rules.club_penalty * s.hand_clubs, 0)
    return offset + armory // rules.fights + (s.fought < armory % rules.fights)


@series("total", "treasures", **_NO_CARDS_YET)
def fights(s: State, roll: Roll, die: Any, modifier: Any, armory: Any, rules: FightRules) -> tuple[Array, Array]:
    """One fight: a Club is a complication, and a success on a Heart finds treasure."""
    card = _drawn_card(s, roll, rules)
    club, heart, joker = card == CLUB, card == HEART, card == JOKER
    causes = {
        "Armory": _armory_share(s, club, armory, rules),
        "Club": -rules.club_penalty * club,
        "Joker": rules.joker_bonus * joker,
    }
    note_modifiers(roll, "this fight", causes)
    earned = roll("Fighting", successes(die, modifier + sum(causes.values()), rules.reading))
    treasure = heart & (earned > 0)
    roll.note("treasure!", when=treasure)
    s.fought, s.clubs, s.hearts, s.jokers = s.fought + 1, s.clubs + club, s.hearts + heart, s.jokers + joker
    return earned, treasure


def fight_the_month(roll: Roll, die: Any, modifier: Array, armory: Any, rules: FightRules) -> tuple[Array, Array]:
    """The month's total of successes and raises, and its treasures."""
    sure_raises: Any = 0
    if not (roll.watched or rules.reading.double_ones_fail):
        # Big modifiers only shift the total, so they share the dice of small ones. Narration shows them in full.
        if not rules.clubs_first:
            modifier, armory = modifier + armory // rules.fights, armory % rules.fights
        sure_raises = np.maximum(modifier - rules.sure_modifier(), 0) // rules.reading.raise_step
    rolled = roll(ROLLS, fights(rules.fights, die, modifier - rules.reading.raise_step * sure_raises, armory, rules))
    return rolled.total + rules.fights * sure_raises, rolled.treasures


def fight_one_by_one(roll: Roll, die: Any, modifier: Array, armory: Any, rules: FightRules) -> tuple[Array, Array]:
    """As `fight_the_month`, with nothing worked out beforehand. It is slower by the trial, and cannot be solved."""
    hand = State({name: np.full_like(modifier, start) for name, start in _NO_CARDS_YET.items()})
    each = [fights.rule(hand, roll, die, modifier, armory, rules) for _ in range(rules.fights)]
    total, treasures = np.sum(each, axis=0, dtype=modifier.dtype)
    return total, treasures


def note_modifiers(roll: Roll, what: str, causes: dict[str, Any]) -> None:
    """Narrate the modifiers that are not 0, each with its cause."""
    if roll.watched:
        amounts = {cause: int(np.ravel(amount)[0]) for cause, amount in causes.items()}
        if said := ", ".join(f"{amount:+} {cause}" for cause, amount in amounts.items() if amount):
            roll.note("{} on {}", said, what)
