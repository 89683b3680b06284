"""What differs between a committed report and a fresh one, beyond floating-point noise."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import Any, Literal

from simkit.present.tables import Table
from simkit.present.tidy import interval_columns
from simkit.reports.computing import DIGITS
from simkit.stats.differences import told_apart
from simkit.stats.estimate import FINEST_CHANCE, Estimate
from simkit.text import spelt

_RELATIVE_NOISE = 2 * 10.0 ** (1 - DIGITS)  # noise can tip the last digit that a CSV keeps
_DECIMAL = re.compile(r"(\d+\.\d+)")
_ABSENT = "(absent)"
_SELF_EVIDENT = ("measure", "statistic", "expectation", "curve", "reading")
_EXCERPT = 48
type Row = dict[str, str]
type Cause = Literal["moved", "resampled", "added", "reshaped"]


@dataclass(frozen=True)
class Difference:
    """`change` is how far a number moved. `cause` is the mildest that would explain it, had simkit itself changed."""

    where: str
    committed: str = ""
    now: str = ""
    change: float | None = None
    cause: Cause = "moved"


def moved_figures(committed: str, fresh: Table, among: int = 1) -> list[Difference]:
    """A line for each row of a CSV that differs, the largest move first. `among` is as for `told_apart`."""
    old_rows, new_rows = (csv.DictReader(io.StringIO(text), restval="") for text in (committed, fresh.csv()))
    old_head, head = (list(rows.fieldnames or ()) for rows in (old_rows, new_rows))
    found, shared = [], [name for name in head if name in old_head]
    if old_head != head:
        cause: Cause = "added" if set(old_head) <= set(head) else "reshaped"
        found.append(Difference("columns", ",".join(old_head), ",".join(head), cause=cause))
        if cause == "reshaped":
            return found
    labels = shared[: shared.index("mean") if "mean" in shared else 1]
    # Rows are matched by what they are about, so that one new row does not seem to move all that follow.
    figures = {name for row in fresh.records() for name in labels if isinstance(row[name], float)}
    naming = [name for name in labels if name not in {*figures, "place"}]
    old, new = _by_name(old_rows, naming), _by_name(new_rows, naming)
    above = dict(zip(old, [{}, *old.values()], strict=False))
    order = [*shared[len(labels) :], *labels]
    for key, row in (old | new).items():
        label = ", ".join(row[name] if name in _SELF_EVIDENT else f"{name}={row[name]}" for name in labels if row[name])
        if key not in old:
            found.append(Difference(label, _ABSENT, "a row", cause="added"))
        elif key not in new:
            cause = "resampled" if _may_be_missed(row, above[key], among) else "reshaped"
            found.append(Difference(label, "a row", _ABSENT, cause=cause))
        elif moved := [name for name in order if not _same_cell(old[key][name], row[name])]:
            apart = _beyond_sampling(old[key], row, moved, among)
            column = (apart or moved)[0]
            was, now = old[key][column], row[column]
            change = _number(now) - _number(was)
            where = label if column == "mean" and label else f"{label} ({column})".strip()
            cause = "moved" if apart else "resampled"
            found.append(Difference(where, was, now, None if math.isnan(change) else change, cause))
    return sorted(found, key=_size, reverse=True)


def _estimates(row: Row) -> dict[str, Estimate]:
    """The row's figures that have an interval."""
    ends = {name: interval_columns(name) for name in row if name}
    return {
        name: Estimate(_number(row[name]), _number(row[low]), _number(row[high]))
        for name, (low, high) in ends.items()
        if low in row and high in row
    }


def _beyond_sampling(old: Row, new: Row, moved: list[str], among: int) -> list[str]:
    """The columns that other trials cannot explain. Those with no interval, such as percentiles, go with the rest."""
    was, now = _estimates(old), _estimates(new)
    has_width = any(figure.high - figure.low > 2 * FINEST_CHANCE for figure in (*was.values(), *now.values()))
    if not has_width and "simulate" not in (old.get("method"), new.get("method")):
        return moved
    return [name for name in moved if name in was and told_apart(was[name], now[name], among=among)]


def _may_be_missed(row: Row, above: Row, among: int) -> bool:
    """Whether other trials may well not give this row: it is of a rare value, or of a small step in a curve."""
    seen, before = _estimates(row).get("mean"), _estimates(above).get("mean")
    if seen is None or not seen.low < seen.high:
        return False
    near = [Estimate(0, 0, seen.high - seen)]
    if before is not None and "time" in row:
        near += [before, Estimate(1, 1 - (seen - seen.low), 1)]
    return not all(told_apart(other, seen, among=among) for other in near)


def _size(difference: Difference) -> float:
    """As a share of the figure, unless that is a chance, so that days do not crowd chances out of a short table."""
    if difference.change is None:
        return 0
    return abs(difference.change) / max(1, min(abs(float(difference.committed)), abs(float(difference.now))))


def _by_name(rows: Iterable[Row], naming: Sequence[str]) -> dict[tuple[Any, ...], Row]:
    seen: Counter[tuple[str, ...]] = Counter()
    named = {}
    for row in rows:
        name = tuple(_DECIMAL.sub("", row[column]) for column in naming)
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
            yield Difference(path + key, was, now, cause="added" if _ABSENT in (old, new) else "moved")
