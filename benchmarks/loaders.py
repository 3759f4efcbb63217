"""A shuffled epoch beside just filling as many batches, per CPU second on one thread, on synthetic rows."""

import tempfile
from collections import deque
from pathlib import Path

import synthetic
import torch
from measure import cpu_seconds, header, row, use_one_thread
from torch.utils.data import DataLoader, TensorDataset

import batchmill
from batchmill.config.quantize import Quantize
from batchmill.quantize.build import build_quantize

ROWS = 20480


def case(path: Path, batch_size: int) -> list[str]:
    dataset = batchmill.dataset(path, "train")
    ours = batchmill.loader(path, "train", batch_size, shuffle=True)
    stock = DataLoader(dataset, batch_size, shuffle=True)
    in_memory = DataLoader(TensorDataset(*dataset[:]), batch_size, shuffle=True)
    outputs = [torch.empty_like(dataset[:batch_size][0]) for _ in range(2)]

    def fill(buffers: int) -> float:
        return cpu_seconds(lambda: deque((outputs[step % buffers].fill_(1) for step in range(len(ours))), 0))

    def epoch(batches: DataLoader) -> float:
        def train() -> None:
            for _batch in batches:  # as in a training loop, one batch is alive while the next is made
                pass

        return cpu_seconds(train, repeats=3)

    seconds = epoch(ours)
    return [
        f"{batch_size:,}",
        f"{ROWS / seconds:,.0f}",
        f"{seconds / fill(1):.1f}x / {seconds / fill(2):.1f}x",
        f"{epoch(in_memory) / seconds:.1f}x",
        f"{ROWS / epoch(stock):,.0f}",
    ]


if __name__ == "__main__":
    use_one_thread()
    header(
        "Content",
        "Batch",
        "Rows/s",
        "Time over filling one / two buffers",
        "Speed over `TensorDataset`",
        "Stock DataLoader, rows/s",
    )
    with tempfile.TemporaryDirectory() as scratch:
        grey = synthetic.images(Path(scratch, "grey.h5"), ROWS, (1, 28, 28))
        for encoder in ("rff-hdc", "rff-gvsa"):
            artifact = synthetic.hypervectors(grey, encoder=encoder)
            for size in (1, 16, 128, 1024):
                row([f"{encoder}, dim 10,000", *case(artifact, size)])
        for settings in ({"dim": 1000, "order": 3}, {"dim": 32768, "order": 16}):
            artifact = synthetic.hypervectors(grey, encoder="rff-gvsa", **settings)
            row(["rff-gvsa, dim {dim:,}, order {order}".format(**settings), *case(artifact, 16)])
        colour = synthetic.images(Path(scratch, "colour.h5"), ROWS, (3, 32, 32))
        features = synthetic.features(Path(scratch, "features.h5"), ROWS, 617)
        build_quantize(Quantize.check({"from": "features"}), features, levels := Path(scratch, "levels.h5"))
        for size in (1, 16, 1024):
            row(["images, 3 x 32 x 32", *case(colour, size)])
        for size in (1, 16, 1024):
            row(["features, 617", *case(features, size)])
        row(["levels, 617", *case(levels, 1024)])
