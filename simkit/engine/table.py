"""Drawing from many distributions at once, one look-up a row and without rounding any chance."""

import numpy as np

from simkit.engine.streams import Key, Trials
from simkit.model import Array

_CACHED_CELLS, _MOST_CELLS = 1 << 21, 1 << 24
_ENOUGH_CELLS_A_DIE = 128
_SEARCH_COST = 128  # a search takes about as long as filling this many cells


class Table:
    """Dice laid end to end. Face i belongs to die `owner[i]`, takes the uniform numbers below `upper[i]` that no
    earlier face takes, and yields `payload[i]`.

    A guide cuts each die's unit interval into equal cells. A cell within one face holds its payload; one that
    straddles two sends the row to an exact search. The guide only saves time, so it grows finer as it gets used.
    """

    def __init__(self, owner: Array, upper: Array, payload: Array, expected_draws: int = 0) -> None:
        last_of_run = np.append((owner[1:] != owner[:-1]) | (payload[1:] != payload[:-1]), True)
        self._owner, self._upper, self._payload = owner[last_of_run], upper[last_of_run], payload[last_of_run]
        self._lowest, self.highest = int(payload.min()), int(payload.max())
        self._keys = self._owner + 1j * self._upper  # complex numbers sort by die, then by bound
        self._dice = int(owner[-1]) + 1
        self.draws, self._guide = expected_draws, (-1, self._payload)

    def _refined(self) -> tuple[int, Array]:
        """The guide, and its cells per die as a power of 2. A straddling cell holds lowest - 1 - its first face."""
        worthwhile = (_SEARCH_COST * self.draws * len(self._keys)) ** 0.5
        room = min(max(_CACHED_CELLS, _ENOUGH_CELLS_A_DIE * self._dice), _MOST_CELLS)
        bits = min(15, int(max(2.0, min(worthwhile, room) / self._dice)).bit_length() - 1)
        if bits > self._guide[0]:
            bound = self._upper * (1 << bits)
            end = np.ceil(bound)
            ends = end.astype(np.intp) + (self._owner << bits)
            widths = np.diff(ends, prepend=0)
            extreme = max(len(ends) + 1 - self._lowest, self.highest + 1)
            cells = np.repeat(self._payload.astype(np.min_scalar_type(-extreme)), widths)
            straddling = ((end != bound) & (widths > 0)).nonzero()[0]
            cells[ends[straddling] - 1] = self._lowest - 1 - straddling
            self._guide = bits, cells
        return self._guide

    def draw(self, die: Array | int, trials: Trials, key: Key, use: Array | int) -> Array:
        """The payload that each row draws from its die."""
        bits = trials.bits(key, use)
        self.draws += len(bits)
        fineness, cells = self._refined()
        cell = bits >> (32 - fineness)
        if isinstance(die, np.ndarray):
            cell += np.left_shift(die, fineness, dtype=np.uint32, casting="unsafe")
        else:
            cells = cells[die << fineness :]
        drawn = cells.take(cell, mode="wrap")
        if len(rows := (drawn < self._lowest).nonzero()[0]):
            uniform = trials.uniforms(key, use, bits, rows)
            face = np.subtract(self._lowest - 1, drawn.take(rows), dtype=np.intp)
            face += uniform >= self._upper.take(face)
            if len(further := (uniform >= self._upper.take(face)).nonzero()[0]):
                sought = self._owner.take(face[further]) + 1j * uniform[further]
                face[further] = self._keys.searchsorted(sought, side="right")
            drawn[rows] = self._payload.take(face)
        return drawn
