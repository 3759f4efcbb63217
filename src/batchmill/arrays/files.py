"""Read the arrays of .npy and .npz files a block at a time. Nothing is ever unpickled."""

import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.sources.archives import ZIP, naming
from batchmill.sources.gathering import File
from batchmill.sources.limits import Allowance
from batchmill.store.format import BLOCK_BYTES


@dataclass(frozen=True)
class Stored:
    """An .npy file, or one `member` of an .npz file."""

    file: File
    member: str | None

    @property
    def key(self) -> str:
        return os.path.splitext(self.member or self.file.steps[-1])[0]

    @property
    def name(self) -> str:
        return f"{self.file.name}, array {self.key}" if self.member else self.file.name

    def header(self) -> tuple[tuple[int, ...], np.dtype[Any]]:
        with self._opened() as (_, shape, _, dtype):
            return shape, dtype

    def whole(self) -> NDArray[Any]:
        return np.concatenate(list(self.blocks()))

    def blocks(self) -> Iterator[NDArray[Any]]:
        with self._opened() as (stream, shape, fortran, dtype):
            row_bytes = math.prod(shape[1:]) * dtype.itemsize
            step = max(1, BLOCK_BYTES // row_bytes)
            if fortran:  # a row's values lie all over the file
                whole = np.frombuffer(stream.read(), dtype, math.prod(shape)).reshape(shape, order="F")
                yield from (whole[start : start + step] for start in range(0, shape[0], step))
                return
            for start in range(0, shape[0], step):
                rows = min(step, shape[0] - start)
                yield np.frombuffer(stream.read(rows * row_bytes), dtype).reshape(rows, *shape[1:])

    @contextmanager
    def _opened(self) -> Iterator[tuple[IO[bytes], tuple[int, ...], bool, np.dtype[Any]]]:
        with naming(self.name), ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(open(self.file.path, "rb"))
            size = os.path.getsize(self.file.path)
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(stream))
                size = archive.getinfo(self.member).file_size
                Allowance.on_disk(self.file.path).spend(size, self.name)
                stream = stack.enter_context(archive.open(self.member))
            read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
            shape, fortran, dtype = read_header(stream)
            if dtype.kind not in "biufSU":
                held = "Python objects, which only an unsafe pickle can load" if dtype.hasobject else dtype
                raise BatchmillError(f"{self.name} holds {held}; save it after `.astype(float)` or `.astype(str)`")
            if not shape or min(*shape, dtype.itemsize) <= 0:
                raise BatchmillError(f"{self.name} has no rows: its shape is {shape}")
            if (needed := math.prod(shape) * dtype.itemsize) > size - stream.tell():
                raise ValueError(f"its shape {shape} needs {needed:,} bytes, and it has {size - stream.tell():,}")
            yield stream, shape, fortran, dtype


def arrays_in(file: File) -> list[Stored]:
    with naming(file.name), open(file.path, "rb") as stream:
        if stream.read(2) != ZIP:
            return [Stored(file, None)]
        with zipfile.ZipFile(stream) as archive:
            return [Stored(file, member) for member in archive.namelist() if member.endswith(".npy")]
