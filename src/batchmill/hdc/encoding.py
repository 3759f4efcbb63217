"""The encoder that both builds an artifact and serves new inputs."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from batchmill.errors import BatchmillError
from batchmill.hdc.linear import LinearVote
from batchmill.hdc.packing import Packing
from batchmill.hdc.rff import RffSum
from batchmill.quantize.levels import Quantizer, refuse_values
from batchmill.store.format import Manifest
from batchmill.store.reader import Artifact, StrPath

if TYPE_CHECKING:
    import torch

Bytes = NDArray[np.uint8]

ITEM_MEMORY, POSITION_KEYS = "_item_memory", "_position_keys"
_UNPACKED_BYTES = 1 << 19  # encoded at once, so that they are packed while still in cache


def channels_and_positions(shape: tuple[int, ...]) -> tuple[int, int]:
    """An image is channels x height x width. Any other row is one channel."""
    channels = shape[0] if len(shape) == 3 else 1
    return channels, math.prod(shape) // channels


def packing_of(settings: Mapping[str, Any]) -> Packing:
    """The layout of the rows that a manifest's `encoder` makes."""
    channels, _ = channels_and_positions(tuple(settings["input_shape"]))
    return Packing(settings["name"], settings["order"], channels * settings["dim"])


class Encoder:
    """Turns rows into the hypervectors that an artifact holds for them. `batchmill.encoder` makes one."""

    def __init__(self, manifest: Manifest, arrays: Mapping[str, Bytes]) -> None:
        settings, quantizer = manifest["encoder"], manifest.get("quantizer")
        self.item_memory = arrays[ITEM_MEMORY]
        self.input_shape: tuple[int, ...] = tuple(settings["input_shape"])
        self.packing = packing_of(settings)
        self._quantizer = Quantizer(quantizer) if quantizer else None
        self._takes_pixels = not quantizer or quantizer["input"] == "images"
        _, self._positions = channels_and_positions(self.input_shape)
        self._encode_channels = (
            LinearVote(self.item_memory, arrays[POSITION_KEYS])
            if settings["name"] == "linear-hdc"
            else RffSum(self.item_memory, settings["order"], self._positions)
        )

    def encode(self, levels: ArrayLike) -> Bytes:
        """Packed rows, as stored, from integer levels shaped like the source's rows: a batch, or one row."""
        rows, single = self._as_rows(levels)
        top = len(self.item_memory) - 1
        if rows.dtype.kind not in "iu":
            raise BatchmillError(f"`encode` takes integer levels, not {rows.dtype}; for raw values call the encoder")
        if rows.size and (rows.dtype != np.uint8 or top < 255) and not 0 <= rows.min() <= rows.max() <= top:
            raise BatchmillError(f"levels run from 0 to {top}; found {rows.min()} to {rows.max()}")
        rows = np.require(rows, np.uint8, ["C", "W"])  # a read-only array would need its own compiled kernel
        packed = np.empty((len(rows), self.packing.row_bytes), np.uint8)
        step = 8 * max(1, _UNPACKED_BYTES // (8 * self.packing.width))
        for start in range(0, len(rows), step):
            elements = self._encode_channels(rows[start : start + step].reshape(-1, self._positions))
            self.packing.pack(elements.reshape(-1, self.packing.width), packed[start : start + step])
        return packed[0] if single else packed

    def unpack(self, rows: ArrayLike) -> "torch.Tensor":
        """The float32 tensor that a loader yields for packed rows."""
        import torch

        packed = np.asarray(rows)
        if packed.dtype != np.uint8 or packed.shape[-1:] != (self.packing.row_bytes,):
            raise BatchmillError(
                f"a packed row is {self.packing.row_bytes} uint8 values; found {packed.dtype} of shape {packed.shape}"
            )
        flat = np.ascontiguousarray(packed).reshape(-1, self.packing.row_bytes)
        flat.flags.writeable = False  # as in an artifact, so that the loader's compiled kernel serves
        out = np.empty((len(flat), self.packing.width), np.float32)
        self.packing.unpack(flat, np.arange(len(flat)), out)
        return torch.from_numpy(out.reshape(*packed.shape[:-1], self.packing.width))

    def __call__(self, raw: ArrayLike) -> "torch.Tensor":
        """Quantise as the build did, encode and unpack. Images are given as pixels from 0 to 255."""
        rows, single = self._as_rows(raw)
        if self._takes_pixels and rows.dtype.kind not in "iu":
            raise BatchmillError(
                f"this encoder takes integer pixels from 0 to 255, not {rows.dtype}; "
                "for a tensor in [0, 1] pass `(x * 255).round().byte()`"
            )
        if self._quantizer and len(rows):
            refuse_values(np.isnan(rows), "NaN", "the encoder's input")
            rows = self._quantizer(rows)
        packed = self.encode(rows if len(rows) else rows.astype(np.uint8))
        return self.unpack(packed[0] if single else packed)

    def _as_rows(self, values: ArrayLike) -> tuple[NDArray[Any], bool]:
        """A batch of rows, and whether `values` was a single one. Rows may be flat, or lack axes of length 1."""
        array = np.asarray(values)
        channels, positions = channels_and_positions(self.input_shape)
        forms = {_squeezed(form) for form in (self.input_shape, (channels, positions), (channels * positions,))}
        if array.shape != self.input_shape and array.ndim and _squeezed(array.shape[1:]) in forms:
            return array.reshape(-1, *self.input_shape), False
        if _squeezed(array.shape) in forms:
            return array.reshape(1, *self.input_shape), True
        raise BatchmillError(f"expected rows of shape {self.input_shape}; found an array of shape {array.shape}")


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(length for length in shape if length != 1)


def encoder(path: StrPath) -> Encoder:
    """The encoder of an `hdc` artifact, with the quantiser above it, for new inputs.

    >>> encode = batchmill.encoder("results/demo-hdc.h5")
    >>> encode(np.zeros((5, 1, 28, 28), np.uint8)).shape
    torch.Size([5, 10000])
    """
    artifact = Artifact(path)
    if "encoder" not in artifact.manifest:
        raise BatchmillError(f"{path} holds {artifact.manifest['content']}; only an `hdc` data set has an encoder")
    return Encoder(artifact.manifest, {name: array.copy() for name, array in artifact.shared().items()})
