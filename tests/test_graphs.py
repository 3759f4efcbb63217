"""The packed store, and its loader."""

import pickle
from dataclasses import replace

import h5py
import numpy as np
import pytest
import torch
from graph_samples import state
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils.data import DataLoader

import batchmill
from batchmill.graphs import columns, packing
from batchmill.graphs.decoding import expand, expand_column
from batchmill.graphs.sample import Node, checked
from batchmill.store.reader import Artifact
from batchmill.store.writer import create


def sample(seed=0, **sizes):
    s = state(seed, **sizes)
    graph = s.constraints, s.edge_index, s.edges, s.variables
    return checked(graph, s.candidates, s.scores, s.chosen, Node("made up", s.instance, depth=s.depth, max_depth=4))


def packed(path, samples):
    with create(path, {"kind": "branching", "parameters": {}, "content": "graphs"}) as artifact:
        packing.Packer(artifact, path.parent).add_part("train", samples)
    return path


def plain_batch(samples):
    """The definition: every array joined, and each index moved past the samples before it."""
    c, v = (np.cumsum([0, *(len(getattr(s, name)) for s in samples)]) for name in ("constraints", "variables"))
    return [
        np.concatenate([s.constraints for s in samples]),
        np.hstack([s.edge_index + np.array([[c[i]], [v[i]]]) for i, s in enumerate(samples)]),
        np.concatenate([s.edges for s in samples])[:, None],
        np.concatenate([s.variables for s in samples]),
        np.diff(c).astype(np.int32),
        np.diff(v).astype(np.int32),
        np.array([len(s.candidates) for s in samples], np.int32),
        np.concatenate([s.candidates.astype(np.int64) + v[i] for i, s in enumerate(samples)]),
        np.array([s.choice for s in samples], np.int64),
        np.concatenate([s.scores for s in samples]),
        np.ones(len(samples), np.float32),
    ]


def assert_same_bits(batch, expected):
    for name, tensor, array in zip(batch._fields, batch, map(np.asarray, expected), strict=True):
        assert (tensor.numpy().dtype, tensor.shape) == (array.dtype, array.shape), name
        assert tensor.numpy().tobytes() == array.tobytes(), name


def frozen(words):
    """As in a mapped file, so that the kernels are compiled once."""
    return np.frombuffer(np.asarray(words, np.uint32).tobytes(), np.uint32)


def column_of(random, count, distinct, zeros, run, top):
    column = random.choice(random.randint(top, size=distinct, dtype=np.uint32), count)
    return np.repeat(column * (random.rand(count) >= zeros), run)[:count]


@given(
    st.integers(0, 99),
    st.integers(0, 70) | st.sampled_from([1000, 65536, 65537]),
    st.sampled_from([1, 2, 3, 16, 17, 256, 257, 9999]),
    st.sampled_from([0, 0.95]),
    st.sampled_from([1, 40]),
    st.sampled_from([2**16, 2**16 + 9, 2**32]),
)
@settings(max_examples=300)
def test_a_column_comes_back(seed, count, distinct, zeros, run, top):
    column = column_of(np.random.RandomState(seed), count, distinct, zeros, run, top)
    words, out = columns.encode(column), np.empty_like(column)
    assert expand_column(frozen(words), 0, out) == len(words) <= 2 + max(count, 1)
    np.testing.assert_array_equal(out, column)


@pytest.mark.parametrize(
    ("code", "shape"),
    [
        (columns.RUNS, (9999, 0, 100, 2**32)),
        (columns.BITS, (2, 0, 1, 2**32)),
        (columns.SPARSE, (9999, 0.95, 1, 2**32)),
        (columns.NIBBLES, (9, 0, 1, 2**32)),
        (columns.TABLE, (100, 0, 1, 2**32)),
        (columns.SHORT, (9999, 0, 1, 2**16)),
        (columns.RAW, (9999, 0, 1, 2**32)),
    ],
)
def test_each_code_is_used_and_stays_in_bounds_when_damaged(code, shape):
    random = np.random.RandomState(code)
    words = columns.encode(column_of(random, 1001, *shape))
    assert words[0] & 7 == code
    for _ in range(200):
        damaged, guarded = words.copy(), np.full(3003, 7, np.uint32)
        damaged[random.randint(len(words), size=3) * random.randint(2, size=3)] ^= np.uint32(1 << random.randint(32))
        assert -1 <= expand_column(frozen(damaged), 0, guarded[1001:2002]) <= len(words)
        assert (guarded[:1001] == 7).all()
        assert (guarded[2002:] == 7).all()


@given(
    st.lists(
        st.tuples(st.integers(1, 40), st.integers(3, 300), st.sampled_from([0, 1, 50, 9000])), min_size=1, max_size=4
    )
)
@settings(max_examples=20)
def test_any_samples_come_back_in_any_order(tmp_path_factory, sizes):
    samples = [sample(i, constraints=c, variables=v, edges=e) for i, (c, v, e) in enumerate(sizes)]
    samples[0].variables[:2, 0] = -0.0, 1e-45
    dataset = batchmill.dataset(packed(tmp_path_factory.mktemp("store") / "a.h5", samples))
    rows = np.random.RandomState(0).randint(len(samples), size=5)
    expected = plain_batch([samples[row] for row in rows])
    assert_same_bits(dataset[rows], expected)
    assert_same_bits(dataset.collate([dataset[row] for row in rows]), expected)


def test_equal_columns_and_rows_are_stored_once(tmp_path):
    first = sample(constraints=200, variables=500, edges=40000)
    first = replace(first, edge_index=np.stack([np.sort(first.edge_index[0]), first.edge_index[1]]))
    kept = first.edge_index[0] != 77
    index = first.edge_index[:, kept].copy()
    index[0, index[0] > 77] -= 1
    fewer = replace(first, constraints=np.delete(first.constraints, 77, 0), edge_index=index, edges=first.edges[kept])

    def words(*samples):
        return len(Artifact(packed(tmp_path / "a.h5", samples)).array("train/words"))

    assert words(first, first, first) == (alone := words(first))
    assert words(first, fewer) < 1.2 * alone
    assert_same_bits(batchmill.dataset(tmp_path / "a.h5")[:], plain_batch([first, fewer]))


def test_forgetting_old_hashes_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "REMEMBERED", 40)
    samples = [sample(seed) for seed in (0, 1, 0, 2, 3, 4, 5, 0, 1)]
    assert_same_bits(batchmill.dataset(packed(tmp_path / "a.h5", samples))[:], plain_batch(samples))


def test_more_than_65536_variables_and_constraints(tmp_path):
    samples = [sample(1), sample(2, constraints=70000, variables=70000, edges=90000)]
    assert_same_bits(batchmill.dataset(packed(tmp_path / "a.h5", samples))[:], plain_batch(samples))


def test_a_sample_beyond_word_2_to_the_32(tmp_path):
    """The words are moved to the end of a sparse file of 17 GB."""
    one, start = sample(), 2**32 + 5
    stored = Artifact(packed(tmp_path / "a.h5", [one])).columns("train")
    with (tmp_path / "far").open("wb") as file:
        file.seek(4 * start)
        file.write(stored["words"].tobytes())
    words = np.asarray(np.memmap(tmp_path / "far", np.uint32, "r"))
    (tmp_path / "far").unlink()
    pieces = stored["pieces"] + [start, 0, 0]
    pieces.flags.writeable = False
    expected = [plain_batch([one])[field] for field in (0, 1, 2, 3, 7, 9)]
    out = [np.empty(array.shape, np.int64 if array.dtype == np.int64 else np.uint32) for array in expected]
    tables = stored["first_pieces"].copy(), stored["offsets"] + start, stored["sizes"].copy()
    assert expand(words, pieces, *tables, *out[:2], out[2].reshape(-1), *out[3:])
    assert [array.tobytes() for array in out] == [array.tobytes() for array in expected]


@pytest.mark.parametrize("name", ["words", "pieces", "offsets", "first_pieces", "sizes"])
def test_damage_is_an_error_and_no_crash(tmp_path, name):
    path = packed(tmp_path / "a.h5", [sample()])
    with h5py.File(path) as file:
        offset, size = file["train"][name].id.get_offset(), file["train"][name].nbytes
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\x7f" * size)
    with pytest.raises(batchmill.BatchmillError, match=r"a\.h5 is damaged"):
        batchmill.dataset(path)[0]


def test_every_way_to_load_gives_the_same_batches_and_overwrites_none(tmp_path):
    samples = [sample(seed, variables=900, edges=9000) for seed in range(10)]
    path = packed(tmp_path / "a.h5", samples)
    dataset = pickle.loads(pickle.dumps(batchmill.dataset(path)))
    for batches in (
        batchmill.loader(path, batch_size=2),
        batchmill.loader(path, batch_size=2, num_workers=1),
        DataLoader(dataset, 2),
        DataLoader(dataset, 2, collate_fn=dataset.collate),
        DataLoader(torch.utils.data.ConcatDataset([dataset]), 2),
    ):
        for start, batch in zip(range(0, 10, 2), list(batches), strict=True):
            assert_same_bits(batch, plain_batch(samples[start : start + 2]))
    assert dataset[:0].edge_index.shape == (2, 0)


def test_weights_fall_with_depth(tmp_path):
    dataset = batchmill.dataset(packed(tmp_path / "a.h5", map(sample, (0, 2, 4))), weighted=True)
    np.testing.assert_allclose(dataset[:].weights, [1, 0.803265, 0.606531], rtol=1e-5)
    assert dataset[1].weight == dataset[:].weights[1]
