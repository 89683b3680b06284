"""Arithmetic on columns. Each knows its range, which picks the narrowest integers and often saves the work."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy import ndarray

from simkit.engine.graph import LARGEST

type Column = tuple[Any, Any, Any]
"""An array with a row per trial, or one value for all, and then bounds on it. Fractions have no bounds."""
_ANY = math.inf
_I8, _I16, _I32, _I64 = np.dtype(np.int8), np.dtype(np.int16), np.dtype(np.int32), np.dtype(np.int64)
_EXACT_IN_FLOAT32 = 1 << 22


class Escaped(Exception):  # noqa: N818
    """These `rows` must be played as plain Python; None means all. `cause` is the `Escape`, if there is one."""

    def __init__(self, rows: ndarray | None = None, cause: Any = None) -> None:
        self.rows, self.cause = rows, cause


class Huge(Escaped):
    """The bounds allow a whole number that arrays cannot hold."""


def width(low: int, high: int) -> np.dtype[Any]:
    if low >= -128 and high < 128:
        return _I8
    if low >= -32768 and high < 32768:
        return _I16
    if low < -LARGEST or high > LARGEST:
        raise Huge
    return _I32 if low >= -(1 << 31) and high < 1 << 31 else _I64


def constant(value: Any) -> Column:
    return value, value, value


def measured(data: Any) -> Column:
    """The column with its true bounds, in the narrowest type."""
    if type(data) is not ndarray:
        return constant(data.item() if isinstance(data, np.generic) else data)
    if data.dtype.kind == "f" or not data.size:
        return data, -_ANY, _ANY
    if data.dtype.kind == "b":
        count = np.count_nonzero(data)
        return constant(bool(count)) if data.ndim == 1 and count in (0, data.size) else (data, 0, 1)
    low, high = int(data.min()), int(data.max())
    return constant(low) if low == high and data.ndim == 1 else (data.astype(width(low, high), copy=False), low, high)


def spread(column: Column, size: int) -> ndarray:
    data = column[0]
    if type(data) is ndarray:
        return data
    return np.full(size, data, width(data, data) if type(data) is int else type(data))


def taken(column: Column, rows: ndarray) -> Column:
    return (column[0].take(rows, -1, mode="wrap"), *column[1:]) if type(column[0]) is ndarray else column


def _as(data: Any, kind: np.dtype[Any]) -> Any:
    if type(data) is not ndarray:
        return int(data)
    return data if data.dtype is kind else (data.view(_I8) if data.dtype.kind == "b" else data).astype(kind, copy=False)


def _floats(data: Any) -> Any:
    return data.astype(float, copy=False) if type(data) is ndarray else np.float64(data)


def _is_fraction(column: Column) -> bool:
    return type(column[1]) is float


def _fraction(data: Any) -> Column:
    return (data, -_ANY, _ANY) if type(data) is ndarray else constant(float(data))


def _whole(function: Any, a: Column, b: Column, low: int, high: int) -> Column:
    if low == high:
        width(low, high)
        return constant(int(low))
    kind = width(min(low, a[1], b[1]), max(high, a[2], b[2]))
    return function(_as(a[0], kind), _as(b[0], kind)), low, high


def add(a: Column, b: Column) -> Column:
    if type(a[1]) is float or type(b[1]) is float:
        return _fraction(_floats(a[0]) + _floats(b[0]))
    if b[1] == b[2] == 0 or a[1] == a[2] == 0:
        return a if b[1] == b[2] == 0 else b
    return _whole(operator.add, a, b, a[1] + b[1], a[2] + b[2])


def sub(a: Column, b: Column) -> Column:
    if type(a[1]) is float or type(b[1]) is float:
        return _fraction(_floats(a[0]) - _floats(b[0]))
    return a if b[1] == b[2] == 0 else _whole(operator.sub, a, b, a[1] - b[2], a[2] - b[1])


def mul(a: Column, b: Column) -> Column:
    if type(a[1]) is float or type(b[1]) is float:
        return _fraction(_floats(a[0]) * _floats(b[0]))
    if b[1] == b[2] == 1 or a[1] == a[2] == 1:
        return a if b[1] == b[2] == 1 else b
    corners = a[1] * b[1], a[1] * b[2], a[2] * b[1], a[2] * b[2]
    return _whole(operator.mul, a, b, min(corners), max(corners))


def truediv(a: Column, b: Column) -> Column:
    return _fraction(_floats(a[0]) / _floats(b[0]))


def floordiv(a: Column, b: Column) -> Column:
    """A row that divides by 0 has escaped or is not in play, so any result within the bounds serves for it."""
    if type(a[1]) is float or type(b[1]) is float:
        return _fraction(_floats(a[0]) // _floats(b[0]))
    if b[1] == b[2]:
        if b[1] in (0, 1):
            return a
        return _whole(operator.floordiv, a, b, *sorted((a[1] // b[1], a[2] // b[1])))
    if b[1] <= 0 <= b[2]:
        b = add(b, _compare("eq", b, constant(0)))
    divisors = [n for n in (b[1], -1, 1, b[2]) if n and b[1] <= n <= b[2]]
    corners = [end // n for end in a[1:] for n in divisors]
    low, high = min(corners), max(corners)
    if low == high or max(-a[1], a[2], -b[1], b[2]) > _EXACT_IN_FLOAT32:
        return _whole(operator.floordiv, a, b, low, high)
    return np.floor(np.divide(a[0], b[0], dtype=np.float32)).astype(width(low, high)), low, high


def mod(a: Column, b: Column) -> Column:
    if type(a[1]) is float or type(b[1]) is float:
        return _fraction(_floats(a[0]) % _floats(b[0]))
    if a[1] >= 0 and a[2] < b[1]:
        return a
    if b[1] <= 0 <= b[2]:
        b = add(b, _compare("eq", b, constant(0)))
    data, low, high = sub(a, mul(floordiv(a, b), b))  # many times quicker than NumPy's own
    return (data, min(0, b[1] + 1), max(0, b[2] - 1, b[1] + 1, 1)) if type(data) is ndarray else constant(data)


def _extreme(name: str, a: Column, b: Column) -> Column:
    if type(a[1]) is float or type(b[1]) is float:
        return select(_compare("lt" if name == "min" else "gt", b, a), b, a)
    if a[2] <= b[1] or b[2] <= a[1]:
        return a if (a[2] <= b[1]) == (name == "min") else b
    choose = min if name == "min" else max
    low, high = choose(a[1], b[1]), choose(a[2], b[2])
    if type(a[0]) is type(b[0]):
        return _whole(np.minimum if name == "min" else np.maximum, a, b, low, high)
    data, least, most = a if type(a[0]) is ndarray else b
    kind = width(least, most)
    return _as(data, kind).clip(kind.type(low), kind.type(high)), low, high  # NumPy is slow with one bound alone


def _compare(name: str, a: Column, b: Column) -> Column:
    function = getattr(operator, name)
    if type(a[0]) is not ndarray and type(b[0]) is not ndarray:
        return constant(function(a[0], b[0]))
    if type(a[1]) is float or type(b[1]) is float:
        return function(_floats(a[0]), _floats(b[0])), 0, 1
    if name in ("eq", "ne"):
        if a[2] < b[1] or b[2] < a[1]:
            return constant(name == "ne")
    elif (answer := function(a[1], b[2])) == function(a[2], b[1]):
        return constant(answer)
    kind = width(min(a[1], b[1]), max(a[2], b[2]))
    return function(_as(a[0], kind), _as(b[0], kind)), 0, 1


def _logic(function: Any, decisive: bool, a: Column, b: Column) -> Column:
    if type(a[0]) is not ndarray or type(b[0]) is not ndarray:
        fixed, other = (b, a) if type(a[0]) is ndarray else (a, b)
        return constant(decisive) if fixed[0] == decisive else other
    return function(truth(a[0]), truth(b[0])), 0, 1


def truth(data: ndarray) -> ndarray:
    return data if data.dtype.kind == "b" else data != 0


def negated(a: Column) -> Column:
    return (~truth(a[0]), 0, 1) if type(a[0]) is ndarray else constant(not a[0])


def select(condition: Column, a: Column, b: Column) -> Column:
    if type(holds := condition[0]) is not ndarray:
        return a if holds else b
    if a[0] is b[0]:
        return a
    if type(a[1]) is float or type(b[1]) is float:
        first, second = (np.asarray(_floats(side[0])).view(np.int64) for side in (a, b))
        return (((first ^ second) * holds) ^ second).view(float), -_ANY, _ANY
    low, high = min(a[1], b[1]), max(a[2], b[2])
    if low == high and np.ndim(a[0]) < 2:
        return a
    kind = width(low, high)
    mask, yes, no = _as(holds, kind), _as(a[0], kind), _as(b[0], kind)
    if type(no) is int and type(yes) is int:
        step = np.int64(yes - no).astype(kind)
        chosen = mask if step == 1 else mask * step
        return chosen + no if no else chosen, low, high
    if type(no) is int and not no:
        return mask * yes, low, high
    chosen = yes - no  # this may wrap, and adding `no` wraps it back
    chosen *= mask
    chosen += no
    return chosen, low, high


def _bitwise(function: Any, a: Column, b: Column) -> Column:
    if type(a[0]) is not ndarray and type(b[0]) is not ndarray:
        return constant(function(int(a[0]), int(b[0])))
    reach = 1 << int(max(-a[1], a[2], -b[1], b[2])).bit_length()
    return _whole(function, a, b, -reach if min(a[1], b[1]) < 0 else 0, reach - 1)


def absolute(a: Column) -> Column:
    if _is_fraction(a):
        return _fraction(abs(a[0]))
    data, _, high = _extreme("max", a, sub(constant(0), a))
    return (data, max(0, a[1], -a[2]), high) if type(data) is ndarray else constant(data)


def rounded(function: Any, a: Column) -> Column:
    if not _is_fraction(a):
        return a
    result = function(a[0])
    if not np.all(abs(result) <= LARGEST):
        raise Huge
    return measured(result.astype(np.int64))


def table(values: tuple[Any, ...], index: Column) -> Column:
    if type(index[0]) is not ndarray:
        return constant(values[index[0] % len(values)])
    cells, low, high = _cells(values, tuple(map(type, values)))
    if type(cells) is not ndarray:
        return cells, low, high
    is_inside = index[1] >= 0 and index[2] < len(values)
    return cells.take(_as(index[0], width(*index[1:])), mode="wrap" if is_inside else "clip"), low, high


@lru_cache(maxsize=1024)
def _cells(values: tuple[Any, ...], _types: Any) -> Column:
    return measured(np.array(values))


def stack(size: int, *columns: Column) -> Column:
    low, high = min(column[1] for column in columns), max(column[2] for column in columns)
    is_fraction = any(map(_is_fraction, columns))
    block = np.empty((len(columns), size), float if is_fraction else width(low, high))
    for line, column in zip(block, columns, strict=True):
        line[:] = column[0]
    return (block, -_ANY, _ANY) if is_fraction else (block, low, high)


def _cell(block: ndarray, index: Column) -> ndarray:
    """Each row's place in the flattened block."""
    return index[0].clip(0, min(index[2], len(block) - 1)).astype(np.intp) * block.shape[1] + np.arange(block.shape[1])


def item(block: Column, index: Column) -> Column:
    data, low, high = block
    if low == high:
        return constant(low)
    return data.take(_cell(data, index)) if type(index[0]) is ndarray else data[index[0] % len(data)], low, high


def put(block: Column, index: Column, value: Column) -> Column:
    is_fraction = _is_fraction(block) or _is_fraction(value)
    low, high = (-_ANY, _ANY) if is_fraction else (min(block[1], value[1]), max(block[2], value[2]))
    data = block[0].astype(float if is_fraction else width(int(low), int(high)), order="C")
    if type(index[0]) is ndarray:
        data.ravel()[_cell(data, index)] = value[0]
    else:
        data[index[0] % len(data)] = value[0]
    return data, low, high


KERNELS: dict[str, Callable[..., Column]] = {
    **{function.__name__: function for function in (add, sub, mul, truediv, floordiv, mod, select, item, put)},
    **{name: partial(_compare, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")},
    **{name: partial(_extreme, name) for name in ("min", "max")},
    **{name: partial(rounded, getattr(np, name)) for name in ("floor", "ceil", "trunc")},
    "round": partial(rounded, np.rint),
    "and": partial(_logic, operator.and_, False),
    "or": partial(_logic, operator.or_, True),
    "bitand": partial(_bitwise, operator.and_),
    "bitor": partial(_bitwise, operator.or_),
    "bitxor": partial(_bitwise, operator.xor),
    "not": negated,
    "abs": absolute,
    "neg": lambda a: _fraction(-a[0]) if _is_fraction(a) else sub(constant(0), a),
    "invert": partial(sub, constant(-1)),
    "float": lambda a: _fraction(_floats(a[0])),
    "sqrt": lambda a: _fraction(np.sqrt(_floats(a[0]))),
    "same": lambda a, *_: a,
}
