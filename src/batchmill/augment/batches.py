"""Augmented batches of one data set."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from batchmill.augment.draws import draw
from batchmill.augment.mixing import Mixed, mixup, pairing
from batchmill.augment.settings import Augment
from batchmill.augment.transforming import Transform, transformed
from batchmill.errors import BatchmillError
from batchmill.loading import pixels
from batchmill.loading.buffers import BufferPool
from batchmill.loading.labelled import Labelled
from batchmill.loading.order import Request
from batchmill.loading.rows import Dataset


class Augmenter:
    def __init__(self, dataset: Dataset, augment: Augment | None, transform: Transform | None) -> None:
        if not isinstance(augment, Augment | None):
            raise BatchmillError(f"augment: give a batchmill.Augment, not {augment!r}; for others use `transform=`")
        self._augment, self._transform = augment or Augment(), transform
        content = dataset.artifact.manifest["content"]
        if content != "images" and (transform is not None or self._augment.edits_images):
            option = "augment" if transform is None else "transform"
            raise BatchmillError(f"{option}: {dataset.artifact.path} holds {content}; this edits images")
        if not isinstance(dataset, Labelled) or content == "levels":
            raise BatchmillError(f"augment: {dataset.artifact.path} holds {content}, which cannot be mixed")
        self._dataset, self._pool = dataset, BufferPool()
        self._scales = None
        if content == "images":  # a transform gets values from 0 to 1, so then normalising comes after it
            self._scales = pixels.scales_of(dataset.stored.shape[1], dataset.moments if transform is None else None)

    def __call__(self, request: Request) -> tuple[Any, ...]:
        dataset, rows, alpha = self._dataset, request.rows, self._augment.mixup
        if self._scales is None:
            return self.mixed(*dataset.batch(rows), request) if alpha else dataset.batch(rows)
        y, shape = dataset.targets(rows), dataset.stored.shape[1:]
        draws = draw(self._augment, request.key, request.places, *shape[1:])
        out = self._pool.take((len(rows), *shape))
        if self._transform is not None:
            pixels.render(dataset.stored, rows, self._scales, draws[:, :3].copy(), out)
            x = self._finished(
                transformed(torch.from_numpy(out), self._transform, request.key, request.places), request
            )
            return self.mixed(x, y, request) if alpha else (x, y)
        if not alpha:
            pixels.render(dataset.stored, rows, self._scales, draws, out)
            return torch.from_numpy(out), y
        partners, lam = pairing(len(rows), alpha, _seed(request))
        pixels.render_mixed(dataset.stored, rows, self._scales, draws, partners, lam, out)
        return torch.from_numpy(out), y, dataset.targets(rows[partners]), lam

    def mixed(self, x: Tensor, y: Tensor, request: Request) -> Mixed:
        return mixup(x, y, self._augment.mixup, seed=_seed(request))

    def _finished(self, x: Tensor, request: Request) -> Tensor:
        """Normalise transformed images, which may have another size, and cut their holes."""
        moments, channels = self._dataset.moments, self._dataset.stored.shape[1]
        if not (moments or self._augment.cutout):
            return x
        if x.dtype != torch.float32 or x.ndim != 4 or (moments and x.shape[1] != channels):
            raise BatchmillError(
                f"transform: `normalize` and `cutout` come after it, and need float32 images of {channels} "
                f"channels; it gave {x.dtype} of shape {tuple(x.shape[1:])}"
            )
        out = np.ascontiguousarray(x.numpy(force=True))
        if moments:
            out -= moments[0][:, None, None]
            out /= moments[1][:, None, None]
        pixels.cut_out(draw(self._augment, request.key, request.places, *out.shape[2:]), out)
        return torch.from_numpy(out)


def _seed(request: Request) -> list[int]:
    return [int(request.key), request.places.start, 1]
