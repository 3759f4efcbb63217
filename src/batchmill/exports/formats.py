"""Choose the format, and put the files in place without overwriting any."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from batchmill.atomic import publish
from batchmill.errors import BatchmillError
from batchmill.store.reader import Artifact


@dataclass(frozen=True)
class Format:
    writer: str  # a function of the artifact and an empty folder; imported on use, as some need torch
    files: tuple[str, ...]  # `{part}` stands for each part


_ROWS = {
    "npz": Format("batchmill.exports.rows:write_npz", ("{part}.npz",)),
    "json": Format("batchmill.exports.rows:write_json", ("{part}.json",)),
}
_TENSORS = Format("batchmill.exports.tensors:write", ("item_mem.pt", "{part}_hd.pt", "y_{part}.pt"))
_NASBENCH = Format("batchmill.nasbench101.export:write", ("nasbench.hdf5", "train.npz"))

FORMATS = {  # by content; the first of each is its default
    "images": _ROWS,
    "features": _ROWS,
    "levels": _ROWS,
    "hypervectors": {"pt": _TENSORS},
    "cells": {"hdf5": _NASBENCH},
}


def export(path: Path, folder: Path, name: str | None = None, overwrite: bool = False) -> list[Path]:
    artifact = Artifact(path)
    content = artifact.manifest["content"]
    if content not in FORMATS:
        raise BatchmillError(f"{path} holds {content}, which has no export; these have: {', '.join(FORMATS)}")
    formats = FORMATS[content]
    if name not in (None, *formats):
        raise BatchmillError(f"--format {name}: {path} holds {content}; allowed: {', '.join(formats)}")
    chosen = formats[name or next(iter(formats))]
    files = dict.fromkeys(folder / file.format(part=part) for file in chosen.files for part in artifact.parts)
    if not overwrite and (taken := [str(file) for file in files if file.exists() or file.is_symlink()]):
        raise BatchmillError(f"nothing was written, as these exist: {', '.join(taken)}; --overwrite replaces them")
    folder.mkdir(parents=True, exist_ok=True)
    write: Callable[[Artifact, Path], None] = resolve_name(chosen.writer)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as staging:
        write(artifact, Path(staging))
        for file in files:
            publish(Path(staging, file.name), file)
    return list(files)
