"""Gather, flip, shift, normalise, cut out and mix, in one pass over the batch.

`draws` is laid out as in augment/draws.py. The results are torchvision's, bit for bit.
"""

import numpy as np
from numpy.typing import NDArray

from batchmill.kernels import simd
from batchmill.kernels.jit import kernel
from batchmill.kernels.simd import WIDTH
from batchmill.loading.statistics import Moments

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

_HIGH = np.float32(257 / 2**16)  # 1/255 in two pieces, of which this is so short that its product with a byte is exact
_LOW = np.float32(1 / 255 - 257 / 2**16)


def scales_of(channels: int, moments: Moments | None) -> Floats:
    """For each channel: the mean, the deviation, and its inverse in two pieces."""
    mean, deviation = moments or (np.zeros(channels), np.ones(channels))
    inverse = 1 / deviation.astype(np.float64)
    return np.stack([mean, deviation, inverse, inverse - inverse.astype(np.float32)], axis=1).astype(np.float32)


@kernel
def gather(x: Bytes, rows: Integers, scales: Floats, out: Floats) -> None:
    for n, row in enumerate(rows):
        following = x[rows[min(n + 1, len(rows) - 1)]]
        for at in range(0, min(following.size, 4096), WIDTH):  # the processor goes on by itself through a long image
            simd.prefetch(following, at)
        _normalize(x[row].reshape(-1), scales, out[n].reshape(-1))


@kernel
def render(x: Bytes, rows: Integers, scales: Floats, draws: Integers, out: Floats) -> None:
    scratch = _scratch(x)
    for n, row in enumerate(rows):
        _render_one(x[row], x[rows[min(n + 1, len(rows) - 1)]], scales, draws[n], scratch, out[n])


@kernel
def render_mixed(
    x: Bytes, rows: Integers, scales: Floats, draws: Integers, partners: Integers, lam: float, out: Floats
) -> None:
    """Fast because it follows the cycles of `partners`: each image is rendered once, and mixed while in cache."""
    own, other = np.float32(lam), np.float32(1 - lam)
    flat, scratch = out.reshape(len(out), -1), _scratch(x)
    done, opening = np.zeros(len(rows), np.bool_), np.empty(flat.shape[1], np.float32)
    for first in range(len(rows)):
        if done[first]:
            continue
        _render_one(x[rows[first]], x[rows[partners[first]]], scales, draws[first], scratch, out[first])
        for i in range(len(opening)):
            opening[i] = flat[first, i]
        n = first
        while not done[n]:
            done[n], partner = True, partners[n]
            if partner != first:
                _render_one(x[rows[partner]], x[rows[partners[partner]]], scales, draws[partner], scratch, out[partner])
            target, source = flat[n], opening if partner == first else flat[partner]
            for i in range(len(target)):
                target[i] = own * target[i] + other * source[i]
            n = partner


@kernel
def cut_out(draws: Integers, out: Floats) -> None:
    for n in range(len(out)):
        _cut_one(draws[n], out[n])


@kernel
def _scratch(x: Bytes) -> Bytes:
    """Two images, with room for vectors to run over their edges."""
    _, channels, height, width = x.shape
    return np.zeros((2, (channels * height + 2) * width + WIDTH), np.uint8)


@kernel
def _render_one(image: Bytes, following: Bytes, scales: Floats, draw: Integers, scratch: Bytes, out: Floats) -> None:
    """Fast because the image is moved while it is still bytes, a whole line or 64 pixels in one masked copy."""
    channels, height, width = image.shape
    flipped, down, right = draw[0], draw[1], min(width, max(-width, draw[2]))
    size, source, padded, moved = image.size, image.reshape(-1), scratch[0, width:], scratch[1]
    if flipped:  # reversed whole, which also puts the lines in reverse order
        for i in range(size):
            padded[i] = source[np.uint64(size - 1 - i)]
    else:
        for i in range(size):
            padded[i] = source[i]
    black, step = simd.splat(np.uint8(0)), -width if flipped else width
    origin = (size if flipped else width) - right
    for column in range((width - 1) // WIDTH * WIDTH, -1, -WIDTH):  # the last runs over into the next line's first
        in_view = _below(width + right - column) & ~_below(right - column)
        for channel in range(channels):
            for y in range(height):
                line, pixels = channel * height + y, black
                if 0 <= y - down < height:
                    pixels = simd.where(in_view, simd.load(scratch, origin + (line - down) * step + column), black)
                simd.prefetch(following, line * width + column)  # a shuffled image is in no cache
                simd.store(moved, line * width + column, pixels)
    _normalize(moved, scales, out.reshape(-1))
    _cut_one(draw, out)


@kernel
def _below(lane: int) -> np.uint64:
    """A mask of the lanes before this one."""
    return ~np.uint64(0) if lane >= WIDTH else (np.uint64(1) << np.uint64(max(0, lane))) - np.uint64(1)


@kernel
def _normalize(pixels: Bytes, scales: Floats, out: Floats) -> None:
    """Fast because it only multiplies. One correction by the exact remainder gives what a division would."""
    area = len(out) // len(scales)
    for channel in range(len(scales)):
        source, target = pixels[channel * area :], out[channel * area :]
        mean, deviation, high, low = scales[channel]
        for i in range(area):
            value = np.float32(np.int32(source[i]))
            centred = simd.fused(value, _HIGH, value * _LOW) - mean
            near = simd.fused(centred, high, centred * low)
            target[i] = simd.fused(simd.fused(-near, deviation, centred), high, near)


@kernel
def _cut_one(draw: Integers, out: Floats) -> None:
    for at in range(3, len(draw), 4):
        for channel in range(len(out)):
            for y in range(np.uint64(draw[at]), np.uint64(draw[at + 1])):
                for column in range(np.uint64(draw[at + 2]), np.uint64(draw[at + 3])):
                    out[channel, y, column] = 0
