"""Keeping finished work, so that a job computes only what is missing. Files are only ever added."""

import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from simkit.batch import entries
from simkit.batch.entries import FORMAT, Entry
from simkit.batch.fingerprint import Fingerprints, digest
from simkit.batch.tasks import Counted, Counting, Sampling
from simkit.batch.whose_code import is_all_ours, own_code
from simkit.engine.counts import POINT, Counts
from simkit.errors import InputError
from simkit.model import Array, Model
from simkit.model.files_read import contents, files_read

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
        self._contents = cache(contents)
        self._opens_files = not all(map(is_all_ours, models))
        self._files: dict[str, str] = {}
        self._waiting: list[tuple[Counting, Counted]] = []
        self._flushed = time.monotonic()

    def recall(self, counting: Counting, gaps: Gaps) -> Iterator[Counted]:
        """The stored counts that fall within the gaps, which shrink to match."""
        by_rules: dict[tuple[str, bytes], dict[str, int]] = defaultdict(dict)
        for point in gaps:
            by_rules[self._rules[point]][self._keys[point]] = point
        for rules, points in by_rules.items():
            folder = self._folder(counting, *rules)
            spans = {span for point in points.values() for span in gaps[point]}
            with self._faults_explained():
                found = entries.listed(folder)
            for name, span, only in found:
                if (only and only not in points) or not any(_holds(wanted, span) for wanted in spans):
                    continue
                if (entry := entries.read(folder / name, span, counting.groups)) and self._is_current(entry):
                    places = [points[k] if k in points and _filled(gaps[points[k]], span) else -1 for k in entry.keys]
                    if max(places) >= 0:
                        yield _placed(entry, np.array(places))

    def _is_current(self, entry: Entry) -> bool:
        return all(self._contents(name) == held for name, held in entry.files.items())

    def keep(self, counting: Counting, counted: Counted) -> None:
        self._waiting.append((counting, counted))
        for name, held in list(files_read.items()) if self._opens_files else ():
            if self._files.setdefault(name, held) != held:
                self._files[name] = "edited during the job"
        if time.monotonic() - self._flushed > FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        """Write what is waiting. Points share files, as a file for each would take longer than small points do."""
        waiting, self._waiting = self._waiting, []
        alike = defaultdict(list)
        for counting, counted in waiting:
            kinds = tuple(column.dtype.kind for counts in counted.counts.values() for column in counts.columns.values())
            alike[self._folder(counting, *self._rules[counted.points[0]]), counted.span, kinds].append(counted)
        with self._faults_explained():
            for (folder, *_), pieces in alike.items():
                entries.write(folder, self._entry(pieces))
        self._flushed = time.monotonic()

    def _entry(self, parts: list[Counted]) -> Entry:
        whole, place = Counted.joined(parts), np.zeros(len(self._keys), np.intp)
        place[whole.points] = np.arange(len(whole.points))
        counts = {
            g: Counts(c.columns | {POINT: place.take(c.columns[POINT])}, c.weight) for g, c in whole.counts.items()
        }
        keys = [self._keys[point] for point in whole.points.tolist()]
        return Entry(keys, whole.span, counts, whole.truncated, self._files)

    def _folder(self, counting: Counting, name: str, rules: bytes) -> Path:
        how: tuple[object, ...]
        if not isinstance(counting, Sampling):
            how = "exact", counting.work
        elif counting.against_first:
            how = "paired", counting.seed, self._rules[0], self._keys[0]
        else:
            how = "simulate", counting.seed
        key = digest((own_code(), sys.implementation.cache_tag, rules, how, sorted(set(counting.groups)))).hex()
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
