"""The quantiser itself, which builds and inference share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError


class Quantizer:
    """Maps `low` to level 0 and `high` to level `2 ** bits - 2`, in float32, with halves to even.

    It is made from a manifest's `quantizer`, where each bound is one number or one per feature.
    """

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._steps = np.float32(2 ** (settings["bits"] - 1) - 1)
        self._low, self._high = (np.asarray(settings[bound], np.float32) for bound in ("low", "high"))
        low, high = (
            self._low.astype(np.float64),
            self._high.astype(np.float64),
        )  # so that a sum cannot overflow
        self._middle = ((high + low) / 2).astype(np.float32)
        half_width = ((high - low) / 2).astype(np.float32)
        self._varies = half_width > 0
        self._half_width = np.where(self._varies, half_width, np.float32(1))

    def __call__(self, rows: NDArray[Any]) -> NDArray[np.uint8]:
        """The levels of rows that hold no NaN."""
        with np.errstate(over="ignore"):  # what overflows is clipped
            scaled = np.subtract(rows.reshape(len(rows), -1), self._middle, dtype=np.float32)
            scaled /= self._half_width
            scaled *= self._steps
        np.rint(scaled.clip(-self._steps, self._steps, out=scaled), out=scaled)
        scaled += self._steps
        levels: NDArray[np.uint8] = scaled.astype(np.uint8)
        levels *= self._varies
        return levels.reshape(rows.shape)

    def outside(self, rows: NDArray[Any]) -> int:
        """How many values lie outside the range."""
        flat = rows.reshape(len(rows), -1)
        return int(np.count_nonzero(flat < self._low) + np.count_nonzero(flat > self._high))


def refuse_values(wrong: NDArray[np.bool_], what: str, where: str, first_row: int = 0) -> None:
    """Raise an error about the first value marked as `wrong`, if there is one."""
    if wrong.any():
        row, column = np.argwhere(wrong.reshape(len(wrong), -1))[0]
        raise BatchmillError(
            f"{where}: row {first_row + row}, column {column} (counting from 0) is {what}; "
            "remove or replace it in the raw data"
        )
