"""Number cells by their first appearance, wherever their records lie."""

import numpy as np
from numpy.typing import NDArray

from batchmill.kernels.jit import kernel
from batchmill.nasbench101.payloads import GRAPH, HASH_WORDS

Words = NDArray[np.int64]


class Numbering:
    """A hash table from a cell's hash to its row."""

    def __init__(self) -> None:
        self._count = 0
        self._identities = np.empty((0, HASH_WORDS + 1), np.int64)
        self._slots = np.empty(0, np.int32)

    @property
    def identities(self) -> Words:
        """Of each cell's first record."""
        return self._identities[: self._count]

    def rows(self, identities: Words) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        """Each record's cell, and the records whose graph is not written as in the first of their cell."""
        if (needed := self._count + len(identities)) > len(self._identities):
            known, room = self.identities, 2 << needed.bit_length()
            self._identities, self._slots = np.empty((room, HASH_WORDS + 1), np.int64), np.full(2 * room, -1, np.int32)
            self._count = 0
            self.rows(known)
        rows, differs = np.empty(len(identities), np.int32), np.empty(len(identities), bool)
        self._count = _look_up(identities, self._identities, self._count, self._slots, rows, differs)
        return rows, np.flatnonzero(differs)


@kernel
def _look_up(
    new: Words, known: Words, count: int, slots: NDArray[np.int32], rows: NDArray[np.int32], differs: NDArray[np.bool_]
) -> int:
    """Open addressing. The first loop has no branches, so the cache misses of many records overlap."""
    mask = len(slots) - 1
    starts = np.empty(len(new), np.int64)
    for record in range(len(new)):
        mixed = 0
        for place in range(HASH_WORDS):
            mixed = (mixed ^ mixed >> 32 ^ new[record, place]) * 0x2545F4914F6CDD1D
        starts[record] = mixed >> 32 & mask
        rows[record] = slots[starts[record]]
    for record in range(len(new)):
        slot, row = starts[record], rows[record]
        while True:
            if row < 0 and slots[slot] < 0:
                for place in range(HASH_WORDS + 1):
                    known[count, place] = new[record, place]
                slots[slot], count = count, count + 1
            row, difference = slots[slot], 0
            for place in range(HASH_WORDS):
                difference |= known[row, place] ^ new[record, place]
            if not difference:
                break
            slot, row = slot + 1 & mask, -1
        rows[record], differs[record] = row, known[row, GRAPH] != new[record, GRAPH]
    return count
