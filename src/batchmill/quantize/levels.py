"""The quantiser itself, which builds and inference share."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError

_STRIP_WIDTH, _STRIP_VALUES = 1 << 9, 1 << 17


class Quantizer:
    """Maps `low` to level 0 and `high` to level `2 ** bits - 2`, in float32, with halves to even.

    It is made from a manifest's `quantizer`, where each bound is one number or one per feature.
    """

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._steps = np.float32(2 ** (settings["bits"] - 1) - 1)
        self._low, self._high = (np.asarray(settings[bound], np.float32) for bound in ("low", "high"))
        low, high = self._low.astype(np.float64), self._high.astype(np.float64)  # so that a sum cannot overflow
        self._middle = ((high + low) / 2).astype(np.float32)
        half_width = ((high - low) / 2).astype(np.float32)
        self._varies = (half_width > 0).astype(np.uint8)
        self._half_width = np.where(self._varies, half_width, np.float32(1))

    def __call__(self, rows: NDArray[Any]) -> NDArray[np.uint8]:
        """The levels of rows that hold no NaN."""
        levels = np.empty(rows.shape, np.uint8)
        for strip, out in zip(strips(rows), strips(levels), strict=True):
            with np.errstate(over="ignore"):  # what overflows is clipped
                scaled = np.subtract(strip, _along(self._middle, strip), dtype=np.float32)
                scaled /= _along(self._half_width, strip)
                scaled *= self._steps
            np.rint(scaled.clip(-self._steps, self._steps, out=scaled), out=scaled)
            scaled += self._steps
            out[:] = scaled
            if not self._varies.all():
                out *= _along(self._varies, strip)
        return levels

    def outside(self, rows: NDArray[Any]) -> int:
        """How many values lie outside the range."""
        return sum(
            int(
                np.count_nonzero(strip < _along(self._low, strip)) + np.count_nonzero(strip > _along(self._high, strip))
            )
            for strip in strips(rows)
        )


def strips(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """The rows in slices that stay in the processor's cache, with short rows joined, as NumPy is slow on those."""
    width = math.prod(rows.shape[1:])
    joined = max(1, _STRIP_WIDTH // width)
    step, bulk = joined * max(1, _STRIP_VALUES // (joined * width)), len(rows) - len(rows) % joined
    for start in range(0, bulk, step):
        yield rows[start : min(start + step, bulk)].reshape(-1, joined * width)
    if bulk < len(rows):
        yield rows[bulk:].reshape(-1, width)


def _along(per_feature: NDArray[Any], strip: NDArray[Any]) -> NDArray[Any]:
    repeats = strip.shape[1] // per_feature.size
    return np.tile(per_feature, repeats) if per_feature.ndim and repeats > 1 else per_feature


def refuse_values(wrong: NDArray[np.bool_], what: str, where: str, first_row: int = 0) -> None:
    """Raise an error about the first value marked as `wrong`, if there is one."""
    if wrong.any():
        row, column = np.argwhere(wrong.reshape(len(wrong), -1))[0]
        raise BatchmillError(
            f"{where}: row {first_row + row}, column {column} (counting from 0) is {what}; "
            "remove or replace it in the raw data"
        )
