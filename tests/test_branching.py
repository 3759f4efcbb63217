"""Importing samples."""

import gzip
import importlib.util
import os
import pickle
import re
import shutil

import numpy as np
import pytest
import torch
from graph_samples import LAYOUTS, imported, pickled, state, write

import batchmill
from batchmill import BatchmillError
from batchmill.store.reader import Artifact


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "root" / "samples"  # a path that misleads a reader which goes by it


@pytest.fixture
def build(folder, tmp_path):
    return lambda **settings: imported(folder, tmp_path / "a.h5", **settings)


def assert_holds(item, s):
    for name in "constraints", "edges", "variables", "scores":
        np.testing.assert_array_equal(getattr(item, name), getattr(s, name).astype(np.float32))
    np.testing.assert_array_equal(item.edge_index, s.edge_index)
    np.testing.assert_array_equal(item.candidates, s.candidates)
    assert item.candidates[item.choice] == s.chosen


def test_every_layout_in_natural_order(folder, build):
    layouts = dict(zip((1, 2, 10, 11, 20, 100), (*LAYOUTS, "old tutorial"), strict=True))
    for number, layout in layouts.items():
        write(folder / f"sample_{number}.pkl", state(number), layout)
    (folder / "sample_101.pkl").write_bytes(pickled(state(101), "node"))
    dataset = batchmill.dataset(build(), "all")
    for row, number in enumerate([*layouts, 101]):
        assert_holds(dataset[row], state(number))
    assert dataset.artifact.array("all/names")[2] == b"sample_10.pkl"


def test_subfolders_are_parts_and_litter_is_passed_over(folder, build):
    for seed, name in enumerate(["test/a", "valid/a", "train/a", "train/b", "train/tmp/a", "train/._a", "large/a"]):
        write(folder / f"{name}.pkl", state(seed))
    (folder / "log.txt").write_text("done")
    path = build()
    rows = [(part, facts["rows"]) for part, facts in batchmill.manifest(path)["parts"].items()]
    assert rows == [("train", 2), ("val", 1), ("test", 1), ("large", 1)]
    assert batchmill.dataset(path, "test").ids.tolist() == [3]


def test_an_archive_holds_the_same_as_its_folder(folder, build, tmp_path):
    for seed, name in enumerate(["train/s_10", "train/s_9", "test/s_1"]):
        write(folder / f"{name}.pkl", state(seed))
    archive = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "root")
    found = batchmill.manifest(imported(tmp_path / os.path.basename(archive), tmp_path / "b.h5"))
    assert found["arrays"] == batchmill.manifest(build())["arrays"]


def test_the_bytes_depend_on_neither_threads_nor_place(folder, build, tmp_path):
    for seed in range(30):
        write(folder / f"{seed}.pkl", state(seed, instance=f"/home/someone/{seed % 4}.lp"))
    (folder / "7.pkl").write_bytes(b"")
    elsewhere = imported(shutil.copytree(folder, tmp_path / "copy"), tmp_path / "b.h5", 3, invalid="skip")
    assert build(invalid="skip").read_bytes() == elsewhere.read_bytes()
    assert b"someone" not in elsewhere.read_bytes()


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "holds no samples"),
        (["a/train/x"], r"a/train/x\.pkl lies too deep"),
        (["x", "train/x"], r"samples/x\.pkl lies beside the folders"),
        (["val/x", "valid/x"], "both val and valid would be the part val"),
        (["_a/x"], "'_a' cannot name a part"),
    ],
)
def test_an_unclear_folder_is_refused(folder, build, names, message):
    folder.mkdir(parents=True)
    for seed, name in enumerate(names):
        write(folder / f"{name}.pkl", state(seed))
    with pytest.raises(BatchmillError, match=message):
        build()


def changed(name, place, value):
    sample = state()
    getattr(sample, name)[place] = value
    return sample


BAD = {
    "cut short": (gzip.compress(pickled(state(), "node"))[:-20], "cut short"),
    "foreign": (pickle.dumps({"x": 1}), "no sample of learn2branch"),
    "code": (pickle.dumps(shutil.which), "refers to shutil.which"),
    "row": (pickled(changed("edge_index", (0, 3), 4), "node"), "edge's constraint is out of range: it is 4"),
    "column": (pickled(changed("edge_index", (1, 3), -1), "root"), "edge's variable is out of range: it is -1"),
    "candidate": (pickled(changed("candidates", 2, 7), "learn2branch"), "candidate is out of range: it is 7"),
    "ecole candidate": (pickled(changed("candidates", 2, 7), "tutorial"), "candidate is out of range: it is 7"),
    "label": (pickled(state(chosen=99), "node"), "variable 99, is not a candidate"),
    "root label": (pickled(state(chosen=99), "root"), "position 3, is not among its 3 candidates"),
    "no score": (pickled(changed("scores", 1, np.nan), "ecole"), "has no valid score: nan"),
    "failed score": (pickled(changed("scores", 1, -1e20), "ecole"), "has no valid score: -1e"),
    "nan": (pickled(changed("variables", (0, 16), np.nan), "node"), "variable features is NaN"),
    "huge": (pickled(changed("constraints", (0, 1), 1e39), "node"), "too large for float32"),
    "edges": (pickled(state(edge_index=np.zeros((2, 5), int)), "node"), "12 edge values"),
    "depth": (pickled(state(depth=-3), "node"), "must be counts"),
}


@pytest.mark.parametrize("case", BAD)
def test_an_invalid_sample_is_named_or_skipped(folder, build, tmp_path, case):
    data, reason = BAD[case]
    write(folder / "train" / "good.pkl", state(1))
    (folder / "train" / "bad.pkl").write_bytes(data)
    with pytest.raises(BatchmillError, match=rf"train/bad\.pkl.*{reason}.*invalid: skip"):
        build()
    assert not (tmp_path / "a.h5").exists()
    found = batchmill.manifest(build(invalid="skip"))
    assert [entry["file"] for entry in found["skipped"]] == ["train/bad.pkl"]
    assert reason in found["skipped"][0]["reason"]
    assert (found["parts"]["train"]["rows"], found["parts"]["train"]["skipped"]) == (1, 1)


def test_a_part_with_nothing_valid_is_refused(folder, build):
    write(folder / "a.pkl", state(chosen=99))
    with pytest.raises(BatchmillError, match=r"no sample of all is valid.*a\.pkl"):
        build(invalid="skip")


def test_gaps_are_filled_or_dropped_and_counted(folder, build):
    sample = state(scores=np.array([np.nan, 1e40, -1e20]))
    sample.variables[:, 17:] = np.nan
    write(folder / "a.pkl", sample, "ecole")
    write(folder / "b.pkl", state(1), "ecole")
    dataset = batchmill.dataset(build(), "all")
    assert all(tensor.isfinite().all() for tensor in dataset[:])
    assert (dataset[0].candidates.tolist(), dataset[0].choice) == ([sample.chosen], 0)
    assert not dataset[0].variables[:, 17:].any()
    facts = dataset.artifact.facts("all")
    assert (facts["without_incumbent"], facts["dropped_candidates"]) == (1, 2)


@pytest.mark.parametrize(
    ("second", "layout", "message"),
    [
        (state(1, instance="./instances/0.lp"), "node", r"the instance instances/0\.lp"),
        (state(0, scores=np.ones(3)), "tutorial", "one linear program"),
    ],
)
def test_an_instance_in_two_parts_is_a_leak(folder, build, second, layout, message):
    write(folder / "train" / "a.pkl", state(0), layout)
    write(folder / "test" / "b.pkl", second, layout)
    with pytest.raises(BatchmillError, match=rf"{message} is in both train \(.*a\.pkl\) and test \(.*b\.pkl\).*leak"):
        build(invalid="skip")


def test_one_program_under_two_names_is_counted(folder, build):
    write(folder / "train" / "a.pkl", state(0))
    write(folder / "test" / "a.pkl", state(0, instance="other/0.lp"))
    assert Artifact(build()).facts("test")["duplicates"] == 1


def test_weights_need_depths(folder, build):
    for seed, (instance, depth) in enumerate([("a", 2), ("b", 3), ("a", 4), ("c", 0)]):
        write(folder / f"{seed}.pkl", state(seed, instance=instance, depth=depth), "learn2branch")
    weights = batchmill.dataset(build(), "all", weighted=True)[:].weights
    np.testing.assert_allclose(weights, [0.803265, 0.606531, 0.606531, 1], rtol=1e-5)
    write(folder / "9.pkl", state(9), "ecole")
    with pytest.raises(BatchmillError, match=r"weighted: 1 samples .* have no depth"):
        batchmill.loader(build(), "all", weighted=True)


@pytest.mark.parametrize("weighted", [False, True])
def test_real_samples_equal_the_original_script_bit_for_bit(real_data, tmp_path, monkeypatch, weighted):
    if not (script := real_data.parent / "reference" / "gcnn_batches.py").exists():
        pytest.skip(f"{script} is not there")
    spec = importlib.util.spec_from_file_location("original", script)
    spec.loader.exec_module(original := importlib.util.module_from_spec(spec))
    monkeypatch.chdir(real_data / "branching" / "hybrid")  # so that no folder called root misleads it
    files = original.GCNNDataset(sorted(os.listdir(), key=lambda n: (n[7], *map(int, re.findall(r"\d+", n)))), weighted)
    path = imported(real_data / "branching" / "hybrid", tmp_path / "a.h5")
    for start, batch in zip((0, 32), batchmill.loader(path, "all", 32, weighted=weighted), strict=True):
        expected = original.load_batch_gcnn([files[row] for row in range(start, min(start + 32, 59))])
        for ours, theirs in zip(batch, expected, strict=True):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            assert ours.numpy().tobytes() == theirs.numpy().tobytes()
    assert 2.5 * path.stat().st_size < sum(map(os.path.getsize, os.listdir()))


def test_real_samples_agree_across_layouts(real_data, tmp_path):
    def part(name, **settings):
        return batchmill.dataset(imported(real_data / "branching" / name, tmp_path / f"{name}.h5", **settings), "all")

    assert all(map(torch.equal, part("ecole")[:], part("ecole-tutorial")[:]))
    hybrid = part("hybrid")
    episode = hybrid[np.char.endswith(hybrid.artifact.array("all/names"), b"_6.pkl")]
    assert torch.equal(part("learn2branch")[:].variables, episode.variables)
    for variables in episode.variables, part("ecole")[:].variables:  # the types and the basis are one-hot
        assert (variables[:, :4].sum(1) == 1).all()
        assert (variables[:, 10:14].sum(1) == 1).all()
    with pytest.raises(BatchmillError, match=r"sample_0_1\.pkl: its label, variable 122, has no valid score"):
        part("ecole-bad-labels")
