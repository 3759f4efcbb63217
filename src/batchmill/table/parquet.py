"""Parquet files, read in batches of rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from batchmill.config.own_data import Table
from batchmill.errors import BatchmillError
from batchmill.sources.archives import naming
from batchmill.sources.classes import Texts, text_of
from batchmill.sources.gathering import File
from batchmill.table.cells import Block, read_cells
from batchmill.table.columns import Columns
from batchmill.table.numbers import Numbers

BATCH_CELLS = 1 << 19
MIN_BATCH_ROWS = 1 << 10


@contextmanager
def opened(
    spec: Table, file: File, order: Sequence[str] | None, threads: int
) -> Iterator[tuple[Columns, Iterator[Block]]]:
    with naming(file.name):
        parquet = ParquetFile(file.path, buffer_size=1 << 16, pre_buffer=False)
    with parquet:
        names = [name for name in parquet.schema_arrow.names if not _is_index(name)]
        columns = Columns(spec, file.name, names, order)
        batches = parquet.iter_batches(max(MIN_BATCH_ROWS, BATCH_CELLS // len(names)), use_threads=threads > 1)
        yield columns, _blocks(batches, columns, Numbers(spec.decimal, usual="."))


def _blocks(batches: Iterator[Any], columns: Columns, numbers: Numbers) -> Iterator[Block]:
    row = 1
    while True:
        with naming(columns.file):
            batch = next(batches, None)
        if batch is None:
            break
        arrays = [a for name, a in zip(batch.schema.names, batch.columns, strict=True) if not _is_index(name)]
        yield _plain(arrays, columns) or read_cells(enumerate(_rows(arrays), row), columns, numbers)
        row += len(batch)
    numbers.finish()


def _plain(arrays: list[Any], columns: Columns) -> Block | None:
    """Whole columns at once, if all are numbers and none lacks a value."""
    features, texts = [arrays[at] for at in columns.features], [arrays[at] for at in columns.texts]
    if columns.unnamed or any(array.null_count for array in features + texts):
        return None
    if not all(pa.types.is_integer(array.type) or pa.types.is_floating(array.type) for array in features):
        return None
    if any(pa.types.is_nested(array.type) for array in texts):
        raise BatchmillError(f"{columns.file}: a label or group must be one value, and is a list or a record")
    with np.errstate(over="ignore"):
        x = np.stack([np.from_dlpack(array) for array in features], dtype=np.float32)
    coded = [(a.dictionary_decode() if pa.types.is_dictionary(a.type) else a).dictionary_encode() for a in texts]
    values = [array.dictionary.to_pylist() for array in coded]
    if not np.isfinite(x).all() or any(value != value or not text_of(value) for own in values for value in own):
        return None
    named = [
        Texts([*map(text_of, own)], np.from_dlpack(a.indices).astype(np.int64))
        for own, a in zip(values, coded, strict=True)
    ]
    return Block(x.T, named)


def _rows(arrays: list[Any]) -> Iterator[tuple[Any, ...]]:
    return zip(*(array.to_pylist() for array in arrays), strict=True)


def _is_index(name: str) -> bool:
    """pandas saves an index that has no name under such a name."""
    return name.startswith("__index_level_")
