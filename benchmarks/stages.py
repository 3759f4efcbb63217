"""Each source, `split` and `quantize` beside the usual way to do its job, in CPU seconds within one process.

Both sides start from the raw files and end with a file that training can load. Imports are not counted.
The floor is what every artifact costs and no peer pays: SHA-256 of the raw files and the rows, a write and an fsync.
"""

import gzip
import hashlib
import io
import logging
import os
import pickle
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import ncompress
import numpy as np
from measure import cpu_seconds, header, real_data, row, use_one_thread
from own_data import measured
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler
from torchvision.datasets import MNIST
from torchvision.datasets.utils import calculate_md5, extract_archive

from batchmill.config.catalogue import KINDS
from batchmill.quantize.build import build_quantize
from batchmill.sources.build import build_source
from batchmill.sources.layouts import CIFAR_TRAIN, LAYOUTS
from batchmill.split.build import build_split
from batchmill.store.reader import Artifact
from batchmill.store.writer import Stream, create
from batchmill.unpickling import unpickle

SCRIPTS = Path(__file__).absolute().parents[1] / "workflow_scripts"


def full_size_cifar(cut: Path, output: Path) -> Path:
    """Synthetic: an archive of 60,000 images, made by repeating the batches of a smaller one."""
    with tarfile.open(cut) as small, tarfile.open(output, "w:gz", compresslevel=6) as large:
        for entry in small:
            data = small.extractfile(entry).read()
            if not entry.name.endswith(".meta"):
                batch = unpickle(data, entry.name)
                rows = np.arange(10000) % len(batch["labels"])
                content = {"data": np.asarray(batch["data"])[rows], "labels": np.array(batch["labels"])[rows].tolist()}
                data = pickle.dumps(content)
            entry.size = len(data)
            large.addfile(entry, io.BytesIO(data))
    return output


def peer_idx(path: Path, work: Path) -> None:
    (work / "MNIST/raw").mkdir(parents=True, exist_ok=True)
    for file in path.glob("*.gz"):
        calculate_md5(file)
        with gzip.open(file) as packed, (work / "MNIST/raw" / file.stem).open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    for train in (True, False):
        MNIST(work, train)


def peer_cifar(path: Path, work: Path) -> None:
    calculate_md5(path)
    extract_archive(path, work)
    for name in (*CIFAR_TRAIN, "test_batch"):
        calculate_md5(work / "cifar-10-batches-py" / name)


def peer_isolet(path: Path, work: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        texts = [ncompress.decompress(archive.read(name)) for name in archive.namelist() if name.endswith(".Z")]
    np.savez(work / "peer", *(np.loadtxt(io.BytesIO(text), np.float32, delimiter=",") for text in texts))


def peer_ucihar(path: Path, work: Path) -> None:
    with zipfile.ZipFile(path) as outer, zipfile.ZipFile(io.BytesIO(outer.read("UCI HAR Dataset.zip"))) as inner:
        names = [f"UCI HAR Dataset/{part}/{what}_{part}.txt" for part in ("train", "test") for what in "Xy"]
        np.savez(work / "peer", *(np.loadtxt(io.BytesIO(inner.read(name)), np.float32) for name in names))


def peer_split(parent: Path, work: Path) -> None:
    x, y = (Artifact(parent).array(f"train/{name}") for name in "xy")
    np.savez(work / "peer", *train_test_split(x, y, test_size=0.1, stratify=y, random_state=0))


def peer_quantize(parent: Path, work: Path) -> None:
    train, test = (Artifact(parent).array(f"{part}/x") for part in ("train", "test"))
    train, test = train.reshape(len(train), -1), test.reshape(len(test), -1)
    scaler = MinMaxScaler((0, 254), clip=True).fit(train)
    np.savez(work / "peer", *(np.rint(scaler.transform(x)).astype(np.uint8) for x in (train, test)))


def floor(raw: list[Path], artifact: bytes, work: Path) -> None:
    for file in raw:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, "sha256")
    hashlib.sha256(artifact)
    with (work / "floor").open("wb") as stream:
        stream.write(artifact)
        os.fsync(stream.fileno())


def compare(what: str, kind: str, spec: dict, path: Path, work: Path, peer: str, theirs: Callable) -> Path:
    """Time a kind, then run its job in a fresh process for the peak memory. Gives the artifact."""
    output, checked = work / f"{kind}.h5", KINDS[kind].check(spec)
    if kind in LAYOUTS:
        inputs = raw = LAYOUTS[kind].files_at(path)
        ours = partial(build_source, checked, import_module(f"batchmill.sources.{kind}").parse, raw, output)
    else:
        inputs, raw = [path], []
        ours = partial({"split": build_split, "quantize": build_quantize}[kind], checked, path, output)
    seconds, other = cpu_seconds(ours, 3), cpu_seconds(partial(theirs, path, work), 3)
    least = cpu_seconds(partial(floor, raw, output.read_bytes(), work), 3)
    setup = (
        f"import runpy; from batchmill.workflow.job import Job; main = runpy.run_path('{SCRIPTS / kind}.py')['main']"
    )
    _, _, peak = measured((setup, f"main(Job('', {spec!r}, [*map(Path, {[*map(str, inputs)]!r})], out, 1))"), output)
    figures = [f"{seconds:.2f}", f"{peak:.0f}", peer, f"{other:.2f}", f"{other / seconds:.1f}x"]
    row([f"`{kind}`, {what}", *figures, f"{seconds / least:.1f}x"])
    return output


def synthetic_features(path: Path, rows: int, columns: int) -> Path:
    random = np.random.default_rng(0)
    with create(
        path, {"kind": "table", "parameters": {}, "content": "features", "classes": list("abcdef")}
    ) as artifact:
        for part, count in (("train", rows), ("test", rows // 4)):
            x = random.standard_normal((count, columns), np.float32)
            artifact.add_part(part, Stream(x.shape, x.dtype, [x]), {"y": random.integers(6, size=count)})
    return path


def main(data: Path, work: Path) -> None:
    large = full_size_cifar(data / "cifar-10-python-cut.tar.gz", work / "cifar.tar.gz")
    header("Job", "CPU s", "Peak MB", "Peer", "CPU s", "Speed over peer", "Time over floor")
    built = {
        kind: compare(what, kind, {"path": str(path)}, path, work, peer, theirs)
        for kind, what, path, peer, theirs in (
            ("idx", "MNIST", data / "mnist", "torchvision", peer_idx),
            ("cifar", "60,000 images (synthetic repeats)", large, "torchvision", peer_cifar),
            ("isolet", "3,119 rows", data / "isolet-cut.zip", "`numpy.loadtxt`", peer_isolet),
            ("ucihar", "all rows", data / "ucihar.zip", "`numpy.loadtxt`", peer_ucihar),
        )
    }
    split = {"from": "parent", "parts": {"train": {}, "val": {"fraction": 0.1}}}
    for what, parent in (
        ("MNIST", built["idx"]),
        ("UCI-HAR", built["ucihar"]),
        ("100,000 x 617 (synthetic)", synthetic_features(work / "wide.h5", 80_000, 617)),
        ("2,500,000 x 8 (synthetic)", synthetic_features(work / "long.h5", 2_000_000, 8)),
    ):
        compare(what, "split", split, parent, work, "scikit-learn", peer_split)
        compare(what, "quantize", {"from": "parent"}, parent, work, "scikit-learn", peer_quantize)


if __name__ == "__main__":
    use_one_thread()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        main(real_data(), Path(scratch))
