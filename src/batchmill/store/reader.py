"""Read an artifact."""

import json
import math
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.store.format import BLOCK_BYTES, FORMAT_VERSION, MANIFEST_ATTRIBUTE, Manifest, digest_of, dtype_name
from batchmill.store.seal import seal_holds

StrPath = str | os.PathLike[str]


class Artifact:
    """An artifact's manifest, and its arrays mapped read-only from the file.

    No HDF5 handle stays open, so it is safe under fork. If the file is rebuilt, the map keeps the old rows.
    A pickled copy reopens the path, and refuses a file with another digest.
    """

    def __init__(self, path: StrPath, digest: str | None = None) -> None:
        self.path = Path(path)
        self._absolute = self.path.absolute()
        with self.path.open("rb") as file:  # opened once, so the manifest and the map are of the same file
            if (sealed := seal_holds(file)) is False:  # HDF5 is not safe on damaged structures
                raise BatchmillError(f"{path} is damaged: its checksum does not match; delete it and build it again")
            self.manifest, self._offsets = _read_layout(file, self.path)
            if not sealed:
                raise BatchmillError(f"{path} is damaged: it was cut short or edited; delete it and build it again")
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if digest not in (None, self.manifest["digest"]):
            raise BatchmillError(f"{path} was rebuilt with other contents while in use; open it again")

    def __reduce__(self) -> tuple[Any, ...]:
        return Artifact, (self._absolute, self.manifest["digest"])

    @property
    def parts(self) -> list[str]:
        return list(self.manifest["parts"])

    def array(self, name: str) -> NDArray[Any]:
        """An array by its path in the file, such as `train/x`."""
        entry = self.manifest["arrays"][name]
        dtype = np.dtype(entry["dtype"]).newbyteorder("<")
        return np.ndarray(entry["shape"], dtype, self._map, self._offsets[name])

    def facts(self, part: str) -> dict[str, Any]:
        """What the manifest says of a part: `rows`, and whatever its kind counts."""
        if part not in self.manifest["parts"]:
            raise BatchmillError(f"{self.path} has no part {part!r}; its parts are {', '.join(self.parts)}")
        facts: dict[str, Any] = self.manifest["parts"][part]
        return facts

    def columns(self, part: str) -> dict[str, NDArray[Any]]:
        """The arrays of a part that hold one value a row: all but `x`."""
        return {
            name.removeprefix(f"{part}/"): self.array(name)
            for name in self._offsets
            if name.startswith(f"{part}/") and name != f"{part}/x"
        }

    def shared(self) -> dict[str, NDArray[Any]]:
        """The arrays that belong to no part."""
        return {name: self.array(name) for name in self._offsets if name.startswith("_")}

    def blocks(self, part: str, output_row_bytes: int = 0) -> Iterator[NDArray[Any]]:
        """A part's rows, a few MB at a time, or fewer if each row will grow to `output_row_bytes`."""
        return self.slices(f"{part}/x", output_row_bytes)

    def slices(self, name: str, output_row_bytes: int = 0) -> Iterator[NDArray[Any]]:
        """The same for any array."""
        x = np.atleast_1d(self.array(name))
        row_bytes = math.prod(x.shape[1:]) * x.itemsize
        step = max(1, BLOCK_BYTES // max(1, row_bytes, output_row_bytes))
        for start in range(0, len(x), step):
            yield x[start : start + step]
            self._map.madvise(mmap.MADV_DONTNEED)  # or every page passed would count as this job's memory


def _read_layout(file: BinaryIO, path: Path) -> tuple[Manifest, dict[str, int]]:
    try:
        with h5py.File(file, "r") as hdf5:
            if MANIFEST_ATTRIBUTE not in hdf5.attrs:
                raise BatchmillError(f"{path} is an HDF5 file, but not a batchmill artifact: it has no manifest")
            found = json.loads(hdf5.attrs[MANIFEST_ATTRIBUTE])
            if found["format_version"] > FORMAT_VERSION:
                raise BatchmillError(
                    f"{path} has format version {found['format_version']}, and this batchmill reads up to "
                    f"{FORMAT_VERSION}; upgrade batchmill"
                )
            if found["digest"] != digest_of(found):
                raise ValueError("the manifest does not match its digest")
            return found, {name: _offset(hdf5[name], entry) for name, entry in found["arrays"].items()}
    except BatchmillError:
        raise
    except (OSError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise BatchmillError(
            f"{path} is damaged or not a batchmill artifact ({error}); delete it and build it again"
        ) from None


def _offset(stored: h5py.Dataset, entry: dict[str, Any]) -> int:
    if [*stored.shape] != entry["shape"] or dtype_name(stored.dtype) != entry["dtype"]:
        raise ValueError(f"{stored.name} does not match the manifest")
    offset: int | None = stored.id.get_offset() if stored.size else 0
    if offset is None:
        raise ValueError(f"{stored.name} was rewritten chunked or compressed")
    return offset


def manifest(path: StrPath) -> Manifest:
    """An artifact's description: its kind, parameters, classes, counts, digest and the rest.

    >>> batchmill.manifest("results/demo-split.h5")["parts"]["train"]["rows"]
    1800
    """
    return Artifact(path).manifest
