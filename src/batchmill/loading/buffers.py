"""Memory for batches. Fresh pages cost more than filling them, so a batch's memory is reused once it is dead."""

import math
import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.kernels.simd import aligned_bytes

_POOLED_FROM_BYTES = 1 << 17  # below this, malloc reuses memory by itself
_SPARES = 2


class BufferPool:
    def __init__(self) -> None:
        self._spare: deque[NDArray[np.uint8]] = deque(maxlen=_SPARES)

    def __reduce__(self) -> tuple[Any, ...]:
        return BufferPool, ()

    def take(self, shape: tuple[int, ...], dtype: type[np.generic] = np.float32) -> NDArray[Any]:
        """An array to fill and pass to `torch.from_numpy`, which keeps it alive for every view of the tensor."""
        size = np.dtype(dtype).itemsize * math.prod(shape)
        if size < _POOLED_FROM_BYTES:
            return np.empty(shape, dtype)
        try:
            memory = self._spare.pop()
        except IndexError:
            memory = aligned_bytes(size + size // 4)  # graph batches vary in size; untouched pages cost nothing
        if not size <= len(memory) <= 2 * size:
            memory = aligned_bytes(size + size // 4)
        array: NDArray[Any] = np.ndarray(shape, dtype, memory)
        weakref.finalize(array, self._spare.append, memory)
        return array
