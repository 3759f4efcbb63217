"""Get a source's files out of their archives and compression. All is done in memory; nothing is extracted."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import ncompress
from isal import igzip

from batchmill.errors import BatchmillError
from batchmill.sources.archives import GZIP, chunks, members, naming
from batchmill.sources.layouts import Layout, is_archive
from batchmill.sources.limits import Allowance

MAX_NESTING = 3

_LZW = b"\x1f\x9d"


@dataclass(frozen=True)
class RawFile:
    name: str  # for messages: its path, through any archives
    data: bytes


def unpack(paths: Sequence[Path], layout: Layout, where: str) -> dict[str, RawFile]:
    """The layout's files by their official names. `where` tells the user what was searched."""
    found: dict[str, RawFile] = {}
    allowance = Allowance.in_memory()
    for path in paths:
        with path.open("rb") as stream:
            for role, file in _search(str(path), stream, layout, allowance, MAX_NESTING):
                if found.setdefault(role, file).data != file.data:
                    raise BatchmillError(
                        f"{found[role].name} and {file.name} differ, and either could be {role}; "
                        "point `path` at a folder or archive that holds only one"
                    )
    if not layout.complete_form(found):
        missing = " or else ".join(", ".join(r for r in form if r not in found) for form in layout.forms)
        raise BatchmillError(f"{where} lacks {missing}; give the official archive, or a folder with its files")
    return found


def _search(
    name: str, stream: IO[bytes], layout: Layout, allowance: Allowance, nesting: int
) -> Iterator[tuple[str, RawFile]]:
    with naming(name):
        if role := layout.role(name):
            yield role, RawFile(name, _decompressed(name, stream.read(), allowance))
        elif nesting:
            for member, content in members(name, stream, lambda m: bool(layout.role(m)) or is_archive(m), allowance):
                yield from _search(f"{name}/{member}", io.BytesIO(content.read()), layout, allowance, nesting - 1)


def _decompressed(name: str, data: bytes, allowance: Allowance) -> bytes:
    """By content, since browsers and unpackers often leave a name that no longer fits."""
    plain = io.BytesIO()
    if data.startswith(GZIP):
        plain.writelines(chunks(name, igzip.open(io.BytesIO(data)), allowance))
    elif data.startswith(_LZW):
        ncompress.decompress(_Until(data, lambda: plain.tell() > allowance.left), plain)
        allowance.spend(plain.tell(), name)
    else:
        return data
    return plain.getvalue()


class _Until(io.BytesIO):
    """Input that ends early. An exception from its output stream could make ncompress abort the process."""

    def __init__(self, data: bytes, enough: Callable[[], bool]) -> None:
        super().__init__(data)
        self._enough = enough

    def read(self, size: int | None = -1) -> bytes:
        return b"" if self._enough() else super().read(size)
