"""Dice notation: groups of dice and numbers, joined by arithmetic."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from simkit.dice.die import Die, check_span
from simkit.dice.groups import Group, read_group
from simkit.dice.keeping import Effort
from simkit.dice.scanner import COMPARISON, COMPARISONS, Scanner, number
from simkit.dice.spans import refuse_span
from simkit.errors import InputError

MAX_GROUPS = 20
MAX_DEPTH = 20
MAX_RESULT = 10**9
_LONGEST_QUOTED = 60


@dataclass(frozen=True)
class _Part:
    """A stretch of the text, read. `is_chain` says that its words need brackets inside other words."""

    value: Die | int
    words: str
    is_chain: bool = False

    @property
    def enclosed(self) -> str:
        return f"[{self.words}]" if self.is_chain else self.words


def notation(text: str) -> Die:
    """The die written as `2d6+1`, `4d6dl1`, `6d10!cs>=8`, `max(d8,d6)*2` or `(2d6)>=8`: see docs/dice.md."""
    return _read(text)[0]


def in_words(text: str) -> str:
    """How `notation` reads this text."""
    return _read(text)[1]


@lru_cache(maxsize=1024)
def _read(typed: str) -> tuple[Die, str]:
    if not isinstance(typed, str):
        raise InputError(f"Dice notation is text, such as '2d6+1', not {typed!r}.")
    refuse_span(typed)
    try:
        text = Scanner(typed)
        whole = _Parser(text).comparison()
        if text.at < len(text.text):
            raise text.stuck("+, -, * or /")
    except InputError as error:
        quoted = repr(typed[:_LONGEST_QUOTED]) + "..." * (len(typed) > _LONGEST_QUOTED)
        raise InputError(f"Cannot read {quoted} as dice. {error}") from None
    die = whole.value if isinstance(whole.value, Die) else Die([whole.value], [1])
    return die.named(text.text), whole.words


class _Parser:
    """A method for each level of the grammar, from the loosest to the tightest."""

    def __init__(self, text: Scanner) -> None:
        self._text, self._effort = text, Effort()
        self._groups = self._depth = 0
        self._bare: list[tuple[Group, int, int]] = []  # the groups outside any inner bracket, and where they stand

    def comparison(self) -> _Part:
        text, start, outer = self._text, self._text.at, self._bare
        self._bare = []
        part = self._sum()
        if found := text.take(f"{COMPARISON}| ?!="):
            sign, bare = found[0].strip(), self._bare[:]
            other = self._sum()
            if bare and not _is_one_die(bare, start, sign):
                total, (group, _, end) = text.text[start : found.start()], bare[-1]
                spellings = {f"({total})": "to compare the total"}
                if end == found.start() and not group.success and sign != "!=" and isinstance(other.value, int):
                    spellings[f"{total}cs"] = "to count the dice that pass"
                raise text.ambiguous(start, found.start(), spellings)
            test, words = COMPARISONS[sign]
            value = _joined(part.value, other.value, test, " against ")
            part = _Part(value, f"whether {part.enclosed} is {words} {other.enclosed}", True)
        self._bare = outer
        return part

    def _sum(self) -> _Part:
        first = total = self._product()
        while found := self._text.take("[-+]"):
            part, adds = self._product(), found[0] == "+"
            words = f"{first.enclosed if total is first else total.words} {'plus' if adds else 'minus'} {part.enclosed}"
            total = _Part(_checked(total.value + (part.value if adds else -part.value)), words, True)
        return total

    def _product(self) -> _Part:
        total = self._signed()
        while found := self._text.take("[*/]"):
            part = self._signed()
            if found[0] == "*":
                value, words = _joined(total.value, part.value, operator.mul, " * "), f"times {part.enclosed}"
            elif part.value.chance(0) if isinstance(part.value, Die) else part.value == 0:
                raise InputError("It could divide by 0. Keep the divisor away from 0, as in d20/max(1,d4-1).")
            else:
                value = _joined(total.value, part.value, operator.floordiv, " / ")
                words = f"divided by {part.enclosed}, rounded down"
            total = _Part(value, f"{total.enclosed} {words}", True)
        if found := self._text.take(r" ?x ?(?=\d)"):
            raise self._text.ambiguous(*found.span(), {"*": "to multiply; dice explode with !"})
        return total

    def _signed(self) -> _Part:
        signs = self._text.take("[-+]+")
        part = self._atom()
        if not signs or signs[0].count("-") % 2 == 0:
            return part
        words = f"-{part.words}" if part.words.isdigit() else f"the negative of {part.enclosed}"
        return _Part(-part.value, words)

    def _atom(self) -> _Part:
        text, start = self._text, self._text.at
        if group := read_group(text):
            self._groups += 1
            if self._groups > MAX_GROUPS:
                raise InputError(f"It has more than the limit of {MAX_GROUPS} groups of dice. Write d6+d6 as 2d6.")
            self._bare.append((group, start, text.at))
            return _Part(group.die(self._effort), group.words())
        if found := text.take(r"\d+"):
            return _Part(value := number(found[0]), str(value))
        if found := text.take(r"(max|min|)\("):
            return self._brackets(found[1])
        raise text.stuck("dice, a number or a bracket")

    def _brackets(self, function: str) -> _Part:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise InputError(f"Its brackets nest deeper than the limit of {MAX_DEPTH}.")
        parts = [self.comparison()]
        while function and self._text.take(","):
            parts.append(self.comparison())
        if not self._text.take(r"\)"):
            raise self._text.stuck("a closing bracket")
        self._depth -= 1
        if not function:
            return parts[0]
        highest = function == "max"
        if len(parts) < 2:
            raise InputError(
                f"{function} needs two or more rolls, as in {function}(d8,d6). "
                f"For one die out of several, write 2d6{'kh1' if highest else 'kl1'}."
            )
        value = reduce(lambda a, b: _extreme(a, b, highest), (part.value for part in parts))
        *others, last = (part.enclosed for part in parts)
        return _Part(value, f"the {'highest' if highest else 'lowest'} of {', '.join(others)} and {last}", True)


def _is_one_die(bare: list[tuple[Group, int, int]], start: int, sign: str) -> bool:
    """Whether a comparison such as d20+5>=15 means the same in every roller. Some read > as >=."""
    (group, at, _), *others = bare
    is_plain = group.count == 1 and group.explodes_on is None and not group.success
    return is_plain and at == start and not others and sign in (">=", "<=", "=", "==")


def _joined(first: Die | int, second: Die | int, operation: Callable[[Any, Any], Any], sign: str) -> Die | int:
    if isinstance(first, Die) and isinstance(second, Die):
        return _checked(first.paired(second, operation, sign))
    if isinstance(first, Die):
        return _checked(first.read_as(operation(first.values, second)))
    if isinstance(second, Die):
        return _checked(second.read_as(operation(first, second.values)))
    return _checked(operation(first, second))


def _extreme(first: Die | int, second: Die | int, highest: bool) -> Die | int:
    if isinstance(first, Die) and isinstance(second, Die):
        return _checked(first.highest(second) if highest else first.lowest(second))
    value = _joined(first, second, np.maximum if highest else np.minimum, "")
    return value if isinstance(value, Die) else int(value)


def _checked(value: Die | int) -> Die | int:
    results = value.values if isinstance(value, Die) else np.array([value], np.int64)
    if max(-results[0], results[-1]) > MAX_RESULT:
        raise InputError(f"Its results pass the limit of {MAX_RESULT:,}. Use smaller numbers.")
    check_span(len(results) - 1)
    return value
