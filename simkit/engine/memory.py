"""What the engine remembers: within one job its dice and words, and between jobs only hints."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from simkit.plain.copies import frozen

FIRST_ROUNDS, MOST_ROUNDS = 3, 2500
MOST_CASES = 64
_MOST_HINTS = 20_000
HINTS: dict[Hashable, Any] = {}
"""What reading a rule could not know: a loop's rounds, a list's length, a call's type. Each is checked whenever it is
used, so a stale one costs time and changes no answer."""


class Learnt(BaseException):  # noqa: N818 - not an Exception, so that no handler takes it for a fault
    """A hint was too narrow and is now wider. Read the rules again."""


class Replanned(Learnt):
    """The rules were read right, but a shortcut was too bold and is now less so. Plan again."""


@contextmanager
def without_hints() -> Iterator[None]:
    """What runs inside is read as in a new process."""
    earlier = dict(HINTS)
    HINTS.clear()
    try:
        yield
    finally:
        if earlier:
            HINTS.clear()
            HINTS.update(earlier)


def learn(key: Hashable, hint: Any) -> Learnt:
    if len(HINTS) > _MOST_HINTS:
        HINTS.clear()
    if isinstance(key, tuple) and key[0] in ("kind", "class"):  # a wrong guess may have widened a state's form
        for stale in [each for each in list(HINTS) if isinstance(each, tuple) and each[0] == "form"]:
            HINTS.pop(stale, None)
    HINTS[key] = hint
    return Learnt()


class Words:
    """Numbers for the values that are no numbers, so that an array can hold them."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._codes: dict[Hashable, int] = {}

    def code(self, value: Any, key: Hashable = None) -> int:
        code = self._codes.setdefault(frozen(value, share=True) if key is None else key, len(self.values))
        if code == len(self.values):
            self.values.append(value)
        return code


@dataclass
class Memory:
    """One job's. It dies with the job, because a helper or a global may change before the next."""

    solve: Callable[[Sequence[Any], Memory], Sequence[Any]]
    """Turns the recipes of compounds into dice."""
    words: Words = field(default_factory=Words)
    dice: dict[Hashable, Any] = field(default_factory=dict)
    """The results of the designer's dice families, and the solved compounds."""
    calls: dict[Hashable, Any] = field(default_factory=dict)
    programs: dict[Hashable, Any] = field(default_factory=dict)
