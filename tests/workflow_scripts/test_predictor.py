from nasbench_files import convert, random_cells, table_of, write_hdf5

import batchmill


def test_writes_the_parts(script, tmp_path):
    parent = convert(write_hdf5(tmp_path / "raw", table_of(random_cells(9))))
    output = script("predictor", {"from": "p", "parts": {"train": {"size": 4}, "test": {}}}, parent)
    assert [len(batchmill.dataset(output, part)) for part in ("train", "test")] == [4, 5]


def test_lists_the_budgets_that_the_table_has(script, tmp_path):
    parent = convert(write_hdf5(tmp_path / "raw", table_of(random_cells(9), budgets=1)))
    message = script("predictor", {"from": "p", "epochs": 36, "parts": {"train": {}}}, parent, ok=False)
    assert "has no budget 36; its budgets are 108" in message
