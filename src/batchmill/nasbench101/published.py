"""The nine splits of neuralpredictor.pytorch, an open implementation of Wen et al., arXiv 1912.00848."""

import numpy as np
from numpy.typing import NDArray

from batchmill.nasbench101.columns import VALIDATION
from batchmill.nasbench101.table import NasBench101

_SIZES = (172, 334, 860)


def published_splits(table: NasBench101) -> dict[str, NDArray[np.int64]]:
    """The rows of each split, in the published order. The splits overlap."""
    random = np.random.RandomState(0)
    drawn = {str(size): random.permutation(len(table))[:size] for size in _SIZES}
    accuracy = table.runs(108)[:, 0, VALIDATION].copy()
    above = {f"denoise-{percent}": np.flatnonzero(accuracy > np.float32(percent / 100)) for percent in (91, 80)}
    good = {f"91-{name}": np.sort(rows[np.isin(rows, above["denoise-91"])]) for name, rows in drawn.items()}
    return {**drawn, **good, **above, "all": np.arange(len(table))}
