"""Each image's random choices. They are a hash of its place, so no worker needs a generator's state."""

import numpy as np
from numpy.typing import NDArray

from batchmill.augment.settings import Augment
from batchmill.kernels.jit import kernel

Draws = NDArray[np.int64]  # a row for each image: flipped, down, right, then top, bottom, left, right of each hole

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def draw(augment: Augment, key: np.uint64, places: range, height: int, width: int) -> Draws:
    holes = augment.cutout_holes if augment.cutout else 0
    draws = np.empty((len(places), 3 + 4 * holes), np.int64)
    flip, translate, cutout = bool(augment.flip), int(augment.translate), int(augment.cutout)
    _fill(key, places.start, places.step, flip, translate, cutout, height, width, draws)
    return draws


@kernel
def _hashed(key: np.uint64, counter: int) -> np.uint64:
    """Output number `counter` of the SplitMix64 stream that starts at `key`."""
    z = key + np.uint64(counter + 1) * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def _uniform(key: np.uint64, counter: int) -> np.float64:
    return np.float64(_hashed(key, counter) >> np.uint64(11)) * 2.0**-53


@kernel
def _fill(
    key: np.uint64, first: int, step: int, flip: bool, translate: int, cutout: int, height: int, width: int, out: Draws
) -> None:
    for n in range(len(out)):
        own = _hashed(key, first + n * step)
        out[n, 0] = flip and _uniform(own, 0) < 0.5
        for axis in (1, 2):
            out[n, axis] = round((2 * _uniform(own, axis) - 1) * translate)
        for at in range(3, out.shape[1], 2):
            length = height if at % 4 == 3 else width
            centre = int(_uniform(own, at) * length)
            out[n, at], out[n, at + 1] = max(0, centre - (cutout + 1) // 2), min(length, centre + cutout // 2)
