"""Drawing from many distributions at once, one look-up a row and without rounding any chance."""

import numpy as np

from simkit.engine.streams import Key, Trials
from simkit.model import Array

_MOST_CELLS = 1 << 21
_SEARCH_COST = 64  # a search takes about as long as filling this many cells


class Table:
    """Dice laid end to end. Face i belongs to die `owner[i]`, takes the uniform numbers below `upper[i]` that no
    earlier face takes, and yields `payload[i]`.

    A guide cuts each die's unit interval into equal cells. A cell within one face holds its payload; one that
    straddles two sends the row to an exact search. The guide only saves time, so it grows finer as it gets used.
    """

    def __init__(self, owner: Array, upper: Array, payload: Array, expected_draws: int = 0) -> None:
        last_of_run = np.append((owner[1:] != owner[:-1]) | (payload[1:] != payload[:-1]), True)
        self._owner, self._upper = owner[last_of_run], upper[last_of_run]
        self._payload = payload[last_of_run]
        self._straddles = np.iinfo(payload.dtype).min
        self._keys = self._owner + 1j * self._upper  # complex numbers sort by die, then by bound
        self._dice = int(owner[-1]) + 1
        self._draws, self._bits, self._guide = expected_draws, -1, self._payload

    def _refine(self) -> None:
        worthwhile = (_SEARCH_COST * self._draws * len(self._keys)) ** 0.5
        bits = min(16, int(max(1.0, min(worthwhile, _MOST_CELLS) / self._dice)).bit_length() - 1)
        if bits > self._bits:
            bound = self._upper * (1 << bits)
            end = np.ceil(bound)
            ends = end.astype(np.intp) + (self._owner << bits)
            self._guide = np.repeat(self._payload, np.diff(ends, prepend=0))
            self._guide[ends[end != bound] - 1] = self._straddles
            self._bits = bits

    def draw(self, die: Array | int, trials: Trials, key: Key) -> Array:
        """The payload that each row draws from its die."""
        bits = trials.bits(key)
        self._draws += len(bits)
        self._refine()
        cell = bits >> (16 - self._bits) if self._bits < 16 else bits
        if self._dice > 1:
            cell = (np.left_shift(die, self._bits, dtype=np.int32, casting="unsafe")) + cell
        drawn = self._guide.take(cell, mode="wrap")
        rows = (drawn == self._straddles).nonzero()[0]
        if len(rows):
            theirs = die.take(rows) if isinstance(die, np.ndarray) else die
            faces = self._keys.searchsorted(theirs + 1j * trials.uniforms(key, bits, rows), side="right")
            drawn[rows] = self._payload.take(faces)
        return drawn
