"""Each kernel against its plain definition."""

import os
import subprocess
import sys
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from batchmill.hdc.eigen import symmetric_eigen
from batchmill.hdc.linear import LinearVote
from batchmill.hdc.memory import linear_keys, linear_memory, rff_memory
from batchmill.hdc.packing import Packing
from batchmill.hdc.rff import RffSum

orders = st.sampled_from([2, 3, 8, 16, 17, 128, 129, 255, 256]) | st.integers(2, 256)
positions = st.sampled_from([1, 63, 64, 65, 128, 801]) | st.integers(1, 300)
extra_dims = st.sampled_from([0, 1, 192, 256]) | st.integers(0, 600)
levels = st.sampled_from([4, 32, 256])
rows, seeds = st.integers(1, 19), st.integers(0, 1000)


@settings(max_examples=200)
@given(orders, levels, positions, extra_dims, rows, st.sampled_from([0, 0.05, 0.4, 100]), seeds)
@example(255, 256, 801, 0, 5, 100, 0)
def test_rff_sum(order, levels, positions, extra, rows, steps_per_dim, seed):
    random, dim = np.random.RandomState(seed), positions + extra
    jumps = random.randint(order, size=(levels, dim))
    jumps[1:] *= random.rand(levels - 1, dim) < steps_per_dim / levels
    memory = jumps.cumsum(axis=0) % order
    x = random.randint(levels, size=(rows, positions), dtype="u1")
    expected = sum(np.roll(memory[x[:, i]], 783 - i, axis=1) for i in range(positions)) % order
    np.testing.assert_array_equal(RffSum(memory.astype("u1"), order, positions)(x), expected)


@given(levels, positions, extra_dims, rows, seeds)
def test_linear_vote(levels, positions, extra, rows, seed):
    dim = positions + extra
    memory, keys = linear_memory(levels, dim, seed), linear_keys(positions, dim, seed)
    bits = np.unpackbits(keys, axis=1, count=dim, bitorder="little")
    x = np.random.RandomState(seed).randint(levels, size=(rows, positions), dtype="u1")
    ones = (memory[x] ^ bits[:-1]).sum(axis=1)
    np.testing.assert_array_equal(
        LinearVote(memory, keys)(x), np.where(2 * ones == positions, bits[-1], 2 * ones > positions)
    )


@given(orders, st.integers(1, 600), rows, seeds)
def test_packing(order, width, rows, seed):
    random, bits = np.random.RandomState(seed), 1 if order == 2 else 4 if order <= 16 else 8
    elements, packing = random.randint(order, size=(rows, width), dtype="u1"), Packing("rff-gvsa", order, width)
    packed = np.full((rows, packing.row_bytes), 255, "u1")
    packing.pack(elements, packed)
    for row, stored in zip(elements.tolist(), packed, strict=True):
        number = sum(element << bits * i for i, element in enumerate(row))
        assert stored.tobytes() == number.to_bytes(-(-width * bits // 8), "little")
    chosen, out = random.randint(rows, size=5), np.empty((5, width), "f4")
    packing.unpack(packed, chosen, out)
    np.testing.assert_array_equal(out, elements[chosen])


@given(st.integers(1, 20), seeds)
def test_eigen(size, seed):
    matrix = np.random.RandomState(seed).uniform(-0.5, 0.5, (size, size))
    values, vectors = symmetric_eigen(matrix + matrix.T)
    np.testing.assert_allclose(vectors.T * values @ vectors, matrix + matrix.T, atol=1e-13)
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(size), atol=1e-13)


@pytest.mark.parametrize(("levels", "gamma", "order"), [(256, 0.3, 8), (256, 1e-9, 2), (16, 2, 5), (4, 1e6, 256)])
def test_rff_memory(levels, gamma, order):
    level = np.arange(levels)
    kernel = np.sin(np.pi / 2 * np.exp(-((gamma * (level[:, None] - level) / (levels - 1)) ** 2) / 2.8))
    values, vectors = np.linalg.eigh(kernel)
    root = vectors * np.sqrt(values * (values > 1e-11)) @ vectors.T
    z, sigma = np.random.RandomState(7).randn(1100, levels) @ root, np.linalg.norm(root, axis=0).max()
    expected = sum(sigma * NormalDist().inv_cdf(k / order) < z.T for k in range(1, order))
    np.testing.assert_array_equal(rff_memory(levels, 1100, gamma, order, 7), expected)


@given(levels, st.integers(1, 2000), seeds)
def test_linear_levels_drift_evenly_to_half_the_dimensions(levels, dim, seed):
    memory = linear_memory(levels, dim, seed)
    distances = (memory != memory[0]).sum(axis=1)
    assert distances[-1] == dim // 2
    assert abs(distances - np.linspace(0, dim // 2, levels)).max() < 1


def test_other_processors_give_the_same_results(tmp_path):
    """The tests above, compiled for the oldest processor of this architecture."""
    env = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "not other_processors", "-p", "no:cacheprovider"]
    result = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout
