"""The commonest PNG files, given straight to Pillow's decoder. For a small image, opening costs more than decoding."""

import re
import struct
import zlib

from PIL import Image

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER = re.compile(re.escape(_SIGNATURE) + rb"\0\0\0\rIHDR\0\0(..)\0\0(..)\x08([\0\2])\0\0\0(....)", re.DOTALL)
_CHUNK = struct.Struct(">I4s")
_HARMLESS = (b"pHYs", b"sRGB", b"gAMA", b"cHRM", b"iCCP", b"tIME")
_MAX_PIXELS = 1 << 16


def plain_png(data: bytes) -> Image.Image | None:
    """None unless it is small, 8-bit grey or RGB, not interlaced, and has no chunk that could change its look."""
    header = _HEADER.match(data)
    if not header or zlib.crc32(data[12:29]) != int.from_bytes(header[4]):
        return None
    size, mode = (int.from_bytes(header[1]), int.from_bytes(header[2])), "L" if header[3] == b"\0" else "RGB"
    at, compressed = header.end(), list[bytes]()
    while 0 < size[0] * size[1] <= _MAX_PIXELS and at + _CHUNK.size <= len(data):
        length, kind = _CHUNK.unpack_from(data, at)
        if kind == b"IEND":
            return Image.frombytes(mode, size, b"".join(compressed), "zip", mode)
        if kind == b"IDAT":
            compressed.append(data[at + 8 : at + 8 + length])
        elif kind not in _HARMLESS:
            break
        at += length + 12
    return None
