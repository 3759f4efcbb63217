"""NAS-Bench-101 beside plain Python, on synthetic files: conversion, queries, predictor builds, export and loaders.

The large file has the size of the real one. Its cells repeat under made-up hashes, and all metrics are made up.
"""

import base64
import hashlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import h5py
import numpy as np
from measure import cpu_seconds, header, row, use_one_thread
from torch.utils.data import DataLoader, Dataset

import batchmill
from batchmill.exports.formats import export
from batchmill.nasbench101.cell import pruned
from batchmill.nasbench101.columns import PUBLISHED_CELLS
from batchmill.nasbench101.synthetic import made_up, write_records
from batchmill.workflow.project import Project

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
import nasbench_files as plain  # noqa: E402

PEER_RECORDS, PEER_ITEMS = 300_000, 20_000  # the peers' rates are taken on this many, as they take minutes for all
JOB = """import runpy, sys
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""
FIRST_QUERY = """import sys, time
from batchmill import NasBench101
start = time.perf_counter()
NasBench101(sys.argv[1]).query(sys.argv[2])
print(time.perf_counter() - start)"""


def generate(path: Path, count: int) -> Path:
    """Seven vertices a cell, as nearly all real ones have. The first cells have their true hashes."""
    true = {hash: pruned(*cell) for hash, cell in plain.random_cells(8000).items() if len(cell[1]) == 7}
    copies = zip(range(count), cycle(true.values()))
    cells = true | {hashlib.md5(b"%d" % number).hexdigest(): cell for number, cell in copies}
    write_records(made_up(dict(islice(cells.items(), count)), 0), path)
    return path


def job(script: str, spec: dict, source: Path, output: Path) -> tuple[float, float, int]:
    """A whole job as its rule runs it, imports included: the best wall and CPU seconds of three, and peak MB."""
    command = [sys.executable, "-P", "-c", JOB, ROOT / "workflow_scripts" / f"{script}.py", "--name", "benchmark"]
    command += ["--spec", json.dumps(spec), "--input", source, "--output", output, "--threads", "2"]
    runs = []
    for _ in range(3):
        start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run([*command, "--log", output.with_suffix(".log")], capture_output=True, check=True)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        runs.append((time.perf_counter() - start, cpu, int(done.stdout) // 1000))
    return tuple(map(min, zip(*runs, strict=True)))


def decoded(path: Path, records: int):
    """Only JSON, base64 and protobuf: no checksum is tested and nothing is kept."""
    with path.open("rb") as file:
        for _ in range(records):
            *items, metrics = json.loads(file.read(int.from_bytes(file.read(12)[:8], "little") + 4)[:-4])
            yield *items, plain.Metrics.FromString(base64.b64decode(metrics))


def peer_load(path: Path, records: int) -> None:
    """The steps that the official API takes for each record, but for TensorFlow's reader and its CRCs."""
    cells, runs = {}, defaultdict(list)
    for hash, epochs, digits, names, message in decoded(path, records):
        names = names.split(",")
        matrix = np.array([*map(int, digits)], np.int8).reshape(len(names), -1)
        cells.setdefault(hash, (matrix, names, message.trainable_parameters))
        moments = message.evaluation_data[1:]
        runs[hash, epochs].append([{name: getattr(moment, name) for name in plain.METRICS} for moment in moments])


def sha256(path: Path) -> None:
    with path.open("rb") as file:
        hashlib.file_digest(file, "sha256")


class PerItem(Dataset):
    """The usual way: all arrays in memory, and each item put together when it is asked for."""

    def __init__(self, hdf5: Path) -> None:
        with h5py.File(hdf5) as file:
            self.arrays = {name: array[()] for name, array in file.items()}
        self.rows = {hash.decode(): number for number, hash in enumerate(self.arrays["hash"])}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> dict:
        vertices, codes = self.arrays["num_vertices"][index], self.arrays["operations"][index]
        mask = np.float32([vertex < vertices for vertex in range(7)])
        one_hot = np.float32([[code == kind for kind in range(-2, 3)] for code in codes]) * mask[:, None]
        item = {"num_vertices": vertices, "adjacency": self.arrays["adjacency"][index]}
        for key, repeats in zip(("val_acc", "test_acc"), self.arrays["metrics"][index, -1, :, -1, 2:].T, strict=True):
            item[key] = (next((value for value in repeats if value >= 0.2), np.float32(0.908192)) - 0.908192) / 0.023961
        return item | {"operations": one_hot, "mask": mask}

    def query(self, matrix: np.ndarray, names: list[str]) -> list[float]:
        """Without pruning or checks."""
        return self.arrays["metrics"][self.rows[plain.plain_hash(matrix, names)], -1, 0, -1].tolist()


def conversion(raw: Path, table: Path, count: int) -> None:
    wall, cpu, peak = job("nasbench101", {"path": str(raw)}, raw, table)
    sample = min(PEER_RECORDS, 12 * count)
    official, bare = (
        cpu_seconds(work, 1) * 12 * count / sample
        for work in (partial(peer_load, raw, sample), lambda: sum(1 for _ in decoded(raw, sample)))
    )
    ratios = [f"{peer:.1f} s: {peer / wall:.1f}x / {peer / cpu:.1f}x" for peer in (official, bare)]
    limit = cpu_seconds(partial(sha256, raw), 1)
    size = f"{12 * count:,} records, {raw.stat().st_size / 1e6:,.0f} MB"
    row([size, f"{wall:.2f} / {cpu:.2f}", f"{peak:,}", *ratios, f"{limit:.2f}"])


def other_jobs(table: Path) -> None:
    """Beside copying the output with a checksum, which a job cannot do without."""
    published = Project(ROOT, {}).datasets["nb101-published"].model_dump(by_alias=True)
    drawn = {"from": "table", "parts": {"train": {"size": 172}, "test": {}}}
    for what, script, spec, source, output in (
        ("`nasbench101` from HDF5", "nasbench101", {"path": "hdf5"}, table.with_name("nasbench.hdf5"), "again.h5"),
        ("`predictor`, train and test", "predictor", drawn, table, "drawn.h5"),
        ("`predictor`, published", "predictor", published, table, "published.h5"),
    ):
        wall, cpu, peak = job(script, spec, source, output := table.with_name(output))
        limit = cpu_seconds(partial(copy, output), 1) + cpu_seconds(partial(sha256, output), 1)
        size = f"{len(batchmill.NasBench101(table)):,} cells, {output.stat().st_size / 1e6:,.0f} MB"
        row([what, size, f"{wall:.2f} / {cpu:.2f}", f"{peak:,}", f"{limit:.2f}"])


def copy(path: Path) -> None:
    with path.open("rb") as source, path.with_name("copy").open("wb") as target:
        target.writelines(iter(partial(source.read, 1 << 20), b""))


def calls(path: Path) -> None:
    table, hdf5 = batchmill.NasBench101(path), path.with_name("nasbench.hdf5")
    exporting = cpu_seconds(partial(export, path, path.parent, overwrite=True), 2)
    peer, cells, hashes = PerItem(hdf5), [table.cell(number) for number in range(500)], table.hashes()[-500:]
    first = float(subprocess.check_output([sys.executable, "-c", FIRST_QUERY, path, hashes[0]]))
    by_cell, plainly = (cpu_seconds(lambda of=of: [of.query(*cell) for cell in cells]) / 500 for of in (table, peer))
    for what, ours, how, theirs in (
        ("open and first query", first, "loading `nasbench.hdf5`", cpu_seconds(partial(PerItem, hdf5), 2)),
        ("`query` by cell", by_cell, "the hash's definition, without pruning or checks", plainly),
        ("`export`", exporting, "copying the file", cpu_seconds(partial(copy, hdf5), 2)),
    ):
        row([what, f"{len(table):,}", f"{ours * 1e3:.3f}", how, f"{theirs * 1e3:.3f}", f"{theirs / ours:.1f}x"])
    by_hash = cpu_seconds(lambda: [table.query(hash) for hash in hashes]) / 500
    row(["`query` by hash", f"{len(table):,}", f"{by_hash * 1e3:.3f}", "", "", ""])


def rate(batches: DataLoader, items: int) -> float:
    """Items per CPU second, over an epoch or its first `items`."""
    count = min(len(batches), -(-items // batches.batch_size))
    seconds = cpu_seconds(lambda: sum(1 for _ in islice(batches, count)), 2)
    return min(count * batches.batch_size, len(batches.dataset)) / seconds


def loaders(table: Path) -> None:
    path, peer = table.with_name("published.h5"), PerItem(table.with_name("nasbench.hdf5"))
    for size in (1, 10, 1000):
        ours = rate(batchmill.loader(path, "all", size, shuffle=True), 50_000 * size)
        stock = rate(DataLoader(batchmill.dataset(path, "all"), size, shuffle=True), 20_000 * size)
        theirs = rate(DataLoader(peer, size, shuffle=True), PEER_ITEMS)
        rates = [f"{value:,.0f} ({value / theirs:.1f}x)" for value in (ours, stock)]
        row([f"{len(peer):,}", f"{size:,}", *rates, f"{theirs:,.0f}"])


def main(work: Path) -> None:
    tables = {count: work / str(count) / "table.h5" for count in (2532, PUBLISHED_CELLS)}
    header(
        *("TFRecord", "Job, wall / CPU s", "Peak MB", "A loop like the official API's: speed over it, wall / CPU"),
        *("Only JSON, base64 and protobuf", "The file's SHA-256 alone, s"),
    )
    for count, table in tables.items():
        conversion(raw := generate(table.with_name("raw.tfrecord"), count), table, count)
        raw.unlink()
    for measure, columns in (
        (calls, ("Call", "Cells", "ms", "Peer", "ms", "Speed over peer")),
        (other_jobs, ("Job", "Output", "Wall / CPU s", "Peak MB", "Copying and hashing the output, CPU s")),
        (loaders, ("Cells", "Batch", "`loader`, items/s", "Stock DataLoader", "Per-item Dataset")),
    ):
        header(*columns)
        for table in tables.values():
            measure(table)


if __name__ == "__main__":
    use_one_thread()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
