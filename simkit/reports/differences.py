"""What differs between a committed report and a fresh one, beyond floating-point noise."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from simkit.present.tables import Table, spelt
from simkit.reports.answers import DIGITS
from simkit.stats.estimate import FINEST_CHANCE

_RELATIVE_NOISE = 2 * 10.0 ** (1 - DIGITS)  # noise can tip the last digit that a CSV keeps
_DECIMAL = re.compile(r"(\d+\.\d+)")
_ABSENT = "(absent)"
_SELF_EVIDENT = ("measure", "statistic", "expectation", "curve", "reading")
_EXCERPT = 48


@dataclass(frozen=True)
class Difference:
    """`change` is how far a number moved."""

    where: str
    committed: str = ""
    now: str = ""
    change: float | None = None


def moved_figures(committed: str, fresh: Table) -> list[Difference]:
    """A line for each row of a CSV that differs, the largest move first."""
    (old_head, *old_rows), (head, *rows) = (list(csv.reader(io.StringIO(t))) or [[]] for t in (committed, fresh.csv()))
    if old_head != head:
        return [Difference("columns", ",".join(old_head), ",".join(head))]
    labels = range(head.index("mean") if "mean" in head else min(1, len(head)))
    # Rows are matched by what they are about, so that one new row does not seem to move all that follow.
    naming = [i for i in labels if not any(isinstance(row[i], float) for row in fresh.rows)]
    old, new = (_by_name([(row + [""] * len(head))[: len(head)] for row in t if row], naming) for t in (old_rows, rows))
    order = [*range(len(labels), len(head)), *labels]
    found = []
    for key, row in (old | new).items():
        label = ", ".join(row[i] if head[i] in _SELF_EVIDENT else f"{head[i]}={row[i]}" for i in labels if row[i])
        if key not in old or key not in new:
            found.append(Difference(label, "a row", _ABSENT) if key in old else Difference(label, _ABSENT, "a row"))
        elif moved := [i for i in order if not _same_cell(old[key][i], row[i])]:
            was, now, column = old[key][moved[0]], row[moved[0]], head[moved[0]]
            change = _number(now) - _number(was)
            where = label if column == "mean" and label else f"{label} ({column})".strip()
            found.append(Difference(where, was, now, None if math.isnan(change) else change))
    return sorted(found, key=_size, reverse=True)


def _size(difference: Difference) -> float:
    """As a share of the figure, unless that is a chance, so that days do not crowd chances out of a short table."""
    if difference.change is None:
        return 0
    return abs(difference.change) / max(1, min(abs(float(difference.committed)), abs(float(difference.now))))


def _by_name(rows: Sequence[list[str]], naming: Sequence[int]) -> dict[tuple[Any, ...], list[str]]:
    seen: Counter[tuple[str, ...]] = Counter()
    named = {}
    for row in rows:
        name = tuple(_DECIMAL.sub("", row[i]) for i in naming)
        seen[name] += 1
        named[(*name, seen[name])] = row
    return named


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def _same_cell(old: str, new: str) -> bool:
    was, now = _number(old), _number(new)
    if math.isnan(was) or math.isnan(now):
        return same_words(old, new)
    return math.isclose(was, now, rel_tol=_RELATIVE_NOISE, abs_tol=FINEST_CHANCE)


def same_words(old: str, new: str) -> bool:
    """Noise can round a figure in a sentence either way, as 6.25% to 6.2% or 6.3%, so its last decimal may tip."""
    was, now = _DECIMAL.split(old), _DECIMAL.split(new)
    return was[::2] == now[::2] and all(
        abs(Decimal(a) - Decimal(b)).scaleb(min(len(a.partition(".")[2]), len(b.partition(".")[2]))) <= 1
        for a, b in zip(was[1::2], now[1::2], strict=True)
    )


def changed_words(committed: str, fresh: str) -> list[Difference]:
    """The first line that differs, from a little before the place where it does."""
    for number, (old, new) in enumerate(zip_longest(committed.splitlines(), fresh.splitlines(), fillvalue=""), 1):
        if not same_words(old, new):
            start = max(0, next(i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b) - _EXCERPT // 4)
            return [Difference(f"line {number}", old[start:][:_EXCERPT], new[start:][:_EXCERPT])]
    return []


def changed_settings(committed: Mapping[str, Any], fresh: Mapping[str, Any], path: str = "") -> Iterator[Difference]:
    for key in {**committed, **fresh}:
        old, new = committed.get(key, _ABSENT), fresh.get(key, _ABSENT)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from changed_settings(old, new, f"{path}{key}.")
        elif spelt(old) != spelt(new):
            was, now = ("a table" if isinstance(value, dict) else spelt(value) for value in (old, new))
            yield Difference(path + key, was, now)
