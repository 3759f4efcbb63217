"""Gather, flip, shift, normalise, cut out and mix, in one pass over the batch.

`values[channel]` holds the normalised value of each of the 256 bytes, and `draws` is laid out as in draws.py.
"""

import numpy as np
from numpy.typing import NDArray

from batchmill.kernels.jit import kernel

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


@kernel
def render(x: Bytes, rows: Integers, values: Floats, draws: Integers, out: Floats) -> None:
    for n, row in enumerate(rows):
        _render_one(x[row], values, draws[n], out[n])


@kernel
def render_mixed(
    x: Bytes, rows: Integers, values: Floats, draws: Integers, partners: Integers, lam: float, out: Floats
) -> None:
    """Fast because it follows the cycles of `partners`: each image is rendered once, and mixed while in cache."""
    own, other = np.float32(lam), np.float32(1 - lam)
    flat = out.reshape(len(out), -1)
    done, opening = np.zeros(len(rows), np.bool_), np.empty(flat.shape[1], np.float32)
    for first in range(len(rows)):
        if done[first]:
            continue
        _render_one(x[rows[first]], values, draws[first], out[first])
        for i in range(len(opening)):
            opening[i] = flat[first, i]
        n = first
        while not done[n]:
            done[n], partner = True, partners[n]
            if partner != first:
                _render_one(x[rows[partner]], values, draws[partner], out[partner])
            target, source = flat[n], opening if partner == first else flat[partner]
            for i in range(len(target)):
                target[i] = own * target[i] + other * source[i]
            n = partner


@kernel
def cut_out(draws: Integers, out: Floats) -> None:
    for n in range(len(out)):
        _cut_one(draws[n], out[n])


@kernel
def _render_one(image: Bytes, values: Floats, draw: Integers, out: Floats) -> None:
    """Fast because a table replaces torchvision's two divisions, and unsigned indices need no wrap-around."""
    channels, height, width = image.shape
    flipped, down, right = draw[0], draw[1], draw[2]
    first, last = min(width, max(0, right)), max(0, min(width, width + right))  # the columns that stay in view
    source, target = image.reshape(-1), out.reshape(-1)
    for channel in range(channels):
        table, plane = values[channel], channel * height * width
        if down or right:
            for i in range(height * width):
                target[np.uint64(plane + i)] = table[0]
        for y in range(max(0, down), min(height, height + down)):
            to, start = plane + y * width, plane + (y - down) * width
            if flipped:
                for column in range(first, last):
                    target[np.uint64(to + column)] = table[source[np.uint64(start + width - 1 + right - column)]]
            else:
                for column in range(first, last):
                    target[np.uint64(to + column)] = table[source[np.uint64(start - right + column)]]
    _cut_one(draw, out)


@kernel
def _cut_one(draw: Integers, out: Floats) -> None:
    for at in range(3, len(draw), 4):
        for channel in range(len(out)):
            for y in range(np.uint64(draw[at]), np.uint64(draw[at + 1])):
                for column in range(np.uint64(draw[at + 2]), np.uint64(draw[at + 3])):
                    out[channel, y, column] = 0
