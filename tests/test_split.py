import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from samples import pixels, stored, write_source

from batchmill import BatchmillError
from batchmill.config.split import Split
from batchmill.split.build import build_split
from batchmill.split.draw import draw
from batchmill.split.labels import Labels
from batchmill.store import reader

counts = st.lists(st.integers(10, 60), min_size=2, max_size=9)
seeds = st.integers(0, 2**32 - 1)


def labels_with(counts):
    return np.random.RandomState(0).permutation(np.repeat(np.arange(len(counts)), counts))


def split(y, parts, **settings):
    spec = Split.check({"from": "p", "parts": parts, **settings})
    labels = Labels([f"c{number}" for number in range(y.max() + 1)], spec.groups)
    drawn = {name: rows for name, (_, rows) in draw(spec, labels, {"train": y}).items()}
    everything = np.concatenate(list(drawn.values()))
    assert len(set(everything)) == len(everything), "parts share a row"
    assert all((np.diff(rows) > 0).all() for rows in drawn.values()), "rows left the source's order"
    return drawn


def per_class(y, rows):
    return np.bincount(y[rows], minlength=y.max() + 1)


@given(counts, seeds, st.integers(1, 9), st.integers(1, 9))
def test_sizes_are_exact_and_even(counts, seed, first, second):
    y = labels_with(counts)
    drawn = split(y, {"a": {"size": first}, "b": {"size": second}, "rest": {}}, seed=seed)
    assert [len(rows) for rows in drawn.values()] == [first, second, len(y) - first - second]
    assert np.ptp(per_class(y, drawn["a"])) <= 1
    assert np.ptp(per_class(y, drawn["b"])) <= 1


def test_the_odd_rows_come_from_classes_that_have_them():
    y = labels_with([3, 4, 3, 4])
    assert per_class(y, split(y, {"a": {"size": 14}})["a"]).tolist() == [3, 4, 3, 4]


@given(counts, st.lists(st.integers(5, 30), min_size=1, max_size=3))
def test_fractions_round_to_the_nearest_row_in_class_proportions(counts, percents):
    y = labels_with(counts)
    drawn = split(y, {f"p{i}": {"fraction": percent / 100} for i, percent in enumerate(percents)})
    for rows, percent in zip(drawn.values(), percents, strict=True):
        assert len(rows) == round(Fraction(percent * len(y), 100))
        assert abs(100 * per_class(y, rows) - percent * np.array(counts)).max() < 100


@given(counts, st.sampled_from([(0.7, 0.15, 0.15), (0.5, 0.5), (0.25,) * 4, (1 / 3,) * 3, (1,)]), st.booleans())
def test_fractions_that_add_up_to_one_use_every_row(counts, fractions, stratify):
    y = labels_with(counts)
    drawn = split(y, {f"p{i}": {"fraction": value} for i, value in enumerate(fractions)}, stratify=stratify)
    assert sum(map(len, drawn.values())) == len(y)
    for rows, value in zip(drawn.values(), fractions, strict=True):
        assert not stratify or abs(per_class(y, rows) - value * np.array(counts)).max() < 2


@given(st.integers(1, 79))
def test_a_group_counts_as_a_class_and_its_share_is_spread_evenly(size):
    y = labels_with([40] * 7)
    taken = per_class(y, split(y, {"a": {"size": size}}, groups={"x": [6], "y": [0, "c2", 4]})["a"])
    assert taken.sum() == size == taken[[6, 0, 2, 4]].sum()
    assert abs(taken[6] - taken[[0, 2, 4]].sum()) <= 1
    assert np.ptp(taken[[0, 2, 4]]) <= 1


def test_a_fraction_is_of_the_classes_that_are_kept():
    y = labels_with([10, 20, 30, 40])
    drawn = split(y, {"a": {"fraction": 0.5, "classes": ["x"]}, "b": {}}, groups={"x": [0, 2], "y": [1]})
    assert per_class(y, drawn["a"]).tolist() == [5, 0, 15, 0]
    assert per_class(y, drawn["b"]).tolist() == [5, 20, 15, 0]


def test_groups_relabel_all_at_once_in_their_own_order():
    labels = Labels(list("abcdefghij"), {"0": [3, 5], "1": [0, 8]})
    assert labels.of_class.tolist() == [1, -1, -1, 0, -1, 0, -1, -1, 1, -1]
    assert Labels(list("abcdefgh"), {"2": [2, 6], "3": [3]}).chosen([3], "classes") == [1]


@given(counts, seeds, st.integers(2, 7))
def test_folds_are_a_stratified_partition_of_what_other_parts_leave(counts, seed, folds):
    y = labels_with(counts)
    runs = [
        split(y, {"test": {"fraction": 0.2}, "train": {}, "val": {"folds": folds, "fold": fold}}, seed=seed)
        for fold in range(folds)
    ]
    assert all(np.array_equal(run["test"], runs[0]["test"]) for run in runs)
    assert sorted(np.concatenate([runs[0]["test"], *(run["val"] for run in runs)])) == list(range(len(y)))
    assert np.ptp([len(run["val"]) for run in runs]) <= 1
    assert np.ptp([per_class(y, run["val"]) for run in runs], axis=0).max() <= 1


def test_a_fold_is_the_same_beside_another():
    y = labels_with([20, 31])
    alone = split(y, {"b": {"folds": 5, "fold": 1}})
    assert split(y, {"a": {"folds": 5, "fold": 0}, "b": {"folds": 5, "fold": 1}})["b"].tolist() == alone["b"].tolist()


@given(counts, seeds, st.integers(5, 95), st.booleans())
def test_unstratified_is_the_front_of_numpys_shuffle(counts, seed, percent, on_the_part):
    y, flag = labels_with(counts), {"stratify": False}
    indices, cut = list(range(len(y))), int(np.floor(percent / 100 * len(y)))
    np.random.RandomState(seed).shuffle(indices)
    val = {"fraction": percent / 100} | (flag if on_the_part else {})
    drawn = split(y, {"train": {}, "val": val}, seed=seed, **({} if on_the_part else flag))
    assert drawn["val"].tolist() == sorted(indices[:cut])
    assert drawn["train"].tolist() == sorted(indices[cut:])


amounts = st.one_of(
    st.fixed_dictionaries({"size": st.integers(1, 40)}),
    st.fixed_dictionaries({"fraction": st.integers(1, 60).map(lambda percent: percent / 100)}),
    st.just({}),
)
extras = st.fixed_dictionaries({}, optional={"stratify": st.booleans(), "classes": st.sampled_from([[0], [1], [0, 1]])})


@settings(max_examples=400)
@given(counts, st.lists(st.tuples(amounts, extras), min_size=1, max_size=4))
def test_any_mix_of_parts_is_exact_or_refused(counts, mix):
    y, parts = labels_with(counts), {f"p{i}": amount | extra for i, (amount, extra) in enumerate(mix)}
    try:
        drawn = split(y, parts)
    except BatchmillError:
        assume(False)
    for name, part in parts.items():
        allowed = np.isin(y, part.get("classes", range(len(counts))))
        assert allowed[drawn[name]].all()
        assert len(drawn[name]) == part.get("size", len(drawn[name]))
        if "fraction" in part:
            assert abs(len(drawn[name]) - part["fraction"] * allowed.sum()) < len(parts)


def test_the_seed_decides_and_the_order_of_keys_does_not():
    y, a, b = labels_with([50, 50]), {"a": {"size": 20}}, {"b": {"fraction": 0.2}}
    assert split(y, a | b)["a"].tolist() == split(y, b | a)["a"].tolist() != split(y, a | b, seed=1)["a"].tolist()


@pytest.mark.parametrize(
    ("parts", "groups", "message"),
    [
        ({"a": {"size": 33}}, None, "parts.a.size: 33 needs 11 rows of class 0 (c0), but train has 10"),
        (
            {"a": {"size": 18}, "b": {"size": 18}},
            None,
            "needs 6 rows of class 0 (c0), but train has 10, of which other parts leave 4",
        ),
        ({"a": {"size": 27}, "b": {"fraction": 0.3}}, None, "parts.b.fraction: 0.3 needs 3 rows of class 0"),
        (
            {"a": {"fraction": 0.6}, "b": {"fraction": 0.6}},
            None,
            "needs 36 rows, but train has 60, of which other parts leave 24",
        ),
        ({"a": {"size": 61, "stratify": False}}, None, "needs 61 rows, but train has 60"),
        ({"a": {"fraction": 1}, "b": {}}, None, "parts.b: it would be empty"),
        ({"a": {"classes": [0, 1]}, "b": {"classes": [1]}}, None, "both take all that is left of class 1"),
        ({"a": {"classes": [3]}}, None, "parts.a.classes: unknown class 3"),
        ({"a": {"classes": [-1]}}, None, "allowed: c0, c1, c2, or 0 to 2"),
        ({"a": {}}, {"x": ["cat"]}, "groups.x: unknown class 'cat'"),
        ({"a": {}}, {"x": [1], "y": ["c1"]}, "groups.y: class 1 (c1) is already in the group x"),
        ({"a": {"classes": [0]}}, {1: [0], 0: [1]}, "0 could be the class named '0' or class number 0"),
    ],
)
def test_refusals_give_the_numbers(parts, groups, message):
    with pytest.raises(BatchmillError, match=re.escape(message)):
        split(labels_with([10, 20, 30]), parts, groups=groups)


def test_rows_and_ids_survive_two_splits_in_small_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 30)
    x = pixels(90, 1, 2, 2)
    source = write_source(tmp_path / "0.h5", train=x[:60], test=x[60:])
    first = {"train": {"size": 30}, "test": {"classes": ["b", "c"]}}
    build_split(Split.check({"from": "p", "parts": first}), source, tmp_path / "1.h5")
    build_split(Split.check({"from": "p", "parts": {"test": {"size": 8}}}), tmp_path / "1.h5", tmp_path / "2.h5")
    ids = stored(tmp_path / "2.h5", "test/ids")
    assert ids.min() >= 60
    assert np.bincount(stored(tmp_path / "2.h5", "test/y")).tolist() == [0, 4, 4]
    np.testing.assert_array_equal(stored(tmp_path / "2.h5", "test/x"), x[ids])
