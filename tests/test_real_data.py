"""From real raw files to hypervectors, through Snakemake. docs/architecture.md describes the data."""

import numpy as np
import pytest
import torch
from samples import stored

import batchmill

EXPECTED = {
    "rff-hdc_mnist": "mnist",
    "rff-gvsa8_mnist": "mnist",
    "rff-gvsa16_cifar": "cifar10",
    "rff-gvsa5_ucihar": "ucihar-levels",
}


@pytest.fixture(scope="module")
def results(snakemake, real_data, tmp_path_factory):
    files = {
        "mnist": "mnist",
        "cifar10": "cifar-10-python-cut.tar.gz",
        "isolet": "isolet-cut.zip",
        "ucihar": "ucihar.zip",
    }
    datasets = {name: {"path": str(real_data / file)} for name, file in files.items()}
    for name, parent in EXPECTED.items():
        with np.load(real_data / "hdc" / f"{name}.npz") as expected:
            settings = {key: expected[key].item() for key in ("seed", "dim", "order", "gamma")}
        encoder = "rff-hdc" if settings["order"] == 2 else "rff-gvsa"
        datasets[name] = {"kind": "hdc", "from": parent, "encoder": encoder, **settings}
    work = tmp_path_factory.mktemp("real")
    build = [*EXPECTED, "mnist-linear-hdc", "isolet-linear-hdc", "mnist-balanced"]
    snakemake(work, {"build": build, "datasets": datasets})
    return work / "results"


@pytest.mark.parametrize(
    ("name", "shape", "rows", "first_labels", "second_class"),
    [
        ("mnist", (1, 28, 28), [60000, 10000], [5, 0, 4], "1"),
        ("cifar10", (3, 32, 32), [1250, 250], [6, 9, 9], "automobile"),
        ("isolet", (617,), [1560, 1559], [0, 0, 0], "B"),
        ("ucihar", (561,), [7352, 2947], [4, 4, 4], "WALKING_UPSTAIRS"),
    ],
)
def test_sources(results, name, shape, rows, first_labels, second_class):
    train, test = (batchmill.dataset(results / f"{name}.h5", part) for part in ("train", "test"))
    assert (train[0][0].shape, [len(train), len(test)]) == (shape, rows)
    assert (train.labels[:3].tolist(), train.classes[1]) == (first_labels, second_class)


@pytest.mark.parametrize("name", EXPECTED)
def test_rff_equals_the_papers_encoder(results, real_data, name):
    expected = dict(np.load(real_data / "hdc" / f"{name}.npz"))
    path, levels = results / f"{name}.h5", expected["levels"].reshape(len(expected["levels"]), -1)
    np.testing.assert_array_equal(batchmill.encoder(path).item_memory, expected["item_memory"])
    elements = expected["encoded"] % expected["order"]
    values = 2 * elements - 1 if expected["order"] == 2 else elements
    x = stored(results / f"{EXPECTED[name]}.h5", "test/x")[: len(levels)]
    np.testing.assert_array_equal(x.reshape(levels.shape), levels)
    np.testing.assert_array_equal(batchmill.dataset(path, "test")[: len(levels)][0], values)


@pytest.mark.parametrize("name", ["mnist", "isolet"])
def test_class_means_of_linear_hdc_classify(results, name):
    loaders = batchmill.loaders(results / f"{name}-linear-hdc.h5", batch_size=1000)
    means = torch.zeros(len(loaders["train"].dataset.classes), 10000)
    for x, y in loaders["train"]:
        means.index_add_(0, y, x)
    means = torch.nn.functional.normalize(means)
    right = torch.cat([(x @ means.T).argmax(1) == y for x, y in loaders["test"]])
    assert right.float().mean() >= 0.8


def test_the_balanced_sample_shares_no_row(results):
    ids = [set(stored(results / "mnist-balanced.h5", f"{part}/ids")) for part in ("train", "val", "test")]
    assert len(set.union(*ids)) == sum(map(len, ids)) == 14000
