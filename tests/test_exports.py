import json

import numpy as np
import pytest
import torch
from samples import pixels, stored, write_source

import batchmill
from batchmill import BatchmillError
from batchmill.config.hdc import Hdc
from batchmill.exports.formats import export
from batchmill.hdc.build import build_hdc


@pytest.fixture
def images(tmp_path):
    return write_source(tmp_path / "a.h5", train=pixels(7, 3, 2, 5), test=pixels(4, 3, 2, 5, seed=1))


@pytest.mark.parametrize(
    ("encoder", "values"), [("rff-hdc", [0, 1]), ("rff-gvsa", list(range(8))), ("linear-hdc", [-1, 1])]
)
def test_hypervectors_become_the_original_tensors(images, tmp_path, encoder, values):
    path = tmp_path / "hdc.h5"
    build_hdc(Hdc.check({"from": "a", "encoder": encoder, "dim": 101}), images, path)
    found = {file.stem: torch.load(file, weights_only=True) for file in export(path, tmp_path / "out")}
    assert sorted(found) == ["item_mem", "test_hd", "train_hd", "y_test", "y_train"]
    assert found["item_mem"].shape == (256, 101)
    assert found["item_mem"].unique().tolist() == found["train_hd"].unique().tolist() == values
    for part in ("train", "test"):
        x, y = batchmill.dataset(path, part)[:]
        assert torch.equal(found[f"{part}_hd"], (x + 1) / 2 if encoder == "rff-hdc" else x)
        assert torch.equal(found[f"y_{part}"], y)


def test_rows_become_npz(images, tmp_path):
    export(images, tmp_path)
    with np.load(tmp_path / "test.npz", allow_pickle=False) as arrays:
        assert arrays["classes"].tolist() == batchmill.manifest(images)["classes"]
        for name in ("x", "y", "ids"):
            np.testing.assert_array_equal(arrays[name], stored(images, f"test/{name}"), strict=True)


@pytest.mark.parametrize("x", [pixels(4, 3, 2, 5), pixels(4, 6).astype("f4") / 7])
def test_rows_become_json_records(tmp_path, x):
    path = write_source(tmp_path / "a.h5", train=x)
    (file,) = export(path, tmp_path, "json")
    assert json.loads(file.read_text()) == [
        {"image": image.tolist(), "label": int(label), "uid": uid}
        for uid, (image, label) in enumerate(batchmill.dataset(path))
    ]


def test_nothing_is_overwritten_unless_asked(images, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / "test.npz").write_text("mine")
    with pytest.raises(BatchmillError, match=r"test\.npz; --overwrite"):
        export(images, folder)
    assert [file.read_text() for file in folder.iterdir()] == ["mine"]
    assert sorted(export(images, folder, overwrite=True)) == sorted(folder.iterdir())


def test_a_wrong_format_lists_the_right_ones(images, tmp_path):
    with pytest.raises(BatchmillError, match="allowed: npz, json"):
        export(images, tmp_path, "pt")
