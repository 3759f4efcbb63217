"""Synthetic inputs. The artifacts hold uniform random bytes, which are the encoders' worst case."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from batchmill.config.hdc import Hdc
from batchmill.hdc.build import build_hdc
from batchmill.store.writer import Stream, create


def images(path: Path, rows: int, shape: tuple[int, int, int]) -> Path:
    return _written(path, "images", np.random.RandomState(0).randint(256, size=(rows, *shape), dtype=np.uint8))


def features(path: Path, rows: int, columns: int) -> Path:
    return _written(path, "features", np.random.default_rng(0).standard_normal((rows, columns), np.float32))


def _written(path: Path, content: str, x: np.ndarray) -> Path:
    manifest = {"kind": "arrays", "parameters": {}, "content": content, "classes": list("0123456789")}
    with create(path, manifest) as artifact:
        columns = {"y": np.random.RandomState(1).randint(10, size=len(x)), "ids": np.arange(len(x))}
        artifact.add_part("train", Stream(x.shape, x.dtype, [x]), columns)
    return path


def hypervectors(parent: Path, **settings: Any) -> Path:
    path = parent.with_name("hdc.h5")
    build_hdc(Hdc.check({"from": "synthetic", "seed": 43, **settings}), parent, path)
    return path


def image_folder(root: Path, count: int, side: tuple[int, int], suffix: str) -> Path:
    """Smooth random pictures, 200 of them, repeated."""
    random, pictures = np.random.default_rng(0), [io.BytesIO() for _ in range(200)]
    for picture in pictures:
        coarse = Image.fromarray(random.integers(256, size=(side[1] // 8, side[0] // 8, 3), dtype=np.uint8))
        coarse.resize(side, Image.Resampling.BICUBIC).save(picture, Image.registered_extensions()[suffix])
    for number in range(count):
        (root / str(number % 10)).mkdir(parents=True, exist_ok=True)
        (root / f"{number % 10}/{number}{suffix}").write_bytes(pictures[number % len(pictures)].getvalue())
    return root
