import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from nasbench_files import (
    METRICS,
    convert,
    plain_hash,
    predictor,
    random_cell,
    random_cells,
    records_of,
    table_of,
    write_hdf5,
    write_tfrecord,
)

from batchmill import BatchmillError, NasBench101
from batchmill.nasbench101.synthetic import search_space

CELLS = random_cells(40)
ARRAYS = table_of(CELLS)
CHAIN = np.eye(3, k=1), ["input", "maxpool3x3", "output"]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return NasBench101(convert(write_hdf5(tmp_path_factory.mktemp("table") / "nasbench.hdf5", ARRAYS)))


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@given(st.integers(0, 2**32 - 1))
def test_vertices_on_no_path_do_not_change_the_hash(seed):
    random = np.random.RandomState(seed)
    matrix, names = random_cell(random)
    expected = plain_hash(matrix, names)
    for _ in range(random.randint(4)):
        at = random.randint(1, len(names))
        matrix = np.insert(np.insert(matrix, at, 0, axis=0), at, 0, axis=1)
        names.insert(at, "anything")
        matrix[(0, at) if random.rand() < 0.5 else (at, -1)] = 1
    assert NasBench101.hash(matrix, names) == expected


def test_isomorphic_cells_share_a_hash():
    def cell(edges, *inner):
        matrix = np.zeros((5, 5))
        matrix[tuple(zip(*edges, strict=True))] = 1
        return NasBench101.hash(matrix, ["input", *inner, "output"])

    a, b, c = "conv3x3-bn-relu", "conv1x1-bn-relu", "maxpool3x3"
    first, second = [(0, 1), (1, 2), (2, 4), (0, 3), (3, 4)], [(0, 1), (1, 4), (0, 2), (2, 3), (3, 4)]
    assert cell(first, a, b, c) == cell(second, c, a, b) != cell(second, c, b, a)


def test_the_search_space_has_the_known_sizes():
    assert [len(search_space(vertices)) for vertices in (2, 3, 4, 5)] == [1, 7, 91, 2532]


@pytest.mark.parametrize("kind", [np.int8, np.uint64, np.float16, np.bool_, np.ndarray.tolist, torch.tensor])
def test_a_matrix_of_any_type(kind):
    assert NasBench101.hash(kind(CHAIN[0]), np.array(CHAIN[1])) == plain_hash(*CHAIN)


@pytest.mark.parametrize(
    ("matrix", "names", "message"),
    [
        (np.zeros((3, 3)), CHAIN[1], "disconnected"),
        ([[0]], ["input"], "disconnected"),
        (np.zeros((0, 0)), [], "disconnected"),
        (np.eye(8, k=1), ["input", *["maxpool3x3"] * 6, "output"], "more than 7 vertices: 8"),
        (np.triu(np.ones((5, 5)), 1), ["input", *["maxpool3x3"] * 3, "output"], "more than 9 edges: 10"),
        (CHAIN[0].T, CHAIN[1], r"upper triangular.*\(1, 0\)"),
        (CHAIN[0] + np.eye(3), CHAIN[1], "upper triangular"),
        (CHAIN[0] / 2, CHAIN[1], "only 0 and 1, not 0.5"),
        (CHAIN[0], CHAIN[1][1:], "a row for each of 2 operations"),
        ([[0, 1], [0]], ["input", "output"], "square"),
        (CHAIN[0], ["input", "conv5x5", "output"], "'conv5x5' is not one of"),
        (CHAIN[0], CHAIN[1][::-1], "must start with 'input'"),
        (CHAIN[0], "input,maxpool3x3,output", "a list of names"),
    ],
)
def test_an_invalid_cell_is_told_why(table, matrix, names, message):
    assert not table.is_valid(matrix, names)
    with pytest.raises(BatchmillError, match=message):
        table.query(matrix, names)


def test_finds_every_cell_by_graph_and_by_hash(table):
    assert table.hashes() == list(CELLS)
    for row, (hash, cell) in enumerate(CELLS.items()):
        assert table.is_valid(*cell)
        assert table.row(*cell) == table.row(hash) == table.row(hash.upper().encode()) == row
        assert table.hash(*table.cell(row)) == table.hash(*table.cell(hash)) == hash
    assert not any(hash in table for hash in ("0" * 32, "f" * 32, "", table.hashes()[0] + "0", None))


def test_query_takes_the_budget_the_repeat_and_the_moment(table):
    hash, metrics = table.hashes()[7], ARRAYS["metrics"][7]
    assert table.query(*CELLS[hash]) == {
        "trainable_parameters": ARRAYS["trainable_parameters"][7],
        **dict(zip(METRICS, metrics[3, 0, 1].tolist(), strict=True)),
    }
    assert [*table.query(hash, epochs=12, repeat=2, halfway=True).values()][1:] == metrics[1, 2, 0].tolist()
    assert [*table.query(hash, epochs=4, repeat="mean").values()][1:] == pytest.approx(metrics[0, :, 1].mean(axis=0))
    assert json.loads(json.dumps(table.query(hash))) == pickle.loads(pickle.dumps(table)).query(hash)


def test_a_wrong_query_is_told_what_there_is(table):
    hash, absent = table.hashes()[0], [*random_cells(41).values()][-1]
    for call, message in (
        (lambda: table.query(hash, epochs=50), "no budget 50; its budgets are 4, 12, 36, 108"),
        (lambda: table.query(hash, repeat=-1), "give 0, 1, 2 or 'mean'"),
        (lambda: table.query(hash, 108), "either as its hash alone"),
        (lambda: table.query("0" * 32), "no cell with the hash"),
        (lambda: table.query(*absent), "holds 40 cells, but not this valid cell"),
        (lambda: NasBench101(predictor(table.artifact.path, parts={"train": {}})), "holds predictor"),
    ):
        with pytest.raises(BatchmillError, match=message):
            call()


def test_a_query_imports_neither_torch_nor_numba(table):
    code = (
        "import sys, batchmill; batchmill.NasBench101(sys.argv[1]).query(sys.argv[2]);"
        "print({'torch', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, table.artifact.path, table.hashes()[0]]) == b"set()\n"


def test_hashes_match_those_of_the_official_code(real_data):
    for case in lines(real_data / "nb101/hashes.jsonl") + lines(real_data / "nb101/real_cells.jsonl"):
        if case["hash"]:
            assert NasBench101.hash(case["adjacency"], case["operations"]) == case["hash"]
        else:
            with pytest.raises(BatchmillError, match=case["invalid"]):
                NasBench101.hash(case["adjacency"], case["operations"])


def test_a_real_cell_survives_the_round_trip(real_data, tmp_path):
    real = json.loads((real_data / "nb101/one_real_cell.json").read_text())
    cell, runs = (real["module_adjacency"], real["module_operations"]), real["computed"]["108"]
    arrays = table_of({real["hash"]: cell})
    arrays["trainable_parameters"][0] = real["trainable_parameters"]
    arrays["metrics"] = np.array(
        [[[[[run[f"{m}_{n}"] for n in METRICS] for m in ("halfway", "final")] for run in runs]]]
    )
    table = NasBench101(convert(write_tfrecord(tmp_path / "real.tfrecord", records_of(arrays, [108]))))
    for repeat, run in enumerate(runs):
        for moment in ("halfway", "final"):
            assert table.query(*cell, repeat=repeat, halfway=moment == "halfway") == {
                "trainable_parameters": real["trainable_parameters"],
                **{name: run[f"{moment}_{name}"] for name in METRICS},
            }
