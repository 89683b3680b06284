"""Dice notation as text: tidied, and taken a piece at a time."""

import operator
import re
from collections.abc import Callable
from typing import Any

from simkit.errors import InputError

MAX_LETTERS = 300
MAX_NUMBER = 1_000_000
COMPARISON = "<=|>=|==|<|>|="
COMPARISONS: dict[str, tuple[Callable[[Any, Any], Any], str]] = {
    ">=": (operator.ge, "at least"),
    "<=": (operator.le, "at most"),
    ">": (operator.gt, "more than"),
    "<": (operator.lt, "less than"),
    "=": (operator.eq, "exactly"),
    "==": (operator.eq, "exactly"),
    "!=": (operator.ne, "anything but"),
}
_PLAIN_SIGNS = str.maketrans(dict.fromkeys("−–—‒‐‑﹣－", "-") | {"×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="})


class Scanner:
    """`text` is in lower case, with plain signs and no needless spaces. `at` is how far it has been read."""

    def __init__(self, typed: str) -> None:
        spaced = " ".join(typed.casefold().translate(_PLAIN_SIGNS).split())
        self.text = re.sub(r",(?=drop|keep)", " ", re.sub(r" ?([-+*/(),<>=]) ?", r"\1", spaced))
        self.at = 0
        if len(self.text) > MAX_LETTERS:
            raise InputError(f"It is longer than the limit of {MAX_LETTERS} characters.")

    def take(self, pattern: str) -> re.Match[str] | None:
        """Read on past this pattern, if it comes next."""
        found = re.compile(pattern, re.ASCII).match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def stuck(self, wanted: str) -> InputError:
        rest = self.text[self.at :].strip()
        place = f"where it has {rest!r}" if rest else "at the end"
        return InputError(
            f"It needs {wanted} {place}. Write dice like d20, 2d6+1, 4d6dl1, 2d20kh1, d6!, 6d10cs>=7 or (2d6)>=8."
        )

    def ambiguous(self, start: int, end: int, spellings: dict[str, str]) -> InputError:
        """The refusal of a stretch of the text. It offers each of `spellings` in its place, with what that means."""
        offers = (f"{self.text[:start]}{spelling}{self.text[end:]} {words}" for spelling, words in spellings.items())
        return InputError(f"Dice rollers disagree on what it means. Write {', or '.join(offers)}.")


def number(digits: str) -> int:
    if abs(int(digits)) > MAX_NUMBER:
        raise InputError(f"The number {digits} is too large. Keep it within {MAX_NUMBER:,}.")
    return int(digits)
