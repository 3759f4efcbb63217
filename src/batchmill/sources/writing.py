"""What every source writes: its rows numbered, and a manifest that says where they came from."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from batchmill.config.sources import Source
from batchmill.duplicates import Part, add_parts
from batchmill.errors import BatchmillError
from batchmill.sources.gathering import File
from batchmill.store.writer import create, require_space

Checksum = tuple[str, str]  # a file's name, and its SHA-256


def write_source(spec: Source, output: Path, parts: Mapping[str, Part], **facts: Any) -> None:
    """`facts` go into the manifest. One that is a function is called once the rows have been read."""
    manifest: dict[str, Any] = {"kind": spec.kind, "parameters": spec.parameters(), "files": [], "credit": spec.credit}
    with create(output, manifest | {"content": spec.CONTENT, **facts}) as artifact:
        needed = sum(math.prod(part.x.shape) * np.dtype(part.x.dtype).itemsize for part in parts.values())
        require_space(output.parent, needed, str(output))
        numbered, start = {}, 0
        for name, part in parts.items():
            ids = np.arange(start, start + part.x.shape[0], dtype=np.int64)
            numbered[name] = Part(part.x, {"y": part.columns["y"], "ids": ids} | part.columns)
            start += len(ids)
        add_parts(artifact, numbered)
        artifact.manifest.update({key: fact() for key, fact in facts.items() if callable(fact)})


def listed(checksums: Iterable[Checksum]) -> list[dict[str, str]]:
    """The manifest's `files`."""
    return [{"name": name, "sha256": sha256} for name, sha256 in sorted(set(checksums))]


def checksums(spec: Source, paths: Iterable[Path], used: Iterable[File] = ()) -> list[dict[str, str]]:
    """The `files` of a source: each of its `paths` that is a file, and the files `used` from its folders."""
    whole = [path for path in paths if not path.is_dir()]
    loose = [Path(file.path) for file in used if file.path == file.name]
    return listed(_checksum(path, spec) for path in {*whole, *loose})


def _checksum(path: Path, spec: Source) -> Checksum:
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    if spec.download and sha256 not in {download.sha256 for download in spec.download}:
        raise BatchmillError(f"{path.resolve()} has changed since it was downloaded; delete it and run again")
    return path.name, sha256
