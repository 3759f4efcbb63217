"""Artifacts of synthetic rows: uniform random bytes, which are the encoders' worst case."""

from pathlib import Path
from typing import Any

import numpy as np

from batchmill.config.hdc import Hdc
from batchmill.hdc.build import build_hdc
from batchmill.store.writer import Stream, create


def images(path: Path, rows: int, shape: tuple[int, int, int]) -> Path:
    random = np.random.RandomState(0)
    x = random.randint(256, size=(rows, *shape), dtype=np.uint8)
    manifest = {"kind": "idx", "parameters": {}, "content": "images", "classes": list("0123456789")}
    with create(path, manifest) as artifact:
        columns = {"y": random.randint(10, size=rows), "ids": np.arange(rows)}
        artifact.add_part("train", Stream(x.shape, x.dtype, [x]), columns)
    return path


def hypervectors(parent: Path, **settings: Any) -> Path:
    path = parent.with_name("hdc.h5")
    build_hdc(Hdc.check({"from": "synthetic", "seed": 43, **settings}), parent, path)
    return path
