"""Flip, shift, cutout and normalise beside FFCV and torchvision, per CPU second on one thread, on synthetic images.

FFCV is measured if it can be imported. pip builds it once libopencv-dev, libturbojpeg0-dev and pkg-config are there.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import synthetic
import torch
from measure import cpu_seconds, header, row, use_one_thread
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

import batchmill

MEAN, STD = 0.5, 0.25
CASES = [  # rows, side, batch size
    (50000, 32, 128),
    (5000, 32, 1),
    (20000, 32, 16),
    (50000, 32, 1024),
    (5000, 96, 128),
    (1024, 224, 32),
]
FIRST_BATCH = """
import sys, time, torch, batchmill
start = time.perf_counter()
augment = batchmill.Augment(flip=True, translate=4, cutout=16)
next(iter(batchmill.loader(sys.argv[1], "train", 128, shuffle=True, normalize=True, augment=augment)))
print(time.perf_counter() - start)
"""


class Pictures(Dataset):
    def __init__(self, x: np.ndarray, transform: object = None) -> None:
        self.x, self.transform = x, transform

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, index: int) -> tuple[object, int]:
        return self.transform(Image.fromarray(self.x[index])) if self.transform else self.x[index], 0


def rate(batches: Iterable, rows: int, repeats: int = 3) -> float:
    def epoch() -> None:
        for _batch in batches:
            pass

    return rows / cpu_seconds(epoch, repeats)


def torchvision_rate(x: np.ndarray, batch_size: int) -> float:
    steps = [
        transforms.RandomHorizontalFlip(),
        transforms.RandomAffine(0, (0.125, 0.125)),
        transforms.ToTensor(),
        transforms.Normalize(MEAN, STD),
        transforms.RandomErasing(1, (0.25, 0.25), (1, 1), inplace=True),
    ]
    return rate(DataLoader(Pictures(x[:2048], transforms.Compose(steps)), batch_size, True), len(x[:2048]), 1)


def ffcv_rate(x: np.ndarray, batch_size: int, file: Path) -> float:
    from ffcv import fields, loader, writer
    from ffcv import transforms as steps
    from ffcv.fields import decoders

    writer.DatasetWriter(
        str(file), {"image": fields.RGBImageField(), "label": fields.IntField()}, num_workers=1
    ).from_indexed_dataset(Pictures(x))
    image = [
        decoders.SimpleRGBImageDecoder(),
        steps.RandomHorizontalFlip(),
        steps.RandomTranslate(x.shape[1] // 8),
        steps.Cutout(x.shape[1] // 2),
        steps.NormalizeImage(np.full(3, 255 * MEAN), np.full(3, 255 * STD), np.float32),
        steps.ToTensor(),
        steps.ToTorchImage(convert_back_int16=False),
    ]
    pipelines = {"image": image, "label": [decoders.IntDecoder(), steps.ToTensor()]}
    order = loader.OrderOption.RANDOM
    return rate(loader.Loader(str(file), batch_size, 1, order=order, drop_last=False, pipelines=pipelines), len(x))


def case(path: Path, rows: int, side: int, batch_size: int) -> list[str]:
    def ours(mixup: float) -> float:
        augment = batchmill.Augment(flip=True, translate=side // 8, cutout=side // 2, mixup=mixup)
        options = {"shuffle": True, "normalize": (MEAN, STD), "augment": augment}
        return rate(batchmill.loader(path, "train", batch_size, **options), rows)

    x = np.ascontiguousarray(
        batchmill.dataset(synthetic.images(path, rows, (3, side, side))).stored.transpose(0, 2, 3, 1)
    )
    plain, mixed = ours(0), ours(1)
    peers = [ffcv_rate(x, batch_size, path.with_suffix(".beton")) if find_spec("ffcv") else None]
    peers.append(torchvision_rate(x, batch_size))
    ratios = [f"{plain / peer:,.1f}x ({peer:,.0f})" if peer else "not installed" for peer in peers]
    return [f"{rows:,} of 3 x {side} x {side}", f"{batch_size:,}", f"{plain:,.0f}", *ratios, f"{mixed:,.0f}"]


if __name__ == "__main__":
    use_one_thread()
    torch.manual_seed(0)
    header("Images", "Batch", "Images/s", "Over FFCV", "Over torchvision", "With mixup")
    with tempfile.TemporaryDirectory() as scratch:
        artifact = Path(scratch, "images.h5")
        for arguments in CASES:
            row(case(artifact, *arguments))
        command = [sys.executable, "-c", FIRST_BATCH, synthetic.images(artifact, 50000, (3, 32, 32))]
        seconds = min(float(subprocess.check_output(command)) for _ in range(3))
    print(f"\nThe first batch of 50,000 images comes {seconds:.2f} s after the import, with `normalize=True`.")
