"""Getting spans of trials for points: from the store where it has them, else from the workers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from secrets import token_hex
from typing import Self

from simkit.batch.options import Options
from simkit.batch.progress import Progress
from simkit.batch.tasks import SOLVE, Counted, Counting, Solving
from simkit.batch.work_queue import Piece, TaskSize, WorkQueue
from simkit.batch.workers import Workers
from simkit.engine.stacking import stackable_groups
from simkit.model import Model

_SOLVING_SECONDS = 1.5  # long beside the reading of the rules, which each task pays for
_FIRST_POINTS = 128
Receiver = Callable[[Counted], None]


class Runner:
    """Use as a context manager. However it is left, the workers stop and what they finished is in the store."""

    def __init__(self, models: Sequence[Model], options: Options) -> None:
        self.models, self.options = models, options
        self.job, self._store = token_hex(), None
        if options.store is not None:
            from simkit.batch.store import Store

            self._store = Store(options.store, models)  # before any rule runs, and fills a cache that it keeps
        self._stacks = stackable_groups(models)

    def __enter__(self) -> Self:
        self._exits = ExitStack()
        self._workers = self._exits.enter_context(Workers(self.models, self.options))
        if self._store:
            self._exits.callback(self._store.flush)
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def solve(self, counting: Solving, points: Iterable[int], receive: Receiver) -> None:
        if spans := dict.fromkeys(points, SOLVE):
            with Progress(len(spans), "points", self.options.progress) as bar:
                self.run(counting, spans, TaskSize(_FIRST_POINTS, 1, _SOLVING_SECONDS), receive, bar)

    def run(
        self, counting: Counting, spans: Mapping[int, range], sizing: TaskSize, receive: Receiver, bar: Progress
    ) -> None:
        """Count each point's span. The counts are received in pieces, in no special order."""
        gaps = {point: [span] for point, span in spans.items()}
        for counted in self._store.recall(counting, gaps) if self._store else ():
            receive(counted)
            bar.skip(counted.size)

        def keep(counted: Counted) -> None:
            if self._store:
                self._store.keep(counting, counted)
            receive(counted)

        self._workers.run(
            counting, WorkQueue(self._pieces(gaps, counting.longest_span), counting.most_together), sizing, keep, bar
        )

    def _pieces(self, gaps: Mapping[int, list[range]], longest: int | None) -> list[Piece]:
        pieces = []
        for stack in self._stacks:
            alike = defaultdict(list)
            for point in stack:
                for span in gaps.get(point, ()):
                    alike[span].append(point)
            for span, points in alike.items():
                step = longest or len(span)
                pieces += [Piece(points, span[first : first + step]) for first in range(0, len(span), step)]
        return sorted(pieces, key=lambda piece: piece.span.start) if longest else pieces
