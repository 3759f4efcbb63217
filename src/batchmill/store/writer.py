"""Write an artifact."""

import hashlib
import math
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import DTypeLike, NDArray

from batchmill.atomic import drafting, publish
from batchmill.errors import BatchmillError
from batchmill.store.format import (
    ALIGNMENT,
    BLOCK_BYTES,
    FORMAT_VERSION,
    MANIFEST_ATTRIBUTE,
    Manifest,
    digest_of,
    dtype_name,
    to_json,
)
from batchmill.store.seal import Extent, append_seal
from batchmill.store.sink import Sink

_INHERITED = ("credit", "content", "classes", "features", "grouped_by", "quantizer", "encoder")


@dataclass(frozen=True)
class Stream:
    """An array that arrives in blocks of rows, and is never in memory whole."""

    shape: tuple[int, ...]
    dtype: DTypeLike
    blocks: Iterable[NDArray[Any]]


class Spool:
    """An array of unknown length, collected in a file that has no name and so leaves no litter."""

    def __init__(self, folder: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._dtype, self._row_shape = np.dtype(dtype), row_shape
        self.rows = 0

    def append(self, block: NDArray[Any]) -> int:
        """Add rows, and return the number of the first."""
        self._file.write(np.asarray(block, self._dtype).reshape(len(block), *self._row_shape).tobytes())
        self.rows += len(block)
        return self.rows - len(block)

    def stream(self) -> Stream:
        """All the rows, for `Writer.add`. Reading them closes the spool."""
        return Stream((self.rows, *self._row_shape), self._dtype, self._blocks())

    def _blocks(self) -> Iterator[NDArray[Any]]:
        row_bytes = math.prod(self._row_shape) * self._dtype.itemsize
        with self._file as file:
            file.seek(0)
            while data := file.read(max(1, BLOCK_BYTES // row_bytes) * row_bytes):
                yield np.frombuffer(data, self._dtype).reshape(-1, *self._row_shape)


class Writer:
    """An artifact under construction. `manifest` may be changed until it is closed."""

    def __init__(self, file: h5py.File, sink: Sink, path: Path, manifest: Manifest) -> None:
        self._file, self._sink, self._path = file, sink, path
        self.extents: list[Extent] = []
        self.manifest: Manifest = {"format_version": FORMAT_VERSION, **manifest, "parts": {}, "arrays": {}}

    def describe(self, part: str, rows: int, **facts: Any) -> None:
        """List a part in the manifest. `batchmill info` shows each fact that is a whole number."""
        self.manifest["parts"][part] = {"rows": rows, **facts}

    def add_part(self, part: str, x: Stream, columns: Mapping[str, NDArray[Any]]) -> None:
        """Add the rows `x`, and the arrays with one value a row: `y`, `ids` and any other."""
        counts = np.bincount(columns["y"], minlength=len(self.manifest["classes"]))
        self.describe(part, x.shape[0], class_counts=counts.tolist())
        self.add(f"{part}/x", x)
        for name, column in columns.items():
            self.add(f"{part}/{name}", column)

    def add(self, name: str, array: NDArray[Any] | Stream) -> None:
        """Add one array. A name that starts with `_` belongs to no part."""
        stream = array if isinstance(array, Stream) else Stream(array.shape, array.dtype, [array])
        dtype = np.dtype(stream.dtype).newbyteorder("<")
        needed = math.prod(stream.shape) * dtype.itemsize
        require_space(self._path.parent, needed, f"{self._path}: {name}")
        stored = self._file.create_dataset(name, stream.shape, dtype, track_times=False)
        checksum, row = hashlib.sha256(), 0
        for block in stream.blocks:
            block = np.ascontiguousarray(block, dtype)
            if block.size:
                checksum.update(block.reshape(-1).view(np.uint8).data)
                stored[row : row + len(block)] = block
                self._sink.check()
            row += len(block)
        if row != stream.shape[0]:
            raise RuntimeError(f"{name} got {row} of its {stream.shape[0]} rows")
        if needed:
            self.extents.append((stored.id.get_offset(), needed))
        self.manifest["arrays"][name] = {
            "dtype": dtype_name(dtype),
            "shape": list(stream.shape),
            "sha256": checksum.hexdigest(),
        }


def require_space(folder: Path, needed: int, what: str) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise BatchmillError(f"{what} needs {needed:,} bytes, and the disk has {free:,} free")


@contextmanager
def create(path: Path, manifest: Manifest) -> Iterator[Writer]:
    """Write an artifact that gets the name `path` only if the block ends without an error."""
    with drafting(path) as draft, Sink(draft, path) as sink:
        with h5py.File(sink, "w", libver="earliest", alignment_threshold=1, alignment_interval=ALIGNMENT) as file:
            writer = Writer(file, sink, path, manifest)
            yield writer
            file.attrs[MANIFEST_ATTRIBUTE] = to_json({**writer.manifest, "digest": digest_of(writer.manifest)})
        append_seal(sink, writer.extents)
        sink.check()
        publish(draft, path)


def derived(parent: Manifest, kind: str, parameters: Mapping[str, Any], **changes: Any) -> Manifest:
    """The start of a manifest for a data set made from `parent`, whose meaning it keeps but for `changes`."""
    kept = {key: parent[key] for key in _INHERITED if key in parent}
    return {"kind": kind, "parameters": parameters, "parent": parent["digest"], **kept, **changes}
