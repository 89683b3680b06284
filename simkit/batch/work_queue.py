"""The work still to do, and how much of it to hand out at a time."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

_FASTEST_GROWTH = 16


@dataclass(frozen=True)
class Piece:
    """A span of trials for points of one stack, in rising order. Solving counts as one trial."""

    points: list[int]
    span: range

    @property
    def size(self) -> int:
        return len(self.points) * len(self.span)


class WorkQueue:
    """Pieces, cut to any size. `left` is the size of them all."""

    def __init__(self, pieces: Iterable[Piece], most_together: int) -> None:
        self._pieces, self._most_together = deque(pieces), most_together
        self.left = sum(piece.size for piece in self._pieces)

    def take(self, size: int) -> list[Piece]:
        """Pieces of about this size in all."""
        taken: list[Piece] = []
        room = size
        while self._pieces and (not taken or self._pieces[0].size <= room):
            piece, *rest = self._cut(self._pieces.popleft(), size)
            self._pieces.extendleft(reversed([other for other in rest if other.size]))
            taken.append(piece)
            room -= piece.size
        self.left -= size - room
        return taken

    def put_back(self, pieces: list[Piece]) -> None:
        self._pieces.extendleft(reversed(pieces))
        self.left += sum(piece.size for piece in pieces)

    def _cut(self, piece: Piece, size: int) -> list[Piece]:
        points, span = piece.points, piece.span
        if 2 * len(span) > 3 * size:
            return [Piece(points[:1], span[:size]), Piece(points[:1], span[size:]), Piece(points[1:], span)]
        together = min(max(1, size // len(span)), self._most_together)
        return [Piece(points[:together], span), Piece(points[together:], span)]


class TaskSize:
    """Learns the `size` of a task that lasts `seconds`. Sizes move no figure, so the clock may choose them."""

    def __init__(self, size: int, least: int, seconds: float) -> None:
        self.size, self.least, self.seconds = max(size, least), least, seconds
        self.each = 0.0
        """Seconds for each unit of size in the latest task."""

    def observe(self, size: int, seconds: float) -> None:
        self.each = max(seconds, 1e-6) / size
        # A scrap left over from cutting is mostly overhead, and says little unless it was slow.
        if 2 * size >= self.size or seconds > self.seconds / 4:
            self.size = min(self.size_for(self.seconds), max(self.size, _FASTEST_GROWTH * size))

    def back_off(self, size: int) -> None:
        """This size was too much to do at once."""
        self.size = max(self.least, min(self.size, size // 8))

    def size_for(self, seconds: float) -> int:
        return max(self.least, int(seconds / self.each)) if self.each else self.size
