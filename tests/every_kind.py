"""A tiny data set of each kind, named after it, from synthetic raw files."""

import numpy as np
from graph_samples import TINY, state, write
from nasbench_files import random_cells, records_of, table_of, write_tfrecord
from samples import cifar_files, idx_files, image_bytes, isolet_files, pixels, ucihar_files, under, write_files

DATASETS = {
    **{kind: {"path": f"raw/{kind}"} for kind in ("idx", "cifar", "isolet", "ucihar", "images", "branching")},
    "table": {"path": "raw/table.csv", "label": "class", "group": "site"},
    "arrays": {"path": {"x_train": "raw/x.npy", "y_train": "raw/y.npy"}},
    "torchvision": {"name": "KMNIST", "path": "raw/torchvision"},
    "split": {"from": "table", "parts": {"train": {}, "test": {"fraction": 0.3}}},
    "quantize": {"from": "split", "bits": 4},
    "hdc": {"from": "quantize", "encoder": "rff-gvsa", "dim": 21},
    "nasbench101": {"path": "raw/cells.tfrecord"},
    "predictor": {"from": "nasbench101", "parts": {"train": {"size": 4}, "test": {}}},
    "milp": {**TINY, "parts": {"train": {"size": 2}, "test": {"size": 1}}},
}
CONFIG = {"build": list(DATASETS), "datasets": {kind: {"kind": kind, **entry} for kind, entry in DATASETS.items()}}


def write_raw_files(work):
    rows = "".join(f"{n / 7},{n * n % 11},Ä{n % 2},site {n // 3}\n" for n in range(24))
    files = {
        **under("idx", idx_files()[0]),
        **under("cifar", cifar_files()[0]),
        **under("isolet", isolet_files()[0]),
        **under("ucihar", ucihar_files()[0]),
        **under("torchvision/KMNIST/raw", idx_files()[0]),
        **{f"images/{'aBé'[n % 3]}/{n}.png": image_bytes(x) for n, x in enumerate(pixels(6, 3, 4))},
        "table.csv": f"a,b,class,site\n{rows}".encode(),
    }
    raw = write_files(work / "raw", files)
    np.save(raw / "x.npy", pixels(4, 2, 5, 3))
    np.save(raw / "y.npy", [0, 1, 1, 0])
    write_tfrecord(raw / "cells.tfrecord", records_of(table_of(random_cells(6))))
    for seed in range(3):
        write(raw / f"branching/train/sample_{seed}.pkl", state(seed))
    return work
