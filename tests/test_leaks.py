"""Rows and groups that two parts would share."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import build_own, stored, write_source

import batchmill
from batchmill import BatchmillError
from batchmill.config.split import Split
from batchmill.duplicates import seen_earlier
from batchmill.split.build import build_split
from batchmill.split.draw import draw
from batchmill.split.labels import Labels
from batchmill.store.reader import Artifact
from batchmill.store.writer import Stream
from batchmill.summary import counts

seeds, sizes = st.integers(0, 2**32 - 1), st.lists(st.integers(1, 12), min_size=15, max_size=40)


def grouped(sizes, pure=False):
    random = np.random.RandomState(0)
    group = random.permutation(np.repeat(np.arange(len(sizes)) * 7, sizes))
    return group % 3 if pure else random.randint(3, size=len(group)), group


def split(y, group, parts, **settings):
    spec = Split.check({"from": "p", "parts": parts, **settings})
    drawn = {n: rows for n, (_, rows) in draw(spec, Labels("abc", None), {"train": y}, {"train": group}).items()}
    held = np.concatenate([np.unique(group[rows]) for rows in drawn.values()])
    assert len(held) == len(set(held)), "parts share a group"
    return drawn


def resplit(parent, **settings):
    build_split(Split.check({"from": "p", **settings}), parent, parent.with_name("split.h5"))
    return parent.with_name("split.h5")


@given(sizes, seeds, st.integers(15, 50), st.booleans(), st.booleans())
def test_whole_groups_come_within_half_a_group_of_the_count(sizes, seed, percent, pure, stratify):
    y, group = grouped(sizes, pure)
    drawn = split(y, group, {"train": {}, "val": {"fraction": percent / 100}}, seed=seed, stratify=stratify)
    assert len(drawn["train"]) + len(drawn["val"]) == len(y)
    assert abs(len(drawn["val"]) - percent / 100 * len(y)) <= max(sizes) / 2 + 1


@given(sizes, seeds)
def test_fractions_that_add_up_to_one_use_every_group(sizes, seed):
    y, group = grouped(sizes)
    drawn = split(y, group, {"a": {"fraction": 0.25}, "b": {"fraction": 0.25}, "c": {"fraction": 0.5}}, seed=seed)
    assert sum(map(len, drawn.values())) == len(y)


def test_groups_of_one_class_are_stratified_and_the_seed_picks_them():
    y, group = grouped([5] * 60, pure=True)
    first, second = (split(y, group, {"a": {"size": 60}}, seed=seed)["a"] for seed in (0, 1))
    assert np.bincount(y[first]).tolist() == np.bincount(y[second]).tolist() == [20, 20, 20]
    assert first.tolist() != second.tolist()


def test_a_group_that_gives_some_classes_to_one_part_gives_nothing_to_another():
    y, group = grouped([9] * 20)
    assert set(y[split(y, group, {"a": {"size": 12, "classes": [0]}, "b": {}})["a"]]) == {0}


@given(sizes, seeds, st.integers(2, 5), st.booleans())
def test_folds_are_a_partition_into_whole_groups(sizes, seed, folds, stratify):
    y, group = grouped(sizes, pure=True)
    runs = [
        split(y, group, {"train": {}, "val": {"folds": folds, "fold": fold}}, seed=seed, stratify=stratify)["val"]
        for fold in range(folds)
    ]
    assert sorted(np.concatenate(runs)) == list(range(len(y)))
    spread = [np.bincount(y[rows], minlength=3) if stratify else len(rows) for rows in runs]
    assert np.ptp(spread, axis=0).max() <= max(sizes)


def test_there_must_be_a_group_for_each_fold():
    with pytest.raises(BatchmillError, match="5 folds need as many groups, and there are 3"):
        split(*grouped([4, 4, 4]), {"val": {"folds": 5, "fold": 0}})


def test_a_group_column_is_kept_whole_unless_that_is_turned_off(tmp_path):
    rows = "x,y,who\n" + "".join(f"{n},{n % 2},p{n // 10}\n" for n in range(100))
    settings = {"label": "y", "group": "who"}
    table = build_own(tmp_path, "table", {"t.csv": rows.encode()}, "t.csv", **settings)
    parts = {"train": {}, "test": {"fraction": 0.3}}
    test = batchmill.manifest(resplit(table, parts=parts))["parts"]["test"]
    assert (test["rows"], test["groups"], test["shared_groups"]) == (30, 3, 0)
    assert batchmill.manifest(resplit(table, parts=parts, keep_groups=False))["parts"]["test"]["shared_groups"] > 3
    twice = build_own(tmp_path, "table", {}, {"train": "t.csv", "test": "t.csv"}, **settings)
    with pytest.raises(BatchmillError, match="train and test would share 3 of their groups"):
        resplit(twice, parts=parts)


def test_keep_groups_needs_groups(tmp_path):
    with pytest.raises(BatchmillError, match="keep_groups: the rows of p have no group"):
        resplit(write_source(tmp_path / "p.h5", train=np.ones((9, 1), "f4")), parts={"a": {}}, keep_groups=True)


@given(st.lists(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1), min_size=1, max_size=4))
def test_a_row_is_seen_earlier_if_a_part_before_has_it(parts):
    arrays = [np.array(part, "f4") for part in parts]
    seen = seen_earlier(Stream(x.shape, x.dtype, np.array_split(x, 3)) for x in arrays)
    expected = [[any(row in other for other in parts[:at]) for row in part] for at, part in enumerate(parts)]
    assert [own.tolist() for own in seen] == expected


def test_duplicates_are_counted_and_dropped_from_the_later_part(tmp_path):
    values = {"train": [1, 1, 2, 3], "val": [3, 4, 5], "test": [1, 4, 6, 6, 3]}
    source = write_source(tmp_path / "p.h5", **{part: np.array(own, "f4")[:, None] for part, own in values.items()})
    parts = {"test": {}, "val": {}, "train": {}}
    assert ["duplicates", "3", "2", "3"] in counts(Artifact(resplit(source, parts=parts)))
    output = resplit(source, parts=parts, drop_duplicates=True)
    assert [stored(output, f"{part}/x").ravel().tolist() for part in values] == [[1, 1, 2, 3], [4, 5], [6, 6]]
    assert stored(output, "test/ids").tolist() == [9, 10]
    assert counts(Artifact(output))[-2:] == [["duplicates", "0", "0", "0"], ["dropped duplicates", "0", "1", "3"]]
