"""Every kind through `batchmill run`, in wall seconds on two cores, on synthetic data unless it is called real.

The limit is a Snakemake workflow whose one job hashes the same input, and hashes, writes and syncs the same output.
"""

import gzip
import shutil
import tempfile
from pathlib import Path

import branching
import nasbench101
import numpy as np
import own_data
import stages
import synthetic
from measure import header, real_data, row
from projects import COLUMNS, Project, compare
from pyarrow import csv


def built_in_sources(project: Project, data: Path) -> None:
    cifar = stages.full_size_cifar(data / "cifar-10-python-cut.tar.gz", project.folder / "cifar.tar.gz")
    (unpacked := project.folder / "torchvision/MNIST/raw").mkdir(parents=True)
    for file in (data / "mnist").glob("*.gz"):
        (unpacked / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    for kind, what, path, more in (
        ("idx", "real MNIST", data / "mnist", {}),
        ("cifar", "60,000 images", cifar, {}),
        ("isolet", "3,119 real rows", data / "isolet-cut.zip", {}),
        ("ucihar", "real UCI-HAR", data / "ucihar.zip", {}),
        ("torchvision", "real MNIST", unpacked.parents[1], {"name": "MNIST"}),
    ):
        project.time_kind(what, kind, {"kind": kind, "path": str(path), **more})
    project.datasets["mnist"] = {"path": str(data / "mnist")}
    ours = project.run("--forceall", build="mnist-rff-gvsa")
    limit = project.passing_through(project.artifact("mnist-rff-gvsa"), data / "mnist")
    compare("Real MNIST from raw files to `rff-gvsa`, two jobs", ours, limit)


def own_rows(project: Project, scale: int) -> None:
    table, arrays, folder = (project.folder / name for name in ("table.csv", "arrays.npz", f"images{scale}"))
    csv.write_csv(own_data.table(6_000 * scale, 617), table)
    random = np.random.default_rng(0)
    x = random.integers(256, size=(10_000 * scale, 3, 32, 32), dtype=np.uint8)
    np.savez(arrays, x_train=x, y_train=random.integers(10, size=len(x)))
    synthetic.image_folder(folder, 2_000 * scale, (96, 96), ".jpg")
    wide, many = f"{6_000 * scale:,} x 617", f"{len(x):,} x 3,072"
    for what, name, entry in (
        (wide, "table", {"kind": "table", "path": str(table), "label": "label"}),
        (f"{2_000 * scale:,} JPEG of 96 x 96", "images", {"kind": "images", "path": str(folder)}),
        (many, "arrays", {"kind": "arrays", "path": str(arrays)}),
        (wide, "split", {"kind": "split", "from": "table", "parts": {"train": {}, "test": {"fraction": 0.2}}}),
        (wide, "levels", {"kind": "quantize", "from": "split"}),
        (f"{wide}, dim 1,000, order 3, gamma 3", "a", hdc("levels", dim=1000, order=3, gamma=3)),
        (f"{wide}, dim 32,768, order 16, gamma 1", "b", hdc("levels", dim=32768, order=16, gamma=1)),
        (f"{many}, `linear-hdc`", "c", hdc("arrays", encoder="linear-hdc")),
    ):
        project.time_kind(what, name, entry)


def hdc(parent: str, **settings: object) -> dict[str, object]:
    return {"kind": "hdc", "from": parent, "encoder": "rff-gvsa", **settings}


def cells(project: Project, count: int) -> None:
    raw = nasbench101.generate(project.folder / "cells.tfrecord", count)
    project.time_kind(f"{count:,} cells", "cells", {"kind": "nasbench101", "path": str(raw)})
    parts = {"train": {"size": 172}, "test": {}}
    project.time_kind(f"{count:,} cells", "predictor", {"kind": "predictor", "from": "cells", "parts": parts})


def graphs(project: Project) -> None:
    problem = {"family": "cauctions", "items": 60, "bids": 300}
    project.datasets["milp"] = {"kind": "milp", "problem": problem, "shard_size": 50, "parts": {"train": {"size": 100}}}
    solving = project.run(build="milp", repeats=1)
    row(["`milp`, 100 samples of 300 bids, with the solver", f"{solving[0]:.2f}", f"{solving[1]:,.0f}", "", ""])
    samples = branching.samples_of(project.artifact("milp"))
    for copies in (1, 100):
        files = branching.write_pickles(samples, folder := project.folder / f"samples{copies}")
        for number in range(len(files), copies * len(files)):
            shutil.copy(files[number % len(files)], folder / f"sample_{number}.pkl")
        project.time_kind(f"{copies * len(files):,} samples", "graphs", {"kind": "branching", "path": str(folder)})


if __name__ == "__main__":
    header("Run", *COLUMNS)
    with tempfile.TemporaryDirectory() as scratch:
        built_in_sources(Project(Path(scratch, "sources")), real_data())
        for size in (1, 10):
            own_rows(Project(Path(scratch, f"rows{size}")), size)
        for size in (20_000, 423_624):
            cells(Project(Path(scratch, f"cells{size}")), size)
        graphs(Project(Path(scratch, "graphs")))
