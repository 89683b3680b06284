"""Dice whose faces a rule looks at one by one. The engine reads this file as it reads a rule."""

from dataclasses import dataclass
from typing import Any

from simkit.dice.standard import MAX_DICE, d
from simkit.errors import InputError


@dataclass(frozen=True)
class Handful:
    sides: int
    count: int

    def rolled(self, roll: Any, label: str) -> list[int]:
        if not 0 <= self.count <= MAX_DICE:
            raise InputError(f"Cannot roll {self.count} dice. Use 0 to {MAX_DICE}.")
        shown: list[int] = []
        for rolled in range(self.count):
            # Sorting each in as it falls lets `solve` merge equal handfuls early.
            face = roll.result(label, d(self.sides))
            for place in range(rolled):
                shown[place], face = max(shown[place], face), min(shown[place], face)
            shown.append(face)
        return shown

    def unrolled(self) -> list[int]:
        return []


def faces(sides: int, count: int) -> Handful:
    """`count` dice. Rolling them gives a list of their faces, highest first."""
    return Handful(sides, count)
