"""Cards that are drawn without replacement. The engine reads this file as it reads a rule."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from simkit.errors import InputError


class Deck:
    """`sk.Deck([0, 0, 1, -1])`, or `sk.Deck({"Club": 13, "Heart": 13})`. `roll("card", deck)` draws one.

    A deck in `start()` stays as drawn from turn to turn. Cards may be numbers, words or tuples of them.
    """

    def __init__(self, cards: Iterable[Any] | Mapping[Any, int]) -> None:
        counts = cards if isinstance(cards, Mapping) else Counter(cards)
        if not counts or not all(isinstance(count, int) and count >= 0 for count in counts.values()):
            raise InputError("A deck needs cards: a list of them, or each with its count, as in {'Club': 13}.")
        self.cards, self.full = tuple(counts), tuple(counts.values())
        self.left = list(self.full)

    def __len__(self) -> int:
        return sum(self.left)

    def __contains__(self, card: Any) -> bool:
        return self.count(card) > 0

    def __repr__(self) -> str:
        return f"{len(self)} of {sum(self.full)} cards"

    def count(self, card: Any) -> int:
        """How many of this card are left."""
        return sum(left for kind, left in zip(self.cards, self.left, strict=True) if kind == card)

    def reshuffle(self) -> None:
        """Put all the cards back."""
        self.left[:] = self.full

    def put_back(self, card: Any) -> None:
        """Shuffle in one card, of a kind that the deck began with."""
        self.left[self.cards.index(card)] += 1

    def rolled(self, roll: Any, label: str) -> Any:
        if not self:
            raise InputError(f"The deck for {label!r} is empty. Before drawing, write: if not deck: deck.reshuffle()")
        place = roll.among(label, self.left)
        self.left[place] -= 1
        return self.cards[place]

    def unrolled(self) -> int:
        return 0
