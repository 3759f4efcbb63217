import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import stored, write_source

import batchmill
from batchmill import BatchmillError
from batchmill.config.quantize import Quantize
from batchmill.quantize.build import build_quantize
from batchmill.quantize.levels import Quantizer
from batchmill.store import reader


@pytest.fixture
def quantize(tmp_path):
    def run(settings, **parts):
        parent = write_source(tmp_path / "p.h5", **{part: np.array(x, "f4") for part, x in parts.items()})
        build_quantize(Quantize.check({"from": "p", **settings}), parent, tmp_path / "q.h5")
        return tmp_path / "q.h5"

    return run


@given(st.integers(2, 8), st.integers(-400, 400), st.integers(1, 400), st.integers(0, 1000))
def test_levels_follow_the_definition(bits, quarters, width, seed):
    low, high, s = np.float32(quarters / 4), np.float32((quarters + width) / 4), np.float32(2 ** (bits - 1) - 1)
    x = np.random.RandomState(seed).uniform(low - 1, high + 1, (7, 33)).astype("f4")
    expected = np.clip(np.round((x - (low + high) / 2) / ((high - low) / 2) * s) + s, 0, 2 * s)
    np.testing.assert_array_equal(Quantizer({"bits": bits, "low": low, "high": high})(x), expected)


def test_halves_round_to_even():
    levels = Quantizer({"bits": 3, "low": -3, "high": 3})(np.array([[-2.5, -1.5, -0.5, 0.5, 1.5, 2.5]]))
    assert levels.tolist() == [[1, 1, 3, 3, 5, 5]]


def test_the_range_is_fitted_per_feature_on_one_part_alone(quantize, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 1)
    parts = {"train": [[0, 5, -3e38], [10, 5, 3e38]], "test": [[5, 9, 0], [99, 5, 0]]}
    output = quantize({}, **parts)
    assert stored(output, "train/x").tolist() == [[0, 0, 0], [254, 0, 254]]
    assert stored(output, "test/x").tolist() == [[127, 0, 127], [254, 0, 127]]
    manifest = batchmill.manifest(output)
    assert [part["clipped"] for part in manifest["parts"].values()] == [0, 2]
    assert manifest["quantizer"]["high"][:2] == [10, 5]
    assert batchmill.manifest(quantize({"fit_on": "test"}, **parts))["quantizer"]["high"] == [99, 9, 0]


@pytest.mark.parametrize("settings", [{}, {"range": [0, 1]}])
def test_nan_is_an_error_with_its_row_and_column(quantize, settings, monkeypatch, tmp_path):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 1)
    with pytest.raises(BatchmillError, match=r"p\.h5, part test: row 2, column 1 .* is NaN"):
        quantize(settings, train=[[0, 1]], test=[[0, 0], [0, 0], [0, np.nan]])
    assert [path.name for path in tmp_path.iterdir()] == ["p.h5"]


def test_no_range_is_fitted_to_infinity(quantize):
    with pytest.raises(BatchmillError, match=r"row 1, column 0 .* is infinite"):
        quantize({}, train=[[0], [np.inf]])


@pytest.mark.parametrize("shape", [(70001, 3), (401, 700)])
def test_many_rows_get_the_levels_that_each_gets_alone(quantize, shape):
    x = np.random.RandomState(0).randn(*shape).astype("f4")
    x[:, 1] = 5
    output = quantize({}, train=x, test=2 * x)
    manifest = batchmill.manifest(output)
    assert (manifest["quantizer"]["low"], manifest["quantizer"]["high"]) == (x.min(0).tolist(), x.max(0).tolist())
    assert manifest["parts"]["test"]["clipped"] == ((2 * x < x.min(0)) | (2 * x > x.max(0))).sum()
    alone = [Quantizer(manifest["quantizer"])(row[None])[0] for row in x[::-200]]
    np.testing.assert_array_equal(stored(output, "train/x")[::-200], alone)
