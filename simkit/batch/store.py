"""Keeping finished work, so that a job computes only what is missing. Files are only ever added."""

import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from simkit.batch import entries
from simkit.batch.entries import FORMAT, Entry
from simkit.batch.fingerprint import Fingerprints, digest
from simkit.batch.origins import own_code
from simkit.batch.tasks import Counted, Sampling, Way
from simkit.engine.counts import POINT, Counts
from simkit.errors import InputError
from simkit.model import Array, Model

FLUSH_SECONDS = 1.0
Gaps = dict[int, list[range]]
"""By point, the spans of trials that it still lacks."""


class Store:
    """The store as one job sees it. Call `flush` at the end."""

    def __init__(self, root: Path, models: Sequence[Model]) -> None:
        self._root = root
        with self._faults_explained():
            (root / f"simkit-{FORMAT}").mkdir(parents=True, exist_ok=True)
        prints, repeats = Fingerprints(), Counter[tuple[bytes, bytes]]()
        self._rules: list[tuple[str, bytes]] = []
        self._keys: list[str] = []
        for model in models:
            point = rules, settings = prints.rules(model), prints.settings(model)
            self._rules.append((type(model).__name__, rules))
            self._keys.append((digest((settings, repeats[point])) if repeats[point] else settings).hex())
            repeats[point] += 1
        self._waiting: list[tuple[Way, Counted]] = []
        self._flushed = time.monotonic()

    def recall(self, way: Way, gaps: Gaps) -> Iterator[Counted]:
        """The stored counts that fall within the gaps, which shrink to match."""
        by_rules: dict[tuple[str, bytes], dict[str, int]] = defaultdict(dict)
        for point in gaps:
            by_rules[self._rules[point]][self._keys[point]] = point
        for rules, points in by_rules.items():
            folder = self._folder(way, *rules)
            spans = {span for point in points.values() for span in gaps[point]}
            with self._faults_explained():
                found = entries.listed(folder)
            for name, span, only in found:
                if (only and only not in points) or not any(_holds(wanted, span) for wanted in spans):
                    continue
                if entry := entries.read(folder / name, span, way.groups):
                    places = [points[k] if k in points and _filled(gaps[points[k]], span) else -1 for k in entry.keys]
                    if max(places) >= 0:
                        yield _placed(entry, np.array(places))

    def keep(self, way: Way, counted: Counted) -> None:
        self._waiting.append((way, counted))
        if time.monotonic() - self._flushed > FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        """Write what is waiting. Points share files, as a file for each would take longer than small points do."""
        waiting, self._waiting = self._waiting, []
        alike = defaultdict(list)
        for way, counted in waiting:
            kinds = tuple(column.dtype.kind for counts in counted.counts.values() for column in counts.columns.values())
            alike[self._folder(way, *self._rules[counted.points[0]]), counted.span, kinds].append(counted)
        with self._faults_explained():
            for (folder, *_), pieces in alike.items():
                entries.write(folder, self._entry(pieces))
        self._flushed = time.monotonic()

    def _entry(self, pieces: list[Counted]) -> Entry:
        points = np.concatenate([piece.points for piece in pieces])
        place = np.zeros(len(self._keys), np.intp)
        place[points] = np.arange(len(points))
        counts = {}
        for group, first in pieces[0].counts.items():
            parts = [piece.counts[group] for piece in pieces]
            columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in first.columns}
            weight = np.concatenate([part.weight for part in parts])
            counts[group] = Counts(columns | {POINT: place.take(columns[POINT])}, weight)
        truncated = np.concatenate([piece.truncated for piece in pieces])
        return Entry([self._keys[point] for point in points.tolist()], pieces[0].span, counts, truncated)

    def _folder(self, way: Way, name: str, rules: bytes) -> Path:
        how = ("simulate", way.seed) if isinstance(way, Sampling) else ("exact", way.work)
        key = digest((own_code(), sys.implementation.cache_tag, rules, how, sorted(set(way.groups)))).hex()
        return self._root / f"simkit-{FORMAT}" / f"{re.sub(r'[^A-Za-z0-9]', '', name)[:40]}-{how[0]}-{key}"

    @contextmanager
    def _faults_explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot use {str(self._root)!r} as a store: {error.strerror}. Name a folder that you can write to."
            ) from None


def _holds(outer: range, inner: range) -> bool:
    return outer.start <= inner.start < inner.stop <= outer.stop


def _filled(gaps: list[range], span: range) -> bool:
    """Take the span out of the gap that holds it, if one does."""
    for index, gap in enumerate(gaps):
        if _holds(gap, span):
            gaps[index : index + 1] = filter(None, [range(gap.start, span.start), range(span.stop, gap.stop)])
            return True
    return False


def _placed(entry: Entry, points: Array) -> Counted:
    """The entry's counts for the job's `points`, one for each key; -1 leaves that key out."""
    counts = {}
    for group, stored in entry.counts.items():
        point = points.take(stored.columns[POINT])
        rows = point.argsort(kind="stable")[np.count_nonzero(point < 0) :]
        columns = stored.columns | {POINT: point}
        counts[group] = Counts({name: column.take(rows) for name, column in columns.items()}, stored.weight.take(rows))
    return Counted(points[points >= 0], entry.span, counts, entry.truncated[points >= 0])
