"""What every source does around its parser: find the files, number the rows, write the artifact."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from batchmill.config.sources import Source
from batchmill.errors import BatchmillError
from batchmill.sources.layouts import LAYOUTS
from batchmill.sources.unpack import RawFile, unpack
from batchmill.store.writer import Stream, create

S = TypeVar("S", bound=Source)


@dataclass(frozen=True)
class Rows:
    """One part, as a parser returns it."""

    x: Sequence[NDArray[Any]]  # blocks of rows
    y: NDArray[np.int64]
    group: NDArray[np.int64] | None = None


Parsed = tuple[list[str], dict[str, Rows]]  # the class names, and the parts with `train` first


def build_source(
    spec: S, parse: Callable[[S, dict[str, RawFile]], Parsed], paths: Sequence[Path], output: Path
) -> None:
    checksums = [_checksum(path, spec) for path in paths]
    classes, parts = parse(spec, unpack(paths, LAYOUTS[spec.kind], spec.path or "the download"))
    manifest = {
        "kind": spec.kind,
        "parameters": spec.parameters(),
        "files": [{"name": name, "sha256": sha256} for name, sha256 in sorted(set(checksums))],
        "credit": spec.credit,
        "content": spec.CONTENT,
        "classes": classes,
    }
    with create(output, manifest) as artifact:
        start = 0
        for part, rows in parts.items():
            count, first = len(rows.y), rows.x[0]
            columns = {"y": rows.y, "ids": np.arange(start, start + count, dtype=np.int64)}
            if rows.group is not None:
                columns["group"] = rows.group
            artifact.add_part(part, Stream((count, *first.shape[1:]), first.dtype, rows.x), columns)
            start += count


def _checksum(path: Path, spec: Source) -> tuple[str, str]:
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    if spec.download and sha256 not in {download.sha256 for download in spec.download}:
        raise BatchmillError(f"{path.resolve()} has changed since it was downloaded; delete it and run again")
    return path.name, sha256
