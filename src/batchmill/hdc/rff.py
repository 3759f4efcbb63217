"""The RFF encoders' sum: `sum_i roll(memory[x[i]], 783 - i) mod order`.

Once the memory is rolled by 783 and continued past its end, output `j` is `sum_i table[x[i], j + i]`.
Two kernels compute that. Both subtract negated terms, because the borrow tells when to add the order back.

Both go through the tiles of a row from last to first. The last tile may run over into the next row, which
is then still to be written.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.kernels import simd
from batchmill.kernels.jit import kernel
from batchmill.kernels.simd import WIDTH

Bytes = NDArray[np.uint8]

SHIFT = 783
_DENSE_TILE = 4 * WIDTH


class RffSum:
    """Encodes channels of `positions` levels, with whichever kernel is faster for this memory."""

    def __init__(self, memory: Bytes, order: int, positions: int) -> None:
        self._dim = dim = memory.shape[1]
        self._modulus = None if 256 % order == 0 else np.uint8(order)  # None: bytes wrap at a multiple of it
        self._mask = np.uint8(order - 1)
        lines = (dim + positions + _DENSE_TILE) // WIDTH + 2 | 1  # an odd number spreads the levels in cache
        table = memory.take((np.arange(lines * WIDTH) - SHIFT) % dim, axis=1)
        changes = table[1:] != table[:-1]
        self._table: Bytes | None = None
        # Either kernel takes about the same time for one vector, so the one with fewer wins.
        if np.count_nonzero(changes[:, :dim]) * (positions + WIDTH) > dim * positions:
            self._table = simd.aligned_bytes(table.size).reshape(table.shape)
            self._table[:] = (order - table.astype(np.uint16)) % order
            return
        running = np.concatenate([[0], np.cumsum(table[0], dtype=np.int64)])
        self._zero_row = ((running[positions:] - running[:-positions]) % order).astype(np.uint8)
        column, below = np.divmod(np.flatnonzero(changes.T), len(changes))
        drop = (table[below, column].astype(np.int64) - table[below + 1, column]) % order
        # A byte repeated through a 32-bit word is broadcast by the load alone.
        self._steps = np.stack([column, (below + 1) * 0x01010101, drop * 0x01010101], axis=1).astype(np.uint32)
        tiles = np.arange(0, dim, WIDTH)
        self._spans = np.searchsorted(column, np.stack([tiles, tiles + positions + WIDTH - 1], axis=1))

    def __call__(self, x: Bytes) -> Bytes:
        """One byte for each dimension of each channel."""
        out = np.empty((len(x) + 3) * self._dim + _DENSE_TILE, np.uint8)
        if self._table is None:
            _sum_steps(x, self._steps, self._spans, self._zero_row, self._modulus, self._mask, self._dim, out)
        else:
            _sum_rows(x, self._table, self._modulus, self._mask, self._dim, out)
        return out[: len(x) * self._dim].reshape(len(x), self._dim)


@kernel
def _minus(a: Any, b: Any, modulus: np.uint8 | None) -> Any:
    difference = simd.subtract(a, b)
    if modulus is None:  # numba compiles each case on its own
        return difference
    return simd.where(simd.at_least(a, b), difference, simd.add(difference, simd.splat(modulus)))


@kernel
def _reduced(total: Any, modulus: np.uint8 | None, mask: np.uint8) -> Any:
    if modulus is None:
        return simd.bitwise_and(total, simd.splat(mask))
    return total


@kernel
def _sum_steps(
    x: Bytes, steps: NDArray[np.uint32], spans: NDArray[np.int64], zero_row: Bytes,
    modulus: np.uint8 | None, mask: np.uint8, dim: int, out: Bytes,
) -> None:  # fmt: skip
    """Fast because few dimensions change from one level to the next: each such step is one compare and one
    subtraction for 64 outputs. A tile of four rows stays in registers while its steps go by."""
    rows, positions = x.shape
    stride = positions + 2 * WIDTH
    mirrored = np.zeros((4, stride), np.uint8)  # level 0, in the margins, reaches no step
    for row in range(0, rows, 4):
        for lane in range(min(4, rows - row)):
            source, target = x[row + lane], mirrored[lane, WIDTH:]
            for i in range(positions):
                target[i] = source[np.uint64(positions - 1 - i)]
        for tile in range(len(spans) - 1, -1, -1):
            j = tile * WIDTH
            a = b = c = d = simd.load(zero_row, j)
            for step in range(np.uint64(spans[tile, 0]), np.uint64(spans[tile, 1])):
                at = WIDTH + positions - 1 + j - np.int64(steps[step, 0])
                level = simd.as_bytes(simd.splat(steps[step, 1]))
                drop = simd.as_bytes(simd.splat(steps[step, 2]))
                a = simd.where(simd.at_least(simd.load(mirrored, at), level), _minus(a, drop, modulus), a)
                b = simd.where(simd.at_least(simd.load(mirrored, at + stride), level), _minus(b, drop, modulus), b)
                c = simd.where(simd.at_least(simd.load(mirrored, at + 2 * stride), level), _minus(c, drop, modulus), c)
                d = simd.where(simd.at_least(simd.load(mirrored, at + 3 * stride), level), _minus(d, drop, modulus), d)
            for lane, total in enumerate((a, b, c, d)):
                simd.store(out, (row + lane) * dim + j, _reduced(total, modulus, mask))


@kernel
def _sum_rows(x: Bytes, table: Bytes, modulus: np.uint8 | None, mask: np.uint8, dim: int, out: Bytes) -> None:
    """The plain sum, for memories with many steps. Fast because no load crosses a cache line: positions that lie
    64 apart are summed together, and then the sums slide by one byte, as in Horner's rule."""
    rows, positions = x.shape
    zero = simd.splat(np.uint8(0))
    for j in range((dim - 1) // _DENSE_TILE * _DENSE_TILE, -1, -_DENSE_TILE):
        for row in range(rows):
            a = b = c = d = e = zero
            for first in range(min(WIDTH, positions) - 1, -1, -1):
                a, b, c, d, e = (
                    simd.slide(a, b),
                    simd.slide(b, c),
                    simd.slide(c, d),
                    simd.slide(d, e),
                    simd.slide(e, e),
                )
                for block in range((positions - first + WIDTH - 1) // WIDTH):
                    at = x[row, np.uint64(first + block * WIDTH)] * table.shape[1] + j + block * WIDTH
                    a = _minus(a, simd.load(table, at), modulus)
                    b = _minus(b, simd.load(table, at + WIDTH), modulus)
                    c = _minus(c, simd.load(table, at + 2 * WIDTH), modulus)
                    d = _minus(d, simd.load(table, at + 3 * WIDTH), modulus)
                    e = _minus(e, simd.load(table, at + 4 * WIDTH), modulus)
            for lane, total in enumerate((a, b, c, d)):
                simd.store(out, row * dim + j + lane * WIDTH, _reduced(total, modulus, mask))
