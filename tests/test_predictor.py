import json
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from nasbench_files import convert, predictor, random_cells, table_of, write_hdf5
from torch.utils.data import DataLoader, Subset

import batchmill
from batchmill import BatchmillError
from batchmill.baselines.predictor import EPOCHS, evaluate
from batchmill.config.catalogue import load_config
from batchmill.config.predictor import Part
from batchmill.exports.formats import export
from batchmill.nasbench101.cell import padded, pruned, unpadded
from batchmill.nasbench101.synthetic import made_up, search_space
from batchmill.predictor.draw import draw
from batchmill.workflow.project import Project

PARTS = {"train": {"size": 172}, "val": {"fraction": 0.1}, "test": {}}
WHOLE = {"train": {}}
RUNS = [  # of the first cells: each repeat's validation and test accuracy
    [[0.91, 0.90], [0.93, 0.92], [0.95, 0.94]],
    [[0.10, 0.55], [0.80, 0.70], [0.90, 0.80]],
    [[0.90, 0.10], [0.10, 0.10], [0.80, 0.70]],
    [[0.10, 0.11], [0.12, 0.13], [0.14, 0.15]],
]


@pytest.fixture(scope="module")
def arrays():
    table = table_of(random_cells(900))
    table["metrics"][:4, 3, :, 1, 2:] = RUNS
    return table


@pytest.fixture(scope="module")
def parent(arrays, tmp_path_factory):
    return convert(write_hdf5(tmp_path_factory.mktemp("predictor") / "nasbench.hdf5", arrays))


def assert_same(batch, other):
    torch.testing.assert_close(dict(batch), dict(other), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {0: (0.91, 0.9), 1: (0.8, 0.7), 2: (0.9, 0.1)}),
        ({"label": "mean"}, {0: (0.93, 0.92), 1: (0.85, 0.75), 2: (0.85, 0.4)}),
        ({"same_run": False}, {0: (0.91, 0.9), 1: (0.8, 0.55), 2: (0.9, 0.7)}),
        ({"diverged": "keep", "diverged_below": 0.85}, {0: (0.91, 0.9), 1: (0.9, 0.8), 2: (0.9, 0.1), 3: (0.1, 0.11)}),
        ({"diverged": "mean", "mean": 0.5, "std": 0.1}, {0: (0.91, 0.9), 1: (0.8, 0.7), 2: (0.9, 0.1), 3: (0.5, 0.5)}),
        ({"diverged_below": 0.11}, {0: (0.91, 0.9), 1: (0.8, 0.7), 2: (0.9, 0.1), 3: (0.12, 0.13)}),
        ({"min_accuracy": 0.9, "diverged": "mean"}, {0: (0.91, 0.9), 2: (0.9, 0.1)}),
    ],
)
def test_labels(parent, settings, expected):
    train = batchmill.dataset(predictor(parent, parts=WHOLE, **settings))
    first = train.ids < 4
    assert train.ids[first].tolist() == list(expected)
    raw = np.stack([train.raw_val_acc, train.raw_test_acc], axis=1)
    np.testing.assert_allclose(raw[first], list(expected.values()), rtol=1e-6)


def test_cells_that_are_left_out_are_counted(parent):
    manifest = batchmill.manifest(predictor(parent, parts=WHOLE, min_accuracy=0.8))
    too_low = 899 - manifest["parts"]["train"]["rows"]
    assert too_low > 100
    assert manifest["counts"] == {
        "diverged_cells": 1,
        "left_out_as_diverged": 1,
        "left_out_below_min_accuracy": too_low,
    }


def test_takes_another_budget(parent, arrays):
    train = batchmill.dataset(predictor(parent, parts=WHOLE, epochs=12))
    np.testing.assert_array_equal(train.raw_val_acc, arrays["metrics"][:, 1, 0, 1, 2])


def test_fits_on_train_alone(parent):
    path = predictor(parent, parts=PARTS)
    train, test = batchmill.dataset(path, "train"), batchmill.dataset(path, "test")
    assert (test.mean, test.std) == pytest.approx((train.raw_val_acc.mean(), train.raw_val_acc.std()), rel=1e-6)
    np.testing.assert_array_equal(test[:]["test_acc"], test.normalize(test.raw_test_acc))
    np.testing.assert_allclose(test.denormalize(test[:]["val_acc"]), test.raw_val_acc, rtol=1e-6)


def test_a_made_up_label_is_flagged_and_stays_out_of_the_fit(parent):
    dropped = batchmill.dataset(predictor(parent, parts=WHOLE))
    filled = batchmill.dataset(predictor(parent, "filled", parts=WHOLE, diverged="mean"))
    assert (filled.mean, filled.std) == (dropped.mean, dropped.std)
    assert np.flatnonzero(filled.diverged).tolist() == [3]
    assert filled[3]["val_acc"] == 0


@given(st.integers(20, 300), st.sampled_from([0.1, 0.25, 0.5]), st.integers(0, 2**32 - 1))
def test_parts_divide_the_usable_cells(count, fraction, seed):
    usable = np.arange(count) % 7 > 0
    parts = draw({"train": Part(size=3), "val": Part(fraction=fraction), "a": Part()}, usable, seed)
    assert (len(parts["train"]), len(parts["val"])) == (3, int(fraction * usable.sum() + 0.5))
    assert sorted(np.concatenate(list(parts.values()))) == np.flatnonzero(usable).tolist()
    halves = draw({"a": Part(fraction=0.5), "b": Part(fraction=0.5)}, usable, seed)
    assert len(halves["a"]) + len(halves["b"]) == usable.sum()


def test_a_larger_train_part_holds_the_smaller_and_leaves_a_sized_test_part_alone():
    small, large = (draw({"train": Part(size=n), "test": Part(size=50)}, np.ones(500, bool), 0) for n in (10, 90))
    assert set(small["train"]) < set(large["train"])
    assert small["test"].tolist() == large["test"].tolist()


def test_the_seed_alone_decides_the_bytes(parent):
    backwards = dict(reversed(PARTS.items()))
    assert predictor(parent, "a", parts=PARTS).read_bytes() == predictor(parent, "b", parts=backwards).read_bytes()
    a, b = (batchmill.dataset(predictor(parent, parts=PARTS, seed=seed)).ids for seed in (0, 1))
    assert set(a) != set(b)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"parts": {"train": {"size": 900}}},
            "parts.train: it needs 900 cells; 899 of the table's 900 cells are usable",
        ),
        ({"parts": {"train": {"size": 899}, "test": {}}}, "parts.test: it would be empty"),
        ({"parts": {"train": {"fraction": 0.6}, "val": {"fraction": 0.6}}}, "parts.val: it needs 539 cells"),
        ({"parts": {"train": {"size": 1}}}, "fit_on: the 1 measured accuracies of train have no spread"),
    ],
)
def test_refuses_parts_that_the_table_cannot_give(parent, settings, message):
    with pytest.raises(BatchmillError, match=message):
        predictor(parent, **settings)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"parts": {"train": {}, "test": {}}}, "mine.parts: train and test both take all that is left"),
        ({"parts": {"train": {"size": 1, "fraction": 0.5}}}, "mine.parts.train: give only one"),
        ({"parts": {"train": {"sise": 1}}}, "mine.parts.train.sise: unknown key"),
        ({"parts": {}}, "mine.parts: .*at least 1"),
        ({"parts": "paper"}, "mine.parts: must be `published`"),
        ({"parts": "published"}, "mine.fit_on: there is no part 'train'"),
        ({"mean": 0.9}, "`mean` and `std` go together"),
        ({"min_accuracy": 91}, "mine.min_accuracy: should be less than or equal to 1"),
        ({"epochs": 50}, "mine.epochs: should be 4, 12, 36 or 108"),
        ({"from": "images"}, "mine.from: images holds images"),
    ],
)
def test_refuses_a_wrong_config(entry, message):
    datasets = {
        "table": {"kind": "nasbench101", "synthetic": {}},
        "images": {"kind": "cifar", "path": "cifar"},
        "mine": {"kind": "predictor", "from": "table", "parts": WHOLE, **entry},
    }
    with pytest.raises(BatchmillError, match=message):
        load_config({}, {"datasets": datasets})


def test_the_published_set_up_follows_its_definition(parent, arrays, root, tmp_path):
    settings = Project(root, {}).datasets["nb101-published"].model_dump(by_alias=True)
    path, runs = predictor(parent, **settings), arrays["metrics"][:, -1, :, -1, 2:]
    random = np.random.RandomState(0)
    splits = {str(size): random.permutation(900)[:size] for size in (172, 334, 860)}
    above = {"denoise-91": np.flatnonzero(runs[:, 0, 0] > 0.91), "denoise-80": np.flatnonzero(runs[:, 0, 0] > 0.8)}
    splits |= {f"91-{name}": np.intersect1d(rows, above["denoise-91"]) for name, rows in splits.items()} | above
    with np.load(export(parent, tmp_path)[1]) as exported:
        np.testing.assert_equal(dict(exported), splits)
    found = {part: batchmill.dataset(path, part).ids for part in batchmill.manifest(path)["parts"]}
    np.testing.assert_equal(found, {**splits, "all": np.arange(900)})

    everything = batchmill.dataset(path, "all")
    for row in range(100):
        present = np.arange(7) < arrays["num_vertices"][row]
        expected = {
            "num_vertices": arrays["num_vertices"][row],
            "adjacency": arrays["adjacency"][row],
            "operations": np.float32((arrays["operations"][row, :, None] == np.arange(-2, 3)) & present[:, None]),
            "mask": np.float32(present),
        }
        for key, repeats in zip(("val_acc", "test_acc"), runs[row].T, strict=True):
            accuracy = next((value for value in repeats if value >= 0.2), np.float32(0.908192))
            expected[key] = (accuracy - np.float32(0.908192)) / np.float32(0.023961)
        assert_same(everything[row], {key: torch.tensor(value) for key, value in expected.items()})


def test_every_way_of_batching_agrees(parent):
    path = predictor(parent, parts=PARTS)
    train = pickle.loads(pickle.dumps(batchmill.dataset(path)))
    expected = train[:10]
    assert_same(train.collate([train[row] for row in range(10)]), expected)
    for batches in (
        batchmill.loader(path, "train", 10),
        batchmill.loader(path, "train", 10, num_workers=1),
        DataLoader(train, 10),
        DataLoader(Subset(train, range(50)), 10),
    ):
        assert_same(next(iter(batches)), expected)
    train[0]["mask"].zero_()
    assert train[0]["mask"].any()


def test_encodes_cells_as_the_stored_ones(parent):
    train, table = batchmill.dataset(predictor(parent, parts=PARTS)), batchmill.NasBench101(parent)
    stored = {key: value for key, value in train[:].items() if not key.endswith("_acc")}
    assert_same(train.encode(table.cell(row) for row in train.ids), stored)
    dangling = [[0, 1, 1], [0, 0, 0], [0, 0, 0]], ["input", "maxpool3x3", "output"]
    assert train.encode([dangling])["num_vertices"].tolist() == [2]
    with pytest.raises(BatchmillError, match=r"cells\[1\]: .*disconnected"):
        train.encode([dangling, (np.zeros((2, 2)), ["input", "output"])])


def test_the_baseline_learns_synthetic_accuracies_and_follows_its_seed(tmp_path):
    table = convert(write_hdf5(tmp_path / "nasbench.hdf5", made_up(search_space(4), 0).columns))
    path = predictor(table, parts={"train": {"size": 50}, "test": {}})
    assert evaluate(path, "train", "test", 40, 0)["kendall_tau"] > 0.5
    first, again, other = (evaluate(path, "train", "test", 1, seed) for seed in (0, 0, 1))
    assert first == again != other


def test_the_baseline_ranks_real_cells(real_data, tmp_path):
    real = [json.loads(line) for line in (real_data / "nb101/real_cells.jsonl").read_text().splitlines()]
    columns = padded([pruned(cell["adjacency"], cell["operations"]) for cell in real])
    table = table_of({cell["hash"]: unpadded(*row) for cell, *row in zip(real, *columns, strict=True)}, budgets=1)
    table["metrics"].T[:] = [cell["validation_accuracy"] for cell in real]
    path = predictor(convert(write_hdf5(tmp_path / "real.hdf5", table)), parts={"train": {"size": 172}, "test": {}})
    assert evaluate(path, "train", "test", EPOCHS // 6, 0)["kendall_tau"] > 0.3
