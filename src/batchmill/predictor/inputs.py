"""What a predictor reads of a cell."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.nasbench101.cell import NAMES, OUTPUT

INPUTS = ("num_vertices", "adjacency", "operations", "mask")

_ONE_HOT = np.eye(len(NAMES) + 1, len(NAMES), dtype=np.float32)  # the last row, of zeros, is for padding


def inputs(vertices: NDArray[np.int8], adjacency: NDArray[np.int8], codes: NDArray[np.int8]) -> dict[str, NDArray[Any]]:
    """From padded cells. The one-hot columns are output, input, conv3x3, conv1x1 and maxpool."""
    present = np.arange(codes.shape[1], dtype=np.int8) < vertices[:, None]
    operations = _ONE_HOT.take(np.where(present, codes - OUTPUT, len(NAMES)), axis=0)
    return dict(zip(INPUTS, (vertices, adjacency, operations, present.astype(np.float32)), strict=True))
