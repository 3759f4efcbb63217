"""Make an array's rows into images or features."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.arrays.files import Stored
from batchmill.config.own_data import Arrays
from batchmill.errors import BatchmillError
from batchmill.store.writer import Stream

CHANNELS = (1, 3, 4)


def content_of(spec: Arrays, array: Stored) -> str:
    shape, dtype = array.header()
    return spec.content or ("images" if dtype == np.uint8 and len(shape) in (3, 4) else "features")


def rows_of(spec: Arrays, array: Stored) -> Stream:
    """Images are uint8 and features float32. Rows with three axes get their channels first."""
    (shape, dtype), images = array.header(), content_of(spec, array) == "images"
    if dtype.kind in "SU":
        raise BatchmillError(f"{array.name} holds text, and rows must be numbers")
    if images and len(shape) not in (3, 4):
        raise BatchmillError(
            f"content: {array.name} has the shape {shape}; reshape images to N x H x W or N x H x W x C"
        )
    row = shape[1:] or (1,)
    if last := len(shape) == 4 and _channels_last(spec, array.name, shape, images):
        row = (shape[3], shape[1], shape[2])
    elif images and len(shape) == 3:
        row = (1, *row)

    def blocks() -> Iterator[NDArray[Any]]:
        start, white = 0, _white(array) if images and dtype.kind in "bf" else 255
        for block in array.blocks():
            values = _pixels(array.name, block, start, white) if images else _features(array.name, block, start)
            yield (values.transpose(0, 3, 1, 2) if last else values).reshape(len(block), *row)
            start += len(block)

    return Stream((shape[0], *row), np.uint8 if images else np.float32, blocks())


def _channels_last(spec: Arrays, name: str, shape: tuple[int, ...], images: bool) -> bool:
    if spec.channels_last is not None:
        return spec.channels_last
    first, last = shape[1] in CHANNELS, shape[3] in CHANNELS
    if first == last and (first or images):
        raise BatchmillError(
            f"{name} has the shape {shape}, which does not tell where the channels are; "
            "give `channels_last: true` for N x H x W x C, or `false` for N x C x H x W"
        )
    return last


def _white(array: Stored) -> int:
    return 255 if any(block.max() > 1 for block in array.blocks()) else 1


def _pixels(name: str, block: NDArray[Any], start: int, white: int) -> NDArray[np.uint8]:
    if block.dtype == np.uint8:
        return block
    scaled: NDArray[Any] = block * np.float32(255 / white)
    _refuse(name, block, start, ~((scaled >= 0) & (scaled <= 255)), "no pixel from 0 to 255, or from 0.0 to 1.0")
    return scaled.round().astype(np.uint8)


def _features(name: str, block: NDArray[Any], start: int) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        values = block.astype(np.float32, copy=False)
    _refuse(name, block, start, ~np.isfinite(values), "not a finite number that fits float32")
    return values


def _refuse(name: str, block: NDArray[Any], start: int, wrong: NDArray[np.bool_], what: str) -> None:
    if wrong.any():
        row, column = np.argwhere(wrong.reshape(len(block), -1))[0]
        value = str(block.reshape(len(block), -1)[row, column]).replace("nan", "NaN")
        raise BatchmillError(
            f"{name}: row {start + row}, column {column} (counting from 0) is {value}, which is {what}"
        )
