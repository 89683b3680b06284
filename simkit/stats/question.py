"""Questions about measures, such as `taken and days <= 14`. They are parsed, never run as Python."""

import ast
import operator
import re
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from typing import Any

import numpy as np

from simkit.errors import InputError, unknown
from simkit.model import Array

_LONGEST = 500
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
    ast.USub: operator.neg,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.true_divide,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_WORDS = {"and": "and", "or": "or", "not": "not", "true": "True", "false": "False", "yes": "True", "no": "False"}
_SYMBOLS = {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-"}
_FORM = "Use measures, numbers, + - * /, comparisons, and, or, not and brackets, as in 'taken and days <= 14'."


class Question:
    """A measure, or an expression over measures. `names` are the measures that it reads."""

    def __init__(self, text: str, measures: Collection[str]) -> None:
        if not isinstance(text, str) or len(text) > _LONGEST:
            raise InputError(f"A measure or condition is text of up to {_LONGEST} characters. {_FORM}")
        self.text = text
        self.names: tuple[str, ...] = (text,)
        self._tree: ast.expr | None = None
        if text not in measures:
            self.names = ()
            self._tree = self._parsed(measures)
            self._value(self._tree, dict.fromkeys(self.names, np.zeros(0, bool)))
            if not self.names:
                raise InputError(f"{text!r} names no measure. {_FORM}")

    def _parsed(self, measures: Collection[str]) -> ast.expr:
        # Names may hold spaces and dots, so they are swapped for placeholders before Python's grammar sees them.
        known = "|".join(map(re.escape, sorted(measures, key=len, reverse=True)))

        def swap(match: re.Match[str]) -> str:
            if match["known"]:
                self.names = tuple(dict.fromkeys((*self.names, match["known"])))
                return f" _{self.names.index(match['known'])} "
            if match["word"] and match["word"].casefold() not in _WORDS:
                raise unknown("measure", match["word"], measures)
            return _WORDS[match["word"].casefold()] if match["word"] else _SYMBOLS.get(match[0], "==")

        pattern = rf"(?<![\w.])(?:(?P<known>{known})(?![\w.])|(?P<word>[^\W\d][\w.]*))|(?<![<>=!])=(?!=)|[≤≥≠−]"
        swapped = re.sub(pattern, swap, self.text)
        try:
            return ast.parse(swapped.strip(), mode="eval").body
        except SyntaxError, ValueError, RecursionError:
            raise InputError(f"Cannot read {self.text!r}. {_FORM}") from None

    def __call__(self, columns: Mapping[str, Array]) -> Array:
        """The value for each row of the measures' columns."""
        if self._tree is None:
            return columns[self.text]
        with np.errstate(all="ignore"):
            values = self._value(self._tree, columns)
        if values.dtype != bool and np.isnan(values).any():
            raise InputError(f"{self.text!r} has no value in some trials, as with 0 / 0. Leave them out with given.")
        return values

    def holds(self, columns: Mapping[str, Array]) -> Array:
        """As a condition: for each row, whether it is true."""
        values = self(columns)
        if values.dtype != bool:
            raise InputError(f"{self.text!r} is a number, not a yes or no. Compare it, as in '{self.text} >= 1'.")
        return values

    def _value(self, node: ast.expr, columns: Mapping[str, Array]) -> Any:
        def number(inner: ast.expr) -> Array:
            return np.asarray(self._value(inner, columns), float)

        match node:
            case ast.Name(id=name) if name[1:].isdigit() and int(name[1:]) < len(self.names):
                return columns[self.names[int(name[1:])]]
            case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
                return value
            case ast.BoolOp(op=op, values=values):
                parts = [np.asarray(self._value(part, columns)) for part in values]
                self._refuse_bare_numbers(node, parts)
                return reduce(_OPERATORS[type(op)], parts)
            case ast.BinOp(ast.Constant(int() as low), ast.Sub(), ast.Constant(int() as high)) if low < high:
                raise InputError(
                    f"In {self.text!r}, {low}-{high} would be {low - high}. Write a range as '{low} <= "
                    f"{self.names[0] if self.names else 'days'} <= {high}'."
                )
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](number(operand))
            case ast.BinOp(op=op, left=left, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](number(left), number(right))
            case ast.Compare(left=left, ops=ops, comparators=others) if all(type(op) in _OPERATORS for op in ops):
                sides = [number(side) for side in (left, *others)]
                return reduce(np.logical_and, (_OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops)))
        raise InputError(f"Cannot read {self.text!r}. {_FORM}")

    def _refuse_bare_numbers(self, node: ast.BoolOp, parts: list[Array]) -> None:
        """In `days == 4 or 6` the comparison does not carry over, and the 6 alone would count as a yes."""
        comparison = next((part for part in node.values if isinstance(part, ast.Compare)), None)
        for written, values in zip(node.values, parts, strict=True):
            if values.ndim and (values.dtype == bool or comparison is None or not values.size):
                continue
            problem = f"In {self.text!r}, {self._written(written)} stands alone, so it is compared with nothing."
            if comparison is None:
                raise InputError(f"{problem} Write each comparison in full, as in 'days == 4 or days == 6'.")
            sides = (written, comparison.comparators[-1]) if values.ndim else (comparison.left, written)
            whole = ast.Compare(sides[0], comparison.ops[:1], [sides[1]])
            meant = ast.BoolOp(node.op, [whole if part is written else part for part in node.values])
            raise InputError(f"{problem} Did you mean {self._written(meant)!r}?")

    def _written(self, node: ast.expr) -> str:
        return re.sub(r"\b_(\d+)", lambda name: self.names[int(name[1])], ast.unparse(node))
