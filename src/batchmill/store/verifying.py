"""Check every byte of an artifact."""

import hashlib
import os

import numpy as np

from batchmill.errors import BatchmillError
from batchmill.parallel import ordered_map
from batchmill.store.reader import Artifact, StrPath


def verify(path: StrPath) -> str:
    """The digest, recomputed."""
    return str(verified(path).manifest["digest"])


def verified(path: StrPath) -> Artifact:
    """The artifact, if every byte holds. Opening has checked all but the arrays, which are hashed side by side."""
    artifact = Artifact(path)
    entries = artifact.manifest["arrays"]

    def intact(name: str) -> bool:
        checksum = hashlib.sha256()
        for block in artifact.slices(name):
            checksum.update(block.reshape(-1).view(np.uint8).data)
        return bool(checksum.hexdigest() == entries[name]["sha256"])

    names = sorted(entries, key=lambda name: -artifact.array(name).nbytes)
    results = ordered_map(intact, names, min(8, os.cpu_count() or 1))
    if damaged := [name for name, whole in zip(names, results, strict=True) if not whole]:
        raise BatchmillError(f"{path} is damaged in {', '.join(damaged)}; delete it and build it again")
    return artifact
