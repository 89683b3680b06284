"""Random bits addressed by (seed, turn, label, use, trial), where `use` counts the label's earlier rolls in the turn.

Each trial has 63 bits of its own, from SplitMix64, and a draw is a hash of those and the address. So a trial's dice do
not depend on the batch, the worker or the NumPy version, and a roll that concerns few trials pays for those alone. The
rare draw that needs more than 32 bits takes them from a second hash.
"""

from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np

from simkit.model import Array

_STEP, _MIXERS = 0x9E3779B97F4A7C15, (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
_USE_STEP, _FINISHER = 0x9E3779B9, 0x846CA68B
_WORD, _HALF = 2**64 - 1, 2**32 - 1
_ODD = 1 << 32  # the upper half is a multiplier
type Key = tuple[int, int]


@lru_cache(maxsize=16384)
def stream_key(seed: int, turn: int, label: str) -> Key:
    digest = blake2b(repr((seed, turn, label)).encode(), digest_size=12).digest()
    return int.from_bytes(digest[:4], "little"), int.from_bytes(digest[4:], "little")


def _mixed(word: Any) -> Any:
    """Of a Python int or an array of uint64."""
    for shift, mixer in zip((30, 27), _MIXERS, strict=True):
        word ^= word >> shift
        word = word * mixer & _WORD if type(word) is int else np.multiply(word, mixer, out=word)
    return word ^ (word >> 31)


def uniform(trial: int, key: Key, use: int) -> float:
    """One trial's number in [0, 1): the same that `Trials` gives."""
    own = _mixed((trial + 1) * _STEP & _WORD) | _ODD
    bits = (own + key[0] + use * _USE_STEP) & _HALF
    bits = (bits ^ bits >> 16) * (own >> 32) & _HALF
    bits = (bits ^ bits >> 15) * _FINISHER & _HALF
    return (bits + (_mixed((own + key[1] + use * _STEP) & _WORD) >> 43) * 2.0**-21) * 2.0**-32


class Trials:
    """The trial of each row."""

    def __init__(self, low: Array, high: Array) -> None:
        self._low, self._high = low, high

    @classmethod
    def numbered(cls, numbers: Array) -> Trials:
        own = _mixed((numbers + 1).astype(np.uint64) * np.uint64(_STEP)) | _ODD
        return cls(own.astype(np.uint32), (own >> 32).astype(np.uint32))

    def changed(self, change: Any) -> Trials:
        return Trials(change(self._low), change(self._high))

    def only(self, rows: Array) -> Trials:
        return Trials(self._low.take(rows, mode="wrap"), self._high.take(rows, mode="wrap"))

    def bits(self, key: Key, use: Array | int) -> Array:
        """The first 32 bits of each row's uniform number."""
        if isinstance(use, np.ndarray):
            bits = use.astype(np.uint32)
            bits *= _USE_STEP
            bits += self._low
            bits += key[0]
        else:
            bits = self._low + ((key[0] + use * _USE_STEP) & _HALF)
        spare = bits >> 16
        bits ^= spare
        bits *= self._high
        bits ^= np.right_shift(bits, 15, out=spare)
        bits *= _FINISHER
        return bits

    def uniforms(self, key: Key, use: Array | int, bits: Array, rows: Array) -> Array:
        """For these rows, the whole 53-bit number in [0, 1) that starts with their `bits`."""
        own = self._high.take(rows).astype(np.uint64) << 32 | self._low.take(rows)
        own += (
            use.take(rows).astype(np.uint64) * np.uint64(_STEP) if isinstance(use, np.ndarray) else use * _STEP & _WORD
        )
        own += key[1]
        return ((_mixed(own) >> 43) * 2.0**-21 + bits.take(rows)) * 2.0**-32
