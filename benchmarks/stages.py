"""Each source, `split` and `quantize` beside the usual way to do its job, in CPU seconds within one process.

Both sides start from the raw files and end with a file that training can load. Imports are not counted.
"""

import argparse
import gzip
import io
import pickle
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ncompress
import numpy as np
from measure import cpu_seconds, header, row, use_one_thread
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler
from torchvision.datasets import MNIST
from torchvision.datasets.utils import calculate_md5, extract_archive

from batchmill.config.catalogue import KINDS
from batchmill.quantize.build import build_quantize
from batchmill.sources import cifar, idx, isolet, ucihar
from batchmill.sources.build import build_source
from batchmill.sources.layouts import CIFAR_TRAIN, LAYOUTS
from batchmill.split.build import build_split
from batchmill.store.reader import Artifact
from batchmill.unpickling import unpickle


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


def compare(job: str, peer: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    seconds, other = cpu_seconds(ours, 3), cpu_seconds(theirs, 3)
    row([job, f"{seconds:.2f}", peer, f"{other:.2f}", f"{other / seconds:.1f}x"])


def source(work: Path, kind: str, parse: Callable, path: Path) -> None:
    build_source(KINDS[kind].check({"path": str(path)}), parse, LAYOUTS[kind].files_at(path), work / f"{kind}.h5")


def main(data: Path, work: Path) -> None:
    large = full_size_cifar(data / "cifar-10-python-cut.tar.gz", work / "cifar.tar.gz")
    header("Job", "CPU s", "Peer", "CPU s", "Speed over peer")
    for kind, module, what, path, peer, theirs in (
        ("idx", idx, "MNIST", data / "mnist", "torchvision", peer_idx),
        ("cifar", cifar, "60,000 images (synthetic repeats)", large, "torchvision", peer_cifar),
        ("isolet", isolet, "3,119 rows", data / "isolet-cut.zip", "`numpy.loadtxt`", peer_isolet),
        ("ucihar", ucihar, "all rows", data / "ucihar.zip", "`numpy.loadtxt`", peer_ucihar),
    ):
        compare(f"`{kind}`, {what}", peer, partial(source, work, kind, module.parse, path), partial(theirs, path, work))
    split = KINDS["split"].check({"from": "parent", "parts": {"train": {}, "val": {"fraction": 0.1}}})
    quantize = KINDS["quantize"].check({"from": "parent"})
    for job, build, spec, parent, theirs in (
        ("`split`, MNIST", build_split, split, work / "idx.h5", peer_split),
        ("`quantize`, MNIST", build_quantize, quantize, work / "idx.h5", peer_quantize),
        ("`quantize`, UCI-HAR", build_quantize, quantize, work / "ucihar.h5", peer_quantize),
    ):
        compare(job, "scikit-learn", partial(build, spec, parent, work / "out.h5"), partial(theirs, parent, work))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data that docs/development.md describes")
    use_one_thread()
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().data, Path(scratch))
