"""CIFAR-10's "python version": pickled batches of 32 x 32 images, channel first."""

from typing import Any

import numpy as np

from batchmill.config.sources import Cifar
from batchmill.errors import BatchmillError
from batchmill.sources.build import Parsed, Rows
from batchmill.sources.layouts import CIFAR_TRAIN
from batchmill.sources.numbers import checked_labels, numeric
from batchmill.sources.unpack import RawFile
from batchmill.unpickling import unpickle


def parse(spec: Cifar, files: dict[str, RawFile]) -> Parsed:
    (names,) = _entries(files["batches.meta"], "label_names")
    if not isinstance(names, list):
        raise BatchmillError(f"{files['batches.meta'].name}: `label_names` is not a list")
    classes = [_text(name) for name in names]
    parts = {}
    for part, roles in (("train", CIFAR_TRAIN), ("test", ("test_batch",))):
        batches = [_batch(files.pop(role), len(classes)) for role in roles]  # popped, so each is held only once
        parts[part] = Rows([batch.x[0] for batch in batches], np.concatenate([batch.y for batch in batches]))
    return classes, parts


def _batch(file: RawFile, classes: int) -> Rows:
    data, labels = _entries(file, "data", "labels")
    x = numeric(data, file.name)
    if x.dtype != np.uint8 or x.shape[1:] != (3072,):
        raise BatchmillError(f"{file.name}: `data` should be uint8, N x 3072, and is {x.dtype} of shape {x.shape}")
    return Rows([x.reshape(-1, 3, 32, 32)], checked_labels(labels, file.name, rows=len(x), first=0, last=classes - 1))


def _entries(file: RawFile, *keys: str) -> list[Any]:
    content = unpickle(file.data, file.name)
    entries = {_text(key): value for key, value in content.items()} if isinstance(content, dict) else {}
    if missing := [key for key in keys if key not in entries]:
        raise BatchmillError(f"{file.name} is not a CIFAR-10 file: it has no {' or '.join(missing)}")
    return [entries[key] for key in keys]


def _text(value: object) -> str:
    """Batches that were loaded as CIFAR's page shows, and saved again, hold bytes for text."""
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
