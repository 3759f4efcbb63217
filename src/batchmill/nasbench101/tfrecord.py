"""The TFRecord container: each payload stands between its length and two checksums."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.kernels.jit import kernel
from batchmill.nasbench101.words import CRC_TABLES, PADDING, byte, crc_step, put_word, word

BLOCK_BYTES = 1 << 20

_HEAD, _FRAME = 12, 16  # bytes before a payload, and around it
_LOW = 0xFFFFFFFF
_BAD_LENGTH, _BAD_PAYLOAD = -1, -2

Bytes = NDArray[np.uint8]


def record_error(path: Path, record: int, reason: str) -> BatchmillError:
    """Records count from 0 in the code, and from 1 in messages."""
    return BatchmillError(f"{path}: record {record + 1}: {reason}")


@dataclass(frozen=True)
class Block:
    """Consecutive records whose checksums hold."""

    path: Path
    first: int  # the number of the first in the file
    data: Bytes  # padded
    spans: NDArray[np.int64]  # where each payload starts and ends

    def error(self, index: int, reason: str) -> BatchmillError:
        return record_error(self.path, self.first + index, reason)


def read_blocks(path: Path) -> Iterator[Block]:
    """All records, in blocks that stay in the cache while they are parsed."""
    with path.open("rb") as file:
        size, offset, record, needed = os.fstat(file.fileno()).st_size, 0, 0, _FRAME
        while offset < size:
            data = np.empty(min(max(BLOCK_BYTES, needed), size - offset) + PADDING, np.uint8)
            file.seek(offset)
            length = file.readinto(data[:-PADDING].data)
            if length < needed:
                raise record_error(path, record, f"the file is cut short at byte {offset + length:,}; fetch it again")
            data[length:] = 0
            spans = np.empty((length // _FRAME, 2), np.int64)
            count, used, needed = _find_payloads(data, length, spans)
            if needed < 0:
                raise record_error(path, record + count, _damage(needed, offset + used))
            if count:
                yield Block(path, record, data, spans[:count])
            offset, record = offset + used, record + count


def joined(payloads: Sequence[bytes]) -> tuple[Bytes, NDArray[np.int64]]:
    """The padded data and the spans of a block with these payloads, and zeros in place of their frames."""
    lengths = np.fromiter(map(len, payloads), np.int64, len(payloads))
    ends = np.cumsum(lengths + _FRAME) - (_FRAME - _HEAD)
    data = bytearray(_HEAD) + bytes(_FRAME).join(payloads) + bytes(_FRAME - _HEAD + PADDING)
    return np.frombuffer(data, np.uint8), np.stack([ends - lengths, ends], axis=1)


def framed(payloads: Sequence[bytes]) -> Bytes:
    """The bytes of a TFRecord file with these payloads."""
    data, spans = joined(payloads)
    _fill_frames(data, spans)
    return data[:-PADDING]


def _damage(fault: int, offset: int) -> str:
    if (fault, offset) == (_BAD_LENGTH, 0):
        return "its length fails its CRC, so the file is damaged, compressed, or neither a TFRecord nor HDF5"
    what = "length" if fault == _BAD_LENGTH else "payload"
    return f"its {what} fails its CRC, so the file is damaged after byte {offset:,}; fetch it again"


@kernel
def _masked_crc(data: Bytes, start: int, end: int) -> int:
    crc = _LOW
    while start + 8 <= end:
        crc = crc_step(crc, word(data, start))
        start += 8
    for at in range(start, end):
        crc = crc >> 8 ^ CRC_TABLES[0, (crc ^ byte(data, at)) & 0xFF]
    crc ^= _LOW
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & _LOW


@kernel
def _find_payloads(data: Bytes, size: int, spans: NDArray[np.int64]) -> tuple[int, int, int]:
    """The number of whole records, their bytes, and either the bytes that the next needs or its fault."""
    count = at = 0
    while at + _FRAME <= size:
        length = word(data, at)
        if _masked_crc(data, at, at + 8) != word(data, at + 8) & _LOW or length >> 62:
            return count, at, _BAD_LENGTH
        start, end = at + _HEAD, at + _HEAD + length
        if at + length + _FRAME > size:
            return count, at, length + _FRAME
        if _masked_crc(data, start, end) != word(data, end) & _LOW:
            return count, at, _BAD_PAYLOAD
        spans[count, 0], spans[count, 1] = start, end
        count, at = count + 1, at + length + _FRAME
    return count, at, _FRAME


@kernel
def _fill_frames(data: Bytes, spans: NDArray[np.int64]) -> None:
    for record in range(len(spans)):
        start, end = spans[record, 0], spans[record, 1]
        head = start - _HEAD
        put_word(data, head, end - start)
        put_word(data, head + 8, word(data, head + 8) | _masked_crc(data, head, head + 8))
        put_word(data, end, word(data, end) | _masked_crc(data, start, end))
