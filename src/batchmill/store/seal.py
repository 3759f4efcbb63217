"""A checksum of the bytes that no array's checksum covers: HDF5's own structures, the manifest and the padding.

It follows the end of the HDF5 data, where HDF5 does not look: each array's offset and size, their count, a
SHA-256 of everything before it but those arrays, and a mark.
"""

import hashlib
import os
import struct
from collections.abc import Iterable
from typing import BinaryIO

from batchmill.store.format import BLOCK_BYTES

Extent = tuple[int, int]

_MARK = b"BMILLEND"
_EXTENT, _COUNT = struct.Struct("<QQ"), struct.Struct("<Q")
_UNHASHED = 32 + len(_MARK)


def append_seal(file: BinaryIO, arrays: Iterable[Extent]) -> None:
    extents = sorted(arrays)
    file.seek(0, os.SEEK_END)
    file.write(b"".join(_EXTENT.pack(*extent) for extent in extents) + _COUNT.pack(len(extents)))
    end = file.tell()
    checksum = _checksum_around(file, extents, end)
    file.seek(end)
    file.write(checksum + _MARK)


def seal_holds(file: BinaryIO) -> bool | None:
    """None if the file has no seal: it is foreign or cut short, or another program has written to it."""
    end = file.seek(0, os.SEEK_END) - _UNHASHED
    if end < _COUNT.size:
        return None
    file.seek(end - _COUNT.size)
    count, checksum, mark = struct.unpack("<Q32s8s", file.read())
    if mark != _MARK:
        return None
    if (start := end - _COUNT.size - count * _EXTENT.size) < 0:
        return False
    file.seek(start)
    extents = list(_EXTENT.iter_unpack(file.read(count * _EXTENT.size)))
    return all(offset + size <= start for offset, size in extents) and _checksum_around(file, extents, end) == checksum


def _checksum_around(file: BinaryIO, extents: list[Extent], end: int) -> bytes:
    checksum, position = hashlib.sha256(), 0
    for offset, size in [*extents, (end, 0)]:
        file.seek(position)
        for start in range(position, offset, BLOCK_BYTES):
            checksum.update(file.read(min(BLOCK_BYTES, offset - start)))
        position = offset + size
    return checksum.digest()
