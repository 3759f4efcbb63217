"""Decode images on several threads, straight into an artifact's rows."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from batchmill.config.own_data import Pixels
from batchmill.duplicates import Part
from batchmill.errors import BatchmillError
from batchmill.parallel import ordered_map
from batchmill.store.format import BLOCK_BYTES
from batchmill.store.writer import Stream

T = TypeVar("T")
Row = NDArray[np.uint8]
Shape = tuple[int, ...]

BLOCK_IMAGES = 64


@dataclass(frozen=True)
class Pictures(Generic[T]):
    """One part: its items, their labels, and how an item gives its name and its row."""

    items: Sequence[T]
    y: NDArray[np.int64]
    read: Callable[[T], tuple[str, Row]]


class _ColourError(Exception):
    """A colour image has turned up among those that were taken to be grey."""


def stack(
    parts: Mapping[str, Pictures[T]], pixels: Pixels, threads: int, write: Callable[[dict[str, Part]], None]
) -> None:
    """Call `write` with the parts. Rows have one channel if all images are grey, and else three.

    The first image is taken to speak for all, which spares a pass over the files. If it does not, `write` starts again.
    """
    pictures = next(iter(parts.values()))
    first, row = pictures.read(pictures.items[0])

    def attempt(channels: int) -> None:
        shape = (channels, *row.shape[1:])
        write({name: Part(_stream(own, first, shape, threads), {"y": own.y}) for name, own in parts.items()})

    try:
        attempt(pixels.channels or len(row))
    except _ColourError:
        attempt(3)


def _stream(pictures: Pictures[T], first: str, shape: Shape, threads: int) -> Stream:
    def blocks() -> Iterator[Row]:
        step = max(1, min(BLOCK_IMAGES, BLOCK_BYTES // math.prod(shape)))
        batches = (pictures.items[start : start + step] for start in range(0, len(pictures.items), step))
        yield from ordered_map(partial(_block, pictures.read, first, shape), batches, threads)

    return Stream((len(pictures.items), *shape), np.uint8, blocks())


def _block(read: Callable[[T], tuple[str, Row]], first: str, shape: Shape, items: Sequence[T]) -> Row:
    block = np.empty((len(items), *shape), np.uint8)
    for at, (name, row) in enumerate(map(read, items)):
        if row.shape[1:] != shape[1:]:
            raise BatchmillError(
                f"the images differ in size (height x width): {first} is {shape[1]} x {shape[2]}, and {name} is "
                f"{row.shape[1]} x {row.shape[2]}; give `size` to resize them all"
            )
        if len(row) > shape[0]:
            raise _ColourError
        block[at] = row
    return block
