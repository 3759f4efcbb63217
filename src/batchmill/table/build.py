"""Read each part's table into a spool, and write them with one numbering of the classes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from batchmill.config.fields import choices
from batchmill.config.own_data import Table
from batchmill.config.part_names import WHOLE, in_usual_order, part_in
from batchmill.duplicates import Part
from batchmill.errors import BatchmillError
from batchmill.sources.classes import Texts, grouped, numbered
from batchmill.sources.gathering import File, gathered
from batchmill.sources.writing import checksums, write_source
from batchmill.store.writer import Spool, Stream
from batchmill.table.cells import Block
from batchmill.table.columns import Columns

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".tab", ".parquet", ".pq", *WORKBOOKS)

TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")

Opener = Callable[[Table, File, Sequence[str] | None, int], AbstractContextManager[tuple[Columns, Iterator[Block]]]]


def build_table(spec: Table, paths: Sequence[Path], output: Path, threads: int = 1) -> None:
    with gathered(paths, output) as found, ThreadPoolExecutor(1) as background:
        files = _by_part(spec, paths, found)
        sums = background.submit(checksums, spec, paths, files.values())
        columns: list[Columns] = []
        x, texts = dict[str, Stream](), dict[str, list[Texts]]()
        for part, file in files.items():
            with _opener(file)(spec, file, columns[0].names if columns else None, threads) as (own, blocks):
                columns.append(own)
                x[part], texts[part] = _collected(own, blocks, output.parent)
                if not spec.classes:
                    _check_last_row(own.file, texts[part][0])
        raw_files = sums.result()
    for name in spec.drop:
        if not any(own.dropped[name] for own in columns):
            raise BatchmillError(f"drop: {columns[0].file} has no column {name!r}; {choices(name, columns[0].titles)}")
    classes, y = numbered({part: own[0] for part, own in texts.items()}, spec.classes)
    parts, facts = {part: Part(x[part], {"y": y[part]}) for part in x}, {}
    if spec.group:
        facts["grouped_by"] = spec.group
        for part, group in grouped({part: own[1] for part, own in texts.items()}).items():
            parts[part].columns["group"] = group
    write_source(spec, output, parts, files=raw_files, classes=classes, features=columns[0].names, **facts)


def _by_part(spec: Table, paths: Sequence[Path], found: list[list[File]]) -> dict[str, File]:
    """A lone table is the part `all`. Of several, each must have its part in `path` or in its name."""
    tables = [[file for file in files if len(files) == 1 or _is_table(file)] for files in found]
    for path, own in zip(paths, tables, strict=True):
        if not own or (spec.named_paths and len(own) > 1):
            raise BatchmillError(f"{path} holds {len(own)} tables ({', '.join(SUFFIXES)}); give the table's own path")
    every = [file for own in tables for file in own]
    parts = spec.named_paths or ([WHOLE] if len(every) == 1 else [part_in("/".join(f.steps)) or "" for f in every])
    if not all(parts) or len(set(parts)) < len(parts):
        raise BatchmillError(
            f"the names of {', '.join(file.name for file in every[:10])} do not tell which is which part; "
            "list them, as in `path: {train: a.csv, test: b.csv}`"
        )
    return in_usual_order(dict(zip(parts, every, strict=True)))


def _is_table(file: File) -> bool:
    if file.steps[-1].lower().endswith(tuple(f"{suffix}.gz" for suffix in SUFFIXES)):
        raise BatchmillError(f"{file.name} is compressed; unpack it, or list each part's file in `path`")
    return file.suffix in SUFFIXES


def _opener(file: File) -> Opener:
    """By content, so a name that does not fit does no harm. Each format's library is loaded only if it is needed."""
    with open(file.path, "rb") as stream:
        magic = stream.read(4)
    if magic == b"PAR1":
        from batchmill.table.parquet import opened
    elif magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from batchmill.table.excel import opened
    else:
        from batchmill.table.delimited import opened
    return opened


def _collected(columns: Columns, blocks: Iterator[Block], folder: Path) -> tuple[Stream, list[Texts]]:
    spool, texts = Spool(folder, np.float32, (len(columns.features),)), []
    for block in blocks:
        spool.append(block.x)
        texts.append(block.texts)
    if not spool.rows:
        raise BatchmillError(f"{columns.file} has a header and no rows")
    return spool.stream(), [Texts.joined(pieces) for pieces in zip(*texts, strict=True)]


def _check_last_row(file: str, labels: Texts) -> None:
    last = labels.names[labels.codes[-1]]
    if last.casefold().rstrip(":") in TOTALS and np.count_nonzero(labels.codes == labels.codes[-1]) == 1:
        raise BatchmillError(
            f"{file}: its last row, labelled {last!r}, looks like a summary; remove it or, if that is a class, "
            "list all classes in `classes`"
        )
