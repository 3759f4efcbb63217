"""The mean and deviation that `normalize=` asks for."""

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from batchmill.errors import BatchmillError
from batchmill.kernels.jit import kernel
from batchmill.store.reader import Artifact

Normalize = bool | tuple[ArrayLike, ArrayLike]
Moments = tuple[NDArray[np.float32], NDArray[np.float32]]

_FITTED: WeakKeyDictionary[Artifact, tuple[Any, Any]] = WeakKeyDictionary()  # all parts share one pass


def moments(artifact: Artifact, normalize: Normalize | None) -> Moments | None:
    """One mean and one deviation for each channel of a row with three axes, and else for each feature."""
    if normalize is None or normalize is False:
        return None
    content = artifact.manifest["content"]
    if content not in ("images", "features"):
        raise BatchmillError(f"normalize: {artifact.path} holds {content}; only images and features are normalised")
    shape = artifact.array(f"{artifact.parts[0]}/x").shape[1:]
    shape = shape[:1] if len(shape) == 3 else shape
    if normalize is True:
        if "train" not in artifact.parts:
            raise BatchmillError(f"normalize=True needs a part `train`, which {artifact.path} lacks; pass (mean, std)")
        if artifact not in _FITTED:
            _FITTED[artifact] = _of_images(artifact) if content == "images" else _of_features(artifact)
        mean, deviation = _FITTED[artifact]
        normalize = mean, np.where(deviation == 0, 1, deviation)
    try:
        mean, deviation = (np.broadcast_to(np.asarray(side, np.float32), shape).copy() for side in normalize)
    except (TypeError, ValueError):
        count = " x ".join(map(str, shape))
        raise BatchmillError(f"normalize: give True, or (mean, std) with 1 or {count} numbers each") from None
    if not (np.isfinite(mean).all() and np.isfinite(deviation).all() and (deviation > 0).all()):
        raise BatchmillError(f"normalize: the mean for {artifact.path} must be finite, and the deviation positive")
    return mean, deviation


def _of_images(artifact: Artifact) -> tuple[Any, Any]:
    x = artifact.array("train/x")
    count = x.size // x.shape[1]
    sums, squares = _power_sums(x.reshape(*x.shape[:2], -1)).astype(object)  # Python's integers are exact
    return sums / count / 255, (count * squares - sums**2) ** 0.5 / count / 255


@kernel
def _power_sums(x: NDArray[np.uint8]) -> NDArray[np.int64]:
    sums = np.zeros((2, x.shape[1]), np.int64)
    for image in x:
        for channel, pixels in enumerate(image):
            first = second = 0
            for i in range(len(pixels)):
                first += pixels[i]
                second += pixels[i] * pixels[i]
            sums[0, channel] += first
            sums[1, channel] += second
    return sums


def _of_features(artifact: Artifact) -> tuple[Any, Any]:
    x = artifact.array("train/x")
    axes = (0, 2, 3) if x.ndim == 4 else (0,)
    count = math.prod(x.shape[axis] for axis in axes)
    mean = sum(block.sum(axes, np.float64, keepdims=True) for block in artifact.blocks("train")) / count
    variance = sum(((block - mean) ** 2).sum(axes) for block in artifact.blocks("train")) / count
    return np.squeeze(mean, axes), np.sqrt(variance)
