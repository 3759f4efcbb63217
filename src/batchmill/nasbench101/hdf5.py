"""Read a `nasbench.hdf5`, as the converter of neuralpredictor.pytorch or `batchmill export` wrote it."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.nasbench101.columns import BUDGETS, COLUMNS, Cells

BUDGETS_ATTRIBUTE, SYNTHETIC_ATTRIBUTE = "epochs", "synthetic"  # only an export has them


def read_hdf5(path: Path) -> Cells:
    try:
        with h5py.File(path, "r", locking=False) as file:
            if missing := [name for name in COLUMNS if not isinstance(file.get(name), h5py.Dataset)]:
                raise ValueError(f"it lacks {', '.join(missing)}")
            budgets = _budgets(file)
            columns = [_column(file, name, len(budgets)) for name in COLUMNS]
            cells = Cells.of(budgets, *columns, synthetic=SYNTHETIC_ATTRIBUTE in file.attrs)
    except (KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise BatchmillError(f"{path} is cut short, damaged or not a nasbench.hdf5: {error}") from None
    if fault := cells.first_fault():
        raise BatchmillError(f"{path}: row {fault[0]}: {fault[1]}")
    if not (finite := np.isfinite(cells.columns["metrics"])).all():
        raise BatchmillError(f"{path}: row {np.argwhere(~finite)[0, 0]}: one of its metrics is not a finite number")
    return cells


def _budgets(file: h5py.File) -> list[int]:
    """The original file does not name its budgets. With one alone, it came from the 108-epoch TFRecord."""
    usual = BUDGETS[-1:] if file["metrics"].shape[1:2] == (1,) else BUDGETS
    budgets = [int(epochs) for epochs in file.attrs.get(BUDGETS_ATTRIBUTE, usual)]
    if budgets != [epochs for epochs in BUDGETS if epochs in budgets]:
        raise ValueError(f"its budgets are {budgets}")
    return budgets


def _column(file: h5py.File, name: str, budgets: int) -> NDArray[Any]:
    dtype, row_shape = COLUMNS[name]
    shape = (len(file["hash"]), *(budgets if size < 0 else size for size in row_shape))
    if file[name].shape != shape or not shape[0]:
        raise ValueError(f"{name} has the shape {file[name].shape}" + (f", not {shape}" if shape[0] else ""))
    if not file[name].id.get_storage_size():
        raise ValueError(f"{name} was never written")
    stored: NDArray[Any] = file[name][()]
    column = stored.astype(dtype, copy=False)
    if column is not stored and name != "metrics" and not np.array_equal(column, stored):
        raise ValueError(f"{name} holds values that do not fit {dtype}")
    return column
