"""The `linear-hdc` vote: the majority over the positions `i` of `memory[x[i]] XOR keys[i]`."""

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.kernels import simd
from batchmill.kernels.jit import kernel
from batchmill.kernels.simd import WIDTH

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]

_LANES = 8


class LinearVote:
    """Encodes channels. `keys` holds packed bits: a row for each position, then the row that breaks ties."""

    def __init__(self, memory: Bytes, keys: Bytes) -> None:
        dim, positions = memory.shape[1], len(keys) - 1
        changes = memory[1:] != memory[:-1]
        flips = changes.sum(axis=0)
        if flips.max() > 1:
            raise BatchmillError(
                f"item_memory: dimension {flips.argmax()} flips {flips.max()} times from the first level to the "
                "last, and in a linear memory each flips once at most; use an RFF encoder for it"
            )
        bits = np.unpackbits(keys, axis=1, count=dim, bitorder="little")
        bound = bits[:-1] ^ memory[0]  # what each position votes at level 0
        needed = (positions + 2 - bits[-1].astype(np.uint64)) // 2
        self._zero_row = (bound.sum(axis=0) >= needed).astype(np.uint8)
        below, self._dims = np.divmod(np.flatnonzero(changes), dim)
        self._starts = np.searchsorted(below, np.arange(len(memory)))
        self._needed = needed[self._dims]
        padded = np.zeros((len(self._dims), -(-positions // WIDTH) * WIDTH), np.uint8)
        padded[:, :positions] = bound[:, self._dims].T
        self._words = np.packbits(padded, axis=1, bitorder="little").view(np.uint64)

    def __call__(self, x: Bytes) -> Bytes:
        """One byte for each dimension of each channel."""
        out = np.empty((len(x), len(self._zero_row)), np.uint8)
        _vote(x, self._starts, self._dims, self._words, self._needed, self._zero_row * np.uint8(255), out)
        return out


@kernel
def _vote(
    x: Bytes,
    starts: NDArray[np.int64],
    dims: NDArray[np.int64],
    words: Words,
    needed: Words,
    votes: Bytes,
    out: Bytes,
) -> None:
    """Fast because a dimension flips at one level at most, so its vote is a popcount of `(x >= level) XOR keys`.
    Eight rows go side by side: `votes[d]` gets a bit for each, and keeps its value where `d` never flips."""
    rows, positions = x.shape
    count = words.shape[1]
    padded, reached = np.zeros((_LANES, count * WIDTH), np.uint8), np.zeros((count, _LANES), np.uint64)
    for row in range(0, rows, _LANES):
        lanes = min(_LANES, rows - row)
        for lane in range(lanes):
            for i in range(positions):
                padded[lane, i] = x[row + lane, i]
        for below in range(len(starts) - 1):
            level = simd.splat(np.uint8(below + 1))
            for lane in range(lanes):
                for word in range(count):
                    reached[word, lane] = simd.at_least(simd.load(padded, (lane * count + word) * WIDTH), level)
            for k in range(np.uint64(starts[below]), np.uint64(starts[below + 1])):
                ones = simd.splat(np.uint64(0))
                for word in range(count):
                    differing = simd.xor(simd.load(reached, word * _LANES), simd.splat(words[k, word]))
                    ones = simd.add(ones, simd.popcount(differing))
                votes[dims[k]] = simd.at_least(ones, simd.splat(needed[k]))
        for lane in range(lanes):
            target, bit = out[row + lane], np.uint8(1 << lane)
            for d in range(len(votes)):
                target[d] = votes[d] & bit != 0
