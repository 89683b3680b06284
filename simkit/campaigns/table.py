"""One turn at the table: simkit's dice or the players' own, and the players' decisions."""

import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from simkit.dice import Deck, Recipe
from simkit.engine.memory import Memory
from simkit.engine.program import Program
from simkit.engine.story import Event
from simkit.engine.trial import DrawnRoll, Referee
from simkit.engine.watch import Drawn, Watch
from simkit.errors import InputError, unknown
from simkit.model import Game, Model
from simkit.plain.copies import frozen, thawed

DEFAULT = "default"
"""As an answer: the model's own choice. As a die's result: simkit rolls it."""
_MOST_LISTED = 40
_RARE = 0.0005


class Stop(BaseException):  # noqa: N818
    """Carries a fault in what was typed out through the rules, which are not to blame for it."""


@dataclass(frozen=True)
class Decision:
    """The first option is the model's own choice. `finished(option, seed)` plays out the turn with other dice."""

    label: str
    options: Sequence[Any]
    rest: Model
    told: Sequence[Event]
    finished: Callable[[Any, int], tuple[Hashable, bool]]

    def option(self, answer: Any) -> Any:
        """The option that is, or is spelt as, this answer."""
        if answer == DEFAULT:
            return self.options[0]
        if answer in self.options:
            return self.options[self.options.index(answer)]
        for option in self.options:
            if is_same_word(option, answer):
                return option
        listed = [self.options[place] for place in range(min(len(self.options), _MOST_LISTED))]
        raise InputError(
            f"{answer!r} is no option for {self.label!r} here. Choose from: {', '.join(map(str, listed))}."
        )


def is_same_word(one: Any, other: Any) -> bool:
    """Whatever their capitals, spaces, underscores and apostrophes."""
    first, second = (re.sub(r"[\s_'’]", "", str(word).casefold()) for word in (one, other))
    return first == second


class Answers:
    """Values by label, each used once, in order."""

    def __init__(self, kind: str, given: Mapping[str, Any] | None) -> None:
        self._kind, self._asked = kind, dict[str, None]()
        self._left = {label: list(it) if isinstance(it, list) else [it] for label, it in (given or {}).items()}

    def next(self, label: str) -> Any:
        self._asked[label] = None
        waiting = [label] if label in self._left else [it for it in self._left if is_same_word(it, label)]
        return self._left[waiting[0]].pop(0) if waiting and self._left[waiting[0]] else None

    def refuse_leftovers(self) -> None:
        for label in (label for label, left in self._left.items() if left):
            if any(is_same_word(label, asked) for asked in self._asked):
                raise InputError(f"Nothing was played: {len(self._left[label])} too many were given for {label!r}.")
            raise InputError(f"Nothing was played. {unknown(self._kind, label, self._asked, '(it did not come up)')}")


@dataclass
class Players:
    """What the people at the table give. Where they give nothing, simkit rolls and the model decides.

    `decide(decision)` gives an option. `roll(label, die, check)` gives a result that passed `check`, or None.
    """

    rolls: Answers = field(default_factory=lambda: Answers("roll", None))
    choices: Answers = field(default_factory=lambda: Answers("decision", None))
    decide: Callable[[Decision], Any] | None = None
    roll: Callable[[str, str, Callable[[Any], Any]], Any] | None = None


class TableRoll(Drawn):
    """Plays the rolls inside a compound die one by one, so that any of them can be given."""

    def __init__(self, memory: Memory, seed: int, turn: int, players: Players, rest: Model | None = None) -> None:
        super().__init__(memory, seed, 0, turn)
        self.events, self.rolled, self.decided = [], dict[str, list[Any]](), dict[str, list[str]]()
        self._players, self._rest, self._steps = players, rest, list[Any]()

    def __call__(self, label: str, die: Any, when: Any = True) -> Any:
        value = super().__call__(label, die, when)
        self._steps.append(frozen(value))
        return value

    def _given(self, label: str, die: str, check: Callable[[Any], Any]) -> Any:
        try:
            value = self._players.rolls.next(label)
            if value is None and self._players.roll:
                value = self._players.roll(label, die, check)
            value = None if value is None or value == DEFAULT else check(value)
        except InputError as error:
            raise Stop(error) from None
        self.rolled.setdefault(label, []).append(DEFAULT if value is None else value)
        return value

    def plain(self, label: str, die: Any) -> tuple[Any, str]:
        drawn = super().plain(label, die)  # even if it is given, so that the dice after it fall as they would have
        value = self._given(label, f"{die.name or 'a die'}: {_usual(die)}", lambda given: _face(label, die, given))
        return drawn if value is None else (value, "")

    def drawn(self, label: str, die: Any) -> Any:
        if not isinstance(die, Deck):
            return die.rolled(self, label)
        cards = [card for card in die.cards if card in die]
        given = self._given(label, ", ".join(map(str, cards)), lambda given: str(_card(label, cards, given)))
        card = die.rolled(self, label)
        if given is not None:
            die.put_back(card)
            die.left[die.cards.index(card := _card(label, cards, given))] -= 1
        return card

    def result(self, label: str, die: Any) -> Any:
        value = super().result(label, die)
        if isinstance(die, Deck) and isinstance(value, str) and value.isalpha():
            self.events[-1].text = f"{label}: {'an' if value[0] in 'AEIOUaeiou' else 'a'} {value}"
        return value

    def compound(self, label: str, die: Recipe, game: Game) -> tuple[dict[str, int], list[Event]]:
        self._uses[label] += 1
        seed = self._random(label).getrandbits(63)

        def inner(turn: int) -> TableRoll:
            roll = TableRoll(self.memory, seed, turn, self._players)
            roll.rolled = self.rolled
            return roll

        watch = Watch(Program(game, self.memory), inner).played()
        return {part: int(value) for part, value in watch.measures(die.maker.parts).items()}, watch.events

    def chosen(self, label: str, options: Sequence[Any], place: Any) -> Any:
        choice = options[0]
        if self._rest is not None and len(options) > 1:  # a decision inside a compound die is part of that die
            decision = Decision(label, options, self._rest, self.events, self._finishing(list(self._steps)))
            try:
                answer = self._players.choices.next(label)
                answer = self._players.decide(decision) if answer is None and self._players.decide else answer
                choice = choice if answer is None else decision.option(answer)
            except InputError as error:
                raise Stop(error) from None
            self.decided.setdefault(label, []).append(str(choice))
        self.note("{}: {}", label, choice, when=len(options) > 1)
        self._steps.append(frozen(choice))
        return choice

    def _finishing(self, steps: list[Any]) -> Callable[[Any, int], tuple[Hashable, bool]]:
        def finished(option: Any, seed: int) -> tuple[Hashable, bool]:
            assert self._rest is not None
            referee, roll = Referee(self._rest, self.memory), _Again(self.memory, seed, [*steps, frozen(option)])
            return referee.turn(referee.start(), 0, roll), roll.is_open

        return finished


class _Again(DrawnRoll):
    """Repeats a turn's `steps`, and then rolls afresh. It `is_open` if a die was left to roll."""

    def __init__(self, memory: Memory, seed: int, steps: Iterable[Any]) -> None:
        super().__init__(memory, seed, 0, 0)
        self._steps, self.is_open = list(steps)[::-1], False

    def __call__(self, label: str, die: Any, when: Any = True) -> Any:
        if not self._steps:
            return super().__call__(label, die, when)
        value = thawed(self._steps.pop())
        if isinstance(die, Deck) and (when is None or when):
            die.left[die.cards.index(value)] -= 1
        return value

    def face(self, label: str, use: int, faces: Any) -> int:
        self.is_open = True
        return super().face(label, use, faces)

    def chosen(self, label: str, options: Sequence[Any], place: Any) -> Any:
        return thawed(self._steps.pop()) if self._steps else options[0]


def _likely(die: Any) -> list[int]:
    """The results, without the rarest of the high ones."""
    values = die.values.tolist()
    below = accumulate((die.chance(value) for value in values), initial=0)
    return [value for value, share in zip(values, below, strict=False) if share < 1 - _RARE]


def _usual(die: Any) -> str:
    likely = _likely(die)
    return "yes or no" if die.yes_no else f"{'usually ' * (len(likely) < len(die.values))}{likely[0]} to {likely[-1]}"


def _face(label: str, die: Any, given: Any) -> Any:
    value = {"yes": 1, "no": 0, "true": 1, "false": 0}.get(str(given).casefold(), given) if die.yes_no else given
    if not (isinstance(value, int) and abs(value) < 1 << 31 and die.chance(int(value))):
        raise InputError(f"{label} ({die.name or 'a die'}) cannot give {given!r}. Give its result: {_usual(die)}.")
    if not die.yes_no and value > _likely(die)[-1]:
        warnings.warn(f"{label} is {_usual(die)}. If {value} is a total and not successes, undo.", stacklevel=1)
    return bool(value) if die.yes_no else int(value)


def _card(label: str, cards: Sequence[Any], given: Any) -> Any:
    for card in cards:
        if is_same_word(card, given):
            return card
    raise unknown("card", given, cards, f"among those left for {label!r}")
