"""Read the members of zip and tar archives. A member's name is only ever text, never a place to write to."""

import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, cast

from isal import igzip, igzip_lib, isal_zlib

from batchmill.errors import BatchmillError
from batchmill.sources.limits import Allowance

GZIP, ZIP = b"\x1f\x8b", b"PK"
CHUNK_BYTES = 1 << 20

_INFLATED_BYTES = 1 << 27
_DAMAGE: tuple[type[Exception], ...] = (
    *(EOFError, KeyError, OSError, RuntimeError, ValueError),
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, cast(type[Exception], isal_zlib.IsalError)),
)


def members(
    name: str, stream: IO[bytes], wanted: Callable[[str], bool], allowance: Allowance
) -> Iterator[tuple[str, IO[bytes]]]:
    """The wanted files, each open until the next is asked for. Read them under `naming`."""
    magic = stream.read(2)
    stream.seek(0)
    if magic == ZIP:
        with zipfile.ZipFile(stream) as archive:
            chosen = [entry for entry in archive.infolist() if not entry.is_dir() and wanted(entry.filename)]
            allowance.spend(sum(entry.file_size for entry in chosen), name)
            for member in chosen:
                with archive.open(member) as content:  # which checks its header
                    at_once = member.compress_type == zipfile.ZIP_DEFLATED and member.file_size <= _INFLATED_BYTES
                    yield member.filename, _inflated(stream, member) if at_once else content
        return
    try:
        tar = tarfile.open(fileobj=igzip.open(stream) if magic == GZIP else stream)  # noqa: SIM115
    except tarfile.ReadError:
        raise tarfile.ReadError("it is no zip or tar archive, and not named as a file of this kind") from None
    with tar:
        for entry in tar:
            allowance.spend(entry.size, name)  # to pass over a member is to unpack it
            if entry.isdir() or not wanted(entry.name):
                continue
            if not (entry.isfile() or entry.islnk()):
                raise BatchmillError(f"{name}/{entry.name} is a link or a device; pack the files themselves")
            linked = cast(IO[bytes], tar.extractfile(entry))
            if entry.islnk():
                allowance.spend(linked.seek(0, 2), name)
                linked.seek(0)
            yield entry.name, linked
        for _ in chunks(name, cast(IO[bytes], tar.fileobj), allowance):  # its checksum is tested only at the end
            pass


def _inflated(stream: IO[bytes], member: zipfile.ZipInfo) -> IO[bytes]:
    """ISA-L is several times faster than the zlib that `zipfile` uses."""
    stream.seek(member.header_offset + 26)
    stream.seek(sum(struct.unpack("<HH", stream.read(4))), 1)  # past the name and the extra field
    data = igzip_lib.IgzipDecompressor().decompress(stream.read(member.compress_size), member.file_size)
    if len(data) != member.file_size or isal_zlib.crc32(data) != member.CRC:
        raise zipfile.BadZipFile(f"bad CRC-32 for {member.filename}")
    return io.BytesIO(data)


def gunzipped(name: str, data: bytes) -> bytes:
    """A small file's content, whether it is gzipped or not."""
    with naming(name):
        return bytes(igzip.decompress(data)) if data.startswith(GZIP) else data


def chunks(name: str, stream: IO[bytes], allowance: Allowance) -> Iterator[bytes]:
    """The rest of a stream whose length is not known."""
    while chunk := stream.read(CHUNK_BYTES):
        allowance.spend(len(chunk), name)
        yield chunk


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Turn what an unpacker raises into a message about the file."""
    try:
        yield
    except BatchmillError:
        raise
    except _DAMAGE as error:
        raise BatchmillError(f"{name} is cut short, damaged or the wrong file: {error}") from None
