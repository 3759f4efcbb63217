"""Gather stored rows into what a model reads, in one pass, for each sort of content."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.hdc.encoding import packing_of
from batchmill.loading import pixels
from batchmill.loading.buffers import BufferPool
from batchmill.loading.statistics import Moments
from batchmill.store.format import Manifest

Indices = NDArray[np.int64]
Floats = NDArray[np.float32]
Decode = Callable[[Indices], NDArray[Any]]  # the rows must be in range


def decoder(manifest: Manifest, x: NDArray[Any], moments: Moments | None) -> Decode:
    return _DECODERS[manifest["content"]](manifest, x, moments)


def _images(manifest: Manifest, x: NDArray[np.uint8], moments: Moments | None) -> Decode:
    pool, scales = BufferPool(), pixels.scales_of(x.shape[1], moments)

    def decode(rows: Indices) -> Floats:
        out = pool.take((len(rows), *x.shape[1:]))
        pixels.gather(x, rows, scales, out)
        return out

    return decode


def _features(manifest: Manifest, x: Floats, moments: Moments | None) -> Decode:
    pool = BufferPool()
    if moments and x.ndim == 4:
        moments = moments[0][:, None, None], moments[1][:, None, None]

    def decode(rows: Indices) -> Floats:
        out = pool.take((len(rows), *x.shape[1:]))
        x.take(rows, axis=0, out=out, mode="clip")  # the default mode would copy twice
        if moments:
            out -= moments[0]
            out /= moments[1]
        return out

    return decode


def _levels(manifest: Manifest, x: NDArray[np.uint8], moments: Moments | None) -> Decode:
    return lambda rows: x.take(rows, axis=0)


def _hypervectors(manifest: Manifest, x: NDArray[np.uint8], moments: Moments | None) -> Decode:
    pool, packing = BufferPool(), packing_of(manifest["encoder"])

    def decode(rows: Indices) -> Floats:
        out = pool.take((len(rows), packing.width))
        packing.unpack(x, rows, out)
        return out

    return decode


_DECODERS: dict[str, Callable[[Manifest, NDArray[Any], Moments | None], Decode]] = {
    "images": _images,
    "features": _features,
    "levels": _levels,
    "hypervectors": _hypervectors,
}
