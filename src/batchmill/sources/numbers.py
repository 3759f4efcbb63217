"""Tables of numbers and lists of labels, with errors that name the place."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.sources.unpack import RawFile


def text_lines(file: RawFile) -> list[str]:
    try:
        return list(io.TextIOWrapper(io.BytesIO(file.data), encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise BatchmillError(f"{file.name} is not UTF-8 text ({error.reason}); save it as UTF-8") from None


def read_table(file: RawFile, columns: int, delimiter: str | None = None) -> NDArray[np.float32]:
    """A text file with `columns` numbers on each line that is not blank."""
    lines = {number: line for number, line in enumerate(text_lines(file), 1) if not line.isspace()}
    if not lines:
        raise BatchmillError(f"{file.name} is empty")
    try:
        table = np.loadtxt(lines.values(), np.float32, comments=None, delimiter=delimiter, ndmin=2)
        if table.shape[1] == columns:
            return table
        problem = f"has {table.shape[1]} columns"
    except ValueError as error:
        problem = str(error)
    for number, line in lines.items():
        cells = line.split(delimiter)
        if len(cells) != columns:
            raise BatchmillError(f"{file.name}, line {number}: expected {columns} values, found {len(cells)}")
        for column, cell in enumerate(cells, 1):
            try:
                float(cell)
            except ValueError:
                raise BatchmillError(
                    f"{file.name}, line {number}, column {column}: {cell.strip()[:40]!r} is not a number"
                ) from None
    raise BatchmillError(f"{file.name}: {problem}")


def checked_labels(values: Any, name: str, *, rows: int, first: int, last: int) -> NDArray[np.int64]:
    """One whole number from `first` to `last` for each row."""
    labels = numeric(values, name).reshape(-1)
    if len(labels) != rows:
        raise BatchmillError(f"{name} has {len(labels):,} labels for {rows:,} rows")
    wrong = np.flatnonzero((labels < first) | (labels > last) | (labels != np.floor(labels)))
    if len(wrong):
        raise BatchmillError(
            f"{name}, row {wrong[0] + 1} (counting from 1): "
            f"the label {labels[wrong[0]]:g} is not a whole number from {first} to {last}"
        )
    return labels.astype(np.int64)


def numeric(values: Any, name: str) -> NDArray[Any]:
    """Unpickled lists or arrays, as an array of numbers."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise BatchmillError(f"{name} holds rows of different lengths") from None
    if array.dtype.kind not in "iuf":
        raise BatchmillError(f"{name} holds other values where numbers should be")
    return array
