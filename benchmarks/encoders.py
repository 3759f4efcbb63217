"""`encoder.encode` beside torchhd, in rows per CPU second on one thread, on dense synthetic rows."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import synthetic
import torch
import torchhd
from measure import cpu_seconds, header, row, use_one_thread

import batchmill

MNIST = (1, 28, 28)
CASES = [
    (MNIST, 10000, {"encoder": "rff-hdc"}),
    (MNIST, 10000, {"encoder": "rff-gvsa"}),
    (MNIST, 10000, {"encoder": "linear-hdc"}),
    (MNIST, 10000, {"encoder": "rff-hdc", "gamma": 3}),
    (MNIST, 10000, {"encoder": "rff-gvsa", "gamma": 1}),
    (MNIST, 10000, {"encoder": "rff-gvsa", "gamma": 100}),
    (MNIST, 10000, {"encoder": "rff-gvsa", "gamma": 100, "order": 7}),
    (MNIST, 10000, {"encoder": "rff-gvsa", "order": 255}),
    ((1, 1, 617), 1000, {"encoder": "rff-gvsa", "order": 3}),
    ((1, 1, 617), 1000, {"encoder": "linear-hdc"}),
    ((3, 32, 32), 32768, {"encoder": "rff-gvsa", "order": 16}),
    ((3, 32, 32), 32768, {"encoder": "rff-gvsa", "order": 3, "gamma": 3}),
    ((3, 32, 32), 32768, {"encoder": "linear-hdc"}),
]


@cache
def projection_rate(shape: tuple[int, int, int], dim: int) -> float:
    """torchhd's fastest encoder: one matrix product for each channel."""
    project = torchhd.embeddings.Projection(shape[1] * shape[2], dim)
    x = torch.rand(512, shape[0], shape[1] * shape[2])
    return len(x) / cpu_seconds(lambda: project(x))


@cache
def bind_and_bundle_rate(shape: tuple[int, int, int], dim: int) -> float:
    """torchhd's record encoding in int8, one channel at a time, which is its fastest here."""
    positions = shape[1] * shape[2]
    keys, levels = torchhd.random(positions, dim, dtype=torch.int8), torchhd.level(256, dim, dtype=torch.int8)
    x = torch.randint(256, (8 * shape[0], positions))
    return 8 / cpu_seconds(lambda: [torchhd.multiset(torchhd.bind(keys, levels[one])).normalize() for one in x])


def case(folder: Path, shape: tuple[int, int, int], dim: int, settings: dict[str, object]) -> list[str]:
    parent = synthetic.images(folder / "images.h5", 8, shape)
    encoder = batchmill.encoder(synthetic.hypervectors(parent, dim=dim, **settings))
    x = np.random.RandomState(1).randint(256, size=(2048, *shape), dtype=np.uint8)
    rate = len(x) / cpu_seconds(lambda: encoder.encode(x))
    single = cpu_seconds(lambda: [encoder.encode(one) for one in x[:100]]) / 100
    projection = projection_rate(shape, dim)
    bundle = bind_and_bundle_rate(shape, dim) if settings["encoder"] == "linear-hdc" else None
    return [
        ", ".join(str(value) if key == "encoder" else f"{key} {value}" for key, value in settings.items()),
        f"{shape[0]} x {shape[1] * shape[2]}",
        f"{dim:,}",
        f"{rate:,.0f}",
        f"{rate / projection:.1f}x ({projection:,.0f})",
        f"{rate / bundle:,.0f}x ({bundle:,.0f})" if bundle else "",
        f"{single * 1e6:.0f} µs",
    ]


if __name__ == "__main__":
    use_one_thread()
    header("Encoder", "Channels x values", "dim", "Rows/s", "Over `Projection`", "Over bind-and-bundle", "One row")
    with tempfile.TemporaryDirectory() as scratch:
        for arguments in CASES:
            row(case(Path(scratch), *arguments))
