"""The one source of chance in a rule. The engine reads this file as it reads a rule."""

from collections.abc import Iterable, Sequence
from typing import Any

from simkit.errors import InputError
from simkit.plain.rows import Row
from simkit.plain.slips import Inverted


class Roll:
    """`roll(label, die)` gives the die's result. The drivers differ only in how they find it."""

    watched = False
    """True while the trial is narrated."""
    player: Any = None
    """Who makes this turn's decisions, if not the first option."""

    def __call__(self, label: str, die: Any, when: Any = True) -> Any:
        """Roll `die`, or notation such as "2d6". Where `when` does not hold, nothing is rolled and the result is 0.

        Rolls with the same label share their luck between variants of a model.
        """
        if isinstance(when, (Inverted, Row)):
            raise InputError(
                "when= needs a yes or no. On a number, ~ does not mean 'not': write when=not x, or when=x == 0."
                if isinstance(when, Inverted)
                else "when= needs one yes or no, not a list of them. Roll once for each element."
            )
        value = self.result(label, die) if when is None or when else self.nothing(die)
        if self.player is not None:
            self.player.saw(label, value)
        return value

    def choose(self, label: str, options: Iterable[Any], rival: bool = False) -> Any:
        """A player's decision: the first option, unless best play is asked for. A `rival` plays against the measure."""
        listed = options if isinstance(options, Sequence) else list(options)
        if not listed:
            raise InputError(f"roll.choose({label!r}, ...) got no options. Always offer one, such as 'pass'.")
        if self.player is None:
            return self.chosen(label, listed, 0)
        place = self.player.place(label, listed, rival)
        choice = self.chosen(label, listed, place)
        self.player.took(listed.index(choice) if self.watched else place, choice)  # a script may overrule the player
        return choice

    def one_by_one(self, die: Any) -> Any:
        """A compound's result from rolling its own dice, for when it has too many ways to go to be one die."""
        return die.maker.outcome(die.maker.played(self, die.arguments))

    def note(self, text: str, *values: Any, when: Any = True) -> None:
        """Add a line to the narration, filling each {} with a value. Other drivers ignore it."""

    def chosen(self, label: str, options: Sequence[Any], place: int) -> Any:
        return options[place]

    def result(self, label: str, die: Any) -> Any:
        raise NotImplementedError

    def nothing(self, die: Any) -> Any:
        """What a die gives that is not rolled."""
        raise NotImplementedError

    def among(self, label: str, counts: Sequence[int]) -> int:
        """The place of one of these counts, each as likely as it is large."""
        raise NotImplementedError
