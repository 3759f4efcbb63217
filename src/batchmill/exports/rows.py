"""Images, features and levels as .npz or as JSON records."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.store.reader import Artifact


def write_npz(artifact: Artifact, folder: Path) -> None:
    """The stored arrays, and the class names."""
    classes = np.array(artifact.manifest["classes"], str)
    for part in artifact.parts:
        arrays: dict[str, Any] = {"x": artifact.array(f"{part}/x"), **artifact.columns(part), "classes": classes}
        np.savez(folder / f"{part}.npz", **arrays)


def write_json(artifact: Artifact, folder: Path) -> None:
    """A list of `image`, `label` and `uid`. The image is what a loader gives, and `uid` its place in the list."""
    for part in artifact.parts:
        labels = artifact.array(f"{part}/y").tolist()
        with (folder / f"{part}.json").open("w", encoding="ascii") as file:
            file.write("[")
            for uid, (image, label) in enumerate(zip(_row_texts(artifact, part), labels, strict=True)):
                file.write(f'{"," if uid else ""}\n{{"image":{image},"label":{label},"uid":{uid}}}')
            file.write("\n]\n")


def _row_texts(artifact: Artifact, part: str) -> Iterator[str]:
    x = artifact.array(f"{part}/x")
    if x.dtype == np.uint8:  # fast because each of the 256 values is spelled once
        values: NDArray[Any] = np.arange(256)
        if artifact.manifest["content"] == "images":
            values = values.astype(np.float32) / np.float32(255)
        spelled = np.array([repr(value) for value in values.tolist()], object)
        frame = json.dumps(np.zeros(x.shape[1:], int).tolist(), separators=(",", ":")).split("0")
        pieces = [""] * (2 * len(frame) - 1)
        pieces[::2] = frame
        for row in x:
            pieces[1::2] = spelled[row.ravel()].tolist()
            yield "".join(pieces)
        return
    for number, row in enumerate(x):
        if not np.isfinite(row).all():
            raise BatchmillError(f"{artifact.path}, part {part}: row {number} is not finite, which JSON cannot hold")
        yield json.dumps(row.tolist(), separators=(",", ":"))
