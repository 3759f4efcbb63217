"""A table as the two files that neuralpredictor.pytorch loads."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from batchmill.nasbench101.hdf5 import BUDGETS_ATTRIBUTE, SYNTHETIC_ATTRIBUTE
from batchmill.nasbench101.published import published_splits
from batchmill.nasbench101.table import NasBench101
from batchmill.store.reader import Artifact


def write(artifact: Artifact, folder: Path) -> None:
    table = NasBench101(artifact)
    splits: dict[str, Any] = published_splits(table)
    del splits["all"]  # that code does not look it up
    np.savez(folder / "train.npz", **splits)
    with h5py.File(folder / "nasbench.hdf5", "w", locking=False) as file:
        file.attrs[BUDGETS_ATTRIBUTE] = table.budgets
        if artifact.manifest["synthetic"]:
            file.attrs[SYNTHETIC_ATTRIBUTE] = True
        for name, column in table.columns.items():
            file.create_dataset(name, data=column, track_times=False)
