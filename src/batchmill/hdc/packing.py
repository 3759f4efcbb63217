"""How hypervectors are stored: 1, 4 or 8 bits an element, the first element in the lowest bits."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from batchmill.kernels import simd
from batchmill.kernels.jit import kernel

if TYPE_CHECKING:
    import torch

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Indices = NDArray[np.int64]


class Packing:
    """The layout of rows of `width` elements, from a manifest's `encoder`."""

    def __init__(self, name: str, order: int, width: int) -> None:
        self.width = width
        self._bits = 1 if order == 2 else 4 if order <= 16 else 8
        self._zero = np.float32(0 if name == "rff-gvsa" else -1)  # what a clear bit stands for
        self.row_bytes = -(-width * self._bits // 8)

    def pack(self, elements: Bytes, out: Bytes) -> None:
        if self._bits == 4:
            _pack_nibbles(elements, out)
        else:
            out[:] = np.packbits(elements, axis=1, bitorder="little") if self._bits == 1 else elements

    def unpack(self, packed: Bytes, rows: Indices, out: Floats) -> None:
        """Gather `rows` of `packed` into `out`, as the values that a model reads."""
        if self._bits == 1:
            _unpack_bits(packed, rows, self._zero, out)
        elif self._bits == 4:
            _unpack_nibbles(packed, rows, out)
        else:
            _unpack_bytes(packed, rows, out)

    def unpack_on_device(self, packed: "torch.Tensor") -> "torch.Tensor":
        """The same for rows that were moved while small: each byte looks up its elements in a table."""
        import torch

        every_byte = np.arange(256, dtype=np.uint8)[:, None]
        every_byte.flags.writeable = False  # as in an artifact, so that the loader's compiled kernel serves
        table = np.empty((256, 8 // self._bits), np.float32)
        self.unpack(every_byte, np.arange(256), table)
        return torch.from_numpy(table).to(packed.device)[packed.int()].flatten(1)[:, : self.width].contiguous()


@kernel
def _pack_nibbles(elements: Bytes, out: Bytes) -> None:
    width = elements.shape[1]
    for row in range(len(out)):
        source, target = elements[row], out[row]
        for j in range(width // 2):
            target[j] = source[2 * j] | source[2 * j + 1] << 4
        if width % 2:
            target[-1] = source[-1]


@kernel
def _unpack_bits(packed: Bytes, rows: Indices, zero: np.float32, out: Floats) -> None:
    """Fast because two stored bytes are the mask that selects a whole vector of output."""
    width = out.shape[1]
    ones, zeros = simd.splat(np.float32(1)), simd.splat(zero)
    for n, row in enumerate(rows):
        source, target = packed[row], out[n]
        masks = source[: width // 16 * 2].view(np.uint16)
        following = packed[rows[min(n + 1, len(rows) - 1)]]
        for at in range(0, len(following), simd.WIDTH):
            simd.prefetch(following, at)
        for j in range(len(masks)):
            simd.store(target, 16 * j, simd.where(masks[j], ones, zeros))
        for j in range(16 * len(masks), width):
            target[j] = 1 if source[j // 8] >> j % 8 & 1 else zero


@kernel
def _unpack_nibbles(packed: Bytes, rows: Indices, out: Floats) -> None:
    """Fast because the next row, which is in no cache, is fetched line by line while this one is written."""
    width = out.shape[1]
    for n, row in enumerate(rows):
        source, following, target = packed[row], packed[rows[min(n + 1, len(rows) - 1)]], out[n]
        for line in range(width // 128):
            simd.prefetch(following, 64 * line)
            for j in range(8 * line, 8 * line + 8):
                simd.store(target, 16 * j, simd.load_nibbles(source, 8 * j))
        for j in range(width // 128 * 8, width // 16):
            simd.store(target, 16 * j, simd.load_nibbles(source, 8 * j))
        for j in range(width // 16 * 16, width):
            target[j] = source[j // 2] >> j % 2 * 4 & 15


@kernel
def _unpack_bytes(packed: Bytes, rows: Indices, out: Floats) -> None:
    for n, row in enumerate(rows):
        source, target = packed[row], out[n]
        for j in range(len(target)):
            target[j] = source[j]
