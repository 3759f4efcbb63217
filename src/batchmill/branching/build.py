"""Pack sample files into an artifact."""

import hashlib
import logging
import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from batchmill.branching.layouts import read_sample
from batchmill.branching.listing import by_part
from batchmill.config.branching import Branching
from batchmill.errors import BatchmillError
from batchmill.graphs.packing import Packer
from batchmill.graphs.sample import Sample
from batchmill.parallel import ordered_map
from batchmill.sources.gathering import File, gathered
from batchmill.sources.writing import checksums
from batchmill.store.writer import create

log = logging.getLogger(__name__)

_FILES_AT_ONCE = 8  # handed to a thread


def build_branching(spec: Branching, paths: Sequence[Path], output: Path, threads: int) -> None:
    manifest = {
        "kind": spec.kind,
        "parameters": spec.parameters(),
        "files": checksums(spec, paths),
        "credit": spec.credit,
        "content": spec.CONTENT,
        "skipped": [],
    }
    with create(output, manifest) as artifact, gathered(paths, output) as found:
        packer = Packer(artifact, output.parent)
        for part, files in by_part(chain(*found), spec.path or "the download").items():
            reader = _Reader(spec.invalid == "skip")
            facts = packer.add_part(part, reader.samples(files, threads))
            facts["skipped"] = len(reader.skipped)
            if not reader.names:
                raise BatchmillError(f"no sample of {part} is valid; {files[0].name}: {reader.skipped[0]['reason']}")
            if reader.skipped:
                log.warning("Skipped %s invalid samples of %s; the manifest lists them", len(reader.skipped), part)
            artifact.add(f"{part}/names", np.array(reader.names))
            artifact.manifest["files"].append({"name": f"{part}/*", "sha256": reader.checksum.hexdigest()})
            artifact.manifest["skipped"] += reader.skipped


class _Reader:
    """Reads one part's files, and notes which it has kept."""

    def __init__(self, skip: bool) -> None:
        self._skip = skip
        self.checksum = hashlib.sha256()  # of the files' checksums, in their order
        self.names: list[bytes] = []
        self.skipped: list[dict[str, str]] = []

    def samples(self, files: list[File], threads: int) -> Iterator[Sample]:
        groups = (files[start : start + _FILES_AT_ONCE] for start in range(0, len(files), _FILES_AT_ONCE))
        results = (result for group in ordered_map(_read, groups, threads) for result in group)
        for file, (digest, sample) in zip(files, results, strict=True):
            self.checksum.update(digest)
            if isinstance(sample, Sample):
                self.names.append(os.fsencode(file.steps[-1]))
                yield sample
            elif self._skip:
                self.skipped.append(
                    {"file": "/".join(file.steps), "reason": sample.removeprefix(file.name).lstrip(": ")}
                )
            else:
                raise BatchmillError(f"{sample}. `invalid: skip` leaves out such samples")


def _read(files: list[File]) -> list[tuple[bytes, Sample | str]]:
    """For each file its checksum, and its sample or what is wrong with it."""
    results: list[tuple[bytes, Sample | str]] = []
    for file in files:
        with open(file.path, "rb", buffering=0) as stream:
            digest = hashlib.sha256(data := stream.readall()).digest()
        try:
            results.append((digest, read_sample(data, file.name)))
        except BatchmillError as error:
            results.append((digest, str(error)))
    return results
