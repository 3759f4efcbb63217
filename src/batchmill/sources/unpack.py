"""Get a source's files out of their archives and compression. All is done in memory; nothing is extracted."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

import ncompress
from isal import igzip, isal_zlib

from batchmill.errors import BatchmillError
from batchmill.sources.layouts import Layout, is_archive

MAX_NESTING = 3

_GZIP, _LZW, _ZIP = b"\x1f\x8b", b"\x1f\x9d", b"PK"
_DAMAGE: tuple[type[Exception], ...] = (
    *(EOFError, OSError, RuntimeError, ValueError),
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, cast(type[Exception], isal_zlib.IsalError)),
)


@dataclass(frozen=True)
class RawFile:
    name: str  # for messages: its path, through any archives
    data: bytes


def unpack(paths: Sequence[Path], layout: Layout, where: str) -> dict[str, RawFile]:
    """The layout's files by their official names. `where` tells the user what was searched."""
    found: dict[str, RawFile] = {}
    for path in paths:
        with path.open("rb") as stream:
            for role, file in _search(str(path), stream, layout, MAX_NESTING):
                if found.setdefault(role, file).data != file.data:
                    raise BatchmillError(
                        f"{found[role].name} and {file.name} differ, and either could be {role}; "
                        "point `path` at a folder or archive that holds only one"
                    )
    if not layout.complete_form(found):
        missing = " or else ".join(", ".join(r for r in form if r not in found) for form in layout.forms)
        raise BatchmillError(f"{where} lacks {missing}; give the official archive, or a folder with its files")
    return found


def _search(name: str, stream: BinaryIO, layout: Layout, nesting: int) -> Iterator[tuple[str, RawFile]]:
    if role := layout.role(name):
        with _naming(name):
            data = _decompressed(stream.read())
        yield role, RawFile(name, data)
    elif nesting:
        for member, data in _members(name, stream, layout):
            yield from _search(f"{name}/{member}", io.BytesIO(data), layout, nesting - 1)


def _decompressed(data: bytes) -> bytes:
    """By content, since browsers and unpackers often leave a name that no longer fits."""
    if data.startswith(_GZIP):
        return bytes(igzip.decompress(data))
    return bytes(ncompress.decompress(data)) if data.startswith(_LZW) else data


def _members(name: str, stream: BinaryIO, layout: Layout) -> Iterator[tuple[str, bytes]]:
    """The members of an archive that are wanted, or may hold wanted ones."""
    magic = stream.read(2)
    stream.seek(0)
    with _naming(name):
        if magic == _ZIP:
            with zipfile.ZipFile(stream) as archive:
                for member in archive.namelist():
                    if layout.role(member) or is_archive(member):
                        yield member, archive.read(member)
            return
        try:
            tar = tarfile.open(fileobj=igzip.open(stream) if magic == _GZIP else stream)  # noqa: SIM115
        except tarfile.ReadError:
            expected = ", ".join(role for form in layout.forms for role in form)
            raise tarfile.ReadError(f"it is no zip or tar archive, and not named as one of {expected}") from None
        with tar:
            for entry in tar:
                if entry.isfile() and (layout.role(entry.name) or is_archive(entry.name)):
                    yield entry.name, tar.extractfile(entry).read()  # type: ignore[union-attr]
            while tar.fileobj.read(1 << 20):  # the checksum of a compressed tar is tested only at its end
                pass


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise BatchmillError(f"{name} is cut short, damaged or the wrong file: {error}") from None
