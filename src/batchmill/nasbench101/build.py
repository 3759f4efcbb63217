"""Turn a NAS-Bench-101 file into an artifact."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from batchmill.config.nasbench101 import Nasbench101
from batchmill.errors import BatchmillError
from batchmill.nasbench101.columns import BUDGETS, HASH_ORDER, PART, PUBLISHED_CELLS, REPEATS
from batchmill.nasbench101.hdf5 import read_hdf5
from batchmill.nasbench101.records import read_records
from batchmill.sources.writing import checksums
from batchmill.store.writer import create

log = logging.getLogger("batchmill")


def build_nasbench101(spec: Nasbench101, paths: Sequence[Path], output: Path, threads: int = 1) -> None:
    (path,) = paths
    if path.is_dir():
        raise BatchmillError(f"path: {path} is a folder; give the .tfrecord or .hdf5 file itself")
    with ThreadPoolExecutor(1) as beside:  # the checksum takes as long as all the rest
        files = beside.submit(checksums, spec, paths)
        cells = read_hdf5(path) if h5py.is_hdf5(path) else read_records(path, max(1, threads - 1))
    order = _hash_order(path, cells.columns["hash"])
    if spec.cells not in (None, len(order)):
        raise BatchmillError(f"cells: {path} holds {len(order):,} cells, not {spec.cells:,}")
    published = len(order) == PUBLISHED_CELLS and cells.budgets in ([*BUDGETS], [BUDGETS[-1]])
    if not (published or spec.synthetic or spec.cells):
        log.warning(
            f"{path} is not the whole benchmark of {PUBLISHED_CELLS:,} cells: "
            f"it holds {len(order):,} at {', '.join(map(str, cells.budgets))} epochs"
        )
    synthetic = cells.synthetic or spec.synthetic is not None
    manifest = {
        "kind": spec.kind,
        "parameters": spec.parameters(),
        "files": files.result(),
        "credit": spec.credit or ("Synthetic, made-up metrics" if synthetic else None),
        "content": spec.CONTENT,
        "synthetic": synthetic,
        "budgets": cells.budgets,
        "counts": {"training_runs": len(order) * len(cells.budgets) * REPEATS},
    }
    with create(output, manifest) as artifact:
        artifact.describe(PART, len(order))
        for name, column in cells.columns.items():
            artifact.add(f"{PART}/{name}", column)
        artifact.add(HASH_ORDER, order)


def _hash_order(path: Path, hashes: NDArray[np.bytes_]) -> NDArray[np.int64]:
    """Sorting the first eight digits as numbers leaves the slow sort of the texts almost nothing to do."""
    order = np.argsort(hashes.view(">u8")[::4].astype(np.uint64))
    order = order[np.argsort(hashes[order], kind="stable")]
    ascending = hashes[order]
    if len(twice := np.flatnonzero(ascending[1:] == ascending[:-1])):
        first, second = sorted(order[twice[0] :][:2])
        raise BatchmillError(f"{path}: rows {first} and {second} have the same hash, {hashes[first].decode()}")
    return order
