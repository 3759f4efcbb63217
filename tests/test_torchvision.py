"""Synthetic files in the official layouts, read by torchvision itself. Its checksums and mirrors are replaced."""

import gzip
import hashlib
import inspect
import io
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import samples
import scipy.io
from samples import assert_holds, idx_bytes, image_bytes, pixels, stored, under, write_files
from torchvision import datasets

import batchmill
from batchmill import BatchmillError
from batchmill.config.own_data import Torchvision
from batchmill.config.torchvision_sets import TORCHVISION_SETS
from batchmill.torchvision.build import build_torchvision

X, Y = pixels(4, 3, 32, 32), np.array([1, 0, 2, 1])


@pytest.fixture
def build(tmp_path):
    def run(name, files=None, path="", **settings):
        paths = [] if files is None else [write_files(tmp_path / "root", files) / path]
        spec = Torchvision.check({"name": name, "path": str(paths[0]) if paths else None, **settings})
        build_torchvision(spec, paths, tmp_path / "downloads", tmp_path / "out.h5", threads=2)
        return tmp_path / "out.h5"

    return run


def md5(data):
    return hashlib.md5(data).hexdigest()


@pytest.mark.parametrize("name", TORCHVISION_SETS)
def test_torchvision_takes_the_arguments_of_each_part(name):
    for arguments in TORCHVISION_SETS[name].values():
        inspect.signature(getattr(datasets, name)).bind_partial("root", **arguments)


def test_a_local_root_or_an_archive_of_it(build):
    files, parts = samples.idx_files()
    assert_holds(build("kmnist", under("KMNIST/raw", files)), parts)
    assert_holds(output := build("KMNIST", {"a.zip": samples.zip_bytes(files)}, "a.zip"), parts)
    assert batchmill.manifest(output)["classes"][:3] == ["o", "ki", "su"]
    assert stored(build("KMNIST", {}, size=2, channels=3), "test/x").shape == (9, 3, 2, 2)


def test_its_own_download(build, server, monkeypatch, tmp_path):
    files, parts = samples.idx_files()
    server.files |= {f"{name}.gz": gzip.compress(data) for name, data in files.items()}
    monkeypatch.setattr(datasets.KMNIST, "resources", [(name, md5(data)) for name, data in server.files.items()])
    monkeypatch.setattr(datasets.KMNIST, "mirrors", [f"http://127.0.0.1:{server.server_port}/good/"])
    monkeypatch.setattr(datasets.utils, "_get_redirect_url", lambda url, **_: url)  # the server answers no HEAD
    assert_holds(build("KMNIST"), parts)
    assert_holds(build("KMNIST", download=True), parts)
    assert len(server.requests) == 4
    shutil.rmtree(tmp_path / "downloads")
    monkeypatch.setattr(datasets.KMNIST, "mirrors", [f"http://127.0.0.1:{server.server_port}/403/"])
    with pytest.raises(BatchmillError, match=r"(?s)could not download KMNIST.*403.*give `path`"):
        build("KMNIST")


def test_emnist_takes_its_split_as_an_option(build):
    arrays = {"images-idx3": X[:, 0], "labels-idx1": Y + 1}
    files = {f"emnist-letters-{p}-{n}-ubyte": idx_bytes(a) for p in ("train", "test") for n, a in arrays.items()}
    output = build("EMNIST", under("EMNIST/raw", files), options={"split": "letters"})
    assert_holds(output, {"test": (X[:, :1], Y + 1)})
    assert batchmill.manifest(output)["classes"][1] == "a"


def test_svhn(build, monkeypatch):
    scipy.io.savemat(mat := io.BytesIO(), {"X": X.transpose(2, 3, 1, 0), "y": np.where(Y, Y, 10)[:, None]})
    monkeypatch.setattr(datasets.SVHN, "split_list", {p: ["", "a.mat", md5(mat.getvalue())] for p in ("train", "test")})
    assert_holds(build("SVHN", {"a.mat": mat.getvalue()}), {"train": (X, Y), "test": (X, Y)})


def test_cifar100_is_unpickled_only_if_it_has_the_checksum(build, monkeypatch):
    batch = pickle.dumps({"data": X.reshape(4, -1), "fine_labels": Y.tolist()})
    meta = pickle.dumps({"fine_label_names": ["apple", "bee", "cup"]})
    files = under("cifar-100-python", {"train": batch, "test": batch, "meta": meta})
    with monkeypatch.context() as patch:
        patch.setattr(pickle, "load", lambda *_, **__: pytest.fail("it was unpickled"))
        with pytest.raises(BatchmillError, match=r"could not read CIFAR100 from \S+root \(Dataset not found or corr"):
            build("CIFAR-100", files)
    monkeypatch.setattr(datasets.CIFAR100, "train_list", [["train", md5(batch)]])
    monkeypatch.setattr(datasets.CIFAR100, "test_list", [["test", md5(batch)]])
    monkeypatch.setitem(datasets.CIFAR100.meta, "md5", md5(meta))
    assert_holds(build("CIFAR-100", files), {"train": (X, Y), "test": (X, Y)})


def picture(number, format="PNG"):
    return image_bytes(X[number].transpose(1, 2, 0), format)


def test_a_data_set_of_image_files(build):
    output = build("EuroSAT", under("eurosat/2750", {"River/1.png": picture(1), "Forest/0.png": picture(0)}))
    assert_holds(output, {"all": (X[:2], np.array([0, 1]))})
    assert batchmill.manifest(output)["classes"] == ["Forest", "River"]


def test_one_that_decodes_its_images_itself(build):
    files = {f"GTSRB/Training/0000{n}/a.ppm": picture(n, "PPM") for n in (0, 1)}
    files |= {"GTSRB/Final_Test/Images/a.ppm": picture(2, "PPM"), "GT-final_test.csv": b"Filename;ClassId\na.ppm;1\n"}
    assert_holds(build("GTSRB", under("gtsrb", files)), {"train": (X[:2], np.arange(2)), "test": (X[2:3], Y[:1])})


@pytest.mark.parametrize("backwards", [False, True])
def test_omniglot_has_other_classes_in_each_part_whatever_the_directory_order(build, monkeypatch, backwards):
    monkeypatch.setattr(datasets.Omniglot, "_check_integrity", lambda _: True)
    monkeypatch.setattr(
        datasets.omniglot, "list_dir", lambda p: sorted((f.name for f in Path(p).iterdir()), reverse=backwards)
    )
    names = ["background/Greek/c1", "background/Latin/c1", "evaluation/Manipuri/c1", "evaluation/Tibetan/c1"]
    output = build("Omniglot", {f"omniglot-py/images_{name}/a.png": picture(n) for n, name in enumerate(names)})
    assert_holds(output, {"train": (X[:2], np.array([0, 1])), "test": (X[2:], np.array([2, 3]))})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "KMINST"}, "did you mean 'KMNIST'"),
        ({"name": "EMNIST"}, "EMNIST needs `options"),
        ({"name": "SVHN", "options": {"split": "extra"}}, "`options` cannot hold split"),
        ({"name": "DTD", "options": {"partiton": 2}}, "did you mean 'partition'"),
        ({"name": "FER2013"}, "cannot download FER2013"),
        ({"name": "ImageNet"}, "cannot download ImageNet"),
    ],
)
def test_refusals(build, settings, message):
    with pytest.raises(BatchmillError, match=message):
        build(**settings)
