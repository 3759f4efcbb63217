"""Write a torchvision data set as an artifact."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from batchmill.config.own_data import Torchvision
from batchmill.duplicates import Part
from batchmill.images.decoding import DECODER, as_row, decoded
from batchmill.images.stacking import Pictures, Row, stack
from batchmill.sources.writing import checksums, write_source
from batchmill.store.format import BLOCK_BYTES
from batchmill.store.writer import Stream
from batchmill.torchvision.labels import Item, fetch, in_memory, labelled
from batchmill.torchvision.opening import opened


def build_torchvision(
    spec: Torchvision, paths: Sequence[Path], downloads: Path, output: Path, threads: int = 1
) -> None:
    files = checksums(spec, paths)
    with opened(spec, paths, downloads, output) as parts:
        classes, items, y = labelled(spec, parts)
        write = partial(write_source, spec, output, files=files, classes=classes)
        if all(map(in_memory, parts.values())) and not (spec.size or spec.channels):
            write({part: Part(_held(dataset), {"y": y[part]}) for part, dataset in parts.items()})
        else:
            pictures = {part: Pictures(items[part], y[part], partial(_read, spec, own)) for part, own in parts.items()}
            stack(pictures, spec, threads, partial(write, decoder=DECODER))


def _held(dataset: Any) -> Stream:
    """Its array as it is, without the round trip through an image object for each row."""
    x = np.asarray(dataset.data)
    x = x[:, None] if x.ndim == 3 else x.transpose(0, 3, 1, 2) if x.shape[3] == 3 else x
    step = max(1, BLOCK_BYTES // x[0].size)
    return Stream(x.shape, np.uint8, (x[start : start + step] for start in range(0, len(x), step)))


def _read(spec: Torchvision, dataset: Any, item: Item) -> tuple[str, Row]:
    if isinstance(item, Path):
        name, image = str(item), decoded(str(item), item.read_bytes(), spec)
    else:
        name, image = f"image {item}", fetch(spec, dataset, item)[0]
    return name, as_row(name, image, spec)
