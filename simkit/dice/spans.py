"""Dice written by their lowest and highest result, as old rulebooks do."""

import re

from simkit.errors import InputError

SPAN = re.compile(r"\s*(\d{1,9})\s*(?:[-–:]|\.\.)\s*(\d{1,9})\s*")


def refuse_span(text: str) -> None:
    """`2-12` would be read as a subtraction, and more than one set of dice has that span."""
    if ends := SPAN.fullmatch(text):
        low, high = sorted(map(int, ends.groups()))
        likely = f"{low}d{high // low}" if low and high % low == 0 else f"1d{high - low + 1}{low - 1:+}"
        raise InputError(f"{text} is not dice notation. Did you mean {likely}?")
