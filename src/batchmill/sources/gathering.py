"""List the files of a user's source, whether they lie loose, in folders or in archives."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from isal import igzip

from batchmill.errors import BatchmillError
from batchmill.sources.archives import chunks, members, naming
from batchmill.sources.layouts import is_archive
from batchmill.sources.limits import Allowance

MAX_MEMBERS = 20_000_000

_METADATA = ("__MACOSX", "@eaDir", "__pycache__")  # folders that other programs fill


class File(NamedTuple):
    name: str  # for messages: its path, through any archive
    steps: tuple[str, ...]  # its folders and its name, below the path that the user gave
    path: str  # where it can be read

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.steps[-1])[1].lower()


@contextmanager
def gathered(paths: Sequence[Path], output: Path) -> Iterator[list[list[File]]]:
    """The files at each path, in order. Packed ones are unpacked beside `output`, and removed afterwards."""
    scratch = scratch_folder(output)
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed job left
    scratch.mkdir(parents=True)
    try:
        yield [sorted(_files(path, scratch / str(number))) for number, path in enumerate(paths)]
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def scratch_folder(output: Path) -> Path:
    return output.with_name(f".{output.name}.unpacked")


def _files(path: Path, prefix: Path) -> Iterator[File]:
    name = str(path)
    if path.is_dir():
        yield from _walk(name, (), {os.path.realpath(path)})
    elif is_archive(name):
        allowance = Allowance.on_disk(path, prefix.parent)
        with path.open("rb") as stream, naming(name):
            for number, (member, content) in enumerate(members(name, stream, _is_shown, allowance)):
                if ".." in (steps := _steps(member)):
                    raise BatchmillError(f"{name} holds {member!r}, which points outside the archive")
                if number >= MAX_MEMBERS:
                    raise BatchmillError(f"{name} holds more than the limit of {MAX_MEMBERS:,} files")
                with open(place := f"{prefix}-{number}", "wb") as file:
                    shutil.copyfileobj(content, file)
                yield File(f"{name}/{'/'.join(steps)}", steps, place)
    elif name.lower().endswith(".gz"):
        packed: IO[bytes]
        with igzip.open(path) as packed, prefix.open("wb") as file, naming(name):
            file.writelines(chunks(name, packed, Allowance.on_disk(path, prefix.parent)))
        yield File(name, (path.stem,), str(prefix))
    else:
        yield File(name, (path.name,), name)


def _walk(folder: str, steps: tuple[str, ...], above: set[str]) -> Iterator[File]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if _is_hidden(entry.name):
                continue
            if entry.is_file():
                yield File(entry.path, (*steps, entry.name), entry.path)
            elif entry.is_dir():
                if (real := os.path.realpath(entry)) in above:
                    raise BatchmillError(f"{entry.path} is a link to a folder above it; remove the link")
                yield from _walk(entry.path, (*steps, entry.name), above | {real})
            elif entry.is_symlink():
                raise BatchmillError(f"{entry.path} is a link to {os.readlink(entry)}, where there is no file")


def _steps(member: str) -> tuple[str, ...]:
    return tuple(step for step in member.replace("\\", "/").split("/") if step not in ("", "."))


def _is_shown(member: str) -> bool:
    return bool(steps := _steps(member)) and not any(step != ".." and _is_hidden(step) for step in steps)


def _is_hidden(name: str) -> bool:
    """`~$` starts the lock file of a workbook that is open."""
    return name.startswith((".", "~$")) or name in _METADATA
