"""Write the rows that a split draws."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.config.split import Split
from batchmill.split.draw import draw
from batchmill.split.labels import Labels
from batchmill.store.reader import Artifact
from batchmill.store.writer import Stream, create, derived


def build_split(spec: Split, parent_path: Path, output: Path) -> None:
    parent = Artifact(parent_path)
    labels = Labels(parent.manifest["classes"], spec.groups)
    drawn = draw(spec, labels, {part: parent.array(f"{part}/y") for part in parent.parts})
    with create(output, derived(parent.manifest, spec.kind, spec.parameters(), classes=labels.names)) as artifact:
        for name, array in parent.shared().items():
            artifact.add(name, array)
        for part, (source, rows) in drawn.items():
            columns = {name: column[rows] for name, column in parent.columns(source).items()}
            columns["y"] = labels.of_class[columns["y"]]
            x = parent.array(f"{source}/x")
            artifact.add_part(
                part, Stream((len(rows), *x.shape[1:]), x.dtype, _pick(parent.blocks(source), rows)), columns
            )


def _pick(blocks: Iterable[NDArray[Any]], rows: NDArray[np.int64]) -> Iterator[NDArray[Any]]:
    start = 0
    for block in blocks:
        first, last = np.searchsorted(rows, [start, start + len(block)])
        yield block[rows[first:last] - start]
        start += len(block)
