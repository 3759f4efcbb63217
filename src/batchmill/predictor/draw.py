"""Decide which cells go to which part."""

import numpy as np
from numpy.typing import NDArray

from batchmill.config.predictor import Part
from batchmill.errors import BatchmillError


def draw(parts: dict[str, Part], usable: NDArray[np.bool_], seed: int) -> dict[str, NDArray[np.int64]]:
    """Disjoint rows in ascending order, cut from one shuffle by the parts in the order of their names.

    All cells are shuffled, not only the usable ones, so a change of labels or thresholds moves few of them.
    """
    shuffled = np.random.RandomState(seed).permutation(len(usable))
    left = shuffled[usable[shuffled]]
    total, drawn, share = len(left), {}, 0.0
    for name in sorted(parts, key=lambda name: (parts[name].takes_rest, name)):
        part = parts[name]
        size = len(left) if part.takes_rest else part.size or int((part.fraction or 0) * total + 0.5)
        share += part.fraction or size / max(1, total)
        if part.fraction and share < 1 + 1e-9:  # fractions that add up to 1 may all have been rounded up
            size = min(size, len(left))
        if not 0 < size <= len(left):
            raise BatchmillError(
                f"parts.{name}: it {f'needs {size:,} cells' if size else 'would be empty'}; {total:,} of the table's "
                f"{len(usable):,} cells are usable, and other parts take {total - len(left):,}"
            )
        drawn[name], left = np.sort(left[:size]), left[size:]
    return {name: drawn[name] for name in parts}
