"""MNIST's IDX files: a header with the type and the shape, then the bytes."""

import math
import struct

import numpy as np
from numpy.typing import NDArray

from batchmill.config.sources import Idx
from batchmill.errors import BatchmillError
from batchmill.sources.build import Parsed, Rows
from batchmill.sources.layouts import IDX_PARTS
from batchmill.sources.numbers import checked_labels
from batchmill.sources.unpack import RawFile

_UNSIGNED_BYTE = 8


def parse(spec: Idx, files: dict[str, RawFile]) -> Parsed:
    last = len(spec.classes) - 1 if spec.classes else 255
    parts: dict[str, Rows] = {}
    for part, roles in IDX_PARTS.items():
        images, labels = (files[role] for role in roles)
        x = _array(images, dimensions=3)[:, None]
        if parts and x.shape[2:] != (size := parts["train"].x[0].shape[2:]):
            raise BatchmillError(f"{images.name} has images of size {x.shape[2:]}; the training images are {size}")
        y = checked_labels(_array(labels, dimensions=1), labels.name, rows=len(x), first=0, last=last)
        parts[part] = Rows([x], y)
    count = max(int(rows.y.max()) for rows in parts.values()) + 1
    return spec.classes or [str(label) for label in range(count)], parts


def _array(file: RawFile, dimensions: int) -> NDArray[np.uint8]:
    magic, header = bytes([0, 0, _UNSIGNED_BYTE, dimensions]), 4 + 4 * dimensions
    if not file.data.startswith(magic) or len(file.data) < header:
        raise BatchmillError(
            f"{file.name} is not an IDX file of bytes in {dimensions} dimensions: "
            f"it should start with {magic!r} and a shape, and starts with {file.data[:header]!r}"
        )
    shape = struct.unpack_from(f">{dimensions}I", file.data, 4)
    expected, found = math.prod(shape), len(file.data) - header
    if expected == 0:
        raise BatchmillError(f"{file.name} is empty: its shape is {shape}")
    if found != expected:
        raise BatchmillError(
            f"{file.name} is cut short or damaged: its shape {shape} needs {expected:,} bytes, and it has {found:,}"
        )
    return np.frombuffer(file.data, np.uint8, offset=header).reshape(shape)
