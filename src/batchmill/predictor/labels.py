"""From a cell's three training runs to its two labels."""

import numpy as np
from numpy.typing import NDArray

from batchmill.config.predictor import Predictor


def labels(spec: Predictor, runs: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Each cell's validation and test accuracy, and for each whether all repeats diverged.

    `runs` is repeat x cell x [validation, test]. Where all repeats diverged, they all count as good.
    """
    judged = runs[..., [0, 0]] if spec.same_run else runs
    good = judged >= np.float32(spec.diverged_below)
    diverged = np.asarray(~good.any(axis=0))
    good |= diverged
    if spec.label == "mean":
        return ((runs * good).sum(axis=0, dtype=np.float64) / good.sum(axis=0)).astype(np.float32), diverged
    return np.select(list(good), list(runs)), diverged
