"""Random bits addressed by (seed, turn, phase, label, use, trial).

Each stream is a SplitMix64 sequence, whose nth word needs no earlier one. So a trial's dice do not depend on the
batch, the worker or the NumPy version, and a roll that concerns few trials pays for those alone. Four neighbouring
trials share a word, 16 bits each; the rare draw that needs more takes them from a second stream.
"""

from functools import cached_property
from hashlib import blake2b

import numpy as np

from simkit.model import Array

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))
_SHIFTS = (np.uint64(30), np.uint64(27), np.uint64(31))
Key = tuple[np.uint64, np.uint64]


def stream_key(seed: int, turn: int, phase: str, label: str, use: int) -> Key:
    digest = blake2b(repr((seed, turn, phase, label, use)).encode(), digest_size=16).digest()
    return np.uint64(int.from_bytes(digest[:8], "little")), np.uint64(int.from_bytes(digest[8:], "little"))


def _mixed(words: Array) -> Array:
    spare = words >> _SHIFTS[0]
    words ^= spare
    words *= _MIXERS[0]
    words ^= np.right_shift(words, _SHIFTS[1], out=spare)
    words *= _MIXERS[1]
    words ^= np.right_shift(words, _SHIFTS[2], out=spare)
    return words


class Trials:
    """The trial number of each row. They lie within `span`, and `in_order` says that they are exactly `span`."""

    def __init__(self, numbers: Array, span: range, in_order: bool = False) -> None:
        self.numbers, self.span, self.in_order = numbers, span, in_order
        self._first = span.start // 4 * 4
        self._sparse = 4 * len(numbers) < len(span)

    def only(self, rows: Array) -> Trials:
        return Trials(self.numbers.take(rows), self.span)

    @cached_property
    def _counters(self) -> Array:
        words = self.numbers >> 2 if self._sparse else np.arange(self._first // 4, -(-self.span.stop // 4))
        return words.view(np.uint64) * _STEP

    @cached_property
    def _lanes(self) -> Array:
        if self._sparse:
            return np.arange(0, 4 * len(self.numbers), 4) + (self.numbers & 3)
        return self.numbers - self._first if self._first else self.numbers

    def bits(self, key: Key) -> Array:
        """The first 16 bits of each row's uniform number."""
        lanes = _mixed(self._counters + key[0]).astype("<u8", copy=False).view("<u2")
        if self.in_order:
            return lanes[self.span.start - self._first : self.span.stop - self._first]
        return lanes.take(self._lanes, mode="wrap")

    def uniforms(self, key: Key, bits: Array, rows: Array) -> Array:
        """For these rows, the whole 53-bit number in [0, 1) that starts with their `bits`."""
        further = _mixed(self.numbers.take(rows).view(np.uint64) * _STEP + key[1]) >> np.uint64(27)
        return (further * 2.0**-37 + bits.take(rows)) * 2.0**-16
