"""Eigenvectors that are the same on every machine.

LAPACK's last bits depend on the processor and the thread count. The square root of the RFF kernel magnifies
them to about 1e-9, which is enough to move an entry of the item memory across a threshold. Jacobi rotations
use only + - * / and square roots, in a fixed order, and IEEE 754 fixes each of those results.
"""

import math

import numpy as np
from numpy.typing import NDArray

from batchmill.kernels.jit import kernel

Matrix = NDArray[np.float64]

_NEGLIGIBLE = 1e-15


def symmetric_eigen(matrix: Matrix) -> tuple[Matrix, Matrix]:
    """The eigenvalues of a symmetric matrix with entries up to about 1, and its eigenvectors as rows."""
    size = len(matrix)
    work = np.zeros((size, 2 * size + 1))  # the matrix beside the vectors; an odd width spreads columns in cache
    work[:, :size], work[:, size:-1] = matrix, np.eye(size)
    while _sweep(work):
        pass
    return work.diagonal().copy(), work[:, size:-1]


@kernel
def _sweep(work: Matrix) -> bool:
    """Zero each off-diagonal entry in turn, and say whether there was any."""
    size, rotated = len(work), False
    for p in range(size):
        for q in range(p + 1, size):
            upper, lower, corner = work[p], work[q], work[p, q]
            if abs(corner) <= _NEGLIGIBLE:
                continue
            rotated = True
            slope = (lower[q] - upper[p]) / (2 * corner)
            tangent = math.copysign(1 / (abs(slope) + math.sqrt(slope * slope + 1)), slope)
            cosine = 1 / math.sqrt(tangent * tangent + 1)
            sine = tangent * cosine
            first, second = upper[p] - tangent * corner, lower[q] + tangent * corner
            for k in range(len(upper)):
                upper[k], lower[k] = cosine * upper[k] - sine * lower[k], sine * upper[k] + cosine * lower[k]
            upper[p], upper[q], lower[p], lower[q] = first, 0.0, 0.0, second
            for k in range(size):
                work[k, p], work[k, q] = upper[k], lower[k]
    return rotated
