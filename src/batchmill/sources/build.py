"""What the sources with official file names do around their parsers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from batchmill.config.sources import Source
from batchmill.duplicates import Part
from batchmill.sources.layouts import LAYOUTS
from batchmill.sources.unpack import RawFile, unpack
from batchmill.sources.writing import checksums, write_source
from batchmill.store.writer import Stream

S = TypeVar("S", bound=Source)


@dataclass(frozen=True)
class Rows:
    """One part, as a parser returns it."""

    x: Sequence[NDArray[Any]]  # blocks of rows
    y: NDArray[np.int64]
    group: NDArray[np.int64] | None = None


Parsed = tuple[list[str], dict[str, Rows]]  # the class names, and the parts with `train` first


def build_source(
    spec: S, parse: Callable[[S, dict[str, RawFile]], Parsed], paths: Sequence[Path], output: Path
) -> None:
    files = checksums(spec, paths)
    classes, parsed = parse(spec, unpack(paths, LAYOUTS[spec.kind], spec.path or "the download"))
    parts = {
        name: Part(
            Stream((len(rows.y), *rows.x[0].shape[1:]), rows.x[0].dtype, rows.x),
            {"y": rows.y} if rows.group is None else {"y": rows.y, "group": rows.group},
        )
        for name, rows in parsed.items()
    }
    write_source(spec, output, parts, files=files, classes=classes)
